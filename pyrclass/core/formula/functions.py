"""The R functions that a formula may call, on columns with NaN for missing.

A constant is a column of one value. Each function's parameters have R's names.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from pyrclass.core.columns import Column, as_factor, read_column
from pyrclass.core.errors import FormulaError, listing
from pyrclass.core.polynomials import apply_polynomials, learn_polynomials
from pyrclass.core.r_format import r_round
from pyrclass.core.r_math import c_exp, c_function, c_log, column_mean, long_mean, long_sum

MAX_DEGREE = 25


def numbers(column: Column) -> np.ndarray:
    if column.kind not in ("numeric", "logical"):
        held = "text" if column.unit == "text" else f"a {column.kind.replace('ordered', 'factor')}"
        raise FormulaError(f"it needs numbers, and was given {held}")
    return column.values


def logical(values: np.ndarray, *operands: np.ndarray) -> Column:
    """A logical column that is missing wherever one of `operands` is."""
    missing = sum(map(np.isnan, operands), np.False_)
    return Column("logical", np.where(missing, np.nan, values))


def _setting(column: Column | None, default: float) -> float:
    if column is None:
        return default
    if column.values.shape != (1,) or not np.isfinite(numbers(column)[0]):
        raise FormulaError("a setting must be a single number, TRUE or FALSE")
    return float(column.values[0])


def _elementwise(function: Callable[[np.ndarray], np.ndarray]) -> Callable[[Column], Column]:
    return lambda x: Column("numeric", function(numbers(x)))


def _log(x: Column, base: Column | None = None) -> Column:
    if base is None:
        return Column("numeric", c_log(numbers(x)))
    radix = _setting(base, 0)
    if radix in (2, 10):
        return Column("numeric", c_function(f"log{radix:.0f}", numbers(x)))
    return Column("numeric", c_log(numbers(x)) / c_log(numbers(base)))


def _round(x: Column, digits: Column | None = None) -> Column:
    places = _setting(digits, 0)
    return Column("numeric", r_round(numbers(x), int(np.clip(places, -300, 300))))


def labels_of(column: Column) -> list[str | None]:
    factor = as_factor(column)
    levels = [*factor.levels, None]
    return [levels[code] for code in factor.codes()]


def level_numbers(factor: Column, levels: list[str | None]) -> np.ndarray:
    """For each row of `factor`, the place of its label in `levels`, from 1, or NaN."""
    places = {label: place + 1.0 for place, label in reversed(list(enumerate(levels)))}
    return np.array([*(places.get(label, np.nan) for label in factor.levels), np.nan])[
        factor.codes()
    ]


def _relabelled(factor: Column, values: np.ndarray, source: Column) -> Column:
    """`factor` with new level numbers, and the elements of `source` as its levels."""
    named = as_factor(source)
    codes = named.codes()
    if (codes < 0).any() or len(set(codes)) < len(codes):
        raise FormulaError("its levels and labels must be distinct and not missing")
    named = named.recoded(codes)
    return replace(factor, values=values, levels=named.levels, categories=named.categories)


def _factor(
    x: Column,
    levels: Column | None = None,
    labels: Column | None = None,
    ordered: Column | None = None,
) -> Column:
    factor = as_factor(x).without_unused_levels()
    if levels is not None:
        factor = _relabelled(factor, level_numbers(factor, labels_of(levels)), levels)
    if labels is not None:
        if len(labels.values) != len(factor.levels):
            raise FormulaError(f"it needs one label for each of {listing(factor.levels)}")
        factor = _relabelled(factor, factor.values, labels)
    return replace(factor, kind="ordered" if _setting(ordered, x.kind == "ordered") else "factor")


def _ordered(x: Column, levels: Column | None = None, labels: Column | None = None) -> Column:
    return replace(_factor(x, levels, labels), kind="ordered")


def _relevel(x: Column, ref: Column) -> Column:
    if x.kind != "factor":
        raise FormulaError("it needs an unordered factor")
    first = level_numbers(ref, list(x.levels))[0] if ref.is_factor else _setting(ref, 0)
    if first not in range(1, len(x.levels) + 1):
        raise FormulaError(f"ref must be one of the levels {listing(x.levels)}")
    order = sorted(range(len(x.levels)), key=lambda position: position != first - 1)
    return as_factor(x).recoded(order)


def _as_numeric(x: Column) -> Column:
    if x.unit != "text":
        return Column("numeric", x.values if x.is_factor else numbers(x))
    parsed = pd.to_numeric(pd.Series([*x.levels, None]), errors="coerce")
    return Column("numeric", parsed.to_numpy(np.float64)[x.codes()])


def _as_integer(x: Column) -> Column:
    values = np.trunc(_as_numeric(x).values)
    return Column("numeric", np.where(np.abs(values) < 2**31, values, np.nan), unit="integer")


def _combine(*parts: Column) -> Column:
    if not parts:
        raise FormulaError("it needs at least one value")
    if any(part.is_factor for part in parts):
        texts = [label for part in parts for label in labels_of(part)]
        return read_column(pd.Series(texts, dtype=object), "c()")
    kind = "logical" if all(part.kind == "logical" for part in parts) else "numeric"
    return Column(kind, np.concatenate([numbers(part) for part in parts]))


def _ifelse(test: Column, yes: Column, no: Column) -> Column:
    if any(side.is_factor and side.unit != "text" for side in (yes, no)):
        raise FormulaError("R would return level numbers for a factor; give it text or numbers")
    condition, both = numbers(test), _combine(yes, no)
    split = len(yes.values)
    values = np.where(condition != 0, both.values[:split], both.values[split:])
    return replace(both, values=np.where(np.isnan(condition), np.nan, values))


def _extreme(choose: np.ufunc) -> Callable[..., Column]:
    return lambda x, *more: Column("numeric", functools.reduce(choose, map(numbers, (x, *more))))


def _bind(x: Column, *more: Column) -> Column:
    rows = np.array(np.broadcast_arrays(*map(numbers, (x, *more))))
    return Column("matrix", rows, tuple(str(place + 1) for place in range(len(rows))))


def _summary(function: Callable[[np.ndarray], float]) -> Callable[..., Column]:
    def summarise(x: Column, na_rm: Column | None = None) -> Column:
        values = numbers(x)
        values = values[~np.isnan(values)] if _setting(na_rm, 0) else values
        return Column("numeric", np.array([function(values) if len(values) else np.nan]))

    return summarise


def _poly(
    state: tuple[float, ...], x: Column, degree: Column | None = None, raw: Column | None = None
) -> Column:
    values, highest = numbers(x), int(_setting(degree, 1))
    if not 1 <= highest <= MAX_DEGREE:
        raise FormulaError(f"the degree must be from 1 to {MAX_DEGREE}")
    if _setting(raw, 0):
        rows = np.array([power(values, np.float64(j + 1)) for j in range(highest)])
    else:
        if not state and not np.isfinite(values).all():
            raise FormulaError("it cannot take missing or infinite values")
        if not state and highest >= len(np.unique(values)):
            raise FormulaError("the degree must be below the number of distinct values")
        if state:
            rows = apply_polynomials(values, state)
        else:
            rows, state = learn_polynomials(values, highest)
    if highest == 1:
        return Column("numeric", rows[0], state=state)
    return Column("matrix", rows, tuple(str(j + 1) for j in range(highest)), state=state)


def _scale(
    state: tuple[float, ...], x: Column, center: Column | None = None, scale: Column | None = None
) -> Column:
    values = numbers(x)
    if not state:
        known = values[~np.isnan(values)]
        shift, spread = _setting(center, 1), _setting(scale, 1)
        if shift and (center is None or center.kind == "logical"):
            shift = column_mean(known)
        if scale is None or scale.kind == "logical":
            squares = long_sum((known - shift) ** 2)
            spread = float(np.sqrt(squares / max(1, len(known) - 1))) if spread else 1.0
        state = (shift, spread)
    return Column("numeric", (values - state[0]) / state[-1], state=state)


def power(base: np.ndarray, exponent: np.ndarray | np.float64) -> np.ndarray:
    """R's `^`, which squares by multiplying and otherwise calls the C library."""
    found = np.where(exponent == 2, base * base, np.float_power(base, exponent))
    # C has answers for a negative base even where one side is infinite.
    return np.where((base < 0) & (exponent % 1 != 0), np.nan, found)


FUNCTIONS: dict[str, Callable[..., Column]] = {
    "I": lambda x: x,
    "offset": _elementwise(np.asarray),
    "log": _log,
    **{
        name: _elementwise(functools.partial(c_function, name))
        for name in ("log2", "log10", "log1p", "sin", "cos")
    },
    "exp": _elementwise(c_exp),
    "sqrt": _elementwise(np.sqrt),
    "abs": _elementwise(np.abs),
    "floor": _elementwise(np.floor),
    "ceiling": _elementwise(np.ceil),
    "round": _round,
    "factor": _factor,
    "ordered": _ordered,
    "as.factor": lambda x: as_factor(x),
    "as.ordered": lambda x: replace(as_factor(x), kind="ordered"),
    "relevel": _relevel,
    "as.numeric": _as_numeric,
    "as.integer": _as_integer,
    "is.na": lambda x: logical(np.isnan(x.values)),
    "ifelse": _ifelse,
    "pmin": _extreme(np.minimum),
    "pmax": _extreme(np.maximum),
    "c": _combine,
    "cbind": _bind,
}
# These learn from the training rows, and get what they learnt as their first argument.
LEARNING: dict[str, Callable[..., Column]] = {"poly": _poly, "scale": _scale}
# In a predictor, these would make one row's prediction depend on the other new rows.
SUMMARIES = {"mean": _summary(long_mean), "median": _summary(lambda x: float(np.median(x)))}
