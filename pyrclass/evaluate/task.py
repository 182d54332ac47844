"""The data of one resampling run, checked once for all its folds and models."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pyrclass.core.columns import Column
from pyrclass.core.design import Design
from pyrclass.core.formula.syntax import names_in
from pyrclass.core.frame import ModelFrame
from pyrclass.core.training_frame import model_frame
from pyrclass.evaluate.inputs import Classes
from pyrclass.evaluate.measures import default_metrics


@dataclass(frozen=True)
class Task:
    """`y` holds class positions, with -1 for missing, or else numbers.

    `columns` are those that the right of the formula names, even to remove them, and `complete`
    marks the rows without a gap there. `constant` names the variables that never vary, and `plain`
    says that all are finite numbers.
    """

    formula: str
    data: pd.DataFrame
    design: Design
    y: np.ndarray
    columns: tuple[str, ...]
    complete: np.ndarray
    constant: frozenset[str]
    plain: bool
    engine: str
    categories: pd.Index | None = None
    positive: int | None = None
    costs: np.ndarray | None = None
    groups: np.ndarray | None = None

    @property
    def classes(self) -> Classes:
        assert self.categories is not None
        return Classes(self.y, self.categories)

    @property
    def size(self) -> int:
        return 0 if self.categories is None else len(self.categories)

    @property
    def positive_class(self) -> Any:
        return None if self.positive is None else self.classes.categories.tolist()[self.positive]

    @property
    def default_metrics(self) -> tuple[str, ...]:
        return default_metrics(self.size > 0, self.costs is not None)

    @property
    def labelled_rows(self) -> np.ndarray:
        return np.flatnonzero(self.y >= 0 if self.size else ~np.isnan(self.y))

    @property
    def nominal(self) -> set[str]:
        """The columns that factors are made of, such as x in factor(x)."""
        factors = (variable for variable in self.design.variables if variable.is_factor)
        return {name for variable in factors for name in names_in(variable.node)}

    def response(self, rows: np.ndarray) -> Column:
        if self.categories is None:
            return Column("numeric", self.y[rows])
        return Column("factor", self.y[rows] + 1.0, tuple(self.classes.labels), self.categories)


def whole_frame(formula: str, data: pd.DataFrame) -> ModelFrame:
    return model_frame(formula, data, na_action="pass", allow_offset=True, allow_no_terms=True)


def constant_variables(frame: ModelFrame) -> frozenset[str]:
    varies = np.fmax.reduce(frame.columns, axis=1) > np.fmin.reduce(frame.columns, axis=1)
    starts = zip(frame.design.names, frame.design.starts, strict=False)
    return frozenset(name for name, start in starts if not varies[start])
