"""What C5.0 produces. It computes in single precision, so cuts and counts are float32."""

from __future__ import annotations

import functools
from dataclasses import dataclass

import numpy as np

from pyrclass.core.arguments import flag, number, whole
from pyrclass.core.design import Design
from pyrclass.core.errors import ArgumentError
from pyrclass.core.record import Record, require, require_array, require_within

AT_MOST, AMONG, ABOVE = -1, 0, 1
MOST_TRIALS = 100
# C5.0 takes a node with less weight than this as empty.
EMPTY = 1e-4


@dataclass(frozen=True, eq=False)
class C50Control(Record):
    """The arguments of `C5.0Control`, and the `trials` that were asked for."""

    trials: int
    subset_levels: bool
    bands: int
    winnow: bool
    no_global_pruning: bool
    cf: float
    min_cases: int
    fuzzy_threshold: bool
    sample: float
    early_stopping: bool
    sample_seed: int | None

    def checked(self) -> C50Control:
        if self.bands == 1:
            raise ArgumentError("bands must be 0, or from 2 to 10000.")
        return C50Control(
            whole("trials", self.trials, 1, MOST_TRIALS),
            flag("subset_levels", self.subset_levels),
            whole("bands", self.bands, 0, 10_000),
            flag("winnow", self.winnow),
            flag("no_global_pruning", self.no_global_pruning),
            number("cf", self.cf, 0, 1),
            whole("min_cases", self.min_cases, 1, 1_000_000),
            flag("fuzzy_threshold", self.fuzzy_threshold),
            number("sample", self.sample, 0, 0.999),
            flag("early_stopping", self.early_stopping),
            None if self.sample_seed is None else whole("sample_seed", self.sample_seed),
        )

    def check(self, design: Design) -> None:
        self.checked()


@dataclass(frozen=True, eq=False)
class C50Conditions(Record):
    """Tests of one predictor each. A tree's root has the `variable` -1.

    `side` is AT_MOST or ABOVE for a number. A row of `cuts` is then the threshold, between the two
    ends of a fuzzy one. For AMONG, the next `sizes` entries of `levels` count from 0.
    """

    variable: np.ndarray
    side: np.ndarray
    cuts: np.ndarray
    sizes: np.ndarray
    levels: np.ndarray

    @functools.cached_property
    def members(self) -> list[np.ndarray]:
        return np.split(self.levels, self.sizes.cumsum()[:-1])

    def check(self, design: Design) -> None:
        require_array("variable", self.variable, np.int64, None)
        count = len(self.variable)
        require_array("side", self.side, np.int64, count)
        require_array("cuts", self.cuts, np.float32, count, 3)
        require_array("sizes", self.sizes, np.int64, count)
        require_within("sizes", self.sizes, 0, 2**31)
        require_array("levels", self.levels, np.int64, int(self.sizes.sum()))
        require_within("variable", self.variable, -1, len(design.variables) - 1)
        require_within("side", self.side, AT_MOST, ABOVE)
        require(np.isfinite(self.cuts).all(), "a threshold is not finite")
        known = [2 if v.kind == "logical" else len(v.levels) for v in design.variables]
        limits = np.array([*known, 0])[self.variable].repeat(self.sizes)
        require(((self.levels >= 0) & (self.levels < limits)).all(), "a level is out of range")


@dataclass(frozen=True, eq=False)
class C50Trees(Record):
    """The nodes of all trials in preorder, each with the condition that leads to it.

    A root has the parent -1. `classes` are the nodes' own, and `counts` their rows by class.
    """

    parents: np.ndarray
    conditions: C50Conditions
    classes: np.ndarray
    counts: np.ndarray

    @functools.cached_property
    def roots(self) -> np.ndarray:
        return np.flatnonzero(self.parents < 0)

    @functools.cached_property
    def sizes(self) -> np.ndarray:
        return self.counts.cumsum(axis=1)[:, -1]

    @functools.cached_property
    def children(self) -> list[list[int]]:
        children: list[list[int]] = [[] for _ in self.parents]
        for node in np.flatnonzero(self.parents >= 0).tolist():
            children[self.parents[node]].append(node)
        return children

    @functools.cached_property
    def deciding(self) -> np.ndarray:
        """The node by whose counts each node predicts: itself, or its parent if it is empty."""
        return np.where(self.sizes < EMPTY, self.parents, np.arange(len(self.parents)))

    def check(self, design: Design) -> None:
        require_array("parents", self.parents, np.int64, None)
        count, inner = len(self.parents), self.parents[self.parents >= 0]
        require_array("classes", self.classes, np.int64, count)
        require_array("counts", self.counts, np.float32, count, len(design.levels))
        require_within("classes", self.classes, 0, len(design.levels) - 1)
        require(((self.counts >= 0) & (self.counts < 1e15)).all(), "a count is out of range")
        self.conditions.check(design)
        own_root = np.maximum.accumulate(np.where(self.parents < 0, np.arange(count), 0))
        linked = (self.parents == -1) | (
            (own_root <= self.parents) & (self.parents < np.arange(count))
        )
        require(count and linked.all(), "the nodes do not form trees")
        tested = self.conditions.variable >= 0
        require(np.array_equal(tested, self.parents >= 0), "the conditions do not match the nodes")
        require((self.sizes[[*self.roots, *inner]] >= EMPTY).all(), "a split node is empty")


@dataclass(frozen=True, eq=False)
class C50Rules(Record):
    """The rules of all trials. Each has the next `lengths` conditions.

    `cover` is the rows that a rule applies to, and `correct` those of its class. `defaults` holds
    each trial's class for rows to which no rule applies.
    """

    trial: np.ndarray
    lengths: np.ndarray
    conditions: C50Conditions
    classes: np.ndarray
    cover: np.ndarray
    correct: np.ndarray
    lift: np.ndarray
    defaults: np.ndarray

    @functools.cached_property
    def parts(self) -> list[range]:
        """The positions of each rule's conditions."""
        ends = self.lengths.cumsum()
        return list(map(range, ends - self.lengths, ends))

    @functools.cached_property
    def votes(self) -> np.ndarray:
        """Laplace's estimate of each rule's accuracy, in whole thousandths."""
        return np.floor(
            1000 * (self.correct.astype(float) + 1) / (self.cover.astype(float) + 2) + 0.5
        )

    def check(self, design: Design) -> None:
        require_array("trial", self.trial, np.int64, None)
        require_array("defaults", self.defaults, np.int64, None)
        for name in ("lengths", "classes"):
            require_array(name, getattr(self, name), np.int64, len(self.trial))
        for name in ("cover", "correct", "lift"):
            require_array(name, getattr(self, name), np.float32, len(self.trial))
            require(
                ((getattr(self, name) >= 0) & np.isfinite(getattr(self, name))).all(),
                f"{name} is out of range",
            )
        self.conditions.check(design)
        require_within("trial", self.trial, 0, len(self.defaults) - 1)
        require_within("classes", np.append(self.classes, self.defaults), 0, len(design.levels) - 1)
        require_within("lengths", self.lengths, 0, len(self.conditions.variable))
        require(self.lengths.sum() == len(self.conditions.variable), "the rules lack conditions")
        require((self.conditions.variable >= 0).all(), "a condition has no predictor")


@dataclass(frozen=True, eq=False)
class C50Record(Record):
    """`output` is C5.0's report, and `usage` the percentage of the rows that need each predictor.

    A row of `boosting` is a trial, its size, its errors and their percentage, and 1 if they are
    those of the test rows. `costs` has a row for each predicted class.
    """

    control: C50Control
    model: C50Trees | C50Rules
    rows: int
    size: np.ndarray
    usage: np.ndarray
    boosting: np.ndarray
    output: str
    costs: np.ndarray | None = None

    @property
    def trials(self) -> int:
        """The trials that boosting kept."""
        return len(self.model.roots if isinstance(self.model, C50Trees) else self.model.defaults)

    def check(self, design: Design) -> None:
        design.require_plain_terms("c50")
        require(design.levels, "there are no classes")
        self.control.check(design)
        self.model.check(design)
        require(1 <= self.trials <= MOST_TRIALS, "the number of trials is out of range")
        require_array("size", self.size, np.float64, None)
        require(len(self.size) and not np.isinf(self.size).any(), "the size is malformed")
        require_array("usage", self.usage, np.float64, len(design.variables))
        require_array("boosting", self.boosting, np.float64, None, 5)
        if self.costs is not None:
            require_array("costs", self.costs, np.float64, len(design.levels), len(design.levels))
            require(((self.costs >= 0) & (self.costs < 1e15)).all(), "a cost is out of range")
