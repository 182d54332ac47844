"""The covariance of the coefficients, from the information matrix."""

from __future__ import annotations

import numpy as np

from pyrclass.core.defects import warn_corrected
from pyrclass.core.errors import DataError

_TOLERANCE = np.finfo(float).eps ** 0.5


def _pseudo_inverse(matrix: np.ndarray) -> tuple[np.ndarray, int]:
    """Also the number of directions that it keeps."""
    values, vectors = np.linalg.eigh(matrix)
    kept = values > _TOLERANCE * np.abs(values).max()
    return (vectors[:, kept] / values[kept]) @ vectors[:, kept].T, int(kept.sum())


@np.errstate(all="ignore")
def covariance(hessian: np.ndarray, edf: int, keeps_defects: bool) -> np.ndarray:
    """R's pseudo-inverse, unless that drops a direction only because of the columns' units.

    A dropped direction counts as known exactly, which can shrink a standard error a millionfold.
    """
    if not np.isfinite(hessian).all():
        raise DataError("The information matrix overflows. Rescale the predictors and refit.")
    inverse, rank = _pseudo_inverse(hessian)
    if rank >= edf or keeps_defects:
        return inverse
    diagonal = np.diag(hessian)
    scales = np.sqrt(np.where(diagonal > 1e-300, diagonal, 1))
    units = np.outer(scales, scales)
    rescaled, rank = _pseudo_inverse(np.clip(hessian / units, -1, 1))
    if rank < edf:
        return inverse
    warn_corrected("multinom_errors")
    return rescaled / units
