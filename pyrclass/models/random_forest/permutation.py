"""Permutation importance for one tree.

A shuffle can move a row only from the first node on its path that uses the shuffled predictor, so
only those rows are routed again, and only from there.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from pyrclass.core.jit import kernel
from pyrclass.core.rng_kernels import uniform
from pyrclass.models.random_forest.routing import BLOCK_ROWS, Tree, child, keep_moving


class Layout(NamedTuple):
    """The out-of-bag rows in `order`, such that each node has `size` of them from `first` on.

    The nodes that use predictor j are `head[j]`, its `following` and so on, from the top down.
    The predictors in use are numbered by `column`.
    """

    size: np.ndarray
    first: np.ndarray
    following: np.ndarray
    head: np.ndarray
    column: np.ndarray
    order: np.ndarray


class Moves(NamedTuple):
    """The `values` of a shuffle in row order, and the `places` in `order` of the rows it moves.

    Those get the values in `swapped`, and reach the nodes in `after`. `seen` is the last shuffle
    that moved each place, and `squares` are the squared errors in row order.
    """

    values: np.ndarray
    places: np.ndarray
    swapped: np.ndarray
    after: np.ndarray
    active: np.ndarray
    seen: np.ndarray
    squares: np.ndarray


def new_buffers(n: int, most_nodes: int, p: int) -> tuple[Layout, Moves]:
    size, first = np.empty((2, most_nodes), np.uint32)
    order, places, after, active = np.empty((4, n), np.uint32)
    following, head, seen = (np.empty(length, np.int64) for length in (most_nodes, p, n))
    layout = Layout(size, first, following, head, np.empty(p, np.uint32), order)
    return layout, Moves(np.empty(n), places, np.empty(n), after, active, seen, np.empty(n))


@kernel
def _lay_out(tree: Tree, leaves: np.ndarray, layout: Layout, moves: Moves) -> None:
    size, first = layout.size, layout.first
    for j in range(len(layout.head)):
        layout.head[j] = -1
    for node in range(len(tree.left)):
        size[node] = 0
    for i in range(len(leaves)):
        moves.after[i], moves.seen[i] = size[leaves[i]], -1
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
        layout.order[first[leaves[i]] + moves.after[i]] = i
        moves.places[i] = first[leaves[i]] + moves.after[i]


@kernel(inline=True)
def _copy_cells(
    x: np.ndarray, rows: np.ndarray, layout: Layout, places: np.ndarray, cells: np.ndarray
) -> None:
    """Rows that share a node become neighbours in memory, each with its values side by side."""
    for start in range(0, len(rows), BLOCK_ROWS):
        used = 0
        for j in range(len(x)):
            if layout.head[j] >= 0:
                layout.column[j] = used
                for i in range(start, min(start + BLOCK_ROWS, len(rows))):
                    cells[places[i], used] = x[j, rows[i]]
                used += 1


@kernel(inline=True)
def _shuffle(values: np.ndarray, count: int, state: np.ndarray) -> None:
    for left in range(count, 0, -1):
        place, last = np.int64(left * uniform(state)), left - 1
        values[last], values[place] = values[place], values[last]


@kernel(inline=True)
def _list_moved(layout: Layout, moves: Moves, shuffled: int, turn: int) -> int:
    count, node = 0, layout.head[shuffled]
    while node >= 0:
        first, size = np.int64(layout.first[node]), np.int64(layout.size[node])
        if size and moves.seen[first] != turn:
            for i in range(size):
                moves.seen[first + i] = turn
                moves.places[count + i], moves.after[count + i] = first + i, node
            count += int(size)
        node = layout.following[node]
    return count


@kernel(inline=True)
def _reroute(
    tree: Tree, cells: np.ndarray, layout: Layout, moves: Moves, shuffled: int, moved: int
) -> None:
    for start in range(0, moved, BLOCK_ROWS):
        count = min(BLOCK_ROWS, moved - start)
        for item in range(start, start + count):
            moves.active[item - start] = item
            moves.swapped[item] = moves.values[layout.order[moves.places[item]]]
        while count:
            for at in range(count):
                item = moves.active[at]
                node = moves.after[item]
                j = np.uint32(tree.variable[node])
                own, swapped = cells[moves.places[item], layout.column[j]], moves.swapped[item]
                moves.after[item] = child(tree, node, j, swapped if j == shuffled else own)
            count = keep_moving(tree.left, moves.after, moves.active, count)


@kernel(inline=True)
def _compare_classes(
    point: np.ndarray, y: np.ndarray, leaves: np.ndarray, layout: Layout, moves: Moves, moved: int,
    gains: np.ndarray, local: np.ndarray,
) -> None:  # fmt: skip
    for item in range(moved):
        i = layout.order[moves.places[item]]
        before, after = point[leaves[i]], point[moves.after[item]]
        if after != before:
            change = np.int64(before == y[i]) - np.int64(after == y[i])
            gains[np.uint32(y[i])] += change
            gains[len(gains) - 1] += change
            if len(local):
                local[i] += -1 if after == y[i] else 1


@kernel(inline=True)
def _compare_squares(
    point: np.ndarray, y: np.ndarray, layout: Layout, moves: Moves, moved: int, local: np.ndarray,
    shuffles: int,
) -> None:  # fmt: skip
    for item in range(moved):
        i = layout.order[moves.places[item]]
        square = (point[moves.after[item]] - y[i]) * (point[moves.after[item]] - y[i])
        if len(local):
            local[i] += (square - moves.squares[i]) / shuffles
        moves.squares[i] = square


@kernel(inline=True)
def _square_errors(point: np.ndarray, y: np.ndarray, leaves: np.ndarray, out: np.ndarray) -> None:
    for i in range(len(y)):
        out[i] = (point[leaves[i]] - y[i]) * (point[leaves[i]] - y[i])


@kernel(inline=True)
def _total(values: np.ndarray, count: int, total: float) -> float:
    for i in range(count):
        total += values[i]
    return total


@kernel(inline=True)
def _divide_by_rows(gains: np.ndarray, y: np.ndarray) -> None:
    """Each column by the number of rows in its class, and the last by that of all."""
    for k in range(gains.shape[1]):
        size = 0
        for i in range(len(y)):
            size += (y[i] == k) | (k == gains.shape[1] - 1)
        for j in range(len(gains) if size else 0):
            gains[j, k] /= size


@kernel
def permute(
    tree: Tree, x: np.ndarray, y: np.ndarray, rows: np.ndarray, leaves: np.ndarray, layout: Layout,
    moves: Moves, cells: np.ndarray, shuffles: int, state: np.ndarray, gains: np.ndarray,
    local: np.ndarray, stop: np.ndarray,
) -> None:  # fmt: skip
    """Add to `gains[j]` what shuffling predictor j among the out-of-bag `rows` costs.

    That is the rise in mean squared error, or the share of right answers lost in each class and
    overall. `local[j]` gets each row's part, unless it is empty. `y` belongs to `rows`.
    """
    _lay_out(tree, leaves, layout, moves)
    _copy_cells(x, rows, layout, moves.places, cells)
    count, overall, point = len(rows), gains.shape[1] - 1, tree.point
    _square_errors(point, y, leaves, moves.squares)
    loss = _total(moves.squares, count, 0.0)
    for j in range(len(gains)):
        if layout.head[j] < 0 or stop[0]:
            continue
        for i in range(count):
            moves.values[i] = x[j, rows[i]]
        shuffled_loss = np.float64(0)
        for turn in range(j * shuffles, (j + 1) * shuffles):
            _shuffle(moves.values, count, state)
            moved = _list_moved(layout, moves, j, turn)
            _reroute(tree, cells, layout, moves, j, moved)
            if overall:
                _compare_classes(point, y, leaves, layout, moves, moved, gains[j], local[j])
            else:
                _compare_squares(point, y, layout, moves, moved, local[j], shuffles)
                shuffled_loss = _total(moves.squares, count, shuffled_loss)
                _square_errors(point, y, leaves, moves.squares)
        if not overall:
            gains[j, 0] = (shuffled_loss / shuffles - loss) / count
    if overall:
        _divide_by_rows(gains, y)
