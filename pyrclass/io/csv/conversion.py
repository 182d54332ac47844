"""R's `type.convert`: logical, integer or double if all of a column's cells are, else a factor."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection
from typing import Any

import numpy as np
import pandas as pd

from pyrclass.core.arguments import INT_MAX
from pyrclass.core.errors import DataError, listing
from pyrclass.core.levels import collation_order
from pyrclass.io.csv.cells import Numbers, Spelling, Words
from pyrclass.io.csv.doubts import doubt_labels, doubt_numbers
from pyrclass.io.csv.kernels import BLANK, INTEGER, OTHER
from pyrclass.io.csv.numerals import parse_texts

COL_CLASSES = ("factor", "character", "numeric")
_LOGICAL = {"T": 1.0, "TRUE": 1.0, "F": 0.0, "FALSE": 0.0}


def typed(
    name: str,
    column: Numbers | Words,
    spelling: Spelling,
    col_class: str | None,
    line_of: Callable[[Collection[str]], int],
) -> Any:
    """`line_of` finds the first line in which the column has one of some texts."""
    if isinstance(column, Numbers):
        return as_numbers(column.values, column.is_integer and not col_class)
    is_na = np.array([label in spelling.na_strings for label in column.labels], bool)
    if col_class == "character":
        return pd.Series(column.labels).mask(is_na).array.take(column.codes)
    if col_class == "factor":
        return _factor(column, is_na)
    texts = ["" if na else label for label, na in zip(column.labels, is_na, strict=True)]
    if not col_class and all(text in _LOGICAL or not text.strip() for text in texts):
        values = np.array([_LOGICAL.get(text, np.nan) for text in texts])[column.codes]
        return pd.array(values, "boolean") if np.isnan(values).any() else values.astype(bool)
    values, kinds = parse_texts(_without_thousands(texts, spelling.thousands), spelling.dec)
    is_word = kinds == OTHER
    if not is_word.any():
        return as_numbers(values[column.codes], kinds.max(initial=0) <= INTEGER and not col_class)
    words = [texts[position] for position in np.flatnonzero(is_word)]
    if col_class:
        raise DataError(
            f"Column {name!r} is to be numeric, but has {listing(words, 4)}, first in line "
            f"{line_of(words)}. Pass na_strings= if that means missing."
        )
    counts = column.counts
    numbers = counts[~is_word & (kinds != BLANK) & ~np.isnan(values)]
    doubt_numbers(name, words, counts[is_word], numbers, lambda: line_of(words))
    factor = _factor(column, is_na)
    doubt_labels(name, factor.categories.tolist(), len(factor))
    return factor


def as_numbers(values: np.ndarray, is_integer: bool) -> np.ndarray:
    """R's integers have 32 bits. With a gap they stay floats here, since NaN is no integer."""
    fits = is_integer and np.abs(values).max(initial=0) <= INT_MAX
    return values.astype(np.int64) if fits else values


def _without_thousands(texts: list[str], mark: str | None) -> list[str]:
    if mark is None:
        return texts
    # Spreadsheets write a space between thousands as one that does not break.
    marks = re.compile(r"\s" if mark.isspace() else re.escape(mark))
    grouped = re.compile(rf"[+-]?\d{{1,3}}(?:{marks.pattern}\d\d\d)+(?:[.,]\d*)?")
    return [marks.sub("", text) if grouped.fullmatch(text) else text for text in texts]


def _factor(column: Words, is_na: np.ndarray) -> pd.Categorical:
    """An empty cell is the level "", as in R."""
    present = np.flatnonzero(~is_na)
    order = present[collation_order([column.labels[position] for position in present])]
    ranks = np.full(len(is_na), -1)
    ranks[order] = np.arange(len(order))
    levels = [column.labels[position] for position in order]
    return pd.Categorical.from_codes(ranks[column.codes], levels, validate=False)
