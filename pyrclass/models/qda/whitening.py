"""For each class, the triangular map that makes its covariance the identity."""

from __future__ import annotations

import contextlib

import numpy as np

from pyrclass.core.errors import DataError, listing

# R's QR drops a column once this share of its length is left.
_RANK_TOLERANCE = 1e-7
# A cross-product squares the condition number. Up to this much, ten digits stay.
_LARGEST_CONDITION = 300
# Beyond this, or below its inverse, squares overflow or underflow.
_SAFE_LENGTH = 1e140


def whitening(residuals: np.ndarray, names: list[str], label: str) -> np.ndarray:
    """The inverse of R in the QR decomposition of `residuals.T`, with Householder's signs."""
    width, n = residuals.shape
    lengths = np.sqrt(np.einsum("ij,ij->i", residuals, residuals))
    if not ((lengths > 1 / _SAFE_LENGTH) & (lengths < _SAFE_LENGTH)).all():
        sizes = np.abs(residuals).max(axis=1, keepdims=True)
        if not np.isfinite(sizes).all():
            large = listing(np.array(names, object)[~np.isfinite(sizes[:, 0])])
            raise DataError(f"The values of {large} are too large to add up. Rescale them.")
        if sizes.all():
            return whitening(residuals / sizes, names, label) / sizes
    if n > 4 * width:
        # The signs depend on the first rows alone, so the others can be any square root of their
        # cross-product.
        rest = residuals[:, width:]
        with contextlib.suppress(np.linalg.LinAlgError):
            shortened = np.hstack([residuals[:, :width], np.linalg.cholesky(rest @ rest.T)])
            inverse = np.triu(np.linalg.inv(np.linalg.qr(shortened.T, "r")))
            if np.abs(inverse * lengths[:, None]).max() < _LARGEST_CONDITION:
                return inverse
    factor = np.linalg.qr(residuals.T, "r")
    dependent = np.abs(np.diag(factor)) <= _RANK_TOLERANCE * lengths
    if dependent.any():
        first = int(dependent.argmax())
        fault = "a combination of the columns before it" if lengths[first] else "constant"
        raise DataError(
            f"Within the class {label!r}, {names[first]!r} is {fault}. Drop it, or use lda."
        )
    return np.triu(np.linalg.inv(factor))
