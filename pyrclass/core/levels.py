"""The labels of factor levels, and their order in R under an English locale."""

from __future__ import annotations

import datetime
import functools
import numbers
import string
from collections.abc import Sequence
from typing import Any

import numpy as np

from pyrclass.core.r_format import format_number

# ICU's order of the printable ASCII characters, which ignores case at first.
_ORDER = " _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$" + string.digits + string.ascii_lowercase
_RANKS = {ord(form): rank for rank, char in enumerate(_ORDER) for form in (char, char.upper())}


def level_label(value: Any) -> str:
    """The text that R's `factor` makes of a value."""
    if isinstance(value, str):
        return str(value)
    if isinstance(value, bool | np.bool_):
        return "TRUE" if value else "FALSE"
    if isinstance(value, numbers.Integral):
        return str(value)
    if isinstance(value, numbers.Real):
        return format_number(float(value), 15)
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    return str(value)


def collation_order(labels: Sequence[str]) -> list[int]:
    """The positions of `labels` in R's sort order, whatever the locale of this process."""
    if all(label.isascii() and label.isprintable() for label in labels):
        keys: list[Any] = [(label.translate(_RANKS), label.swapcase()) for label in labels]
    else:
        keys = [(_collator().sort_key(label), label) for label in labels]
    return sorted(range(len(labels)), key=keys.__getitem__)


def collate(labels: Sequence[str]) -> list[str]:
    return [labels[position] for position in collation_order(labels)]


@functools.cache
def _collator() -> Any:
    from pyuca import Collator

    return Collator()
