"""The settings to try, and the choice among them."""

from __future__ import annotations

import itertools
import math
import numbers
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from pyrclass.core.errors import ArgumentError, DataError

RULES = ("best", "1se")
MOST_CANDIDATES = 100_000

_SIMPLER_WHEN_LARGER = {"cp", "k", "decay", "laplace", "epsilon", "mindev", "min_cases"} | {
    "minsplit", "minbucket", "mincut", "minsize", "nodesize", "n_minobsinnode",
}  # fmt: skip
_SIMPLER_WHEN_SMALLER = {"size", "cost", "gamma", "degree", "mtry", "shrinkage", "trials", "cf"} | {
    "ntree", "n_trees", "nbagg", "maxdepth", "max_depth", "maxnodes", "interaction_depth",
}  # fmt: skip


def read_grid(grid: Any) -> tuple[dict[str, Any], ...]:
    """Every combination of a mapping's values, or the rows of a frame or a list of mappings."""
    if isinstance(grid, Mapping):
        axes = [_values(name, values) for name, values in grid.items()]
        _check_size(math.prod(map(len, axes)))
        grid = [dict(zip(grid, row, strict=True)) for row in itertools.product(*axes)]
    elif isinstance(grid, pd.DataFrame):
        grid = grid.astype(object).where(grid.notna(), None).to_dict("records")
    if not isinstance(grid, list | tuple) or not all(isinstance(row, Mapping) for row in grid):
        raise ArgumentError('grid must be like {"cp": [0.1, 0.01]}, a frame or a list of dicts.')
    _check_size(len(grid))
    if not any(grid):
        raise ArgumentError("grid has no setting to try.")
    return tuple({str(name): value for name, value in row.items()} for row in grid)


def _values(name: str, values: Any) -> list[Any]:
    if isinstance(values, set | frozenset):
        raise ArgumentError(f"The values of {name} in grid need an order. Pass a list.")
    if isinstance(values, Mapping) or not pd.api.types.is_list_like(values):
        return [values]
    listed = list(itertools.islice(values, MOST_CANDIDATES + 1))
    return [value.item() if isinstance(value, np.generic) else value for value in listed]


def _check_size(size: int) -> None:
    if size > MOST_CANDIDATES:
        raise ArgumentError(f"grid has more than {MOST_CANDIDATES:,} combinations.")


def simplest_first(grid: Sequence[Mapping[str, Any]]) -> np.ndarray:
    """The grid's rows, sorted by each setting in turn. Of an unknown one, earlier is simpler."""
    keys = []
    for name in dict.fromkeys(name for row in grid for name in row):
        values = [row.get(name) for row in grid]
        sign = (name in _SIMPLER_WHEN_SMALLER) - (name in _SIMPLER_WHEN_LARGER)
        if sign and all(isinstance(value, numbers.Real) for value in values):
            keys.append(sign * np.array(values, np.float64))
        else:
            keys.append(pd.factorize(np.array([repr(value) for value in values]))[0])
    return np.lexsort(keys[::-1])


def choose(grid: Sequence[Mapping[str, Any]], losses: Any, errors: Any, rule: str) -> int:
    """The simplest row with the least loss, or within one standard error of it."""
    if np.isnan(losses).all():
        raise DataError("No setting has a score, since each failed or the metric is undefined.")
    order = simplest_first(grid)
    # Means that are equal on paper can differ in their last bits.
    limit = np.nanmin(losses) + 1e-13 * abs(np.nanmin(losses))
    best = order[np.argmax(losses[order] <= limit)]
    if rule == "best":
        return int(best)
    if np.isnan(errors[best]):
        raise ArgumentError('rule="1se" needs a metric that is defined in two folds or more.')
    return int(order[np.argmax(losses[order] <= limit + errors[best])])


def settings_text(settings: Mapping[str, Any]) -> str:
    return ", ".join(
        f"{name} = {value:.6g}" if isinstance(value, float) else f"{name} = {value}"
        for name, value in settings.items()
    )
