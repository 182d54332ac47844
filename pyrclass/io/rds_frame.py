"""R's data frame as a pandas one."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from pyrclass.core.errors import DataError
from pyrclass.core.r_value import NA_INTEGER, RValue

_SECONDS = {"secs": 1, "mins": 60, "hours": 3600, "days": 86400, "weeks": 604800}


def frame_from_r(value: RValue) -> pd.DataFrame:
    columns = [_column(name, part) for name, part in zip(value.names, value.data, strict=True)]
    index = _row_labels(value.attribute("row.names"))
    if any(len(column) != len(index) for column in columns):
        raise DataError("Its columns differ in length.")
    frame = pd.DataFrame(dict(enumerate(columns)), index)
    return frame.set_axis(value.names, axis="columns")


def _row_labels(names: RValue) -> pd.Index:
    if names.kind == "character":
        return pd.Index(names.data)
    # R stores the labels 1 to n as NA and n.
    if len(names) == 2 and names.data[0] == NA_INTEGER:
        return pd.RangeIndex(1, abs(int(names.data[1])) + 1)
    return pd.Index(names.ints())


def _column(name: str, value: RValue) -> Any:
    classes = value.classes
    # A matrix of one column is what `scale` returns.
    is_wide = any(size != 1 for size in value.attribute("dim").data[1:])
    if is_wide or value.kind not in ("double", "integer", "logical", "character"):
        raise DataError(
            f"Column {name!r} is a matrix, a list or another type that has no place in a "
            "DataFrame. In R, drop it or split it into plain columns."
        )
    if value.kind == "character":
        return pd.Series(value.data).array
    if "factor" in classes:
        return _factor(value)
    if "integer64" in classes:
        raise DataError(f"Column {name!r} is an integer64. In R, convert it with as.numeric().")
    numbers = value.floats().ravel()
    if "Date" in classes:
        # Dates, unlike timestamps, enter a model as days, as they do in R.
        return pd.to_datetime(np.floor(numbers), unit="D").date
    if "POSIXct" in classes:
        zone = next(iter(value.attribute("tzone").data), "") or "UTC"
        return pd.to_datetime(numbers, unit="s", utc=True).round("us").tz_convert(zone).array
    if "difftime" in classes:
        return pd.to_timedelta(numbers * _SECONDS[value.attribute("units").scalar()], "s").array
    has_gaps = np.isnan(numbers).any()
    if value.kind == "logical":
        return pd.array(numbers, dtype="boolean") if has_gaps else numbers.astype(bool)
    return numbers if has_gaps or value.kind == "double" else numbers.astype(np.int64)


def _factor(value: RValue) -> pd.Categorical:
    """pandas has no NA level, so the rows of one become missing."""
    places, labels = pd.factorize(np.array(value.attribute("levels").data, object))
    codes = np.append(places, -1)[value.codes().ravel()]
    return pd.Categorical.from_codes(codes, labels.tolist(), "ordered" in value.classes)
