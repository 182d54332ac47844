"""Orthonormal polynomials, for `poly` and for the contrasts of ordered factors.

R finds them by Householder reflections, one BLAS call at a time. The same calls here give the same
last bits, on which the path of nnet's optimiser depends.
"""

from __future__ import annotations

import functools
import math

import numpy as np

from pyrclass.core.r_math import long_mean, long_sum

# R's qr puts a power last once it keeps less of its length than this, as happens from 23 levels.
_TOLERANCE = 1e-7


def _reflect(mirror: np.ndarray, rows: np.ndarray) -> None:
    from scipy.linalg.blas import daxpy, ddot

    for row in rows:
        row[:] = daxpy(mirror, row, a=-ddot(mirror, row) / mirror[0])


@np.errstate(all="ignore")
def _residual_powers(x: np.ndarray, degree: int) -> np.ndarray:
    """What is left of each power of `x` beside the earlier ones, with a row for each from 0."""
    from scipy.linalg.blas import dnrm2

    powers = np.array([x * x if k == 2 else np.float_power(x, k) for k in range(degree + 1)])
    lengths = np.array([dnrm2(power) for power in powers])
    floors, rank, residuals = _TOLERANCE * lengths, len(powers), np.zeros_like(powers)
    for j in range(len(powers)):
        while j < rank and lengths[j] < floors[j]:
            for part in (powers, lengths, floors):
                part[j:] = np.roll(part[j:], -1, axis=0)
            rank -= 1
        mirror = powers[j, j:]
        residuals[j, j] = mirror[0]
        if len(mirror) > 1 and (length := math.copysign(dnrm2(mirror), mirror[0] or 1)):
            mirror *= 1 / length
            mirror[0] += 1
            _reflect(mirror, powers[j + 1 :, j:])
            residuals[j, j] = -length
            # R shortens the lengths without measuring again, unless little is left of one.
            for k in range(j + 1, len(powers)):
                left = 1 - (powers[k, j] / lengths[k]) ** 2
                lengths[k] = lengths[k] * left**0.5 if left >= 1e-6 else dnrm2(powers[k, j + 1 :])
    for j in reversed(range(min(rank, len(x) - 1))):
        _reflect(powers[j, j:], residuals[j:, j:])
    return residuals


def learn_polynomials(x: np.ndarray, degree: int) -> tuple[np.ndarray, tuple[float, ...]]:
    """The rows of `poly(x, degree)`, and its `coefs`: `degree` of alpha, `degree` + 2 of norm2."""
    centre = long_mean(x)
    rows = _residual_powers(x - centre, degree)
    norms = np.array([long_sum(row * row) for row in rows])
    alpha = np.array([long_sum((x - centre) * (row * row)) for row in rows]) / norms + centre
    return rows[1:] / np.sqrt(norms[1:, None]), (*alpha[:-1].tolist(), 1.0, *norms.tolist())


def apply_polynomials(x: np.ndarray, state: tuple[float, ...]) -> np.ndarray:
    """One row for each degree from 1, by the three-term recurrence that R uses for new data."""
    degree = len(state) // 2 - 1
    alpha, norms = state[:degree], state[degree:]
    rows = np.empty((degree, len(x)))
    before, current = np.zeros_like(x), np.ones_like(x)
    for j in range(degree):
        before, current = current, (x - alpha[j]) * current - norms[j + 1] / norms[j] * before
        rows[j] = current / np.sqrt(norms[j + 2])
    return rows


@functools.cache
def polynomial_contrasts(count: int) -> np.ndarray:
    """R's `contr.poly`, with one row for each contrast."""
    with np.errstate(over="ignore", invalid="ignore"):
        return learn_polynomials(np.arange(1.0, count + 1), count - 1)[0]
