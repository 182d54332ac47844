"""Permutation importance for one tree.

A shuffle can move a row only from the first node on its path that uses the shuffled predictor, so
only those rows are routed again, and only from there.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from pyrclass.core.jit import kernel
from pyrclass.core.rng_kernels import uniform
from pyrclass.models.random_forest.routing import Tree, child


class Layout(NamedTuple):
    """The out-of-bag rows in `order`, such that each node has `size` of them from `first` on.

    The nodes that use predictor j are `head[j]`, its `following` and so on, from the top down.
    `seen` is the last shuffle that moved each row, and `after` the leaves that they reached.
    """

    size: np.ndarray
    first: np.ndarray
    following: np.ndarray
    head: np.ndarray
    order: np.ndarray
    seen: np.ndarray
    after: np.ndarray
    active: np.ndarray
    values: np.ndarray


def new_layout(n: int, most_nodes: int, p: int) -> Layout:
    size, first = np.empty((2, most_nodes), np.uint32)
    order, after, active = np.empty((3, n), np.uint32)
    following, head, seen = (np.empty(length, np.int64) for length in (most_nodes, p, n))
    return Layout(size, first, following, head, order, seen, after, active, np.empty(n))


@kernel(inline=True)
def _lay_out(tree: Tree, leaves: np.ndarray, layout: Layout) -> None:
    size, first = layout.size, layout.first
    for j in range(len(layout.head)):
        layout.head[j] = -1
    for node in range(len(tree.left)):
        size[node] = 0
    for i in range(len(leaves)):
        layout.after[i], layout.seen[i] = size[leaves[i]], -1
        size[leaves[i]] += 1
    for node in range(len(tree.left) - 1, -1, -1):
        left, j = np.int64(tree.left[node]), tree.variable[node]
        if left:
            size[node] = size[left] + size[left + 1]
            layout.following[node], layout.head[j] = layout.head[j], node
    first[0] = 0
    for node in range(len(tree.left)):
        left = np.int64(tree.left[node])
        if left:
            first[left], first[left + 1] = first[node], first[node] + size[left]
    for i in range(len(leaves)):
        layout.order[first[leaves[i]] + layout.after[i]] = i


@kernel(inline=True)
def _shuffle(values: np.ndarray, count: int, state: np.ndarray) -> None:
    for left in range(count, 0, -1):
        place, last = np.uint64(left * uniform(state)), np.uint64(left - 1)
        values[last], values[place] = values[place], values[last]


@kernel(inline=True)
def _reroute(
    tree: Tree, x: np.ndarray, rows: np.ndarray, layout: Layout, shuffled: int, turn: int
) -> None:
    count, node = 0, layout.head[shuffled]
    while node >= 0:
        first, size = np.int64(layout.first[node]), np.int64(layout.size[node])
        if size and layout.seen[layout.order[first]] != turn:
            for i in layout.order[first : first + size]:
                layout.seen[i], layout.after[i], layout.active[count] = turn, node, i
                count += 1
        node = layout.following[node]
    while count:
        moving, count = count, 0
        for place in range(moving):
            i = layout.active[place]
            j = np.uint32(tree.variable[layout.after[i]])
            own, other = x[j, rows[i]], layout.values[i]
            reached = np.uint32(child(tree, layout.after[i], j, other if j == shuffled else own))
            layout.after[i], layout.active[np.uint64(count)] = reached, i
            count += tree.left[reached] != 0


@kernel(inline=True)
def _compare_classes(
    before: float, after: float, truth: float, gains: np.ndarray, local: np.ndarray, i: int
) -> None:
    if after != before:
        change = np.int64(before == truth) - np.int64(after == truth)
        gains[np.uint32(truth)] += change
        gains[len(gains) - 1] += change
        if len(local):
            local[i] += -1 if after == truth else 1


@kernel
def permute(
    tree: Tree, x: np.ndarray, y: np.ndarray, rows: np.ndarray, leaves: np.ndarray, layout: Layout,
    shuffles: int, state: np.ndarray, gains: np.ndarray, local: np.ndarray, stop: np.ndarray,
) -> None:  # fmt: skip
    """Add to `gains[j]` what shuffling predictor j among the out-of-bag `rows` costs.

    That is the rise in mean squared error, or the number of right answers lost in each class and
    overall. `local[j]` gets each row's part, unless it is empty.
    """
    _lay_out(tree, leaves, layout)
    regression, loss = gains.shape[1] == 1, np.float64(0)
    for i in range(len(rows)):
        loss += (tree.point[leaves[i]] - y[rows[i]]) * (tree.point[leaves[i]] - y[rows[i]])
    for j in range(len(gains)):
        if layout.head[j] < 0 or stop[0]:
            continue
        for i in range(len(rows)):
            layout.values[i] = x[j, rows[i]]
        shuffled_loss = np.float64(0)
        for turn in range(j * shuffles, (j + 1) * shuffles):
            _shuffle(layout.values, len(rows), state)
            for i in range(len(rows)):
                layout.after[i] = leaves[i]
            _reroute(tree, x, rows, layout, j, turn)
            for i in range(len(rows)):
                before, after, truth = (
                    tree.point[leaves[i]],
                    tree.point[layout.after[i]],
                    y[rows[i]],
                )
                if not regression:
                    _compare_classes(before, after, truth, gains[j], local[j], i)
                    continue
                square = (after - truth) * (after - truth)
                shuffled_loss += square
                if local.shape[1]:
                    local[j, i] += (square - (before - truth) * (before - truth)) / shuffles
        if regression:
            gains[j, 0] = (shuffled_loss / shuffles - loss) / len(rows)
