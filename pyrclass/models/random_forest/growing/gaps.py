"""The sums on both sides of every gap of a predictor, in whatever order is cheapest.

A scan runs from the highest value down, so it can leave out the rows with the column's lowest
value, which in sparse data are most. A narrow range of ranks is binned, and a wide one sorted.

For the g-th gap from the top, `keys[MARKS, g]` gets the rank above it, and `gaps[:, g]`:

| Row | Value |
|---|---|
| `SIDE` | The weight on the right. |
| `OWN` | The right side's weighted sum of the response, or its sum of squared class totals. |
| `OTHER` | The left side's sum of squared class totals. |
"""

from __future__ import annotations

from typing import Any

import numpy as np

from pyrclass.core.jit import kernel
from pyrclass.models.random_forest.growing.sorting import MARKS, sort_keys
from pyrclass.models.random_forest.growing.workspace import (
    BINS_PER_ROW,
    OTHER,
    OWN,
    SIDE,
    Scan,
)
from pyrclass.trees.ordering import ROW_BITS, ROW_MASK


@kernel(inline=True)
def ranks_around(keys: np.ndarray, count: int, place: int) -> tuple[int, int]:
    """The ranks below and above the gap that has this `place` from the bottom, among `count`."""
    return keys[MARKS, count - place], keys[MARKS, count - place - 1]


@kernel(inline=True)
def _gather(ranks: np.ndarray, rows: np.ndarray, keys: np.ndarray) -> tuple[int, Any, Any]:
    """Keys for the rows, without those of rank 0 if they are many. Gives their number and range.

    Dropping is a pass of its own, so that the processor can fetch many ranks at once.
    """
    size, zeros, below, high = len(rows), 0, ROW_MASK, 0
    for i in range(size):
        keys[i] = ranks[rows[i]]
    for i in range(size):
        rank = keys[i]
        keys[i], lower = rank << ROW_BITS | i, (rank - 1) & ROW_MASK
        zeros += rank == 0
        below, high = lower if lower < below else below, rank if rank > high else high
    if 8 * zeros < size:
        return size, 0 if zeros else below + 1, high
    count = 0
    for i in range(size):
        key = keys[np.uint64(count)] = keys[i]
        count += key > ROW_MASK
    return count, below + 1, high


@kernel(inline=True)
def scan_mean_bins(scan: Scan, low: int, high: int) -> int:
    """Bins hold a weight and a weighted sum. Gives the number of bins in use."""
    _, keys, bins, gaps, _ = scan
    groups, side, total = 0, 0.0, 0.0
    for step in range(high - low + 1):
        cell, at = 2 * (high - low - step), np.uint64(groups)
        weight = bins[np.uint64(cell)]
        side, total = side + weight, total + bins[np.uint64(cell + 1)]
        gaps[SIDE, at], gaps[OWN, at], keys[MARKS, at] = side, total, high - step
        groups += weight > 0
    return groups


@kernel(inline=True)
def _scan_mean_keys(scan: Scan, row: int, count: int) -> int:
    items, keys, _, gaps, _ = scan
    groups, side, total, previous = 0, 0.0, 0.0, -1
    for step in range(count):
        key = keys[np.uint64(row), np.uint64(count - 1 - step)]
        rank, item = key >> ROW_BITS, items[key & ROW_MASK]
        groups += rank != previous
        side, total, previous = side + item["weight"], total + item["value"], rank
        at = np.uint64(groups - 1)
        gaps[SIDE, at], gaps[OWN, at], keys[MARKS, at] = side, total, rank
    return groups


@kernel(inline=True)
def mean_gaps(scan: Scan, ranks: np.ndarray, rows: np.ndarray) -> int:
    """The gaps for a numeric response, or for two classes as 0 and 1. Gives their number."""
    items, keys, bins, _, _ = scan
    count, low, high = _gather(ranks, rows, keys[0])
    if count == 0 or (count == len(rows) and low == high):
        return 0
    cells = 2 * (high - low + 1)
    if cells < BINS_PER_ROW * (count + 4):
        for cell in range(cells):
            bins[cell] = 0.0
        for i in range(count):
            key = keys[0, i]
            at, item = 2 * ((key >> ROW_BITS) - low) & ROW_MASK, items[key & ROW_MASK]
            bins[at] += item["weight"]
            bins[at + 1] += item["value"]
        groups = scan_mean_bins(scan, low, high)
    else:
        groups = _scan_mean_keys(scan, sort_keys(keys, count, low, high), count)
    keys[MARKS, groups] = 0
    return groups - (count == len(rows))


@kernel(inline=True)
def _scan_class_bins(scan: Scan, low: int, high: int, totals: np.ndarray, squares: float) -> int:
    _, keys, bins, gaps, _ = scan
    groups, width = 0, len(totals)
    # Each bin takes in the one above it, starting from an empty one beyond `high`.
    for step in range(high - low + 1):
        side = own = crossed = added = 0.0
        for k in range(width):
            at = (high - low - step) * width + k
            cell = bins[np.uint64(at)]
            right = bins[np.uint64(at)] = cell + bins[np.uint64(at + width)]
            side, added = side + right, added + cell
            own, crossed = own + right * right, crossed + right * totals[k]
        gap = np.uint64(groups)
        gaps[SIDE, gap], gaps[OWN, gap], gaps[OTHER, gap] = side, own, squares - 2 * crossed + own
        keys[MARKS, gap] = high - step
        groups += added > 0
    return groups


@kernel(inline=True)
def _scan_class_keys(scan: Scan, row: int, count: int, totals: np.ndarray, squares: float) -> int:
    items, keys, right, gaps, _ = scan
    groups, side, own, crossed, previous = 0, 0.0, 0.0, 0.0, -1
    for k in range(len(totals)):
        right[k] = 0.0
    for step in range(count):
        key = keys[np.uint64(row), np.uint64(count - 1 - step)]
        rank, item = key >> ROW_BITS, items[key & ROW_MASK]
        groups += rank != previous
        moved, slot, at, previous = item["weight"], item["slot"], np.uint64(groups - 1), rank
        own += moved * (2 * right[slot] + moved)
        right[slot] += moved
        side, crossed = side + moved, crossed + moved * totals[slot]
        gaps[SIDE, at], gaps[OWN, at], gaps[OTHER, at] = side, own, squares - 2 * crossed + own
        keys[MARKS, at] = rank
    return groups


@kernel(inline=True)
def class_gaps(
    scan: Scan, ranks: np.ndarray, rows: np.ndarray, totals: np.ndarray, squares: float
) -> int:
    """The gaps for any number of classes, whose `totals` have the sum of `squares`."""
    items, keys, bins, _, _ = scan
    count, low, high = _gather(ranks, rows, keys[0])
    if count == 0 or (count == len(rows) and low == high):
        return 0
    cells = (high - low + 2) * len(totals)
    if cells < BINS_PER_ROW * (count + 4):
        for cell in range(cells):
            bins[cell] = 0.0
        for i in range(count):
            key = keys[0, i]
            item = items[key & ROW_MASK]
            at = ((key >> ROW_BITS) - low) * len(totals) + item["slot"]
            bins[np.uint64(at)] += item["weight"]
        groups = _scan_class_bins(scan, low, high, totals, squares)
    else:
        row = sort_keys(keys, count, low, high)
        groups = _scan_class_keys(scan, row, count, totals, squares)
    keys[MARKS, groups] = 0
    return groups - (count == len(rows))
