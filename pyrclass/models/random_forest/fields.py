"""The fields of R's object, as pandas objects."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from pyrclass.core.design import Design
from pyrclass.core.r_math import long_mean
from pyrclass.models.random_forest.record import ForestOutcome, classes_of


def tree_numbers(ntree: int) -> pd.Index:
    return pd.RangeIndex(1, ntree + 1, name="tree")


def class_index(design: Design) -> pd.Index:
    if design.response is None or design.response.categories is None:
        return pd.Index(classes_of(design))
    return design.response.categories.view()


def shares(votes: np.ndarray) -> np.ndarray:
    with np.errstate(invalid="ignore"):
        return votes / votes.sum(axis=1, keepdims=True)


class OutcomeFields:
    """The results for the out-of-bag rows or a test set. A field that R lacks is None."""

    def __init__(
        self, outcome: ForestOutcome, design: Design, training_index: pd.Index | None
    ) -> None:
        self._outcome, self._design, self._training_index = outcome, design, training_index

    def _response(self, values: np.ndarray | None) -> pd.Series | None:
        if values is None:
            return None
        label = self._design.classes if self._design.levels else self._design.numbers
        return label(values.copy(), self._outcome.index)

    @property
    def y(self) -> pd.Series | None:
        return self._response(self._outcome.y)

    @property
    def predicted(self) -> pd.Series | None:
        return self._response(self._outcome.predicted)

    @property
    def votes(self) -> pd.DataFrame | None:
        votes, index = self._outcome.votes, self._outcome.index
        return (
            None if votes is None else pd.DataFrame(shares(votes), index, class_index(self._design))
        )

    @property
    def err_rate(self) -> pd.DataFrame | None:
        errors = self._outcome.errors
        if errors is None or not self._design.levels:
            return None
        columns = ["OOB" if self._training_index is None else "Test", *class_index(self._design)]
        return pd.DataFrame(errors, tree_numbers(len(errors)), columns, copy=True)

    @property
    def confusion(self) -> pd.DataFrame | None:
        y, predicted, size = self._outcome.y, self._outcome.predicted, len(self._design.levels)
        if y is None or predicted is None or not size:
            return None
        cells = (y.astype(np.int64) * size + predicted)[predicted >= 0]
        counts = np.bincount(cells, minlength=size * size).reshape(size, size)
        table = pd.DataFrame(counts, class_index(self._design), list(class_index(self._design)))
        table.insert(size, "class.error", 1 - np.diag(shares(counts)), allow_duplicates=True)
        return table

    @property
    def mse(self) -> pd.Series | None:
        errors = self._outcome.errors
        if errors is None or self._design.levels:
            return None
        return pd.Series(errors[:, 0], tree_numbers(len(errors)), name="mse", copy=True)

    @property
    def rsq(self) -> pd.Series | None:
        mse, y = self.mse, self._outcome.y
        if mse is None or y is None:
            return None
        # For a test set too, R's factor (n - 1) / n counts the training rows.
        n = len(y if self._training_index is None else self._training_index)
        with np.errstate(all="ignore"):
            variance = ((y - long_mean(y)) ** 2).sum() / np.float64(len(y) - 1) * (n - 1) / n
        return (1 - mse / variance).rename("rsq")

    @property
    def proximity(self) -> pd.DataFrame | None:
        values, index = self._outcome.proximity, self._outcome.index
        columns = index if self._training_index is None else index.append(self._training_index)
        return None if values is None else pd.DataFrame(values, index, columns, copy=True)


def forwarded(name: str, doc: str) -> Any:
    """A property of the fit that is the out-of-bag rows' field of that name."""
    return property(lambda fit: getattr(fit.out_of_bag, name), doc=doc)
