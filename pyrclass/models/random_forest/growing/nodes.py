"""The bookkeeping of growth: the root, the candidates of a node, and its children."""

from __future__ import annotations

import numpy as np

from pyrclass.core.jit import kernel
from pyrclass.core.rng_kernels import uniform
from pyrclass.models.random_forest.growing.workspace import Nodes


@kernel
def list_sampled(counts: np.ndarray, rows: np.ndarray) -> int:
    """List each sampled row once, in order, and count them."""
    size = 0
    for row in range(len(counts)):
        rows[size] = row
        size += counts[row] != 0
    return size


@kernel(inline=True)
def plant(nodes: Nodes, size: int) -> None:
    nodes.bounds[0, 0], nodes.bounds[0, 1], nodes.sorted_by[0] = 0, size, -1
    for j in range(len(nodes.impurity)):
        nodes.impurity[j] = 0.0


@kernel(inline=True)
def pick_candidate(pool: np.ndarray, picks: np.ndarray, turn: int, state: np.ndarray) -> int:
    left = len(pool) - turn
    place = int(left * uniform(state))
    candidate = np.int64(pool[place])
    pool[place], picks[turn] = pool[left - 1], place
    return int(candidate)


@kernel(inline=True)
def return_candidates(pool: np.ndarray, picks: np.ndarray, turns: int) -> None:
    for turn in range(turns):
        pool[picks[turn]] = picks[turn]


@kernel(inline=True)
def midpoint(below: float, above: float, exact: bool) -> float:
    """R's midpoint can overflow, or round up to `above`."""
    cut = (below + above) / 2
    return cut if exact or below <= cut < above else below


@kernel
def divide_rows(
    rows: np.ndarray, spare: np.ndarray, ranks: np.ndarray, edge: int, is_subset: bool
) -> int:
    """Move the rows that go left to the front, keeping the order on both sides, and count them.

    Those have a rank of at most `edge`, or a level whose bit is set in it.
    """
    ahead = behind = 0
    for i in range(len(rows)):
        spare[i] = ranks[rows[i]]
    for i in range(len(rows)):
        row, rank = rows[i], np.int64(spare[i])
        leads = int((edge >> rank) & 1 if is_subset else np.int64(rank <= edge))
        rows[np.uint64(ahead)] = spare[np.uint64(behind)] = row
        ahead += leads
        behind += 1 - leads
    tail = rows[ahead:]
    for i in range(behind):
        tail[i] = spare[i]
    return ahead


@kernel(inline=True)
def add_children(nodes: Nodes, node: int, child: int, left_size: int) -> None:
    start = np.int64(nodes.bounds[node, 0])
    nodes.left[node] = child
    nodes.bounds[child, 0], nodes.bounds[child, 1] = start, start + left_size
    nodes.bounds[child + 1, 0] = start + left_size
    nodes.bounds[child + 1, 1] = nodes.bounds[node, 1]
