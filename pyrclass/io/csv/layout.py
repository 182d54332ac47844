"""Where the table is in a file, and how it writes numbers, judged from its first rows."""

from __future__ import annotations

import itertools
import re
import statistics
from collections.abc import Sequence
from dataclasses import dataclass

from pyrclass.core.errors import DataError, listing
from pyrclass.io.csv.doubts import is_missing_mark
from pyrclass.io.csv.text import Row, Text

MAX_COLUMNS = 100_000
_SAMPLE_CELLS, _FEWEST_ROWS, _MOST_ROWS = 20_000, 40, 1_000
_NUMBER = re.compile(r"[+-]?[.,]?\d[\d.,]*(?:[eE][+-]?\d+)?")
_DECIMAL = re.compile(r"[+-]?\d*([.,])\d+(?:[eE][+-]?\d+)?")
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")


@dataclass(frozen=True)
class Layout:
    """`names` has "" for a column without a header. `numbers` has each column's first numbers,
    or none if the column looks like text."""

    body: Text
    names: list[str]
    numbers: list[set[str]]


def find_layout(text: Text, header: bool | None, nrows: int | None, find_titles: bool) -> Layout:
    sample = _sample(text)
    if not sample:
        raise DataError("It is empty.")
    sample = sample[_count_titles(sample) if find_titles else 0 :]
    first, rows = sample[0], (sample if header is False else sample[1:])[:nrows]
    body = text.after(first.line - 1 if header is False else first.last_line)
    if nrows is not None:
        kept = [body.skipped, *(row.last_line for row in itertools.islice(body.rows(), nrows))]
        body = body.through(kept[-1])
    width = statistics.mode(len(row.cells) for row in rows or [first])
    names = [f"V{j + 1}" for j in range(width)] if header is False else _names(first, rows, width)
    padded = itertools.zip_longest(names, *(row.cells[: len(names)] for row in rows), fillvalue="")
    columns = [cells[1:] for cells in padded]
    numbers = [_numbers(cells) for cells in columns]
    if header is None and _looks_like_data(names, columns, numbers):
        raise DataError(
            f"Line {first.line} looks like data, not like a header: {listing(first.cells, 4)}. "
            "Pass header=False if the file has none, or header=True if these are the names."
        )
    return Layout(body, names, numbers)


def _sample(text: Text) -> list[Row]:
    rows, cells = [], 0
    for row in text.rows():
        if len(row.cells) > MAX_COLUMNS:
            raise DataError(f"Line {row.line} has over {MAX_COLUMNS:,} columns.")
        rows.append(row)
        cells += len(row.cells)
        if len(rows) >= (_FEWEST_ROWS if cells > _SAMPLE_CELLS else _MOST_ROWS):
            break
    return rows


def _count_titles(rows: list[Row]) -> int:
    """A title or note is a row above the header that is narrower than the table."""
    extent = statistics.median_high(row.extent for row in rows[len(rows) // 2 :])
    for position, row in enumerate(rows[:-1]):
        # A header may lack one name, that of the row names.
        is_alone = row.filled == 1 and extent > (1 if row.cells[0] else 2)
        is_short = row.extent == extent - 1 and _heads_numbers(rows[position + 1 : position + 3])
        if not (is_alone or is_short or row.extent < extent - 1):
            return position
    return 0


def _heads_numbers(rows: list[Row]) -> bool:
    has_number = [any(map(_NUMBER.fullmatch, row.cells)) for row in rows]
    cells = rows[0].cells[1 : rows[0].extent]
    return has_number == [False, True] and not any(map(is_missing_mark, cells))


def _names(header: Row, rows: list[Row], width: int) -> list[str]:
    # R's write.table leaves out the header of the row names.
    if len(header.cells) == width - 1 and any(row.extent == width for row in rows):
        return ["", *header.cells]
    if len(header.cells) < width - 1 and any(row.extent > header.extent for row in rows):
        return header.cells
    return header.cells[: header.extent] + [""] * (width - header.extent)


def _numbers(cells: Sequence[str]) -> set[str]:
    distinct = set(cells)
    numbers = set(filter(_NUMBER.fullmatch, distinct))
    words = sum(not is_missing_mark(cell) for cell in distinct - numbers)
    return numbers if len(numbers) > words else set()


def _looks_like_data(
    names: list[str], columns: Sequence[Sequence[str]], numbers: list[set[str]]
) -> bool:
    heads = [name for name, found in zip(names, numbers, strict=True) if found and name]
    if not heads:
        recurs = [name in cells for name, cells in zip(names, columns, strict=True)]
        return all(recurs) and names not in map(list, zip(*columns, strict=False))
    counted = [int(name) for name in heads if name.isdecimal()]
    # Years, or the 0, 1, 2 of a frame that had no names.
    if len(counted) > 2 and counted == list(range(counted[0], counted[0] + len(heads))):
        return False
    is_number = [bool(_NUMBER.fullmatch(name)) for name in heads if not is_missing_mark(name)]
    return bool(is_number) and all(is_number)


def find_decimal_mark(layout: Layout) -> str:
    """A number such as 1,234 may have a mark of thousands, so it settles nothing."""
    if layout.body.sep != ";" and not any("," in "".join(cells) for cells in layout.numbers):
        return "."
    marks = {
        cell: found[1]
        for cells in layout.numbers
        for cell in sorted(cells)
        if (found := _DECIMAL.fullmatch(cell))
    }
    certain = [mark for cell, mark in marks.items() if not _MAYBE_THOUSANDS.fullmatch(cell)]
    if certain:
        return statistics.mode(certain)
    # Spreadsheets write semicolons in the countries that write decimal commas.
    if layout.body.sep != ";" or not marks:
        return "."
    if unclear := [cell for cell, mark in marks.items() if mark == "."]:
        raise DataError(
            f"The point in {unclear[0]!r} may mark decimals or thousands. Pass dec='.', or "
            "dec=',' with thousands='.'."
        )
    return ","
