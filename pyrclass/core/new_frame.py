"""New data, checked against the schema of a fit and coded as its training rows were."""

from __future__ import annotations

from typing import Any

import numpy as np

from pyrclass.core.columns import SECONDS_PER_DAY, Column, as_factor
from pyrclass.core.design import Design, Variable
from pyrclass.core.errors import DataError, listing
from pyrclass.core.formula.evaluate import evaluate
from pyrclass.core.frame import ModelFrame
from pyrclass.core.table import Table
from pyrclass.core.training_frame import stack

_TIME_UNITS = {"date": "dates", "time": "dates", "duration": "durations"}


def new_frame(
    design: Design, data: Any, *, unseen: str = "error", response: bool = False
) -> ModelFrame:
    """The frame for predicting `data`, with all its rows. It may share the data's memory.

    A level that the fit has not seen is an "error", or counts as "missing". With `response`, that
    is read too. A frame that is already coded is passed through.
    """
    if isinstance(data, ModelFrame):
        return data
    table = Table(data)
    for factor in design.numbered:
        if factor.name in table:
            table.recoded[factor.name] = factor.column(_read(factor, table, unseen))
    plain = [
        v.name if v.kind == "numeric" and not v.expression and v.unit not in _TIME_UNITS else None
        for v in design.variables
    ]
    runs = dict(table.number_runs(plain))
    parts, position = [], 0
    while position < len(plain):
        run = runs.get(position)
        parts.append(_read(design.variables[position], table, unseen) if run is None else run)
        position += 1 if run is None else len(run)
    whole = len(parts) == 1 and 0 in runs
    offsets = [_read(variable, table, unseen) for variable in design.offsets]
    y = _read(design.response, table, unseen, True) if response and design.response else None
    return ModelFrame(
        design,
        table.frame.index,
        parts[0] if whole else stack(parts, len(table)),
        y,
        offset=np.sum(offsets, axis=0) if offsets else None,
    )


def _read(variable: Variable, table: Table, unseen: str, summaries: bool = False) -> np.ndarray:
    column = evaluate(variable.node, table, variable.state, summaries)
    if variable.is_factor and column.kind != "matrix":
        return _matched_levels(variable, as_factor(column), unseen)
    if _type_name(column) == _type_name(variable) and len(column.levels) == len(variable.levels):
        if {column.unit, variable.unit} == {"date", "time"}:
            days = variable.unit == "date"
            return column.values / SECONDS_PER_DAY if days else column.values * SECONDS_PER_DAY
        return column.values
    # A column with nothing in it has no meaningful type.
    if variable.kind != "matrix" and column.kind != "matrix" and np.isnan(column.values).all():
        return column.values
    raise DataError(
        f"{variable.name!r} held {_type_name(variable)} when the model was fitted, but holds "
        f"{_type_name(column)} now. Convert the column first."
    )


def _type_name(typed: Column | Variable) -> str:
    if typed.is_factor:
        return "text" if typed.unit == "text" else "categories"
    other = {"logical": "Booleans", "matrix": "several columns"}.get(typed.kind, "numbers")
    return _TIME_UNITS.get(typed.unit, other)


def _matched_levels(variable: Variable, column: Column, unseen: str) -> np.ndarray:
    """Levels are matched by label, or else by value, since 100000 and 1e+05 read differently."""
    if column.levels == variable.levels:
        return column.values
    assert variable.categories is not None and column.categories is not None
    numbers = range(1, len(variable.levels) + 1)
    by_label = dict(zip(variable.levels, numbers, strict=True))
    by_value = dict(zip(variable.categories.tolist(), numbers, strict=True))
    pairs = zip(column.levels, column.categories.tolist(), strict=True)
    matches = [by_label.get(label) or by_value.get(value, np.nan) for label, value in pairs]
    codes = column.codes()
    values = np.array([*matches, np.nan], np.float64)[codes]
    new = np.unique(codes[np.isnan(values) & (codes >= 0)])
    if len(new) and unseen == "error":
        raise DataError(
            f"{variable.name!r} has the new levels {listing(column.levels[i] for i in new)}. The "
            f"model knows {listing(variable.levels)}. Set those values to missing, or refit."
        )
    return values
