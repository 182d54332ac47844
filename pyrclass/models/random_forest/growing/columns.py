"""The predictors as ranks, computed once for the whole forest."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from pyrclass.core.jit import kernel
from pyrclass.core.rng_kernels import uniform
from pyrclass.core.threads import blocks, thread_map
from pyrclass.models.random_forest.growing.sorting import new_keys, sort_as_r
from pyrclass.trees.ordering import ROW_BITS, ROW_MASK, sorted_entries

_CELLS_PER_TASK = 100_000


class Columns(NamedTuple):
    """`ranks[j, row]` counts the smaller distinct values, or is a factor's level from 0.

    The values themselves are `distinct[starts[j] : starts[j + 1]]`. `levels[j]` is 0 unless the
    predictor is an unordered factor. `places` orders the rows as R's one sort of each column does;
    where the order of ties cannot show, it is `ranks` again.
    """

    ranks: np.ndarray
    places: np.ndarray
    distinct: np.ndarray
    starts: np.ndarray
    levels: np.ndarray


@kernel
def _unpack(
    x: np.ndarray, entries: np.ndarray, starts: np.ndarray, ranks: np.ndarray, distinct: np.ndarray
) -> None:
    for j in range(len(entries)):
        for entry in entries[j]:
            row, rank = entry & ROW_MASK, entry >> ROW_BITS
            ranks[j, row] = rank
            distinct[starts[j] + rank] = x[j, row]


def _column_blocks(columns: np.ndarray) -> list[slice]:
    return blocks(len(columns), max(1, _CELLS_PER_TASK // columns.shape[1]))


def ranked(x: np.ndarray, levels: np.ndarray) -> Columns:
    entries = sorted_entries(x)
    starts = np.concatenate([[0], np.cumsum((entries[:, -1] >> ROW_BITS) + 1)])
    ranks, distinct = np.empty(x.shape, np.uint32), np.empty(starts[-1])
    thread_map(
        lambda part: _unpack(x[part], entries[part], starts[part], ranks[part], distinct),
        _column_blocks(x),
        x.size,
    )
    for j in np.flatnonzero(levels):
        ranks[j] = x[j] - 1
    return Columns(ranks, ranks, distinct, starts, levels)


@kernel
def _place_rows(ranks: np.ndarray, places: np.ndarray, keys: np.ndarray) -> None:
    p, n = ranks.shape
    for j in range(p):
        for row in range(n):
            keys[0, row] = np.int64(ranks[j, row]) << ROW_BITS | row
        sort_as_r(keys, n)
        for place in range(n):
            places[j, keys[0, place] & ROW_MASK] = place


def with_tie_order(columns: Columns) -> Columns:
    ranks, n = columns.ranks, columns.ranks.shape[1]
    # The rows are never sorted by a factor.
    tied = (np.diff(columns.starts) < n) & (columns.levels == 0)
    if not tied.any():
        return columns
    places = np.empty_like(ranks)

    def place(part: slice) -> None:
        if tied[part].any():
            _place_rows(ranks[part], places[part], new_keys(n))
        else:
            places[part] = ranks[part]

    thread_map(place, _column_blocks(ranks), 10 * ranks.size)
    return columns._replace(places=places)


@kernel
def refill_synthetic(x: np.ndarray, ranks: np.ndarray, state: np.ndarray) -> None:
    """Fill each cell of the second half of the rows from a random row of the first half."""
    real = x.shape[1] // 2
    for row in range(real, 2 * real):
        for j in range(len(x)):
            source = int(real * uniform(state))
            x[j, row], ranks[j, row] = x[j, source], ranks[j, source]
