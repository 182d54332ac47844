"""The functions of R's package that stand beside the forest: imputation and tuning."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from pyrclass.core.arguments import flag, number, public, suggestion, whole
from pyrclass.core.columns import Column, read_column
from pyrclass.core.errors import ArgumentError, CallError, DataError
from pyrclass.core.frame import ModelFrame
from pyrclass.core.r_math import long_mean
from pyrclass.core.rng import Seed, stream
from pyrclass.core.table import as_frame
from pyrclass.models.random_forest.api import DEFAULTS, fit_frame, random_forest
from pyrclass.models.random_forest.problem import default_mtry, read_frame

# R adds this to a row's total proximity, which may be 0.
_NO_NEIGHBOURS = 1e-8


def _typical(column: Column, name: str) -> float:
    """The median, or the first of the commonest levels, coded as the column's values are."""
    known = column.values[~np.isnan(column.values)]
    if not len(known):
        raise DataError(f"Column {name!r} has no value from which to fill its gaps. Drop it.")
    if column.kind == "numeric":
        return float(np.median(known))
    return float(np.bincount(known.astype(np.int64)).argmax())


@public
def na_roughfix(data: Any) -> pd.DataFrame:
    """A copy with the median or commonest value in each gap. Mirrors `na.roughfix(data)`."""
    frame = as_frame(data).copy()
    for position in np.flatnonzero(frame.isna().any().to_numpy()):
        series, name = frame.iloc[:, position], str(frame.columns[position])
        column = read_column(series, name)
        value = _typical(column, name)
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


def _forest_options(caller: str, given: dict[str, Any], fixed: tuple[str, ...]) -> dict[str, Any]:
    """All the options of `random_forest`, of which the caller sets those that are `fixed`."""
    allowed = [name for name in DEFAULTS if name not in fixed]
    for name in given:
        if name not in allowed:
            raise CallError(f"{caller}() cannot take {name!r}.{suggestion(name, allowed)}")
    return DEFAULTS | given


@public
def rf_impute(
    formula: str, data: Any, *, iter: int = 5, ntree: int = 300, seed: Seed = None, **options: Any
) -> pd.DataFrame:
    """The response and the predictors, with gaps filled from proximities. Mirrors `rfImpute`.

    `options`, such as `mtry`, `subset` or `engine`, go to `random_forest`.
    """
    options = _forest_options("rf_impute", options, ("proximity", "na_action", "keep_forest"))
    frame = read_frame(formula, data, options["subset"], options["weights"], "pass")
    gaps, columns = np.isnan(frame.columns), frame.columns.copy()
    if not gaps.any():
        raise DataError("The predictors have no missing values to fill in.")
    variables = {j: frame.design.variables[j] for j in np.flatnonzero(gaps.any(axis=1))}
    for j, variable in variables.items():
        columns[j, gaps[j]] = _typical(variable.column(columns[j]), variable.name)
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


def _final_error(frame: ModelFrame, data: Any, options: dict[str, Any]) -> float:
    errors = fit_frame(frame, data, options).record.oob.errors
    assert errors is not None
    return errors[-1, 0]


@public
def tune_rf(
    formula: str,
    data: Any,
    *,
    mtry_start: int | None = None,
    ntree_try: int = 50,
    step_factor: float = 2,
    improve: float = 0.05,
    do_best: bool = False,
    seed: Seed = None,
    **options: Any,
) -> Any:
    """Step `mtry` down and up while the out-of-bag error falls. Mirrors `tuneRF(x, y, ...)`.

    The result has the columns `mtry` and `OOBError`, or with `do_best` is a forest with the best
    `mtry`. `options` go to `random_forest`, and `ntree` only to that last forest.
    """
    trial = _forest_options("tune_rf", options, ("mtry",))
    frame = read_frame(formula, data, trial["subset"], trial["weights"], trial["na_action"])
    if frame.y is None:
        raise ArgumentError("tune_rf needs a response, since it compares errors.")
    p, step, improve = (
        len(frame.columns),
        number("step_factor", step_factor, 1),
        number("improve", improve, 0),
    )
    default = default_mtry(p, bool(frame.design.levels))
    start = default if mtry_start is None else whole("mtry_start", mtry_start, 1, p)
    do_best = flag("do_best", do_best)
    with stream(seed) as rng:
        trial |= {"ntree": whole("ntree_try", ntree_try, 1), "keep_forest": False, "seed": rng}
        errors = {start: _final_error(frame, data, trial | {"mtry": start})}
        reference = errors[start]
        for move in (lambda m: math.ceil(m / step), lambda m: min(p, math.floor(m * step))):
            mtry, gain = start, improve
            while gain >= improve and move(mtry) != mtry:
                mtry = move(mtry)
                errors[mtry] = _final_error(frame, data, trial | {"mtry": mtry})
                with np.errstate(all="ignore"):
                    gain = 1 - errors[mtry] / reference
                reference = errors[mtry] if gain > improve else reference
        table = pd.DataFrame(sorted(errors.items()), columns=["mtry", "OOBError"])
        if not do_best:
            return table
        best = int(table["mtry"][table["OOBError"].fillna(np.inf).idxmin()])
        return random_forest(formula, data, mtry=best, seed=rng, **options)
