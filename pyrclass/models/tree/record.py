"""What growing, pruning and cross-validating a tree produce."""

from __future__ import annotations

import functools
from dataclasses import dataclass, replace

import numpy as np

from pyrclass.core.design import Design
from pyrclass.core.record import Record, require, require_array, require_within
from pyrclass.models.tree.workspace import LEAF, MOST_LEVELS
from pyrclass.trees import numbering

SPLITS = ("deviance", "gini")
METHODS = ("deviance", "misclass")


@dataclass(frozen=True, eq=False)
class Controls(Record):
    """The growth settings, after `tree.control` has adjusted them. The defaults are R's."""

    mincut: int = 5
    minsize: int = 10
    mindev: float = 0.01
    split: str = "deviance"

    def check(self, design: Design) -> None:
        sizes = 1 <= self.mincut < 2**31 and 2 <= self.minsize < 2**32
        require(sizes and self.mindev >= 0 and self.split in SPLITS, "a control is out of range")


@dataclass(frozen=True, eq=False)
class Nodes(Record):
    """R's `frame`, in preorder.

    `var` is a position in the design, or -1 for a leaf. `yval` is a mean, or a class counted from
    0. `yprob` has no columns for a regression. `cuts` are the six-digit numbers of R's labels, and
    NaN unless the split is numeric. `masks` has the levels that go left and those that go right,
    as bits.
    """

    numbers: np.ndarray
    var: np.ndarray
    n: np.ndarray
    dev: np.ndarray
    yval: np.ndarray
    yprob: np.ndarray
    cuts: np.ndarray
    masks: np.ndarray

    def __len__(self) -> int:
        return len(self.numbers)

    @property
    def is_leaf(self) -> np.ndarray:
        return self.var == LEAF

    @property
    def size(self) -> int:
        return (len(self) + 1) // 2

    @functools.cached_property
    def parents(self) -> np.ndarray:
        return numbering.parents(self.numbers)

    @functools.cached_property
    def rights(self) -> np.ndarray:
        return numbering.right_children(self.numbers)

    def check(self, design: Design) -> None:
        require_array("var", self.var, np.int64, None)
        count, classes = len(self.var), len(design.levels)
        require_within("var", self.var, LEAF, len(design.variables) - 1)
        numbering.check_numbers(self.numbers, self.is_leaf)
        for name in ("n", "dev", "yval", "cuts"):
            require_array(name, getattr(self, name), np.float64, count)
        require_array("yprob", self.yprob, np.float64, count, classes)
        require_array("masks", self.masks, np.int64, count, 2)
        require(np.isfinite(self.n).all() and np.isfinite(self.yval).all(), "a node has no fit")
        require_within("n", self.n, 0, 2**62)
        require_within("yprob", self.yprob, 0, 1)
        if classes:
            require_within("yval", self.yval, 0, classes - 1)
        counts = [len(variable.levels) for variable in design.variables]
        require(max([classes, *counts]) <= MOST_LEVELS, "a factor has too many levels")
        levels = np.array([*counts, 0])[self.var]
        fits = (self.masks >= 0) & (self.masks >> levels[:, None] == 0)
        numeric = ~self.is_leaf & (levels == 0)
        require(fits.all() and (np.isnan(self.cuts) != numeric).all(), "a split is malformed")


@dataclass(frozen=True, eq=False)
class Sequence(Record):
    """The trees at the penalties `k`, by their leaves and their cost.

    After cross-validation, `dev` is summed over the folds and `se` is its standard error.
    """

    size: np.ndarray
    dev: np.ndarray
    k: np.ndarray
    method: str
    se: np.ndarray | None = None

    def check(self, design: Design) -> None:
        require_array("size", self.size, np.int64, None)
        require(len(self.size) and self.method in METHODS, "the pruning sequence is malformed")
        for part in (self.dev, self.k, self.dev if self.se is None else self.se):
            require_array("the pruning sequence", part, np.float64, len(self.size))


@dataclass(frozen=True, eq=False)
class TreeRecord(Record):
    """Like R's object, it has each row's node (`where`, from 0) and response, which pruning needs.

    `y` is coded as in `ModelFrame`. `weights` is None if all are 1. `cv` is the cross-validation
    by which `pruned_tree` chose this tree.
    """

    nodes: Nodes
    controls: Controls
    where: np.ndarray
    y: np.ndarray | None
    weights: np.ndarray | None = None
    cv: Sequence | None = None

    def snipped(self, cut: np.ndarray) -> TreeRecord:
        """The tree in which the nodes of the mask `cut` are leaves."""
        old = self.nodes
        kept, moved = numbering.snipped(old.numbers, cut)
        nodes = Nodes(
            old.numbers[kept],
            np.where(cut, LEAF, old.var)[kept],
            old.n[kept],
            old.dev[kept],
            old.yval[kept],
            old.yprob[kept],
            np.where(cut, np.nan, old.cuts)[kept],
            np.where(cut[:, None], 0, old.masks)[kept],
        )
        return replace(self, nodes=nodes, where=moved[self.where], cv=None)

    def check(self, design: Design) -> None:
        require(design.response is not None and design.variables, "the formula is incomplete")
        design.require_plain_terms("tree")
        for part in (self.nodes, self.controls, self.cv):
            if part is not None:
                part.check(design)
        require_array("where", self.where, np.int64, None)
        require_within("where", self.where, 0, len(self.nodes) - 1)
        for name, values in (("y", self.y), ("weights", self.weights)):
            if values is not None:
                require_array(name, values, np.float64, len(self.where))
                require(np.isfinite(values).all(), f"{name} is not finite")
        if design.levels and self.y is not None:
            require_within("y", self.y, 1, len(design.levels))


def unless_unit(weights: np.ndarray | None) -> np.ndarray | None:
    return None if weights is None or (weights == 1).all() else weights
