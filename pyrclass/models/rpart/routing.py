"""Sending rows down a split, while growing and when predicting."""

from __future__ import annotations

from typing import Any

import numpy as np

from pyrclass.core.jit import kernel
from pyrclass.models.rpart.layout import LEFT, UNDECIDED
from pyrclass.trees.ordering import ROW_MASK


@kernel(inline=True)
def side_of(split: Any, directions: np.ndarray, value: float) -> int:
    if value != value:
        return UNDECIDED
    if split["ncat"] > 1:
        return int(np.int64(directions[split["offset"] + int(value) - 1]))
    return split["ncat"] * (2 * int(value < split["cut"]) - 1)


@kernel(inline=True)
def _first_decision(
    surrogates: np.ndarray, directions: np.ndarray, x: np.ndarray, row: int, fallback: int
) -> tuple[int, int]:
    """The side that the first surrogate able to decide gives and its place, or else -1 for that."""
    for place in range(len(surrogates)):
        split = surrogates[place]
        side = side_of(split, directions, x[split["variable"], row])
        if side != UNDECIDED:
            return side, place
    return fallback, -1


@kernel
def label(
    entries: np.ndarray, split: Any, directions: np.ndarray, x: np.ndarray, side: np.ndarray
) -> int:
    """Set each row's side by the primary split, and count the rows that it leaves undecided."""
    values, undecided = x[split["variable"]], 0
    for entry in entries:
        decision = side_of(split, directions, values[entry & ROW_MASK])
        side[entry & ROW_MASK] = decision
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
    for entry in entries:
        row = entry & ROW_MASK
        if side[row] == UNDECIDED and (not training or x[primary, row] != x[primary, row]):
            side[row], place = _first_decision(surrogates, directions, x, row, fallback)
            if training and place >= 0:
                surrogates[place]["count"] += 1


@kernel
def descend(
    x: np.ndarray,
    start: int,
    primaries: np.ndarray,
    links: np.ndarray,
    splits: np.ndarray,
    directions: np.ndarray,
    out: np.ndarray,
) -> None:
    """The node in which each row from `start` on ends.

    A row of `links` holds a node's right child (0 for a leaf), where its surrogates start and end
    in `splits`, and the side for a row that none of them decides.
    """
    for position in range(len(out)):
        row, node = start + position, 0
        while links[node, 0]:
            split = primaries[node]
            side = side_of(split, directions, x[split["variable"], row])
            if side == UNDECIDED:
                surrogates = splits[links[node, 1] : links[node, 2]]
                side = _first_decision(surrogates, directions, x, row, links[node, 3])[0]
                if side == UNDECIDED:
                    break
            node = node + 1 if side == LEFT else links[node, 0]
        out[position] = node
