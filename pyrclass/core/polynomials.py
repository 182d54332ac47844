"""Orthonormal polynomials, for `poly` and for the contrasts of ordered factors."""

from __future__ import annotations

import numpy as np


def learn_polynomials(x: np.ndarray, degree: int) -> tuple[float, ...]:
    """R's `coefs` of `poly`: `degree` values of alpha, then `degree` + 2 of norm2."""
    centre = x.mean()
    centred = x - centre
    alpha, norms = [], [1.0, float(len(x))]
    before, current = np.zeros_like(x), np.ones_like(x)
    for _ in range(degree):
        shift = (centred * current) @ current / norms[-1]
        before, current = current, (centred - shift) * current - norms[-1] / norms[-2] * before
        alpha.append(float(shift + centre))
        norms.append(float(current @ current))
    return (*alpha, *norms)


def apply_polynomials(x: np.ndarray, state: tuple[float, ...]) -> np.ndarray:
    """One row for each degree from 1, by the three-term recurrence."""
    degree = len(state) // 2 - 1
    alpha, norms = state[:degree], state[degree:]
    rows = np.empty((degree, len(x)))
    before, current = np.zeros_like(x), np.ones_like(x)
    for j in range(degree):
        before, current = current, (x - alpha[j]) * current - norms[j + 1] / norms[j] * before
        rows[j] = current / np.sqrt(norms[j + 2])
    return rows


def polynomial_contrasts(count: int) -> np.ndarray:
    """R's `contr.poly`, with one row for each contrast."""
    scores = np.arange(1.0, count + 1)
    return apply_polynomials(scores, learn_polynomials(scores, count - 1))
