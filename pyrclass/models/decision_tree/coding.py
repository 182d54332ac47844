"""The predictors as the kernels read them: numbers, and level numbers from 1."""

from __future__ import annotations

from typing import Any

import numpy as np

from pyrclass.core.design import Design, Variable
from pyrclass.core.errors import DataError, warn
from pyrclass.core.frame import ModelFrame
from pyrclass.core.new_frame import new_frame
from pyrclass.core.record import read_only
from pyrclass.core.typical import typical
from pyrclass.models.decision_tree.settings import TreeSettings


def is_nominal(variable: Variable, settings: TreeSettings) -> bool:
    if variable.kind == "ordered":
        return settings.ordinal == "nominal"
    return variable.kind != "numeric"


def nominal_levels(design: Design, settings: TreeSettings) -> np.ndarray:
    """The number of levels of each predictor, or 0 if it is split at a threshold."""
    counts = [len(v.level_names) if is_nominal(v, settings) else 0 for v in design.variables]
    return np.array(counts, np.int64)


def new_rows(design: Design, data: Any, response: bool = False) -> ModelFrame:
    """Levels that the fit does not know count as missing, with a warning."""
    try:
        return new_frame(design, data, response=response)
    except DataError as problem:
        frame = new_frame(design, data, unseen="missing", response=response)
        warn(f"{str(problem).partition('. The model knows')[0]}. They count as missing.")
        return frame


def coded_columns(frame: ModelFrame, fill: np.ndarray | None = None) -> np.ndarray:
    """A read-only block, with `fill` in the place of each predictor's missing values."""
    columns = frame.columns
    logical = np.array([variable.kind == "logical" for variable in frame.design.variables])
    if logical.any():
        columns = columns + logical[:, None]
    if fill is not None and not frame.is_finite:
        columns = np.where(np.isnan(columns), fill[:, None], columns)
    return read_only(columns)


def typical_values(frame: ModelFrame) -> np.ndarray:
    """The median of each number, and the commonest level of each other predictor."""
    found = []
    for variable, values in zip(frame.design.variables, coded_columns(frame), strict=True):
        # Halving first keeps the mean of the middle two finite.
        scale = 2 if variable.kind == "numeric" else 1
        found.append(scale * typical(values[~np.isnan(values)] / scale, variable.kind))
    return np.array(found)
