"""From a random stream to one tree and its out-of-bag results."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pyrclass.core.errors import DataError
from pyrclass.core.r_math import long_mean, long_sum, plain_sum
from pyrclass.core.record import read_only
from pyrclass.core.rng import Rng
from pyrclass.models.random_forest.growing.classification import grow_classification, weigh_classes
from pyrclass.models.random_forest.growing.columns import (
    Columns,
    ranked,
    refill_synthetic,
    with_tie_order,
)
from pyrclass.models.random_forest.growing.mean_order import new_level_table
from pyrclass.models.random_forest.growing.regression import grow_regression
from pyrclass.models.random_forest.growing.sampling import Sampler, Stratum
from pyrclass.models.random_forest.growing.workspace import (
    Rules,
    Sample,
    new_classes,
    new_nodes,
    new_scan,
)
from pyrclass.models.random_forest.permutation import new_buffers, permute
from pyrclass.models.random_forest.problem import Problem
from pyrclass.models.random_forest.record import level_counts
from pyrclass.models.random_forest.routing import Tree, descend_outside, factor_flags

# With a class lighter than this, R's guard against a side without weight can apply.
_LIGHT_CLASS = 1e-4
_ONE_CLASS_ATTEMPTS = 31
# R would try for ever.
_UNSPLIT_ATTEMPTS = 100_000


@dataclass(frozen=True)
class Task:
    """All that growing a tree needs, and so what a remote worker is sent.

    `y` holds classes from 0, or the response less its `centre`. `shuffles` is 0 without importance.
    """

    x: np.ndarray
    y: np.ndarray
    centre: float
    columns: Columns
    class_weights: np.ndarray
    strata: tuple[Stratum, ...]
    rules: Rules
    replace: bool
    unsupervised: bool
    shuffles: int
    local: bool
    keep_counts: bool


class Grown(NamedTuple):
    """A tree, the `leaves` of its out-of-bag `rows`, and how often each row was drawn."""

    tree: Tree
    means: np.ndarray
    impurity: np.ndarray
    rows: np.ndarray
    leaves: np.ndarray
    counts: np.ndarray | None


class Shuffled(NamedTuple):
    """What `permute` gives."""

    gains: np.ndarray
    local: np.ndarray


def one_class_error() -> DataError:
    return DataError(
        f"{_ONE_CLASS_ATTEMPTS} samples in a row held only one class. Raise sampsize, or give it "
        "one number for each class."
    )


def prepare(problem: Problem) -> Task:
    frame, centre, weights = problem.frame, 0.0, np.empty(0)
    x, columns = frame.columns, ranked(frame.columns, level_counts(frame.design))
    if frame.y is None:
        x, ranks = np.tile(x, 2), np.tile(columns.ranks, 2)
        y, columns = np.repeat([0.0, 1.0], len(frame)), columns._replace(ranks=ranks, places=ranks)
    else:
        centre = 1.0 if problem.classes else long_mean(frame.y)
        y = frame.y - centre
    if problem.classes:
        weights = _class_weights(np.bincount(y.astype(np.int64)), problem.classwt)
        if not problem.match_r and problem.classwt is None:
            weights[:] = 1
    rules = _rules(problem, weights)
    if rules.exact and not rules.whole_weights and not problem.unsupervised:
        columns = with_tie_order(columns)
    return Task(
        x,
        y,
        0.0 if problem.classes else centre,
        columns,
        weights,
        _strata(problem, len(y)),
        rules,
        problem.replace,
        problem.unsupervised,
        shuffles=problem.importance * (1 if problem.classes else problem.n_perm),
        local=problem.local_imp,
        keep_counts=problem.keep_inbag,
    )


def _rules(problem: Problem, class_weights: np.ndarray) -> Rules:
    return Rules(
        problem.mtry,
        problem.nodesize,
        problem.most_nodes,
        exact=problem.match_r,
        plain=problem.match_r and bool((class_weights < _LIGHT_CLASS).any()),
        plain_gains=problem.match_r and problem.classwt is not None,
        whole_weights=bool((class_weights == 1).all()),
    )


def _class_weights(counts: np.ndarray, classwt: np.ndarray | None) -> np.ndarray:
    """In this order of operations a default weight is often not quite 1, and R's trees show it."""
    n = counts.sum()
    prior = counts / n if classwt is None else classwt / plain_sum(classwt)
    return prior * n / counts


def _strata(problem: Problem, n: int) -> tuple[Stratum, ...]:
    weights = problem.frame.weights
    shares = None if weights is None else weights / long_sum(weights)
    codes = np.zeros(n) if problem.strata is None else problem.strata
    members = (np.flatnonzero(codes == code) for code in range(len(problem.sampsize)))
    return tuple(
        Stratum(rows.astype(np.uint32), size, None if shares is None else shares[rows])
        for rows, size in zip(members, problem.sampsize, strict=True)
    )


class Grower:
    """Grows trees one at a time, in buffers of its own. It gives up soon after `stop` is raised."""

    def __init__(self, task: Task, stop: np.ndarray) -> None:
        (p, n), size = task.x.shape, sum(stratum.size for stratum in task.strata)
        self._task, self._stop = task, stop
        self._sampler = Sampler(task.strata, task.replace, task.rules.exact)
        self._sample = Sample(task.y, np.empty(size, np.uint32), np.empty(n, np.int32), np.empty(n))
        self._nodes, self._scan = new_nodes(size, task.rules.most_nodes, p), new_scan(size)
        self._classes, self._levels = new_classes(task.class_weights), new_level_table()
        self._shuffling = new_buffers(n, task.rules.most_nodes, p) if task.shuffles else ()
        self._rows, self._leaves, self._active = np.empty((3, n), np.uint32)
        self._is_factor = factor_flags(task.columns.levels)
        self._columns, self._cells = task.columns, task.x
        if task.unsupervised:
            ranks, self._cells = task.columns.ranks.copy(), task.x.copy()
            self._columns = task.columns._replace(ranks=ranks, places=ranks)
        self.x = read_only(self._cells)

    def grow(self, rng: Rng) -> Grown:
        task, nodes, sample = self._task, self._nodes, self._sample
        if len(task.class_weights):
            count, means = self._classify(rng), task.class_weights[:0]
        else:
            self._sampler.draw(rng, sample.drawn, self._stop)
            buffers = (self._columns, sample, nodes, self._scan, self._levels)
            count = grow_regression(*buffers, task.rules, rng.state, self._stop)
            means = nodes.mean[:count][nodes.left[:count] > 0]
        variable, left, point = (_frozen(part[:count]) for part in nodes[:3])
        tree = Tree(variable, left, point, self._is_factor)
        size = descend_outside(tree, self.x, sample.counts, self._rows, self._leaves, self._active)
        rows, leaves = self._rows[:size].copy(), self._leaves[:size].copy()
        counts = sample.counts.copy() if task.keep_counts else None
        return Grown(tree, means, nodes.impurity.copy(), rows, leaves, counts)

    def _classify(self, rng: Rng) -> int:
        rules = self._task.rules
        if self._task.unsupervised:
            refill_synthetic(self._cells, self._columns.ranks, rng.state)
            if rules.exact and not rules.whole_weights:
                self._columns = with_tie_order(self._columns)
        buffers = (self._columns, self._sample, self._nodes, self._scan, self._classes)
        # A tree whose root finds no split is discarded.
        for _ in range(_UNSPLIT_ATTEMPTS):
            self._draw_classes(rng)
            count = grow_classification(*buffers, rules, rng.state, self._stop)
            if count > 1 or self._stop[0]:
                return count
        raise DataError("The samples allow no split. Raise sampsize or mtry, or add predictors.")

    def _draw_classes(self, rng: Rng) -> None:
        for _ in range(_ONE_CLASS_ATTEMPTS):
            self._sampler.draw(rng, self._sample.drawn, self._stop)
            found = weigh_classes(self._sample, self._classes.sums)
            if found > 1 or len(self._task.strata) > 1 or self._stop[0]:
                return
        raise one_class_error()

    def shuffle(self, grown: Grown, rng: Rng) -> Shuffled | None:
        """The permutation importance of the tree that was grown last, if that is wanted."""
        task = self._task
        if not task.shuffles:
            return None
        gains = np.zeros((len(task.x), len(task.class_weights) + 1))
        local = np.zeros((len(task.x), len(grown.rows) * task.local))
        cells = np.empty((len(grown.rows), min(len(task.x), len(grown.tree.left) // 2)))
        y = task.y[grown.rows]
        data = (grown.tree, self.x, y, grown.rows, grown.leaves, *self._shuffling, cells)
        permute(*data, task.shuffles, rng.state, gains, local, self._stop)
        if len(task.class_weights):
            sizes = np.bincount(y.astype(np.int64), minlength=gains.shape[1])
            sizes[-1] = len(grown.rows)
            gains /= np.maximum(sizes, 1)
        return Shuffled(gains, local)


def _frozen(values: np.ndarray) -> np.ndarray:
    copy = values.copy()
    copy.setflags(write=False)
    return copy
