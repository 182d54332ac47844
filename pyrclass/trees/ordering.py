"""Sorting each predictor once, and keeping those lists sorted while a tree divides its rows.

A node is one stretch of positions, the same in every list. A list entry packs the rank of a value
and its row into one integer, so a scan reads memory in sequence and sees ties without the values.
"""

from __future__ import annotations

import numpy as np

from pyrclass.core.jit import kernel
from pyrclass.core.threads import thread_map

ROW_BITS = 32
ROW_MASK = (1 << ROW_BITS) - 1
MISSING_RANK = (1 << 31) - 1


def sorted_entries(columns: np.ndarray) -> np.ndarray:
    """For each row of `columns`, the int64 entries `rank << ROW_BITS | row` in rising order.

    Equal values share a rank and stand in row order. Missing ones come last, with `MISSING_RANK`.
    """
    entries = np.empty(columns.shape, np.int64)

    def sort(position: int) -> None:
        column, out = columns[position], entries[position]
        # Sorting is slow on a long run of one value, such as the zeros of a sparse column.
        lowest = column == column.min(initial=np.inf)
        count = np.count_nonzero(lowest)
        if 4 * count <= len(column):
            _sort_into(out, column)
        else:
            out[:count], rest = np.flatnonzero(lowest), np.flatnonzero(~lowest)
            _sort_into(out[count:], column[rest], rest)

    thread_map(sort, range(len(columns)), columns.size)
    return entries


def _sort_into(out: np.ndarray, column: np.ndarray, rows: np.ndarray | None = None) -> None:
    """With `rows`, these are the values above the lowest, which took rank 0, and none is NaN."""
    order = np.argsort(column)
    values = column[order]
    out[:1] = 0
    np.cumsum(values[1:] != values[:-1], out=out[1:])
    out[np.searchsorted(values, np.nan) :] = MISSING_RANK
    tied = len(out) and out[-1] != len(out) - 1
    if rows is not None:
        out += 1
    out <<= ROW_BITS
    out |= order if rows is None else rows[order]
    if tied:
        out.sort()


@kernel(inline=True)
def divide(entries: np.ndarray, start: int, end: int, first: np.ndarray, spare: np.ndarray) -> int:
    """Move the rows with `first[row]` = 1 ahead of those with 0, keeping the order of both.

    It returns where the second group starts. Repeat it on that group for more than two branches.
    """
    # Unsigned positions spare numba its check for negative ones.
    part, zero, one = entries[start:end], np.uint64(0), np.uint64(1)
    ahead = seen = zero
    for _ in range(len(part)):
        entry = part[seen]
        # Writing to both places avoids a branch that the processor could not predict.
        part[ahead] = spare[seen - ahead] = entry
        ahead, seen = ahead + (one if first[entry & ROW_MASK] else zero), seen + one
    rest = part[np.int64(ahead) :]
    for position in range(len(rest)):
        rest[position] = spare[position]
    return start + int(np.int64(ahead))


@kernel(inline=True)
def select(entries: np.ndarray, wanted: np.ndarray, out: np.ndarray) -> int:
    """Copy the entries with `wanted[row]` = 1, and count them. `out` needs room for one more."""
    count = 0
    for entry in entries:
        out[count] = entry
        count += int(wanted[entry & ROW_MASK] != 0)
    return count
