"""Refusing files whose rows do not make one table, with the line and the argument that helps."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np

from pyrclass.core.errors import DataError
from pyrclass.core.memory import require_memory
from pyrclass.io.csv.cells import Numbers, Words
from pyrclass.io.csv.layout import Layout
from pyrclass.io.csv.text import Row

_Columns = Sequence[Numbers | Words]
_BYTES_PER_CELL = 64
_TOTAL = re.compile(r"(grand )?totals?:?|sum:?", re.IGNORECASE)


def check_separator(layout: Layout, columns: _Columns) -> None:
    """Another separator is as likely as the one found, if every row of a column has it too."""
    for name, column in zip(layout.names, columns, strict=True):
        for sep in ";\t " if len(columns) == 1 else ";\t":
            labels = column.labels if isinstance(column, Words) and sep in name else []
            if labels and all(len(label.split(sep)) >= len(name.split(sep)) for label in labels):
                raise DataError(
                    f"The header {name[:60]!r} and every cell below it contain {sep!r}. Pass "
                    f"sep={sep!r} if that separates the columns, or else sep={layout.body.sep!r}."
                )


def check_one_table(layout: Layout, columns: _Columns) -> None:
    pairs = [(name, column) for name, column in zip(layout.names, columns, strict=True) if name]
    if len(pairs) < 2 or not all(isinstance(c, Words) and name in c.labels for name, c in pairs):
        return
    names, above = [name for name, _ in pairs], 0
    for count, row in enumerate(layout.body.rows(), 1):
        if [cell for cell in row.cells if cell] == names:
            raise DataError(
                f"Line {row.line} repeats the header, so the file holds several tables. Pass "
                f"nrows={above} for the first, or skip={row.line - 1} for the next."
            )
        above = count if row.filled > 1 else above


def check_row_lengths(layout: Layout, columns: _Columns, fill: bool) -> None:
    """A lost or an extra separator would shift the rest of its row into other columns."""
    body, width = layout.body, len(columns)
    quoted = sum(
        int(column.counts @ [label.count(body.sep) for label in column.labels])
        for column in columns
        if isinstance(column, Words)
    )
    last_blank = columns[-1].blank
    # A short row ends in a blank, and a long one adds to the count. Most files have neither.
    expected = len(last_blank) * (width - 1) + quoted
    if last_blank.any() or body.count(body.sep) != expected:
        _check_each_row(layout, fill)


def check_room(layout: Layout, fill: bool) -> None:
    """Under a wide header, short rows would be filled up to many times the size of the file."""
    cells = layout.body.count("\n") * len(layout.names)
    if cells > 4 * len(layout.body):
        _check_each_row(layout, fill)
        require_memory(_BYTES_PER_CELL * cells, "Filling up its rows", "Split the file.")


def _check_each_row(layout: Layout, fill: bool) -> None:
    body, width = layout.body, len(layout.names)
    named = Row(0, 0, layout.names).extent
    for count, row in enumerate(body.rows()):
        if len(row.cells) > width and row.extent > width:
            remedy = f"Put quotation marks round any cell that contains {body.sep!r}, or pass sep=."
        elif len(row.cells) < named and not fill:
            remedy = (
                "Pass fill=True if cells at the end of a row were left out, or "
                f"nrows={count} if the table ends there."
            )
        else:
            continue
        raise DataError(f"Line {row.line} has {len(row.cells)} cells, not {width}. {remedy}")


def check_footer(columns: _Columns) -> None:
    """Notes fill the first column alone, in the last rows alone. A row of totals says so there."""
    first, *others = columns
    if len(others) < 2 or not isinstance(first, Words) or not len(first.codes):
        return
    is_alone = np.logical_and.reduce([column.blank for column in others])
    start = int(is_alone.argmax()) if is_alone.any() else len(is_alone) - 1
    label = first.labels[first.codes[start]]
    is_total = _TOTAL.fullmatch(label) and first.counts[first.codes[start]] == 1
    if start and (is_alone[start:].all() or is_total):
        raise DataError(
            f"The row {label[:60]!r} at the end looks like a note or a total. Pass nrows={start} "
            f"to leave it out, or nrows={len(is_alone)} to keep it."
        )
