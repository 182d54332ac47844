"""Sending rows down a tree, and choosing their classes."""

from __future__ import annotations

import math

import numpy as np

from pyrclass.core.frame import ModelFrame
from pyrclass.core.jit import kernel
from pyrclass.core.rng import Rng
from pyrclass.core.rng_kernels import index_draw
from pyrclass.core.threads import blocks, thread_map
from pyrclass.models.tree.labels import ROUTED_LEVELS
from pyrclass.models.tree.record import Nodes
from pyrclass.models.tree.workspace import LEAF
from pyrclass.trees.numbering import subtree_ends

_BLOCK_ROWS = 16_000
_BLOCK_SHARES = 1 << 20
_STOPS = -1

# For each node: `var`, `cuts`, `masks` and the positions of its two children.
Splits = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]


@kernel(inline=True)
def _child(splits: Splits, node: int, value: float) -> int:
    """Looking the child up avoids a branch that the processor could not predict."""
    _, cuts, masks, children = splits
    if math.isnan(value):
        return _STOPS
    if not math.isnan(cuts[node]):
        return children[node, int(value >= cuts[node])]
    bit = 1 << (int(value) - 1) if value <= ROUTED_LEVELS else 0
    if not (masks[node, 0] | masks[node, 1]) & bit:
        return _STOPS
    return children[node, int(masks[node, 1] & bit != 0)]


@kernel
def _descend(
    splits: Splits, columns: np.ndarray, rows: np.ndarray, moving: np.ndarray, where: np.ndarray
) -> None:
    """Move all rows one level at a time, so that the processor can overlap their steps.

    At the start, `where` is 0 and `moving` lists every position in `rows`.
    """
    var = splits[0]
    count = 0 if var[0] == LEAF else len(moving)
    while count:
        still = 0
        for j in range(count):
            i = np.uint64(moving[j])
            node = np.uint64(where[i])
            child = _child(splits, node, columns[np.uint64(var[node]), np.uint64(rows[i])])
            if child != _STOPS:
                where[i], moving[still] = child, i
                still += int(var[child] != LEAF)
        count = still


@kernel
def _spread(
    splits: Splits, to_left: np.ndarray, columns: np.ndarray, rows: np.ndarray, shares: np.ndarray
) -> None:
    """Add the share of each row that reaches each node to `shares`, which starts at 0."""
    var, _, _, children = splits
    for i in range(len(rows)):
        shares[i, 0] = 1.0
        for node in range(len(var)):
            share = shares[i, node]
            if var[node] == LEAF or share == 0:
                continue
            child = _child(splits, node, columns[var[node], rows[i]])
            if child == _STOPS:
                shares[i, children[node, 0]] = share * to_left[node]
                shares[i, children[node, 1]] = share * (1 - to_left[node])
            else:
                shares[i, child] = share


@kernel
def _draw_among(state: np.ndarray, counts: np.ndarray) -> None:
    for i in range(len(counts)):
        counts[i] = index_draw(state, counts[i])


def _splits(nodes: Nodes) -> Splits:
    children = np.empty((len(nodes), 2), np.int64)
    children[:, 0], children[:, 1] = np.arange(1, len(nodes) + 1), nodes.rights
    return nodes.var, nodes.cuts, nodes.masks, children


def descend(nodes: Nodes, frame: ModelFrame, rows: np.ndarray | None = None) -> np.ndarray:
    """The node at which each row ends: a leaf, or a split that has no branch for its value."""
    chosen = np.arange(len(frame)) if rows is None else rows
    splits, where = _splits(nodes), np.zeros(len(chosen), np.int64)

    def route(block: slice) -> None:
        moving = np.arange(block.stop - block.start)
        _descend(splits, frame.columns, chosen[block], moving, where[block])

    thread_map(route, blocks(len(chosen), _BLOCK_ROWS), len(chosen))
    return where


def left_shares(nodes: Nodes) -> np.ndarray:
    """The share of an inner node's whole rows that went left; NaN if there are none."""
    whole = np.floor(nodes.n)
    left = np.append(whole[1:], 1)
    with np.errstate(invalid="ignore"):
        return np.where(nodes.is_leaf, 0, left / (left + whole[nodes.rights]))


def split_probabilities(nodes: Nodes, frame: ModelFrame) -> np.ndarray:
    """The class probabilities when a row that would stop goes down both branches."""
    where, leaves = descend(nodes, frame), nodes.is_leaf
    probabilities, stopped = nodes.yprob[where], np.flatnonzero(~leaves[where])
    to_left = left_shares(nodes)
    for block in blocks(len(stopped), _BLOCK_SHARES // len(nodes)):
        shares = np.zeros((len(stopped[block]), len(nodes)))
        _spread(_splits(nodes), to_left, frame.columns, stopped[block], shares)
        probabilities[stopped[block]] = shares[:, leaves] @ nodes.yprob[leaves]
    return probabilities


def likeliest(probabilities: np.ndarray, where: np.ndarray, rng: Rng) -> np.ndarray:
    """The most probable class of the rows `probabilities[where]`. Each tie takes one draw."""
    tops = probabilities == probabilities.max(axis=1, keepdims=True)
    classes, counts = tops.argmax(axis=1)[where], tops.sum(axis=1)
    if counts.max(initial=1) > 1 and len(tied := np.flatnonzero((counts > 1)[where])):
        picks = counts[where[tied]]
        _draw_among(rng.state, picks)
        classes[tied] = np.argsort(~tops, axis=1, kind="stable")[where[tied], picks]
    return classes


def rows_under(nodes: Nodes, where: np.ndarray) -> np.ndarray:
    """How many of the rows that end at `where` pass through each node."""
    before = np.append(0.0, np.bincount(where, minlength=len(nodes)).cumsum())
    return before[subtree_ends(nodes.numbers)] - before[:-1]
