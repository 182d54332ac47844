"""A pandas column of any dtype as one of R's types."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from pyrclass.core.errors import DataError, listing
from pyrclass.core.levels import collation_order, level_label

SECONDS_PER_DAY = 86400.0
FACTOR_KINDS = ("factor", "ordered")

_NUMBERS = ("integer", "floating", "mixed-integer-float", "decimal")


@dataclass(slots=True)
class Column:
    """Values as doubles with NaN for missing, which may be a view of the user's data.

    | `kind` | `values` |
    |---|---|
    | "numeric" | The numbers; `unit` is "", "integer", "date", "time" or "duration". |
    | "logical" | 0 and 1. |
    | "factor", "ordered" | Level numbers from 1; `unit` is "text" if R would hold strings. |
    | "matrix" | One row for each of its columns, whose name suffixes are the `levels`. |

    `categories` holds the user's own value for each level, and `state` what a function such as
    `scale` learnt.
    """

    kind: str
    values: np.ndarray
    levels: tuple[str, ...] = ()
    categories: pd.Index | None = None
    unit: str = ""
    state: tuple[float, ...] = ()

    @property
    def is_factor(self) -> bool:
        return self.kind in FACTOR_KINDS

    def codes(self) -> np.ndarray:
        return level_codes(self.values)

    def recoded(self, order: Any) -> Column:
        """This factor with only the levels at the positions `order`, in that order."""
        assert self.categories is not None
        numbers = np.full(len(self.levels) + 1, np.nan)
        numbers[order] = np.arange(1, len(order) + 1)
        levels = tuple(self.levels[position] for position in order)
        values = numbers[self.codes()]
        return replace(self, values=values, levels=levels, categories=self.categories[order])

    def without_unused_levels(self) -> Column:
        used = np.bincount(self.codes() + 1, minlength=len(self.levels) + 1)[1:]
        return self if used.all() else self.recoded(np.flatnonzero(used))


def level_codes(numbers: np.ndarray) -> np.ndarray:
    """Level numbers as int64 positions from 0, with -1 for missing."""
    return np.fmax(numbers, 0).astype(np.int64) - 1


def plain_column(array: Any, dtype: Any, name: str) -> Column | None:
    """Numpy's numbers and Booleans, and categories, all of which are read without a Series."""
    if isinstance(dtype, np.dtype) and dtype.kind in "fiub":
        kind = "logical" if dtype.kind == "b" else "numeric"
        values = np.asarray(array, np.float64)
        return Column(kind, values, unit="integer" if dtype.kind in "iu" else "")
    if isinstance(dtype, pd.CategoricalDtype):
        kind = "ordered" if dtype.ordered else "factor"
        return _factor(kind, array.codes, dtype.categories, name)
    return None


def read_column(series: pd.Series, name: str) -> Column:
    dtype = series.dtype
    if plain := plain_column(series.array, dtype, name):
        return plain
    if isinstance(dtype, pd.StringDtype):
        return _text(series, name)
    if isinstance(dtype, pd.SparseDtype):
        return read_column(series.sparse.to_dense(), name)
    if isinstance(dtype, pd.PeriodDtype):
        return read_column(series.dt.start_time, name)
    if isinstance(dtype, pd.IntervalDtype):
        return read_column(series.astype("category"), name)
    if isinstance(dtype, pd.ArrowDtype):
        return _arrow(series, name)
    if dtype.kind in "Mm":
        return _seconds(series)
    if dtype.kind in "fiub":
        return _numbers(series, dtype.kind)
    return _objects(series.astype(object), name)


def _numbers(series: pd.Series, kind: str) -> Column:
    values = series.to_numpy(np.float64, na_value=np.nan)
    unit = "integer" if kind in "iu" else ""
    return Column("logical" if kind == "b" else "numeric", values, unit=unit)


def _arrow(series: pd.Series, name: str) -> Column:
    if series.dtype.kind in "fiub":
        return _numbers(series, series.dtype.kind)
    # Arrow's own conversion keeps a dictionary's order and a timestamp's zone.
    return read_column(series.array.__arrow_array__().to_pandas(), name)


def _seconds(series: pd.Series) -> Column:
    """Times as R's POSIXct counts them, with a time that has no zone taken as UTC."""
    if isinstance(series.dtype, pd.DatetimeTZDtype):
        series = series.dt.tz_convert(None)
    values = series.to_numpy()
    if values.dtype.kind == "m":
        return Column("numeric", values / np.timedelta64(1, "s"), unit="duration")
    return Column("numeric", (values - np.datetime64(0, "s")) / np.timedelta64(1, "s"), unit="time")


def _objects(series: pd.Series, name: str) -> Column:
    missing = series.isna().to_numpy()
    held = types.infer_dtype(series[~missing]) if not missing.all() else "empty"
    if held == "string":
        return _text(series, name)
    if held == "empty":
        return Column("logical", np.full(len(series), np.nan))
    if held in _NUMBERS or held == "boolean":
        return _numbers(series, {"boolean": "b", "integer": "i"}.get(held, "f"))
    if held == "date":
        days = series.where(~missing, None).to_numpy().astype("datetime64[D]")
        return Column(
            "numeric", (days - np.datetime64(0, "D")) / np.timedelta64(1, "D"), unit="date"
        )
    if held in ("datetime", "datetime64"):
        return _seconds(pd.to_datetime(series, utc=True))
    if held in ("timedelta", "timedelta64"):
        return _seconds(pd.to_timedelta(series))
    if held in ("period", "interval"):
        return read_column(pd.Series(pd.array(series.where(~missing, None).tolist())), name)
    kinds = sorted({type(value).__name__ for value in series[~missing]})
    raise DataError(
        f"Column {name!r} holds values of type {listing(kinds)}. Make it all numbers, all text "
        "or categorical."
    )


def _factor(kind: str, codes: np.ndarray, categories: pd.Index, name: str) -> Column:
    levels = tuple(map(level_label, categories.tolist()))
    if len(set(levels)) < len(levels):
        twice = [label for label, count in Counter(levels).items() if count > 1]
        raise DataError(f"Column {name!r} has several categories that read {listing(twice)}.")
    numbers = np.add(codes, 1, dtype=np.float64)
    if codes.min(initial=0) < 0:
        numbers[codes < 0] = np.nan
    return Column(kind, numbers, levels, categories)


def _text(series: pd.Series, name: str) -> Column:
    codes, uniques = series.array.factorize()
    labels = list(uniques)
    order = collation_order(labels)
    ranks = np.append(np.argsort(order), -1)
    column = _factor("factor", ranks[codes], pd.Index([labels[i] for i in order]), name)
    column.unit = "text"
    return column


def as_factor(column: Column) -> Column:
    """R's `as.factor`: numbers become levels in rising order, and a factor stays as it is."""
    if column.is_factor:
        return replace(column, unit="")
    if column.kind == "matrix":
        raise DataError("A matrix cannot be made a factor.")
    codes, distinct = pd.factorize(column.values, sort=True)
    categories = _own_values(column, distinct)
    # Numbers that agree to 15 digits have one label, and so share a level.
    merged, labels = pd.factorize(np.array([level_label(v) for v in categories.tolist()], object))
    first = np.unique(merged, return_index=True)[1]
    numbers = np.append(merged + 1.0, np.nan)
    return Column("factor", numbers[codes], tuple(labels), categories[first])


def _own_values(column: Column, distinct: np.ndarray) -> pd.Index:
    if column.kind == "logical":
        return pd.Index(distinct.astype(bool))
    if column.unit == "integer" and np.abs(distinct).max(initial=0) < 2**63:
        return pd.Index(distinct.astype(np.int64))
    if column.unit in ("date", "time"):
        return pd.to_datetime(distinct, unit="D" if column.unit == "date" else "s")
    return pd.Index(distinct)
