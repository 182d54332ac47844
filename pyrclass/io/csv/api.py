"""`read_csv`."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from pyrclass.core.arguments import flag, one_of, public, whole
from pyrclass.core.errors import ArgumentError
from pyrclass.core.jit import uncompiled_if_small
from pyrclass.core.memory import require_memory
from pyrclass.io.csv import structure
from pyrclass.io.csv.cells import Spelling
from pyrclass.io.csv.conversion import COL_CLASSES
from pyrclass.io.csv.frame import read_columns, typed_frame, without_empty_rows
from pyrclass.io.csv.layout import find_decimal_mark, find_layout
from pyrclass.io.csv.text import SEPARATORS, Text, as_utf8, find_separator
from pyrclass.io.files import PathLike, reading


@public
def read_csv(
    path: PathLike,
    *,
    header: bool | None = None,
    sep: str | None = None,
    dec: str | None = None,
    thousands: str | None = None,
    na_strings: str | Sequence[str] = "NA",
    col_classes: Mapping[str, str] | None = None,
    row_names: str | bool | None = None,
    skip: int | None = None,
    nrows: int | None = None,
    fill: bool = False,
    strip_white: bool = True,
    encoding: str | None = None,
) -> pd.DataFrame:
    """A table with R's types and levels. Mirrors `read.csv(path, stringsAsFactors = TRUE)`.

    What is left as None is found from the file, and an ambiguous file is refused with the
    argument that settles it. Headers are unchanged, and the index holds R's row names: a first
    column without a header, the column `row_names`, or else 1, 2, 3. `col_classes` makes the named
    columns "factor", "character" or "numeric". `skip` counts lines, and `nrows` rows of data.
    """
    _check_arguments(header, sep, dec, thousands, encoding)
    missing, fill = _missing_texts(na_strings), flag("fill", fill)
    strip_white, classes = flag("strip_white", strip_white), _classes(col_classes)
    lines = 0 if skip is None else whole("skip", skip)
    nrows = None if nrows is None else whole("nrows", nrows)
    with reading(path) as file:
        size = os.fstat(file.fileno()).st_size
        require_memory(5 * size, "Reading it", "Split the file.")
        text = Text(as_utf8(file.read(), encoding)).after(lines)
        text = replace(text, sep=sep or find_separator(text))
        layout = find_layout(text, header, nrows, find_titles=skip is None)
        del text
        dec = dec or {".": ",", ",": "."}.get(thousands or "") or find_decimal_mark(layout)
        spelling = Spelling(dec, thousands, missing, strip_white)
        structure.check_room(layout, fill)
        with uncompiled_if_small("read_csv", size):
            columns = read_columns(layout, spelling, classes, row_names)
            if sep is None:
                structure.check_separator(layout, columns)
            structure.check_one_table(layout, columns)
            structure.check_row_lengths(layout, columns, fill)
            columns = without_empty_rows(columns)
            if nrows is None:
                structure.check_footer(columns)
            return typed_frame(layout, columns, spelling, classes, row_names)


def _check_arguments(header: Any, sep: Any, dec: Any, thousands: Any, encoding: Any) -> None:
    if header is not None:
        flag("header", header)
    for name, value, choices in (
        ("sep", sep, (*SEPARATORS, " ", ":")),
        ("dec", dec, (".", ",")),
        ("thousands", thousands, [mark for mark in ",. '" if mark != dec]),
    ):
        if value is not None:
            one_of(name, value, choices)
    try:
        "".encode(encoding or "utf-8")
    except (LookupError, TypeError, ValueError):
        raise ArgumentError(
            f"encoding must be a name such as 'latin1', not {encoding!r}."
        ) from None


def _missing_texts(na_strings: Any) -> frozenset[str]:
    texts = list(na_strings) if pd.api.types.is_list_like(na_strings) else [na_strings]
    if not all(isinstance(text, str) for text in texts):
        raise ArgumentError(f"na_strings must be texts such as ['NA', '-9'], not {na_strings!r}.")
    return frozenset(texts)


def _classes(col_classes: Any) -> dict[str, str]:
    if not isinstance(col_classes, Mapping | None):
        raise ArgumentError("col_classes must map column names to classes, as {'zip': 'factor'}.")
    given = (col_classes or {}).items()
    return {name: one_of(f"col_classes[{name!r}]", kind, COL_CLASSES) for name, kind in given}
