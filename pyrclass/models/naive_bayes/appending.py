"""A model frame with further rows, which may bring levels and classes of their own."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from pyrclass.core.columns import as_factor
from pyrclass.core.design import Variable
from pyrclass.core.errors import DataError
from pyrclass.core.formula.evaluate import evaluate
from pyrclass.core.frame import ModelFrame
from pyrclass.core.levels import collation_order
from pyrclass.core.new_frame import new_frame
from pyrclass.core.table import Table


def appended(frame: ModelFrame, data: Any) -> ModelFrame:
    design, table = frame.design, Table(data)
    assert design.response is not None and frame.y is not None
    for variable in design.variables:
        if variable.state:
            raise DataError(f"{variable.name} depends on all rows. Refit instead of updating.")
    response = _widened(design.response, table)
    variables = tuple(_widened(variable, table) for variable in design.variables)
    wider = replace(design, response=response, variables=variables)
    new = new_frame(wider, table.frame, response=True)
    assert new.y is not None
    columns = np.concatenate([frame.columns, new.columns], axis=1)
    for position, (before, after) in enumerate(zip(design.variables, variables, strict=True)):
        if after is not before:
            columns[position, : len(frame)] = _renumbered(frame.values(position), before, after)
    y = np.concatenate([_renumbered(frame.y, design.response, response), new.y])
    return ModelFrame(wider, frame.index.append(new.index), columns, y)


def _widened(variable: Variable, table: Table) -> Variable:
    """Text and numbers sort their new levels in among the old. Categories add them at the end."""
    if not variable.is_factor:
        return variable
    column = evaluate(variable.node, table)
    factor = as_factor(column)
    assert variable.categories is not None and factor.categories is not None
    fresh = ~(np.isin(factor.levels, variable.levels) | factor.categories.isin(variable.categories))
    if not fresh.any():
        return variable
    levels = [*variable.levels, *(factor.levels[j] for j in np.flatnonzero(fresh))]
    categories = variable.categories.append(factor.categories[fresh])
    order: Any = np.arange(len(levels))
    if variable.unit == "text":
        order = collation_order(levels)
    elif (variable.expression or not column.is_factor) and categories.dtype.kind in "biuf":
        order = categories.argsort()
    return replace(variable, levels=tuple(levels[j] for j in order), categories=categories[order])


def _renumbered(values: np.ndarray, before: Variable, after: Variable) -> np.ndarray:
    places = {level: number for number, level in enumerate(after.levels, 1)}
    numbers = np.array([*(places[level] for level in before.levels), np.nan])
    return numbers[before.column(values).codes()]
