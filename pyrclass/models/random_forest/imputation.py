"""Filling in missing values, roughly or from a forest's proximities."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from pyrclass.core.arguments import public, whole
from pyrclass.core.columns import Column, read_column
from pyrclass.core.errors import DataError
from pyrclass.core.r_math import long_mean
from pyrclass.core.rng import Seed, stream
from pyrclass.core.table import as_frame
from pyrclass.core.typical import typical
from pyrclass.models.random_forest.api import fit_frame, passed_on
from pyrclass.models.random_forest.problem import read_frame

# R adds this to a row's total proximity, which may be 0.
_NO_NEIGHBOURS = 1e-8


def _filler(column: Column, name: str) -> float:
    known = column.values[~np.isnan(column.values)]
    if not len(known):
        raise DataError(f"Column {name!r} has no value from which to fill its gaps. Drop it.")
    return typical(known, column.kind)


@public
def na_roughfix(data: Any) -> pd.DataFrame:
    """A copy with the median or commonest value in each gap. Mirrors `na.roughfix(data)`."""
    frame = as_frame(data).copy()
    for position in np.flatnonzero(frame.isna().any().to_numpy()):
        series, name = frame.iloc[:, position], str(frame.columns[position])
        column = read_column(series, name)
        value = _filler(column, name)
        holders = np.flatnonzero(column.values == value)
        if len(holders):
            filled = series.where(series.notna().to_numpy(), series.iloc[holders[0]])
        elif column.unit in ("", "integer"):
            filled = pd.Series(column.values, series.index).fillna(value)
        else:
            # A date's median lies between two of its values.
            filled = series.fillna(series.dropna().median())
        frame.isetitem(position, filled.array)
    return frame


@public
def rf_impute(
    formula: str, data: Any, *, iter: int = 5, ntree: int = 300, seed: Seed = None, **options: Any
) -> pd.DataFrame:
    """The response and the predictors, with gaps filled from proximities. Mirrors `rfImpute`.

    `options`, such as `mtry`, `subset` or `engine`, go to `random_forest`.
    """
    options = passed_on("rf_impute", options, ("proximity", "na_action", "keep_forest"))
    frame = read_frame(formula, data, options["subset"], options["weights"], "pass")
    gaps, columns = np.isnan(frame.columns), frame.columns.copy()
    if not gaps.any():
        raise DataError("The predictors have no missing values to fill in.")
    variables = {j: frame.design.variables[j] for j in np.flatnonzero(gaps.any(axis=1))}
    for j, variable in variables.items():
        columns[j, gaps[j]] = _filler(variable.column(columns[j]), variable.name)
    with stream(seed) as rng:
        options |= {"ntree": ntree, "proximity": True, "keep_forest": False, "seed": rng}
        for _ in range(whole("iter", iter, 1)):
            proximity = fit_frame(
                replace(frame, columns=columns), data, options
            ).record.oob.proximity
            assert proximity is not None
            for j, variable in variables.items():
                near, known = proximity[np.ix_(gaps[j], ~gaps[j])], columns[j, ~gaps[j]]
                fill = _weighted_means if variable.kind == "numeric" else _nearest_levels
                columns[j, gaps[j]] = fill(near, known)
    return replace(frame, columns=columns).to_pandas()


def _weighted_means(near: np.ndarray, known: np.ndarray) -> np.ndarray:
    totals = near.sum(axis=1, dtype=np.longdouble).astype(np.float64)
    return near @ known / (_NO_NEIGHBOURS + totals)


def _nearest_levels(near: np.ndarray, known: np.ndarray) -> np.ndarray:
    levels = np.unique(known)
    means = [[long_mean(row) for row in near[:, known == level]] for level in levels]
    return levels[np.argmax(means, axis=0)]
