"""Scoring groups of rows, and finding the best threshold along a sorted list.

A group's purity is minus its impurity times its weight, up to terms that cancel in a gain. So a
split's gain is its groups' purity less its parent's, divided by the weight of the node.
"""

from __future__ import annotations

import math

import numpy as np

from pyrclass.core.jit import kernel
from pyrclass.models.decision_tree.routing import SLACK
from pyrclass.models.decision_tree.workspace import ENTROPY, GINI
from pyrclass.trees.ordering import MISSING_RANK, ROW_BITS, ROW_MASK


@kernel(inline=True)
def x_log_x(x: float, logs: np.ndarray) -> float:
    if x < SLACK:
        return 0.0
    whole = int(x)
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


@kernel(inline=True)
def clear(counts: np.ndarray) -> None:
    for k in range(len(counts)):
        counts[k] = 0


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


@kernel
def best_threshold(
    entries: np.ndarray,
    values: np.ndarray,
    labels: np.ndarray,
    weight: np.ndarray,
    left: np.ndarray,
    right: np.ndarray,
    impurity: int,
    least: float,
    gap: float,
    margin: float,
    logs: np.ndarray,
) -> tuple[int, float, float, int]:
    """Move the rows from the counts `right` to `left`, one by one, and keep the best stop.

    Each side needs the weight `least`, the two values must be over `gap` apart, and a later stop
    must be better by `margin`. It returns the last position on the left (-1 if no stop is
    allowed), the rise in purity, the weight on the left and the number of allowed stops.
    """
    clear(left)
    total, start = total_of(right), purity(right, impurity, logs)
    # The sums of squares, or of x log x, over each side's classes, which one row barely changes.
    left_terms, right_terms = 0.0, start * total
    if impurity == ENTROPY:
        right_terms = start + x_log_x(total, logs)
    moved, best, best_moved, chosen, stops = 0.0, start, 0.0, -1, 0
    for position in range(len(entries) - 1):
        entry, following = entries[position], entries[position + 1]
        row = entry & ROW_MASK
        label, part = np.uint32(labels[row]), weight[row]
        before, after = left[label], right[label]
        left[label], right[label] = before + part, after - part
        moved += part
        if impurity == GINI:
            left_terms += part * (part + 2 * before)
            right_terms += part * (part - 2 * after)
        elif impurity == ENTROPY:
            left_terms += x_log_x(before + part, logs) - x_log_x(before, logs)
            right_terms += x_log_x(after - part, logs) - x_log_x(after, logs)
        rest = total - moved
        if (entry ^ following) >> ROW_BITS == 0 or moved < least or rest < least:
            continue
        if gap and not values[row] + gap < values[following & ROW_MASK]:
            continue
        if impurity == GINI:
            score = (left_terms * rest + right_terms * moved) / (moved * rest)
        elif impurity == ENTROPY:
            score = left_terms + right_terms - x_log_x(moved, logs) - x_log_x(rest, logs)
        else:
            score = left[largest_of(left)] + right[largest_of(right)]
        if score > best + margin:
            best, best_moved, chosen = score, moved, position
        elif stops == 0:
            best_moved, chosen = moved, position
        stops += 1
    return chosen, best - start, best_moved, stops
