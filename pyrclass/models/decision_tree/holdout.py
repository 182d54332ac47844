"""Reduced-error pruning: a branch stays only if it does better on rows that it has not seen."""

from __future__ import annotations

import numpy as np

from pyrclass.core.jit import kernel
from pyrclass.models.decision_tree.record import TreeNodes
from pyrclass.models.decision_tree.routing import SLACK
from pyrclass.models.decision_tree.subtrees import arrivals, snipped


@kernel
def _mark_ends(
    parents: np.ndarray, errors: np.ndarray, below: np.ndarray, ends: np.ndarray
) -> None:
    for node in range(len(parents) - 1, -1, -1):
        ends[node] = ends[node] or errors[node] <= below[node] + SLACK
        if node:
            below[parents[node]] += errors[node] if ends[node] else below[node]


def prune_on_rows(
    nodes: TreeNodes, columns: np.ndarray, classes: np.ndarray, rows: np.ndarray
) -> TreeNodes:
    """The smallest subtree with the fewest errors on `rows`."""
    errors, ends = nodes.errors(arrivals(nodes, columns, classes, rows)), nodes.branches == 0
    _mark_ends(nodes.parents, errors, np.zeros(len(nodes)), ends)
    return snipped(nodes, ends)
