"""Scoring groups of rows, and finding the best threshold along a sorted list.

A group's purity is minus its impurity times its weight, up to terms that cancel in a gain. So a
split's gain is its groups' purity less its parent's, divided by the weight of the node.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from pyrclass.core.buffers import clear
from pyrclass.core.jit import kernel
from pyrclass.models.decision_tree.routing import SLACK
from pyrclass.models.decision_tree.workspace import ENTROPY, GINI
from pyrclass.trees.ordering import MISSING_RANK, ROW_BITS, ROW_MASK


@kernel(inline=True)
def x_log_x(x: float, logs: np.ndarray) -> float:
    if x < SLACK:
        return 0.0
    whole = np.uint32(x)
    return logs[whole] if whole == x else x * math.log2(x)


@kernel(inline=True)
def total_of(counts: np.ndarray) -> float:
    total = 0.0
    for count in counts:
        total += count
    return total


@kernel(inline=True)
def largest_of(counts: np.ndarray) -> int:
    """The position of the first largest count."""
    best = 0
    for k in range(1, len(counts)):
        if counts[k] > counts[best]:
            best = k
    return best


@kernel
def purity(counts: np.ndarray, impurity: int, logs: np.ndarray) -> float:
    total, terms = total_of(counts), 0.0
    if total < SLACK:
        return 0.0
    if impurity == GINI:
        for count in counts:
            terms += count * count
        return terms / total
    if impurity == ENTROPY:
        for count in counts:
            terms += x_log_x(count, logs)
        return terms - x_log_x(total, logs)
    return counts[largest_of(counts)]


@kernel(inline=True)
def known_length(entries: np.ndarray) -> int:
    """The entries before the missing values of a sorted list."""
    length = len(entries)
    while length and entries[length - 1] >> ROW_BITS == MISSING_RANK:
        length -= 1
    return length


@kernel
def count_labels(
    entries: np.ndarray, labels: np.ndarray, weight: np.ndarray, counts: np.ndarray
) -> None:
    clear(counts)
    for entry in entries:
        counts[labels[entry & ROW_MASK]] += weight[entry & ROW_MASK]


@kernel(inline=True)
def cut_after(entries: np.ndarray, position: int, values: np.ndarray) -> float:
    low, high = values[entries[position] & ROW_MASK], values[entries[position + 1] & ROW_MASK]
    middle = low / 2 + high / 2
    # Between neighbouring doubles, the midpoint can round to the upper one.
    return middle if low <= middle < high else low


class Scan(NamedTuple):
    """What a stop between two entries needs.

    That is the weight `least` on each side, values over `gap` apart, and a purity that is better by
    `margin` than that of an earlier stop. One whose rise is below `floor` may be overlooked.
    """

    least: float
    gap: float
    margin: float
    floor: float


@kernel(inline=True)
def _can_stop(
    entries: np.ndarray, position: int, values: np.ndarray, scan: Scan, smaller: float
) -> bool:
    entry, following = entries[position], entries[position + 1]
    if (entry ^ following) >> ROW_BITS == 0 or smaller < scan.least:
        return False
    return not scan.gap or values[entry & ROW_MASK] + scan.gap < values[following & ROW_MASK]


@kernel
def best_gini_threshold(
    entries: np.ndarray,
    values: np.ndarray,
    labels: np.ndarray,
    weight: np.ndarray | None,
    left: np.ndarray,
    whole: np.ndarray,
    scan: Scan,
) -> tuple[int, float, float]:
    """Move the rows of the counts `whole` to the `left`, one by one, and keep the best stop.

    It returns the last position on the left (-1 if no stop is allowed), the rise in purity and the
    weight on the left. Without `weight` the counts are integers, which is faster.
    """
    clear(left)
    # The zeros take the type of the counts.
    moved = total = left_squares = right_squares = left[0]
    for count in whole:
        total, right_squares = total + count, right_squares + count * count
    start = right_squares / total if total else 0.0
    needed, best, best_moved, chosen = start + scan.floor, start, moved, -1
    for position in range(len(entries) - 1):
        row = entries[position] & ROW_MASK
        label, part = np.uint32(labels[row]), 1 if weight is None else weight[row]
        before = left[label]
        left[label] = before + part
        moved += part
        left_squares += part * (part + 2 * before)
        right_squares += part * (part - 2 * (whole[label] - before))
        # Few stops beat the best so far, and this test spares the others a division.
        on_left, on_right = float(moved), float(total - moved)
        scaled = float(left_squares) * on_right + float(right_squares) * on_left
        scale = on_left * on_right
        if scaled > needed * scale and _can_stop(
            entries, position, values, scan, min(on_left, on_right)
        ):
            best, best_moved, chosen = scaled / scale, moved, position
            needed = best + scan.margin
    return chosen, best - start, float(best_moved)


@kernel
def best_entropy_threshold(
    entries: np.ndarray,
    values: np.ndarray,
    labels: np.ndarray,
    weight: np.ndarray,
    left: np.ndarray,
    whole: np.ndarray,
    scan: Scan,
    logs: np.ndarray,
) -> tuple[int, float, float, int]:
    """As `best_gini_threshold`. It also returns the number of allowed stops."""
    clear(left)
    total, start = total_of(whole), purity(whole, ENTROPY, logs)
    # The sum of x log x over the classes of both sides, of which a row changes two terms.
    terms = start + x_log_x(total, logs)
    moved, best, best_moved, chosen, stops = 0.0, start, 0.0, -1, 0
    for position in range(len(entries) - 1):
        row = entries[position] & ROW_MASK
        label, part = np.uint32(labels[row]), weight[row]
        before, after = left[label], whole[label] - left[label]
        left[label] = before + part
        moved += part
        gained = x_log_x(before + part, logs) - x_log_x(before, logs)
        terms += gained + (x_log_x(after - part, logs) - x_log_x(after, logs))
        if _can_stop(entries, position, values, scan, min(moved, total - moved)):
            score = terms - x_log_x(moved, logs) - x_log_x(total - moved, logs)
            if score > best + scan.margin:
                best, best_moved, chosen = score, moved, position
            elif stops == 0:
                best_moved, chosen = moved, position
            stops += 1
    return chosen, best - start, best_moved, stops


@kernel
def best_majority_threshold(
    entries: np.ndarray,
    values: np.ndarray,
    labels: np.ndarray,
    weight: np.ndarray,
    left: np.ndarray,
    whole: np.ndarray,
    scan: Scan,
) -> tuple[int, float, float]:
    """As `best_gini_threshold`, for the fewest rows outside the majority of their side."""
    clear(left)
    total, start = total_of(whole), whole[largest_of(whole)]
    moved, most_left, most_right = 0.0, 0.0, start
    needed, best, best_moved, chosen = start + scan.floor, start, 0.0, -1
    for position in range(len(entries) - 1):
        row = entries[position] & ROW_MASK
        label = np.uint32(labels[row])
        left[label] += weight[row]
        moved += weight[row]
        most_left = max(most_left, left[label])
        # The right side only shrinks, so its majority need not be recounted unless it could win.
        if most_left + most_right <= needed:
            continue
        most_right = 0.0
        for k in range(len(whole)):
            most_right = max(most_right, whole[k] - left[k])
        score = most_left + most_right
        if score > needed and _can_stop(entries, position, values, scan, min(moved, total - moved)):
            needed, best, best_moved, chosen = score + scan.margin, score, moved, position
    return chosen, best - start, best_moved
