"""Probabilities from decision values: a sigmoid for each pair of classes, then their coupling.

Both are iterations that stop early, so R's digits need R's starts and stopping rules.
"""

from __future__ import annotations

import math

import numpy as np

from pyrclass.core.threads import blocks
from pyrclass.models.svm.kernels import sigmoid_sums

_LEAST_PROBABILITY = 1e-7
_RIDGE, _SHORTEST_STEP, _FLAT_GRADIENT, _MOST_STEPS = 1e-12, 1e-10, 1e-5, 100
_BLOCK_VALUES = 1 << 18


def fit_sigmoid(values: np.ndarray, is_first: np.ndarray) -> tuple[float, float]:
    """Platt's A and B, by the Newton method of Lin, Lin and Weng (2007)."""
    positives = int(is_first.sum())
    negatives = len(values) - positives
    targets = np.where(is_first, (positives + 1) / (positives + 2), 1 / (negatives + 2))
    point = 0.0, math.log((negatives + 1) / (positives + 1))
    sums = sigmoid_sums(values, targets, *point, _RIDGE)
    for _ in range(_MOST_STEPS):
        loss, g, h, a, b, c = sums
        if max(abs(g), abs(h)) < _FLAT_GRADIENT or not (determinant := a * c - b * b):
            break
        along, up = (b * h - c * g) / determinant, (b * g - a * h) / determinant
        descent, step = g * along + h * up, 1.0
        while True:
            tried = point[0] + step * along, point[1] + step * up
            sums = sigmoid_sums(values, targets, *tried, _RIDGE)
            if sums[0] < loss + 1e-4 * step * descent:
                break
            step /= 2
            if step < _SHORTEST_STEP:
                return point
        point = tried
    return point


def class_shares(sigmoids: np.ndarray, values: np.ndarray, size: int) -> np.ndarray:
    """A row for each row of the decision `values`, and a column for each of `size` classes."""
    shares = np.empty((size, len(values)))
    for rows in blocks(len(values), max(1, _BLOCK_VALUES // size**2)):
        with np.errstate(all="ignore"):
            scores = values[rows] * sigmoids[0] + sigmoids[1]
            small = np.exp(-np.abs(scores))
            pairwise = (np.where(scores >= 0, small, 1) / (1 + small)).T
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
