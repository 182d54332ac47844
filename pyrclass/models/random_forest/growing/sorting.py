"""Two sorts for keys that pack a rank and an item into one integer, as `trees.ordering` does."""

from __future__ import annotations

import numpy as np

from pyrclass.core.jit import kernel
from pyrclass.trees.ordering import ROW_BITS

# `sort_keys` needs this much room beyond the keys, and this many counters.
PADDING = 8
COUNTERS = 1 << 11
_FEW = 24
_LARGEST = (1 << 63) - 1
_SHORT_SEGMENT = 12


@kernel(inline=True)
def _place_by_counting(keys: np.ndarray, out: np.ndarray, size: int) -> None:
    """Quadratic, but free of branches that the processor could mispredict."""
    for i in range(PADDING):
        keys[size + i] = _LARGEST
    for i in range(size):
        key, place = keys[i], 0
        for block in range((size + PADDING - 1) // PADDING):
            for j in range(PADDING):
                place += keys[block * PADDING + j] < key
        out[place] = key


@kernel(inline=True)
def _place_by_digit(
    keys: np.ndarray, out: np.ndarray, counters: np.ndarray, size: int, low: int, shift: int
) -> None:
    mask = (len(counters) - 1) & (COUNTERS - 1)
    for digit in range(len(counters)):
        counters[digit] = 0
    for i in range(size):
        counters[((keys[i] - low) >> shift) & mask] += 1
    reached = 0
    for digit in range(len(counters)):
        count = np.int64(counters[digit])
        counters[digit] = reached
        reached += int(count)
    for i in range(size):
        key = keys[i]
        digit = ((key - low) >> shift) & mask
        place = counters[digit]
        counters[digit] = place + 1
        out[place] = key


@kernel
def sort_keys(keys: np.ndarray, counters: np.ndarray, size: int, low: int, high: int) -> int:
    """Sort `keys[0, :size]`, whose ranks run from `low` to `high`, and say which row has them."""
    if size <= _FEW:
        _place_by_counting(keys[0], keys[1], size)
        return 1
    bits = 1
    while (high - low) >> bits:
        bits += 1
    widest = 5 if size < 48 else 6 if size < 200 else 9 if size < 2000 else 11
    passes = (bits + widest - 1) // widest
    width = (bits + passes - 1) // passes
    digits = counters[: 1 << width]
    for turn in range(passes):
        source, target = keys[turn & 1], keys[1 - (turn & 1)]
        _place_by_digit(source, target, digits, size, low << ROW_BITS, ROW_BITS + turn * width)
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
def sort_as_r(keys: np.ndarray, stack: np.ndarray, size: int) -> None:
    """Sort by rank alone, leaving ties as `sort.int(method = "quick")` does (CACM 347).

    The order of ties is the order of summation, whose rounding decides between equal splits.
    """
    first, last, depth = np.int64(0), size - 1, 0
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
        first, last = np.int64(stack[depth]), int(np.int64(stack[depth + 1]))
