"""Refusing columns that are too large or too small for a model's arithmetic."""

from __future__ import annotations

import numpy as np

from pyrclass.core.errors import DataError, listing
from pyrclass.core.frame import ModelFrame

# A double holds sums of the squares of values between these.
SMALLEST, LARGEST = 1e-100, 1e100


def _is_ordinary(frame: ModelFrame, largest: float) -> bool:
    """One quick pass. If it succeeds, no value is missing or beyond `largest`."""
    with np.errstate(all="ignore"):
        return bool(np.einsum("ij,ij", frame.columns, frame.columns) < largest * largest)


def refuse_huge(frame: ModelFrame, model: str, largest: float = LARGEST) -> None:
    """Refuse predictors that are infinite, or beyond `largest` either way."""
    if _is_ordinary(frame, largest):
        return
    frame.refuse_infinite(model)

    def is_huge(values: np.ndarray) -> np.ndarray:
        return (values > largest) | (values < -largest)

    if is_huge(frame.columns).any():
        frame.refuse(is_huge, f"{model} cannot take values beyond {largest:g}", "Rescale them.")


def refuse_overflowing_cuts(frame: ModelFrame) -> None:
    """R's trees cut at half the sum of two neighbouring values. One huge value does no harm."""
    if not _is_ordinary(frame, LARGEST) and any(map(_has_overflowing_cut, frame.columns)):
        problem = "A cut between two huge values would overflow"
        frame.refuse(_has_overflowing_cut, problem, "Rescale them.")


@np.errstate(over="ignore")
def _has_overflowing_cut(values: np.ndarray) -> np.bool_:
    huge = values[np.abs(values) > LARGEST]
    distinct = np.unique(huge[np.isfinite(huge)])
    return np.isinf(distinct[1:] + distinct[:-1]).any()


def predictable_rows(frame: ModelFrame, model: str) -> ModelFrame:
    """The complete rows, as `frame` itself if all are. Huge values are refused."""
    if _is_ordinary(frame, LARGEST):
        return frame
    refuse_huge(frame, model)
    return frame if frame.is_finite else frame.take(np.flatnonzero(frame.complete()))


def refuse_out_of_scale(frame: ModelFrame, model: str) -> None:
    """For training rows without missing values, in which a whole column may be tiny, too."""
    refuse_huge(frame, model)
    sizes = np.maximum(frame.columns.max(axis=1), -frame.columns.min(axis=1))
    if len(tiny := np.flatnonzero((sizes > 0) & (sizes < SMALLEST))):
        owners = np.searchsorted(frame.design.starts, tiny, side="right") - 1
        names = listing(frame.design.names[position] for position in np.unique(owners))
        raise DataError(f"{model} cannot take {names}: all values are below {SMALLEST}. Rescale.")
