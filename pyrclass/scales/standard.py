"""R's `scale`, to the last bit, since that decides ties in distance and a solver's path."""

from __future__ import annotations

import numpy as np

from pyrclass.core.threads import blocks

_BLOCK_VALUES = 1 << 16


def centres_and_spreads(x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean and the standard deviation of each row of `x`, from extended running sums."""
    centres, spreads, n = np.empty(len(x)), np.empty(len(x)), x.shape[1]
    for part in blocks(len(x), max(1, _BLOCK_VALUES // n)):
        centres[part] = np.cumsum(x[part], axis=1, dtype=np.longdouble)[:, -1] / n
        squares = (x[part] - centres[part, None]) ** 2
        spreads[part] = np.cumsum(squares, axis=1, dtype=np.longdouble)[:, -1]
    return centres, np.sqrt(spreads / max(1, n - 1))


def standardised(x: np.ndarray, centres: np.ndarray, spreads: np.ndarray) -> np.ndarray:
    """A new C array with a row for each observation, from `x` with a column for each."""
    points = np.empty(x.shape[::-1])
    with np.errstate(over="ignore"):
        for rows in blocks(len(points), max(64, _BLOCK_VALUES // len(x))):
            points[rows] = ((x[:, rows] - centres[:, None]) / spreads[:, None]).T
    return points
