"""`impurity` and `split_gain`."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from pyrclass.core.arguments import floats, one_of, public
from pyrclass.core.errors import ArgumentError
from pyrclass.trees.impurities import CRITERIA, IMPURITIES, gain_of, node_impurity


def _is_labelled(counts: Any) -> bool:
    return isinstance(counts, Mapping | pd.Series)


def _has_margins(table: pd.DataFrame, counts: np.ndarray) -> bool:
    """Whether `pd.crosstab` has added its last row and column, which would count as data."""
    named = list(table.index[-1:]) == list(table.columns[-1:]) == ["All"]
    return named and np.allclose(counts[-1], counts[:-1].sum(axis=0))


def _read_counts(name: str, counts: Any) -> np.ndarray:
    """Nodes that name their classes are matched by name, and a class left out counts as 0."""
    if isinstance(counts, pd.Series) and (counts.dtype == "category" or counts.dtype.kind == "b"):
        raise ArgumentError(f"{name} holds labels. Count them first, with value_counts().")
    if isinstance(counts, Mapping):
        counts = list(counts.values())
    if isinstance(counts, list | tuple) and counts and all(map(pd.api.types.is_list_like, counts)):
        if all(map(_is_labelled, counts)):
            nodes = [dict(node) for node in counts]
            classes = dict.fromkeys(label for node in nodes for label in node)
            counts = [[node.get(label, 0) for label in classes] for node in nodes]
        elif len({len(node) for node in counts}) > 1:
            raise ArgumentError(f"{name} needs a count for every class in every node, even if 0.")
    array = floats(name, counts)
    if (array < 0).any():
        raise ArgumentError(f"{name} must not be negative, but holds {array.min():g}.")
    if isinstance(counts, pd.DataFrame) and _has_margins(counts, array):
        raise ArgumentError(f"{name} holds the totals too. Leave out margins=True.")
    if not array.any():
        raise ArgumentError(f"{name} is empty: at least one count must be above 0.")
    return array


@public
def impurity(counts: Any, criterion: str = "gini") -> Any:
    """The "gini" index, "entropy" in bits or "misclass" error of a node's counts by class.

    A table with a row for each node gives a Series.
    """
    if criterion == "gain_ratio":
        raise ArgumentError('"gain_ratio" rates a split, not a node. Use split_gain or "entropy".')
    criterion, array = one_of("criterion", criterion, IMPURITIES), _read_counts("counts", counts)
    if array.ndim == 1:
        return float(node_impurity(array, criterion))
    if array.ndim != 2:
        raise ArgumentError("counts needs a count for each class, such as [9, 5].")
    if not array.any(axis=1).all():
        raise ArgumentError("counts has an empty node: each needs at least one count above 0.")
    index = counts.index if isinstance(counts, pd.DataFrame) else None
    labels = list(counts) if isinstance(counts, Mapping) else index
    return pd.Series(node_impurity(array, criterion), labels, name=criterion)


@public
def split_gain(children_counts: Any, criterion: str = "gini") -> float:
    """The parent's impurity less that of its children, weighted by their rows.

    `children_counts` has a row for each child and a column for each class, as from
    `pd.crosstab(predictor, response)`. "gain_ratio" is the gain in "entropy" divided by the entropy
    of the children's sizes.
    """
    criterion = one_of("criterion", criterion, CRITERIA)
    children = _read_counts("children_counts", children_counts)
    if children.ndim != 2:
        raise ArgumentError(
            "children_counts needs the counts by class of each child, such as [[13, 4], [1, 12]]."
        )
    return gain_of(children, criterion)
