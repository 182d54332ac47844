"""What rows cost at the nodes that they reach."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from pyrclass.core.arguments import floats, level_matrix, number, one_of
from pyrclass.core.design import Design
from pyrclass.core.errors import ArgumentError, DataError
from pyrclass.core.frame import ModelFrame
from pyrclass.core.jit import buffer, kernel
from pyrclass.core.new_frame import new_frame
from pyrclass.core.table import Table
from pyrclass.models.tree.record import METHODS, Nodes

# Losses, weights and responses beyond this could overflow the sums.
_LARGEST = 1e100


@dataclass(frozen=True)
class Cost:
    """`loss[true class, label]` is for "misclass". For new rows, `eps` stands in for p = 0."""

    method: str = "deviance"
    loss: np.ndarray | None = None
    eps: float = 1e-3


class Charges(NamedTuple):
    """For each node, the cost of all rows that reach it, and of those that end there."""

    reaching: np.ndarray
    ending: np.ndarray


def read_cost(design: Design, method: str, loss: Any = None, eps: float = 1e-3) -> Cost:
    eps = max(0.0, number("eps", eps, high=1))
    if one_of("method", method, METHODS) == "deviance":
        if loss is not None:
            raise ArgumentError('loss is used only with method="misclass".')
        return Cost(method, None, eps)
    if not design.levels:
        raise ArgumentError("Misclassification needs a classification tree, not a regression.")
    if loss is None:
        return Cost(method, 1 - np.eye(len(design.levels)), eps)
    matrix = level_matrix("loss", loss, design.levels)
    if np.abs(matrix).max() > _LARGEST:
        raise ArgumentError(f"loss must not exceed {_LARGEST:g}. Scale it down.")
    return Cost(method, matrix, eps)


def scored_rows(design: Design, data: Any, nwts: Any) -> ModelFrame:
    """New rows with their response, and with the weights `nwts`."""
    frame = new_frame(design, data, unseen="missing", response=True)
    if frame.y is None or not len(frame) or not (np.abs(frame.y) <= _LARGEST).all():
        name = design.response.name if design.response else ""
        raise DataError(
            f"The new data need rows, and in each a value of {name!r} that is not missing, "
            "infinite or a new class."
        )
    if nwts is None:
        return frame
    given = nwts if isinstance(data, ModelFrame) else Table(data).per_row("nwts", nwts)
    weights = floats("nwts", given)
    if weights.shape != (len(frame),) or not ((weights >= 0) & (weights <= _LARGEST)).all():
        raise ArgumentError("nwts needs a weight of 0 or more for each new row.")
    return replace(frame, weights=weights)


def charges(
    nodes: Nodes, cost: Cost, where: np.ndarray, y: np.ndarray, weights: np.ndarray | None
) -> Charges:
    if cost.loss is not None:
        table = buffer(cost.loss.T[nodes.yval.astype(np.int64)])
    else:
        table = np.where(nodes.yprob == 0, cost.eps, nodes.yprob)
        _to_deviances(table.reshape(-1))
    found = Charges(np.zeros(len(nodes)), np.zeros(len(nodes)))
    w = np.ones(len(y)) if weights is None else buffer(weights)
    _charge(table, nodes.yval, nodes.parents, buffer(where, np.int64), buffer(y), w, *found)
    return found


def training_charges(
    nodes: Nodes, cost: Cost, where: np.ndarray, y: np.ndarray, weights: np.ndarray | None
) -> Charges:
    """R takes the training deviances from the frame, so only rows at inner nodes are added up."""
    if cost.loss is not None:
        return charges(nodes, cost, where, y, weights)
    rows = np.flatnonzero(~nodes.is_leaf[where])
    stopped = charges(nodes, cost, where[rows], y[rows], None if weights is None else weights[rows])
    return Charges(nodes.dev.copy(), stopped.ending)


@kernel
def _to_deviances(probabilities: np.ndarray) -> None:
    for i in range(len(probabilities)):
        probabilities[i] = -2 * math.log(probabilities[i] + 1e-200)


@kernel
def _charge(
    table: np.ndarray,
    means: np.ndarray,
    parents: np.ndarray,
    where: np.ndarray,
    y: np.ndarray,
    w: np.ndarray,
    reaching: np.ndarray,
    ending: np.ndarray,
) -> None:
    """`table` has each node's cost for each class, or no columns for a regression."""
    for row in range(len(where)):
        node = where[row]
        while node >= 0:
            if table.shape[1]:
                cost = w[row] * table[node, int(y[row]) - 1]
            else:
                cost = w[row] * ((y[row] - means[node]) * (y[row] - means[node]))
            reaching[node] += cost
            if node == where[row]:
                ending[node] += cost
            node = parents[node]
