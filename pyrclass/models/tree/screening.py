"""A quick search of a numeric predictor, for unit weights and the deviance.

It spends constant time on a row, by running sums whose rounding is not R's. `growing_kernels`
trusts it only where the winner leads by more than any rounding could explain.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from pyrclass.core.jit import kernel
from pyrclass.models.tree.workspace import Data, Node, Work
from pyrclass.trees.ordering import ROW_BITS, ROW_MASK


class Span(NamedTuple):
    """A cut may follow the positions from `first` up to `end`. `present` entries have a value."""

    first: int
    end: int
    present: int


# Both screens take the node's sorted `entries` and their `span`. They give the least score below
# `bar`, the position of its last left row, and the runner-up's score.


@kernel
def screen_classes(
    data: Data, work: Work, node: Node, entries: np.ndarray, span: Span, bar: float
) -> tuple[float, int, float]:
    table, classes, left, right = data.xlogx, data.classes, work.left_counts, work.right_counts
    _count_sides(data, work, entries, span)
    inner = 0.0
    for k in range(data.n_classes):
        inner += table[left[k]] + table[right[k]]
    best, at, second, half_bar = math.inf, 0, math.inf, bar / 2
    one, last_left, last_right = np.uint32(1), np.int64(left[-1]), np.int64(right[-1])
    for i in range(span.first, span.end):
        # Unsigned positions spare each look-up the test for a negative index.
        k = classes[entries[np.uint32(i)] & ROW_MASK]
        n_left, n_right = i + 1, span.present - i - 1
        if data.n_classes == 2:
            # One class's counts tell all, and they can stay in registers.
            last_left, last_right = last_left + k, last_right - k
            inner = _two_terms(table, last_left, n_left) + _two_terms(table, last_right, n_right)
        else:
            moved, rest = left[k], right[k]
            left[k], right[k] = moved + one, rest - one
            inner += (table[moved + one] - table[moved]) + (table[rest - one] - table[rest])
        half = table[np.uint32(n_left)] + table[np.uint32(n_right)] - inner
        if half < half_bar and is_gap(entries, i):
            best, at, second = _ranked(best, at, second, 2 * half, i)
            half_bar = min(half_bar, half + node.margin / 2)
    return best, at, second


@kernel(inline=True)
def _two_terms(table: np.ndarray, part: int, whole: int) -> float:
    return table[np.uint32(part)] + table[np.uint32(whole - part)]


@kernel(inline=True)
def _count_sides(data: Data, work: Work, entries: np.ndarray, span: Span) -> None:
    """The class counts before the position `span.first`, and from there on."""
    start, end = _shorter_side(span)
    counted, rest = work.left_counts, work.right_counts
    if start:
        counted, rest = rest, counted
    for k in range(data.n_classes):
        counted[k], rest[k] = 0, int(work.class_weights[k])
    for i in range(start, end):
        counted[data.classes[entries[i] & ROW_MASK]] += 1
    for i in range(span.present, len(entries)):
        rest[data.classes[entries[i] & ROW_MASK]] -= 1
    for k in range(data.n_classes):
        rest[k] -= counted[k]


@kernel(inline=True)
def _shorter_side(span: Span) -> tuple[int, int]:
    """Where most rows share the least value, as in sparse data, those need not be read."""
    return (0, span.first) if 2 * span.first <= span.present else (span.first, span.present)


@kernel
def screen_numbers(
    data: Data, node: Node, entries: np.ndarray, span: Span, bar: float, dev: float
) -> tuple[float, int, float]:
    """`dev` is the sum of squares about the node's mean, over the rows that have a value."""
    y, count, shift, excess = data.y, span.present, 0.0, 0.0
    for i in range(count, len(entries)):
        shift -= (y[entries[i] & ROW_MASK] - node.mean) / count
    centre, squares = node.mean + shift, dev - count * shift * shift
    start, end = _shorter_side(span)
    for i in range(start, end):
        excess += y[entries[i] & ROW_MASK] - centre
    excess = -excess if start else excess
    best, at, second, least_gain = math.inf, 0, math.inf, (squares - bar) / count
    w_left, w_right = float(span.first), float(count - span.first)
    for i in range(span.first, span.end):
        excess += y[entries[np.uint32(i)] & ROW_MASK] - centre
        w_left, w_right = w_left + 1, w_right - 1
        if excess * excess > least_gain * (w_left * w_right) and is_gap(entries, i):
            gain = excess * excess / (w_left * w_right)
            best, at, second = _ranked(best, at, second, squares - gain * count, i)
            least_gain = max(least_gain, gain - node.margin / count)
    return best, at, second


@kernel(inline=True)
def is_gap(entries: np.ndarray, position: int) -> bool:
    return entries[position] >> ROW_BITS != entries[position + 1] >> ROW_BITS


@kernel(inline=True)
def _ranked(
    best: float, at: int, second: float, score: float, position: int
) -> tuple[float, int, float]:
    return min(best, score), position if score < best else at, min(second, max(best, score))
