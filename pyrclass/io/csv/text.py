"""A file's bytes as UTF-8 lines, and those lines as rows of cells."""

from __future__ import annotations

import csv
import io
import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import chardet
import clevercsv

from pyrclass.core.errors import DataError

SEPARATORS = (",", ";", "\t", "|")
# Among all encodings, a table with one or two accents is too little evidence to choose.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
_SAMPLE_LINES, _SAMPLE_BYTES = 40, 30_000


class Row(NamedTuple):
    """`line` and `last_line` count from 1, and differ if a quoted cell has line breaks."""

    line: int
    last_line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))

    @property
    def extent(self) -> int:
        """The number of cells up to the last one that is not empty."""
        return next((j for j in range(len(self.cells), 0, -1) if self.cells[j - 1]), 0)


@dataclass(frozen=True)
class Text:
    """`skipped` lines of the file come before `data`."""

    data: bytes
    sep: str = ","
    skipped: int = 0

    def _offset(self, line: int) -> int:
        return sum(map(len, itertools.islice(io.BytesIO(self.data), line - self.skipped)))

    def after(self, line: int) -> Text:
        return Text(self.data[self._offset(line) :], self.sep, line)

    def through(self, line: int) -> Text:
        return Text(self.data[: self._offset(line)], self.sep, self.skipped)

    def blocks(self, size: int) -> list[memoryview]:
        """Whole lines, about `size` bytes at a time."""
        cuts = [0]
        while 0 < (cut := self.data.find(b"\n", cuts[-1] + size) + 1) < len(self.data):
            cuts.append(cut)
        view = memoryview(self.data)
        return [view[start:end] for start, end in itertools.pairwise([*cuts, len(view)])]

    def rows(self) -> Iterator[Row]:
        """The rows that are not empty, with their cells stripped. It is slow on large files."""
        lines = map(bytes.decode, io.BytesIO(self.data))
        reader, line = csv.reader(lines, delimiter=self.sep, skipinitialspace=True), self.skipped
        try:
            for cells in reader:
                first, line = line + 1, self.skipped + reader.line_num
                if any(stripped := list(map(str.strip, cells))):
                    yield Row(first, line, stripped)
        except csv.Error:
            raise DataError(
                f"A cell in line {line + 1} has over {csv.field_size_limit():,} characters. A "
                "quotation mark is probably not closed."
            ) from None


def as_utf8(raw: bytes, encoding: str | None) -> bytes:
    """The text with `\\n` between its lines. Decoding plain ASCII would only cost time."""
    is_plain = encoding is None and raw.isascii() and b"\0" not in raw
    data = raw if is_plain else _recoded(raw, encoding)
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data


def _recoded(raw: bytes, encoding: str | None) -> bytes:
    encoding = (
        encoding
        or chardet.detect(raw, max_bytes=len(raw) + 1, include_encodings=_ENCODINGS)["encoding"]
    )
    if encoding is None:
        raise DataError("It is not text. Unpack it or save it as CSV, or else pass encoding=.")
    try:
        data = raw.decode(encoding).removeprefix("\ufeff").encode()
    except UnicodeError as problem:
        raise DataError(f"It is not {encoding} text ({problem}). Pass its encoding=.") from None
    if b"\0" in data:
        raise DataError(f"It is not {encoding} text: it has zero bytes. Pass its encoding=.")
    return data


def find_separator(data: bytes) -> str:
    lines = data[:_SAMPLE_BYTES].decode(errors="ignore").split("\n", _SAMPLE_LINES)
    # The last piece is the rest of the sample, and may end in the middle of a row.
    sample = [line for line in lines[:-1] or lines if line.strip()]
    dialect = clevercsv.Detector().detect("\n".join(sample), delimiters=list(SEPARATORS))
    if dialect is None and any(sep in line for sep in SEPARATORS for line in sample):
        raise DataError("The separator between its columns is unclear. Pass sep=.")
    return (dialect and dialect.delimiter) or ","
