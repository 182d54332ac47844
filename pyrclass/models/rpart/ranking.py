"""A node's ranked list of splits."""

from __future__ import annotations

import numpy as np

from pyrclass.core.jit import kernel


@kernel
def insert(
    ranked: np.ndarray,
    size: int,
    room: int,
    variable: int,
    ncat: int,
    count: int,
    cut: float,
    improve: float,
    adj: float,
) -> int:
    """Add a split behind its equals, if it is among the best `room`, and return the new size."""
    place = size
    while place > 0 and improve > ranked[place - 1]["improve"]:
        place -= 1
    if place >= room:
        return size
    if place == 0 and size == room == 2:
        # R's list loses both its entries here.
        size = 0
    size = min(size + 1, room)
    for later in range(size - 1, place, -1):
        ranked[later] = ranked[later - 1]
    split = ranked[place]
    split["variable"], split["ncat"], split["offset"], split["count"] = variable, ncat, 0, count
    split["cut"], split["improve"], split["adj"] = cut, improve, adj
    return size


@kernel
def keep_sides(
    ranked: np.ndarray, choices: np.ndarray, offsets: np.ndarray, directions: np.ndarray, used: int
) -> int:
    """Copy the sides of the factors among `ranked` to the tree, and return how many are in use."""
    for split in ranked:
        if split["ncat"] > 1:
            split["offset"] = used
            for level in range(split["ncat"]):
                directions[used + level] = choices[offsets[split["variable"]] + level]
            used += split["ncat"]
    return used


@kernel(inline=True)
def count_present(values: np.ndarray, entries: np.ndarray) -> int:
    """How many rows of a predictor's list come before those that lack its value."""
    present, missing = 0, len(entries)
    middle = missing - 1
    while present < missing:
        if values[entries[middle]] == values[entries[middle]]:
            present = middle + 1
        else:
            missing = middle
        middle = (present + missing) // 2
    return present


@kernel(inline=True)
def rises(values: np.ndarray, entries: np.ndarray, start: int, end: int) -> bool:
    """Whether a cut lies before any position from `start` up to, not including, `end`."""
    return values[entries[max(start - 1, 0)]] != values[entries[end - 1]]


@kernel(inline=True)
def next_cut(values: np.ndarray, entries: np.ndarray, start: int, end: int) -> int:
    """The first position from `start` on with a cut before it, or at least `end` if none has."""
    stride = 1
    while start < end and stride:
        if rises(values, entries, start, min(start + stride, end)):
            stride //= 2
        else:
            start, stride = start + stride, 2 * stride
    return start


@kernel(inline=True)
def midpoint(values: np.ndarray, entries: np.ndarray, position: int) -> float:
    """The cut just before `position`."""
    return (values[entries[position - 1]] + values[entries[position]]) / 2
