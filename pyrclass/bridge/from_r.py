"""R objects as `RValue`s, which own their memory. The caller holds R's lock."""

from __future__ import annotations

from typing import Any

import numpy as np

from pyrclass.core.r_value import NULL, RValue

_NUMBERS = {
    "REALSXP": ("double", np.float64),
    "INTSXP": ("integer", np.int32),
    "LGLSXP": ("logical", np.int32),
}


def from_r(value: Any) -> RValue:
    kind = value.typeof.name
    if kind == "NILSXP":
        return NULL
    data: Any
    if kind in _NUMBERS:
        kind, dtype = _NUMBERS[kind]
        # rpy2's memoryview has the wrong strides for a matrix, but its array interface is right.
        data = np.asarray(value).flatten("F") if len(value) else np.empty(0, dtype)
        if kind == "double":
            # R's NA is a signalling NaN, about which numpy would warn at every use.
            data[np.isnan(data)] = np.nan
    elif kind == "STRSXP":
        kind, data = "character", [text if isinstance(text, str) else None for text in value]
    elif kind == "VECSXP":
        kind, data = "list", [from_r(item) for item in value]
    else:
        return RValue("language" if kind == "LANGSXP" else "other")
    return RValue(kind, data, {name: from_r(value.do_slot(name)) for name in value.list_attrs()})
