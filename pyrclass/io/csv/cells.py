"""The cells of a table, column by column. pandas splits the text, and types nothing."""

from __future__ import annotations

import functools
import io
import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pyrclass.core.errors import DataError
from pyrclass.core.threads import blocks, thread_map
from pyrclass.io.csv.kernels import BLANK, INTEGER, OTHER
from pyrclass.io.csv.layout import Layout
from pyrclass.io.csv.numerals import parse_cells, parse_texts

_NUMBER_WIDTH = np.dtype("S32")
_BLOCK_BYTES, _BLOCK_BYTES_PER_COLUMN = 2**21, 2**14
_CELLS_AT_ONCE = 2**13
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

    @functools.cached_property
    def blank(self) -> np.ndarray:
        return np.array([not label.strip() for label in self.labels], bool)[self.codes]

    @functools.cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.codes, minlength=len(self.labels))

    def take(self, rows: np.ndarray) -> Words:
        codes, used = pd.factorize(self.codes[rows])
        return Words(codes, [self.labels[position] for position in used])


class CellReader:
    def __init__(self, layout: Layout, spelling: Spelling) -> None:
        self._layout, self._spelling = layout, spelling
        values = parse_texts(sorted(spelling.na_strings), spelling.dec)[0]
        self._numeric_na = values[~np.isnan(values)]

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
        body = self._layout.body
        read = functools.partial(self._block, wanted, as_numbers)
        size = max(_BLOCK_BYTES, _BLOCK_BYTES_PER_COLUMN * len(self._layout.names))
        parts = thread_map(read, body.blocks(size), len(body))
        # A block that ends inside quotation marks has cut a cell of several lines in two.
        if None in parts:
            parts = [read(*body.blocks(len(body)))]
        if None in parts:
            line = max((row.line for row in body.rows()), default=body.skipped + 1)
            raise DataError(f"A quotation mark in line {line} is never closed.")
        pieces = {j: [part.pop(j) for part in parts] for j in wanted}
        return {
            j: _joined(pieces.pop(j)) if j in as_numbers else self._words(pieces.pop(j))
            for j in wanted
            if all(piece is not None for piece in pieces[j])
        }

    def _block(self, wanted: list[int], as_numbers: set[int], lines: memoryview) -> Any:
        """For each wanted column, its `Numbers`, None if it has others, or its factorised words."""
        sep = self._layout.body.sep
        # A header of our own fixes the number of columns, whatever the first row has.
        header = sep.join(f"c{j}" for j in range(len(self._layout.names))).encode()
        try:
            cells = pd.read_csv(
                io.BytesIO(b"\n".join([header, lines])),
                sep=sep,
                engine="c",
                usecols=wanted,
                dtype={f"c{j}": _NUMBER_WIDTH if j in as_numbers else object for j in wanted},
                index_col=False,
                na_filter=False,
                skipinitialspace=self._spelling.strip_white or sep == " ",
                low_memory=False,
            )
        except pd.errors.ParserError as problem:
            if "EOF inside string" in str(problem):
                return None
            raise
        texts = {j: np.asarray(part) for j, (_, part) in zip(wanted, cells.items(), strict=True)}
        found: dict[int, Any] = {j: pd.factorize(texts[j]) for j in wanted if j not in as_numbers}
        numeric = sorted(as_numbers)
        for group in blocks(len(numeric), _CELLS_AT_ONCE // (len(cells) + 1) + 1):
            together = np.array([texts[j] for j in numeric[group]], _NUMBER_WIDTH)
            found.update(zip(numeric[group], self._numbers(together), strict=True))
        return found

    def _numbers(self, cells: np.ndarray) -> list[Numbers | None]:
        """`cells` has a row for each column of the file."""
        parsed = parse_cells(cells.ravel(), self._spelling.dec)
        values, kinds = (part.reshape(cells.shape) for part in parsed)
        blank, suspect = kinds == BLANK, kinds == OTHER
        if len(self._numeric_na):
            suspect |= np.isin(values, self._numeric_na)
        values[suspect], kinds[suspect] = np.nan, BLANK
        is_integer = kinds.max(axis=1, initial=0) <= INTEGER
        found: list[Numbers | None] = list(map(Numbers, values, blank, is_integer.tolist()))
        for j in np.flatnonzero(suspect.any(axis=1)):
            odd = set(cells[j, suspect[j]].tolist())
            texts = {cell.decode(errors="replace").strip() for cell in odd}
            if not texts <= self._spelling.na_strings:
                found[j] = None
        return found

    def _words(self, pieces: list[tuple[np.ndarray, np.ndarray]]) -> Words:
        places: dict[str, int] = {}
        codes = []
        for own_codes, distinct in pieces:
            labels = map(self._cleaned, distinct.tolist())
            known = [places.setdefault(label, len(places)) for label in labels]
            codes.append(np.array(known, np.int32).take(own_codes))
        return Words(np.concatenate(codes), list(places))

    def _cleaned(self, label: str) -> str:
        """As in R, a quoted label stands whole, and others lose their pairs of quotation marks."""
        bare = label.strip() if self._spelling.strip_white else label
        if bare.count('"') % 2 == 0:
            bare = bare.replace('"', "")
        return label if bare == label or label in self._quoted else bare

    @functools.cached_property
    def _quoted(self) -> set[str]:
        body = self._layout.body
        found = {match[1] for match in _QUOTED.finditer(body.data, body.start)}
        return {text.decode().replace('""', '"') for text in found}


def _joined(pieces: list[Numbers]) -> Numbers:
    values = np.concatenate([piece.values for piece in pieces])
    blank = np.concatenate([piece.blank for piece in pieces])
    return Numbers(values, blank, all(piece.is_integer for piece in pieces))
