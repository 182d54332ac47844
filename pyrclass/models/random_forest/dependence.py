"""Partial dependence: the mean prediction with one predictor held at each of several values."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from pyrclass.core.arguments import suggestion, whole
from pyrclass.core.design import Design
from pyrclass.core.errors import ArgumentError, DataError, listing
from pyrclass.core.frame import ModelFrame, pandas_values
from pyrclass.core.levels import level_label

_MOST_POINTS = 51


def position_of(name: str, value: Any, choices: list[str]) -> int:
    label = level_label(value)
    if label not in choices:
        hint = suggestion(label, choices)
        raise ArgumentError(f"{name} must be one of {listing(choices)}, not {value!r}.{hint}")
    return choices.index(label)


def _grid(design: Design, position: int, values: np.ndarray, n_pt: int | None) -> np.ndarray:
    variable = design.variables[position]
    if variable.is_factor:
        return np.arange(1.0, len(variable.levels) + 1)
    if variable.kind == "logical":
        return np.array([0.0, 1.0])
    count = (
        min(len(np.unique(values)), _MOST_POINTS)
        if n_pt is None
        else whole("n_pt", n_pt, 1, 10_000)
    )
    return np.linspace(values.min(), values.max(), count)


def partial_dependence(
    predict: Callable[[ModelFrame], np.ndarray],
    frame: ModelFrame,
    x_var: str,
    which_class: Any,
    n_pt: int | None,
    weights: np.ndarray,
) -> pd.Series:
    """`predict` gives numbers or vote shares. A class is measured by its centred log share."""
    design = frame.design
    position = position_of("x_var", x_var, design.names)
    if which_class is not None and not design.levels:
        raise ArgumentError("which_class does not apply to a regression.")
    focus = (
        0 if which_class is None else position_of("which_class", which_class, list(design.levels))
    )
    if (weights < 0).any():
        raise ArgumentError("w must be 0 or more for every row.")
    rows = np.flatnonzero(frame.complete())
    if not weights[rows].any():
        raise DataError("Partial dependence needs a complete row with a weight above 0.")
    frame, means = frame.take(rows), []
    grid, columns = _grid(design, position, frame.columns[position], n_pt), frame.columns.copy()
    for point in grid:
        columns[position] = point
        values = predict(replace(frame, columns=columns))
        if design.levels:
            logs = np.log(np.where(values > 0, values, np.finfo(float).eps))
            values = logs[:, focus] - logs.mean(axis=1)
        means.append(np.average(values, weights=weights[rows]))
    index = pd.Index(pandas_values(design.variables[position], grid), name=design.names[position])
    name = design.levels[focus] if design.levels else design.response and design.response.name
    return pd.Series(means, index, name=name)
