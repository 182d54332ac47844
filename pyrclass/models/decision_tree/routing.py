"""A tree as the kernels see it, and the way in which a row finds its leaves."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from pyrclass.core.jit import kernel

NO_BRANCH = -1
# Sums of fractional rows that are this close count as equal, as in Weka.
SLACK = 1e-6
# A node's threshold, with the next node for each `outcome_of`. Other nodes lead to themselves.
STEP = np.dtype([("cut", "f8"), ("variable", "i4"), ("next", "i4", 3)])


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


@kernel(inline=True)
def outcome_of(value: float, cut: float) -> int:
    """0 if missing; else the level number if there is no cut, or 1 up to the cut and 2 above."""
    if math.isnan(value):
        return 0
    return int(value) if math.isnan(cut) else 1 + int(value > cut)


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
def pass_thresholds(
    steps: np.ndarray, columns: np.ndarray, start: int, moving: np.ndarray, reached: np.ndarray
) -> None:
    """Take the rows from `start` on down, until a leaf, a gap or another kind of test.

    As many rows as `moving` holds take each step together, so that their loads overlap.
    """
    for first in range(0, len(reached), len(moving)):
        count = min(len(moving), len(reached) - first)
        for place in range(count):
            moving[place] = first + place
        while count:
            before, count = count, 0
            for place in moving[:before]:
                node = reached[place]
                step = steps[node]
                value = columns[step["variable"], start + place]
                reached[place] = step["next"][int(value <= step["cut"]) + 2 * (value > step["cut"])]
                moving[count] = place
                count += int(reached[place] != node)


@kernel
def average_leaves(
    tree: Tree,
    columns: np.ndarray,
    start: int,
    reached: np.ndarray,
    values: np.ndarray,
    nodes: np.ndarray,
    parts: np.ndarray,
    out: np.ndarray,
) -> None:
    """For the rows from `start` on, add the `values` of their leaves below `reached` to `out`."""
    for place in range(len(out)):
        nodes[0], parts[0] = reached[place], 1.0
        at_leaf = tree.branches[reached[place]] == 0
        for i in range(1 if at_leaf else _leaves_of(tree, columns, start + place, nodes, parts)):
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
