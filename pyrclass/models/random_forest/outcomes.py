"""The running predictions and errors of the out-of-bag rows or of a test set."""

from __future__ import annotations

import numpy as np

from pyrclass.core.jit import kernel
from pyrclass.models.random_forest.elections import unequal, vote


class Votes:
    """`truth` holds classes from 0, and is empty if they are not known."""

    def __init__(self, n: int, truth: np.ndarray, cutoff: np.ndarray, ntree: int) -> None:
        self.votes = np.zeros((n, len(cutoff)), np.int32)
        self.predicted = np.full(n, -1, np.int32)
        self.errors = np.empty((ntree, len(cutoff) + 1))
        scratch = np.zeros(n, np.int32), np.empty(len(cutoff))
        self._buffers = (
            truth.astype(np.uint32),
            self.votes,
            unequal(cutoff),
            self.predicted,
            *scratch,
        )

    @property
    def times(self) -> np.ndarray:
        return self.votes.sum(axis=1, dtype=np.int32)

    def add(
        self,
        number: int,
        rows: np.ndarray,
        leaves: np.ndarray,
        point: np.ndarray,
        state: np.ndarray,
    ) -> None:
        vote(rows, leaves, point, *self._buffers, state, self.errors[number])


@kernel
def _squared_error(
    y: np.ndarray, means: np.ndarray, times: np.ndarray, line: tuple[float, float]
) -> float:
    """The mean over the rows that have a prediction, with the `line` applied to that."""
    total, counted = np.float64(0), 0
    for row in range(len(y)):
        miss = y[row] - (line[0] + line[1] * means[row])
        total += miss * miss if times[row] else 0.0
        counted += times[row] > 0
    return total / counted


@kernel
def _average(
    rows: np.ndarray, leaves: np.ndarray, point: np.ndarray, y: np.ndarray, means: np.ndarray,
    times: np.ndarray,
) -> float:  # fmt: skip
    """Take a tree into the running `means`, and give their mean squared error."""
    for i in range(len(rows)):
        row = rows[i]
        means[row] = (times[row] * means[row] + point[leaves[i]]) / (times[row] + 1)
        times[row] += 1
    return _squared_error(y, means, times, (0.0, 1.0))


@kernel
def _fit_line(y: np.ndarray, means: np.ndarray, times: np.ndarray) -> tuple[float, float]:
    x_mean = y_mean = crossed = squares = counted = np.float64(0)
    for row in range(len(y)):
        if times[row]:
            x_mean, y_mean, counted = x_mean + means[row], y_mean + y[row], counted + 1
    x_mean, y_mean = x_mean / counted, y_mean / counted
    for row in range(len(y)):
        if times[row]:
            crossed += (means[row] - x_mean) * (y[row] - y_mean)
            squares += (means[row] - x_mean) * (means[row] - x_mean)
    return y_mean - crossed / squares * x_mean, crossed / squares


class Means:
    """Everything is on the centred scale. `y` is empty if it is not known."""

    votes = None

    def __init__(self, n: int, y: np.ndarray, ntree: int) -> None:
        self._y, self._means = y, np.zeros(n)
        self.times = np.zeros(n, np.int32)
        self.errors = np.empty((ntree, 1))
        self._line = (0.0, 1.0)

    @property
    def predicted(self) -> np.ndarray:
        return np.where(self.times > 0, self._line[0] + self._line[1] * self._means, np.nan)

    def add(
        self,
        number: int,
        rows: np.ndarray,
        leaves: np.ndarray,
        point: np.ndarray,
        state: np.ndarray,
    ) -> None:
        self.errors[number, 0] = _average(rows, leaves, point, self._y, self._means, self.times)

    def fit_line(self) -> tuple[float, float]:
        """The regression of the response on the predictions so far."""
        return _fit_line(self._y, self._means, self.times)

    def apply_line(self, number: int, line: tuple[float, float]) -> None:
        self._line = line
        self.errors[number, 0] = _squared_error(self._y, self._means, self.times, line)
