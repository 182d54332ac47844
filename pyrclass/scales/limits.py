"""Refusing columns whose squares a double cannot hold."""

from __future__ import annotations

import numpy as np

from pyrclass.core.errors import DataError, listing
from pyrclass.core.frame import ModelFrame

SMALLEST, LARGEST = 1e-100, 1e100


def refuse_huge(frame: ModelFrame, model: str) -> None:
    """Infinite values are refused too."""
    with np.errstate(all="ignore"):
        if np.einsum("ij,ij", frame.columns, frame.columns) <= LARGEST**2:
            return
    frame.refuse_infinite(model)
    if _is_huge(frame.columns).any():
        frame.refuse(_is_huge, f"{model} cannot take values beyond {LARGEST}", "Rescale them.")


def _is_huge(values: np.ndarray) -> np.ndarray:
    return (values > LARGEST) | (values < -LARGEST)


def refuse_out_of_scale(frame: ModelFrame, model: str) -> None:
    """For training rows without missing values, in which a whole column may be tiny, too."""
    refuse_huge(frame, model)
    sizes = np.maximum(frame.columns.max(axis=1), -frame.columns.min(axis=1))
    if len(tiny := np.flatnonzero((sizes > 0) & (sizes < SMALLEST))):
        owners = np.searchsorted(frame.design.starts, tiny, side="right") - 1
        names = listing(frame.design.names[position] for position in np.unique(owners))
        raise DataError(f"{model} cannot take {names}: all values are below {SMALLEST}. Rescale.")
