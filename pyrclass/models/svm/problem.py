"""The checked arguments and rows of a support vector machine."""

from __future__ import annotations

import functools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pyrclass.core.arguments import flag, one_of, per_level
from pyrclass.core.errors import ArgumentError, DataError, listing, warn
from pyrclass.core.frame import ModelFrame
from pyrclass.core.levels import level_label
from pyrclass.core.magnitudes import LARGEST, SMALLEST, refuse_out_of_scale
from pyrclass.core.memory import require_memory
from pyrclass.core.model_matrix import column_terms, model_matrix
from pyrclass.core.training_frame import model_frame
from pyrclass.models.svm.record import TYPES, Settings, matrix_names

# libsvm keeps kernel values in single precision.
_LARGEST_KERNEL = 1e38


@dataclass(frozen=True)
class Problem:
    """`scaled_terms` has a flag for each term, and `weights` multiplies the cost by level."""

    frame: ModelFrame
    settings: Settings
    scaled_terms: np.ndarray
    weights: np.ndarray
    tolerance: float
    shrinking: bool
    cachesize: float
    probability: bool
    cross: int

    @functools.cached_property
    def x(self) -> np.ndarray:
        return model_matrix(self.frame, intercept=False)

    @functools.cached_property
    def scaled(self) -> np.ndarray:
        """Which columns are scaled. As in R, one constant among them means that none is."""
        wanted = self.scaled_terms[column_terms(self.frame.design, intercept=False)]
        low, high = self._limits
        if len(flat := np.flatnonzero(wanted & (low == high))):
            names = matrix_names(self.frame.design)
            warn(
                f"{listing(names[j] for j in flat)} is constant, so no column is scaled, as in R. "
                "Drop it from the formula to have the others scaled."
            )
        return wanted & (not len(flat))

    @functools.cached_property
    def _limits(self) -> tuple[np.ndarray, np.ndarray]:
        return self.x.min(axis=1), self.x.max(axis=1)

    def check(self) -> None:
        self._check_sizes()
        if self.settings.classifies:
            self._check_classes()
        else:
            self._check_response()

    def _check_sizes(self) -> None:
        settings, (low, high) = self.settings, self._limits
        sizes = np.maximum(high, -low)
        # The square of a standardised value is 1 on average.
        squares = np.where(self.scaled, 1, np.minimum(sizes, LARGEST) ** 2)
        with np.errstate(over="ignore"):
            largest = squares.sum() if settings.kernel == "linear" else 1.0
            if settings.kernel == "polynomial":
                largest = (settings.gamma * squares.sum() + abs(settings.coef0)) ** settings.degree
        if largest > _LARGEST_KERNEL or sizes.max() > LARGEST:
            name = matrix_names(self.frame.design)[int((sizes * ~self.scaled).argmax())]
            raise DataError(
                f"The {settings.kernel} kernel would overflow. Scale the columns, such as "
                f"{name!r}, or lower gamma or degree."
            )

    def _check_classes(self) -> None:
        counts, levels = np.bincount(self.frame.codes), self.frame.design.levels
        present = self.frame.classes_present("svm", quiet=True)
        pairs = len(present) * (len(present) - 1) // 2
        size = 8 * (2 * len(present) * len(self.frame) + 40 * pairs)
        require_memory(size, "A machine for each pair of classes", "Use fewer classes.")
        rare, common = present[counts[present].argmin()], counts.argmax()
        limit = 2 * counts[rare] / (counts[rare] + counts[common])
        if self.settings.type == "nu-classification" and self.settings.nu > limit:
            raise ArgumentError(
                f"nu must be at most {limit:.4g}, since the class {levels[rare]!r} has "
                f"{counts[rare]} rows and {levels[common]!r} has {counts[common]}."
            )

    def _check_response(self) -> None:
        y, response = self.frame.y, self.frame.design.response
        assert y is not None and response is not None
        size = np.abs(y).max()
        if not size <= LARGEST or 0 < size < SMALLEST:
            raise DataError(
                f"The response {response.name!r} is infinite, huge or tiny. Rescale it."
            )
        if y.min() == y.max():
            raise DataError(f"The response {response.name!r} is constant.")


def read_frame(
    formula: str, data: Any, type: str | None, subset: Any, na_action: str
) -> tuple[ModelFrame, str]:
    """The frame and the type, which by default follows the response."""
    na_action = one_of("na_action", na_action, ("omit", "fail"))
    frame = model_frame(formula, data, subset=subset, na_action=na_action)
    refuse_out_of_scale(frame, "svm")
    assert frame.design.response is not None
    is_numeric = frame.design.response.kind == "numeric"
    default = "eps-regression" if is_numeric else "C-classification"
    type = default if type is None else one_of("type", type, TYPES)
    if type.endswith("classification"):
        return frame.with_classes(), type
    if not is_numeric:
        raise DataError(
            f"{type} needs a numeric response, and {frame.design.response.name!r} is not."
        )
    return frame, type


def read_scale(scale: Any, frame: ModelFrame) -> np.ndarray:
    """R never scales the columns of a factor or a logical, but does scale their interactions."""
    design = frame.design
    numeric = [variable.kind in ("numeric", "matrix") for variable in design.variables]
    scalable = np.array([len(term) > 1 or numeric[term[0]] for term in design.terms])
    if not pd.api.types.is_list_like(scale):
        return scalable & flag("scale", scale)
    labels = [":".join(design.names[j] for j in term) for term in design.terms]
    return scalable & np.isin(
        labels, [one_of("scale", level_label(name), labels) for name in scale]
    )


def read_weights(class_weights: Any, frame: ModelFrame) -> np.ndarray:
    levels = frame.design.levels
    if class_weights is None:
        return np.ones(len(levels))
    if not levels:
        raise ArgumentError("class_weights need a classification.")
    if isinstance(class_weights, str):
        one_of("class_weights", class_weights, ["inverse"])
        return 1 / np.maximum(np.bincount(frame.codes, minlength=len(levels)), 1)
    if isinstance(class_weights, Mapping):
        given = {level_label(label): weight for label, weight in class_weights.items()}
        class_weights = dict.fromkeys(levels, 1) | given
    weights = per_level("class_weights", class_weights, levels)
    if (weights[np.unique(frame.codes)] <= 0).any():
        raise ArgumentError("class_weights must be above 0.")
    return weights
