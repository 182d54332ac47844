"""The constants, records and buffers that the kernels share."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

GINI, INFORMATION, ANOVA, POISSON = range(4)
LEFT, UNDECIDED, RIGHT = -1, 0, 1
# The rows that a scan passes over at once, if it can tell that none of their cuts matters.
BLOCK = 32
# A running sum of n terms is off by at most n / 2^53 of their total size. This allows 16 times
# as much.
ROUNDING = 2.0**-49

# `ncat` is the side of the values below `cut`, or a factor's number of levels. Then the side of
# each level stands in the tree's `directions`, from `offset` on.
SPLIT = np.dtype(
    [(name, np.int64) for name in ("variable", "ncat", "offset", "count")]
    + [(name, np.float64) for name in ("cut", "improve", "adj")]
)

# All that predicting needs of a node, in 48 bytes: its primary split, where its surrogates stand,
# and the side for a row that none decides. `next` is the left child, the node itself and the right
# child, each plus `STOPPED` if a row goes no further from there.
STEP = np.dtype(
    [("cut", np.float64), ("offset", np.int64), ("next", np.uint32, 3)]
    + [(name, np.uint32) for name in ("variable", "first_surrogate", "end")]
    + [(name, np.int32) for name in ("ncat", "fallback")]
)
STOPPED = 1 << 31

# A node's rows are the positions from `start` to `end` of every list: the left child's up to
# `middle`, the right child's up to `sent`, and then those that stay. The `held_` fields say the
# same of the held-out rows. `extra` is the prior-weighted size, or for rates the events.
NODE = np.dtype(
    [
        (name, np.int64)
        for name in (
            *("number", "depth", "parent", "right", "divided", "subtree_splits"),
            *("start", "middle", "sent", "end"),
            *("held_start", "held_middle", "held_sent", "held_end"),
            *("first_split", "first_direction", "n_primary", "n_surrogate"),
        )
    ]
    + [
        (name, np.float64)
        for name in ("wt", "risk", "value", "extra", "ceiling", "complexity", "subtree_risk")
    ]
)

# How much of a tree's arrays is in use, the largest improvement so far, and the smallest that
# split a node.
TALLY = np.dtype(
    [(name, np.int64) for name in ("nodes", "splits", "directions")]
    + [(name, np.float64) for name in ("largest", "smallest")]
)

# What screening says of a predictor: no cut beats `most`, and the best is from `low` to `high`.
PROSPECT = np.dtype([("low", np.int64), ("high", np.int64), ("most", np.float64)])


class Rule(NamedTuple):
    """How one tree grows.

    | Field | Meaning |
    |---|---|
    | `room` | Primary splits kept for a node. |
    | `complete` | Whether the splits are kept. A fold's tree needs only where its rows end. |
    | `weighted`, `has_zeros` | Whether any weight is not 1, or is 0. |
    | `uneven` | Whether any `Rows.mass` is other than 1 by more than rounding. |
    | `counted` | Whether there are two classes and every mass is exactly 1, so sums are counts. |
    | `screened` | Whether cuts that cannot win go unscored. |
    | `rivals` | Whether one predictor's best may screen out another. |
    | `span` | The largest absolute response. |
    | `alpha` | The complexity that a split must exceed, in units of risk. |
    | `prior_events`, `prior_time` | What shrinks a node's rate. |
    """

    criterion: int
    minsplit: int
    minbucket: int
    maxdepth: int
    room: int
    maxsurrogate: int
    usesurrogate: int
    surrogatestyle: int
    complete: bool
    weighted: bool
    has_zeros: bool
    uneven: bool
    counted: bool
    screened: bool
    rivals: bool
    span: float
    alpha: float = 0.0
    prior_events: float = 0.0
    prior_time: float = 0.0


class Rows(NamedTuple):
    """`y` is the number, the events or the class; `codes` is the class again, as an index.

    `mass` is the weight `w` times the class's split factor, or for rates times the time.
    """

    y: np.ndarray
    codes: np.ndarray
    w: np.ndarray
    mass: np.ndarray
    split_factors: np.ndarray


class Losses(NamedTuple):
    """What only a node's risk needs: each row's time, and the classes' risk factors and losses."""

    times: np.ndarray
    risk_factors: np.ndarray
    loss: np.ndarray


class Predictors(NamedTuple):
    """`levels` is 0 unless a predictor is an unordered factor, and `offsets` are its running sums.

    `codes` has the levels of those factors again, from 0, in half the cache that `x` needs.
    `list_of` is each predictor's row in `Lists.entries`, and `positive` flags the rows of positive
    weight.
    """

    x: np.ndarray
    levels: np.ndarray
    offsets: np.ndarray
    codes: np.ndarray
    list_of: np.ndarray
    costs: np.ndarray
    positive: np.ndarray


class Tree(NamedTuple):
    """A tree as it grows, in preorder. `counts` has each node's weight in each class."""

    nodes: np.ndarray
    counts: np.ndarray
    splits: np.ndarray
    directions: np.ndarray
    tally: np.ndarray


class Lists(NamedTuple):
    """One tree's rows.

    `entries` lists the rows in each predictor's order, with the missing ones last. They are bare
    32-bit row numbers, since every thread has a copy and few steps ask for ties. `members` is the
    order in which R sums a node. `side`, `flags` and `where` are indexed by row.
    """

    entries: np.ndarray
    members: np.ndarray
    held: np.ndarray
    side: np.ndarray
    flags: np.ndarray
    where: np.ndarray
    spare: np.ndarray


class Scratch(NamedTuple):
    """Buffers of a search.

    `groups` holds the totals of the two sides of a split, and a copy of their sum. `by_level` has
    a row for each level: its totals, mass, count and sort key. `choices` has the sides of each
    factor's best subset, and `marks` are the two ends of a leap.
    """

    groups: np.ndarray
    marks: np.ndarray
    by_level: np.ndarray
    order: np.ndarray
    choices: np.ndarray
    prospects: np.ndarray
    leaders: np.ndarray
    stop: np.ndarray
