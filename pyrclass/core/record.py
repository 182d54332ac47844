"""What fitting produces, in the one form that both engines, printing and saving share."""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from pyrclass.core.errors import DataError

if TYPE_CHECKING:
    from pyrclass.core.design import Design


@dataclass(frozen=True, eq=False)
class Record:
    """The base of frozen dataclasses that can be saved without pickle.

    A field holds an array, a plain value, a pandas Index, another record, or a tuple of those.
    Arrays are made C-ordered and read-only, so that a kernel sees one signature.
    """

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if isinstance(value, np.ndarray):
                vars(self)[name] = read_only(np.asarray(value, order="C"))

    def __reduce__(self) -> tuple[Any, ...]:
        # Going through the constructor freezes the arrays again.
        return type(self), tuple(getattr(self, field.name) for field in dataclasses.fields(self))

    def check(self, design: Design) -> None:
        """Raise unless predicting and printing are safe. Run on all that comes from a file.

        Kernels do not check bounds, so every dtype, shape, link and index must be checked here.
        """
        raise NotImplementedError


def read_only(values: np.ndarray) -> np.ndarray:
    """A view that kernels see as they see the arrays of a record."""
    view = values.view()
    view.flags.writeable = False
    return view


def require(condition: object, what: str) -> None:
    if not condition:
        raise DataError(f"The model is inconsistent: {what}.")


def require_array(name: str, array: object, dtype: Any, *shape: int | None) -> None:
    """`None` in `shape` stands for any length."""
    require(
        isinstance(array, np.ndarray)
        and array.dtype == dtype
        and array.ndim == len(shape)
        and all(want in (None, have) for want, have in zip(shape, array.shape, strict=True)),
        f"{name} has the wrong type or shape",
    )


def require_within(name: str, array: np.ndarray, low: int, high: int) -> None:
    """Every element is from `low` to `high`, both included."""
    require(
        array.size == 0 or (low <= array.min() and array.max() <= high), f"{name} is out of range"
    )


def require_classes(classes: np.ndarray, counts: np.ndarray, design: Design) -> None:
    """`classes` are the rising positions of two or more levels, and `counts` their rows."""
    require_array("classes", classes, np.int64, None)
    require_within("classes", classes, 0, len(design.levels) - 1)
    require(len(classes) > 1 and (np.diff(classes) > 0).all(), "the classes are out of order")
    require_array("counts", counts, np.int64, len(classes))
    require_within("counts", counts, 1, 2**53)
