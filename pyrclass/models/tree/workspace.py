"""The bundles of arrays that the growing kernels work on."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

NUMERIC, FACTOR, ORDERED = 0, 1, 2
LEAF = -1
MOST_LEVELS = 32
# R refuses to split a node 30 levels below the root.
FIRST_UNSPLITTABLE = 1 << 30
GROWN, TOO_DEEP, EMPTY_SIDE = 0, 1, 2


class Data(NamedTuple):
    """What all the trees of one call share.

    `slots` gives each predictor's row in `Work.entries` if it is numeric, and otherwise in
    `levels`, where 0 is missing. `xlogx` holds x ln x for whole numbers, and is empty unless the
    response is a factor and all weights are 1.
    """

    columns: np.ndarray
    kinds: np.ndarray
    slots: np.ndarray
    levels: np.ndarray
    level_counts: np.ndarray
    y: np.ndarray
    classes: np.ndarray
    w: np.ndarray
    xlogx: np.ndarray
    n_classes: int
    unit_weights: bool
    equal_weights: bool


class Limits(NamedTuple):
    """Nodes numbered above `last_split` stay leaves."""

    mincut: int
    minsize: int
    mindev: float
    gini: bool
    last_split: int


class Work(NamedTuple):
    """One tree's buffers. A node is one stretch of `rows` and of each list in `entries`.

    `sample` is all the tree's rows, in data order. `by_level` has a row for each level number,
    with its class weights or its sum of responses, and last its weight. `left` and `right` hold
    such sums for the two sides of a candidate.
    """

    sample: np.ndarray
    rows: np.ndarray
    entries: np.ndarray
    spare: np.ndarray
    entry_of_row: np.ndarray
    goes_left: np.ndarray
    goes_right: np.ndarray
    class_weights: np.ndarray
    log_shares: np.ndarray
    left: np.ndarray
    right: np.ndarray
    left_counts: np.ndarray
    right_counts: np.ndarray
    by_level: np.ndarray
    present: np.ndarray
    keys: np.ndarray
    stop: np.ndarray


class Offers(NamedTuple):
    """Each predictor's best split of the current node.

    A numeric one cuts between the rows `lower` and `upper`. For a factor these two are the bit
    masks of the levels on the left and on the right. An offer is `crowded` if another cut of the
    same predictor scores the same to within rounding.
    """

    scores: np.ndarray
    lower: np.ndarray
    upper: np.ndarray
    crowded: np.ndarray


class Node(NamedTuple):
    """The node being split. Scores that differ by less than `margin` may swap through rounding."""

    start: int
    end: int
    mean: float
    dev: float
    target: float
    margin: float


class Output(NamedTuple):
    """The nodes in preorder, as in `Nodes`, and for each row the last node that it reaches."""

    numbers: np.ndarray
    var: np.ndarray
    n: np.ndarray
    dev: np.ndarray
    yval: np.ndarray
    yprob: np.ndarray
    cuts: np.ndarray
    masks: np.ndarray
    where: np.ndarray
