"""Imputing and scaling with figures learnt from training rows."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from pyrclass.core.columns import read_column
from pyrclass.core.design import Design
from pyrclass.core.errors import DataError
from pyrclass.core.formula.syntax import names_in
from pyrclass.core.table import Table
from pyrclass.evaluate.task import Task


@dataclass(frozen=True)
class Preparation:
    """For each column by name, what fills its gaps, and its mean and standard deviation."""

    fills: dict[str, Any] = field(default_factory=dict)
    scales: dict[str, tuple[float, float]] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.fills or self.scales)

    def apply(self, data: Any) -> Any:
        if not self:
            return data
        table = Table(data)
        frame = table.frame.copy(deep=False)
        for name, fill in self.fills.items():
            if name in table and (series := table.series(name)).hasnans:
                frame.isetitem(table.position(name), _filled(series, fill).array)
        table = Table(frame)
        for name, (centre, spread) in self.scales.items():
            column = table.column(name)
            if column.is_factor:
                raise DataError(f"{name!r} held numbers when it was scaled, but does not now.")
            frame.isetitem(table.position(name), (column.values - centre) / spread)
        return frame


def _filled(series: pd.Series, fill: Any) -> pd.Series:
    if isinstance(series.dtype, pd.CategoricalDtype):
        known = fill in series.dtype.categories
        return (series if known else series.cat.add_categories([fill])).fillna(fill)
    if series.isna().all():
        return pd.Series(fill, series.index)
    series = series.infer_objects()
    return (series.astype(float) if series.dtype.kind in "iu" else series).fillna(fill)


def learn(steps: tuple[str, ...], task: Task, data: pd.DataFrame) -> Preparation:
    fills, nominal = {}, task.nominal
    for name in task.columns if "impute" in steps else []:
        if len(known := data[name].dropna()):
            measured = name not in nominal and read_column(known, name).kind == "numeric"
            fills[name] = _median(known.infer_objects()) if measured else known.mode().iloc[0]
    if "scale" not in steps:
        return Preparation(fills)
    table = Table(Preparation(fills).apply(data))
    scales = {name: _moments(table.column(name).values) for name in _scalable(task.design)}
    return Preparation(fills, scales)


def _median(known: pd.Series) -> Any:
    """Dates, periods and decimals cannot be averaged, and so give their lower middle value."""
    if known.dtype.kind in "fiumM":
        return known.median()
    return known.sort_values().iloc[(len(known) - 1) // 2]


def _scalable(design: Design) -> list[str]:
    """The numeric columns that no expression uses, since log(x) of a scaled x makes no sense."""
    everything = (*design.variables, *design.offsets, *filter(None, [design.response]))
    used = {name for each in everything if each.expression for name in names_in(each.node)}
    numeric = (each for each in design.variables if each.kind == "numeric" and not each.expression)
    return [each.name for each in numeric if each.name not in used]


def _moments(values: np.ndarray) -> tuple[float, float]:
    known = values[np.isfinite(values)]
    if len(known) < 2 or known.min() == known.max():
        return 0.0, 1.0
    # Dividing by the largest value first keeps the squares from overflowing or vanishing.
    unit = np.abs(known).max()
    return float(unit * (known / unit).mean()), float(unit * (known / unit).std(ddof=1))
