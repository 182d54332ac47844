"""The arithmetic of the four criteria.

Mathematical ties between splits are common, and R decides them by the last bit. So every sum here
runs in R's order, and every product is bracketed as R's is.

A side of a split is known by its totals and its mass. For classes the totals are their weights;
otherwise there is one, of centred responses or of events.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from pyrclass.core.buffers import clear
from pyrclass.core.jit import kernel
from pyrclass.models.rpart.layout import (
    ANOVA,
    GINI,
    INFORMATION,
    LEFT,
    POISSON,
    RIGHT,
    Losses,
    Rows,
    Rule,
)


@kernel(inline=True)
def weight_of(rows: Rows, rule: Rule, row: int) -> float:
    return rows.w[row] if rule.weighted else 1.0


@kernel(inline=True)
def terms(rows: Rows, rule: Rule, row: int, mean: float) -> tuple[int, float, float]:
    """Which total a row adds to, what it adds, and its mass."""
    weight = weight_of(rows, rule, row)
    if rule.criterion <= INFORMATION:
        code = rows.codes[row]
        return code, weight, rows.split_factors[code] * weight
    return 0, (rows.y[row] - mean) * weight, rows.mass[row] if rule.uneven else 1.0


@kernel(inline=True)
def sum_over(entries: np.ndarray, integers: np.ndarray) -> int:
    """The rows' total. For the codes of two classes, that is the size of the second."""
    total = np.int64(0)
    for row in entries:
        total += integers[row]
    return int(total)


@kernel(inline=True)
def move(
    entries: np.ndarray, rows: Rows, rule: Rule, mean: float, to: np.ndarray, away: np.ndarray
) -> None:
    """Move rows from one group to another. A group is its totals, followed by its mass."""
    if rule.counted:
        size, ones = float(len(entries)), float(sum_over(entries, rows.codes))
        to[0], to[1], to[2] = to[0] + (size - ones), to[1] + ones, to[2] + size
        away[0], away[1], away[2] = away[0] - (size - ones), away[1] - ones, away[2] - size
        return
    last = len(to) - 1
    gained, lost, total, rest = to[last], away[last], to[0], away[0]
    for row in entries:
        slot, amount, mass = terms(rows, rule, row, mean)
        gained, lost = gained + mass, lost - mass
        if rule.criterion <= INFORMATION:
            to[slot] += amount
            away[slot] -= amount
        else:
            total, rest = total + amount, rest - amount
    to[last], away[last] = gained, lost
    if rule.criterion > INFORMATION:
        to[0], away[0] = total, rest


@kernel
def start_groups(
    entries: np.ndarray, rows: Rows, rule: Rule, groups: np.ndarray
) -> tuple[float, float]:
    """Put all rows in the second group. It returns the mean to centre by and the score to beat."""
    first, second = groups[0], groups[1]
    clear(second)
    move(entries, rows, rule, 0.0, second, first)
    clear(first)
    if rule.criterion == ANOVA:
        mean, second[0] = second[0] / second[1], 0.0
        return mean, 0.0
    if rule.criterion == POISSON:
        return 0.0, _likelihood(second)
    impurity = 0.0
    for code in range(len(second) - 1):
        impurity += _impurity(second, code, rows.split_factors, rule.criterion)
    return 0.0, -impurity


@kernel(inline=True)
def _log(value: float) -> float:
    """C's `log`, also where Python's raises. A total that cancels may fall just below 0."""
    if value > 0:
        return math.log(value)
    return -math.inf if value == 0 else math.nan


@kernel(inline=True)
def _share(group: np.ndarray, code: int, factors: np.ndarray) -> float:
    return factors[code] * group[code] / group[len(group) - 1]


@kernel(inline=True)
def _impurity(group: np.ndarray, code: int, factors: np.ndarray, criterion: int) -> float:
    share, mass = _share(group, code, factors), group[len(group) - 1]
    if criterion == GINI:
        return mass * (share * (1 - share))
    return 0.0 if share == 0 else mass * (-share * _log(share))


@kernel(inline=True)
def _likelihood(group: np.ndarray) -> float:
    rate = group[0] / group[1]
    return group[0] * _log(rate) if rate > 0 else 0.0


@kernel
def score(groups: np.ndarray, factors: np.ndarray, criterion: int) -> float:
    """How good a split into the two groups is. Higher is better."""
    first, second = groups[0], groups[1]
    if criterion == ANOVA:
        return first[0] * first[0] / first[1] + second[0] * second[0] / second[1]
    if criterion == POISSON:
        return _likelihood(first) + _likelihood(second)
    impurity = 0.0
    for code in range(len(first) - 1):
        impurity += _impurity(first, code, factors, criterion)
        impurity += _impurity(second, code, factors, criterion)
    return -impurity


@kernel(inline=True)
def improvement(best: float, to_beat: float, risk: float, criterion: int) -> float:
    if criterion == ANOVA:
        return best / risk
    return (best - to_beat) * (2.0 if criterion == POISSON else 1.0)


@kernel
def side_of_first(groups: np.ndarray, factors: np.ndarray, criterion: int) -> int:
    """The group with the lower mean, rate or mean class number goes left."""
    first, second = groups[0], groups[1]
    if criterion > INFORMATION:
        return LEFT if first[0] / first[1] < second[0] / second[1] else RIGHT
    ours, theirs = 0.0, 0.0
    for code in range(len(first) - 1):
        ours += _share(first, code, factors) * code
        theirs += _share(second, code, factors) * code
    return LEFT if ours < theirs else RIGHT


@kernel
def describe(
    entries: np.ndarray, rows: Rows, losses: Losses, rule: Rule, node: Any, counts: np.ndarray
) -> None:
    """Set a node's weight, fitted value and risk."""
    clear(counts)
    wt, total, mass = np.float64(0), np.float64(0), np.float64(0)
    for row in entries:
        slot, amount, row_mass = terms(rows, rule, row, 0.0)
        wt, mass = wt + weight_of(rows, rule, row), mass + row_mass
        if rule.criterion <= INFORMATION:
            counts[slot] += amount
            amount *= losses.risk_factors[slot]
        total += amount
    node["wt"], node["extra"] = wt, total
    if rule.criterion <= INFORMATION:
        node["value"], node["risk"] = _cheapest_class(counts, losses)
    else:
        value = (total + rule.prior_events) / (mass + rule.prior_time)
        node["value"], node["risk"] = value, _deviance(entries, rows, losses.times, rule, value)


@kernel(inline=True)
def _cheapest_class(counts: np.ndarray, losses: Losses) -> tuple[int, float]:
    best, least = 0, 0.0
    for predicted in range(len(counts)):
        cost = 0.0
        for true in range(len(counts)):
            cost += counts[true] * losses.loss[true, predicted] * losses.risk_factors[true]
        if predicted == 0 or cost < least:
            best, least = predicted, cost
    return best, least


@kernel(inline=True)
def _deviance(
    entries: np.ndarray, rows: Rows, times: np.ndarray, rule: Rule, value: float
) -> float:
    total = 0.0
    for row in entries:
        y, weight = rows.y[row], weight_of(rows, rule, row)
        if rule.criterion == ANOVA:
            total += (y - value) * (y - value) * weight
        else:
            shortfall, logarithmic = poisson_terms(y, value * times[row])
            total = total + shortfall * weight + logarithmic * weight
    return total if rule.criterion == ANOVA else -2 * total


@kernel(inline=True)
def poisson_terms(events: float, expected: float) -> tuple[float, float]:
    """The two terms whose sum, times -2, is a row's deviance."""
    return events - expected, events * _log(expected / events) if events > 0 else 0.0
