"""Nash's variable-metric minimiser, with the rules and the rounding of R's BFGS."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from pyrclass.core.jit import kernel
from pyrclass.core.progress import Progress
from pyrclass.network.kernels import dot

_SHORTENING = 0.2
# The share of the linear prediction by which a step must lower the objective.
_SUFFICIENT = 1e-4
# A step counts as none if it is lost when this is added to the weights.
_COARSENING = 10.0


class Objective(Protocol):
    def value(self, point: np.ndarray) -> float: ...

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
def _multiply(matrix: np.ndarray, vector: np.ndarray, out: np.ndarray) -> None:
    """Add the product to `out`. The matrix is symmetric, so all sums can advance together."""
    for j in range(len(vector)):
        row, factor = matrix[j], vector[j]
        for i in range(len(out)):
            out[i] += row[i] * factor


@kernel
def _add_update(
    matrix: np.ndarray, step: np.ndarray, image: np.ndarray, stretch: float, curvature: float
) -> None:
    for i in range(len(step)):
        row, lead, own_step, own_image = matrix[i], stretch * step[i], step[i], image[i]
        for j in range(i + 1):
            row[j] += (lead * step[j] - own_image * step[j] - own_step * image[j]) / curvature
        # Rounding makes the formula asymmetric, and R keeps its lower triangle.
        for j in range(i):
            matrix[j, i] = row[j]


class _InverseHessian:
    def __init__(self, size: int) -> None:
        self._matrix = np.empty((size, size))
        self.reset()

    def reset(self) -> None:
        self._matrix.fill(0.0)
        np.fill_diagonal(self._matrix, 1.0)
        self.updates = 0

    def times(self, vector: np.ndarray) -> np.ndarray:
        product = np.zeros(len(vector))
        _multiply(self._matrix, vector, product)
        return product

    def learn(self, step: np.ndarray, gradient_change: np.ndarray) -> None:
        curvature = dot(step, gradient_change)
        if not curvature > 0 or self.updates >= 2 * len(step):
            self.reset()
            return
        image = self.times(gradient_change)
        _add_update(
            self._matrix, step, image, 1 + dot(image, gradient_change) / curvature, curvature
        )
        self.updates += 1


def _search(
    objective: Objective, start: np.ndarray, direction: np.ndarray, value: float, slope: float
) -> tuple[np.ndarray, np.ndarray | None, float | None]:
    """The last point tried, the step there if it is accepted, and the last value computed."""
    length, tried, coarse = 1.0, None, start + _COARSENING
    # Only an infinite direction, on which R would never end, can use up the length.
    while length:
        step = length * direction
        point = start + step
        if (point + _COARSENING == coarse).all():
            return point, None, tried
        tried = objective.value(point)
        if math.isfinite(tried) and tried <= value + slope * length * _SUFFICIENT:
            return point, step, tried
        length *= _SHORTENING
    return start, None, None


def minimise(
    objective: Objective, point: np.ndarray, limits: Limits, progress: Progress
) -> Minimum:
    value = latest = objective.value(point)
    if not limits.maxit or not math.isfinite(value):
        return Minimum(point, value, False)
    gradient, inverse, iteration = objective.gradient(), _InverseHessian(len(point)), 1
    while True:
        direction = -inverse.times(gradient)
        slope, step = dot(direction, gradient), None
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
