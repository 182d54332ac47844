"""Each predictor's order of the rows. R's order of ties shows in the rounding of its sums."""

from __future__ import annotations

import numpy as np

from pyrclass.core.jit import kernel
from pyrclass.core.threads import blocks, thread_map
from pyrclass.models.rpart.layout import Predictors
from pyrclass.trees.ordering import ROW_MASK, sorted_entries

_SHORT = 11
_PROBE = 512
_FEW_ROWS = 4 * _PROBE


def sorted_lists(
    predictors: Predictors, order_matters: bool, stop: np.ndarray, threaded: bool
) -> np.ndarray:
    """`Lists.entries` and then `members`. Unless `order_matters`, all sums are of integers."""
    x, levels = predictors.x, predictors.levels
    owners, n = np.unique(predictors.list_of, return_index=True)[1].tolist(), x.shape[1]
    lists = np.empty((len(owners) + 1, n), np.uint32)
    if not order_matters and n <= _FEW_ROWS:
        lists[:] = x[[*owners, 0]].argsort()
        return lists

    def sort(block: slice) -> None:
        values, order, pending = np.empty(n), np.empty(n, np.uint32), np.empty(128, np.int64)
        halts = np.empty((2, n + 2), np.uint32)
        for j, out in zip(owners[block], lists[block], strict=True):
            if stop[0]:
                return
            quick = n > _FEW_ROWS and not levels[j]
            if quick and _sort_with_numpy(x[j], j == 0, order_matters, out):
                summing_order = out
            else:
                sort_as_r(x[j], levels[j] > 0, values, order, pending, halts, out, stop)
                summing_order = order
            if j == 0:
                lists[-1] = summing_order

    thread_map(sort, blocks(len(owners), 1 + 50_000 // n), 2 * x.size * threaded, stop)
    return lists


def _sort_with_numpy(column: np.ndarray, first: bool, order_matters: bool, out: np.ndarray) -> bool:
    """Sort by the faster method, unless the column needs R's or has ties enough to favour it."""
    probe = np.sort(column[:: len(column) // _PROBE])
    ties = np.count_nonzero(probe[1:] == probe[:-1])
    if ties > (0 if order_matters else 0.9 * len(probe)):
        return False
    missing = np.isnan(column)
    present = len(column) - np.count_nonzero(missing)
    if order_matters and first and present < len(column):
        return False
    # numpy's fast sort does not take NaN, and is slow on a long run of one value.
    known = column if present == len(column) else column[~missing]
    sparse = ties > 0.25 * len(probe)
    order = sorted_entries(known[None])[0] & ROW_MASK if sparse else np.argsort(known)
    out[:present] = order if present == len(column) else np.flatnonzero(~missing)[order]
    out[present:] = np.flatnonzero(missing)
    if not order_matters:
        return True
    values = known[order]
    return not (values[1:] == values[:-1]).any()


@kernel
def sort_as_r(
    column: np.ndarray,
    is_factor: bool,
    values: np.ndarray,
    order: np.ndarray,
    pending: np.ndarray,
    halts: np.ndarray,
    out: np.ndarray,
    stop: np.ndarray,
) -> None:
    """Fill `order` with R's order, in which missing values count as 0, and `out` with the list.

    A factor keeps the order of the data.
    """
    present = 0
    for row in range(len(column)):
        known = column[row] == column[row]
        values[row], order[row] = column[row] if known else 0.0, row
        present += int(known)
    if not is_factor:
        _quicksort(values, order, pending, halts, stop)
    filled, complete = 0, present == len(column)
    for row in order:
        if complete or column[row] == column[row]:
            out[filled] = row
            filled += 1
        else:
            out[present] = row
            present += 1


@kernel(inline=True)
def _quicksort(
    values: np.ndarray, order: np.ndarray, pending: np.ndarray, halts: np.ndarray, stop: np.ndarray
) -> None:
    pending[0], pending[1], top = 0, len(values), 2
    while top and not stop[0]:
        top -= 2
        start, end = pending[top], pending[top + 1]
        while end - start > _SHORT:
            below, above = _partition(values[start:end], order[start:end], halts[0], halts[1])
            # Deferring the longer stretch keeps `pending` short.
            if below > end - start - above:
                pending[top], pending[top + 1], start = start, start + below, start + above
            else:
                pending[top], pending[top + 1], end = start + above, end, start + below
            top += 2
        _insertion_sort(values[start:end], order[start:end])


@kernel(inline=True)
def _partition(
    values: np.ndarray, order: np.ndarray, rising: np.ndarray, falling: np.ndarray
) -> tuple[int, int]:
    """Hoare's partition. It returns where the lower stretch ends and the upper one starts.

    Listing first where each cursor would halt gives the same swaps without unpredictable branches.
    """
    size = len(values)
    first, middle, last = values[0], values[(size - 1) // 2], values[size - 1]
    pivot = max(min(first, middle), min(max(first, middle), last))
    falling[0], ups, downs = 0, 0, 1
    for position in range(size):
        rising[ups] = falling[downs] = position
        ups += int(values[position] >= pivot)
        downs += int(values[position] <= pivot)
    rising[ups], pair = size - 1, 0
    while rising[pair] < falling[downs - 1 - pair]:
        lower, upper = rising[pair], falling[downs - 1 - pair]
        ours, theirs = values[lower], values[upper]
        values[lower], values[upper] = theirs, ours
        # Two rows with equal values stay where they are.
        change = (order[lower] ^ order[upper]) * int(ours != theirs)
        order[lower] ^= change
        order[upper] ^= change
        pair += 1
    low, high = np.int64(rising[pair]), np.int64(falling[downs - 1 - pair])
    while low >= 0 and values[low] >= pivot:
        low -= 1
    while high < size and values[high] <= pivot:
        high += 1
    return int(low) + 1, int(high)


@kernel(inline=True)
def _insertion_sort(values: np.ndarray, order: np.ndarray) -> None:
    for position in range(1, len(values)):
        value, row, place = values[position], order[position], position
        while place > 0 and values[place - 1] > value:
            values[place], order[place] = values[place - 1], order[place - 1]
            place -= 1
        values[place], order[place] = value, row
