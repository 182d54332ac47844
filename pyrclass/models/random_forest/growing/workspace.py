"""The buffers in which one thread grows its trees."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from pyrclass.models.random_forest.growing.sorting import COUNTERS, PADDING
from pyrclass.models.random_forest.record import MOST_LEVELS

# Up to this many levels, a classification tries every subset.
FEW_LEVELS = 10
# With more bins than this for each row, sorting the rows is quicker.
BINS_PER_ROW = 5


class Rules(NamedTuple):
    """`exact` asks for R's own tree, and `plain` for finding it without the quick search.

    `plain_gains` has each split's gain computed in R's order. With `classwt`, R's rounding errors
    reach the seventh digit of its importance.
    """

    mtry: int
    nodesize: int
    most_nodes: int
    exact: bool
    plain: bool
    plain_gains: bool
    whole_weights: bool


class Sample(NamedTuple):
    """`drawn` lists the sampled rows. `y`, `counts` and `weight` have an entry for every row."""

    y: np.ndarray
    drawn: np.ndarray
    counts: np.ndarray
    weight: np.ndarray


class Nodes(NamedTuple):
    """A tree in order of creation. The right child follows the `left` one, which is 0 at a leaf.

    `point` is the split point, or a leaf's prediction. A node's rows are `rows[start:end]`, with
    both ends in `bounds`. `sorted_by` is the last numeric predictor that was split on above it.
    """

    variable: np.ndarray
    left: np.ndarray
    point: np.ndarray
    mean: np.ndarray
    bounds: np.ndarray
    sorted_by: np.ndarray
    rows: np.ndarray
    spare: np.ndarray
    pool: np.ndarray
    picks: np.ndarray
    impurity: np.ndarray


class Scan(NamedTuple):
    """Scoring the cuts of one predictor in one node.

    The node's rows, in order, have a `weight` and either a weighted response in `value` or the
    `slot` of their class among those present. The scans leave their results in `sides`,
    `scores` and `marks`.
    """

    weight: np.ndarray
    value: np.ndarray
    slot: np.ndarray
    keys: np.ndarray
    counters: np.ndarray
    bins: np.ndarray
    sides: np.ndarray
    scores: np.ndarray
    marks: np.ndarray


class Classes(NamedTuple):
    """`sums` has a row for each of the names below, and `table` one for each level or subset.

    While a node is surveyed, `present` lists its classes and `slots` has their places in that list.
    """

    sums: np.ndarray
    present: np.ndarray
    slots: np.ndarray
    table: np.ndarray


# The weight of each class; its total at the root and in the node, summed as R does; the totals
# of the classes present, summed in any order; and the sides of a cut.
CLASS_WEIGHT, ROOT, TOTAL, QUICK_TOTAL, LEFT, RIGHT = range(6)


def new_nodes(size: int, most_nodes: int, p: int) -> Nodes:
    return Nodes(
        variable=np.empty(most_nodes, np.int32),
        left=np.empty(most_nodes, np.uint32),
        point=np.empty(most_nodes),
        mean=np.empty(most_nodes),
        bounds=np.empty((most_nodes, 2), np.uint32),
        sorted_by=np.empty(most_nodes, np.int32),
        rows=np.empty(size + 1, np.uint32),
        spare=np.empty(size + 1, np.uint32),
        pool=np.arange(p, dtype=np.uint32),
        picks=np.empty(p, np.uint32),
        impurity=np.empty(p),
    )


def new_scan(size: int) -> Scan:
    room = size + MOST_LEVELS + PADDING
    return Scan(
        weight=np.empty(room),
        value=np.empty(room),
        slot=np.empty(room, np.uint32),
        keys=np.empty((2, room), np.int64),
        counters=np.empty(COUNTERS, np.uint32),
        bins=np.empty(BINS_PER_ROW * room),
        sides=np.empty(room),
        scores=np.empty(room),
        marks=np.empty(room, np.int64),
    )


def new_classes(class_weights: np.ndarray) -> Classes:
    count = len(class_weights)
    sums = np.zeros((RIGHT + 1, count))
    sums[CLASS_WEIGHT] = class_weights
    table = np.empty((MOST_LEVELS + 2 ** (FEW_LEVELS - 1), count))
    return Classes(sums, np.empty(count, np.uint32), np.full(count, -1), table)
