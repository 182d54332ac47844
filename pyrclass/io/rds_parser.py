"""R's serialisation format as `RValue`s. Functions and environments are passed over, never run.

The methods that read nested objects are generators: `yield` asks for another reader to be run and
gets its value, or hands a finished value straight back. That keeps Python's stack flat, since a
formula nests once for each of its terms.
"""

from __future__ import annotations

from collections.abc import Generator
from dataclasses import replace
from typing import Any, BinaryIO, TypeAlias

import numpy as np

from pyrclass.core.errors import DataError
from pyrclass.core.levels import level_label
from pyrclass.core.r_value import NA_INTEGER, NULL, RValue
from pyrclass.io.rds_stream import RdsStream

MAX_OBJECTS = 2_000_000
MAX_LIST_NESTING = 200
MAX_NESTING = 100_000

_Reader: TypeAlias = Generator[Any, Any, RValue]
_OTHER = RValue("other")

_SYMBOL, _PAIRS, _ENVIRONMENT, _CALL, _STRINGS, _BYTE_CODE = 1, 2, 4, 6, 16, 21
_POINTER, _WEAK_REFERENCE, _S4, _COMPACT, _NULL, _REFERENCE = 22, 23, 25, 238, 254, 255
_PRIMITIVES, _LISTS, _NAMED_ENVIRONMENTS = (7, 8), (19, 20), (247, 248, 249)
_CELLS = {_PAIRS: "list", _CALL: "language", 3: "other", 5: "other", 17: "other"}
_NUMBERS = {10: ("logical", ">i4"), 13: ("integer", ">i4"), 14: ("double", ">f8")}
_OPAQUE_WIDTHS = {15: 16, 24: 1}
# The global, base and empty environments and their like. 251 is an empty argument, as in x[1, ].
_MARKERS = {_NULL: NULL, 251: RValue("symbol", "")} | dict.fromkeys(
    (241, 242, 250, 252, 253), _OTHER
)
_HAS_ATTRIBUTES, _HAS_TAG = 1 << 9, 1 << 10
# Byte code has cells of its own, so that it can share parts of calls.
_SHARED_CELL, _SHARED_DEFINITION, _CELLS_WITH_ATTRIBUTES = 243, 244, (239, 240)


def parse_rds(file: BinaryIO) -> RValue:
    stream = RdsStream(file)
    pending: list[_Reader] = []
    value: Any = _Parser(stream).item()
    while pending or type(value) is not RValue:
        if type(value) is not RValue:
            pending.append(value)
            value = None
            if len(pending) > MAX_NESTING:
                raise DataError(f"Its objects are nested more than {MAX_NESTING:,} deep.")
        try:
            value = pending[-1].send(value)
        except StopIteration as done:
            pending.pop()
            value = done.value
    stream.finish()
    return value


def _by_name(pairs: RValue) -> dict[str, RValue]:
    return dict(zip(pairs.names, pairs.data, strict=True))


class _Parser:
    def __init__(self, stream: RdsStream) -> None:
        self._stream = stream
        self._references: list[RValue] = []
        self._objects = self._open_lists = 0

    def _expect_objects(self, count: int) -> None:
        if not 0 <= count <= MAX_OBJECTS - self._objects:
            raise DataError(f"It is damaged, or holds more than {MAX_OBJECTS:,} objects.")

    def _next_code(self) -> int:
        if self._objects == MAX_OBJECTS:
            self._expect_objects(1)
        self._objects += 1
        return self._stream.integer()

    def _remembered(self, value: RValue) -> RValue:
        self._references.append(value)
        return value

    def item(self, flags: int | None = None) -> RValue | _Reader:
        flags = self._next_code() if flags is None else flags
        code, stream = flags & 0xFF, self._stream
        if code in _MARKERS:
            return _MARKERS[code]
        if code == _REFERENCE:
            return self._references[(flags >> 8 or stream.integer()) - 1]
        if code == _SYMBOL:
            return self._remembered(RValue("symbol", stream.strings(1)[0] or ""))
        if code in _NAMED_ENVIRONMENTS:
            stream.integer()
            stream.strings(stream.integer())
            return self._remembered(_OTHER)
        if code == _ENVIRONMENT:
            self._remembered(_OTHER)
            stream.integer()
            return self._skip(4)
        if code in _CELLS:
            return self._cells(flags)
        return self._compact() if code == _COMPACT else self._with_attributes(flags)

    def _with_attributes(self, flags: int) -> _Reader:
        value = yield from self._content(flags & 0xFF)
        if flags & _HAS_ATTRIBUTES:
            return RValue(value.kind, value.data, _by_name((yield self.item())))
        return value

    def _skip(self, count: int) -> _Reader:
        for _ in range(count):
            yield self.item()
        return _OTHER

    def _content(self, code: int) -> _Reader:
        stream = self._stream
        if code in _NUMBERS:
            kind, dtype = _NUMBERS[code]
            return RValue(kind, stream.numbers(dtype, stream.length()))
        if code == _STRINGS:
            return RValue("character", stream.strings(stream.length()))
        if code in _LISTS:
            return (yield from self._list(stream.length()))
        if code in _OPAQUE_WIDTHS or code in _PRIMITIVES:
            stream.take(stream.length() * _OPAQUE_WIDTHS.get(code, 1))
        elif code in (_POINTER, _WEAK_REFERENCE):
            self._remembered(_OTHER)
            yield from self._skip(2 if code == _POINTER else 0)
        elif code == _BYTE_CODE:
            stream.integer()
            yield self._byte_code()
        elif code != _S4:
            raise DataError(f"It is damaged: R has no objects of type {code}.")
        return _OTHER

    def _list(self, length: int) -> _Reader:
        self._expect_objects(length)
        self._open_lists += 1
        if self._open_lists > MAX_LIST_NESTING:
            raise DataError(f"Its lists are nested more than {MAX_LIST_NESTING} deep.")
        items = []
        for _ in range(length):
            items.append((yield self.item()))
        self._open_lists -= 1
        return RValue("list", items)

    def _cells(self, flags: int) -> _Reader:
        """A chain of cells as one list, with their tags as its names."""
        kind, items, tags = _CELLS[flags & 0xFF], [], []
        attributes: dict[str, RValue] = {}
        while flags & 0xFF in _CELLS:
            if flags & _HAS_ATTRIBUTES:
                attributes = _by_name((yield self.item())) | attributes
            tag = (yield self.item()) if flags & _HAS_TAG else NULL
            tags.append(tag.data if tag.kind == "symbol" else "")
            items.append((yield self.item()))
            flags = self._next_code()
        # Only a function's body and the like end a chain with something other than NULL.
        yield self.item(flags)
        if any(tags):
            attributes["names"] = RValue("character", tags)
        return RValue(kind, [] if kind == "other" else items, attributes)

    def _compact(self) -> _Reader:
        """R keeps sequences, numbers as text and sorted vectors in forms of their own (ALTREP)."""
        form = (yield self.item()).data[0].data
        state, attributes = (yield self.item()), _by_name((yield self.item()))
        if form in ("compact_intseq", "compact_realseq"):
            length, first, step = state.data.tolist()
            self._stream.reserve(8 * int(length))
            values = np.arange(int(length)) * step + first
            if form == "compact_realseq":
                return RValue("double", values, attributes)
            return RValue("integer", values.astype(np.int32), attributes)
        if form == "deferred_string":
            self._stream.reserve(64 * len(state.data[0]))
            return RValue("character", _as_character(state.data[0]), attributes)
        wrapped = state.data[0] if form.startswith("wrap_") else _OTHER
        return replace(wrapped, attributes=attributes)

    def _byte_code(self) -> _Reader:
        yield self.item()
        for _ in range(self._stream.integer()):
            code = self._next_code()
            yield self._byte_code() if code == _BYTE_CODE else self._code_cells(code)
        return _OTHER

    def _code_cells(self, code: int) -> _Reader:
        while code in (_PAIRS, _CALL, _SHARED_DEFINITION, *_CELLS_WITH_ATTRIBUTES):
            if code == _SHARED_DEFINITION:
                self._stream.integer()
                code = self._stream.integer()
            yield from self._skip(2 if code in _CELLS_WITH_ATTRIBUTES else 1)
            yield self._code_cells(self._next_code())
            code = self._next_code()
        if code == _SHARED_CELL:
            self._stream.integer()
            return _OTHER
        return (yield self.item())


def _as_character(numbers: RValue) -> list[str | None]:
    if numbers.kind == "integer":
        return [None if item == NA_INTEGER else str(item) for item in numbers.data.tolist()]
    return [None if item != item else level_label(item) for item in numbers.data.tolist()]
