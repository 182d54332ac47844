"""What fitting a forest produces."""

from __future__ import annotations

import functools
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pyrclass.core.design import Design
from pyrclass.core.record import Record, require, require_array, require_within

# A subset of levels is stored as the bits of a double.
MOST_LEVELS = 53


@dataclass(frozen=True, eq=False)
class ForestTrees(Record):
    """The nodes of all trees, one tree after another, each in R's breadth-first order.

    `variable` is the predictor from 0, or -1 at a leaf. `point` is the split point, or a leaf's
    value or class from 0. No links are stored: the i-th split of a tree, counted from 0, has the
    children 2i + 1 and 2i + 2. `means` has the value of each split node of a regression.
    """

    sizes: np.ndarray
    variable: np.ndarray
    point: np.ndarray
    means: np.ndarray

    @functools.cached_property
    def starts(self) -> np.ndarray:
        return np.concatenate([[0], np.cumsum(self.sizes)])

    @functools.cached_property
    def left(self) -> np.ndarray:
        """Each node's left child within its tree, or 0 at a leaf."""
        splits = self.variable >= 0
        steps = splits.astype(np.int32)
        steps[self.starts[1:-1]] -= self.sizes[:-1] // 2
        left = np.cumsum(steps, out=steps)
        left *= 2
        left -= 1
        left *= splits
        left.flags.writeable = False
        return left.view(np.uint32)

    def check_trees(self, design: Design, ntree: int) -> None:
        require_array("the tree sizes", self.sizes, np.int64, ntree)
        require_array("the split variables", self.variable, np.int32, None)
        total = len(self.variable)
        require_within("a tree size", self.sizes, 1, min(total, 2**31 - 1))
        require(self.sizes.sum() == total, "the tree sizes do not add up")
        require_array("the split points", self.point, np.float64, total)
        require_within("a split variable", self.variable, -1, len(design.variables) - 1)
        splits = self.variable >= 0
        counts = np.add.reduceat(splits, self.starts[:-1], dtype=np.int64)
        require((2 * counts + 1 == self.sizes).all(), "a tree lacks nodes")
        # The i-th split must come before its child 2i + 1, and so no later than node 2i.
        slack = 2 * np.arange(counts.sum()) - np.flatnonzero(splits)
        tops = np.cumsum(counts) - counts
        require((slack >= np.repeat(2 * tops - self.starts[:-1], counts)).all(), "a tree loops")
        classes = len(classes_of(design))
        require_array("the node means", self.means, np.float64, 0 if classes else len(slack))
        if classes:
            _require_codes("a leaf's class", self.point[~splits], 0, classes - 1)
        if (levels := design.level_counts).any():
            subsets = self.point[np.append(levels > 0, False)[self.variable]]
            _require_codes("a subset of levels", subsets, 0, 2**MOST_LEVELS)


@dataclass(frozen=True, eq=False)
class ForestOutcome(Record):
    """The results for the out-of-bag rows or for a test set.

    `y` and `predicted` hold numbers, or classes from 0 with -1 for none. `errors` has a row for
    each tree: the error rates overall and by class, or the mean squared error.
    """

    index: pd.Index
    y: np.ndarray | None
    predicted: np.ndarray | None
    votes: np.ndarray | None
    errors: np.ndarray | None
    proximity: np.ndarray | None

    def check_outcome(self, design: Design, ntree: int, more_columns: int) -> None:
        n, classes = len(self.index), len(classes_of(design))
        for name, values in (("y", self.y), ("predicted", self.predicted)):
            if values is not None:
                require_array(name, values, np.int32 if classes else np.float64, n)
                if classes:
                    require_within(name, values, -(name != "y"), classes - 1)
        require((self.predicted is None) == (design.response is None), "predictions are absent")
        if classes or self.votes is not None:
            require_array("votes", self.votes, np.int32, n, classes)
        if self.errors is not None:
            require_array("the errors", self.errors, np.float64, ntree, classes + 1)
            require(self.y is not None, "the response is absent")
        if self.proximity is not None:
            require_array("proximity", self.proximity, np.float64, n, n + more_columns)


@dataclass(frozen=True, eq=False)
class ForestRecord(Record):
    """`impurity` is R's last column of importance, and `permutation` the columns before it.

    `coefs` is the line that `predict` applies. `inbag` has a row for each tree.
    """

    ntree: int
    mtry: int
    cutoff: np.ndarray
    trees: ForestTrees | None
    oob: ForestOutcome
    oob_times: np.ndarray
    impurity: np.ndarray
    permutation: np.ndarray | None = None
    permutation_sd: np.ndarray | None = None
    local_importance: np.ndarray | None = None
    inbag: np.ndarray | None = None
    test: ForestOutcome | None = None
    coefs: np.ndarray | None = None

    def check(self, design: Design) -> None:
        n, p, classes = len(self.oob.index), len(design.variables), len(classes_of(design))
        require(min(self.ntree, self.mtry, n, p) > 0, "there are no trees, rows or predictors")
        require(design.is_additive and design.starts[-1] == p, "a predictor has several columns")
        require(design.level_counts.max() <= MOST_LEVELS, "a factor has too many levels")
        require_array("cutoff", self.cutoff, np.float64, classes)
        require(((self.cutoff > 0) & (self.cutoff <= 1)).all(), "a cutoff is out of range")
        if self.trees is not None:
            self.trees.check_trees(design, self.ntree)
        self.oob.check_outcome(design, self.ntree, 0)
        require((self.oob.y is None) == (design.response is None), "the response is absent")
        if self.test is not None:
            self.test.check_outcome(design, self.ntree, n)
        require_array("oob_times", self.oob_times, np.int32, n)
        require_array("impurity", self.impurity, np.float64, p)
        if self.permutation is not None or self.permutation_sd is not None:
            require_array("importance", self.permutation, np.float64, p, classes + 1)
            require_array("importance_sd", self.permutation_sd, np.float64, p, classes + 1)
        if self.local_importance is not None:
            require_array("local_importance", self.local_importance, np.float64, p, n)
        if self.inbag is not None:
            require_array("inbag", self.inbag, np.int32, self.ntree, n)
        if self.coefs is not None:
            require_array("coefs", self.coefs, np.float64, 2)


def classes_of(design: Design) -> tuple[str, ...]:
    """Without a response, the classes are the real rows and the synthetic ones."""
    return ("1", "2") if design.response is None else design.levels


def _require_codes(name: str, values: np.ndarray, low: int, high: int) -> None:
    require_within(name, values, low, high)
    require((values == np.floor(values)).all(), f"{name} is not a whole number")
