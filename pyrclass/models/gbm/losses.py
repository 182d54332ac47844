"""The steps of boosting around the growing of a tree: the bag, the gradient and the errors."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from pyrclass.core.jit import kernel
from pyrclass.core.rng_kernels import uniform

# Positions in DISTRIBUTIONS. The third loss is AdaBoost's.
GAUSSIAN, BERNOULLI = 0, 1
_LARGEST_EXPONENT = 709.782712893384


class Response(NamedTuple):
    """`f` is each row's fit so far. `costs` keeps the part of its loss that needs an exp."""

    loss: int
    y: np.ndarray
    weights: np.ndarray
    f: np.ndarray
    costs: np.ndarray


@kernel(inline=True)
def _exp(value: float) -> float:
    # Uncompiled, an overflow would raise.
    return math.inf if value > _LARGEST_EXPONENT else math.exp(value)


@kernel
def draw_bag(state: np.ndarray, size: int, in_bag: np.ndarray, bagged: np.ndarray) -> None:
    """Mark and list `size` rows, by selection sampling. Every row takes a draw."""
    taken = 0
    for row in range(len(in_bag)):
        joins = int(uniform(state) * (len(in_bag) - row) < size - taken)
        in_bag[row], bagged[taken] = joins, row
        taken += joins


@kernel
def set_pulls(
    response: Response, bagged: np.ndarray, pulls: np.ndarray, curvatures: np.ndarray
) -> None:
    """The weighted working response of the bagged rows, and what a Newton step divides it by."""
    loss, y, weights, f, costs = response
    for row in bagged:
        if loss == GAUSSIAN:
            pulls[row] = weights[row] * (y[row] - f[row])
        elif loss == BERNOULLI:
            residual = y[row] - 1.0 / (1.0 + _exp(-f[row]))
            pulls[row] = weights[row] * residual
            curvatures[row] = weights[row] * (y[row] - residual) * (1 - y[row] + residual)
        else:
            # R grows this tree on the gradient itself, not on its negative.
            pulls[row] = weights[row] * ((1 - 2 * y[row]) * costs[row])
            curvatures[row] = -weights[row] * costs[row]


@kernel
def take_newton_steps(
    nodes: np.ndarray, at: np.ndarray, bagged: np.ndarray, pulls: np.ndarray, curvatures: np.ndarray
) -> None:
    for position in range(len(nodes)):
        nodes[position]["prediction"] = 0.0
    for row in bagged:
        leaf = nodes[at[row]]
        leaf["prediction"] += pulls[row]
        leaf["curvature"] += curvatures[row]
    for position in range(len(nodes)):
        leaf = nodes[position]
        leaf["prediction"] = leaf["prediction"] / leaf["curvature"] if leaf["curvature"] else 0.0


@kernel(inline=True)
def _move(response: Response, row: int, step: float) -> tuple[float, float]:
    """Add `step` to the fit of one row. Return its new loss, and the loss that the step saves."""
    loss, y, _, f, costs = response
    residual, before = y[row] - f[row], costs[row]
    f[row] += step
    if loss == GAUSSIAN:
        return (y[row] - f[row]) * (y[row] - f[row]), step * (2 * residual - step)
    if loss == BERNOULLI:
        costs[row] = math.log(1.0 + _exp(f[row]))
        return costs[row] - y[row] * f[row], y[row] * step + (before - costs[row])
    costs[row] = _exp((1 - 2 * y[row]) * f[row])
    return costs[row], before - costs[row]


@kernel
def advance(
    response: Response,
    nodes: np.ndarray,
    shrinkage: float,
    at: np.ndarray,
    in_bag: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Add the tree to the fit. `sums` gets the total loss and weight of three sets of rows.

    They are the training rows, the others, and those out of the bag, with the loss they save.
    """
    weights, total, weight, saved, saved_weight = response.weights, 0.0, 0.0, 0.0, 0.0
    for row in range(len(in_bag)):
        cost, saving = _move(response, row, shrinkage * nodes[at[row]]["prediction"])
        total, weight = total + weights[row] * cost, weight + weights[row]
        # Multiplying by 0 spares a branch that cannot be predicted, but would not silence an Inf.
        outside = weights[row] * (1 - in_bag[row])
        if math.isfinite(saving) or not in_bag[row]:
            saved, saved_weight = saved + outside * saving, saved_weight + outside
    sums[0, 0], sums[0, 1], sums[2, 0], sums[2, 1] = total, weight, saved, saved_weight
    for row in range(len(in_bag), len(at)):
        cost, _ = _move(response, row, shrinkage * nodes[at[row]]["prediction"])
        sums[1, 0] += weights[row] * cost
        sums[1, 1] += weights[row]
