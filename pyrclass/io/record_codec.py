"""Records as JSON and arrays. Reading follows the fields' annotations.

So a file can only ever produce the record classes that its model's record is declared to hold,
and no name in it is imported or looked up anywhere else.
"""

from __future__ import annotations

import dataclasses
import functools
import types
import typing
from typing import Any

import numpy as np
import pandas as pd

from pyrclass.core.design import Design
from pyrclass.core.errors import DataError
from pyrclass.core.record import Record
from pyrclass.io.array_store import ArrayStore
from pyrclass.io.index_codec import decode_index, encode_index
from pyrclass.io.label_codec import decode_label, encode_label

# The training rows refer to the fit's own design, which is stored once.
_THE_DESIGN = {"same": "design"}


class RecordCodec:
    def __init__(self, arrays: ArrayStore) -> None:
        self._arrays = arrays
        self.design: Design | None = None

    def encode(self, value: Any) -> Any:
        if isinstance(value, Record):
            if value is self.design:
                return _THE_DESIGN
            names = (field.name for field in dataclasses.fields(value))
            fields = {name: self.encode(getattr(value, name)) for name in names}
            return {"record": type(value).__name__, "fields": fields}
        if isinstance(value, np.ndarray):
            return {"array": self._arrays.put(value)}
        if isinstance(value, pd.Index):
            return encode_index(value, self._arrays)
        if isinstance(value, tuple):
            return [self.encode(item) for item in value]
        return encode_label(value)

    def decode(self, content: Any, annotation: Any, name: str) -> Any:
        """The value of the field `name`, which must be of the type `annotation`."""
        for kind in _alternatives(annotation):
            if isinstance(content, list):
                if typing.get_origin(kind) is tuple:
                    return self._tuple(content, typing.get_args(kind), name)
            elif isinstance(content, dict) and "float" not in content:
                if (value := self._object(content, kind)) is not None:
                    return value
            else:
                value = decode_label(content)
                if type(value) is kind or (kind is float and type(value) is int):
                    return value
        raise DataError(f"It is damaged: {name} has the wrong type.")

    def _tuple(self, content: list[Any], kinds: tuple[Any, ...], name: str) -> tuple[Any, ...]:
        if kinds[-1] is Ellipsis:
            kinds = kinds[:1] * len(content)
        return tuple(self.decode(*pair, name) for pair in zip(content, kinds, strict=True))

    def _object(self, content: dict[str, Any], kind: Any) -> Any:
        if kind is np.ndarray and "array" in content:
            return self._arrays.get(content["array"])
        if kind is pd.Index and "index" in content:
            return decode_index(content, self._arrays)
        if kind is Design and content == _THE_DESIGN:
            return self.design
        if content.get("record") == kind.__name__ and issubclass(kind, Record):
            return self._record(content["fields"], kind)
        return None

    def _record(self, fields: dict[str, Any], kind: Any) -> Record:
        annotations = _annotations(kind)
        return kind(**{name: self.decode(fields[name], annotations[name], name) for name in fields})


@functools.cache
def _annotations(kind: type[Record]) -> dict[str, Any]:
    hints = typing.get_type_hints(kind)
    return {field.name: hints[field.name] for field in dataclasses.fields(kind)}


@functools.cache
def _alternatives(annotation: Any) -> tuple[Any, ...]:
    is_union = typing.get_origin(annotation) in (types.UnionType, typing.Union)
    return typing.get_args(annotation) if is_union else (annotation,)
