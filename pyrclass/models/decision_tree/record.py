"""What `decision_tree` produces."""

from __future__ import annotations

import functools
from dataclasses import dataclass

import numpy as np

from pyrclass.core.design import Design
from pyrclass.core.record import Record, require, require_array, require_within
from pyrclass.models.decision_tree.routing import NO_BRANCH, SLACK, STEP, Steps, Tree
from pyrclass.models.decision_tree.settings import TreeSettings
from pyrclass.trees.impurities import shares_of

NODE_FIELDS = ("first_child", "branches", "first_test", "tests", "fallback", "counts")
TEST_FIELDS = ("variable", "cut", "agreement", "first_route")


def stretches(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The positions of all the stretches, one after another."""
    return np.arange(lengths.sum()) + np.repeat(starts - (lengths.cumsum() - lengths), lengths)


def leading_class(counts: np.ndarray) -> np.ndarray:
    """For each row, the first class that is the largest apart from rounding."""
    by_class = np.ascontiguousarray(counts.T)
    return (by_class >= by_class.max(axis=0) - SLACK).argmax(axis=0)


@dataclass(frozen=True, eq=False)
class TreeNodes(Record):
    """A node's children stand together, and after it. So do its tests: the split, then surrogates.

    | For each node | |
    |---|---|
    | `first_child`, `branches` | Its children. A leaf has no branches. |
    | `first_test`, `tests` | Its tests. |
    | `fallback` | The branch of a row that no test places, or -1 for all branches. |
    | `counts` | Its training rows by class, which may be fractions. |

    | For each test | |
    |---|---|
    | `variable` | A predictor or, counting on from the last one, a row of `coefficients`. |
    | `cut` | Its threshold, or NaN if it tests levels. |
    | `agreement` | The share of the rows that it sends the same way as the split does. |
    | `first_route` | Where its `routes` start: a branch, or -1, for each `routing.outcome_of`. |
    """

    first_child: np.ndarray
    branches: np.ndarray
    first_test: np.ndarray
    tests: np.ndarray
    fallback: np.ndarray
    counts: np.ndarray
    variable: np.ndarray
    cut: np.ndarray
    agreement: np.ndarray
    first_route: np.ndarray
    routes: np.ndarray
    coefficients: np.ndarray

    def __len__(self) -> int:
        return len(self.branches)

    @functools.cached_property
    def parents(self) -> np.ndarray:
        parents = np.full(len(self), -1)
        children = stretches(self.first_child, self.branches)
        parents[children] = np.repeat(np.arange(len(self)), self.branches)
        return parents

    @functools.cached_property
    def sizes(self) -> np.ndarray:
        return self.counts.sum(axis=1)

    @functools.cached_property
    def deciding_counts(self) -> np.ndarray:
        """The counts by which each node predicts. An empty one goes by its parent's."""
        return self.counts[np.where(self.sizes > SLACK, np.arange(len(self)), self.parents)]

    @functools.cached_property
    def classes(self) -> np.ndarray:
        return leading_class(self.deciding_counts)

    @functools.cached_property
    def probabilities(self) -> np.ndarray:
        return shares_of(self.deciding_counts)

    @functools.cached_property
    def tree(self) -> Tree:
        """Copies for the kernels, which are for reading only."""
        return self.writable()

    @functools.cached_property
    def steps(self) -> Steps:
        plain = self.branches > 0
        plain[plain] = self.variable[self.first_test[plain]] < self.coefficients.shape[1]
        entering = np.where(plain, self.first_test, ~np.arange(len(self)))
        test = np.arange(len(self.variable)).repeat(self.outcomes)
        node = np.arange(len(self)).repeat(self.tests)[test]
        last = test == (self.first_test + self.tests - 1)[node]
        branch = np.where((self.routes == NO_BRANCH) & last, self.fallback[node], self.routes)
        placed, unplaced = (
            entering[self.first_child[node] + branch],
            np.where(last, ~node, test + 1),
        )
        tests = np.empty(len(self.variable), STEP)
        tests["cut"], tests["variable"], tests["first"] = self.cut, self.variable, self.first_route
        following = np.where(branch == NO_BRANCH, unplaced, placed).astype(np.int32)
        return Steps(tests, following, int(entering[0]))

    @property
    def outcomes(self) -> np.ndarray:
        """The number of each test's routes."""
        return np.diff(self.first_route, append=len(self.routes))

    def writable(self) -> Tree:
        arrays = {name: getattr(self, name).copy() for name in Tree._fields[:-1]}
        return Tree(**arrays, share=self.sizes / np.maximum(self.sizes[self.parents], SLACK))

    def errors(self, counts: np.ndarray | None = None) -> np.ndarray:
        """The rows that each node would get wrong as a leaf, by default of its training rows."""
        counts = self.counts if counts is None else counts
        return counts.sum(axis=1) - counts[np.arange(len(self)), self.classes]

    def check(self, design: Design) -> None:
        require_array("branches", self.branches, np.int64, None)
        require_array("variable", self.variable, np.int64, None)
        require_array("routes", self.routes, np.int64, None)
        nodes, tests = len(self), len(self.variable)
        for name in NODE_FIELDS[:-1]:
            require_array(name, getattr(self, name), np.int64, nodes)
            require_within(name, getattr(self, name), -(name == "fallback"), max(nodes, tests))
        require_array("counts", self.counts, np.float64, nodes, len(design.levels))
        require_array("cut", self.cut, np.float64, tests)
        require_array("agreement", self.agreement, np.float64, tests)
        require_array("first_route", self.first_route, np.int64, tests)
        require_array("coefficients", self.coefficients, np.float64, None, len(design.variables))
        require(nodes and design.levels, "there are no nodes or no classes")
        require(((self.counts >= 0) & (self.counts < 2**53)).all(), "a count is out of range")
        self._check_links()
        self._check_tests(design)

    def _check_links(self) -> None:
        inner = self.branches > 0
        require(self.branches.sum() == len(self) - 1, "the nodes do not form a tree")
        children = np.sort(stretches(self.first_child, self.branches))
        require(np.array_equal(children, np.arange(1, len(self))), "the nodes do not form a tree")
        require((self.parents < np.arange(len(self))).all(), "a node stands before its parent")
        require(self.sizes[0] > SLACK and (self.sizes[inner] > SLACK).all(), "a node is empty")
        require((self.fallback[inner] < self.branches[inner]).all(), "a fallback is no branch")
        require(np.array_equal(self.tests > 0, inner), "a split has no test")
        require(self.tests.sum() == len(self.variable), "the tests do not match the nodes")
        owned = stretches(self.first_test, self.tests)
        require(np.array_equal(owned, np.arange(len(owned))), "the tests do not match the nodes")

    def _check_tests(self, design: Design) -> None:
        require_within("variable", self.variable, 0, sum(self.coefficients.shape) - 1)
        levels = [len(variable.level_names) for variable in design.variables]
        numeric = np.array([variable.kind == "numeric" for variable in design.variables])
        require(np.isfinite(self.coefficients).all(), "a coefficient is not finite")
        require(not self.coefficients[:, ~numeric].any(), "a factor has a coefficient")
        require(self.coefficients.any(axis=1).all(), "a combination is empty")
        tested = np.array([*levels, *[0] * len(self.coefficients)], np.int64)[self.variable]
        require((tested[np.isnan(self.cut)] > 0).all(), "a number has no threshold")
        outcomes = np.where(np.isnan(self.cut), tested, 2) + 1
        starts = outcomes.cumsum() - outcomes
        fitting = np.array_equal(self.first_route, starts) and outcomes.sum() == len(self.routes)
        require(fitting, "the routes do not match the tests")
        limits = np.repeat(np.repeat(self.branches, self.tests), outcomes)
        require(((self.routes >= NO_BRANCH) & (self.routes < limits)).all(), "a route is no branch")


@dataclass(frozen=True, eq=False)
class PruningSequence(Record):
    """The subtrees of cost-complexity pruning, largest first. The errors are shares of the rows."""

    alpha: np.ndarray
    leaves: np.ndarray
    error: np.ndarray
    cv_error: np.ndarray
    cv_se: np.ndarray

    def check(self, design: Design) -> None:
        require_array("leaves", self.leaves, np.int64, None)
        require(len(self.leaves), "the pruning sequence is empty")
        for name in ("alpha", "error", "cv_error", "cv_se"):
            require_array(name, getattr(self, name), np.float64, len(self.leaves))
            require(np.isfinite(getattr(self, name)).all(), f"{name} is not finite")


@dataclass(frozen=True, eq=False)
class DecisionTreeRecord(Record):
    """`fill` holds the imputed values, and `held_out` the training rows kept for pruning."""

    settings: TreeSettings
    nodes: TreeNodes
    fill: np.ndarray | None = None
    held_out: np.ndarray | None = None
    sequence: PruningSequence | None = None

    def check(self, design: Design) -> None:
        design.require_plain_terms("decision_tree")
        require(isinstance(self.settings, TreeSettings), "the settings are malformed")
        require(isinstance(self.nodes, TreeNodes), "the nodes are malformed")
        require(isinstance(self.sequence, PruningSequence | None), "the sequence is malformed")
        for part in (self.settings, self.nodes, self.sequence):
            if part is not None:
                part.check(design)
        if self.held_out is not None:
            require_array("held_out", self.held_out, np.int64, None)
        if self.fill is not None:
            require_array("fill", self.fill, np.float64, len(design.variables))
            for variable, value in zip(design.variables, self.fill, strict=True):
                known = np.isnan(value) or 1 <= value <= len(variable.level_names)
                require(variable.kind == "numeric" or known, "an imputed value is no level")
