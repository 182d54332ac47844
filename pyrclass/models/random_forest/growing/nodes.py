"""The bookkeeping of growth: the root, the candidates of a node, and its children."""

from __future__ import annotations

from typing import Any

import numpy as np

from pyrclass.core.jit import kernel
from pyrclass.core.rng_kernels import uniform
from pyrclass.models.random_forest.growing.workspace import BY_NODE, OUTSIDE


@kernel(inline=True)
def list_rows(sample: np.ndarray, lists: np.ndarray) -> int:
    """List each row once, in order, as sampled or as out of bag. Count those that are sampled."""
    size = 0
    for row in range(len(sample)):
        lists[BY_NODE, np.uint64(size)] = lists[OUTSIDE, np.uint64(row - size)] = row
        size += sample[row]["weight"] != 0
    return size


@kernel(inline=True)
def start_node(node: Any, start: int, end: int, sorted_by: int) -> None:
    node["start"], node["end"], node["sorted_by"] = start, end, sorted_by
    node["variable"], node["left"], node["below"], node["above"] = -1, 0, 0, 0


@kernel(inline=True)
def pick_candidate(pool: np.ndarray, turn: int, state: np.ndarray) -> Any:
    left = pool.shape[1] - turn
    place = np.uint64(left * uniform(state))
    candidate = np.int64(pool[0, place])
    pool[0, place], pool[1, turn] = pool[0, left - 1], place
    return candidate


@kernel(inline=True)
def return_candidates(pool: np.ndarray, turns: int) -> None:
    for turn in range(turns):
        place = pool[1, turn]
        pool[0, place] = place


@kernel(inline=True)
def midpoint(below: float, above: float, exact: bool) -> float:
    """R's midpoint can overflow, or round up to `above`."""
    cut = (below + above) / 2
    return cut if exact or below <= cut < above else below


@kernel(inline=True)
def divide_rows(
    rows: np.ndarray, spare: np.ndarray, ranks: np.ndarray, edge: int, is_subset: bool
) -> int:
    """Move the rows that go left to the front, keeping the order on both sides, and count them.

    Those have a rank of at most `edge`, or a level whose bit is set in it.
    """
    ahead = 0
    for i in range(len(rows)):
        spare[i] = ranks[rows[i]]
    for i in range(len(rows)):
        rank: Any = np.int64(spare[i])
        rows[np.uint64(ahead)] = spare[np.uint64(i - ahead)] = rows[i]
        ahead += (edge >> rank) & 1 != 0 if is_subset else rank <= edge
    for i in range(len(rows) - ahead):
        rows[np.uint64(ahead + i)] = spare[i]
    return ahead


@kernel(inline=True)
def add_children(nodes: np.ndarray, node: Any, child: int, left_size: int, sorted_by: int) -> None:
    node["left"], middle = child, node["start"] + left_size
    start_node(nodes[child], node["start"], middle, sorted_by)
    start_node(nodes[child + 1], middle, node["end"], sorted_by)
