"""Python values as R objects, by buffer copies. The caller holds R's lock."""

from __future__ import annotations

import functools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from pyrclass.bridge import neutral_names
from pyrclass.bridge.handle import Handle
from pyrclass.bridge.startup import EmbeddedR
from pyrclass.core.design import Variable
from pyrclass.core.errors import DataError
from pyrclass.core.frame import ModelFrame
from pyrclass.core.r_value import NA_INTEGER

# R tells NA from NaN by these bits, and tree's predict treats the two differently.
_NA_BITS = 0x7FF00000000007A2
_MOST_KEPT_STRINGS = 256


def to_r(r: EmbeddedR, value: Any) -> Any:
    """A dict becomes a named list, an array keeps its shape, and NaN becomes NA.

    A `ModelFrame` becomes `list(formula, data, weights)`, and a `Handle` its object.
    """
    if value is None:
        return r.rinterface.NULL
    if isinstance(value, Handle):
        return r.functions["kept"][value.key]
    if isinstance(value, ModelFrame):
        return _model_input(r, value)
    if isinstance(value, str):
        return strings(r, [value])
    if isinstance(value, Mapping):
        return named_list(r, list(value), [to_r(r, item) for item in value.values()])
    if isinstance(value, list | tuple):
        if all(isinstance(item, str) for item in value):
            return strings(r, value)
        return r.rinterface.ListSexpVector([to_r(r, item) for item in value])
    return _array(r, np.asarray(value))


def named_list(r: EmbeddedR, names: Sequence[str], items: list[Any]) -> Any:
    joined = r.rinterface.ListSexpVector(items)
    joined.do_slot_assign("names", strings(r, names))
    return joined


def strings(r: EmbeddedR, texts: Sequence[str]) -> Any:
    """A character vector that other calls may share, so it must get no attributes."""
    make = _kept_strings if len(texts) <= _MOST_KEPT_STRINGS else _new_strings
    return make(r.rinterface, tuple(texts))


def _new_strings(rinterface: Any, texts: tuple[str, ...]) -> Any:
    for text in texts:
        if "\0" in text or text.encode(errors="replace").decode() != text:
            raise DataError(f"R cannot hold the text {text!r}. Remove its invalid characters.")
    return rinterface.StrSexpVector(texts)


# Names and levels recur in every call, and making them anew would be a third of sending a frame.
_kept_strings = functools.lru_cache(maxsize=256)(_new_strings)


def _array(r: EmbeddedR, values: np.ndarray, has_gaps: bool = True) -> Any:
    flat = values.ravel(order="F")
    if values.dtype.kind == "f":
        flat = flat.astype(np.float64, copy=False)
        if has_gaps and (missing := np.isnan(flat)).any():
            flat = np.where(missing, _NA_BITS, flat.view(np.int64)).view(np.float64)
        kind = r.rinterface.FloatSexpVector
    else:
        flat = flat.astype(np.int32, copy=False)
        kind = r.rinterface.BoolSexpVector if values.dtype == bool else r.rinterface.IntSexpVector
    vector = kind.from_memoryview(flat.data)
    if values.ndim > 1:
        vector.do_slot_assign("dim", _array(r, np.array(values.shape)))
    return vector


def _column(r: EmbeddedR, variable: Variable, values: np.ndarray, has_gaps: bool) -> Any:
    if not variable.is_factor and variable.kind != "logical":
        return _array(r, values.T, has_gaps)
    codes = (np.fmax(values, NA_INTEGER) if has_gaps else values).astype(np.int32)
    if variable.kind == "logical":
        return r.rinterface.BoolSexpVector.from_memoryview(codes.data)
    factor = _array(r, codes)
    factor.do_slot_assign("levels", strings(r, variable.levels))
    classes = ["ordered", "factor"] if variable.kind == "ordered" else ["factor"]
    factor.rclass = strings(r, classes)
    return factor


def _model_input(r: EmbeddedR, frame: ModelFrame) -> Any:
    design = frame.design
    columns = {}
    if design.response is not None and frame.y is not None:
        columns[neutral_names.RESPONSE] = _column(r, design.response, frame.y, True)
    for position, name in enumerate(neutral_names.variable_names(design)):
        values = frame.values(position)
        columns[name] = _column(r, design.variables[position], values, not frame.is_finite)
    if frame.offset is not None:
        columns[neutral_names.OFFSET] = _array(r, frame.offset)
    return r.functions["model_input"](
        strings(r, [neutral_names.neutral_formula(design)]),
        named_list(r, list(columns), list(columns.values())),
        len(frame),
        to_r(r, frame.weights),
    )
