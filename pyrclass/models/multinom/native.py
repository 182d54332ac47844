"""A multinomial logistic model as a network without hidden units, and its information matrix."""

from __future__ import annotations

import numpy as np

from pyrclass.core.rank import independent_columns
from pyrclass.core.threads import blocks
from pyrclass.network.problem import Problem
from pyrclass.network.record import Network

# R's qr drops a column that keeps less of its length than this beside the earlier ones.
_RANK_TOLERANCE = 1e-7
_CELLS_AT_ONCE = 2**20


def fit(problem: Problem, x: np.ndarray) -> Network:
    """All weights start at 0. The biases, and the first of several outputs, stay there."""
    wiring = problem.wiring
    is_baseline = (wiring.receivers == wiring.first_output) & (wiring.outputs > 1)
    free = np.flatnonzero((wiring.sources > 0) & ~is_baseline)
    return problem.fit(x, np.zeros(wiring.n_weights), free)


def rank(x: np.ndarray) -> int:
    """The rank that R's `qr` finds for the transpose of `x`."""
    largest = np.maximum(x.max(axis=1), -x.min(axis=1))[:, None]
    return int(independent_columns(x / np.where(largest > 0, largest, 1), _RANK_TOLERANCE).sum())


@np.errstate(all="ignore")
def information(x: np.ndarray, shares: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
    """R's `Hessian`, which ignores decay. `shares` has a row for each class but the first."""
    width, size = len(x), len(shares) * len(x)
    matrix, within = np.zeros((size, size)), np.zeros((len(shares), width, width))
    for rows in blocks(x.shape[1], max(256, _CELLS_AT_ONCE // size)):
        weighted = x[:, rows] if weights is None else x[:, rows] * np.sqrt(weights[rows])
        means = (shares[:, None, rows] * weighted).reshape(size, -1)
        matrix -= means @ means.T
        for k, share in enumerate(shares[:, rows]):
            within[k] += (weighted * (share * (1 - share))) @ weighted.T
    for block, own in zip(within, blocks(size, width), strict=True):
        matrix[own, own] = block
    return matrix
