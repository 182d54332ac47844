"""The best subset of a factor's levels in a classification, with every sum in R's order.

A level or class that is absent from the node adds exact zeros, so it is left out.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from pyrclass.core.jit import kernel
from pyrclass.core.rng_kernels import uniform
from pyrclass.models.random_forest.growing.sorting import sort_as_r
from pyrclass.models.random_forest.growing.workspace import (
    FEW_LEVELS,
    MOST_LEVELS,
    TABLE,
    Scan,
    Switch,
)
from pyrclass.trees.ordering import ROW_BITS, ROW_MASK

# R's guards against a side without weight.
LEAST_SIDE = 1e-5
_LEAST_LEFT = 1e-8
_RANDOM_SUBSETS = 512
_SUBSETS = TABLE + MOST_LEVELS


@kernel(inline=True)
def count_smaller(values: np.ndarray, count: int, value: float) -> int:
    smaller = 0
    for i in range(count):
        smaller += values[i] < value
    return smaller


@kernel(inline=True)
def _score(sums: np.ndarray, left: Any, totals: np.ndarray, weight: float) -> float:
    """The row `left` of `sums` has the class totals of the left side."""
    side = own = other = 0.0
    for k in range(len(totals)):
        part = sums[left, k]
        rest = totals[k] - part
        side, own, other = side + part, own + part * part, other + rest * rest
    score = own / side + other / (weight - side)
    return score if (side > _LEAST_LEFT) & (weight - side > LEAST_SIDE) else -np.inf


@kernel(inline=True)
def _try_all(
    sums: np.ndarray, levels: int, free: int, totals: np.ndarray, weight: float, listed: np.ndarray
) -> tuple[float, int]:
    """All subsets of the levels in `free`, by rising code. Each extends an earlier one."""
    best, choice, count, code = -np.inf, 0, 0, 0
    for level in range(levels):
        listed[np.uint64(count)] = TABLE + level
        count += free >> level & 1
    for k in range(len(totals)):
        sums[_SUBSETS, k] = 0.0
    for place in range(count):
        added, made = np.uint64(listed[place]), 1 << place
        for step in range(made):
            earlier, later = np.uint64(_SUBSETS + step), np.uint64(_SUBSETS + step + made)
            for k in range(len(totals)):
                sums[later, k] = sums[earlier, k] + sums[added, k]
            code, score = (code - free) & free, _score(sums, later, totals, weight)
            choice = code if score > best else choice
            best = score if score > best else best
    return best, choice


@kernel
def _try_random(
    sums: np.ndarray, levels: int, used: int, totals: np.ndarray, weight: float, state: np.ndarray
) -> tuple[float, int]:
    best, choice = -np.inf, 0
    for _ in range(_RANDOM_SUBSETS):
        code = 0
        for level in range(levels):
            code |= (uniform(state) > 0.5) * (1 << level)
        for k in range(len(totals)):
            sums[_SUBSETS, k] = 0.0
        for level in range(levels):
            if used >> level & 1:
                goes = code >> level & 1
                for k in range(len(totals)):
                    sums[_SUBSETS, k] += goes * sums[TABLE + level, k]
        score = _score(sums, np.uint64(_SUBSETS), totals, weight)
        if score > best:
            best, choice = score, code
    return best, choice


@kernel
def _try_by_share(
    table: np.ndarray, levels: int, totals: np.ndarray, keys: np.ndarray, shares: np.ndarray
) -> tuple[float, int]:
    """For two classes: the levels in order of their share of the first."""
    for level in range(levels):
        both = table[level, 0] + table[level, 1]
        shares[level] = table[level, 0] / both if both else 0.0
    for level in range(levels):
        keys[0, level] = count_smaller(shares, levels, shares[level]) << ROW_BITS | level
    sort_as_r(keys, levels)
    best, cut = -np.inf, 0.0
    left0 = left1 = side = 0.0
    right0, right1, other = totals[0], totals[1], totals[0] + totals[1]
    for place in range(levels - 1):
        level, following = keys[0, place] & ROW_MASK, keys[0, place + 1] & ROW_MASK
        first, second = table[level, 0], table[level, 1]
        left0, left1, side = left0 + first, left1 + second, side + (first + second)
        right0, right1, other = right0 - first, right1 - second, other - (first + second)
        if shares[level] < shares[following] and side > LEAST_SIDE and other > LEAST_SIDE:
            score = (left0 * left0 + left1 * left1) / side
            score += (right0 * right0 + right1 * right1) / other
            if score > best:
                best, cut = score, (shares[level] + shares[following]) / 2
    choice = 0
    for level in range(levels):
        choice |= (shares[level] < cut) * (1 << level)
    return best, choice


@kernel(inline=True)
def best_subset(
    scan: Scan, sums: np.ndarray, totals: np.ndarray, rows: np.ndarray, order: np.ndarray,
    codes: np.ndarray, levels: int, state: np.ndarray, two: Switch, uneven: Switch, wide: Switch,
) -> tuple[float, int]:  # fmt: skip
    """The score and the bits of the levels that go left. `uneven` weights are summed in `order`."""
    weight, used, top = 0.0, 0, 0
    for k in range(len(totals)):
        weight += totals[k]
        for level in range(levels):
            sums[TABLE + level, k] = 0.0
    for place in range(len(rows)):
        i = np.uint32(order[place] if len(uneven) else place)
        code: Any = np.int64(codes[rows[i]])
        item = scan.items[i]
        slot = item["place"] if len(uneven) else item["slot"]
        sums[np.uint64(TABLE + code), slot] += item["weight"]
        used, top = used | 1 << code, code if code > top else top
    if used & (used - 1) == 0:
        return -np.inf, 0
    if len(wide) and levels > FEW_LEVELS:
        if len(two):
            return _try_by_share(sums[TABLE:], levels, totals, scan.keys, scan.bins)
        return _try_random(sums, levels, used, totals, weight, state)
    # The last level always goes right. With exact sums so does the last one present, since a
    # subset that has it only ties with its complement, which came earlier.
    fixed = levels - 1 if len(uneven) else top
    return _try_all(sums, levels, used & ~(1 << fixed), totals, weight, scan.keys[0])
