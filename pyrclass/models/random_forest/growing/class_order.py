"""A classification node in R's own order of summation, for the calls too close to make quickly."""

from __future__ import annotations

import numpy as np

from pyrclass.core.jit import kernel
from pyrclass.models.random_forest.growing.columns import Columns
from pyrclass.models.random_forest.growing.contest import highest
from pyrclass.models.random_forest.growing.sorting import sort_keys
from pyrclass.models.random_forest.growing.subsets import LEAST_SIDE
from pyrclass.models.random_forest.growing.workspace import LEFT, RIGHT, ROOT, TOTAL, Sample, Scan
from pyrclass.trees.ordering import ROW_BITS, ROW_MASK


@kernel
def sort_rows(places: np.ndarray, rows: np.ndarray, keys: np.ndarray, counters: np.ndarray) -> int:
    """Sort keys of `rows` by their `places`, and say which row of `keys` has them."""
    for i in range(len(rows)):
        keys[0, i] = np.int64(places[rows[i]]) << ROW_BITS | np.int64(rows[i])
    return sort_keys(keys, counters, len(rows), np.int64(0), len(places))


@kernel
def arrange(
    places: np.ndarray, sample: Sample, scan: Scan, sums: np.ndarray, rows: np.ndarray,
    sorted_by: int, is_root: bool, out: np.ndarray,
) -> None:  # fmt: skip
    """Put `rows` in `out` as R holds them, and total their classes in that order."""
    if sorted_by < 0:
        for i in range(len(rows)):
            out[i] = rows[i]
    else:
        keys = scan.keys[sort_rows(places[sorted_by], rows, scan.keys, scan.counters)]
        for i in range(len(rows)):
            out[i] = keys[i] & ROW_MASK
    totals = sums[TOTAL]
    for k in range(len(totals)):
        totals[k] = sums[ROOT, k] if is_root else 0.0
    if not is_root:
        for i in range(len(rows)):
            totals[np.uint32(sample.y[out[i]])] += sample.weight[out[i]]


@kernel
def plain_class_gaps(
    ranks: np.ndarray, places: np.ndarray, sample: Sample, scan: Scan, sums: np.ndarray,
    rows: np.ndarray,
) -> int:  # fmt: skip
    """R's scores in rising order. Gap g lies between the ranks `marks[g]` and `marks[g + 1]`."""
    keys = scan.keys[sort_rows(places, rows, scan.keys, scan.counters)]
    left, right = sums[LEFT], sums[RIGHT]
    side = own = other_side = other = 0.0
    for k in range(len(left)):
        left[k], right[k] = 0.0, sums[TOTAL, k]
        other += right[k] * right[k]
        other_side += right[k]
    gaps = 0
    scan.marks[0] = ranks[keys[0] & ROW_MASK]
    for i in range(len(rows) - 1):
        row, following = keys[i] & ROW_MASK, keys[i + 1] & ROW_MASK
        moved, label = sample.weight[row], np.uint32(sample.y[row])
        own += moved * (2 * left[label] + moved)
        other += moved * (moved - 2 * right[label])
        side, other_side = side + moved, other_side - moved
        left[label] += moved
        right[label] -= moved
        if ranks[row] != ranks[following]:
            usable = min(side, other_side) > LEAST_SIDE
            scan.scores[gaps] = own / side + other / other_side if usable else -np.inf
            gaps += 1
            scan.marks[gaps] = ranks[following]
    return gaps


@kernel(inline=True)
def plain_best(
    columns: Columns, j: int, sample: Sample, scan: Scan, sums: np.ndarray, rows: np.ndarray
) -> float:
    """R's own score for the best cut of predictor `j`."""
    gaps = plain_class_gaps(columns.ranks[j], columns.places[j], sample, scan, sums, rows)
    return highest(scan.scores, gaps)
