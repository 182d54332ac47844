"""R's `max.col`: the largest entry of each row, with near ties broken at random."""

from __future__ import annotations

import numpy as np

from pyrclass.core.rng import Rng
from pyrclass.core.threads import blocks

# The work on so many rows stays in the processor's cache.
_BLOCK_ROWS = 16_384


def max_col(scores: np.ndarray, rng: Rng) -> np.ndarray:
    """The winning column of each row, from 0, or -1 for a row with a missing value.

    A draw is spent on every tie with the running maximum, even if a later column wins outright.
    Which entries tie does not depend on the draws, so those of a block are taken at once.
    """
    winner = np.zeros(len(scores), np.int64)
    for rows in blocks(len(scores), _BLOCK_ROWS):
        columns = np.ascontiguousarray(scores[rows].T)
        tolerance = _tolerance(columns)
        _break_ties(_find_leaders(columns, tolerance, winner[rows]), winner[rows], rng)
        winner[rows][np.isnan(tolerance)] = -1
    return winner


def _tolerance(columns: np.ndarray) -> np.ndarray:
    """It is NaN for a row with a missing value, which then neither leads nor ties."""
    sizes = np.abs(columns)
    sizes[np.isinf(sizes)] = 0
    return 1e-5 * sizes.max(axis=0)


def _find_leaders(columns: np.ndarray, tolerance: np.ndarray, winner: np.ndarray) -> np.ndarray:
    """Set `winner` to the last column that took the lead, and return which entries tied."""
    reference, tied = columns[0], np.zeros(columns.shape, bool)
    for column in range(1, len(columns)):
        leads = columns[column] > reference + tolerance
        tied[column] = ~leads & (columns[column] >= reference - tolerance)
        np.maximum(winner, leads * column, out=winner)
        if column + 1 < len(columns):
            reference = np.where(leads, columns[column], reference)
    return tied


def _break_ties(tied: np.ndarray, winner: np.ndarray, rng: Rng) -> None:
    rows, columns = np.flatnonzero(tied.any(axis=0)), np.arange(len(tied))
    if not len(rows):
        return
    ties = tied[:, rows].T
    draws = np.ones(ties.shape)
    draws[ties] = rng.uniforms(int(ties.sum()))
    ties = ties & (columns > winner[rows, None])
    contested = ties.any(axis=1)
    ties, draws, rows = ties[contested], draws[contested], rows[contested]
    takes_over = ties & ((1 + ties.cumsum(axis=1)) * draws < 1)
    winner[rows] = np.maximum(winner[rows], (takes_over * columns).max(axis=1))
