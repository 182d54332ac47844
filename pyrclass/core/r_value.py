"""R's values in a neutral form, as both the bridge and the RDS reader produce them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from pyrclass.core.errors import DataError

NA_INTEGER = -(2**31)


@dataclass(frozen=True)
class RValue:
    """One R object.

    | `kind` | `data` |
    |---|---|
    | "double" | A float64 array; NA is NaN. |
    | "integer", "logical" | An int32 array; NA is `NA_INTEGER`. |
    | "character" | A list of `str`; NA is `None`. |
    | "list" | A list of `RValue`. |
    | "symbol" | Its name. |
    | "language" | A list of `RValue`, the function first. The bridge leaves it empty. |
    | "NULL", "other" | An empty list. Functions and environments are "other". |
    """

    kind: str
    data: Any = field(default_factory=list)
    attributes: Mapping[str, RValue] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.data)

    def attribute(self, name: str) -> RValue:
        return self.attributes.get(name, NULL)

    @property
    def is_null(self) -> bool:
        return self.kind == "NULL"

    @property
    def names(self) -> list[str]:
        return list(self.attribute("names").data)

    @property
    def classes(self) -> list[str]:
        return list(self.attribute("class").data)

    def dimnames(self, axis: int) -> list[str]:
        names = self.attribute("dimnames")
        return list(names.data[axis].data) if len(names) else []

    def get(self, name: str) -> RValue:
        """A list's component, or NULL if it has none of that name."""
        names = self.names
        return self.data[names.index(name)] if self.kind == "list" and name in names else NULL

    def __getitem__(self, name: str) -> RValue:
        component = self.get(name)
        if component.is_null:
            raise DataError(f"The R object has no component {name!r}.")
        return component

    def _shaped(self, values: np.ndarray) -> np.ndarray:
        dim = self.attribute("dim")
        return np.array(values.reshape(dim.data, order="F") if len(dim) else values, order="C")

    def floats(self) -> np.ndarray:
        """A new float64 array in R's shape, with NaN for NA."""
        values = np.asarray(self.data, np.float64)
        if self.kind != "double":
            values = np.where(values == NA_INTEGER, np.nan, values)
        return self._shaped(values)

    def ints(self) -> np.ndarray:
        """A new int64 array in R's shape, with `NA_INTEGER` for NA."""
        values = np.asarray(self.data)
        if self.kind == "double":
            values = np.where(np.isfinite(values), values, NA_INTEGER)
        return self._shaped(values.astype(np.int64))

    def codes(self) -> np.ndarray:
        """A factor's level numbers counted from 0, with -1 for NA."""
        return np.maximum(self.ints() - 1, -1)

    def strings(self) -> list[str]:
        """A character vector's texts, or a factor's labels."""
        if "levels" not in self.attributes:
            return list(self.data)
        levels: list[Any] = [*self.attributes["levels"].data, None]
        return [levels[code] for code in self.codes()]

    def scalar(self) -> Any:
        """The first element as a Python value."""
        first = self.data[0]
        if self.kind == "logical":
            return bool(first)
        return first.item() if isinstance(first, np.generic) else first


NULL = RValue("NULL")
