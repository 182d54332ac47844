"""Two sorts for keys that pack a rank and an item into one integer, as `trees.ordering` does."""

from __future__ import annotations

import numpy as np

from pyrclass.core.jit import kernel
from pyrclass.trees.ordering import ROW_BITS

# Keys start in the first of two rows. Two more are for the sorts' counters and a scan's results.
_COUNTERS, MARKS = 2, 3
_WIDEST_DIGIT = 11
_BLOCK = 8
_FEW = 24
_LARGEST = (1 << 63) - 1
_SHORT_SEGMENT = 12


def new_keys(size: int) -> np.ndarray:
    return np.empty((MARKS + 1, max(size, 1 << _WIDEST_DIGIT) + _BLOCK), np.int64)


@kernel(inline=True)
def _place_by_counting(keys: np.ndarray, size: int) -> None:
    """Quadratic, but free of branches that the processor could mispredict."""
    for i in range(_BLOCK):
        keys[0, np.uint64(size + i)] = _LARGEST
    for i in range(size):
        key, place = keys[0, i], 0
        for block in range((size + _BLOCK - 1) >> 3):
            for j in range(_BLOCK):
                place += keys[0, np.uint64(block * _BLOCK + j)] < key
        keys[1, np.uint64(place)] = key


@kernel(inline=True)
def _place_by_digit(keys: np.ndarray, row: int, size: int, low: int, shift: int, bits: int) -> None:
    source, target, counters, mask = keys[row], keys[1 - row], keys[_COUNTERS], (1 << bits) - 1
    for digit in range(mask + 1):
        counters[digit] = 0
    for i in range(size):
        counters[np.uint64((source[i] - low) >> shift & mask)] += 1
    reached = 0
    for digit in range(mask + 1):
        counters[digit], reached = reached, reached + counters[digit]
    for i in range(size):
        key = source[i]
        own = np.uint64((key - low) >> shift & mask)
        place = counters[own]
        counters[own], target[np.uint64(place)] = place + 1, key


@kernel
def sort_keys(keys: np.ndarray, size: int, low: int, high: int) -> int:
    """Sort `keys[0, :size]`, whose ranks run from `low` to `high`, and say which row has them."""
    if size <= _FEW:
        _place_by_counting(keys, size)
        return 1
    bits = 1
    while (high - low) >> bits:
        bits += 1
    widest = 5 if size < 48 else 6 if size < 200 else 9 if size < 2000 else _WIDEST_DIGIT
    passes = (bits + widest - 1) // widest
    width = (bits + passes - 1) // passes
    for turn in range(passes):
        _place_by_digit(keys, turn & 1, size, low << ROW_BITS, ROW_BITS + turn * width, width)
    return passes & 1


@kernel(inline=True)
def _order_pair(keys: np.ndarray, first: int, second: int) -> bool:
    exchanged = keys[first] >> ROW_BITS > keys[second] >> ROW_BITS
    if exchanged:
        keys[first], keys[second] = keys[second], keys[first]
    return exchanged


@kernel(inline=True)
def _split_segment(keys: np.ndarray, first: int, last: int, fraction: float) -> tuple[int, int]:
    """Partition around a median of three. Gives the left part's end and the right one's start."""
    middle = first + int((last - first) * fraction)
    _order_pair(keys, first, middle)
    if _order_pair(keys, middle, last):
        _order_pair(keys, first, middle)
    pivot = keys[middle] >> ROW_BITS
    up, down = first, last
    while True:
        down -= 1
        while keys[down] >> ROW_BITS > pivot:
            down -= 1
        up += 1
        while keys[up] >> ROW_BITS < pivot:
            up += 1
        if up > down:
            return down, up
        keys[up], keys[down] = keys[down], keys[up]


@kernel(inline=True)
def _insert_each(keys: np.ndarray, first: int, last: int) -> None:
    for i in range(first + 1, last + 1):
        key, place = keys[i], i
        while place > first and keys[place - 1] >> ROW_BITS > key >> ROW_BITS:
            keys[place] = keys[place - 1]
            place -= 1
        keys[place] = key


@kernel
def sort_as_r(rows: np.ndarray, size: int) -> None:
    """Sort `rows[0, :size]` by rank, leaving ties as `sort.int(method = "quick")` does (CACM 347).

    The order of ties is the order of summation, whose rounding decides between equal splits.
    """
    keys, stack = rows[0], rows[_COUNTERS]
    first, last, depth = 0, size - 1, 0
    fraction, begun = 0.375, False
    while True:
        short = last - first + 1 < _SHORT_SEGMENT
        if first < last and (first == 0 or not short):
            if short or not begun:
                fraction += 0.0390625 if fraction < 0.5898437 else -0.21875
            begun = True
            left_end, right_start = _split_segment(keys, first, last, fraction)
            if left_end - first <= last - right_start:
                stack[depth], stack[depth + 1] = right_start, last
                last = left_end
            else:
                stack[depth], stack[depth + 1] = first, left_end
                first = right_start
            depth += 2
            continue
        _insert_each(keys, first, last)
        if depth == 0:
            return
        depth -= 2
        first, last = stack[depth], stack[depth + 1]
