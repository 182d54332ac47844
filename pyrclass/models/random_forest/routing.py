"""Sending rows down trees.

All rows take one step at a time, and those that reach a leaf drop out. The steps of different
rows do not wait for one another, and no branch depends on the way a row goes.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from pyrclass.core.jit import kernel

# This many rows move together, so that their values stay in the processor's cache.
BLOCK_ROWS = 1024


class Tree(NamedTuple):
    """`NODE` explains the arrays. `is_factor` has an entry for each predictor, or none at all."""

    variable: np.ndarray
    left: np.ndarray
    point: np.ndarray
    is_factor: np.ndarray


def factor_flags(levels: np.ndarray) -> np.ndarray:
    return levels > 0 if levels.any() else np.empty(0, bool)


@kernel(inline=True)
def child(tree: Tree, node: int, j: int, value: float) -> int:
    point, left = tree.point[node], np.int64(tree.left[node])
    if len(tree.is_factor) and tree.is_factor[j]:
        return int(left + 1 - (np.int64(point) >> (np.int64(value) - 1) & 1))
    return int(left + (value > point))


@kernel(inline=True)
def keep_moving(left: np.ndarray, nodes: np.ndarray, active: np.ndarray, count: int) -> int:
    """Keep those of the `active` items whose `nodes` are not leaves, and count them.

    This is a pass of its own, because stores to places that a step decides would stall the next.
    """
    kept = 0
    for place in range(count):
        item = active[place]
        active[np.uint64(kept)] = item
        kept += left[nodes[item]] != 0
    return kept


@kernel
def descend(
    tree: Tree, x: np.ndarray, rows: np.ndarray, leaves: np.ndarray, active: np.ndarray
) -> None:
    """Fill `leaves` with the leaf of each of `rows`. `active` is scratch of the same length."""
    for start in range(0, len(rows), BLOCK_ROWS):
        count = min(BLOCK_ROWS, len(rows) - start)
        for place in range(count):
            leaves[start + place], active[place] = 0, start + place
        while count and tree.left[0]:
            for place in range(count):
                i = active[place]
                j = np.uint32(tree.variable[leaves[i]])
                leaves[i] = child(tree, leaves[i], j, x[j, rows[i]])
            count = keep_moving(tree.left, leaves, active, count)


@kernel
def descend_forest(
    forest: Tree, starts: np.ndarray, x: np.ndarray, scratch: np.ndarray, sums: np.ndarray,
    votes: np.ndarray, leaves: np.ndarray, stop: np.ndarray,
) -> None:  # fmt: skip
    """Add each tree's results for the rows `scratch[0]` to whichever outputs have any rows."""
    rows, found, active = scratch[0], scratch[1], scratch[2]
    for number in range(len(starts) - 1):
        if stop[0]:
            return
        start, end = starts[number], starts[number + 1]
        point = forest.point[start:end]
        tree = Tree(forest.variable[start:end], forest.left[start:end], point, forest.is_factor)
        descend(tree, x, rows, found, active)
        for i in range(len(sums)):
            sums[i] += point[found[i]]
        for i in range(len(votes)):
            votes[i, np.uint32(point[found[i]])] += 1
        for i in range(len(leaves)):
            leaves[i, number] = found[i]
