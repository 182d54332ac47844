"""Probabilities from decision values: a sigmoid for each pair of classes, then their coupling.

Both are iterations that stop early, so R's digits need R's starts and stopping rules.
"""

from __future__ import annotations

import math

import numpy as np

from pyrclass.core.r_math import c_exp, c_log, plain_sum
from pyrclass.core.threads import blocks

_LEAST_PROBABILITY = 1e-7
_RIDGE, _SHORTEST_STEP, _FLAT_GRADIENT, _MOST_STEPS = 1e-12, 1e-10, 1e-5, 100
_BLOCK_VALUES = 1 << 18


def _sigmoid(scores: np.ndarray, small: np.ndarray) -> np.ndarray:
    """1 / (1 + exp(scores)), without overflow. `small` is exp(-|scores|)."""
    return np.where(scores >= 0, small, 1) / (1 + small)


def fit_sigmoid(values: np.ndarray, is_first: np.ndarray) -> tuple[float, float]:
    """Platt's A and B, by the Newton method of Lin, Lin and Weng (2007).

    If the values hardly vary the problem is nearly singular, so the sums keep the rows' order.
    """
    positives = int(is_first.sum())
    negatives = len(values) - positives
    targets = np.where(is_first, (positives + 1) / (positives + 2), 1 / (negatives + 2))

    def loss(slope: float, intercept: float) -> float:
        scores = values * slope + intercept
        return plain_sum((targets - (scores < 0)) * scores + c_log(1 + c_exp(-np.abs(scores))))

    slope, intercept = 0.0, math.log((negatives + 1) / (positives + 1))
    current = loss(slope, intercept)
    for _ in range(_MOST_STEPS):
        gradient, (along, up) = _newton_step(values, targets, values * slope + intercept)
        if np.abs(gradient).max() < _FLAT_GRADIENT:
            break
        descent, step = gradient[0] * along + gradient[1] * up, 1.0
        while True:
            tried = loss(slope + step * along, intercept + step * up)
            if tried < current + 1e-4 * step * descent:
                break
            step /= 2
            if step < _SHORTEST_STEP:
                return slope, intercept
        slope, intercept, current = slope + step * along, intercept + step * up, tried
    return slope, intercept


def _newton_step(
    values: np.ndarray, targets: np.ndarray, scores: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The gradient and the direction."""
    small = c_exp(-np.abs(scores))
    shares = _sigmoid(scores, small)
    curvatures, errors = shares * _sigmoid(-scores, small), targets - shares
    terms = np.array(
        [values * values * curvatures, curvatures, values * curvatures, values * errors, errors]
    )
    terms[:2, 0] += _RIDGE
    a, c, b, g, h = terms.cumsum(axis=1)[:, -1]
    return np.array([g, h]), np.array([b * h - c * g, b * g - a * h]) / (a * c - b * b)


def class_shares(sigmoids: np.ndarray, values: np.ndarray, size: int) -> np.ndarray:
    """A row for each row of the decision `values`, and a column for each of `size` classes."""
    shares = np.empty((size, len(values)))
    for rows in blocks(len(values), max(1, _BLOCK_VALUES // size**2)):
        with np.errstate(all="ignore"):
            scores = values[rows] * sigmoids[0] + sigmoids[1]
            pairwise = _sigmoid(scores, np.exp(-np.abs(scores))).T
        pairwise = np.clip(pairwise, _LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)
        shares[:, rows] = [pairwise[0], 1 - pairwise[0]] if size == 2 else _coupled(pairwise, size)
    return shares.T


def _coupled(pairwise: np.ndarray, size: int) -> np.ndarray:
    """The second method of Wu, Lin and Weng (2004), which minimises p'Qp, on many rows at once."""
    n, (firsts, seconds), diagonal = pairwise.shape[1], np.triu_indices(size, 1), np.arange(size)
    beats = np.zeros((size, size, n))
    beats[firsts, seconds], beats[seconds, firsts] = pairwise, 1 - pairwise
    q = -beats * beats.transpose(1, 0, 2)
    q[diagonal, diagonal] = (beats * beats).sum(axis=0)
    shares, p, rows = np.empty((size, n)), np.full((size, n), 1 / size), np.arange(n)
    for _ in range(max(100, size)):
        qp = np.einsum("ijn,jn->in", q, p)
        pqp = (p * qp).sum(axis=0)
        going = np.abs(qp - pqp).max(axis=0) >= 0.005 / size
        if not going.all():
            shares[:, rows] = p
            rows, q, p, qp, pqp = (part.compress(going, -1) for part in (rows, q, p, qp, pqp))
        if not len(rows):
            break
        for t in range(size):
            change = (pqp - qp[t]) / q[t, t]
            p[t] += change
            pqp = (pqp + change * (change * q[t, t] + 2 * qp[t])) / (1 + change) ** 2
            qp = (qp + change * q[t]) / (1 + change)
            p /= 1 + change
    shares[:, rows] = p
    return shares
