"""Growing one tree, depth first."""

from __future__ import annotations

import math

import numpy as np

from pyrclass.core.jit import kernel
from pyrclass.models.tree.factor_splits import offer_levels
from pyrclass.models.tree.numeric_splits import offer_cut
from pyrclass.models.tree.scores import purity
from pyrclass.models.tree.workspace import (
    EMPTY_SIDE,
    FIRST_UNSPLITTABLE,
    GROWN,
    LEAF,
    NUMERIC,
    TOO_DEEP,
    Data,
    Limits,
    Node,
    Offers,
    Output,
    Work,
)
from pyrclass.trees.ordering import divide, select

# A running sum of n terms is off by at most n roundings of its size. This is 16 roundings.
_ROUNDING = 2.0**-49
_NEGLIGIBLE = 1e-6


@kernel
def select_entries(entries: np.ndarray, wanted: np.ndarray, out: np.ndarray) -> None:
    for slot in range(len(entries)):
        select(entries[slot], wanted, out[slot])


@kernel
def grow(
    data: Data, limits: Limits, work: Work, offers: Offers, out: Output, stack: np.ndarray
) -> tuple[int, int]:
    """The number of nodes, and how growing ended.

    A row of `stack` is a waiting node's number, start and end, and the position of its parent.
    """
    _push(stack[0], 1, 0, len(work.rows), -1)
    waiting, count = 1, 0
    while waiting and not work.stop[0]:
        waiting -= 1
        number, start, end, parent = stack[waiting]
        at, count = count, count + 1
        out.numbers[at], out.var[at], out.cuts[at] = number, LEAF, math.nan
        out.masks[at, 0] = out.masks[at, 1] = 0
        node = _describe(data, limits, work, out, at, parent, start, end)
        if out.n[at] < limits.minsize or number > limits.last_split:
            continue
        if node.target <= _NEGLIGIBLE * out.dev[0]:
            continue
        predictor = _choose(data, limits, work, node, offers)
        if predictor == LEAF:
            continue
        out.var[at] = predictor
        middle, last = _split(data, work, node, offers, out, at)
        if math.isnan(offers.scores[predictor]) or not _both_weigh(data, work, start, middle, last):
            return count, EMPTY_SIDE
        if number >= FIRST_UNSPLITTABLE:
            return count, TOO_DEEP
        _push(stack[waiting], 2 * number + 1, middle, last, at)
        _push(stack[waiting + 1], 2 * number, start, middle, at)
        waiting += 2
    return count, GROWN


@kernel(inline=True)
def _push(slot: np.ndarray, number: int, start: int, end: int, parent: int) -> None:
    slot[0], slot[1], slot[2], slot[3] = number, start, end, parent


@kernel(inline=True)
def _both_weigh(data: Data, work: Work, start: int, middle: int, last: int) -> bool:
    """Whether each child has a row with some weight."""
    left, right = start, middle
    while left < middle and not data.w[work.rows[left]]:
        left += 1
    while right < last and not data.w[work.rows[right]]:
        right += 1
    return left < middle and right < last


@kernel
def _describe(
    data: Data, limits: Limits, work: Work, out: Output, at: int, parent: int, start: int, end: int
) -> Node:
    """Store the node's weight, fit and deviance, and work out what a split must beat."""
    rows = work.rows[start:end]
    for row in rows:
        out.where[row] = at
    if data.n_classes:
        weight, dev = _fit_classes(data, work, rows, out.yprob[at])
        out.yval[at] = _label(data, work, parent)
        size = 4 * weight * math.log(weight + 2)
    else:
        weight, out.yval[at], dev, size = _fit_mean(data, rows)
    out.n[at], out.dev[at] = weight, dev
    target = dev - limits.mindev * out.dev[0]
    if limits.gini:
        target = 2 * weight * (1 - purity(out.yprob[at], 1.0))
    margin = _ROUNDING * (len(rows) + data.n_classes) * size
    return Node(start, end, out.yval[at], dev, target, margin)


@kernel
def _fit_classes(
    data: Data, work: Work, rows: np.ndarray, shares: np.ndarray
) -> tuple[float, float]:
    for k in range(data.n_classes):
        work.class_weights[k] = 0.0
    weight = dev = 0.0
    for row in rows:
        weight += data.w[row]
        work.class_weights[data.classes[row]] += data.w[row]
    for k in range(data.n_classes):
        shares[k] = work.class_weights[k] / weight
        work.log_shares[k] = math.log(shares[k]) if shares[k] > 0 else -math.inf
    for row in rows:
        dev += data.w[row] * work.log_shares[data.classes[row]]
    return weight, -2 * dev


@kernel(inline=True)
def _label(data: Data, work: Work, parent: int) -> int:
    """R breaks a tie with the class of the data row that has the parent's position in the frame."""
    label = 0
    for k in range(1, data.n_classes):
        if work.class_weights[k] > work.class_weights[label]:
            label = k
    if 0 <= parent < len(work.sample):
        favoured = np.int64(data.classes[work.sample[parent]])
        if work.class_weights[favoured] == work.class_weights[label]:
            return int(favoured)
    return label


@kernel
def _fit_mean(data: Data, rows: np.ndarray) -> tuple[float, float, float, float]:
    """The weight, mean and deviance, and a bound on the terms of any score."""
    weight = total = dev = largest = absolute = 0.0
    for row in rows:
        weight += data.w[row]
        total += data.w[row] * data.y[row]
        largest, absolute = max(largest, abs(data.y[row])), absolute + abs(data.y[row])
    mean = total / weight
    for row in rows:
        dev += data.w[row] * (data.y[row] - mean) * (data.y[row] - mean)
    return weight, mean, dev, largest * absolute


@kernel
def _choose(data: Data, limits: Limits, work: Work, node: Node, offers: Offers) -> int:
    """The first predictor with the least score below the target, or `LEAF`."""
    exact = limits.gini or not data.unit_weights
    least, undefined = node.target, False
    for predictor in range(len(data.kinds)):
        if work.stop[0]:
            return LEAF
        if data.kinds[predictor] == NUMERIC:
            offer_cut(data, limits, work, node, offers, predictor, least + node.margin, exact)
        else:
            offer_levels(data, limits, work, node, offers, predictor)
        undefined |= math.isnan(offers.scores[predictor])
        if offers.scores[predictor] < least:
            least = offers.scores[predictor]
    bar = math.inf if undefined else least + node.margin
    again = not exact and _is_close(offers, node.target, bar)
    chosen, least = LEAF, node.target
    for predictor in range(len(data.kinds)):
        if offers.scores[predictor] > bar or work.stop[0]:
            continue
        if again and data.kinds[predictor] == NUMERIC:
            offer_cut(data, limits, work, node, offers, predictor, bar, again)
        # In R, a NaN (from a side without weight) displaces any offer, and yields to the next.
        score = offers.scores[predictor]
        if not (score >= least or score >= node.target):
            chosen, least = predictor, score
    return chosen


@kernel(inline=True)
def _is_close(offers: Offers, target: float, bar: float) -> bool:
    """Whether several cuts, or a cut and the target, are so close that rounding may decide."""
    contenders = int(target <= bar)
    for predictor in range(len(offers.scores)):
        if offers.scores[predictor] <= bar:
            contenders += 1 + int(offers.crowded[predictor])
    return contenders > 1


@kernel
def _split(
    data: Data, work: Work, node: Node, offers: Offers, out: Output, at: int
) -> tuple[int, int]:
    """Store the split and divide the lists. It gives the ends of the left and the right child.

    The rows that lack the predictor stay behind both.
    """
    predictor, rows = out.var[at], work.rows[node.start : node.end]
    lower, upper = offers.lower[predictor], offers.upper[predictor]
    if data.kinds[predictor] == NUMERIC:
        values = data.columns[predictor]
        cut = out.cuts[at] = 0.5 * (values[lower] + values[upper])
        for row in rows:
            work.goes_left[row], work.goes_right[row] = values[row] <= cut, values[row] > cut
    else:
        out.masks[at, 0], out.masks[at, 1] = lower, upper
        for row in rows:
            level = np.int64(data.levels[data.slots[predictor], row])
            work.goes_left[row] = ((lower << 1) >> level) & 1
            work.goes_right[row] = (level != 0) & (work.goes_left[row] == 0)
    middle = divide(work.rows, node.start, node.end, work.goes_left, work.spare)
    last = divide(work.rows, middle, node.end, work.goes_right, work.spare)
    for slot in range(len(work.entries)):
        divide(work.entries[slot], node.start, node.end, work.goes_left, work.spare)
        if last < node.end:
            divide(work.entries[slot], middle, node.end, work.goes_right, work.spare)
    return middle, last
