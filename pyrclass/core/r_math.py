"""Arithmetic with R's rounding, for results in which the last bit decides a tie."""

from __future__ import annotations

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


def softmax_rows(scores: np.ndarray) -> np.ndarray:
    """Turn log scores into probabilities in place, row by row. Fastest on Fortran order."""
    with np.errstate(invalid="ignore"):
        scores -= scores.max(axis=1, keepdims=True)
        np.exp(scores, out=scores)
        scores /= scores.sum(axis=1, keepdims=True)
    return scores
