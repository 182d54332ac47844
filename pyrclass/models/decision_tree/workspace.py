"""The arrays and plain values that the growing kernels share."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

GINI, ENTROPY, MISCLASS = 0, 1, 2
# The positions in `Lists.used`.
NODES, TESTS, ROUTES, TASKS = 0, 1, 2, 3


class Rules(NamedTuple):
    """The settings as numbers. Gains closer than `tolerance` tie, and the earlier split wins.

    `spread` sends a row that no test places down all branches. Unless that happens to a training
    row, the tree has only `whole_rows`. With `winner_only`, a candidate that cannot beat an earlier
    one need not be rated.
    """

    impurity: int
    ratio: bool
    c45: bool
    multiway: bool
    missing_level: bool
    spread: bool
    whole_rows: bool
    winner_only: bool
    surrogates: int
    min_split: float
    min_leaf: float
    max_depth: int
    min_gain: float
    tolerance: float


class Sample(NamedTuple):
    """The data. The candidates are the predictors, and then the linear combinations in `sums`.

    Each candidate has its `levels` (0 for thresholds), a list in `Lists.entries`, a start in
    `Search.routes`, and a say or none in the average gain. It is `complete` if no row that the
    tree will see lacks it. `logs` holds x log2 x for whole x.
    """

    columns: np.ndarray
    sums: np.ndarray
    classes: np.ndarray
    levels: np.ndarray
    list_of: np.ndarray
    first_route: np.ndarray
    averaged: np.ndarray
    complete: np.ndarray
    logs: np.ndarray


class Lists(NamedTuple):
    """The rows of the unfinished nodes, each node a stretch of every list in `entries`.

    The first list is in row order, and `held` has the weight at each of its positions. `weight`,
    `branch`, `stays` and `goes` describe the rows of the current node. A row of `tasks` is a node,
    the next branch to part from it (-1 if it is yet to be split), its stretch and its depth.
    """

    entries: np.ndarray
    held: np.ndarray
    weight: np.ndarray
    branch: np.ndarray
    stays: np.ndarray
    goes: np.ndarray
    spare: np.ndarray
    tasks: np.ndarray
    used: np.ndarray


class Search(NamedTuple):
    """Each candidate's best split at the current node, which has 0 `branches` if there is none.

    `information` is the entropy of the branches' sizes. The fields from `table` on are scratch.
    """

    gain: np.ndarray
    information: np.ndarray
    cut: np.ndarray
    branches: np.ndarray
    routes: np.ndarray
    table: np.ndarray
    sides: np.ndarray
    tallies: np.ndarray
    keys: np.ndarray
    order: np.ndarray
