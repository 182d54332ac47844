"""From the cells of a file to a DataFrame: its columns, their names and the row names."""

from __future__ import annotations

import functools
from collections.abc import Collection
from typing import Any

import pandas as pd

from pyrclass.core.arguments import suggestion
from pyrclass.core.errors import DataError, listing, warn
from pyrclass.io.csv.cells import CellReader, Numbers, Spelling, Words
from pyrclass.io.csv.conversion import as_numbers, typed
from pyrclass.io.csv.layout import Layout


def read_columns(
    layout: Layout, spelling: Spelling, classes: dict[str, str], row_names: Any
) -> list[Numbers | Words]:
    names = _column_names(layout)
    for name in [*classes] + [row_names] * (row_names not in (None, True, False)):
        if name not in names:
            hint = suggestion(str(name), names) or f" It has {listing(names)}."
            raise DataError(f"It has no column {name!r}.{hint}")
    as_words = {j for j, name in enumerate(names) if classes.get(name, "numeric") != "numeric"}
    return CellReader(layout, spelling).columns(as_words)


def _column_names(layout: Layout) -> list[str]:
    """R calls the columns without a header X, X.1 and so on."""
    taken = set(layout.names)
    spare = (f"X.{j}" if j else "X" for j in range(2 * len(layout.names)))
    free = (name for name in spare if name not in taken)
    return [name or next(free) for name in layout.names]


def without_empty_rows(columns: list[Numbers | Words]) -> list[Numbers | Words]:
    is_empty = columns[0].blank.copy()
    for column in columns[1:]:
        if not is_empty.any():
            break
        is_empty &= column.blank
    return [column.take(~is_empty) for column in columns] if is_empty.any() else columns


def typed_frame(
    layout: Layout,
    columns: list[Numbers | Words],
    spelling: Spelling,
    classes: dict[str, str],
    row_names: Any,
) -> pd.DataFrame:
    names = _column_names(layout)
    kept = [j for j, column in enumerate(columns) if layout.names[j] or not column.blank.all()]
    index = pd.RangeIndex(1, len(columns[0].blank) + 1)
    is_implied = row_names is None and len(kept) > 1 and not layout.names[kept[0]]
    if row_names or is_implied:
        position = names.index(row_names) if isinstance(row_names, str) else kept[0]
        labels = _row_labels(columns[position])
        if labels.is_unique and not labels.hasnans:
            index = labels
            kept.remove(position)
        elif row_names:
            raise DataError(f"The row names in {names[position]!r} are repeated or missing.")
    values = {}
    for j in kept:
        line_of = functools.partial(_first_line, layout, j)
        values[j] = typed(names[j], columns[j], spelling, classes.get(names[j]), line_of)
    _point_out_question_marks({names[j]: values[j] for j in kept if names[j] not in classes})
    frame = pd.DataFrame(values, index, copy=False)
    frame.columns = pd.Index([names[j] for j in kept])
    return frame


def _row_labels(column: Numbers | Words) -> pd.Index:
    if isinstance(column, Numbers):
        return pd.Index(as_numbers(column.values, column.is_integer))
    return pd.Index(column.labels).take(column.codes)


def _first_line(layout: Layout, position: int, texts: Collection[str]) -> int:
    wanted = {text.strip() for text in texts}
    rows = (row for row in layout.body.rows() if wanted & set(row.cells[position : position + 1]))
    return next((row.line for row in rows), layout.body.skipped + 1)


def _point_out_question_marks(columns: dict[str, Any]) -> None:
    factors = {name: v for name, v in columns.items() if isinstance(v, pd.Categorical)}
    if names := [name for name, factor in factors.items() if "?" in factor.categories]:
        warn(
            f"'?' is a level of {listing(names, 4)}, as it is in R. If it means missing, pass "
            "na_strings=['NA', '?']."
        )
