"""Decision values and votes, from the record alone."""

from __future__ import annotations

import numpy as np

from pyrclass.core.threads import blas_map, blocks
from pyrclass.models.svm.record import Machine, Settings

_BLOCK_VALUES = 1 << 17


def decision_values(settings: Settings, machine: Machine, points: np.ndarray) -> np.ndarray:
    """A row for each of the scaled `points`, and a column for each pair of classes."""
    values = np.empty((len(points), len(machine.rho)))
    vectors, size = machine.vectors, len(machine.labels)
    ends = np.cumsum(machine.counts).tolist() or [len(vectors)]
    groups = [slice(start, end) for start, end in zip([0, *ends], ends, strict=False)]
    firsts, seconds = np.triu_indices(size, 1)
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
