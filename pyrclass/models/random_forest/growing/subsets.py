"""The best subset of a factor's levels in a classification, with every sum in R's order.

A level or class that is absent from the node adds exact zeros, so it is left out.
"""

from __future__ import annotations

import numpy as np

from pyrclass.core.jit import kernel
from pyrclass.core.rng_kernels import uniform
from pyrclass.models.random_forest.growing.sorting import sort_as_r
from pyrclass.models.random_forest.growing.workspace import (
    FEW_LEVELS,
    LEFT,
    MOST_LEVELS,
    RIGHT,
    TOTAL,
    Classes,
    Sample,
    Scan,
)
from pyrclass.trees.ordering import ROW_BITS, ROW_MASK

# R's guards against a side without weight.
LEAST_SIDE = 1e-5
_LEAST_LEFT = 1e-8
_RANDOM_SUBSETS = 512


@kernel(inline=True)
def count_smaller(values: np.ndarray, count: int, value: float) -> int:
    smaller = 0
    for i in range(count):
        smaller += values[i] < value
    return smaller


@kernel(inline=True)
def _score(left: np.ndarray, totals: np.ndarray, weight: float) -> float:
    side = own = other = 0.0
    for k in range(len(totals)):
        side += left[k]
        own += left[k] * left[k]
        other += (totals[k] - left[k]) * (totals[k] - left[k])
    if side <= _LEAST_LEFT or weight - side <= LEAST_SIDE:
        return -np.inf
    return own / side + other / (weight - side)


@kernel
def _try_all(table: np.ndarray, used: int, totals: np.ndarray, weight: float) -> tuple[float, int]:
    """All subsets of the levels in `used`, by rising code. Each extends an earlier one."""
    best, choice, made = -np.inf, 0, 1
    sums, code = table[MOST_LEVELS:], 0
    for k in range(len(totals)):
        sums[0, k] = 0.0
    for level in range(FEW_LEVELS):
        if used >> level & 1:
            for earlier in range(made):
                for k in range(len(totals)):
                    sums[made + earlier, k] = sums[earlier, k] + table[level, k]
                code = (code - used) & used
                score = _score(sums[made + earlier], totals, weight)
                if score > best:
                    best, choice = score, code
            made *= 2
    return best, choice


@kernel
def _try_random(
    table: np.ndarray, levels: int, used: int, totals: np.ndarray, weight: float, state: np.ndarray
) -> tuple[float, int]:
    best, choice, left = -np.inf, 0, table[MOST_LEVELS]
    for _ in range(_RANDOM_SUBSETS):
        code = 0
        for level in range(levels):
            code |= int(np.int64(uniform(state) > 0.5)) << level
        for k in range(len(totals)):
            left[k] = 0.0
        for level in range(levels):
            if used >> level & 1:
                goes = code >> level & 1
                for k in range(len(totals)):
                    left[k] += goes * table[level, k]
        score = _score(left, totals, weight)
        if score > best:
            best, choice = score, code
    return best, choice


@kernel
def _try_by_share(
    table: np.ndarray, levels: int, totals: np.ndarray, keys: np.ndarray, stack: np.ndarray,
    shares: np.ndarray,
) -> tuple[float, int]:  # fmt: skip
    """For two classes: the levels in order of their share of the first."""
    for level in range(levels):
        both = table[level, 0] + table[level, 1]
        shares[level] = table[level, 0] / both if both else 0.0
    for level in range(levels):
        keys[level] = count_smaller(shares, levels, shares[level]) << ROW_BITS | level
    sort_as_r(keys, stack, levels)
    best, cut = -np.inf, 0.0
    left0 = left1 = side = 0.0
    right0, right1, other = totals[0], totals[1], totals[0] + totals[1]
    for place in range(levels - 1):
        level, following = keys[place] & ROW_MASK, keys[place + 1] & ROW_MASK
        first, second = table[level, 0], table[level, 1]
        left0, left1, side = left0 + first, left1 + second, side + (first + second)
        right0, right1, other = right0 - first, right1 - second, other - (first + second)
        if shares[level] < shares[following] and min(side, other) > LEAST_SIDE:
            score = (left0 * left0 + left1 * left1) / side
            score += (right0 * right0 + right1 * right1) / other
            if score > best:
                best, cut = score, (shares[level] + shares[following]) / 2
    choice = 0
    for level in range(levels):
        choice |= int(np.int64(shares[level] < cut)) << level
    return best, choice


@kernel
def best_subset(
    sample: Sample, scan: Scan, classes: Classes, rows: np.ndarray, codes: np.ndarray, levels: int,
    state: np.ndarray,
) -> tuple[float, int]:  # fmt: skip
    """The score and the bits of the levels that go left. `rows` are in the node's own order."""
    table, slots, totals = classes.table, classes.sums[LEFT], classes.sums[RIGHT]
    width, weight, two = 0, 0.0, len(slots) == 2
    for k in range(len(slots)):
        slots[k], totals[width] = width, classes.sums[TOTAL, k]
        weight += totals[width]
        width += two or totals[width] > 0
    for level in range(levels):
        for k in range(width):
            table[level, k] = 0.0
    used = np.int64(0)
    for row in rows:
        level = int(np.int64(codes[row]))
        table[level, np.uint32(slots[np.uint32(sample.y[row])])] += sample.weight[row]
        used |= 1 << level
    if used & (used - 1) == 0:
        return -np.inf, 0
    if levels <= FEW_LEVELS:
        # The last level always goes right.
        return _try_all(table, used & ~(1 << (levels - 1)), totals[:width], weight)
    if two:
        return _try_by_share(table, levels, totals, scan.keys[0], scan.counters, scan.bins)
    return _try_random(table, levels, used, totals[:width], weight, state)
