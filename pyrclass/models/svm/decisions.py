"""Decision values and votes, from the record alone."""

from __future__ import annotations

import numpy as np

from pyrclass.core.jit import buffer, uncompiled_if_small
from pyrclass.core.threads import blas_map, blocks
from pyrclass.models.svm.kernels import shape_of, weigh_vectors
from pyrclass.models.svm.record import Machine, Settings

_BLOCK_VALUES = 1 << 17
_INTERRUPTIBLE_STEPS = 1 << 24
# Far above the rounding of a matrix product, for each unit of the coefficients.
_NEAR_ZERO = 1e-11
# Classes that are not separated have nearly constant values, and slopes of up to millions.
_STEEP = 100


def decision_values(
    settings: Settings, machine: Machine, points: np.ndarray, sigmoids: np.ndarray | None = None
) -> np.ndarray:
    """A row for each of the scaled `points`, and a column for each pair of classes.

    They are R's to the last bit where that could decide a vote, or move one of the `sigmoids`.
    """
    values = _by_products(settings, machine, points)
    if not settings.classifies:
        return values
    doubtful = np.abs(values) < _NEAR_ZERO * (1 + np.abs(machine.coefs).sum())
    if sigmoids is not None:
        doubtful |= np.abs(sigmoids[0]) > _STEEP
    if count := int(np.count_nonzero(doubtful)):
        with uncompiled_if_small("svm prediction", count * machine.vectors.size):
            for pair in np.flatnonzero(doubtful.any(axis=0)).tolist():
                rows = doubtful[:, pair]
                values[rows, pair] = ordered_values(settings, machine, points[rows], pair)
    return values


def ordered_values(
    settings: Settings, machine: Machine, points: np.ndarray, pair: int = 0
) -> np.ndarray:
    """One pair's decision values, with every sum in R's order."""
    (first, second), groups = machine.pairs[pair], machine.groups
    own, other = groups[first], groups[second]
    columns = buffer(np.concatenate([machine.vectors[own], machine.vectors[other]]).T)
    coefs = np.concatenate([machine.coefs[own, second - 1], machine.coefs[other, first]])
    shape, sums = shape_of(settings), np.empty(len(points))
    for rows in blocks(len(points), max(1, _INTERRUPTIBLE_STEPS // max(1, columns.size))):
        weigh_vectors(columns, coefs, shape, points[rows], np.empty(len(coefs)), sums[rows])
    return sums - machine.rho[pair]


def _by_products(settings: Settings, machine: Machine, points: np.ndarray) -> np.ndarray:
    values = np.empty((len(points), len(machine.rho)))
    vectors, groups, size = machine.vectors, machine.groups, len(machine.labels)
    firsts, seconds = np.array(machine.pairs, np.intp).reshape(-1, 2).T
    kernel = _Kernel(settings, vectors)
    # A linear kernel's sum over the vectors can be taken before the product.
    slopes = (
        [vectors[group].T @ machine.coefs[group] for group in groups]
        if settings.kernel == "linear"
        else []
    )

    def fill(rows: slice) -> None:
        with np.errstate(all="ignore"):
            if slopes:
                sums = points[rows] @ np.array(slopes)
            else:
                similarities = kernel(points[rows])
                sums = np.array([similarities[:, group] @ machine.coefs[group] for group in groups])
            # A vector's coefficients are those against the other classes, in their order.
            totals = (
                (sums[firsts, :, seconds - 1] + sums[seconds, :, firsts]).T if size else sums[0]
            )
            values[rows] = totals - machine.rho

    width = max(size * size, points.shape[1] if slopes else len(vectors), 1)
    parts = blocks(len(points), max(16, _BLOCK_VALUES // width))
    blas_map(fill, parts, len(points) * width // 8)
    return values


class _Kernel:
    def __init__(self, settings: Settings, vectors: np.ndarray) -> None:
        self.settings, self.is_radial = settings, settings.kernel == "radial"
        # Squared distances come from products, which keep their digits only near the origin.
        self.origin = vectors.mean(axis=0) if self.is_radial and len(vectors) else 0.0
        with np.errstate(all="ignore"):
            moved = vectors - self.origin
            self.factors = moved.T * (settings.gamma * (1 + self.is_radial))
            self.squares = settings.gamma * np.einsum("ij,ij->i", moved, moved)

    def __call__(self, points: np.ndarray) -> np.ndarray:
        settings, moved = self.settings, points - self.origin
        values = moved @ self.factors
        if self.is_radial:
            values -= self.squares
            values -= settings.gamma * np.einsum("ij,ij->i", moved, moved)[:, None]
            return np.exp(values, out=values)
        values += settings.coef0
        if settings.kernel == "sigmoid":
            return np.tanh(values, out=values)
        return np.power(values, settings.degree, out=values)


def voted(machine: Machine, values: np.ndarray) -> np.ndarray:
    """The level with the most wins against the others. A tie goes to the class seen first."""
    wins = np.zeros((len(machine.labels), len(values)), np.int32)
    for (first, second), positive in zip(machine.pairs, (values > 0).T, strict=True):
        wins[first] += positive
        wins[second] += ~positive
    return machine.labels[wins.argmax(axis=0)]
