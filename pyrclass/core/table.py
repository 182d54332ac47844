"""The user's data frame, read by column name and never changed."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from pyrclass.core.arguments import optional_module, suggestion
from pyrclass.core.columns import Column, plain_column, read_column
from pyrclass.core.errors import ArgumentError, DataError, listing
from pyrclass.core.levels import level_label
from pyrclass.core.record import read_only

# From so many neighbouring number columns and values on, one slice is quicker than each column.
_SHORTEST_RUN, _FEWEST_VALUES = 4, 200_000
# Reading a column takes as long as copying so many values.
_COLUMN_COST = 8000


def as_frame(data: Any, argument: str = "data") -> pd.DataFrame:
    """`data` as a pandas frame. It may be a Polars or Arrow table, or a dict of columns."""
    if isinstance(data, pd.DataFrame):
        return data
    if hasattr(data, "__arrow_c_stream__") and not isinstance(data, pd.Series):
        optional_module("pyarrow", "arrow", "A Polars or Arrow table")
        if hasattr(data, "to_pandas") and isinstance(frame := data.to_pandas(), pd.DataFrame):
            return frame
    if isinstance(data, Mapping):
        try:
            return pd.DataFrame(dict(data))
        except ValueError as problem:
            raise DataError(f"{argument} does not make a table: {problem}.") from None
    hint = " For one row, use data.loc[[label]]." if isinstance(data, pd.Series) else ""
    raise DataError(f"{argument} must be a DataFrame, not a {type(data).__name__}.{hint}")


def column_name(label: Any) -> str:
    """The name by which a formula knows a column. The parts of a tuple are joined by dots."""
    if isinstance(label, tuple):
        return ".".join(filter(None, map(level_label, label)))
    return level_label(label)


class Table:
    def __init__(self, data: Any) -> None:
        self.frame = as_frame(data)
        labels = self.frame.columns.tolist()
        self.names = tuple(name if type(name) is str else column_name(name) for name in labels)
        self._positions = dict(zip(self.names, range(len(labels)), strict=True))
        # Columns that have been brought to the levels of a fit, by name.
        self.recoded: dict[str, Column] = {}
        self._unique = len(self._positions) == len(labels)

    def __len__(self) -> int:
        return len(self.frame)

    def __contains__(self, name: str) -> bool:
        return name in self._positions

    def position(self, name: str) -> int:
        if name not in self._positions:
            hint = suggestion(name, self.names) or f" They have {listing(self.names)}."
            raise DataError(f"The data have no column {name!r}.{hint}")
        if not self._unique and self.names.count(name) > 1:
            raise DataError(f"The data have several columns named {name!r}. Rename or drop one.")
        return self._positions[name]

    def series(self, name: str) -> pd.Series:
        return self.frame.iloc[:, self.position(name)]

    def column(self, name: str) -> Column:
        if name in self.recoded:
            return self.recoded[name]
        # pandas has no public way to a column but a Series, and those would double a small call.
        array = self.frame._get_column_array(self.position(name))
        # The view keeps the user's data from being written to.
        array = read_only(array) if isinstance(array, np.ndarray) else array
        return plain_column(array, array.dtype, name) or read_column(self.series(name), name)

    def number_runs(self, names: Sequence[str | None]) -> Iterator[tuple[int, np.ndarray]]:
        """Stretches of `names` that are neighbouring columns of plain numbers.

        Each comes as its start in `names` and its values, with one row for each column.
        """
        if (len(names) - names.count(None)) * (len(self) + _COLUMN_COST) < _FEWEST_VALUES:
            return
        plain = [isinstance(t, np.dtype) and t.kind in "fiu" for t in self.frame.dtypes.tolist()]
        positions = [-1 if name is None else self.position(name) for name in names]
        positions = [p if p >= 0 and plain[p] else -2 for p in positions]
        start = 0
        for end in range(1, len(names) + 1):
            if end == len(names) or positions[end] != positions[end - 1] + 1:
                if end - start >= _SHORTEST_RUN:
                    part = self.frame.iloc[:, positions[start] : positions[end - 1] + 1]
                    yield start, part.to_numpy(np.float64).T
                start = end

    def per_row(self, argument: str, values: Any) -> pd.Series:
        """One value for each row, from a column name, a sequence, or a Series matched by label."""
        if isinstance(values, str):
            return self.series(values)
        if isinstance(values, pd.Series) and not values.index.equals(self.frame.index):
            if not (values.index.is_unique and self.frame.index.isin(values.index).all()):
                raise ArgumentError(
                    f"The index of {argument} does not match that of the data. To pair them by "
                    f"position, pass {argument}.to_numpy()."
                )
            return values.reindex(self.frame.index)
        if np.ndim(values) != 1 or len(values) != len(self):
            raise ArgumentError(
                f"{argument} needs one value for each of {len(self)} rows, but has "
                f"{np.size(values)}."
            )
        return values if isinstance(values, pd.Series) else pd.Series(values, self.frame.index)
