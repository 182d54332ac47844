"""Partial dependence on a grid, as R's `plot.gbm` computes it."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
import pandas as pd

from pyrclass.core.arguments import suggestion, whole
from pyrclass.core.design import Design
from pyrclass.core.errors import ArgumentError, listing
from pyrclass.core.frame import pandas_values
from pyrclass.models.gbm import native
from pyrclass.models.gbm.record import GbmRecord

_MOST_POINTS = 2_000_000


def read_variables(design: Design, i_var: Any) -> list[int]:
    """The positions of the predictors that `i_var` names. By default it is the first."""
    if i_var is None:
        return [0]
    names = list(i_var) if pd.api.types.is_list_like(i_var) else [i_var]
    for name in names:
        if name not in design.names:
            hint = suggestion(str(name), design.names)
            raise ArgumentError(
                f"i_var must name some of {listing(design.names)}, not {name!r}.{hint}"
            )
    if not names or len(set(names)) < len(names):
        raise ArgumentError("i_var must name one or more predictors, each once.")
    return [design.names.index(name) for name in names]


@np.errstate(all="ignore")
def _axis(record: GbmRecord, design: Design, j: int, resolution: int) -> np.ndarray:
    """The values of predictor `j` on the grid, with levels counted from 0."""
    variable, (least, greatest) = design.variables[j], record.ranges[j]
    if variable.is_factor or variable.kind == "logical":
        return np.arange(float(len(variable.levels) if variable.is_factor else 2))
    return np.linspace(least, greatest, resolution)


def on_grid(
    record: GbmRecord, design: Design, chosen: list[int], count: int, resolution: int
) -> tuple[list[pd.Series], np.ndarray]:
    """Each predictor's values, and the link at their combinations, the first varying fastest."""
    resolution = whole("continuous_resolution", resolution, 2, _MOST_POINTS)
    axes = [_axis(record, design, j, resolution) for j in chosen]
    if (size := math.prod(map(len, axes))) > _MOST_POINTS:
        raise ArgumentError(
            f"The grid would have {size:,} points, and the limit is {_MOST_POINTS:,}. Lower "
            "continuous_resolution, or name fewer predictors."
        )
    grid = np.array([part.ravel("F") for part in np.meshgrid(*axes, indexing="ij")])
    variables = [design.variables[j] for j in chosen]
    values = [
        pd.Series(pandas_values(variable, axis + variable.is_factor), name=variable.name)
        for variable, axis in zip(variables, axes, strict=True)
    ]
    return values, native.partial_dependence(record.trees, design, chosen, grid, count)


def as_table(values: list[pd.Series], effect: np.ndarray) -> pd.DataFrame:
    positions = np.unravel_index(np.arange(len(effect)), [len(part) for part in values], "F")
    table = pd.DataFrame(
        {part.name: part.array.take(rows) for part, rows in zip(values, positions, strict=True)}
    )
    table.insert(len(values), "y", effect, allow_duplicates=True)
    return table
