"""Writing results without harm to the inputs, or to a spreadsheet that opens them."""

from __future__ import annotations

import contextlib
import re
import sys
from typing import Any

import pandas as pd

from pyrclass.core.errors import ArgumentError
from pyrclass.core.levels import level_label
from pyrclass.io.files import as_path, replacing

# A spreadsheet that expects semicolons or tabs starts a cell after one, and after a line break.
_FORMULA_START = re.compile(
    r"""\A(?=[\t\r\n])
    | (?:\A|(?<=[;\t\r\n])) (?![+-]\d+\.?\d*\Z) (?=[ "]*[-=+@\uff0d\uff1d\uff0b\uff20])""",
    re.VERBOSE,
)


def check_output(output: str | None, *inputs: str) -> None:
    """Before the work is done. Links and other spellings of a path count as the same file."""
    if output is None:
        return
    target = as_path(output)
    for source in map(as_path, inputs):
        if target.exists() and source.exists() and target.samefile(source):
            raise ArgumentError(f"The output {output} is the input {source}. Choose another name.")
    if not target.parent.is_dir():
        raise ArgumentError(f"Cannot write {output}, because there is no folder {target.parent}.")


def write_csv(table: pd.DataFrame, output: str | None, row_names: bool) -> None:
    """As UTF-8, with R's spellings, and row names under an empty header."""
    columns = [column for _, column in table.items()]
    names = list(map(_inert, table.columns))
    if row_names:
        columns, names = [table.index.to_series(), *columns], ["", *names]
    cells = pd.DataFrame(dict(enumerate(_cells(column).array for column in columns)), copy=False)
    with replacing(output) if output else contextlib.nullcontext(sys.stdout.buffer) as file:
        cells.to_csv(file, header=names, index=False, na_rep="NA", lineterminator="\n", mode="wb")


def _cells(column: pd.Series) -> pd.Series:
    if column.dtype.kind in "fiu":
        return column
    codes, labels = pd.factorize(column)
    texts = pd.array([_inert(label) for label in labels], object)
    return pd.Series(texts.take(codes, allow_fill=True), dtype=object)


def _inert(label: Any) -> str:
    """An apostrophe makes a spreadsheet take a cell for text. A label such as -1 needs none."""
    text = level_label(label)
    return text if pd.api.types.is_number(label) else _FORMULA_START.sub("'", text)
