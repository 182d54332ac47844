"""Each candidate's best split at a node, and the choice among them."""

from __future__ import annotations

import math

import numpy as np

from pyrclass.core.buffers import clear
from pyrclass.core.jit import kernel
from pyrclass.models.decision_tree.grouping_kernels import (
    LEFT,
    RIGHT,
    WHOLE,
    best_grouping,
    cross_tabulate,
)
from pyrclass.models.decision_tree.routing import NO_BRANCH, SLACK
from pyrclass.models.decision_tree.threshold_kernels import (
    Scan,
    best_entropy_threshold,
    best_gini_threshold,
    best_majority_threshold,
    count_labels,
    cut_after,
    known_length,
    purity,
    total_of,
    x_log_x,
)
from pyrclass.models.decision_tree.workspace import GINI, MISCLASS, Rules, Sample, Search

# C4.5 takes closer values as equal, and wants a tenth of an average class, up to 25 rows, a side.
C45_GAP = 1e-5
_C45_SHARE, _C45_ROWS = 0.1, 25.0
# How far a gain may fall short of the average and still have its ratio considered.
_NEAR_AVERAGE = 1e-3


@kernel(inline=True)
def _best_threshold(
    entries: np.ndarray,
    values: np.ndarray,
    sample: Sample,
    weight: np.ndarray,
    search: Search,
    width: int,
    rules: Rules,
    margin: float,
    floor: float,
) -> tuple[int, float, float]:
    """The position, the rise in purity and the weight below it, for the counts on the RIGHT."""
    left, whole, classes = search.sides[LEFT, :width], search.sides[RIGHT, :width], sample.classes
    least = min(_C45_SHARE * total_of(whole) / width, _C45_ROWS) if rules.c45 else 0.0
    scan = Scan(max(least, rules.min_leaf) - SLACK, C45_GAP * rules.c45, margin, floor)
    if rules.impurity == MISCLASS:
        return best_majority_threshold(entries, values, classes, weight, left, whole, scan)
    if rules.impurity == GINI and rules.whole_rows:
        tallies = search.tallies
        for k in range(width):
            tallies[RIGHT, k] = int(whole[k])
        return best_gini_threshold(
            entries, values, classes, None, tallies[LEFT], tallies[RIGHT], scan
        )
    if rules.impurity == GINI:
        return best_gini_threshold(entries, values, classes, weight, left, whole, scan)
    position, rise, below, stops = best_entropy_threshold(
        entries, values, classes, weight, left, whole, scan, sample.logs
    )
    # C4.5 charges the bits that it takes to say which threshold was chosen.
    return position, rise - (math.log2(stops) if rules.c45 and stops else 0.0), below


@kernel(inline=True)
def _rate_threshold(
    sample: Sample,
    search: Search,
    rules: Rules,
    j: int,
    entries: np.ndarray,
    weight: np.ndarray,
    counts: np.ndarray,
    floor: float,
) -> tuple[int, float, float]:
    """The branches, the rise in purity, and the sum of x log x over the groups' sizes."""
    width, logs, total = len(counts), sample.logs, total_of(counts)
    left, right = search.sides[LEFT, :width], search.sides[RIGHT, :width]
    length, predictors = known_length(entries), len(sample.columns)
    values = sample.columns[j] if j < predictors else sample.sums[j - predictors]
    count_labels(entries[length:], sample.classes, weight, left)
    for k in range(width):
        right[k] = counts[k] - left[k]
    known, unknown = total_of(right), total_of(left)
    apart, rise = rules.missing_level and 0 < length < len(entries), 0.0
    if apart:
        rise = purity(left, rules.impurity, logs) + purity(right, rules.impurity, logs)
        rise -= purity(counts, rules.impurity, logs)
    position, found, below = _best_threshold(
        entries[:length],
        values,
        sample,
        weight,
        search,
        width,
        rules,
        rules.tolerance * total,
        floor,
    )
    routes = search.routes[sample.first_route[j] : sample.first_route[j + 1]]
    sizes = x_log_x(unknown, logs)
    if position >= 0 and (found > rules.tolerance * total or not (rules.c45 or apart)):
        search.cut[j] = cut_after(entries, position, values)
        routes[0], routes[1], routes[2] = 2 if apart else NO_BRANCH, 0, 1
        sizes += x_log_x(below, logs) + x_log_x(known - below, logs)
        return 2 + apart, rise + found, sizes
    search.cut[j], routes[0], routes[1], routes[2] = math.inf, 1, 0, 0
    only_apart = apart and min(known, unknown) >= rules.min_leaf - SLACK
    return 2 * only_apart, rise, sizes + x_log_x(known, logs)


@kernel(inline=True)
def _rate_levels(
    sample: Sample,
    search: Search,
    rules: Rules,
    j: int,
    entries: np.ndarray,
    weight: np.ndarray,
    counts: np.ndarray,
) -> tuple[int, float, float]:
    """As `_rate_threshold`, for a nominal predictor."""
    width, logs = len(counts), sample.logs
    routes = search.routes[sample.first_route[j] : sample.first_route[j + 1]]
    table, whole = search.table[: len(routes)], search.sides[WHOLE, :width]
    search.cut[j] = math.nan
    cross_tabulate(entries, sample.columns[j], search.cut[j], sample.classes, weight, table, width)
    unknown = total_of(table[0, :width])
    first = 0 if rules.missing_level and unknown > 0 else 1
    clear(whole)
    for outcome in range(len(routes)):
        routes[outcome] = NO_BRANCH
        for k in range(width):
            whole[k] += table[outcome, k] * (outcome >= first)
    rise, sizes = -purity(whole, rules.impurity, logs), first * x_log_x(unknown, logs)
    if not rules.multiway:
        margin = rules.tolerance * total_of(counts)
        rise += best_grouping(search, first, width, rules, margin, logs, routes)
        below = 0.0
        for outcome in range(first, len(routes)):
            below += total_of(table[outcome, :width]) * (routes[outcome] == 0)
        sizes += x_log_x(below, logs) + x_log_x(total_of(whole) - below, logs)
        return 2 * (rise > -math.inf), rise, sizes
    large = 0
    for outcome in range(first, len(routes)):
        routes[outcome] = outcome - 1 if outcome else len(routes) - 1
        size = total_of(table[outcome, :width])
        large += size >= rules.min_leaf - SLACK
        rise += purity(table[outcome, :width], rules.impurity, logs)
        sizes += x_log_x(size, logs)
    return (len(routes) - first) * (large >= 2), rise, sizes


@kernel
def rate_candidates(
    sample: Sample,
    search: Search,
    rules: Rules,
    entries: np.ndarray,
    start: int,
    end: int,
    weight: np.ndarray,
    counts: np.ndarray,
) -> None:
    """Rows with a missing value lower the gain in proportion, and count as one more group."""
    total, floor = total_of(counts), -1.0
    for j in range(len(sample.levels)):
        rows = entries[sample.list_of[j], start:end]
        if sample.levels[j]:
            branches, rise, sizes = _rate_levels(sample, search, rules, j, rows, weight, counts)
        else:
            branches, rise, sizes = _rate_threshold(
                sample, search, rules, j, rows, weight, counts, floor
            )
        search.branches[j], search.gain[j] = branches, max(rise, 0.0) / total
        search.information[j] = (x_log_x(total, sample.logs) - sizes) / total
        if rules.winner_only and branches:
            floor = max(floor, rise)


@kernel
def least_gain(sample: Sample, search: Search, rules: Rules) -> float:
    """The gain that a split needs. A ratio alone would favour splitting off a few rows."""
    gains, count = 0.0, 0
    for j in range(len(sample.levels)):
        if search.branches[j] and sample.averaged[j]:
            gains, count = gains + search.gain[j], count + 1
    if not rules.ratio:
        return 0.0
    return gains / count - _NEAR_AVERAGE if count else math.inf


@kernel
def choose_candidate(sample: Sample, search: Search, rules: Rules) -> int:
    """The candidate with the best score, or -1 if no split is worth making."""
    needed, best, chosen = least_gain(sample, search, rules), 0.0, -1
    for j in range(len(sample.levels)):
        gain = search.gain[j]
        if search.branches[j] and gain >= needed and gain > rules.tolerance / 1000:
            score = gain / search.information[j] if rules.ratio else gain
            if score > best + rules.tolerance:
                best, chosen = score, j
    return chosen if best >= rules.min_gain else -1
