"""A quick search of a numeric predictor, for unit weights and the deviance.

It spends constant time on a row, by running sums whose rounding is not R's. `growing_kernels`
trusts it only where the winner leads by more than any rounding could explain.
"""

from __future__ import annotations

import math

import numpy as np

from pyrclass.core.jit import kernel
from pyrclass.models.tree.workspace import Data, Node, Work
from pyrclass.trees.ordering import ROW_BITS, ROW_MASK

# Both functions take the node's sorted `entries`, of which the first `count` have a value. They
# give the least score below `bar`, the position of its last left row, and the runner-up's score.


@kernel
def screen_classes(
    data: Data, work: Work, node: Node, entries: np.ndarray, count: int, mincut: int, bar: float
) -> tuple[float, int, float]:
    table, classes, left, right = data.xlogx, data.classes, work.left_counts, work.right_counts
    for k in range(data.n_classes):
        left[k], right[k] = 0, int(work.class_weights[k])
    for i in range(count, len(entries)):
        right[classes[entries[i] & ROW_MASK]] -= 1
    inner = 0.0
    for k in range(data.n_classes):
        inner += table[right[k]]
    best, at, second, half_bar = math.inf, 0, math.inf, bar / 2
    one = np.uint32(1)
    for i in range(count - mincut):
        # Unsigned positions spare each look-up the test for a negative index.
        k = classes[entries[np.uint32(i)] & ROW_MASK]
        moved, staying = left[k], right[k]
        left[k], right[k] = moved + one, staying - one
        inner += (table[moved + one] - table[moved]) + (table[staying - one] - table[staying])
        half = table[np.uint32(i + 1)] + table[np.uint32(count - i - 1)] - inner
        if half < half_bar and i + 1 >= mincut and is_gap(entries, i):
            best, at, second = _ranked(best, at, second, 2 * half, i)
            half_bar = min(half_bar, half + node.margin / 2)
    return best, at, second


@kernel
def screen_numbers(
    data: Data, node: Node, entries: np.ndarray, count: int, mincut: int, bar: float, dev: float
) -> tuple[float, int, float]:
    """`dev` is the sum of squares about the node's mean, over the rows that have a value."""
    y, shift = data.y, 0.0
    for i in range(count, len(entries)):
        shift -= (y[entries[i] & ROW_MASK] - node.mean) / count
    centre, squares = node.mean + shift, dev - count * shift * shift
    best, at, second, least_gain = math.inf, 0, math.inf, (squares - bar) / count
    excess, w_left, w_right = 0.0, 0.0, float(count)
    for i in range(count - mincut):
        excess += y[entries[np.uint32(i)] & ROW_MASK] - centre
        w_left, w_right = w_left + 1, w_right - 1
        beats = excess * excess > least_gain * (w_left * w_right)
        if beats and i + 1 >= mincut and is_gap(entries, i):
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
