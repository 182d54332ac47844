"""The numbers and strings in an RDS file, within limits on their size."""

from __future__ import annotations

import bz2
import gzip
import io
import lzma
import struct
from typing import Any, BinaryIO

import numpy as np

from pyrclass.core.errors import DataError
from pyrclass.core.memory import require_memory
from pyrclass.io.files import MAX_BYTES

_OPENERS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZ": bz2.open, b"\xfd7": lzma.open}
_OTHER_FORMATS = {
    b"RD": "It is a workspace from save(). In R, load() it and use saveRDS() on the one object.",
    b"A\n": "It was saved with ascii = TRUE. Save it again with the defaults of saveRDS().",
    b"\x28\xb5": "It is compressed with zstd. Save it again with the defaults of saveRDS().",
    b"PK": "It is a zip archive. If pyrclass saved it, open it with load().",
}
_STRING = 9
_IS_LATIN_1, _IS_UTF_8 = 1 << 14, 1 << 15
_INTEGER, _STRING_HEAD = struct.Struct(">i"), struct.Struct(">ii")
# What a short string costs in Python, which is far more than it takes in the file.
_STRING_BYTES = 64
# The terms of a formula with 10,000 columns are 400 MB, nearly all zeros.
_ALWAYS_ALLOWED, _MOST_EXPANSION = 2**29, 200


class RdsStream:
    """Reads on demand, so that a file which expands enormously is refused before it has."""

    def __init__(self, file: BinaryIO) -> None:
        opener = _OPENERS.get(file.read(2))
        self._limit = min(MAX_BYTES, _ALWAYS_ALLOWED + _MOST_EXPANSION * file.seek(0, io.SEEK_END))
        file.seek(0)
        self._read = io.BufferedReader(opener(file), 2**16).read if opener else file.read
        self._left = self._limit
        mark = self._read(2)
        if mark != b"X\n":
            raise DataError(_OTHER_FORMATS.get(mark, "It is not a file from R's saveRDS()."))
        version, _, _ = self.numbers(">i4", 3)
        if version not in (2, 3):
            raise DataError(f"It has version {version} of R's format; 2 and 3 are supported.")
        self._encoding = self.take(self.integer()).decode("ascii") if version == 3 else "utf-8"

    def reserve(self, size: int) -> None:
        if size < 0:
            raise DataError("It is damaged: a length is negative.")
        self._left -= size
        if self._left < 0:
            raise DataError(
                f"It is damaged, or expands to over {self._limit:,} bytes, the limit for its size."
            )
        require_memory(2 * size, "One of its vectors", "The file may be damaged.")

    def take(self, size: int) -> bytes:
        self.reserve(size)
        return self._exactly(size)

    def _exactly(self, size: int) -> bytes:
        data = self._read(size)
        if len(data) < size:
            raise DataError("It ends too early, so it was probably not copied whole.")
        return data

    def integer(self) -> int:
        return _INTEGER.unpack(self._exactly(4))[0]

    def length(self) -> int:
        length = self.integer()
        return int.from_bytes(self._exactly(8), "big") if length == -1 else length

    def numbers(self, dtype: str, count: int) -> np.ndarray:
        stored = np.dtype(dtype)
        values = np.frombuffer(self.take(count * stored.itemsize), stored)
        values = values.astype(stored.newbyteorder("="))
        if stored.kind == "f":
            # R's NA is a signalling NaN, which would make numpy warn in later arithmetic.
            values[np.isnan(values)] = np.nan
        return values

    def strings(self, count: int) -> list[str | None]:
        self.reserve(count * _STRING_BYTES)
        return [self._string() for _ in range(count)]

    def _string(self) -> str | None:
        flags, size = _STRING_HEAD.unpack(self._exactly(8))
        if flags & 0xFF != _STRING:
            raise DataError("It is damaged: a string is malformed.")
        if size == -1:
            return None
        data = self._exactly(size) if 0 <= size < _STRING_BYTES else self.take(size)
        if data.isascii() or flags & _IS_UTF_8:
            return data.decode("utf-8", "backslashreplace")
        # R itself reads strings marked as Latin-1 as Windows-1252.
        return data.decode("cp1252" if flags & _IS_LATIN_1 else self._encoding, "backslashreplace")

    def finish(self) -> None:
        """Reading on makes the decompressor verify its checksum."""
        if self._read(1):
            raise DataError("It is damaged: more data follow the object.")
