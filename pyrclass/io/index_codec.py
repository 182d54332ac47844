"""A pandas Index of any type as JSON and arrays: row labels, and the categories of factors."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from pyrclass.core.record import require
from pyrclass.io.array_store import ArrayStore
from pyrclass.io.label_codec import decode_label, encode_label, zone_name


def encode_index(index: pd.Index, arrays: ArrayStore) -> dict[str, Any]:
    kind, fields = _fields(index, arrays)
    return {"index": kind, "names": [encode_label(name) for name in index.names], **fields}


def _fields(index: pd.Index, arrays: ArrayStore) -> tuple[str, dict[str, Any]]:
    if isinstance(index, pd.RangeIndex):
        return "range", {"range": [index.start, index.stop, index.step]}
    if isinstance(index, pd.MultiIndex):
        levels = [encode_index(level, arrays) for level in index.levels]
        return "multi", {"levels": levels, "codes": [arrays.put(codes) for codes in index.codes]}
    if isinstance(index, pd.CategoricalIndex):
        fields = {"categories": encode_index(index.categories, arrays), "ordered": index.ordered}
        return "categorical", fields | {"codes": arrays.put(index.codes)}
    if isinstance(index, pd.IntervalIndex):
        ends = [encode_index(end, arrays) for end in (index.left, index.right)]
        return "interval", {"ends": ends, "closed": index.closed}
    if isinstance(index, pd.PeriodIndex):
        return "period", {"ticks": arrays.put(index.array.view("i8")), "freq": index.freqstr}
    if isinstance(index, pd.DatetimeIndex | pd.TimedeltaIndex):
        fields = {"ticks": arrays.put(index.array.view("i8")), "unit": index.unit}
        fields["regular"] = index.freq is not None
        if isinstance(index, pd.TimedeltaIndex):
            return "timedelta", fields
        return "datetime", fields | {"zone": zone_name(index.tz)}
    if isinstance(index.dtype, np.dtype) and index.dtype.kind in "biuf":
        return "numbers", {"values": arrays.put(index.to_numpy())}
    labels = [item if type(item) is str else encode_label(item) for item in index.tolist()]
    return "labels", {"labels": labels, "dtype": _dtype_name(index.dtype)}


def _dtype_name(dtype: Any) -> str:
    """Some Arrow types cannot be made from their names, and are read back as objects."""
    try:
        pd.api.types.pandas_dtype(str(dtype))
    except (TypeError, NotImplementedError):
        return "object"
    return str(dtype)


def decode_index(content: dict[str, Any], arrays: ArrayStore) -> pd.Index:
    return _unnamed(content, arrays).set_names([decode_label(name) for name in content["names"]])


def _unnamed(content: dict[str, Any], arrays: ArrayStore) -> pd.Index:
    match content["index"]:
        case "range":
            return pd.RangeIndex(*content["range"])
        case "multi":
            levels = [decode_index(level, arrays) for level in content["levels"]]
            return pd.MultiIndex(levels, [arrays.get(name) for name in content["codes"]])
        case "categorical":
            categories = decode_index(content["categories"], arrays)
            codes = arrays.get(content["codes"])
            return pd.Index(pd.Categorical.from_codes(codes, categories, content["ordered"]))
        case "interval":
            left, right = (decode_index(end, arrays) for end in content["ends"])
            return pd.IntervalIndex.from_arrays(left, right, content["closed"])
        case "period":
            return pd.PeriodIndex.from_ordinals(_ticks(content, arrays), freq=content["freq"])
        case "datetime" | "timedelta":
            return _times(content, _ticks(content, arrays))
        case "numbers":
            return pd.Index(arrays.get(content["values"]))
    labels = [item if type(item) is str else decode_label(item) for item in content["labels"]]
    dtype = pd.api.types.pandas_dtype(content["dtype"])
    # A numpy type of fixed width could be made to take any amount of memory.
    require(not isinstance(dtype, np.dtype) or dtype.itemsize <= 16, "a label type is unknown")
    return pd.Index(labels, dtype=dtype, tupleize_cols=False)


def _ticks(content: dict[str, Any], arrays: ArrayStore) -> np.ndarray:
    ticks = arrays.get(content["ticks"])
    require(ticks.dtype == np.int64 and ticks.ndim == 1, "the row labels are malformed")
    return ticks


def _times(content: dict[str, Any], ticks: np.ndarray) -> pd.Index:
    times = pd.Index(ticks.view(f"{content['index']}64[{content['unit']}]"))
    if content.get("zone"):
        times = times.tz_localize("UTC").tz_convert(content["zone"])
    return type(times)(times, freq="infer") if content["regular"] else times
