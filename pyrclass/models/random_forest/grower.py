"""From a random stream to one tree and its out-of-bag results."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from pyrclass.core.errors import DataError
from pyrclass.core.jit import Kernel
from pyrclass.core.record import read_only
from pyrclass.core.rng import Rng
from pyrclass.models.random_forest.growing.classification import grow_classification
from pyrclass.models.random_forest.growing.columns import refill_synthetic, with_tie_order
from pyrclass.models.random_forest.growing.mean_order import new_level_table
from pyrclass.models.random_forest.growing.regression import grow_regression
from pyrclass.models.random_forest.growing.sampling import Sampler
from pyrclass.models.random_forest.growing.workspace import (
    FEW_LEVELS,
    OUTSIDE,
    new_class_sums,
    new_growth,
    new_scan,
    switch,
)
from pyrclass.models.random_forest.routing import Tree, descend, factor_flags
from pyrclass.models.random_forest.task import Task

_ONE_CLASS_ATTEMPTS = 31
# R would try for ever.
_UNSPLIT_ATTEMPTS = 100_000


class Grown(NamedTuple):
    """A tree, the `leaves` of its out-of-bag `rows`, and how often each row was drawn."""

    tree: Tree
    means: np.ndarray
    impurity: np.ndarray
    rows: np.ndarray
    leaves: np.ndarray
    counts: np.ndarray | None


def one_class_error() -> DataError:
    return DataError(
        f"{_ONE_CLASS_ATTEMPTS} samples in a row held only one class. Raise sampsize, or give it "
        "one number for each class."
    )


class Grower:
    """Grows trees one at a time, in buffers of its own. It gives up soon after `stop` is raised."""

    def __init__(self, task: Task, stop: np.ndarray) -> None:
        (p, n), size = task.x.shape, sum(stratum.size for stratum in task.strata)
        self._task, self._stop = task, stop
        self._sampler = Sampler(task.strata, task.replace, task.rules.exact)
        self._drawn, self._active = np.empty(size, np.uint32), np.empty(n, np.uint32)
        self._growth, self._scan = new_growth(task.y, task.rules.most_nodes, p), new_scan(size)
        self._fields = [self._growth.nodes[name] for name in ("variable", "left", "point", "mean")]
        classes, self._uneven = len(task.class_weights), (task.class_weights != 1).any()
        self._sums = new_class_sums(task.class_weights) if classes else new_level_table()
        wide = task.columns.levels.max() > FEW_LEVELS
        in_order = self._uneven or task.rules.plain
        quick = in_order or not task.rules.exact
        self._switches = [switch(on) for on in (classes == 2, quick, in_order, wide)]
        self._is_factor = factor_flags(task.columns.levels)
        self._columns, self._cells = task.columns, task.x
        if task.unsupervised:
            ranks, self._cells = task.columns.ranks.copy(), task.x.copy()
            self._columns = task.columns._replace(ranks=ranks, places=ranks)
        self.x = read_only(self._cells)

    def grow(self, rng: Rng) -> Grown:
        task, n = self._task, len(self._task.y)
        classifies = len(task.class_weights)
        count, sampled = self._classify(rng) if classifies else self._try(grow_regression, rng)
        variable, left, point, mean = [part[:count] for part in self._fields]
        tree = Tree(_frozen(variable), _frozen(left), _frozen(point), self._is_factor)
        means = task.class_weights[:0] if classifies else mean[tree.left > 0]
        rows = self._growth.lists[OUTSIDE, : n - sampled].copy()
        leaves = np.empty_like(rows)
        descend(tree, self.x, rows, leaves, self._active)
        counts = np.bincount(self._drawn, minlength=n) if task.keep_counts else None
        return Grown(tree, means, self._growth.impurity.copy(), rows, leaves, counts)

    def _try(self, grow: Kernel, rng: Rng, *more: object) -> tuple[int, int]:
        """Draw a sample and grow a tree on it."""
        self._sampler.draw(rng, self._drawn, self._stop)
        buffers = (self._columns, self._growth, self._scan, self._sums)
        return grow(*buffers, self._task.rules, self._drawn, rng.state, self._stop, *more)

    def _classify(self, rng: Rng) -> tuple[int, int]:
        """A sample of one class is drawn again, and a tree whose root finds no split discarded."""
        task, failures = self._task, 0
        if task.unsupervised:
            refill_synthetic(self._cells, self._columns.ranks, rng.state)
            if task.rules.exact and self._uneven:
                self._columns = with_tie_order(self._columns)
        for _ in range(_UNSPLIT_ATTEMPTS):
            sizes = self._try(grow_classification, rng, len(task.strata) == 1, *self._switches)
            if sizes[0] > 1 or self._stop[0]:
                return sizes
            failures = 0 if sizes[0] else failures + 1
            if failures == _ONE_CLASS_ATTEMPTS:
                raise one_class_error()
        raise DataError("The samples allow no split. Raise sampsize or mtry, or add predictors.")


def _frozen(values: np.ndarray) -> np.ndarray:
    copy = values.copy()
    copy.setflags(write=False)
    return copy
