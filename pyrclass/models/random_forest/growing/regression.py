"""Growing a regression tree.

R's tree holds every draw, repeats included, splits pure nodes and accepts splits without gain.
Outside the exact mode a tree holds each sampled row once, with a weight, and does neither.
"""

from __future__ import annotations

import numpy as np

from pyrclass.core.jit import kernel
from pyrclass.core.rng_kernels import skip_draws, uniform
from pyrclass.models.random_forest.growing.columns import Columns
from pyrclass.models.random_forest.growing.contest import ROUNDOFF, contest, highest, rehearse
from pyrclass.models.random_forest.growing.gaps import mean_gaps
from pyrclass.models.random_forest.growing.mean_order import (
    BY_RANK,
    MEAN,
    level_gaps,
    plain_mean_gaps,
    rank_levels,
    sort_draws,
)
from pyrclass.models.random_forest.growing.nodes import (
    add_children,
    divide_rows,
    list_sampled,
    midpoint,
    pick_candidate,
    plant,
    return_candidates,
)
from pyrclass.models.random_forest.growing.workspace import Nodes, Rules, Sample, Scan
from pyrclass.trees.ordering import ROW_MASK

# Gains below this may have underflowed.
_TINY = 1e-290


@kernel(inline=True)
def _list_draws(sample: Sample, rows: np.ndarray, exact: bool) -> int:
    for row in range(len(sample.counts)):
        sample.counts[row] = 0
    for i in range(len(sample.drawn)):
        sample.counts[sample.drawn[i]] += 1
        rows[i] = sample.drawn[i]
    for row in range(len(sample.counts)):
        sample.weight[row] = 1.0 if exact else np.float64(sample.counts[row])
    return len(sample.drawn) if exact else list_sampled(sample.counts, rows)


@kernel(inline=True)
def _survey(
    sample: Sample, scan: Scan, rows: np.ndarray, exact: bool
) -> tuple[float, float, float, bool]:
    """The node's weight and mean, how far a quick gain can be from R's, and whether y varies.

    Each sum, R's or ours, is off by a few roundings of sum(|y|) for each draw. A gain changes with
    a sum by at most twice a mean. Together that is under 24 roundings of max(|y|) * sum(|y|).
    """
    weight = total = mean = size = largest = 0.0
    varies = False
    for i in range(len(rows)):
        y, own = sample.y[rows[i]], sample.weight[rows[i]]
        scan.weight[i], scan.value[i] = own, own * y
        if exact:
            mean = (weight * mean + y) / (weight + 1)
            size, largest = size + abs(y), max(largest, abs(y))
        weight, total = weight + own, total + own * y
        varies |= y != sample.y[rows[0]]
    error = 24 * (len(rows) + 8) * ROUNDOFF * largest * size + _TINY
    return weight, mean if exact else total / weight, error, varies


@kernel(inline=True)
def _search(
    columns: Columns, nodes: Nodes, scan: Scan, table: np.ndarray, rules: Rules, rows: np.ndarray,
    weight: float, mean: float, error: float, state: np.ndarray,
) -> tuple[int, float, int, float, int]:  # fmt: skip
    """The predictor or -1, its cut, a rank near that, its gain, and the last candidate.

    R holds one contest over the gaps of each candidate, and another over their winners. A
    candidate whose contest chooses nothing keeps the cut of an earlier one.
    """
    best, settled, variable, best_cut, edge, turns = 0.0, True, np.int64(-1), 0.0, 0, 1
    turn, j, cut = np.int64(0), np.int64(0), 0.0
    while turn < rules.mtry or (variable < 0 and turn < len(nodes.pool) and not rules.exact):
        j = pick_candidate(nodes.pool, nodes.picks, turn, state)
        turn += 1
        levels, values = columns.levels[j], columns.distinct[columns.starts[j] :]
        if levels:
            rank_levels(scan, table, columns.ranks[j], levels, rows)
            gaps, values = level_gaps(scan, table, levels, mean, weight), table[BY_RANK]
        else:
            gaps = mean_gaps(scan, columns.ranks[j], rows, mean, weight)
        if gaps == 0:
            continue
        gain, _, gap, draws, sure = rehearse(scan, gaps, weight, 0.0, (error, 0.0), 0.0, 0.0)
        quick = not rules.exact or (sure and abs(gain - best) > 2 * error and not rules.plain)
        if quick:
            skip_draws(state, draws if rules.exact else 0)
        else:
            if not settled and abs(gain - best) <= 2 * error:
                keys = scan.keys[sort_draws(columns, scan, table, variable, rows, rules.exact)]
                best = highest(scan.scores, plain_mean_gaps(scan, keys, len(rows), mean))
                settled = True
            keys = scan.keys[sort_draws(columns, scan, table, j, rows, rules.exact)]
            gaps = plain_mean_gaps(scan, keys, len(rows), mean)
            gain, gap = contest(scan.scores[:gaps], 0.0, not rules.exact, state)
        below = 0
        if gap >= 0:
            below = min(scan.marks[gap], scan.marks[gap + 1])
            above = max(scan.marks[gap], scan.marks[gap + 1])
            cut = midpoint(values[below], values[above], rules.exact)
        wins = gain > best
        if rules.exact and gain >= best:
            turns = 2 if wins else turns + 1
            wins |= uniform(state) < 1 / turns
        if wins:
            best, settled, variable, best_cut, edge = gain, not quick, j, cut, below
    return_candidates(nodes.pool, nodes.picks, turn)
    return int(variable), best_cut, edge if best > 2 * error else -1, best, int(j)


@kernel(inline=True)
def _last_rank_within(values: np.ndarray, cut: float) -> int:
    low, high = 0, len(values)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if values[middle] <= cut else (low, middle)
    return low - 1


@kernel(inline=True)
def _subsets(table: np.ndarray, levels: int, cut: float) -> tuple[int, int]:
    """R sends left the levels with a mean of at most `cut`, but stores those below it."""
    within = below = 0
    for level in range(levels):
        within |= int(np.int64(table[MEAN, level] <= cut)) << level
        below |= int(np.int64(table[MEAN, level] < cut)) << level
    return within, below


@kernel(inline=True)
def _force_split(rows: np.ndarray, foreign: int) -> None:
    """When no draw goes left, R loses the last one and gives the left child a `foreign` one."""
    for i in range(len(rows) - 1, 0, -1):
        rows[i] = rows[i - 1]
    rows[0] = foreign


@kernel
def grow_regression(
    columns: Columns, sample: Sample, nodes: Nodes, scan: Scan, table: np.ndarray, rules: Rules,
    state: np.ndarray, stop: np.ndarray,
) -> int:  # fmt: skip
    """Grow a tree breadth first, and give its number of nodes."""
    plant(nodes, _list_draws(sample, nodes.rows, rules.exact))
    node, count = np.int64(-1), np.int64(1)
    while node + 1 < count:
        node += 1
        start = np.int64(nodes.bounds[node, 0])
        rows = nodes.rows[start : nodes.bounds[node, 1]]
        weight, mean, error, varies = _survey(sample, scan, rows, rules.exact)
        nodes.variable[node], nodes.left[node] = -1, 0
        nodes.point[node] = nodes.mean[node] = mean
        wanted = (node == 0 or weight > rules.nodesize) and (varies or rules.exact)
        if not wanted or count >= rules.most_nodes or stop[0]:
            continue
        j, cut, edge, gain, last = _search(
            columns, nodes, scan, table, rules, rows, weight, mean, error, state
        )
        if j < 0:
            continue
        levels, values = (
            columns.levels[j],
            columns.distinct[columns.starts[j] : columns.starts[j + 1]],
        )
        nodes.variable[node], nodes.point[node] = j, cut
        if levels:
            rank_levels(scan, table, columns.ranks[j], levels, rows)
            edge, below = _subsets(table, levels, cut)
            nodes.point[node] = below if rules.exact else edge
        elif edge < 0 or not values[edge] <= cut or cut >= values[edge + 1]:
            edge = _last_rank_within(values, cut)
        size = divide_rows(rows, nodes.spare, columns.ranks[j], edge, levels > 0)
        if size == 0:
            keys = scan.keys[sort_draws(columns, scan, table, last, rows, size > 0)]
            _force_split(rows, sample.drawn[start + (keys[0] & ROW_MASK)])
        add_children(nodes, node, count, min(max(size, 1), len(rows) - 1))
        nodes.impurity[j] += gain
        count += 2
    return int(count)
