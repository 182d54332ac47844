"""The best division of a factor's levels. Bit j of a mask stands for the level numbered j + 1."""

from __future__ import annotations

import math

import numpy as np

from pyrclass.core.jit import kernel
from pyrclass.models.tree.scores import deviance_score, purity, row_deviance, squares_score, xlogx
from pyrclass.models.tree.workspace import ORDERED, Data, Limits, Node, Offers, Work

# The weight, the sum and the sum of squares of the node's rows that have a level.
Totals = tuple[float, float, float]


@kernel
def offer_levels(
    data: Data, limits: Limits, work: Work, node: Node, offers: Offers, predictor: int
) -> None:
    totals, kept = _tabulate(data, work, node, predictor)
    count, everything = 0, 0
    for level in range(1, data.level_counts[predictor] + 1):
        if work.by_level[level, -1] > 0:
            work.present[count] = level
            everything |= 1 << (level - 1)
            count += 1
    present = work.present[:count]
    if count < 2:
        best, mask = math.inf, 0
    elif count == 2:
        best, mask = _score_pair(data, limits, work, totals), 1 << (present[0] - 1)
    elif data.kinds[predictor] == ORDERED or data.n_classes <= 2:
        _fill_keys(data, work, present, data.kinds[predictor] == ORDERED)
        best, mask = _best_key_cut(data, limits, work, present, totals)
    else:
        best, mask = _best_subset(data, limits, work, present, totals)
    offers.scores[predictor] = best + kept
    offers.lower[predictor], offers.upper[predictor] = mask, everything - mask
    offers.crowded[predictor] = False


@kernel
def _tabulate(data: Data, work: Work, node: Node, predictor: int) -> tuple[Totals, float]:
    """Fill `by_level`. It also gives the deviance that the rows without a level keep."""
    levels, table, last = data.levels[data.slots[predictor]], work.by_level, len(work.left)
    for level in range(data.level_counts[predictor] + 1):
        for k in range(last + 1):
            table[level, k] = 0.0
    weight = total = squares = kept = 0.0
    for entry in work.rows[node.start : node.end]:
        row = np.uint32(entry)
        level, w = levels[row], 1.0 if data.unit_weights else data.w[row]
        if not level:
            kept += row_deviance(data, work, node, entry)
            continue
        weight += w
        table[level, last] += w
        if data.n_classes:
            table[level, data.classes[row]] += w
        else:
            table[level, 0] += w * data.y[row]
            total += w * data.y[row]
            squares += w * data.y[row] * data.y[row]
    return (weight, total, squares), kept


@kernel
def _score_pair(data: Data, limits: Limits, work: Work, totals: Totals) -> float:
    """R has other arithmetic for a factor with two levels in the node."""
    one, other = work.by_level[work.present[0]], work.by_level[work.present[1]]
    if min(one[-1], other[-1]) < limits.mincut:
        return math.inf
    if not data.n_classes:
        return totals[2] - (one[0] * one[0] / one[-1] + other[0] * other[0] / other[-1])
    score = 0.0
    for side in range(2):
        sums = work.by_level[work.present[side]]
        if limits.gini:
            score += sums[-1] * (1 - purity(sums[:-1], sums[-1]))
            continue
        for k in range(data.n_classes):
            score -= xlogx(sums[k], data.xlogx)
        score += xlogx(sums[-1], data.xlogx)
    return 2 * score


@kernel(inline=True)
def _fill_keys(data: Data, work: Work, present: np.ndarray, ordered: bool) -> None:
    """A level's key is its number, its mean response, or its share of the second class."""
    for j in range(len(present)):
        sums = work.by_level[present[j]]
        work.keys[j] = j if ordered else sums[len(work.left) - 1] / sums[-1]


@kernel
def _best_key_cut(
    data: Data, limits: Limits, work: Work, present: np.ndarray, totals: Totals
) -> tuple[float, int]:
    best, best_mask, passed = math.inf, 0, -math.inf
    for _ in range(len(present) - 1):
        key, mask = math.inf, 0
        for j in range(len(present)):
            if passed < work.keys[j] < key:
                key = work.keys[j]
        for j in range(len(present)):
            if work.keys[j] <= key:
                mask |= 1 << (present[j] - 1)
        passed = key
        w_left, w_right = _add_sides(work, present, mask)
        score = _score_sides(data, limits, work, totals, w_left, w_right)
        if score < best:
            best, best_mask = score, mask
    return best, best_mask


@kernel
def _best_subset(
    data: Data, limits: Limits, work: Work, present: np.ndarray, totals: Totals
) -> tuple[float, int]:
    """Try all subsets that hold the first level, with the others as the bits of a counter."""
    best, best_mask, mask = math.inf, 0, 1 << (present[0] - 1)
    w_left, w_right = _add_sides(work, present, mask)
    for _ in range((1 << (len(present) - 1)) - 1):
        score = _score_sides(data, limits, work, totals, w_left, w_right)
        if score < best:
            best, best_mask = score, mask
        for level in present[1:]:
            mask ^= 1 << (level - 1)
            joins = (mask >> (level - 1)) & 1
            # Whole numbers add up exactly in any order, so only the levels that move matter.
            moved = _move(work, level, 2.0 * joins - 1)
            w_left, w_right = w_left + moved, w_right - moved
            if joins:
                break
        if not data.unit_weights:
            w_left, w_right = _add_sides(work, present, mask)
        if work.stop[0]:
            break
    return best, best_mask


@kernel(inline=True)
def _move(work: Work, level: int, sign: float) -> float:
    """Move a level to the left, or with the sign -1 to the right, and give the weight moved."""
    for k in range(len(work.left)):
        work.left[k] += sign * work.by_level[level, k]
        work.right[k] -= sign * work.by_level[level, k]
    return sign * work.by_level[level, -1]


@kernel
def _add_sides(work: Work, present: np.ndarray, mask: int) -> tuple[float, float]:
    """Fill `left` and `right` in level order, and give the weights of the two sides."""
    for k in range(len(work.left)):
        work.left[k] = work.right[k] = 0.0
    w_left = w_right = 0.0
    for level in present:
        if (mask >> (level - 1)) & 1:
            side, w_left = work.left, w_left + work.by_level[level, -1]
        else:
            side, w_right = work.right, w_right + work.by_level[level, -1]
        for k in range(len(side)):
            side[k] += work.by_level[level, k]
    return w_left, w_right


@kernel(inline=True)
def _score_sides(
    data: Data, limits: Limits, work: Work, totals: Totals, w_left: float, w_right: float
) -> float:
    left, right = work.left, work.right
    if min(w_left, w_right) < limits.mincut:
        return math.inf
    if not data.n_classes:
        return squares_score(totals[2], totals[1], left[0], w_left, w_right)
    if not limits.gini:
        return deviance_score(left, right, w_left, w_right, data.xlogx)
    score = totals[0]
    for k in range(data.n_classes):
        score -= left[k] * left[k] / w_left + right[k] * right[k] / w_right
    return 2 * score
