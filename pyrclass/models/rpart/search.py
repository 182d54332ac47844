"""The search for a node's primary split and its competitors."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from pyrclass.core.buffers import clear
from pyrclass.core.jit import kernel
from pyrclass.models.rpart.criteria import (
    improvement,
    move,
    score,
    side_of_first,
    start_groups,
)
from pyrclass.models.rpart.layout import (
    INFORMATION,
    POISSON,
    UNDECIDED,
    Lists,
    Predictors,
    Rows,
    Rule,
    Scratch,
)
from pyrclass.models.rpart.leaps import SHORTEST, leap, probe
from pyrclass.models.rpart.ranking import count_present, insert, midpoint, next_cut, rises
from pyrclass.models.rpart.screening import screen
from pyrclass.models.rpart.subsets import best_subset
from pyrclass.trees.ordering import select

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
    size, shared, shared_start = 0, False, (0.0, 0.0)
    for j in range(len(predictors.levels)):
        prospect, ncat = scratch.prospects[j], predictors.levels[j]
        if prospect["most"] < bar or scratch.stop[0]:
            continue
        values = predictors.x[j]
        own = lists.entries[predictors.list_of[j]][node["start"] : node["end"]]
        usable = _count_usable(values, own, predictors.positive, rule, lists.spare)
        entries = (lists.spare if rule.has_zeros else own)[:usable]
        # Factors without gaps all list the same rows in the same order, and counts have no order.
        whole, cut = (ncat > 0 or rule.counted) and count_present(values, own) == len(own), 0.0
        if whole and shared:
            mean, to_beat = shared_start
            _copy(scratch.groups[2], scratch.groups[1])
            clear(scratch.groups[0])
        else:
            mean, to_beat = start_groups(entries, rows, rule, scratch.groups)
        if whole:
            shared, shared_start = True, (mean, to_beat)
            _copy(scratch.groups[1], scratch.groups[2])
        if ncat:
            sides = scratch.choices[predictors.offsets[j] : predictors.offsets[j + 1]]
            best = best_subset(
                predictors.codes[j], entries, rows, rule, mean, to_beat, scratch, sides
            )
        else:
            rival = ranked[size - 1]["improve"] if rule.rivals and size == rule.room else 0.0
            enough = to_beat + rival * predictors.costs[j] / (1 + (rule.criterion == POISSON))
            best, position, ncat = _best_cut(
                values, entries, rows, rule, mean, to_beat, enough, prospect, scratch
            )
            cut = midpoint(values, entries, position)
        gain = improvement(best, to_beat, node["risk"], rule.criterion)
        if gain > tally["largest"]:
            tally["largest"] = gain
        if gain > tally["largest"] * NEGLIGIBLE:
            gain /= predictors.costs[j]
            size = insert(ranked, size, rule.room, j, ncat, len(entries), cut, gain, 0.0)
    return size


@kernel(inline=True)
def _copy(source: np.ndarray, target: np.ndarray) -> None:
    for position in range(len(source)):
        target[position] = source[position]


@kernel
def _count_usable(
    values: np.ndarray, entries: np.ndarray, positive: np.ndarray, rule: Rule, spare: np.ndarray
) -> int:
    """Count the rows that have the predictor and a weight. With zero weights, `spare` gets them."""
    present = count_present(values, entries)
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
    clear(leaders)
    for j in range(len(predictors.levels)):
        prospect, ncat = scratch.prospects[j], predictors.levels[j]
        values = predictors.x[j]
        own = lists.entries[predictors.list_of[j]][node["start"] : node["end"]]
        usable = _count_usable(values, own, predictors.positive, rule, lists.spare)
        entries = (lists.spare if rule.has_zeros else own)[:usable]
        enough = usable >= 2 * edge and not scratch.stop[0]
        possible = enough and (ncat > 1 if ncat else rises(values, entries, 0, usable))
        prospect["low"], prospect["high"] = edge, usable - edge
        prospect["most"] = math.inf if possible else -1.0
        if possible and rule.screened and not _takes_logs(rule) and not ncat:
            bar, missing = leaders[rule.room - 1], own[count_present(values, own) :]
            bar = screen(
                values, entries, missing, rows, rule, node, counts, scratch.groups, bar, prospect
            )
            if rule.rivals:
                _raise_leaders(leaders, bar)
    return leaders[rule.room - 1]


@kernel(inline=True)
def _takes_logs(rule: Rule) -> bool:
    return rule.criterion == INFORMATION or rule.criterion == POISSON


@kernel(inline=True)
def _raise_leaders(leaders: np.ndarray, reached: float) -> None:
    for place in range(len(leaders)):
        if reached > leaders[place]:
            reached, leaders[place] = leaders[place], reached


@kernel
def _best_cut(
    values: np.ndarray,
    entries: np.ndarray,
    rows: Rows,
    rule: Rule,
    mean: float,
    to_beat: float,
    enough: float,
    prospect: Any,
    scratch: Scratch,
) -> tuple[float, int, int]:
    """The best score, the position after its cut, and the side of the lower values.

    A score of no more than `enough` need not be the best.
    """
    best, best_position, side, moved = to_beat, 1, UNDECIDED, 0
    groups, marks, last = scratch.groups, scratch.marks, prospect["high"]
    next_leap, probed = 0 if rule.screened and _takes_logs(rule) else last, False
    position = next_cut(values, entries, prospect["low"], last + 1)
    while position <= last and not scratch.stop[0]:
        move(entries[moved:position], rows, rule, mean, groups[0], groups[1])
        moved = position
        candidate = score(groups, rows.split_factors, rule.criterion)
        if candidate > best:
            best, best_position = candidate, position
            side = side_of_first(groups, rows.split_factors, rule.criterion)
        ahead = position + 4 * SHORTEST
        if next_leap <= position and ahead < last and rises(values, entries, position + 1, ahead):
            if best > enough and not probed:
                enough = probe(values, entries[:last], position, rows, rule, groups, marks)
                probed = True
            moved = leap(entries[:last], position, rows, rule, groups, marks, max(best, enough))
            next_leap = moved + 2 * SHORTEST
        position = next_cut(values, entries, moved + 1, last + 1)
    if rule.minbucket == 0:
        # R also scores a cut with nothing above it, and an infinite score blocks all splits.
        move(entries[moved:], rows, rule, mean, groups[0], groups[1])
        if score(groups, rows.split_factors, rule.criterion) == math.inf:
            best = math.inf
    return best, best_position, side
