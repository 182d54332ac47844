"""The model frame: the rows and variables of one fit or prediction, as doubles."""

from __future__ import annotations

import functools
from dataclasses import dataclass, replace
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from pyrclass.core.columns import Column, as_factor, level_codes
from pyrclass.core.design import Design, Variable
from pyrclass.core.errors import DataError, listing, warn
from pyrclass.core.record import Record, require, require_array


@dataclass(frozen=True, eq=False)
class ModelFrame(Record):
    """A read-only copy of the data that a model needs.

    `columns` has one row for each variable (several for a matrix), holding numbers, 0 and 1, or
    level numbers from 1, with NaN for missing. `y` is coded in the same way. `positions` are the
    rows' places in the user's data, unless all are there in order, and `n_dropped` counts the rows
    lost to missing values.
    """

    design: Design
    index: pd.Index
    columns: np.ndarray
    y: np.ndarray | None = None
    weights: np.ndarray | None = None
    offset: np.ndarray | None = None
    positions: np.ndarray | None = None
    n_dropped: int = 0

    def __len__(self) -> int:
        return self.columns.shape[1]

    @functools.cached_property
    def codes(self) -> np.ndarray:
        """The class of each row as a read-only int64 position from 0, with -1 for missing."""
        assert self.y is not None
        codes = level_codes(self.y)
        codes.flags.writeable = False
        return codes

    @functools.cached_property
    def is_finite(self) -> bool:
        """Whether no predictor has a missing or infinite value."""
        with np.errstate(all="ignore"):
            return bool(np.isfinite(self.columns.sum()) or np.isfinite(self.columns).all())

    def complete(self) -> np.ndarray:
        """Which rows have no missing predictor."""
        return np.ones(len(self), bool) if self.is_finite else ~np.isnan(self.columns).any(axis=0)

    def spread(self, results: np.ndarray, missing: float) -> np.ndarray:
        """The results of the complete rows, in their places among all rows."""
        if len(results) == len(self):
            return results
        spread = np.full((len(self), *results.shape[1:]), missing)
        spread[self.complete()] = results
        return spread

    def values(self, position: int) -> np.ndarray:
        """The values of `design.variables[position]`."""
        start, end = self.design.starts[position : position + 2]
        is_matrix = self.design.variables[position].kind == "matrix"
        return self.columns[start:end] if is_matrix else self.columns[start]

    def refuse_infinite(self, model: str) -> None:
        if not self.is_finite and np.isinf(self.columns).any():
            self.refuse(np.isinf, f"{model} cannot take infinite values", "Drop or cap them.")

    def refuse(self, is_bad: Any, problem: str, remedy: str) -> NoReturn:
        """Raise, naming the predictors for which `is_bad` holds in some row."""
        names = [name for j, name in enumerate(self.design.names) if is_bad(self.values(j)).any()]
        raise DataError(f"{problem}, and there are some in {listing(names)}. {remedy}")

    def classes_present(self, model: str, *, quiet: bool = False) -> np.ndarray:
        """The positions of the classes that have rows, for a model that fits only those."""
        levels = np.array(self.design.levels, object)
        counts = np.bincount(self.codes, minlength=len(levels))
        classes = np.flatnonzero(counts)
        if len(classes) < 2:
            only = listing(levels[classes])
            raise DataError(f"{model} needs two classes, but all rows are {only}.")
        if not (quiet or counts.all()):
            warn(f"No row has the class {listing(levels[counts == 0])}, so it is never predicted.")
        return classes

    def take(self, rows: np.ndarray) -> ModelFrame:
        """The rows at the positions `rows`, with the same levels."""
        y, weights, offset = (
            None if part is None else part.take(rows, axis=-1)
            for part in (self.y, self.weights, self.offset)
        )
        positions = np.asarray(rows) if self.positions is None else self.positions[rows]
        columns = self.columns.take(rows, axis=1)
        index = self.index.take(rows)
        return ModelFrame(
            self.design, index, columns, y, weights, offset, positions, self.n_dropped
        )

    def with_response(self, column: Column) -> ModelFrame:
        assert self.design.response is not None
        response = Variable.of(self.design.response.node, column)
        return replace(self, design=replace(self.design, response=response), y=column.values)

    def with_classes(self, drop_unused: bool = False) -> ModelFrame:
        """This frame with its response made a factor, as by R's `as.factor`."""
        assert self.design.response is not None and self.y is not None
        if self.design.response.is_factor and not drop_unused:
            return self
        column = as_factor(self.design.response.column(self.y))
        return self.with_response(column.without_unused_levels() if drop_unused else column)

    def to_pandas(self) -> pd.DataFrame:
        """The response and the variables, under their names in the formula."""
        parts = [(variable, self.values(j)) for j, variable in enumerate(self.design.variables)]
        if self.design.response is not None and self.y is not None:
            parts.insert(0, (self.design.response, self.y))
        columns: dict[str, Any] = {}
        for variable, values in parts:
            if variable.kind == "matrix":
                columns |= zip(
                    (variable.name + end for end in variable.levels), values, strict=True
                )
            else:
                columns[variable.name] = pandas_values(variable, values)
        return pd.DataFrame(columns, index=self.index)

    def check(self, design: Design) -> None:
        require(isinstance(self.index, pd.Index), "the row labels are malformed")
        n = len(self.index)
        require_array("the training data", self.columns, np.float64, design.starts[-1], n)
        for name, part in (("weights", self.weights), ("offset", self.offset)):
            if part is not None:
                require_array(name, part, np.float64, n)
        if self.positions is not None:
            require_array("positions", self.positions, np.int64, n)
        for position, variable in enumerate(design.variables):
            _check_values(variable, self.values(position))
        require((self.y is None) == (design.response is None), "the response is absent")
        if design.response is not None and self.y is not None:
            width = [design.response.width] if design.response.kind == "matrix" else []
            require_array("the response", self.y, np.float64, *width, n)
            _check_values(design.response, self.y)


def pandas_values(variable: Variable, values: np.ndarray) -> Any:
    if variable.is_factor:
        return variable.categorical(level_codes(values))
    if variable.kind == "logical":
        return pd.array(values, dtype="boolean")
    if variable.unit in ("date", "time"):
        return pd.to_datetime(values, unit="D" if variable.unit == "date" else "s").array
    return pd.to_timedelta(values, unit="s").array if variable.unit == "duration" else values


def _check_values(variable: Variable, values: np.ndarray) -> None:
    if variable.is_factor or variable.kind == "logical":
        allowed = np.arange(1, len(variable.levels) + 1) if variable.is_factor else [0, 1]
        valid = np.isnan(values) | np.isin(values, allowed)
        require(valid.all(), f"{variable.name!r} has values that are not its levels")
