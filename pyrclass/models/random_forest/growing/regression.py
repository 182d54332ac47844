"""Growing a regression tree.

R's tree holds every draw, repeats included, splits pure nodes and accepts splits without gain.
Outside the exact mode a tree holds each sampled row once, with a weight, and does neither.
"""

from __future__ import annotations

import numpy as np

from pyrclass.core.buffers import clear
from pyrclass.core.jit import kernel
from pyrclass.core.rng_kernels import skip_draws, uniform
from pyrclass.models.random_forest.growing.columns import Columns
from pyrclass.models.random_forest.growing.contest import ROUNDOFF, contest, highest, rehearse
from pyrclass.models.random_forest.growing.gaps import mean_gaps, ranks_around
from pyrclass.models.random_forest.growing.mean_order import (
    BY_RANK,
    MEAN,
    level_gaps,
    rank_levels,
    score_in_order,
    sort_draws,
)
from pyrclass.models.random_forest.growing.nodes import (
    add_children,
    divide_rows,
    list_rows,
    midpoint,
    pick_candidate,
    return_candidates,
    start_node,
)
from pyrclass.models.random_forest.growing.scores import score_means
from pyrclass.models.random_forest.growing.workspace import (
    BY_NODE,
    SCORE,
    SPARE,
    UNSORTED,
    Growth,
    Rules,
    Scan,
)
from pyrclass.trees.ordering import ROW_MASK

# Gains below this may have underflowed.
_TINY = 1e-290

# A factor's split point and two zeros, or the places in `Columns.distinct` of the values around a
# cut. Fetching those is slow, and so left until a cut has won.
_Cut = tuple[float, int, int]


@kernel(inline=True)
def _weigh(drawn: np.ndarray, sample: np.ndarray) -> None:
    for i in range(len(sample)):
        sample[i]["weight"] = 0.0
    for i in range(len(drawn)):
        sample[drawn[i]]["weight"] += 1


@kernel(inline=True)
def _survey(
    sample: np.ndarray, rows: np.ndarray, items: np.ndarray, exact: bool
) -> tuple[float, float, float, bool]:
    """The node's weight and mean, how far a quick gain can be from R's, and whether y varies.

    Each sum, R's or ours, is off by a few roundings of sum(|y|) for each draw. A gain changes with
    a sum by at most twice a mean. Together that is under 24 roundings of max(|y|) * sum(|y|).
    """
    weight = total = mean = size = largest = 0.0
    first, varies = sample[rows[0]]["y"], False
    for i in range(len(rows)):
        row = sample[rows[i]]
        y, own = row["y"], 1.0 if exact else row["weight"]
        items[i]["weight"], items[i]["value"] = own, own * y
        if exact:
            mean = (weight * mean + y) / (weight + 1)
            size, largest = size + abs(y), abs(y) if abs(y) > largest else largest
        weight, total = weight + own, total + own * y
        varies |= y != first
    error = 24 * (len(rows) + 8) * ROUNDOFF * largest * size + _TINY
    return weight, mean if exact else total / weight, error, varies


@kernel(inline=True)
def _search(
    columns: Columns, pool: np.ndarray, scan: Scan, table: np.ndarray, rules: Rules,
    rows: np.ndarray, weight: float, mean: float, error: float, state: np.ndarray,
) -> tuple[int, _Cut, float, int]:  # fmt: skip
    """The predictor or -1, its cut, its gain, and the last candidate.

    R holds one contest over the gaps of each candidate, and another over their winners. A
    candidate whose contest chooses nothing keeps the cut of an earlier one.
    """
    best, settled, variable, turns, turn, j = 0.0, True, -1, 1, 0, 0
    cut = best_cut = (0.0, 0, 0)
    scores, exact = scan.scores[SCORE], rules.exact
    while turn < rules.mtry or (variable < 0 and turn < len(columns.ranks) and not exact):
        j = pick_candidate(pool, turn, state)
        turn, levels, ranks = turn + 1, columns.levels[j], columns.ranks[j]
        if levels:
            rank_levels(scan.items, table, ranks, levels, rows)
            count = level_gaps(scan, table, levels)
        else:
            count = mean_gaps(scan, ranks, rows)
        if count == 0:
            continue
        score_means(scan, count, weight, mean, weight, 0.0, (error, 0.0))
        gain, _, place, draws, sure = rehearse(scan.scores, count, 0.0, 0.0)
        close = abs(gain - best) <= 2 * error
        quick = not exact or (sure and not close and not rules.plain)
        if quick:
            skip_draws(state, draws * exact)
        else:
            if close and not settled:
                own = score_in_order(columns, scan, table, variable, rows, mean)
                best, settled = highest(scores, own), True
            score_in_order(columns, scan, table, j, rows, mean)
            gain, place = contest(scores, count, 0.0, False, state)
        if place >= 0:
            below, above = ranks_around(scan.keys, count, place)
            if levels:
                cut = midpoint(table[BY_RANK, below], table[BY_RANK, above], exact), 0, 0
            else:
                cut = 0.0, columns.starts[j] + below, columns.starts[j] + above
        wins = gain > best
        if exact and gain >= best:
            turns = 2 if wins else turns + 1
            wins |= uniform(state) < 1 / turns
        if wins:
            best, settled, variable, best_cut = gain, not quick, j, cut
    return_candidates(pool, turn)
    return variable, best_cut, best, j


@kernel(inline=True)
def _look_up(cut: _Cut, values: np.ndarray, start: int, end: int, exact: bool) -> tuple[float, int]:
    """The split point, and a rank up to which rows of the column `values[start:end]` go left."""
    point, below, above = cut
    if above:
        point = midpoint(values[below], values[above], exact)
        if start <= below < end and values[below] <= point < values[above]:
            return point, below - start
    low, high = start, end
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if values[middle] <= point else (low, middle)
    return point, low - 1 - start


@kernel(inline=True)
def _subsets(table: np.ndarray, levels: int, cut: float) -> tuple[int, int]:
    """R sends left the levels with a mean of at most `cut`, but stores those below it."""
    within = below = 0
    for level in range(levels):
        within |= (table[MEAN, level] <= cut) * (1 << level)
        below |= (table[MEAN, level] < cut) * (1 << level)
    return within, below


@kernel(inline=True)
def _force_split(rows: np.ndarray, foreign: int) -> None:
    """When no draw goes left, R loses the last one and gives the left child a `foreign` one."""
    for i in range(len(rows)):
        rows[i], foreign = foreign, rows[i]


@kernel
def grow_regression(
    columns: Columns, growth: Growth, scan: Scan, table: np.ndarray, rules: Rules,
    drawn: np.ndarray, state: np.ndarray, stop: np.ndarray,
) -> tuple[int, int]:  # fmt: skip
    """Grow a tree breadth first, and count its nodes and its sampled rows."""
    sample, nodes, lists, pool, impurity = growth
    _weigh(drawn, sample)
    sampled, number, count = list_rows(sample, lists), -1, 1
    for i in range(len(drawn) * rules.exact):
        lists[BY_NODE, i] = drawn[i]
    start_node(nodes[0], 0, len(drawn) if rules.exact else sampled, UNSORTED)
    clear(impurity)
    while number + 1 < count:
        number += 1
        node = nodes[number]
        rows = lists[BY_NODE, node["start"] : node["end"]]
        weight, mean, error, varies = _survey(sample, rows, scan.items, rules.exact)
        node["point"] = node["mean"] = mean
        wanted = (number == 0 or weight > rules.nodesize) and (varies or rules.exact)
        if not wanted or count >= rules.most_nodes or stop[0]:
            continue
        j, cut, gain, last = _search(
            columns, pool, scan, table, rules, rows, weight, mean, error, state
        )
        if j < 0:
            continue
        levels, ranks, starts = columns.levels[j], columns.ranks[j], columns.starts
        point, edge = _look_up(cut, columns.distinct, starts[j], starts[j + 1], rules.exact)
        node["variable"], node["point"] = j, point
        if levels:
            rank_levels(scan.items, table, ranks, levels, rows)
            edge, below = _subsets(table, levels, point)
            node["point"] = below if rules.exact else edge
        size = divide_rows(rows, lists[SPARE], ranks, edge, levels > 0)
        if size == 0:
            first = scan.keys[sort_draws(columns, scan, table, last, rows, False), 0] & ROW_MASK
            _force_split(rows, drawn[node["start"] + first])
        add_children(nodes, node, count, size + (size == 0) - (size == len(rows)), UNSORTED)
        impurity[j] += gain
        count += 2
    return count, sampled
