"""The permutation importance of each tree as it is grown."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from pyrclass.core.rng import Rng
from pyrclass.core.rng_kernels import skip_draws
from pyrclass.models.random_forest.grower import Grown
from pyrclass.models.random_forest.permutation import new_buffers, permute
from pyrclass.models.random_forest.task import Task


class Shuffled(NamedTuple):
    """What `permute` gives."""

    gains: np.ndarray
    local: np.ndarray


class Shuffler:
    """Shuffles the predictors `x`, in buffers of its own, if the task asks for importance."""

    def __init__(self, task: Task, x: np.ndarray, stop: np.ndarray) -> None:
        self._task, self._x, self._stop = task, x, stop
        p, n = x.shape
        self._buffers = new_buffers(n, task.rules.most_nodes, p) if task.shuffles else ()

    def set_aside(self, grown: Grown, rng: Rng) -> Rng:
        """A copy of `rng` for this tree's shuffles, while `rng` itself moves past their draws."""
        own, used = rng.copy(), np.count_nonzero(np.bincount(grown.tree.variable + 1)[1:])
        skip_draws(rng.state, int(used) * self._task.shuffles * len(grown.rows))
        return own

    def shuffle(self, grown: Grown, rng: Rng) -> Shuffled | None:
        task, p, count = self._task, len(self._x), len(grown.rows)
        if not task.shuffles:
            return None
        gains = np.zeros((p, len(task.class_weights) + 1))
        local = np.zeros((p, count * task.local))
        cells = np.empty((count, min(p, len(grown.tree.left) // 2)))
        data = (grown.tree, self._x, task.y[grown.rows], grown.rows, grown.leaves)
        permute(*data, *self._buffers, cells, task.shuffles, rng.state, gains, local, self._stop)
        return Shuffled(gains, local)
