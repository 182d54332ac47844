"""Finding the columns that earlier columns determine."""

from __future__ import annotations

import numpy as np

# Rounding in a cross-product is far below this, so a larger eigenvalue is real.
_CLEARLY_INDEPENDENT = 1e-10


def independent_columns(x: np.ndarray, tolerance: float) -> np.ndarray:
    """Which columns, the rows of `x`, keep `tolerance` of their norm beside earlier kept ones.

    That is the rule of R's `qr`. No value may be so large or small that its square is lost.
    """
    width, n = x.shape
    if width <= n:
        products = x @ x.T
        norms = np.sqrt(products.diagonal())
        if norms.all():
            smallest = np.linalg.eigvalsh(products / norms / norms[:, None])[0]
            if smallest > _CLEARLY_INDEPENDENT:
                return np.ones(width, bool)
        x = np.transpose(np.linalg.qr(x.T, mode="r"))
    kept, rank = np.zeros(width, bool), 0
    basis = np.empty((x.shape[1], x.shape[1]))
    for position, column in enumerate(x):
        rest = column - (basis[:rank] @ column) @ basis[:rank]
        # The second projection removes what rounding left of the first.
        rest -= (basis[:rank] @ rest) @ basis[:rank]
        size = np.linalg.norm(rest)
        if size > tolerance * np.linalg.norm(column):
            basis[rank], kept[position], rank = rest / size, True, rank + 1
            if rank == len(basis):
                break
    return kept
