"""Adding up a forest's results. Trees come in order, since sums of doubles depend on that."""

from __future__ import annotations

import numpy as np

from pyrclass.core.frame import ModelFrame
from pyrclass.core.progress import Progress
from pyrclass.models.random_forest.grower import Grown
from pyrclass.models.random_forest.importance import Shuffled
from pyrclass.models.random_forest.outcomes import Means, Votes
from pyrclass.models.random_forest.problem import Problem
from pyrclass.models.random_forest.proximity import ABSENT, count_shared, divide_by_trees_outside
from pyrclass.models.random_forest.record import ForestOutcome, ForestRecord, ForestTrees
from pyrclass.models.random_forest.routing import Tree, descend
from pyrclass.models.random_forest.task import Task


def _leaves(tree: Tree, x: np.ndarray) -> np.ndarray:
    leaves, active = np.empty((2, x.shape[1]), np.uint32)
    descend(tree, x, np.arange(x.shape[1], dtype=np.uint32), leaves, active)
    return leaves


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
        self._shared = np.zeros((n * problem.proximity, n))
        self._outside = np.zeros((ntree * problem.proximity * problem.oob_prox, n), bool)
        self._line = (0.0, 1.0)
        if test is not None:
            y = np.empty(0) if test.y is None else test.y - (task.centre + bool(problem.classes))
            self._test = self._running(len(test), y)
            self._test_shared = np.zeros((len(test) * problem.proximity, len(test) + n))

    def _running(self, n: int, y: np.ndarray) -> Votes | Means:
        problem = self._problem
        if problem.classes:
            return Votes(n, y, problem.cutoff, problem.ntree)
        return Means(n, y, problem.ntree)

    def add(self, grown: Grown, state: np.ndarray) -> None:
        """Take in the next tree. The elections draw from `state`, the test set's first."""
        problem, tree = self._problem, grown.tree
        if problem.test is not None:
            self._add_test(tree, problem.test, state)
        self._oob.add(self.count, grown.rows, grown.leaves, tree.point, state)
        if problem.corr_bias:
            self._correct_bias()
        if problem.proximity:
            self._add_proximity(grown)
        if grown.counts is not None:
            self._inbag[self.count] = grown.counts[: len(problem.frame)]
        if problem.keep_forest:
            self._trees.append((tree.variable, tree.point, grown.means))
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

    def _add_test(self, tree: Tree, test: ModelFrame, state: np.ndarray) -> None:
        leaves = _leaves(tree, test.columns)
        self._test.add(self.count, np.arange(len(test), dtype=np.uint32), leaves, tree.point, state)
        if self._problem.proximity:
            both = np.concatenate([leaves, _leaves(tree, self._problem.frame.columns)])
            count_shared(leaves, both, self._test_shared)

    def _correct_bias(self) -> None:
        assert isinstance(self._oob, Means)
        self._line = self._oob.fit_line()
        self._oob.apply_line(self.count, self._line)
        if self._problem.test is not None and isinstance(self._test, Means):
            self._test.apply_line(self.count, self._line)

    def _add_proximity(self, grown: Grown) -> None:
        frame = self._problem.frame
        if self._problem.oob_prox:
            real = grown.rows < len(frame)
            leaves = np.full(len(frame), ABSENT, np.int32)
            leaves[grown.rows[real]] = grown.leaves[real]
            self._outside[self.count] = leaves != ABSENT
        else:
            leaves = _leaves(grown.tree, frame.columns)
        count_shared(leaves, leaves, self._shared)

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
        if not self._problem.proximity:
            return None
        if self._problem.oob_prox:
            divide_by_trees_outside(self._shared, self._outside)
        else:
            self._shared /= self.count
        np.fill_diagonal(self._shared, 1)
        return self._shared

    def _test_proximity(self) -> np.ndarray | None:
        if not self._problem.proximity:
            return None
        self._test_shared /= self.count
        if self._problem.keep_defects and not self._problem.classes:
            self._test_shared /= self.count
            np.fill_diagonal(self._test_shared, 0)
        return self._test_shared

    def _coefs(self) -> np.ndarray:
        intercept, slope = self._line
        shift = 0 if self._problem.keep_defects else self._centre * (1 - slope)
        return np.array([intercept + shift, slope])
