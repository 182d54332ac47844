"""A network on a set of rows: its outputs, its objective and that objective's gradient."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TypeVar

import numpy as np

from pyrclass.core.jit import uncompiled_if_small
from pyrclass.core.r_math import plain_sum
from pyrclass.core.threads import blocks, thread_count, thread_map
from pyrclass.network.kernels import Layout, add_slopes, backward, dot, forward
from pyrclass.network.record import OUTPUT_KINDS, Network, Wiring

Item = TypeVar("Item")
T = TypeVar("T")

# Threads start anew for every pass, which pays only from a few milliseconds of work.
_THREADED_LINKS = 10_000_000
_LINKS_PER_TASK = 50_000_000
_CELLS_IN_CACHE = 100_000


def _units(wiring: Wiring, x: np.ndarray) -> np.ndarray:
    """Room for all units, with the inputs set. One that `x` lacks is multinom's intercept."""
    units, first = np.empty((wiring.n_units, x.shape[1])), wiring.first_hidden - len(x)
    units[:first], units[first : wiring.first_hidden] = 1.0, x
    return units


def _layout(wiring: Wiring) -> Layout:
    return wiring.first_hidden, wiring.first_output, OUTPUT_KINDS.index(wiring.kind)


def outputs(network: Network, x: np.ndarray) -> np.ndarray:
    """One row for each output, and a column for each column of `x`."""
    wiring, wts, n = network.wiring, np.array(network.wts), x.shape[1]
    found, links = np.empty((wiring.outputs, n)), (wiring.starts, wiring.sources, _layout(wiring))

    def fill(rows: slice) -> None:
        units = _units(wiring, x[:, rows])
        forward(units, *links, wts, np.empty((0, 0)), 0.0, 0, units.shape[1])
        found[:, rows] = units[wiring.first_output :]

    with uncompiled_if_small("network prediction", n * len(wts)):
        thread_map(fill, _cached_rows(wiring, n), n * len(wts) // 8)
    return found


def _cached_rows(wiring: Wiring, n: int) -> list[slice]:
    return blocks(n, max(256, _CELLS_IN_CACHE // wiring.n_units))


class Loss:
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
        self.wiring, self.n = wiring, x.shape[1]
        self.units, self._layout = _units(wiring, x), _layout(wiring)
        self._links = self.n * wiring.n_weights
        self._threads = thread_count() if self._links > _THREADED_LINKS else 1
        tasks = max(
            1 + self._links // _LINKS_PER_TASK, (1 + 8 * self._threads) * (self._threads > 1)
        )
        self._shares = blocks(self.n, -(-self.n // tasks))
        self.wts, self._free, self._decay, self._decays = wts.copy(), free, decay, decay.any()
        self._scoring = np.empty((3, self.n))
        self._scoring[0], self._scoring[1] = y, 1.0 if weights is None else weights
        # No row's loss is negative, except by rounding. This margin is far above that.
        self._margin = 1e-12 * float(self._scoring[1].sum())
        self._errors = np.empty((wiring.size + wiring.outputs, self.n))
        quads = _quads(wiring, free)
        self._quads = [quads[part] for part in blocks(len(quads), -(-len(quads) // self._threads))]
        self._cached = _cached_rows(wiring, self.n)

    def _each(self, task: Callable[[Item], T], items: list[Item]) -> list[T]:
        return thread_map(task, items, self._links if self._threads > 1 else 0)

    def _forward(self, ceiling: float, rows: slice) -> float:
        network = (self.units, self.wiring.starts, self.wiring.sources, self._layout, self.wts)
        return forward(*network, self._scoring, ceiling, rows.start, rows.stop)

    def value(self, point: np.ndarray, ceiling: float = math.inf) -> float:
        """Most trial steps are far too long, which the first few rows suffice to show."""
        self.wts[self._free] = point
        penalty = dot(self._decay * self.wts, self.wts) if self._decays else 0.0
        room = ceiling * (1 + 1e-6) + self._margin - penalty
        if len(self._shares) == 1:
            return self._forward(room, self._shares[0]) + penalty
        reached = [0.0] * len(self._shares)

        def score(position: int) -> None:
            left = room - sum(reached)
            reached[position] = self._forward(left, self._shares[position])

        # A step that fails in the first share need not wait for threads to start.
        score(0)
        if reached[0] < math.inf:
            self._each(score, list(range(1, len(reached))))
        return math.inf if math.inf in reached else plain_sum(self._scoring[2]) + penalty

    def gradient(self) -> np.ndarray:
        """It reuses the units that `value` left. R computes them again, with the same result."""
        slopes = 2 * self._decay * self.wts
        if self._threads > 1:
            self._each(self._back_propagate, self._cached)

        def add_rows(quads: np.ndarray) -> None:
            for rows in self._cached:
                if self._threads == 1:
                    self._back_propagate(rows)
                add_slopes(self.units, self._errors, quads, slopes, rows.start, rows.stop)

        self._each(add_rows, self._quads)
        return slopes[self._free]

    def _back_propagate(self, rows: slice) -> None:
        network = (self.units, self.wiring.starts, self._layout, self.wts)
        backward(*network, self._scoring, self._errors, rows.start, rows.stop)


def _quads(wiring: Wiring, free: np.ndarray) -> np.ndarray:
    """The free weights of each unit in fours, for `add_slopes`. A short group repeats its last."""
    errors = wiring.receivers[free] - wiring.first_hidden
    firsts = ((np.arange(len(free)) - errors.searchsorted(errors)) % 4 == 0).nonzero()[0][:, None]
    lasts = errors.searchsorted(errors[firsts], "right") - 1
    links = free[np.minimum(firsts + np.arange(4), lasts)]
    return np.concatenate([errors[firsts], wiring.sources[links], links], axis=1, dtype=np.int64)
