"""Vectors and matrices laid out as R prints them, 80 columns wide."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable, Sequence

import numpy as np

from pyrclass.core.r_format import format_numbers

LINE_WIDTH = 80


def text_width(text: str) -> int:
    """The terminal columns that `text` takes."""
    if text.isascii():
        return len(text)
    visible = (char for char in text if not unicodedata.combining(char))
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in visible)


def pad_left(text: str, width: int) -> str:
    return " " * (width - text_width(text)) + text


def pad_right(text: str, width: int) -> str:
    return text + " " * (width - text_width(text))


def widest(texts: Iterable[str]) -> int:
    return max(map(text_width, texts), default=0)


def named_texts(names: Sequence[str], texts: Sequence[str]) -> str:
    """A named vector whose values are already formatted."""
    width = widest([*names, *texts])
    per_line = max(1, LINE_WIDTH // (width + 1))
    return "\n".join(
        "".join(pad_left(text, width) + " " for text in row[start : start + per_line])
        for start in range(0, len(names), per_line)
        for row in (names, texts)
    )


def named_vector(names: Sequence[str], values: Iterable[float], digits: int = 7) -> str:
    return named_texts(names, format_numbers(values, digits))


def indexed_texts(texts: Sequence[str]) -> str:
    """An unnamed vector of strings, each line led by its position, as in `[1] a b`."""
    width, lead = widest(texts), len(str(len(texts))) + 2
    per_line = max(1, (LINE_WIDTH - lead) // (width + 1))
    return "\n".join(
        f"[{start + 1}]".rjust(lead)
        + "".join(" " + pad_right(text, width) for text in texts[start : start + per_line])
        for start in range(0, len(texts), per_line)
    )


def text_matrix(
    rows: Sequence[str],
    headers: Sequence[str],
    columns: Sequence[Sequence[str]],
    titles: tuple[str, str] | None = None,
    right: bool = True,
) -> str:
    """A matrix of formatted columns, wrapped into blocks. `titles` names its two dimensions."""
    corner = titles[0] if titles else ""
    indent = " " * max(2, text_width(corner) - widest(rows)) if titles else ""
    lead = max(widest(rows) + len(indent), text_width(corner))
    labels = [pad_right(corner, lead), *(pad_right(indent + row, lead) for row in rows)]
    pad = pad_left if right else pad_right
    lines: list[str] = []
    block, used = labels, lead
    top = [" " * lead + titles[1]] if titles else []
    for header, column in zip(headers, columns, strict=True):
        width = widest([header, *column])
        if used + width + 1 >= LINE_WIDTH and used > lead:
            lines += top + block
            block, used = labels, lead
        cells = (header, *column)
        block = [f"{line} {pad(cell, width)}" for line, cell in zip(block, cells, strict=True)]
        used += width + 1
    return "\n".join(lines + top + block)


def number_matrix(
    rows: Sequence[str],
    headers: Sequence[str],
    values: np.ndarray,
    digits: int = 7,
    titles: tuple[str, str] | None = None,
    nan: str = "NA",
) -> str:
    """A numeric matrix, each column in a format of its own."""
    if values.dtype.kind in "iu":
        columns = [[str(value) for value in column] for column in values.T]
    else:
        columns = [format_numbers(column, digits, nan=nan) for column in values.T]
    return text_matrix(rows, headers, columns, titles)


class Text(str):
    """Printed output that a console or a notebook shows as it is, without quotes."""

    def __repr__(self) -> str:
        return str(self)
