"""The search for a node's primary split and its competitors."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from pyrclass.core.jit import kernel
from pyrclass.models.rpart.criteria import (
    fill,
    improvement,
    move,
    score,
    side_of_first,
    start_groups,
)
from pyrclass.models.rpart.layout import UNDECIDED, Lists, Predictors, Rows, Rule, Scratch
from pyrclass.models.rpart.ranking import count_present, insert, midpoint
from pyrclass.models.rpart.screening import screen
from pyrclass.models.rpart.subsets import best_subset
from pyrclass.trees.ordering import ROW_BITS, select

# An improvement counts only above this share of the largest that the whole call has seen.
NEGLIGIBLE = 1e-10


@kernel(inline=True)
def find_primaries(
    predictors: Predictors,
    rows: Rows,
    rule: Rule,
    lists: Lists,
    scratch: Scratch,
    node: Any,
    counts: np.ndarray,
    tally: Any,
    ranked: np.ndarray,
) -> int:
    """Rank the best split of each predictor, and count those that are kept."""
    bar = _screen_all(predictors, rows, rule, lists, scratch, node, counts)
    size, shared, shared_start = np.int64(0), False, (0.0, 0.0)
    for j in range(len(predictors.levels)):
        prospect, ncat = scratch.prospects[j], predictors.levels[j]
        if prospect["most"] < bar or scratch.stop[0]:
            continue
        own = lists.entries[j][node["start"] : node["end"]]
        usable = _count_usable(own, predictors.positive, rule, lists.spare)
        entries = (lists.spare if rule.has_zeros else own)[:usable]
        # Factors without gaps all list the same rows in the same order.
        whole, cut = ncat > 0 and count_present(own) == len(own), 0.0
        if whole and shared:
            mean, to_beat = shared_start
            _copy(scratch.groups[2], scratch.groups[1])
            fill(scratch.groups[0], 0.0)
        else:
            mean, to_beat = start_groups(entries, rows, rule, scratch.groups)
        if whole:
            shared, shared_start = True, (mean, to_beat)
            _copy(scratch.groups[1], scratch.groups[2])
        if ncat:
            sides = scratch.choices[predictors.offsets[j] : predictors.offsets[j + 1]]
            best = best_subset(entries, rows, rule, mean, to_beat, scratch, sides)
        else:
            best, position, ncat = _best_cut(
                entries, rows, rule, mean, to_beat, prospect, scratch.groups
            )
            cut = midpoint(predictors.x[j], entries, position)
        gain = improvement(best, to_beat, node["risk"], rule.criterion)
        if gain > tally["largest"]:
            tally["largest"] = gain
        if gain > tally["largest"] * NEGLIGIBLE:
            gain /= predictors.costs[j]
            size = insert(ranked, size, rule.room, j, ncat, len(entries), cut, gain, 0.0)
    return int(size)


@kernel(inline=True)
def _copy(source: np.ndarray, target: np.ndarray) -> None:
    for position in range(len(source)):
        target[position] = source[position]


@kernel
def _count_usable(entries: np.ndarray, positive: np.ndarray, rule: Rule, spare: np.ndarray) -> int:
    """Count the rows that have the predictor and a weight. With zero weights, `spare` gets them."""
    present = count_present(entries)
    return select(entries[:present], positive, spare) if rule.has_zeros else present


@kernel(inline=True)
def _screen_all(
    predictors: Predictors,
    rows: Rows,
    rule: Rule,
    lists: Lists,
    scratch: Scratch,
    node: Any,
    counts: np.ndarray,
) -> float:
    """Fill the prospects, and return the bar that a predictor must reach to be kept."""
    leaders, edge = scratch.leaders[: rule.room], max(rule.minbucket, 1)
    fill(leaders, 0.0)
    for j in range(len(predictors.levels)):
        prospect, ncat = scratch.prospects[j], predictors.levels[j]
        own = lists.entries[j][node["start"] : node["end"]]
        usable = _count_usable(own, predictors.positive, rule, lists.spare)
        entries = (lists.spare if rule.has_zeros else own)[:usable]
        prospect["low"], prospect["high"], prospect["most"] = edge, usable - edge, math.inf
        if usable < 2 * edge or ncat == 1 or scratch.stop[0] or not (ncat or _varies(entries)):
            prospect["most"] = -1.0
        elif rule.screened and not ncat:
            bar, missing = leaders[rule.room - 1], own[count_present(own) :]
            bar = screen(entries, missing, rows, rule, node, counts, scratch.groups, bar, prospect)
            if rule.rivals:
                _raise_leaders(leaders, bar)
    return leaders[rule.room - 1]


@kernel(inline=True)
def _varies(entries: np.ndarray) -> bool:
    return entries[0] >> ROW_BITS != entries[len(entries) - 1] >> ROW_BITS


@kernel(inline=True)
def _raise_leaders(leaders: np.ndarray, reached: float) -> None:
    for place in range(len(leaders)):
        if reached > leaders[place]:
            reached, leaders[place] = leaders[place], reached


@kernel
def _best_cut(
    entries: np.ndarray,
    rows: Rows,
    rule: Rule,
    mean: float,
    to_beat: float,
    prospect: Any,
    groups: np.ndarray,
) -> tuple[float, int, int]:
    """The best score, the position after its cut, and the side of the lower values."""
    best, best_position, side, moved = to_beat, 1, UNDECIDED, 0
    for position in range(prospect["low"], prospect["high"] + 1):
        if entries[position] >> ROW_BITS != entries[position - 1] >> ROW_BITS:
            move(entries[moved:position], rows, rule, mean, groups[0], groups[1])
            moved = position
            candidate = score(groups, rows.split_factors, rule.criterion)
            if candidate > best:
                best, best_position = candidate, position
                side = side_of_first(groups, rows.split_factors, rule.criterion)
    if rule.minbucket == 0:
        # R also scores a cut with nothing above it, and an infinite score blocks all splits.
        move(entries[moved:], rows, rule, mean, groups[0], groups[1])
        if score(groups, rows.split_factors, rule.criterion) == math.inf:
            best = math.inf
    return best, best_position, side
