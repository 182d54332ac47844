"""Recording a node's tests: its split, and the surrogates that imitate it."""

from __future__ import annotations

import math

import numpy as np

from pyrclass.core.jit import kernel
from pyrclass.models.decision_tree.grouping_kernels import LEFT, RIGHT, WHOLE, cross_tabulate
from pyrclass.models.decision_tree.routing import NO_BRANCH, SLACK, Tree
from pyrclass.models.decision_tree.threshold_kernels import (
    Scan,
    best_majority_threshold,
    count_labels,
    cut_after,
    known_length,
    largest_of,
    total_of,
)
from pyrclass.models.decision_tree.workspace import ROUTES, TESTS, Lists, Sample, Search


@kernel
def add_test(
    tree: Tree,
    node: int,
    sample: Sample,
    search: Search,
    j: int,
    agreement: float,
    used: np.ndarray,
) -> None:
    """Append candidate `j`, as `search` holds it, to the node's tests."""
    test, first = used[TESTS], used[ROUTES]
    routes = search.routes[sample.first_route[j] : sample.first_route[j + 1]]
    tree.variable[test], tree.cut[test] = j, search.cut[j]
    tree.agreement[test], tree.first_route[test] = agreement, first
    for outcome in range(len(routes)):
        tree.routes[first + outcome] = routes[outcome]
    tree.tests[node] += 1
    used[TESTS] += 1
    used[ROUTES] += len(routes)


@kernel(inline=True)
def _route_by_majority(
    sample: Sample, search: Search, lists: Lists, j: int, start: int, end: int, width: int
) -> float:
    """Send each outcome of candidate `j` where most of its rows go, and count those rows."""
    routes = search.routes[sample.first_route[j] : sample.first_route[j + 1]]
    table, rows = search.table[: len(routes)], lists.entries[0, start:end]
    cross_tabulate(rows, sample.columns[j], search.cut[j], lists.branch, lists.weight, table, width)
    agreeing, routes[0] = 0.0, NO_BRANCH
    for outcome in range(1, len(routes)):
        branch = largest_of(table[outcome, :width])
        routes[outcome] = branch if table[outcome, branch] > 0 else NO_BRANCH
        agreeing += table[outcome, branch]
    return agreeing


@kernel(inline=True)
def _imitate_by_threshold(
    sample: Sample, search: Search, lists: Lists, j: int, start: int, end: int, width: int
) -> float:
    """The best imitation is the split with the fewest errors when the branches are the classes."""
    rows = lists.entries[sample.list_of[j], start:end]
    length, values = known_length(rows), sample.columns[j]
    left, right = search.sides[LEFT, :width], search.sides[RIGHT, :width]
    count_labels(rows[length:], lists.branch, lists.weight, left)
    for branch in range(width):
        right[branch] = search.sides[WHOLE, branch] - left[branch]
    majority = right[largest_of(right)]
    floor = search.sides[WHOLE, largest_of(search.sides[WHOLE, :width])] - majority
    position, rise, _ = best_majority_threshold(
        rows[:length],
        values,
        lists.branch,
        lists.weight,
        left,
        right,
        Scan(SLACK, 0.0, SLACK, floor),
    )
    if position < 0:
        return 0.0
    search.cut[j] = cut_after(rows, position, values)
    return majority + rise


@kernel
def add_surrogates(
    tree: Tree,
    node: int,
    sample: Sample,
    search: Search,
    lists: Lists,
    start: int,
    end: int,
    most: int,
) -> None:
    """Add the `most` tests that agree best with the split, if they beat its largest branch.

    `lists.branch` says where the split sends each row. Those that it cannot place weigh nothing.
    """
    width, split = tree.branches[node], tree.variable[tree.first_test[node]]
    sizes, agreeing = search.sides[WHOLE, :width], search.gain[: len(sample.columns)]
    count_labels(lists.entries[0, start:end], lists.branch, lists.weight, sizes)
    for j in range(len(agreeing)):
        if j == split:
            agreeing[j] = 0
        elif sample.levels[j]:
            search.cut[j] = math.nan
            agreeing[j] = _route_by_majority(sample, search, lists, j, start, end, width)
        else:
            agreeing[j] = _imitate_by_threshold(sample, search, lists, j, start, end, width)
    for _ in range(most):
        j = largest_of(agreeing)
        if agreeing[j] <= sizes[largest_of(sizes)] + SLACK:
            break
        _route_by_majority(sample, search, lists, j, start, end, width)
        add_test(tree, node, sample, search, j, agreeing[j] / total_of(sizes), lists.used)
        agreeing[j] = 0
