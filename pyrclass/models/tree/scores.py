"""The score of one candidate split; smaller is better.

Mathematically equal scores are common and rounding decides between them, so every sum here runs
in R's order. `left` and `right` hold class weights.
"""

from __future__ import annotations

import math

import numpy as np

from pyrclass.core.jit import kernel
from pyrclass.models.tree.workspace import Data, Node, Work


@kernel
def fill_xlogx(table: np.ndarray) -> None:
    table[0] = 0.0
    for count in range(1, len(table)):
        table[count] = count * math.log(count)


@kernel(inline=True)
def xlogx(x: float, table: np.ndarray) -> float:
    if len(table):
        return table[int(x)]
    return x * math.log(x) if x > 0 else 0.0


@kernel(inline=True)
def deviance_score(
    left: np.ndarray, right: np.ndarray, w_left: float, w_right: float, table: np.ndarray
) -> float:
    score = xlogx(w_left, table) + xlogx(w_right, table)
    for k in range(len(left)):
        score -= xlogx(left[k], table) + xlogx(right[k], table)
    return 2 * score


@kernel(inline=True)
def squares_score(
    squares: float, total: float, s_left: float, w_left: float, w_right: float
) -> float:
    return squares - s_left * s_left / w_left - (total - s_left) * (total - s_left) / w_right


@kernel(inline=True)
def purity(weights: np.ndarray, total: float) -> float:
    """The sum of the squared class shares."""
    found = 0.0
    for k in range(len(weights)):
        share = weights[k] / total
        found += share * share
    return found


@kernel(inline=True)
def row_deviance(data: Data, work: Work, node: Node, row: int) -> float:
    """A row's part in the node's deviance, which it keeps if it lacks the split's predictor."""
    if data.n_classes:
        return -2 * data.w[row] * work.log_shares[data.classes[row]]
    residual = data.y[row] - node.mean
    return data.w[row] * residual * residual
