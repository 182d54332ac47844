"""The buffers in which one thread grows its trees.

They are few and wide, because each array that a kernel is handed adds to the time to compile it.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from pyrclass.models.random_forest.growing.sorting import new_keys
from pyrclass.models.random_forest.record import MOST_LEVELS

# Up to this many levels, a classification tries every subset.
FEW_LEVELS = 10
# With more bins than this for each row, sorting the rows is quicker.
BINS_PER_ROW = 5

# numba knows the length of a tuple argument, and compiles only one side of `if len(switch)`.
Switch = tuple[bool, ...]


def switch(on: bool) -> Switch:
    return (True,) if on else ()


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


# A row of the data. Its weight is 0 while it is out of bag.
ROW = np.dtype([("y", float), ("weight", float)])

# Nodes stand in order of creation. The right child follows the `left` one, which is 0 at a leaf.
# `point` is the split point, or a leaf's prediction. The node's rows are listed from `start` to
# `end`. `sorted_by` is the last numeric predictor that was split on above it, if any. `below` and
# `above` are the places in `Columns.distinct` of the values around a classification's cut.
NODE = np.dtype(
    [("point", float), ("mean", float), ("variable", np.int32), ("left", np.uint32)]
    + [(name, np.int64) for name in ("start", "end", "sorted_by", "below", "above")]
)
UNSORTED, AT_ROOT = -1, -2

# A row of the node that is being searched. It has a weighted response in `value`, or the `slot`
# of its class among those present. `arrange` explains its `place`.
ITEM = np.dtype([("weight", float), ("value", float), ("slot", np.uint32), ("place", np.uint32)])


class Growth(NamedTuple):
    """`sample` has a `ROW` for each row, and `lists` the lists named below.

    The first row of `pool` has the predictors that a node may still draw, and the second the
    places from which it drew.
    """

    sample: np.ndarray
    nodes: np.ndarray
    lists: np.ndarray
    pool: np.ndarray
    impurity: np.ndarray


# The sampled rows, node by node; scratch; the other rows; and 0 for each class, until a survey has
# met it.
BY_NODE, SPARE, OUTSIDE, MET = range(4)


class Scan(NamedTuple):
    """One predictor's cuts among a node's `items`, as `gaps.py` and `scores.py` leave them."""

    items: np.ndarray
    keys: np.ndarray
    bins: np.ndarray
    gaps: np.ndarray
    scores: np.ndarray


SIDE, OWN, OTHER = range(3)
SCORE, MARGIN = range(2)

# The rows of a classification's `sums`: each class's weight, and its total at the root and in the
# node; the totals of those present, by slot and by place; the sides of a cut; and from `TABLE` on,
# the levels and subsets of a factor.
CLASS_WEIGHT, ROOT, TOTAL, PRESENT, ORDERED, LEFT, RIGHT, TABLE = range(8)


def new_growth(y: np.ndarray, most_nodes: int, p: int) -> Growth:
    sample, lists = np.empty(len(y), ROW), np.zeros((MET + 1, len(y) + 1), np.uint32)
    sample["y"] = y
    pool = np.tile(np.arange(p, dtype=np.uint32), (2, 1))
    return Growth(sample, np.empty(most_nodes, NODE), lists, pool, np.empty(p))


def new_scan(size: int) -> Scan:
    room = size + MOST_LEVELS
    bins, gaps = np.empty(BINS_PER_ROW * room), np.empty((OTHER + 1, room))
    return Scan(np.empty(size, ITEM), new_keys(room), bins, gaps, np.empty((MARGIN + 1, room)))


def new_class_sums(class_weights: np.ndarray) -> np.ndarray:
    sums = np.zeros((TABLE + MOST_LEVELS + 2 ** (FEW_LEVELS - 1), len(class_weights)))
    sums[CLASS_WEIGHT] = class_weights
    return sums
