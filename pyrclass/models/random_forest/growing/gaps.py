"""Scoring every gap of a predictor quickly, with sums in whatever order is cheapest.

A scan runs from the highest value down, so it can leave out the rows with the column's lowest
value, which in sparse data are most. For gap g it leaves the weight on the right in `sides[g]`,
the score times the weights of both sides in `scores[g]`, and the ranks above and below in
`marks[g]` and `marks[g + 1]`. A narrow range of ranks is binned, and a wide one sorted.
"""

from __future__ import annotations

import numpy as np

from pyrclass.core.jit import kernel
from pyrclass.models.random_forest.growing.sorting import sort_keys
from pyrclass.models.random_forest.growing.workspace import BINS_PER_ROW, Scan
from pyrclass.trees.ordering import ROW_BITS, ROW_MASK


@kernel(inline=True)
def _gather(ranks: np.ndarray, rows: np.ndarray, keys: np.ndarray) -> tuple[int, int, int]:
    """Keys for the rows, without those of rank 0 if they are many. Gives their number and range.

    Dropping is a pass of its own, so that the processor can fetch many ranks at once.
    """
    zeros, below, high = 0, np.int64(ROW_MASK), np.int64(0)
    for i in range(len(rows)):
        keys[i] = ranks[rows[i]]
    for i in range(len(rows)):
        rank = keys[i]
        keys[i] = rank << ROW_BITS | i
        zeros += rank == 0
        below, high = min(below, (rank - 1) & ROW_MASK), max(high, rank)
    if 8 * zeros < len(rows):
        return len(rows), 0 if zeros else int(below + 1), int(high)
    count = 0
    for i in range(len(rows)):
        key = keys[i]
        keys[np.uint64(count)] = key
        count += key > ROW_MASK
    return count, int(below + 1), int(high)


@kernel(inline=True)
def scan_mean_bins(scan: Scan, low: int, high: int, mean: float, scale: float) -> int:
    """Bins hold a weight and a weighted sum. Gives the number of bins in use."""
    groups, side, total = 0, 0.0, 0.0
    for place in range(high - low, -1, -1):
        weight = scan.bins[np.uint64(2 * place)]
        side += weight
        total += scan.bins[np.uint64(2 * place + 1)]
        excess, at = total - mean * side, np.uint64(groups)
        scan.sides[at], scan.scores[at], scan.marks[at] = side, scale * excess * excess, low + place
        groups += weight > 0
    return groups


@kernel(inline=True)
def _scan_mean_keys(scan: Scan, keys: np.ndarray, count: int, mean: float, scale: float) -> int:
    groups, side, total, previous = 0, 0.0, 0.0, np.int64(-1)
    for i in range(count - 1, -1, -1):
        key = keys[np.uint64(i)]
        rank, item = key >> ROW_BITS, key & ROW_MASK
        groups += rank != previous
        previous = rank
        side += scan.weight[item]
        total += scan.value[item]
        excess, at = total - mean * side, np.uint64(groups - 1)
        scan.sides[at], scan.scores[at], scan.marks[at] = side, scale * excess * excess, rank
    return groups


@kernel(inline=True)
def mean_gaps(scan: Scan, ranks: np.ndarray, rows: np.ndarray, mean: float, scale: float) -> int:
    """The gaps for a numeric response, or for two classes as 0 and 1. Gives their number."""
    keys = scan.keys[0]
    count, low, high = _gather(ranks, rows, keys)
    if count == 0 or (count == len(rows) and low == high):
        return 0
    if 2 * (high - low + 1) < BINS_PER_ROW * (count + 4):
        for place in range(2 * (high - low + 1)):
            scan.bins[place] = 0.0
        for i in range(count):
            at, item = 2 * ((keys[i] >> ROW_BITS) - low) & ROW_MASK, keys[i] & ROW_MASK
            scan.bins[at] += scan.weight[item]
            scan.bins[at + 1] += scan.value[item]
        groups = scan_mean_bins(scan, low, high, mean, scale)
    else:
        keys = scan.keys[sort_keys(scan.keys, scan.counters, count, low, high)]
        groups = _scan_mean_keys(scan, keys, count, mean, scale)
    scan.marks[groups] = 0
    return groups - (count == len(rows))


@kernel(inline=True)
def _scan_class_bins(
    scan: Scan, low: int, high: int, totals: np.ndarray, weight: float, squares: float
) -> int:
    groups, width, previous = 0, len(totals), 0.0
    # Each bin takes in the one above it, starting from an empty one beyond `high`.
    for place in range(high - low, -1, -1):
        side = own = crossed = 0.0
        for k in range(width):
            at = place * width + k
            right = scan.bins[np.uint64(at)] + scan.bins[np.uint64(at + width)]
            scan.bins[np.uint64(at)] = right
            side += right
            own += right * right
            crossed += right * totals[k]
        scan.scores[groups] = own * (weight - side) + (squares - 2 * crossed + own) * side
        scan.sides[groups], scan.marks[groups] = side, low + place
        groups += side > previous
        previous = side
    return groups


@kernel(inline=True)
def _scan_class_keys(
    scan: Scan, keys: np.ndarray, count: int, totals: np.ndarray, weight: float, squares: float
) -> int:
    groups, side, own, crossed, previous = 0, 0.0, 0.0, 0.0, np.int64(-1)
    right = scan.bins
    for k in range(len(totals)):
        right[k] = 0.0
    for i in range(count - 1, -1, -1):
        key = keys[np.uint64(i)]
        rank, item = key >> ROW_BITS, key & ROW_MASK
        groups += rank != previous
        previous = rank
        moved, slot, at = scan.weight[item], scan.slot[item], np.uint64(groups - 1)
        own += moved * (2 * right[slot] + moved)
        right[slot] += moved
        crossed += moved * totals[slot]
        side += moved
        scan.scores[at] = own * (weight - side) + (squares - 2 * crossed + own) * side
        scan.sides[at], scan.marks[at] = side, rank
    return groups


@kernel(inline=True)
def class_gaps(
    scan: Scan,
    ranks: np.ndarray,
    rows: np.ndarray,
    totals: np.ndarray,
    weight: float,
    squares: float,
) -> int:
    """The gaps for any number of classes, whose `totals` sum to `weight`."""
    keys, width = scan.keys[0], len(totals)
    count, low, high = _gather(ranks, rows, keys)
    if count == 0 or (count == len(rows) and low == high):
        return 0
    cells = (high - low + 2) * width
    if cells < BINS_PER_ROW * (count + 4):
        for cell in range(cells):
            scan.bins[cell] = 0.0
        for i in range(count):
            item = keys[i] & ROW_MASK
            at = ((keys[i] >> ROW_BITS) - low) * width + np.int64(scan.slot[item])
            scan.bins[np.uint64(at)] += scan.weight[item]
        groups = _scan_class_bins(scan, low, high, totals, weight, squares)
    else:
        keys = scan.keys[sort_keys(scan.keys, scan.counters, count, low, high)]
        groups = _scan_class_keys(scan, keys, count, totals, weight, squares)
    scan.marks[groups] = 0
    return groups - (count == len(rows))
