"""A regression node in R's own order of summation, and factors in the order of their means."""

from __future__ import annotations

import numpy as np

from pyrclass.core.jit import kernel
from pyrclass.models.random_forest.growing.columns import Columns
from pyrclass.models.random_forest.growing.gaps import scan_mean_bins
from pyrclass.models.random_forest.growing.sorting import sort_as_r, sort_keys
from pyrclass.models.random_forest.growing.subsets import count_smaller
from pyrclass.models.random_forest.growing.workspace import MOST_LEVELS, SCORE, Scan
from pyrclass.trees.ordering import ROW_BITS, ROW_MASK

# The rows of a table by level. `BY_RANK` holds the means at the place of their `RANK`.
WEIGHT, SUM, MEAN, RANK, BY_RANK = range(5)


def new_level_table() -> np.ndarray:
    return np.empty((BY_RANK + 1, MOST_LEVELS))


@kernel
def rank_levels(
    items: np.ndarray, table: np.ndarray, codes: np.ndarray, levels: int, rows: np.ndarray
) -> None:
    """A factor stands for the mean response of its levels, with 0 for an absent one."""
    for level in range(levels):
        table[WEIGHT, level] = table[SUM, level] = 0.0
    for i in range(len(rows)):
        items[i]["slot"] = codes[rows[i]]
    for i in range(len(rows)):
        item = items[i]
        table[WEIGHT, item["slot"]] += item["weight"]
        table[SUM, item["slot"]] += item["value"]
    for level in range(levels):
        weight = table[WEIGHT, level]
        table[MEAN, level] = table[SUM, level] / (weight if weight else 1.0)
    for level in range(levels):
        rank = count_smaller(table[MEAN], levels, table[MEAN, level])
        table[RANK, level], table[BY_RANK, rank] = rank, table[MEAN, level]


@kernel(inline=True)
def level_gaps(scan: Scan, table: np.ndarray, levels: int) -> int:
    """The quick scan of a factor whose levels are ranked."""
    for cell in range(2 * levels):
        scan.bins[cell] = 0.0
    for level in range(levels):
        at = 2 * np.int64(table[RANK, level])
        scan.bins[at] += table[WEIGHT, level]
        scan.bins[at + 1] += table[SUM, level]
    return scan_mean_bins(scan, 0, levels - 1) - 1


@kernel
def sort_draws(
    columns: Columns, scan: Scan, table: np.ndarray, j: int, rows: np.ndarray, any_order: bool
) -> int:
    """Sort keys of the node's draws as R does, and say which row of `scan.keys` has them.

    Where only repeats of one row can tie, and `any_order` of those will do, a quicker sort serves.
    """
    ranks, levels, keys = columns.ranks[j], columns.levels[j], scan.keys
    if levels:
        rank_levels(scan.items, table, ranks, levels, rows)
    for i in range(len(rows)):
        rank = np.int64(ranks[rows[i]])
        keys[0, i] = (np.int64(table[RANK, rank]) if levels else rank) << ROW_BITS | i
    if any_order and not levels and columns.starts[j + 1] - columns.starts[j] == len(ranks):
        return sort_keys(keys, len(rows), 0, len(ranks))
    sort_as_r(keys, len(rows))
    return 0


@kernel
def score_in_order(
    columns: Columns, scan: Scan, table: np.ndarray, j: int, rows: np.ndarray, mean: float
) -> int:
    """Give the gaps of predictor `j` R's own gains, and count them."""
    keys, size = scan.keys[sort_draws(columns, scan, table, j, rows, True)], len(rows)
    left, right = 0.0, mean * size
    whole, count = right * right / size, 0
    for i in range(size - 1):
        moved = scan.items[keys[i] & ROW_MASK]["value"]
        left, right = left + moved, right - moved
        if keys[i] >> ROW_BITS != keys[i + 1] >> ROW_BITS:
            both = left * left / (i + 1) + right * right / (size - i - 1)
            scan.scores[SCORE, count] = both - whole
            count += 1
    return count
