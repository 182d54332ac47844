"""Sending rows down the trees. All rows take a split together, which the processor vectorises."""

from __future__ import annotations

import numpy as np

from pyrclass.core.jit import kernel

Branches = tuple[int, int, int]


@kernel
def send_by_cut(values: np.ndarray, at: np.ndarray, node: int, cut: float, to: Branches) -> None:
    """Move the rows that are `at` the node to its left, right or missing branch."""
    left, right, missing = to
    for i in range(len(at)):
        branch = right if values[i] >= cut else missing
        branch = left if values[i] < cut else branch
        at[i] = branch if at[i] == node else at[i]


@kernel
def send_by_level(
    values: np.ndarray, at: np.ndarray, node: int, sides: np.ndarray, to: Branches
) -> None:
    left, right, missing = to
    for i in range(len(at)):
        known = values[i] >= 0
        goes_left = int(sides[int(values[i]) if known else 0] < 0)
        branch = right + goes_left * (left - right) if known else missing
        at[i] += int(at[i] == node) * (branch - node)


@kernel
def add_trees(
    x: np.ndarray,
    widths: np.ndarray,
    starts: np.ndarray,
    links: tuple[np.ndarray, np.ndarray, np.ndarray],
    cut: np.ndarray,
    sides: np.ndarray,
    prediction: np.ndarray,
    at: np.ndarray,
    out: np.ndarray,
) -> None:
    """Add the trees that `starts` delimits to `out`. `links` are variable, right and missing."""
    variable, right, missing = links
    for tree in range(len(starts) - 1):
        root = starts[tree]
        for i in range(len(at)):
            at[i] = 0
        for node in range(root, starts[tree + 1]):
            j, own = variable[node], node - root
            to = (own + 1, right[node], missing[node])
            if j >= 0 and widths[j]:
                send_by_level(x[j], at, own, sides[int(cut[node])], to)
            elif j >= 0:
                send_by_cut(x[j], at, own, cut[node], to)
        for i in range(len(at)):
            out[i] += prediction[np.uint64(root + at[i])]


@kernel
def add_averaged_trees(
    grid: np.ndarray,
    grid_rows: np.ndarray,
    widths: np.ndarray,
    starts: np.ndarray,
    links: tuple[np.ndarray, np.ndarray, np.ndarray],
    numbers: tuple[np.ndarray, np.ndarray, np.ndarray],
    sides: np.ndarray,
    shares: np.ndarray,
    out: np.ndarray,
) -> None:
    """Add the trees' partial dependence on the predictors that have a row of `grid`.

    At a split on any other predictor a point goes both ways, in the proportion of the training
    weight. `numbers` are cut, weight and prediction, and `shares` has a row for each node.
    """
    variable, right, _ = links
    cut, weight, prediction = numbers
    for tree in range(len(starts) - 1):
        root = starts[tree]
        for own in range(starts[tree + 1] - root):
            for i in range(len(out)):
                shares[own, i] = own == 0
        for node in range(root, starts[tree + 1]):
            j, here = variable[node], shares[node - root]
            if j < 0:
                for i in range(len(out)):
                    out[i] += here[i] * prediction[node] if here[i] else 0.0
                continue
            leftward = weight[node + 1] / (weight[node + 1] + weight[root + right[node]])
            for i in range(len(out)):
                if grid_rows[j] >= 0 and widths[j]:
                    leftward = 1.0 * (sides[int(cut[node]), int(grid[grid_rows[j], i])] < 0)
                elif grid_rows[j] >= 0:
                    leftward = 1.0 * (grid[grid_rows[j], i] < cut[node])
                shares[node - root + 1, i] = here[i] * leftward
                shares[right[node], i] = here[i] * (1 - leftward)
