"""The one value that stands for a column."""

from __future__ import annotations

import numpy as np


def typical(known: np.ndarray, kind: str) -> float:
    """The median of numbers, or else the first of the commonest values. NaN if there are none."""
    if not len(known):
        return np.nan
    if kind == "numeric":
        return float(np.median(known))
    return float(np.bincount(known.astype(np.int64)).argmax())
