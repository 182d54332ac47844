"""Adding up a forest's results. Trees come in order, since sums of doubles depend on that."""

from __future__ import annotations

import numpy as np

from pyrclass.core.frame import ModelFrame
from pyrclass.core.memory import require_memory
from pyrclass.core.progress import Progress
from pyrclass.models.random_forest.grower import Grown
from pyrclass.models.random_forest.importance import Shuffled
from pyrclass.models.random_forest.outcomes import Means, Votes
from pyrclass.models.random_forest.problem import Problem
from pyrclass.models.random_forest.proximity import ABSENT, proximities
from pyrclass.models.random_forest.record import ForestOutcome, ForestRecord, ForestTrees
from pyrclass.models.random_forest.routing import Tree, descend
from pyrclass.models.random_forest.task import Task


class _Router:
    """Finds the leaf of every row of `x`, tree after tree."""

    def __init__(self, x: np.ndarray) -> None:
        self._x, self.rows = x, np.arange(x.shape[1], dtype=np.uint32)
        self._leaves, self._active = np.empty((2, x.shape[1]), np.uint32)

    def leaves(self, tree: Tree) -> np.ndarray:
        descend(tree, self._x, self.rows, self._leaves, self._active)
        return self._leaves


class Tally:
    def __init__(self, problem: Problem, task: Task, progress: Progress) -> None:
        self._problem, self._centre, self._progress = problem, task.centre, progress
        self.count = 0
        (p, n), ntree, test = problem.frame.columns.shape, problem.ntree, problem.test
        self._oob = self._running(len(task.y), task.y)
        self._trees: list[tuple[np.ndarray, np.ndarray, np.ndarray]] = []
        self._impurity = np.zeros(p)
        self._gains, self._squares = np.zeros((2, p, problem.classes + 1))
        self._local = np.zeros((p, n * problem.local_imp))
        self._inbag = np.empty((ntree * problem.keep_inbag, n), np.int32)
        self._line = (0.0, 1.0)
        # For proximities: the leaves of the rows that are out of bag, or of the test rows and all.
        by_bag = problem.proximity and problem.oob_prox
        self._bag_leaves = np.full((len(task.y), ntree), ABSENT, np.int32) if by_bag else None
        self._tested, self._all_leaves = 0 if test is None else len(test), None
        if problem.proximity and (test is not None or not by_bag):
            self._training_router = _Router(problem.frame.columns)
            self._all_leaves = np.empty((self._tested + n, ntree), np.int32)
        if test is not None:
            y = np.empty(0) if test.y is None else test.y - (task.centre + bool(problem.classes))
            self._test, self._test_router = self._running(len(test), y), _Router(test.columns)

    def _running(self, n: int, y: np.ndarray) -> Votes | Means:
        problem = self._problem
        if problem.classes:
            return Votes(n, y, problem.cutoff, problem.ntree)
        return Means(n, y, problem.ntree)

    def add(self, grown: Grown, state: np.ndarray) -> None:
        """Take in the next tree. The elections draw from `state`, the test set's first."""
        problem, tree = self._problem, grown.tree
        if problem.test is not None:
            self._add_test(tree, state)
        self._oob.add(self.count, grown.rows, grown.leaves, tree.point, state)
        if problem.corr_bias:
            self._correct_bias()
        if self._bag_leaves is not None:
            self._bag_leaves[:, self.count][grown.rows] = grown.leaves
        if self._all_leaves is not None:
            self._all_leaves[self._tested :, self.count] = self._training_router.leaves(tree)
        if grown.counts is not None:
            self._inbag[self.count] = grown.counts[: len(problem.frame)]
        if problem.keep_forest:
            self._keep((tree.variable, tree.point, grown.means))
        self._impurity += grown.impurity
        self.count += 1

    def finish(self, grown: Grown, shuffled: Shuffled | None) -> None:
        """Take in the importance of a tree that has been added."""
        self._progress.advance()
        if shuffled is not None:
            self._gains += shuffled.gains
            with np.errstate(over="ignore"):
                self._squares += shuffled.gains**2
            if self._problem.local_imp:
                self._local[:, grown.rows] += shuffled.local

    def _keep(self, tree: tuple[np.ndarray, np.ndarray, np.ndarray]) -> None:
        if not self._trees:
            # The first tree shows the size of the others. Joining them takes a second copy.
            require_memory(
                2.0 * self._problem.ntree * sum(part.nbytes for part in tree),
                f"A forest of {self._problem.ntree:,} such trees",
                "Lower ntree or maxnodes, raise nodesize, or pass keep_forest=False.",
            )
        self._trees.append(tree)

    def _add_test(self, tree: Tree, state: np.ndarray) -> None:
        leaves = self._test_router.leaves(tree)
        self._test.add(self.count, self._test_router.rows, leaves, tree.point, state)
        if self._all_leaves is not None:
            self._all_leaves[: self._tested, self.count] = leaves

    def _correct_bias(self) -> None:
        assert isinstance(self._oob, Means)
        self._line = self._oob.fit_line()
        self._oob.apply_line(self.count, self._line)
        if self._problem.test is not None and isinstance(self._test, Means):
            self._test.apply_line(self.count, self._line)

    def record(self) -> ForestRecord:
        problem = self._problem
        ntree, times = problem.ntree, self._oob.times[: len(problem.frame)]
        with np.errstate(all="ignore"):
            gains, local = self._gains / ntree, self._local / times[: self._local.shape[1]]
            spread = np.sqrt((self._squares / ntree - gains * gains) / ntree)
        return ForestRecord(
            ntree,
            problem.mtry,
            problem.cutoff,
            self._forest() if problem.keep_forest else None,
            self._outcome(self._oob, problem.frame, self._proximity()),
            times,
            self._impurity / ntree,
            gains if problem.importance else None,
            spread if problem.importance else None,
            local if problem.local_imp else None,
            self._inbag if problem.keep_inbag else None,
            None
            if problem.test is None
            else self._outcome(self._test, problem.test, self._test_proximity()),
            self._coefs() if problem.corr_bias else None,
        )

    def _forest(self) -> ForestTrees:
        sizes = np.array([len(tree[0]) for tree in self._trees], np.int64)
        variable, point, means = map(np.concatenate, zip(*self._trees, strict=True))
        self._trees.clear()
        if not self._problem.classes:
            np.add(point, self._centre, out=point, where=variable < 0)
            means += self._centre
        return ForestTrees(sizes, variable, point, means)

    def _outcome(
        self, running: Votes | Means, frame: ModelFrame, proximity: np.ndarray | None
    ) -> ForestOutcome:
        votes = None if running.votes is None else running.votes[: len(frame)]
        if self._problem.unsupervised:
            return ForestOutcome(frame.index, None, None, votes, None, proximity)
        y, predicted = frame.y, running.predicted
        if votes is None:
            predicted = predicted + self._centre
        elif y is not None:
            y = frame.codes.astype(np.int32)
        errors = None if y is None else running.errors
        return ForestOutcome(frame.index, y, predicted, votes, errors, proximity)

    def _proximity(self) -> np.ndarray | None:
        n = len(self._problem.frame)
        if self._bag_leaves is not None:
            return proximities(self._bag_leaves[:n], n)
        return None if self._all_leaves is None else proximities(self._all_leaves[-n:], n)

    def _test_proximity(self) -> np.ndarray | None:
        if self._all_leaves is None:
            return None
        shares = proximities(self._all_leaves, self._tested)
        if self._problem.keep_defects and not self._problem.classes:
            shares /= self.count
            np.fill_diagonal(shares, 0)
        return shares

    def _coefs(self) -> np.ndarray:
        intercept, slope = self._line
        shift = 0 if self._problem.keep_defects else self._centre * (1 - slope)
        return np.array([intercept + shift, slope])
