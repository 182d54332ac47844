"""The best cut of a numeric predictor."""

from __future__ import annotations

import math

import numpy as np

from pyrclass.core.jit import kernel
from pyrclass.models.tree.scores import deviance_score, purity, row_deviance, squares_score
from pyrclass.models.tree.screening import Span, is_gap, screen_classes, screen_numbers
from pyrclass.models.tree.workspace import Data, Limits, Node, Offers, Work
from pyrclass.trees.ordering import MISSING_RANK, ROW_BITS, ROW_MASK

_LEAST_WEIGHT = 1e-4


@kernel
def offer_cut(
    data: Data,
    limits: Limits,
    work: Work,
    node: Node,
    offers: Offers,
    predictor: int,
    bar: float,
    exact: bool,
) -> None:
    """Unless `exact`, the score is approximate, and is infinite if it is not below `bar`."""
    entries = work.entries[data.slots[predictor], node.start : node.end]
    offers.scores[predictor] = math.inf
    count = _first_from(entries, MISSING_RANK)
    if count < 2 * limits.mincut:
        return
    first = _first_from(entries, (entries[limits.mincut - 1] >> ROW_BITS) + 1) - 1
    span = Span(first, count - limits.mincut, count)
    if span.first >= span.end:
        return
    kept, second = 0.0, math.inf
    for i in range(count, len(entries)):
        kept += row_deviance(data, work, node, entries[i] & ROW_MASK)
    below = _below_first_cut(data.columns[predictor], entries, first)
    if exact or below <= first:
        entries, weight = _in_r_order(data, work, node, entries[:count], predictor)
        best, at = _exact_cut(data, limits, work, entries, span, below, weight)
    elif data.n_classes:
        best, at, second = screen_classes(data, work, node, entries, span, bar - kept)
    else:
        best, at, second = screen_numbers(data, node, entries, span, bar - kept, node.dev - kept)
    offers.scores[predictor] = best + kept
    offers.lower[predictor] = entries[at] & ROW_MASK
    offers.upper[predictor] = entries[at + 1] & ROW_MASK
    offers.crowded[predictor] = second <= best + node.margin


@kernel
def _first_from(entries: np.ndarray, rank: int) -> int:
    """The position of the first entry that has at least this rank."""
    low, high = 0, len(entries)
    while low < high:
        middle = (low + high) >> 1
        if entries[middle] >> ROW_BITS < rank:
            low = middle + 1
        else:
            high = middle
    return low


@kernel(inline=True)
def _below_first_cut(values: np.ndarray, entries: np.ndarray, first: int) -> int:
    """The rows that R counts as left of the first candidate: those strictly below its cut.

    Between neighbouring doubles, the cut can round to the lower one, whose rows R then misses.
    """
    lower, upper = values[entries[first] & ROW_MASK], values[entries[first + 1] & ROW_MASK]
    if lower < 0.5 * (lower + upper):
        return first + 1
    return _first_from(entries, entries[first] >> ROW_BITS)


@kernel
def _in_r_order(
    data: Data, work: Work, node: Node, entries: np.ndarray, predictor: int
) -> tuple[np.ndarray, float]:
    """The entries with ties in the order that R's sums meet them, and their weight."""
    count, weight = 0, 0.0
    for entry in entries:
        work.entry_of_row[entry & ROW_MASK] = entry
    for row in work.rows[node.start : node.end]:
        if not math.isnan(data.columns[predictor, row]):
            work.spare[count] = work.entry_of_row[row]
            weight += data.w[row]
            count += 1
    tied = False
    for i in range(count - 1):
        tied |= not is_gap(entries, i)
    if not tied or (data.n_classes and data.equal_weights):
        return entries, weight
    _shell_sort(work.spare[:count])
    return work.spare[:count], weight


@kernel
def _shell_sort(entries: np.ndarray) -> None:
    """Sort by rank with the gaps ..., 13, 4, 1. No other sort leaves ties as R has them."""
    gap = 1
    while gap <= len(entries) // 9:
        gap = 3 * gap + 1
    while gap:
        for i in range(gap, len(entries)):
            entry, place = entries[i], i
            while place >= gap and entries[place - gap] >> ROW_BITS > entry >> ROW_BITS:
                entries[place] = entries[place - gap]
                place -= gap
            entries[place] = entry
        gap //= 3


@kernel
def _exact_cut(
    data: Data,
    limits: Limits,
    work: Work,
    entries: np.ndarray,
    span: Span,
    below: int,
    weight: float,
) -> tuple[float, int]:
    """The least score in R's arithmetic, and the position of that cut's last left row."""
    if weight < _LEAST_WEIGHT:
        return math.inf, 0
    w_left, s_left, total, squares = _first_sums(data, work, entries, below)
    first, left, right = span.first, work.left, work.right
    best, at = math.inf, first
    for i in range(first, span.end):
        if i > first:
            row = entries[i] & ROW_MASK
            # R's defect: it adds the weight of the i-th row of the data, not of this row.
            w_left += data.w[work.sample[i]]
            s_left += data.w[row] * data.y[row]
            left[data.classes[row]] += data.w[row]
            right[data.classes[row]] -= data.w[row]
        if not is_gap(entries, i):
            continue
        w_right = weight - w_left
        if not data.n_classes:
            score = squares_score(squares, total, s_left, w_left, w_right)
        elif not limits.gini:
            score = deviance_score(left, right, w_left, w_right, data.xlogx)
        elif i == first:
            # R's defect: the first candidate's score is no impurity at all.
            score = 2 * w_right * purity(right, w_right)
        else:
            score = 2 * (weight - w_left * purity(left, w_left) - w_right * purity(right, w_right))
        if i == first or score < best:
            best, at = score, i
    return best, at


@kernel
def _first_sums(
    data: Data, work: Work, entries: np.ndarray, below: int
) -> tuple[float, float, float, float]:
    """The left weight and sum at the first candidate, and the whole sum and sum of squares."""
    for k in range(len(work.left)):
        work.left[k] = work.right[k] = 0.0
    w_left = s_left = total = squares = np.float64(0)
    for i in range(len(entries)):
        row = entries[i] & ROW_MASK
        total += data.w[row] * data.y[row]
        squares += data.w[row] * data.y[row] * data.y[row]
        if i < below:
            w_left, s_left = w_left + data.w[row], total
            work.left[data.classes[row]] += data.w[row]
        else:
            work.right[data.classes[row]] += data.w[row]
    return w_left, s_left, total, squares
