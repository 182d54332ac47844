"""The map that makes the within-class covariance the identity."""

from __future__ import annotations

import numpy as np

from pyrclass.core.design import Design
from pyrclass.core.errors import DataError, listing, warn
from pyrclass.core.model_matrix import column_names
from pyrclass.discriminant.groups import row_blocks

# A cross-product squares the condition number. Down to this ratio of eigenvalues, ten digits stay.
_SMALLEST_EIGENVALUE_RATIO = 1e-5
# A column takes part in a dependency if this much of it lies outside the directions kept.
_DEPENDENT_SHARE = 1e-6


def whitening(
    x: np.ndarray, codes: np.ndarray, means: np.ndarray, divisor: int, tol: float, design: Design
) -> np.ndarray:
    """A matrix with a row for each row of `x`, and a column for each direction kept."""
    width, n = x.shape
    by_column = np.ascontiguousarray(means.T)
    tall = n > 2 * width
    scatter, squares = np.zeros((width, width) if tall else 0), np.zeros(width)
    with np.errstate(over="ignore", invalid="ignore"):
        for rows in row_blocks(x):
            residuals = x[:, rows] - by_column.take(codes[rows], axis=1)
            if tall:
                scatter += residuals @ residuals.T
            else:
                squares += np.einsum("ij,ij->i", residuals, residuals)
    spread = np.sqrt((np.diag(scatter) if tall else squares) / (n - 1))
    _check_spread(spread, tol, design)
    if tall:
        values, vectors = np.linalg.eigh(scatter / np.outer(spread, spread) / divisor)
        if values[0] > max(_SMALLEST_EIGENVALUE_RATIO * values[-1], 4 * tol**2):
            return vectors[:, ::-1] / np.sqrt(values[::-1]) / spread[:, None]
    residuals = ((x - by_column.take(codes, axis=1)) / (spread[:, None] * np.sqrt(divisor))).T
    shortened = np.linalg.qr(residuals, "r") if tall else residuals
    _, sizes, directions = np.linalg.svd(shortened, full_matrices=False)
    kept = directions[sizes > tol].T
    _check_rank(kept, design)
    return kept / sizes[sizes > tol] / spread[:, None]


def _named(design: Design, chosen: np.ndarray) -> str:
    return listing(np.array(column_names(design), object)[chosen])


def _check_spread(spread: np.ndarray, tol: float, design: Design) -> None:
    if not np.isfinite(spread).all():
        too_large = _named(design, ~np.isfinite(spread))
        raise DataError(f"The values of {too_large} are too large to square. Rescale them.")
    if (spread < tol).any():
        raise DataError(
            f"{_named(design, spread < tol)} is constant within the classes: its standard "
            f"deviation is below tol = {tol}. Drop it (or the unused level), or rescale it."
        )


def _check_rank(kept: np.ndarray, design: Design) -> None:
    width, rank = kept.shape
    if rank == 0:
        raise DataError("No direction varies by more than tol within the classes. Lower tol.")
    if rank < width:
        dependent = _named(design, 1 - (kept**2).sum(axis=1) > _DEPENDENT_SHARE)
        warn(f"The variables {dependent} are collinear; {rank} of {width} directions are used.")
