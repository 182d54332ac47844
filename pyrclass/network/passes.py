"""A network on a set of rows: its outputs, its objective and that objective's gradient."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from pyrclass.core.jit import buffer
from pyrclass.core.threads import blocks, thread_count, thread_map
from pyrclass.network import kernels
from pyrclass.network.record import Wiring

Item = TypeVar("Item")

# Threads start anew for every pass, which pays only from about a millisecond of work.
_THREADED_LINKS = 3_000_000
_LINKS_PER_TASK = 50_000_000
_CELLS_IN_CACHE = 100_000


class Activations:
    """The values of all units, for the columns of `x`."""

    def __init__(self, wiring: Wiring, x: np.ndarray) -> None:
        self.wiring, self.n = wiring, x.shape[1]
        self.units = np.empty((wiring.n_units, self.n))
        self.units[0], self.units[1 : wiring.first_hidden] = 1.0, x
        self.outputs = self.units[wiring.first_output :]
        self._links = self.n * wiring.n_weights
        self._threads = thread_count() if self._links > _THREADED_LINKS else 1
        tasks = self._threads * (1 + self._links // _LINKS_PER_TASK)
        self._shares = blocks(self.n, -(-self.n // tasks))

    def _each(self, task: Callable[[Item], None], items: list[Item]) -> None:
        thread_map(task, items, self._links if self._threads > 1 else 0)

    def _propagate(self, wts: np.ndarray, rows: slice) -> None:
        wiring, span = self.wiring, (rows.start, rows.stop)
        kernels.forward(self.units, wiring.starts, wiring.sources, wts, wiring.first_linear, *span)
        if wiring.kind == "softmax":
            kernels.softmax(self.outputs, *span)

    def compute(self, wts: np.ndarray) -> np.ndarray:
        """The outputs, one row for each."""
        own = np.array(wts)
        self._each(lambda rows: self._propagate(own, rows), self._shares)
        return self.outputs


class Loss(Activations):
    """The objective as a function of the `free` weights. The others keep their values in `wts`.

    `y` is the position of the true output for softmax, and otherwise the target itself.
    """

    def __init__(
        self,
        wiring: Wiring,
        x: np.ndarray,
        y: np.ndarray,
        weights: np.ndarray | None,
        wts: np.ndarray,
        free: np.ndarray,
        decay: np.ndarray,
    ) -> None:
        super().__init__(wiring, x)
        self.wts, self._free, self._decay, self._y = wts.copy(), free, decay, buffer(y)
        self._weighted = weights is not None
        self._weights = np.ones(self.n) if weights is None else buffer(weights)
        self._targets = np.arange(wiring.outputs)[:, None] == y if wiring.kind == "softmax" else y
        self._losses = np.empty(self.n)
        self._errors = np.empty((wiring.size + wiring.outputs, self.n))
        quads = _quads(wiring, free)
        self._quads = [quads[part] for part in blocks(len(quads), -(-len(quads) // self._threads))]
        self._cached = blocks(self.n, max(256, _CELLS_IN_CACHE // wiring.n_units))

    def value(self, point: np.ndarray) -> float:
        self.wts[self._free] = point
        self._each(self._score, self._shares)
        penalty = kernels.dot(self._decay * self.wts, self.wts)
        return float(kernels.dot(self._weights, self._losses) + penalty)

    def _score(self, rows: slice) -> None:
        self._propagate(self.wts, rows)
        if self.wiring.kind == "softmax":
            kernels.softmax_losses(self.outputs, self._y, self._losses, rows.start, rows.stop)
        elif self.wiring.kind == "entropy":
            kernels.entropy_losses(self.outputs, self._y, self._losses, rows.start, rows.stop)
        else:
            with np.errstate(all="ignore"):
                np.square(self.outputs[0, rows] - self._y[rows], out=self._losses[rows])

    def gradient(self) -> np.ndarray:
        """It reuses the units that `value` left. R computes them again, with the same result."""
        self._each(self._back_propagate, self._cached)
        slopes = 2 * self._decay * self.wts

        def add_slopes(quads: np.ndarray) -> None:
            for rows in self._cached:
                kernels.add_slopes(self.units, self._errors, quads, slopes, rows.start, rows.stop)

        self._each(add_slopes, self._quads)
        return slopes[self._free]

    @np.errstate(all="ignore")
    def _back_propagate(self, rows: slice) -> None:
        wiring, size, outputs = self.wiring, self.wiring.size, self.outputs[:, rows]
        of_hidden, of_outputs = self._errors[:size, rows], self._errors[size:, rows]
        np.subtract(outputs, self._targets[..., rows], out=of_outputs)
        if wiring.kind in ("linear", "logistic"):
            of_outputs *= 2
        if wiring.kind == "logistic":
            of_outputs *= outputs * (1 - outputs)
        if size:
            onward = self.wts[size * wiring.first_hidden :].reshape(wiring.outputs, -1, 1)
            np.multiply(of_outputs[-1], onward[-1, 1 : 1 + size], out=of_hidden)
            for k in reversed(range(wiring.outputs - 1)):
                of_hidden += of_outputs[k] * onward[k, 1 : 1 + size]
            hidden = self.units[wiring.first_hidden : wiring.first_output, rows]
            of_hidden *= hidden * (1 - hidden)
        if self._weighted:
            self._errors[:, rows] *= self._weights[rows]


def _quads(wiring: Wiring, free: np.ndarray) -> np.ndarray:
    """The free weights of each unit in fours, for `add_slopes`. A short group repeats its last."""
    errors = wiring.receivers[free] - wiring.first_hidden
    ranks = np.arange(len(free)) - np.searchsorted(errors, errors)
    firsts = np.flatnonzero(ranks % 4 == 0)
    lasts = np.searchsorted(errors, errors[firsts], "right") - 1
    links = free[np.minimum(firsts[:, None] + np.arange(4), lasts[:, None])]
    return buffer(np.column_stack([errors[firsts], wiring.sources[links], links]), np.int64)
