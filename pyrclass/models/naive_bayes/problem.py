"""The checked training rows of a naive Bayes classifier."""

from __future__ import annotations

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np

from pyrclass.core.arguments import one_of
from pyrclass.core.defects import keeps_defects
from pyrclass.core.errors import DataError, listing
from pyrclass.core.frame import ModelFrame
from pyrclass.core.magnitudes import refuse_huge
from pyrclass.core.memory import require_memory
from pyrclass.core.training_frame import model_frame
from pyrclass.models.naive_bayes.record import Layout, NaiveBayesRecord


@dataclass(frozen=True)
class Problem:
    """`classes` are the positions of the levels that have rows."""

    frame: ModelFrame
    classes: np.ndarray
    layout: Layout
    laplace: float
    r_defects: str | None

    @functools.cached_property
    def present(self) -> ModelFrame:
        """The frame without the classes that have no rows, for which R would give NA throughout."""
        return self.frame.with_classes(len(self.classes) < len(self.frame.design.levels))

    @property
    def smoothed_text(self) -> list[int]:
        """The predictors whose smoothing R gets wrong."""
        variables = self.frame.design.variables
        return [j for j in self.layout.tabled if self.laplace and variables[j].unit == "text"]

    @property
    def without_levels(self) -> list[int]:
        """The predictors that are to be smoothed as R smooths text."""
        return self.smoothed_text if keeps_defects(self.r_defects) else []

    def check_size(self) -> None:
        cells = len(self.classes) * int(np.maximum(self.layout.widths, 2).sum())
        require_memory(3 * 8 * cells, "The tables", "Drop any identifier from the formula.")


def read_frame(formula: str, data: Any, subset: Any, na_action: str) -> ModelFrame:
    na_action = one_of("na_action", na_action, ("pass", "omit", "fail"))
    frame = model_frame(formula, data, subset=subset, na_action=na_action)
    frame.design.require_plain_terms("naive_bayes")
    frame = labelled_rows(frame.with_classes())
    if not len(frame):
        raise DataError("No rows are left, because the response is missing in all.")
    check_values(frame)
    return frame


def labelled_rows(frame: ModelFrame) -> ModelFrame:
    known = frame.codes >= 0
    return frame if known.all() else frame.take(np.flatnonzero(known))


def check_values(frame: ModelFrame) -> None:
    refuse_huge(frame, "naive_bayes")
    if empty := [v.name for v in frame.design.variables if v.is_factor and not v.levels]:
        raise DataError(f"There are no values in {listing(empty)}. Drop it from the formula.")


def check_estimates(record: NaiveBayesRecord, labels: list[str], names: list[str]) -> None:
    """One estimate that is missing would make all of R's probabilities NA."""
    for position, group in np.argwhere(~np.isfinite(record.sds.T))[:1]:
        name, label = names[record.layout.normal[position]], labels[group]
        raise DataError(
            f"{name!r} has under two values in the class {label!r}, too few for a standard "
            "deviation. Drop the column or the class, or pass bins."
        )
    for position, columns in record.layout.tabled.items():
        for group in np.flatnonzero(~np.isfinite(record.tables[:, columns.start]))[:1]:
            raise DataError(
                f"{names[position]!r} has no value in the class {labels[group]!r}. Drop the "
                "column or the class, or pass a laplace above 0."
            )
