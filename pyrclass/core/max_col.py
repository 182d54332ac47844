"""R's `max.col`: the largest entry of each row, with near ties broken at random."""

from __future__ import annotations

import numpy as np

from pyrclass.core.rng import Rng


def max_col(scores: np.ndarray, rng: Rng) -> np.ndarray:
    """The winning column of each row, from 0, or -1 for a row with a missing value.

    A draw is spent on every tie with the running maximum, even if a later column wins outright.
    Which entries tie does not depend on the draws, so all of them can be taken at once.
    """
    columns = np.ascontiguousarray(scores.T)
    width, n = columns.shape
    largest = np.maximum(columns.max(axis=0), -columns.min(axis=0))
    missing = np.isnan(largest)
    if (infinite := np.isinf(largest)).any():
        sizes = np.abs(columns[:, infinite])
        largest[infinite] = np.where(np.isinf(sizes), 0.0, sizes).max(axis=0)
    # A missing row has a tolerance of NaN, so it neither leads nor ties.
    tolerance = 1e-5 * largest

    winner = np.zeros(n, np.int64)
    reference = columns[0].copy()
    tied = np.zeros((width, n), bool)
    for column in range(1, width):
        leads = columns[column] > reference + tolerance
        tied[column] = ~leads & (columns[column] >= reference - tolerance)
        reference = np.where(leads, columns[column], reference)
        winner = np.where(leads, column, winner)

    rows = np.flatnonzero(tied.any(axis=0))
    if len(rows):
        ties = tied[:, rows].T
        draws = np.ones(ties.shape)
        draws[ties] = rng.uniforms(int(ties.sum()))
        ties = ties & (np.arange(width) > winner[rows, None])
        contested = ties.any(axis=1)
        ties, draws, rows = ties[contested], draws[contested], rows[contested]
        takes_over = ties & ((1 + ties.cumsum(axis=1)) * draws < 1)
        winner[rows] = np.maximum(winner[rows], (takes_over * np.arange(width)).max(axis=1))
    winner[missing] = -1
    return winner
