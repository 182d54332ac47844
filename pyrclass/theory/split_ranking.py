"""`rank_splits`."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from pyrclass.core.arguments import public, whole
from pyrclass.core.errors import ArgumentError, listing
from pyrclass.core.frame import ModelFrame
from pyrclass.models.decision_tree.api import (
    DecisionTreeFit,
    TreeSettings,
    checked_frame,
    ranked_splits,
    training_rows,
)
from pyrclass.trees.fit import SingleTreeFit
from pyrclass.trees.outline import Among, Condition, Interval


@public
def rank_splits(
    tree: Any,
    data: Any = None,
    *,
    node: int | None = None,
    preset: str | None = None,
    criterion: str | None = None,
    nominal: str | None = None,
    ordinal: str | None = None,
    missing: str | None = None,
    min_leaf: int | None = None,
    subset: Any = None,
) -> pd.DataFrame:
    """Every predictor's best split, best first. The other arguments are `decision_tree`'s.

    `tree` is a formula, to rank the splits of `data` or of its `subset`. Or it is a fitted tree, to
    rank those at its `node`, by default the root, with its own criterion and smallest leaf.
    """
    given = {
        "criterion": criterion, "nominal": nominal, "ordinal": ordinal, "missing": missing,
        "min_leaf": min_leaf,
    }  # fmt: skip
    if isinstance(tree, str):
        if node is not None:
            raise ArgumentError("node needs a fitted tree. With a formula, choose rows by subset.")
        settings = TreeSettings.of(preset or "hunt", **given)
        frame = training_rows(tree, data, subset, "pass", settings, "rank_splits")
        return ranked_splits(frame, settings)
    if not isinstance(tree, SingleTreeFit) or not tree.design.levels:
        raise ArgumentError(
            "rank_splits needs a formula and data, or a fitted classification tree."
        )
    if data is not None or subset is not None:
        raise ArgumentError("A fitted tree brings its own rows, so leave out data and subset.")
    stated = {name: value for name, value in given.items() if value is not None}
    number = 1 if node is None else whole("node", node, 1, 2**53)
    if isinstance(tree, DecisionTreeFit) and not stated and preset is None:
        return tree.rank_splits(number)
    settings = TreeSettings.of(preset or "hunt", **({} if preset else _own_choices(tree)) | stated)
    return ranked_splits(checked_frame(_rows_at(tree, number), settings, "rank_splits"), settings)


def _own_choices(tree: Any) -> dict[str, Any]:
    """The settings that come nearest to those with which `tree` was grown."""
    if tree.model == "decision_tree":
        return vars(tree.record.settings)
    if tree.model == "c50":
        return {"criterion": "gain_ratio", "search": "c45", "min_leaf": tree.control["min_cases"]}
    if tree.model == "tree":
        by_entropy, least = tree.control["split"] == "deviance", tree.control["mincut"]
    else:
        by_entropy, least = tree.parms["split"] == "information", tree.control["minbucket"]
    return {"criterion": "entropy" if by_entropy else "gini", "min_leaf": max(least, 1)}


def _rows_at(tree: SingleTreeFit[Any], number: int) -> ModelFrame:
    """The training rows that are known to meet every test on the way to a node."""
    outline, frame = tree.outline(), tree._training("rank_splits")
    if number not in outline.numbers:
        raise ArgumentError(f"The tree has no node {number}, but {listing(outline.numbers)}.")
    inside = np.ones(len(frame), bool)
    for condition in outline.path(int(np.argmax(outline.numbers == number))):
        inside &= _meets(frame, condition)
    if not inside.any():
        raise ArgumentError("No training row reaches this node, so it has no splits to rank.")
    return frame.take(np.flatnonzero(inside))


def _meets(frame: ModelFrame, condition: Condition) -> np.ndarray:
    if isinstance(condition, Among):
        first = frame.design.variables[condition.variable].is_factor
        values = frame.columns[condition.variable] - first
        named = np.isin(values, [level for level in condition.levels if level >= 0])
        return named | (np.isnan(values) & (-1 in condition.levels))
    if isinstance(condition, Interval):
        values = frame.columns[condition.variable]
        if condition.closed == "left":
            return (condition.low <= values) & (values < condition.high)
        return (condition.low < values) & (values <= condition.high)
    sums = np.array(condition.coefficients) @ frame.columns[list(condition.variables)]
    return sums > condition.cut if condition.above else sums <= condition.cut
