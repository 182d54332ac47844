"""What boosting produces."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from pyrclass.core.design import Design
from pyrclass.core.record import Record, require, require_array, require_within

DISTRIBUTIONS = ("gaussian", "bernoulli", "adaboost")
MOST_SPLITS = 49


@dataclass(frozen=True, eq=False)
class BoostedTrees(Record):
    """The nodes of all trees, as in R's `trees`. Tree t has those from `starts[t]` on.

    A split is followed by its left branch. `right` and `missing` count from the tree's root, and
    they and `variable` are -1 for a leaf. `cut` is the number below which rows go left; for an
    ordered factor it counts the levels from 0. For an unordered one it is a row of `sides`, which
    has -1 for a level that goes left and 1 for the right. `prediction` is already shrunk.
    """

    init_f: float
    starts: np.ndarray
    variable: np.ndarray
    cut: np.ndarray
    right: np.ndarray
    missing: np.ndarray
    error_reduction: np.ndarray
    weight: np.ndarray
    prediction: np.ndarray
    sides: np.ndarray

    def __len__(self) -> int:
        return len(self.starts) - 1

    def check(self, design: Design) -> None:
        require_array("starts", self.starts, np.int64, None)
        require(len(self.starts) > 1 and self.starts[0] == 0, "there are no trees")
        count, sizes, widths = int(self.starts[-1]), np.diff(self.starts), design.level_counts
        require_within("starts", self.starts, 0, count)
        require_within("the size of a tree", sizes, 1, 3 * MOST_SPLITS + 1)
        for name in ("variable", "right", "missing"):
            require_array(name, getattr(self, name), np.int64, count)
        for name in ("cut", "error_reduction", "weight", "prediction"):
            require_array(name, getattr(self, name), np.float64, count)
        require_array("sides", self.sides, np.int8, None, widths.max())
        require_within("variable", self.variable, -1, len(widths) - 1)
        splits = np.flatnonzero(self.variable >= 0)
        trees = np.searchsorted(self.starts, splits, "right") - 1
        left, right, missing = (
            splits - self.starts[trees] + 1,
            self.right[splits],
            self.missing[splits],
        )
        ordered = (left < right) & (right < missing) & (missing < sizes[trees])
        require(ordered.all(), "a branch leads backwards or out of its tree")
        rows = self.cut[splits[widths[self.variable[splits]] > 0]]
        require(((rows >= 0) & (rows < len(self.sides))).all(), "a factor's split is absent")


@dataclass(frozen=True, eq=False)
class GbmRecord(Record):
    """The first `n_train` rows were fitted, and any others give `valid_error`.

    `fit` and `cv_fitted` are on the link scale. `ranges` has each predictor's least and greatest
    value, between which partial dependence is drawn.
    """

    distribution: str
    trees: BoostedTrees
    n_train: int
    ranges: np.ndarray
    fit: np.ndarray
    train_error: np.ndarray
    valid_error: np.ndarray
    oobag_improve: np.ndarray
    cv_error: np.ndarray | None = None
    cv_fitted: np.ndarray | None = None

    @property
    def has_test_rows(self) -> bool:
        return self.n_train < len(self.fit)

    def check(self, design: Design) -> None:
        require(self.distribution in DISTRIBUTIONS, "the distribution is unknown")
        classes = 0 if self.distribution == "gaussian" else 2
        require(design.response and len(design.levels) == classes, "the response does not suit it")
        plain = all(variable.kind != "matrix" for variable in design.variables)
        require(design.variables and design.is_additive and plain, "the terms do not suit it")
        require(isinstance(self.trees, BoostedTrees), "the trees are malformed")
        self.trees.check(design)
        require_array("ranges", self.ranges, np.float64, len(design.variables), 2)
        require_array("fit", self.fit, np.float64, None)
        require(0 < self.n_train <= len(self.fit), "n_train is out of range")
        for name in ("train_error", "valid_error", "oobag_improve"):
            require_array(name, getattr(self, name), np.float64, len(self.trees))
        if self.cv_error is not None or self.cv_fitted is not None:
            require_array("cv_error", self.cv_error, np.float64, len(self.trees))
            require_array("cv_fitted", self.cv_fitted, np.float64, self.n_train)
