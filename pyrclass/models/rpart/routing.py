"""Sending rows down a split, while growing and when predicting."""

from __future__ import annotations

from typing import Any

import numpy as np

from pyrclass.core.jit import kernel
from pyrclass.models.rpart.layout import STOPPED, UNDECIDED
from pyrclass.models.rpart.ranking import count_present


@kernel(inline=True)
def side_of(split: Any, directions: np.ndarray, value: float) -> int:
    if split["ncat"] <= 1:
        # A missing value fails both comparisons.
        return split["ncat"] * (int(value < split["cut"]) - int(value >= split["cut"]))
    if value != value:
        return UNDECIDED
    return int(np.int64(directions[split["offset"] + int(value) - 1]))


@kernel(inline=True)
def _first_decision(
    surrogates: np.ndarray, directions: np.ndarray, x: np.ndarray, row: Any, fallback: Any
) -> tuple[int, int]:
    """The side that the first surrogate able to decide gives and its place, or else -1 for that."""
    for place in range(len(surrogates)):
        split = surrogates[place]
        side = side_of(split, directions, x[split["variable"], row])
        if side != UNDECIDED:
            return side, place
    return fallback, -1


@kernel(inline=True)
def label_by_cut(entries: np.ndarray, split: Any, values: np.ndarray, side: np.ndarray) -> int:
    """As `label`, from the predictor's sorted list, which spares fetching each row's value."""
    present = count_present(values, entries)
    below, above = 0, present
    while below < above:
        middle = (below + above) // 2
        if values[entries[middle]] < split["cut"]:
            below = middle + 1
        else:
            above = middle
    _mark(entries[:below], side, split["ncat"])
    _mark(entries[below:present], side, -split["ncat"])
    _mark(entries[present:], side, UNDECIDED)
    return len(entries) - present


@kernel
def _mark(entries: np.ndarray, side: np.ndarray, decision: int) -> None:
    for row in entries:
        side[row] = decision


@kernel
def label(
    entries: np.ndarray, split: Any, directions: np.ndarray, x: np.ndarray, side: np.ndarray
) -> int:
    """Set each row's side by the primary split, and count the rows that it leaves undecided."""
    values, undecided = x[split["variable"]], 0
    for row in entries:
        decision = side_of(split, directions, values[row])
        side[row] = decision
        undecided += int(decision == UNDECIDED)
    return undecided


@kernel
def label_the_rest(
    entries: np.ndarray,
    primary: int,
    surrogates: np.ndarray,
    directions: np.ndarray,
    x: np.ndarray,
    side: np.ndarray,
    fallback: int,
    training: bool,
) -> None:
    """A training row whose level has no side stays, while a held-out one counts as missing."""
    for row in entries:
        if side[row] == UNDECIDED and (not training or x[primary, row] != x[primary, row]):
            side[row], place = _first_decision(surrogates, directions, x, row, fallback)
            if training and place >= 0:
                surrogates[place]["count"] += 1


@kernel
def descend(
    x: np.ndarray,
    start: int,
    steps: np.ndarray,
    splits: np.ndarray,
    directions: np.ndarray,
    moving: np.ndarray,
    out: np.ndarray,
) -> None:
    """The node in which each row from `start` on ends, plus `STOPPED`. The root must have a split.

    As many rows as `moving` holds take each step together, so that their loads overlap.
    """
    for first in range(0, len(out), len(moving)):
        count = min(len(moving), len(out) - first)
        for place in range(count):
            moving[place], out[first + place] = first + place, 0
        while count:
            for position in moving[:count]:
                row, step = start + np.int64(position), steps[out[position]]
                side = side_of(step, directions, x[step["variable"], row])
                if side == UNDECIDED:
                    surrogates = splits[step["first_surrogate"] : step["end"]]
                    fallback = np.int64(step["fallback"])
                    side = _first_decision(surrogates, directions, x, row, fallback)[0]
                out[position] = step["next"][side + 1]
            before, count = count, 0
            for position in moving[:before]:
                moving[count] = position
                count += int(out[position] < STOPPED)
