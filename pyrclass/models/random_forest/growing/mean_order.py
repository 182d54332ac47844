"""A regression node in R's own order of summation, and factors in the order of their means."""

from __future__ import annotations

import numpy as np

from pyrclass.core.jit import kernel
from pyrclass.models.random_forest.growing.columns import Columns
from pyrclass.models.random_forest.growing.gaps import scan_mean_bins
from pyrclass.models.random_forest.growing.sorting import sort_as_r, sort_keys
from pyrclass.models.random_forest.growing.subsets import count_smaller
from pyrclass.models.random_forest.growing.workspace import MOST_LEVELS, Scan
from pyrclass.trees.ordering import ROW_BITS, ROW_MASK

# The rows of a table by level. `BY_RANK` holds the means at the place of their `RANK`.
WEIGHT, SUM, MEAN, RANK, BY_RANK = range(5)


def new_level_table() -> np.ndarray:
    return np.empty((BY_RANK + 1, MOST_LEVELS))


@kernel
def rank_levels(
    scan: Scan, table: np.ndarray, codes: np.ndarray, levels: int, rows: np.ndarray
) -> None:
    """A factor stands for the mean response of its levels, with 0 for an absent one."""
    for level in range(levels):
        table[WEIGHT, level] = table[SUM, level] = 0.0
    for i in range(len(rows)):
        scan.slot[i] = codes[rows[i]]
    for i in range(len(rows)):
        table[WEIGHT, scan.slot[i]] += scan.weight[i]
        table[SUM, scan.slot[i]] += scan.value[i]
    for level in range(levels):
        table[MEAN, level] = table[SUM, level] / max(table[WEIGHT, level], 1.0)
    for level in range(levels):
        rank = count_smaller(table[MEAN], levels, table[MEAN, level])
        table[RANK, level], table[BY_RANK, rank] = rank, table[MEAN, level]


@kernel(inline=True)
def level_gaps(scan: Scan, table: np.ndarray, levels: int, mean: float, weight: float) -> int:
    """The quick scan of a factor whose levels are ranked."""
    for cell in range(2 * levels):
        scan.bins[cell] = 0.0
    for level in range(levels):
        cell = 2 * int(table[RANK, level])
        scan.bins[cell] += table[WEIGHT, level]
        scan.bins[cell + 1] += table[SUM, level]
    return scan_mean_bins(scan, np.int64(0), levels - 1, mean, weight) - 1


@kernel
def sort_draws(
    columns: Columns, scan: Scan, table: np.ndarray, j: int, rows: np.ndarray, any_order: bool
) -> int:
    """Sort keys of the node's draws as R does, and say which row of `scan.keys` has them.

    Where only repeats of one row can tie, and `any_order` of those will do, a quicker sort serves.
    """
    ranks, levels, keys = columns.ranks[j], columns.levels[j], scan.keys[0]
    if levels:
        rank_levels(scan, table, ranks, levels, rows)
    for i in range(len(rows)):
        rank = np.int64(ranks[rows[i]])
        keys[i] = (np.int64(table[RANK, rank]) if levels else rank) << ROW_BITS | i
    if any_order and not levels and columns.starts[j + 1] - columns.starts[j] == len(ranks):
        return sort_keys(scan.keys, scan.counters, len(rows), np.int64(0), len(ranks))
    sort_as_r(keys, scan.counters, len(rows))
    return 0


@kernel
def plain_mean_gaps(scan: Scan, keys: np.ndarray, size: int, mean: float) -> int:
    """R's gains in rising order. Gap g lies between the ranks `marks[g]` and `marks[g + 1]`."""
    left, right = 0.0, mean * size
    whole, gaps = right * right / size, 0
    scan.marks[0] = keys[0] >> ROW_BITS
    for i in range(size - 1):
        moved, following = scan.value[keys[i] & ROW_MASK], keys[i + 1] >> ROW_BITS
        left, right = left + moved, right - moved
        if keys[i] >> ROW_BITS != following:
            scan.scores[gaps] = (left * left / (i + 1) + right * right / (size - i - 1)) - whole
            gaps += 1
            scan.marks[gaps] = following
    return gaps
