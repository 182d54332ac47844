"""The cells of a table, column by column. pandas splits the text, and types nothing."""

from __future__ import annotations

import functools
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pyrclass.core.errors import DataError
from pyrclass.io.csv.kernels import BLANK, INTEGER, OTHER
from pyrclass.io.csv.layout import Layout
from pyrclass.io.csv.numerals import parse_cells, parse_texts

_NUMBER_WIDTH = "S32"
_CHUNK_CELLS = 2**19
_QUOTED = re.compile(rb'(?<![^\s,;|:])"((?:[^"]++|"")*+)"')


@dataclass(frozen=True)
class Spelling:
    """How the file writes its values."""

    dec: str
    thousands: str | None
    na_strings: frozenset[str]
    strip_white: bool


@dataclass(frozen=True)
class Numbers:
    """A column in which every cell is a number, blank or missing."""

    values: np.ndarray
    blank: np.ndarray
    is_integer: bool

    def take(self, rows: np.ndarray) -> Numbers:
        return Numbers(self.values[rows], self.blank[rows], self.is_integer)


@dataclass(frozen=True)
class Words:
    """Any other column, as positions among its distinct texts."""

    codes: np.ndarray
    labels: list[str]

    @property
    def blank(self) -> np.ndarray:
        return np.array([not label.strip() for label in self.labels], bool)[self.codes]

    @property
    def counts(self) -> np.ndarray:
        return np.bincount(self.codes, minlength=len(self.labels))

    def take(self, rows: np.ndarray) -> Words:
        codes, used = pd.factorize(self.codes[rows])
        return Words(codes, [self.labels[position] for position in used])


class CellReader:
    def __init__(self, layout: Layout, spelling: Spelling) -> None:
        self._layout, self._spelling = layout, spelling
        self._numeric_na = parse_texts(sorted(spelling.na_strings), spelling.dec)[0]
        self._numeric_na = self._numeric_na[~np.isnan(self._numeric_na)]

    def columns(self, as_words: set[int]) -> list[Numbers | Words]:
        """Columns that begin with numbers are read without making a Python string of each cell.

        If one turns out to hold something else, it is read again as words.
        """
        numbers = self._layout.numbers
        tried = {j for j, found in enumerate(numbers) if found} - as_words
        columns = self._read(list(range(len(numbers))), tried)
        if failed := sorted(tried - set(columns)):
            columns |= self._read(failed, set())
        return [columns[j] for j in range(len(numbers))]

    def _read(self, wanted: list[int], as_numbers: set[int]) -> dict[int, Numbers | Words]:
        pieces: dict[int, list[Any]] = {j: [] for j in wanted}
        dtypes = {j: _NUMBER_WIDTH if j in as_numbers else object for j in wanted}
        for chunk in self._chunks(dtypes):
            for j, (_, series) in zip(wanted, chunk.items(), strict=True):
                if j in pieces:
                    cells = series.to_numpy()
                    pieces[j].append(self._numbers(cells) if j in as_numbers else cells)
                    if pieces[j][-1] is None:
                        del pieces[j]
        return {
            j: _joined(pieces.pop(j)) if j in as_numbers else self._words(pieces.pop(j))
            for j in list(pieces)
        }

    def _chunks(self, dtypes: dict[int, Any]) -> Iterator[pd.DataFrame]:
        body, width = self._layout.body, len(self._layout.names)
        # A header of our own fixes the number of columns, whatever the first row has.
        header = body.sep.join(f"c{j}" for j in range(width)).encode()
        try:
            with pd.read_csv(
                io.BytesIO(b"\n".join([header, body.data])),
                sep=body.sep,
                engine="c",
                usecols=list(dtypes),
                dtype={f"c{j}": dtype for j, dtype in dtypes.items()},
                index_col=False,
                na_filter=False,
                skipinitialspace=self._spelling.strip_white or body.sep == " ",
                low_memory=False,
                chunksize=max(_CHUNK_CELLS // width, 1000),
            ) as chunks:
                yield from chunks
        except pd.errors.ParserError as problem:
            if "EOF inside string" not in str(problem):
                raise
            line = max(row.line for row in body.rows())
            raise DataError(f"A quotation mark in line {line} is never closed.") from None

    def _numbers(self, cells: np.ndarray) -> Numbers | None:
        cells = np.asarray(cells, _NUMBER_WIDTH)
        values, kinds = parse_cells(cells, self._spelling.dec)
        suspect = kinds == OTHER
        if len(self._numeric_na):
            suspect |= np.isin(values, self._numeric_na)
        for cell in set(cells[suspect].tolist()):
            if cell.decode(errors="replace").strip() not in self._spelling.na_strings:
                return None
        values[suspect] = np.nan
        return Numbers(values, kinds == BLANK, kinds[~suspect].max(initial=0) <= INTEGER)

    def _words(self, pieces: list[np.ndarray]) -> Words:
        codes, distinct = pd.factorize(np.concatenate(pieces))
        labels = distinct.tolist()
        cleaned = list(map(self._cleaned, labels))
        if cleaned == labels:
            return Words(codes, labels)
        merged, distinct = pd.factorize(np.array(cleaned, object))
        return Words(merged[codes], distinct.tolist())

    def _cleaned(self, label: str) -> str:
        """As in R, a quoted label stands whole, and others lose their pairs of quotation marks."""
        bare = label.strip() if self._spelling.strip_white else label
        if bare.count('"') % 2 == 0:
            bare = bare.replace('"', "")
        return label if bare == label or label in self._quoted else bare

    @functools.cached_property
    def _quoted(self) -> set[str]:
        found = {match[1] for match in _QUOTED.finditer(self._layout.body.data)}
        return {text.decode().replace('""', '"') for text in found}


def _joined(pieces: list[Numbers]) -> Numbers:
    values = np.concatenate([piece.values for piece in pieces])
    blank = np.concatenate([piece.blank for piece in pieces])
    return Numbers(values, blank, all(piece.is_integer for piece in pieces))
