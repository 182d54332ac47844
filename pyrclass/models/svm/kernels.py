"""The sums whose last bits decide a solver's path, a tied vote or a steep sigmoid, in R's order.

`columns` has a row for each column of the data, so that the sums of many rows advance together.
A `shape` is the kernel's position in `KERNELS`, and its gamma, coef0 and degree.
"""

from __future__ import annotations

import math

import numpy as np

from pyrclass.core.buffers import clear
from pyrclass.core.jit import kernel
from pyrclass.models.svm.record import KERNELS, Settings

Shape = tuple[int, float, float, int]

_LINEAR, _POLYNOMIAL, _RADIAL, _SIGMOID = range(len(KERNELS))


def shape_of(settings: Settings) -> Shape:
    return KERNELS.index(settings.kernel), settings.gamma, settings.coef0, settings.degree


@kernel(inline=True)
def _power(base: float, degree: int) -> float:
    """By repeated squaring, which rounds otherwise than `pow`."""
    power = 1.0
    while degree:
        power = power * base if degree & 1 else power
        base, degree = base * base, degree >> 1
    return power


@kernel(inline=True)
def _similarity(total: float, shape: Shape) -> float:
    """`total` is a squared distance for the radial kernel, and otherwise an inner product."""
    kind, gamma, coef0, degree = shape
    if kind == _RADIAL:
        return math.exp(-gamma * total)
    if kind == _POLYNOMIAL:
        return _power(gamma * total + coef0, degree)
    return math.tanh(gamma * total + coef0) if kind == _SIGMOID else total


@kernel
def fill_gram(
    columns: np.ndarray, squares: np.ndarray, shape: Shape, start: int, end: int, gram: np.ndarray
) -> None:
    """The similarities of the rows from `start` to `end` with themselves and all later rows."""
    for row in range(start, len(gram)):
        stop = end if end <= row else row + 1
        totals = gram[row, start:stop]
        clear(totals)
        for j in range(len(columns)):
            value, others = columns[j, row], columns[j, start:stop]
            for i in range(len(totals)):
                totals[i] += value * others[i]
        for other in range(start, stop):
            total = gram[row, other]
            if shape[0] == _RADIAL:
                total = squares[row] + squares[other] - 2 * total
            gram[row, other] = gram[other, row] = _similarity(total, shape)


@kernel
def weigh_vectors(
    columns: np.ndarray,
    coefs: np.ndarray,
    shape: Shape,
    points: np.ndarray,
    totals: np.ndarray,
    sums: np.ndarray,
) -> None:
    """For each of `points`, its similarities to the vectors times their `coefs`, added up."""
    is_radial = shape[0] == _RADIAL
    for row in range(len(points)):
        clear(totals)
        for j in range(len(columns)):
            value, others = points[row, j], columns[j]
            for i in range(len(totals)):
                step = value - others[i]
                totals[i] += step * step if is_radial else value * others[i]
        total = 0.0
        for i in range(len(totals)):
            total += coefs[i] * _similarity(totals[i], shape)
        sums[row] = total


@kernel
def sigmoid_sums(
    values: np.ndarray, targets: np.ndarray, slope: float, intercept: float, ridge: float
) -> tuple[float, float, float, float, float, float]:
    """A sigmoid's log loss, its two derivatives, and the three entries of its Hessian."""
    loss = by_slope = by_intercept = mixed = 0.0
    by_slopes = by_intercepts = ridge
    for i in range(len(values)):
        value, target = values[i], targets[i]
        score = value * slope + intercept
        small = math.exp(-abs(score))
        less, more = small / (1 + small), 1 / (1 + small)
        loss += (target if score >= 0 else target - 1) * score + math.log(1 + small)
        error, curvature = target - (less if score >= 0 else more), less * more
        by_slope += value * error
        by_intercept += error
        by_slopes += value * value * curvature
        mixed += value * curvature
        by_intercepts += curvature
    return loss, by_slope, by_intercept, by_slopes, mixed, by_intercepts
