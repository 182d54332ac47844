"""Nash's variable-metric minimiser, with the rules and the rounding of R's BFGS."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from pyrclass.core.buffers import clear
from pyrclass.core.jit import kernel
from pyrclass.core.progress import Progress
from pyrclass.network.kernels import add_multiple, dot

_SHORTENING = 0.2
# The share of the linear prediction by which a step must lower the objective.
_SUFFICIENT = 1e-4
# A step counts as none if it is lost when this is added to the weights.
_COARSENING = 10.0
# Rows that are mirrored together, so that each line of the cache is written once.
_TILE = 8


class Objective(Protocol):
    def value(self, point: np.ndarray, ceiling: float = math.inf) -> float:
        """A value above `ceiling` may be given as infinite."""

    def gradient(self) -> np.ndarray:
        """At the point that was last given to `value`."""


@dataclass(frozen=True)
class Limits:
    maxit: int
    abstol: float
    reltol: float

    def stalls(self, old: float, new: float) -> bool:
        bound = self.reltol * (abs(old) + self.reltol)
        return not (new > self.abstol and abs(new - old) > bound)


class Minimum(NamedTuple):
    point: np.ndarray
    value: float
    hit_limit: bool


@kernel
def _multiply(matrix: np.ndarray, vector: np.ndarray, sign: float, out: np.ndarray) -> float:
    """Set `out` to the signed product, and return its inner product with `vector`."""
    clear(out)
    # The matrix is symmetric, so the sums of all rows can advance together.
    for j in range(len(vector)):
        add_multiple(out, matrix[j], sign * vector[j])
    return dot(out, vector)


@kernel
def _add_update(
    matrix: np.ndarray, step: np.ndarray, image: np.ndarray, stretch: float, curvature: float
) -> None:
    for i in range(len(step)):
        row, lead, own_step, own_image = matrix[i], stretch * step[i], step[i], image[i]
        for j in range(i + 1):
            row[j] += (lead * step[j] - own_image * step[j] - own_step * image[j]) / curvature
    # Rounding makes the formula asymmetric, and R keeps its lower triangle.
    for tile in range(0, len(step), _TILE):
        for j in range(tile + _TILE):
            for i in range(tile, tile + _TILE):
                if j < i < len(step):
                    matrix[j, i] = matrix[i, j]


@kernel
def _move(start: np.ndarray, direction: np.ndarray, length: float, point: np.ndarray) -> bool:
    """Set `point`, and say whether it differs from `start`."""
    differs = False
    for i in range(len(start)):
        point[i] = start[i] + length * direction[i]
        differs |= point[i] + _COARSENING != start[i] + _COARSENING
    return differs


class _InverseHessian:
    def __init__(self, size: int) -> None:
        self._matrix, self._image = np.empty((size, size)), np.empty(size)
        self.reset()

    def reset(self) -> None:
        self._matrix.fill(0.0)
        np.fill_diagonal(self._matrix, 1.0)
        self.updates = 0

    def downhill(self, gradient: np.ndarray) -> tuple[np.ndarray, float]:
        """The direction of search, and the objective's slope along it."""
        direction = np.empty(len(gradient))
        return direction, _multiply(self._matrix, gradient, -1.0, direction)

    def learn(self, step: np.ndarray, gradient_change: np.ndarray) -> None:
        curvature = dot(step, gradient_change)
        if not curvature > 0 or self.updates >= 2 * len(step):
            self.reset()
            return
        stretch = 1 + _multiply(self._matrix, gradient_change, 1.0, self._image) / curvature
        _add_update(self._matrix, step, self._image, stretch, curvature)
        self.updates += 1


def _search(
    objective: Objective, start: np.ndarray, direction: np.ndarray, value: float, slope: float
) -> tuple[np.ndarray, np.ndarray | None, float | None]:
    """The last point tried, the step there if it is accepted, and the last value computed."""
    length, refused, point = 1.0, None, np.empty(len(start))
    while _move(start, direction, length, point):
        ceiling = value + slope * length * _SUFFICIENT
        tried = objective.value(point, ceiling)
        if math.isfinite(tried) and tried <= ceiling:
            return point, length * direction, tried
        # Only an infinite direction, on which R would never end, can use up the length.
        if not length:
            return start, None, None
        length, refused = length * _SHORTENING, length
    return point, None, None if refused is None else objective.value(start + refused * direction)


def minimise(
    objective: Objective, point: np.ndarray, limits: Limits, progress: Progress
) -> Minimum:
    value = latest = objective.value(point)
    if not limits.maxit or not math.isfinite(value):
        return Minimum(point, value, False)
    gradient, inverse, iteration = objective.gradient(), _InverseHessian(len(point)), 1
    while True:
        (direction, slope), step = inverse.downhill(gradient), None
        if slope < 0:
            point, step, tried = _search(objective, point, direction, value, slope)
            latest = latest if tried is None else tried
            if limits.stalls(value, latest):
                step, value = None, latest
        if step is not None:
            value, before, gradient = latest, gradient, objective.gradient()
            inverse.learn(step, gradient - before)
            iteration += 1
            progress.advance()
        # After a stall R keeps the new point but the old gradient, and tries once more downhill.
        converged = step is None and not inverse.updates
        if converged or iteration >= limits.maxit:
            return Minimum(point, value, iteration >= limits.maxit)
        if step is None:
            inverse.reset()
