"""A tree as the kernels see it, and the way in which a row finds its leaves."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from pyrclass.core.jit import kernel

NO_BRANCH = -1
# Sums of fractional rows that are this close count as equal, as in Weka.
SLACK = 1e-6
# A test's `cut`, `variable` and `first_route`, side by side in memory.
STEP = np.dtype([("cut", "f8"), ("variable", "u4"), ("first", "u4")])


class Tree(NamedTuple):
    """The writable twin of `record.TreeNodes`, which explains the fields.

    `share` is each node's part of its parent's rows.
    """

    first_child: np.ndarray
    branches: np.ndarray
    first_test: np.ndarray
    tests: np.ndarray
    fallback: np.ndarray
    counts: np.ndarray
    variable: np.ndarray
    cut: np.ndarray
    agreement: np.ndarray
    first_route: np.ndarray
    routes: np.ndarray
    coefficients: np.ndarray
    share: np.ndarray


class Steps(NamedTuple):
    """A quicker form of the tree. For each route, `following` has the next test to take.

    Where the way ends it has `~node`: at a leaf, at a linear split, or if the row is to go down all
    branches. `root` is the first test, or `~0`.
    """

    tests: np.ndarray
    following: np.ndarray
    root: int


@kernel(inline=True)
def outcome_of(value: float, cut: float) -> int:
    """0 if missing; else the level number if there is no cut, or 1 up to the cut and 2 above."""
    level = value if math.isnan(cut) and value > 0 else 0.0
    return int(level) + int(value <= cut) + 2 * int(value > cut)


@kernel(inline=True)
def _combination(coefficients: np.ndarray, columns: np.ndarray, row: int) -> float:
    total = 0.0
    for j in range(len(coefficients)):
        if coefficients[j] != 0:
            total += coefficients[j] * columns[j, row]
    return total


@kernel(inline=True)
def branch_of(tree: Tree, node: int, columns: np.ndarray, row: int) -> int:
    """The branch named by the first test that can place the row, or else the node's fallback."""
    for test in range(tree.first_test[node], tree.first_test[node] + tree.tests[node]):
        j = tree.variable[test]
        if j < len(columns):
            value = columns[j, row]
        else:
            value = _combination(tree.coefficients[j - len(columns)], columns, row)
        branch = tree.routes[tree.first_route[test] + outcome_of(value, tree.cut[test])]
        if branch != NO_BRANCH:
            return branch
    return tree.fallback[node]


@kernel
def _leaves_of(
    tree: Tree, columns: np.ndarray, row: int, nodes: np.ndarray, parts: np.ndarray
) -> int:
    """List the leaves that a row reaches from `nodes[0]`, with its part in each, and count them."""
    parts[0] = 1.0
    done, count = 0, 1
    while done < count:
        node = nodes[done]
        while tree.branches[node]:
            first, branch = tree.first_child[node], branch_of(tree, node, columns, row)
            if branch == NO_BRANCH:
                for child in range(first + 1, first + tree.branches[node]):
                    if tree.share[child] > 0:
                        nodes[count], parts[count] = child, parts[done] * tree.share[child]
                        count += 1
                parts[done] *= tree.share[first]
                branch = 0
            node = first + branch
        nodes[done] = node
        done += 1
    return count


@kernel
def take_steps(
    steps: Steps, columns: np.ndarray, start: int, moving: np.ndarray, reached: np.ndarray
) -> None:
    """Take the rows from `start` on down until `reached` has the `~node` at which each way ends.

    As many rows as `moving` holds take each step together, so that their loads overlap.
    """
    for first in range(0, len(reached), len(moving)):
        count = min(len(moving), len(reached) - first)
        for i in range(count):
            moving[i], reached[first + i] = first + i, steps.root
        while count and steps.root >= 0:
            before, count = count, 0
            for i in range(before):
                # Unsigned positions spare each look-up the test for a negative index.
                place = np.uint64(moving[i])
                test = steps.tests[np.uint64(reached[place])]
                value = columns[test["variable"], np.uint64(start) + place]
                step = steps.following[test["first"] + np.uint64(outcome_of(value, test["cut"]))]
                reached[place], moving[np.uint64(count)] = step, place
                count += int(step >= 0)


@kernel
def average_leaves(
    tree: Tree,
    columns: np.ndarray,
    rows: np.ndarray,
    reached: np.ndarray,
    values: np.ndarray,
    nodes: np.ndarray,
    parts: np.ndarray,
    out: np.ndarray,
) -> None:
    """For each of the `rows`, add the `values` of its leaves below the node `reached` to `out`."""
    for place in range(len(rows)):
        nodes[0] = reached[rows[place]]
        for i in range(_leaves_of(tree, columns, rows[place], nodes, parts)):
            for k in range(values.shape[1]):
                out[place, k] += parts[i] * values[nodes[i], k]


@kernel
def count_arrivals(
    tree: Tree,
    columns: np.ndarray,
    rows: np.ndarray,
    classes: np.ndarray,
    nodes: np.ndarray,
    parts: np.ndarray,
    counts: np.ndarray,
) -> None:
    """Count by class the `rows` that end in each leaf."""
    for row in rows:
        nodes[0] = 0
        for i in range(_leaves_of(tree, columns, row, nodes, parts)):
            counts[nodes[i], classes[row]] += parts[i]


@kernel
def add_upwards(parents: np.ndarray, values: np.ndarray) -> None:
    """Add each node's row of `values` to those of all its ancestors."""
    for node in range(len(parents) - 1, 0, -1):
        for k in range(values.shape[1]):
            values[parents[node], k] += values[node, k]


@kernel
def mark_below(first_child: np.ndarray, branches: np.ndarray, marked: np.ndarray) -> None:
    """Mark all descendants of the marked nodes."""
    for node in range(len(marked)):
        if marked[node]:
            for child in range(first_child[node], first_child[node] + branches[node]):
                marked[child] = True
