"""Dividing the levels of a nominal predictor between two branches."""

from __future__ import annotations

import math

import numpy as np

from pyrclass.core.buffers import clear
from pyrclass.core.jit import kernel
from pyrclass.core.sampling_kernels import heapsort_descending
from pyrclass.models.decision_tree.routing import SLACK, outcome_of
from pyrclass.models.decision_tree.threshold_kernels import purity, total_of
from pyrclass.models.decision_tree.workspace import Rules, Search
from pyrclass.trees.ordering import ROW_MASK

MOST_LEVELS_TRIED_IN_FULL = 12
# The rows of `Search.sides`, which hold counts by class.
LEFT, RIGHT, WHOLE = 0, 1, 2


@kernel
def cross_tabulate(
    entries: np.ndarray,
    values: np.ndarray,
    cut: float,
    labels: np.ndarray,
    weight: np.ndarray,
    table: np.ndarray,
    width: int,
) -> None:
    """Count the rows by the outcome of a test (a row of `table`) and by label."""
    for outcome in range(len(table)):
        clear(table[outcome, :width])
    for entry in entries:
        row = entry & ROW_MASK
        table[outcome_of(values[row], cut), labels[row]] += weight[row]


@kernel
def _move(
    search: Search, outcome: int, sign: float, width: int, rules: Rules, logs: np.ndarray
) -> float:
    """Move a level to the left or, with -1, back, and score the two sides."""
    left, right = search.sides[LEFT, :width], search.sides[RIGHT, :width]
    for k in range(width):
        left[k] += sign * search.table[outcome, k]
        right[k] = search.sides[WHOLE, k] - left[k]
    if min(total_of(left), total_of(right)) < rules.min_leaf - SLACK:
        return -math.inf
    return purity(left, rules.impurity, logs) + purity(right, rules.impurity, logs)


@kernel
def _best_of_all(
    search: Search,
    present: np.ndarray,
    width: int,
    rules: Rules,
    margin: float,
    logs: np.ndarray,
    routes: np.ndarray,
) -> float:
    """Try every grouping, in the order of a Gray code, where each differs by one level."""
    clear(search.sides[LEFT])
    best, chosen = -math.inf, 0
    for step in range(1, 1 << (len(present) - 1)):
        moved, members = 0, step ^ (step >> 1)
        while not step >> moved & 1:
            moved += 1
        sign = 1.0 if members >> moved & 1 else -1.0
        score = _move(search, present[moved], sign, width, rules, logs)
        if score > best + margin:
            best, chosen = score, members
    for i in range(len(present)):
        routes[present[i]] = 1 - (chosen >> i & 1)
    return best


@kernel
def _best_in_order(
    search: Search,
    present: np.ndarray,
    width: int,
    rules: Rules,
    margin: float,
    logs: np.ndarray,
    routes: np.ndarray,
) -> float:
    """Try the cuts through the levels when ranked by their share of each class in turn."""
    best, keys = -math.inf, search.keys[: len(present)]
    for k in range(width):
        if search.sides[WHOLE, k] == 0:
            continue
        for i in range(len(present)):
            keys[i] = search.table[present[i], k] / total_of(search.table[present[i], :width])
        heapsort_descending(keys, present)
        clear(search.sides[LEFT])
        last = -1
        for i in range(len(present) - 1):
            score = _move(search, present[i], 1.0, width, rules, logs)
            if score > best + margin:
                best, last = score, i
        if last >= 0:
            for i in range(len(present)):
                routes[present[i]] = i > last
    return best


@kernel
def best_grouping(
    search: Search,
    first: int,
    width: int,
    rules: Rules,
    margin: float,
    logs: np.ndarray,
    routes: np.ndarray,
) -> float:
    """Fill in `routes` for the outcomes from `first` on that have rows, and return the purity."""
    count, classes = 0, 0
    for outcome in range(first, len(routes)):
        if total_of(search.table[outcome, :width]) > 0:
            search.order[count] = outcome
            count += 1
    for k in range(width):
        classes += search.sides[WHOLE, k] > 0
    present = search.order[:count]
    if count < 2:
        return -math.inf
    lowest = present[1] if present[0] == 0 else present[0]
    # With two classes, the ranked levels hold the best grouping, unless `min_leaf` forbids it.
    if count <= MOST_LEVELS_TRIED_IN_FULL and (classes > 2 or rules.min_leaf > 1):
        best = _best_of_all(search, present, width, rules, margin, logs, routes)
    else:
        best = _best_in_order(search, present, width, rules, margin, logs, routes)
    # The first branch is to be that of the first level.
    if routes[lowest] == 1:
        for outcome in present:
            routes[outcome] = 1 - routes[outcome]
    return best
