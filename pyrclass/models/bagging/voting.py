"""Combining the trees' predictions without R."""

from __future__ import annotations

import numpy as np

from pyrclass.core.frame import ModelFrame
from pyrclass.core.jit import kernel, uncompiled_if_small
from pyrclass.core.r_math import long_mean
from pyrclass.core.rng import Rng
from pyrclass.core.rng_kernels import index_draw
from pyrclass.core.threads import blocks, thread_map
from pyrclass.models.bagging.record import BaggingRecord
from pyrclass.models.rpart.api import RpartRecord, node_probabilities, route
from pyrclass.trees.numbering import parents

_BLOCK = 8192


def predict(
    record: BaggingRecord, frame: ModelFrame, type: str, aggregation: str, oob: bool, rng: Rng
) -> np.ndarray:
    """Class positions for the `type` "class", and otherwise probabilities or numbers."""
    n, n_levels = len(frame), len(frame.design.levels)
    steps = len(record.trees) * n * (16 + n_levels)
    with uncompiled_if_small("bagging predict", 4 * steps):
        totals = _totals(record, frame, aggregation, oob, steps)
        if type == "class":
            choice = np.empty(n, np.int64)
            _choose(totals, rng.state, choice)
            return choice
    with np.errstate(all="ignore"):
        return totals[:, :-1] / totals[:, -1:] if n_levels else totals[:, 0] / totals[:, 1]


def _totals(
    record: BaggingRecord, frame: ModelFrame, aggregation: str, oob: bool, steps: int
) -> np.ndarray:
    n_levels = len(frame.design.levels)
    tables = [_contributions(tree, n_levels, aggregation) for tree in record.trees]
    totals = np.zeros((len(frame), tables[0].shape[1]))
    counted = np.ones((len(tables) if oob else 1, len(frame)), bool)
    if oob:
        np.put_along_axis(counted, record.samples, False, axis=1)

    def add(part: slice) -> None:
        at = np.empty(part.stop - part.start, np.int32)
        for number, (tree, table) in enumerate(zip(record.trees, tables, strict=True)):
            route(tree, frame.columns, part.start, at)
            _add_rows(table, at, counted[number if oob else 0, part], totals[part])

    thread_map(add, blocks(len(frame), _BLOCK), steps)
    return totals


def _contributions(tree: RpartRecord, n_levels: int, aggregation: str) -> np.ndarray:
    """What a row in each node adds to its totals, and last to their divisor."""
    nodes = tree.nodes
    table = np.zeros((len(nodes.number), max(n_levels, 1) + 1))
    if aggregation == "weighted":
        count = len(tree.parms.prior)
        whole = nodes.yval2[:, 1 : 1 + count] if count else (nodes.yval * nodes.n)[:, None]
        table[:, : whole.shape[1]], table[:, -1] = whole, nodes.n
        # An inner node speaks only for the rows that stayed in it.
        np.subtract.at(table, parents(nodes.number)[1:], table[1:].copy())
        table[table[:, -1] == 0] = 0
        return table
    table[:, -1] = 1
    if aggregation == "majority":
        table[np.arange(len(table)), nodes.yval.astype(np.int64) - 1] = 1
    else:
        table[:, :-1] = node_probabilities(tree, n_levels) if n_levels else nodes.yval[:, None]
    return table


@kernel
def _add_rows(table: np.ndarray, at: np.ndarray, counted: np.ndarray, totals: np.ndarray) -> None:
    for row in range(len(at)):
        if counted[row]:
            own, added = totals[row], table[at[row]]
            for column in range(len(own)):
                own[column] += added[column]


@kernel
def _choose(totals: np.ndarray, state: np.ndarray, out: np.ndarray) -> None:
    """The class with the largest total. A tie takes one draw among the tied classes."""
    for row in range(len(out)):
        own, best, tied = totals[row], 0, 1
        for code in range(1, len(own) - 1):
            if own[code] > own[best]:
                best, tied = code, 1
            elif own[code] == own[best]:
                tied += 1
        skipped, top = index_draw(state, tied) if tied > 1 else 0, own[best]
        while skipped:
            best += 1
            skipped -= int(own[best] == top)
        out[row] = best


def out_of_bag_error(record: BaggingRecord, frame: ModelFrame, rng: Rng) -> float:
    """The share misclassified, or the root mean squared error of the predicted rows."""
    if frame.design.levels:
        return float(np.mean(predict(record, frame, "class", "majority", True, rng) != frame.codes))
    errors = (predict(record, frame, "response", "average", True, rng) - frame.y) ** 2
    return float(np.sqrt(long_mean(errors[~np.isnan(errors)])))
