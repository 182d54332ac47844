"""Arithmetic with R's rounding, for results in which the last bit decides a tie."""

from __future__ import annotations

import math

import numpy as np


def plain_sum(values: np.ndarray) -> float:
    """A left-to-right sum of doubles, as a C loop gives. numpy's own sum is pairwise."""
    return float(np.cumsum(values, dtype=np.float64)[-1]) if len(values) else 0.0


def _extended_sum(values: np.ndarray) -> np.longdouble:
    return np.cumsum(values, dtype=np.longdouble)[-1] if len(values) else np.longdouble(0)


def long_sum(values: np.ndarray) -> float:
    """R's `sum`, which accumulates in extended precision."""
    return float(_extended_sum(values))


def long_mean(values: np.ndarray) -> float:
    """R's `mean`: an extended-precision mean, corrected by the mean of the residuals."""
    if not len(values):
        return np.nan
    first = _extended_sum(values) / len(values)
    if not np.isfinite(first):
        return float(first)
    return float(first + _extended_sum(values.astype(np.longdouble) - first) / len(values))


def column_mean(values: np.ndarray) -> float:
    """R's `colMeans` of one column, which makes no correction."""
    return float(_extended_sum(values) / len(values)) if len(values) else np.nan


def c_log(values: np.ndarray) -> np.ndarray:
    """The C library's `log`, which R calls. numpy's vector version differs in the last bit."""
    from scipy.special import xlogy

    return xlogy(1.0, values)


def c_exp(values: np.ndarray) -> np.ndarray:
    """The C library's `exp`, which is the inverse Box-Cox transform at 0."""
    from scipy.special import inv_boxcox

    return inv_boxcox(values, 0.0)


def c_function(name: str, values: np.ndarray) -> np.ndarray:
    """The C library's function `name`, for those that only `math` calls directly."""
    # numpy's version has R's infinities and NaN, where `math` would raise.
    found = getattr(np, name)(values)
    finite = np.isfinite(found)
    found[finite] = np.fromiter(map(getattr(math, name), values[finite].tolist()), np.float64)
    return found


def remainder(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """R's `%%`, which takes the whole multiples away in extended precision, not exactly."""
    rest = x - np.floor(x / y).astype(np.longdouble) * y
    return np.mod(np.where(np.isfinite(rest), rest, x), y).astype(np.float64)


def softmax_rows(scores: np.ndarray) -> np.ndarray:
    """Turn log scores into probabilities in place, row by row. Fastest on Fortran order."""
    with np.errstate(invalid="ignore"):
        scores -= scores.max(axis=1, keepdims=True)
        np.exp(scores, out=scores)
        scores /= scores.sum(axis=1, keepdims=True)
    return scores
