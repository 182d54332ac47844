"""What fitting produces: the parts of R's rpart object, with variables as positions."""

from __future__ import annotations

import functools
from dataclasses import dataclass

import numpy as np

from pyrclass.core.design import Design
from pyrclass.core.record import Record, require, require_array, require_within
from pyrclass.trees.numbering import check_numbers

METHODS = ("class", "anova", "poisson")
SPLIT_RULES = ("gini", "information")
RATE_ERRORS = ("deviance", "sqrt")
CP_COLUMNS = ("CP", "nsplit", "rel error", "xerror", "xstd")


@dataclass(frozen=True, eq=False)
class RpartControl(Record):
    """R's `rpart.control`. `xval` is the number of folds."""

    minsplit: int
    minbucket: int
    cp: float
    maxcompete: int
    maxsurrogate: int
    usesurrogate: int
    surrogatestyle: int
    maxdepth: int
    xval: int

    def check(self, design: Design) -> None:
        counts = (self.minsplit, self.minbucket, self.maxcompete, self.maxsurrogate, self.xval)
        require(all(0 <= count < 2**31 for count in counts), "a control is out of range")
        known = self.usesurrogate in (0, 1, 2) and self.surrogatestyle in (0, 1)
        require(known and 1 <= self.maxdepth <= 30, "a control is out of range")


@dataclass(frozen=True, eq=False)
class RpartParms(Record):
    """`prior` and `loss` are empty unless the method is "class".

    They cover the levels up to the last one that occurs. `shrink` and `rate_error` are for rates.
    """

    method: str
    cost: np.ndarray
    prior: np.ndarray
    loss: np.ndarray
    split: str = "gini"
    shrink: float = 1.0
    rate_error: str = "deviance"

    def check(self, design: Design) -> None:
        known = self.split in SPLIT_RULES and self.rate_error in RATE_ERRORS
        require(known and self.method in METHODS, "the method is unknown")
        require_array("cost", self.cost, np.float64, len(design.variables))
        require_array("prior", self.prior, np.float64, None)
        count = len(self.prior)
        require_array("loss", self.loss, np.float64, count, count)
        suits = 2 <= count <= len(design.levels) if self.method == "class" else not count
        require(suits and bool(count) == bool(design.levels), "the classes do not suit the method")


@dataclass(frozen=True, eq=False)
class RpartNodes(Record):
    """R's `frame`, in preorder. `variable` is -1 in a leaf, and anova's `yval2` has no columns."""

    number: np.ndarray
    variable: np.ndarray
    n: np.ndarray
    wt: np.ndarray
    dev: np.ndarray
    yval: np.ndarray
    complexity: np.ndarray
    ncompete: np.ndarray
    nsurrogate: np.ndarray
    yval2: np.ndarray

    @functools.cached_property
    def inner(self) -> np.ndarray:
        return self.variable >= 0

    @functools.cached_property
    def starts(self) -> np.ndarray:
        """Each node's first row in the splits, and last the number of splits."""
        return np.append(0, np.cumsum(self.inner + self.ncompete + self.nsurrogate))

    def check(self, design: Design) -> None:
        require_array("variable", self.variable, np.int64, None)
        require_within("variable", self.variable, -1, len(design.variables) - 1)
        check_numbers(self.number, ~self.inner)
        size = len(self.number)
        for name in ("n", "ncompete", "nsurrogate"):
            require_array(name, getattr(self, name), np.int64, size)
            require_within(name, getattr(self, name), 0, 2**31)
        for name in ("wt", "dev", "yval", "complexity"):
            require_array(name, getattr(self, name), np.float64, size)
        require(not (self.ncompete + self.nsurrogate)[~self.inner].any(), "a leaf has splits")


@dataclass(frozen=True, eq=False)
class RpartSplits(Record):
    """R's `splits` and `csplit`: each inner node's primary split, competitors and surrogates."""

    variable: np.ndarray
    count: np.ndarray
    ncat: np.ndarray
    improve: np.ndarray
    index: np.ndarray
    adj: np.ndarray
    csplit: np.ndarray

    def sides(self, split: int) -> np.ndarray:
        """For each level of a factor's split, 1 for left, 3 for right and 2 for neither."""
        return self.csplit[int(self.index[split]) - 1, : self.ncat[split]]

    def check(self, design: Design) -> None:
        require_array("the splits' variables", self.variable, np.int64, None)
        require_within("a split's variable", self.variable, 0, len(design.variables) - 1)
        for name in ("count", "ncat", "improve", "index", "adj"):
            dtype = np.int64 if name in ("count", "ncat") else np.float64
            require_array(name, getattr(self, name), dtype, len(self.variable))
        require_array("csplit", self.csplit, np.int8, None, None)
        require_within("csplit", self.csplit, 1, 3)
        levels = np.array([len(variable.levels) for variable in design.variables])[self.variable]
        fits = np.where(levels, (self.ncat == levels) & (levels > 1), np.abs(self.ncat) == 1)
        require(fits.all(), "a split does not suit its variable")
        require_within("a split's levels", levels, 0, self.csplit.shape[1])
        rows = self.index[levels > 0]
        require(np.isin(rows, np.arange(len(self.csplit)) + 1).all(), "a split has no directions")


@dataclass(frozen=True, eq=False)
class RpartRecord(Record):
    """`importance` is NaN for a predictor that earned none, and `where` counts nodes from 0."""

    control: RpartControl
    parms: RpartParms
    nodes: RpartNodes
    splits: RpartSplits
    cptable: np.ndarray
    importance: np.ndarray
    where: np.ndarray
    n_dropped: int

    @property
    def probabilities(self) -> np.ndarray:
        """For each node, those of the classes up to the last one that occurs."""
        count = len(self.parms.prior)
        return self.nodes.yval2[:, 1 + count : 1 + 2 * count]

    def check(self, design: Design) -> None:
        plain = design.is_additive and all(v.kind != "matrix" for v in design.variables)
        require(plain and design.variables and design.response, "the terms do not suit a tree")
        nodes, splits = self.nodes, self.splits
        for part in (self.control, self.parms, nodes, splits):
            part.check(design)
        require(nodes.starts[-1] == len(splits.variable), "splits are missing")
        primaries = splits.variable[nodes.starts[:-1][nodes.inner]]
        require((primaries == nodes.variable[nodes.inner]).all(), "a node and its split differ")
        count, size = len(self.parms.prior), len(nodes.number)
        width = {"class": 2 * count + 2, "anova": 0, "poisson": 2}[self.parms.method]
        require_array("yval2", nodes.yval2, np.float64, size, width)
        require(not count or np.isin(nodes.yval, np.arange(count) + 1).all(), "a class is unknown")
        require_array("cptable", self.cptable, np.float64, None, None)
        require(len(self.cptable) and self.cptable.shape[1] in (3, 5), "cptable has a wrong shape")
        require(np.isfinite(self.cptable[:, 1]).all(), "cptable has no sizes")
        require_array("importance", self.importance, np.float64, len(design.variables))
        require_array("where", self.where, np.int32, None)
        require_within("where", self.where, 0, size - 1)
