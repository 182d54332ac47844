"""Finding a node's best split, with R's order of summation and so with R's winner of each tie."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from pyrclass.core.jit import kernel
from pyrclass.trees.ordering import MISSING_RANK, ROW_BITS, ROW_MASK

# A node while its tree grows. `total`, `weight` and `count` sum up its bagged rows, which fill the
# sorted lists from `start` to `end`. `gain`, `variable`, `cut` and the sums of each side describe
# its best split. `child` is the first of its three children, or 0 for a leaf. Of leaves with equal
# gains, the lowest `turn` is split. `size` and `place` are for the preorder of the finished tree.
NODE = np.dtype(
    [
        (side + name, dtype)
        for side in ("", "left_", "right_", "missing_")
        for name, dtype in (("total", float), ("weight", float), ("count", np.int64))
    ]
    + [(name, float) for name in ("gain", "cut", "prediction", "curvature")]
    + [(name, np.int64) for name in ("variable", "start", "end", "child", "turn", "size", "place")]
)
LEVEL = np.dtype(
    [("total", float), ("weight", float), ("mean", float), ("count", np.int64), ("code", np.int64)]
)

Sums = tuple[float, float, int]


@kernel(inline=True)
def _gain(left: Sums, right: Sums, missing: Sums) -> float:
    """The fall in the weighted sum of squares. Rows with a missing value form a third group."""
    left_mean, right_mean = left[0] / left[1], right[0] / right[1]
    gain = left[1] * right[1] * (left_mean - right_mean) * (left_mean - right_mean)
    if missing[1] != 0:
        missing_mean = missing[0] / missing[1]
        gain += left[1] * missing[1] * (left_mean - missing_mean) * (left_mean - missing_mean)
        gain += right[1] * missing[1] * (right_mean - missing_mean) * (right_mean - missing_mean)
    return gain / (left[1] + right[1] + missing[1])


@kernel(inline=True)
def _large_enough(left: Sums, right: Sums, least: int) -> bool:
    # A cut between adjacent doubles can send more rows right than were counted there. R's count
    # has no sign, so that it then wraps round to a large number.
    return left[2] >= least and (right[2] >= least or right[2] < 0)


@kernel(inline=True)
def _note(node: Any, gain: float, left: Sums, right: Sums) -> None:
    node["gain"] = gain
    node["left_total"], node["left_weight"], node["left_count"] = left
    node["right_total"], node["right_weight"], node["right_count"] = right


@kernel(inline=True)
def set_missing_aside(
    entries: np.ndarray, node: Any, pulls: np.ndarray, weights: np.ndarray
) -> tuple[Sums, Sums]:
    """The sums of the rows that have a value, and of those at the list's end that have none."""
    first = len(entries)
    while first and entries[first - 1] >> ROW_BITS == MISSING_RANK:
        first -= 1
    total, weight, missing_total, missing_weight = node["total"], node["weight"], 0.0, 0.0
    for position in range(first, len(entries)):
        row = entries[position] & ROW_MASK
        total, missing_total = total - pulls[row], missing_total + pulls[row]
        weight, missing_weight = weight - weights[row], missing_weight + weights[row]
    count = len(entries) - first
    return (total, weight, node["count"] - count), (missing_total, missing_weight, count)


@kernel
def best_cut(
    entries: np.ndarray,
    node: Any,
    pulls: np.ndarray,
    weights: np.ndarray,
    sums: tuple[Sums, Sums],
    rules: tuple[int, int, bool],
    margins: tuple[float, float],
) -> int:
    """Note a cut that beats the node's best split, and return the position after it, or else 0.

    `rules` are the least size of a side, the required direction, and whether weights differ from 1.
    Most cuts are ruled out without R's three divisions, by a bound that `margins` make safe.
    """
    (right_total, right_weight, count), missing = sums
    least, direction, weighted = rules
    slack, drift = margins
    floor = (right_weight - drift) * (1 - 1e-8) if missing[1] == 0 and right_weight > drift else 0.0
    bar, best = node["gain"] * floor, 0
    left_total = left_weight = 0.0
    for i in range(len(entries)):
        contrast = right_total * left_weight - left_total * right_weight
        hopeless = contrast * contrast + slack < bar * left_weight * right_weight
        if not hopeless and i and entries[i] >> ROW_BITS != entries[i - 1] >> ROW_BITS:
            left, right = (left_total, left_weight, i), (right_total, right_weight, count - i)
            if _large_enough(left, right, least) and (direction == 0 or direction * contrast > 0):
                gain = _gain(left, right, missing)
                if gain > node["gain"]:
                    _note(node, gain, left, right)
                    bar, best = gain * floor, i
        row = entries[i] & ROW_MASK
        weight = weights[row] if weighted else 1.0
        left_total, right_total = left_total + pulls[row], right_total - pulls[row]
        left_weight, right_weight = left_weight + weight, right_weight - weight
    return best


@kernel(inline=True)
def screening_margins(size_of_pulls: float, weight: float, count: int) -> tuple[float, float]:
    """Bounds on rounding for `best_cut`, from the bag's absolute pulls, weight and size.

    With c the contrast, a gain is c^2 / (left weight * right weight * their sum). R's value and
    ours round c differently, by less than e = 1e-13 * pulls * weight, and (|c| + e)^2 is at most
    c^2 (1 + 1e-9) + 2e9 e^2. The second margin bounds the drift of the weights' running sum.
    """
    error = 1e-13 * size_of_pulls * weight
    return 2e9 * error * error + 1e-200, 1e-15 * count * weight


@kernel(inline=True)
def _sum_levels(
    entries: np.ndarray,
    values: np.ndarray,
    pulls: np.ndarray,
    weights: np.ndarray,
    levels: np.ndarray,
) -> int:
    """Fill `levels`, and count those that have weight."""
    for code in range(len(levels)):
        level = levels[code]
        level["mean"], level["code"], level["weight"] = math.inf, code, 0.0
    filled = position = 0
    while position < len(entries):
        first, total, weight = position, 0.0, 0.0
        while (
            position < len(entries) and entries[position] >> ROW_BITS == entries[first] >> ROW_BITS
        ):
            total += pulls[entries[position] & ROW_MASK]
            weight += weights[entries[position] & ROW_MASK]
            position += 1
        if weight != 0:
            level = levels[int(values[entries[first] & ROW_MASK])]
            level["total"], level["weight"], level["count"] = total, weight, position - first
            level["mean"] = total / weight
            filled += 1
    return filled


@kernel(inline=True)
def _sort_codes(levels: np.ndarray) -> None:
    """Order the `code` column by mean. Ties fall as in R's Shell sort, with gaps 1, 4, 13, ..."""
    gap = 1
    while gap <= len(levels) // 9:
        gap = 3 * gap + 1
    while gap:
        for place in range(gap, len(levels)):
            code = levels[place]["code"]
            while (
                place >= gap and levels[levels[place - gap]["code"]]["mean"] > levels[code]["mean"]
            ):
                levels[place]["code"] = levels[place - gap]["code"]
                place -= gap
            levels[place]["code"] = code
        gap //= 3


@kernel
def best_division(
    entries: np.ndarray,
    node: Any,
    pulls: np.ndarray,
    weights: np.ndarray,
    sums: tuple[Sums, Sums],
    least: int,
    values: np.ndarray,
    levels: np.ndarray,
    sides: np.ndarray,
) -> int:
    """Note a division of the levels that beats the node's best split. Count those that go left."""
    right, missing = sums
    left, best = (0.0, 0.0, 0), 0
    filled = _sum_levels(entries, values, pulls, weights, levels)
    _sort_codes(levels)
    for place in range(filled - 1):
        level = levels[levels[place]["code"]]
        left = (left[0] + level["total"], left[1] + level["weight"], left[2] + level["count"])
        right = (right[0] - level["total"], right[1] - level["weight"], right[2] - level["count"])
        gain = _gain(left, right, missing)
        if gain > node["gain"] and _large_enough(left, right, least):
            _note(node, gain, left, right)
            best = place + 1
    if best:
        for place in range(len(levels)):
            sides[levels[place]["code"]] = -1 if place < best else 1
    return best
