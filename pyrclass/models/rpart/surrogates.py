"""The splits of other predictors that best imitate a node's primary split."""

from __future__ import annotations

from typing import Any

import numpy as np

from pyrclass.core.buffers import clear
from pyrclass.core.jit import kernel
from pyrclass.models.rpart.criteria import sum_over
from pyrclass.models.rpart.layout import (
    BLOCK,
    LEFT,
    RIGHT,
    UNDECIDED,
    Lists,
    Predictors,
    Rule,
    Scratch,
)
from pyrclass.models.rpart.ranking import count_present, insert, midpoint, rises

_LEAST_ADJ = 1e-10


@kernel(inline=True)
def find_surrogates(
    predictors: Predictors,
    w: np.ndarray,
    rule: Rule,
    lists: Lists,
    scratch: Scratch,
    node: Any,
    primary: int,
    ranked: np.ndarray,
) -> tuple[int, int]:
    """Rank the surrogates for `lists.side`. It returns their number and the heavier side."""
    start, end, side, weighted = node["start"], node["end"], lists.side, rule.weighted
    own = lists.entries[predictors.list_of[primary]][start:end]
    all_left, all_right = _weigh(own, side, w, weighted, False)
    size, room = 0, rule.maxsurrogate
    for j in range(len(predictors.levels)):
        entries = lists.entries[predictors.list_of[j]][start:end]
        values, ncat, cut = predictors.x[j], predictors.levels[j], 0.0
        present = count_present(values, entries)
        if j == primary or present < 4 or scratch.stop[0]:
            continue
        if ncat:
            sides = scratch.choices[predictors.offsets[j] : predictors.offsets[j + 1]]
            agreed, left, right = _imitate_by_levels(
                predictors.codes[j], entries[:present], side, w, weighted, scratch.by_level, sides
            )
        else:
            part = entries[:present] if weighted else entries[present:]
            left, right = _weigh(part, side, w, weighted, True)
            if not weighted:
                left, right = all_left - left, all_right - right
            scale = left + right if rule.surrogatestyle else all_left + all_right
            bar = ranked[room - 1]["improve"] * scale - 0.5 if size == room else 0.0
            agreed, position, ncat = _imitate_by_cut(
                values, entries[:present], side, w, weighted, left, right, bar
            )
            cut = midpoint(values, entries, position)
        if rule.surrogatestyle == 0:
            left, right = all_left, all_right
        if agreed > 0:
            agree, majority = agreed / (left + right), max(left, right) / (left + right)
            adj = (agree - majority) / (1 - majority) if majority < 1 else 0.0
            if adj > _LEAST_ADJ:
                size = insert(ranked, size, room, j, ncat, 0, cut, agree, adj)
    return size, int(all_right > all_left) - int(all_left > all_right)


@kernel(inline=True)
def _sent(side: np.ndarray, w: np.ndarray, weighted: bool, row: int) -> tuple[float, float]:
    """A row's weight on the left and on the right, without a branch on its side."""
    weight, lean = w[row] if weighted else 1.0, float(side[row])
    return weight * ((abs(lean) - lean) * 0.5), weight * ((abs(lean) + lean) * 0.5)


@kernel
def _weigh(
    entries: np.ndarray, side: np.ndarray, w: np.ndarray, weighted: bool, descending: bool
) -> tuple[float, float]:
    left, right = 0.0, 0.0
    for position in range(len(entries)):
        row = entries[len(entries) - 1 - position if descending else position]
        to_left, to_right = _sent(side, w, weighted, row)
        left, right = left + to_left, right + to_right
    return left, right


@kernel(inline=True)
def _second_counted(entries: np.ndarray, side: np.ndarray, w: np.ndarray, step: int) -> int:
    """The position of the second row with a side and a weight, from the start or from the end."""
    position, found = 0 if step > 0 else len(entries) - 1, 0
    while 0 <= position < len(entries):
        row = entries[position]
        found += int(side[row] != UNDECIDED and w[row] > 0)
        if found == 2:
            break
        position += step
    return position


@kernel
def _imitate_by_cut(
    values: np.ndarray,
    entries: np.ndarray,
    side: np.ndarray,
    w: np.ndarray,
    weighted: bool,
    left: float,
    right: float,
    bar: float,
) -> tuple[float, int, int]:
    """The agreeing weight (0 unless it beats the majority), its position and the lower side.

    An agreement of no more than `bar` need not be the best.
    """
    after, last = _second_counted(entries, side, w, 1), _second_counted(entries, side, w, -1)
    best, best_position, lower_side = max(left, right), 1, UNDECIDED
    left_below, right_below = 0.0, 0.0
    for start in range(0, last + 1, BLOCK):
        block = entries[start : min(start + BLOCK, last + 1)]
        if not weighted:
            # Sums of whole numbers are exact, so a block that cannot win is added at once.
            net = sum_over(block, side)
            crossed, straight = left + right_below, left_below + right
            most = max(crossed + (len(block) + net) / 2, straight + (len(block) - net) / 2)
            if most <= max(best, bar) or not rises(values, entries, start, start + len(block)):
                left, right = left + net, right - net
                continue
        for offset in range(len(block)):
            row, position = block[offset], start + offset
            crossed, straight = left + right_below, left_below + right
            if (
                max(crossed, straight) > best
                and position > after
                and rises(values, entries, position, position + 1)
            ):
                lower_side = RIGHT if crossed > best else LEFT
                best, best_position = crossed if crossed > best else straight, position
            to_left, to_right = _sent(side, w, weighted, row)
            left, left_below = left - to_left, left_below + to_left
            right, right_below = right - to_right, right_below + to_right
    return 0.0 if lower_side == UNDECIDED else best, best_position, lower_side


@kernel
def _imitate_by_levels(
    codes: np.ndarray,
    entries: np.ndarray,
    side: np.ndarray,
    w: np.ndarray,
    weighted: bool,
    table: np.ndarray,
    sides: np.ndarray,
) -> tuple[float, float, float]:
    """The agreeing weight, and the weights that the primary sends left and right."""
    for level in range(len(sides)):
        clear(table[level])
    for row in entries:
        weight = w[row] if weighted else 1.0
        if side[row] != UNDECIDED and weight > 0:
            level, column = codes[row], 1 if side[row] == RIGHT else 0
            table[level, column] += weight
            table[level, 2 + column] += 1
    left, right = 0.0, 0.0
    for level in range(len(sides)):
        left, right = left + table[level, 0], right + table[level, 1]
    agreed, agreeing, disagreeing = 0.0, 0.0, 0.0
    for level in range(len(sides)):
        totals = table[level]
        chosen = int(totals[0] < totals[1] or (totals[0] == totals[1] and not left > right))
        sides[level] = 2 * chosen - 1 if totals[2] + totals[3] else UNDECIDED
        agreed += totals[chosen]
        agreeing, disagreeing = agreeing + totals[2 + chosen], disagreeing + totals[3 - chosen]
    # R asks for two disagreeing rows, so it drops a factor that imitates the primary perfectly.
    return agreed if min(agreeing, disagreeing) >= 2 else 0.0, left, right
