"""Columns that R would make a factor without a word, although that is probably not meant."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np

from pyrclass.core.errors import DataError, listing, warn

_MISSING_MARKS = frozenset(
    {"", "?", "??", ".", "..", "-", "--", "\u2013", "\u2014", "*", "\\n"}
    | {"na", "n/a", "n.a.", "<na>", "nan", "null", "none", "missing"}
    | {"#n/a", "#nv", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"}
)
_WITH_MARKS = re.compile(
    r"""[-+]?(?:
      \d{1,3} ([.,'\u2019\s]) (?:\d\d\d?\1)* \d{3} (?:(?!\1)[.,]\d+)?
    | \d* [.,] \d+ (?:[eE][-+]?\d+)?
    )""",
    re.VERBOSE,
)
_WITH_UNIT = re.compile(r"[-+(']?[$€£¥]? ?-?\d[\d.,]*\s?[%$€£¥)-]?")
# Up to this share of words among numbers, the words are taken for slips.
_LAST_LINE_OF_HEADER = 10
_FEW = 0.05


def is_missing_mark(text: str) -> bool:
    return text.lower() in _MISSING_MARKS


def doubt_numbers(
    name: str,
    words: Sequence[str],
    counts: np.ndarray,
    numbers: np.ndarray,
    line: Callable[[], int],
) -> None:
    """`counts` are those of the `words` that keep a column from being numeric, and `numbers` those
    of its distinct numbers. `line` finds the line of the first word."""
    others = [word for word in words if not is_missing_mark(word.strip())]
    keep = f"or col_classes={{{name!r}: 'factor'}} to read it as a factor"
    are_few = counts.sum() <= max(_FEW * numbers.sum(), len(numbers) > 3)
    if others and all(map(_WITH_MARKS.fullmatch, others)):
        remedy = f"Pass dec= and thousands= to say what the marks mean, {keep}"
    elif (len(numbers) and not others) or are_few:
        verb = "Write plain numbers there, pass" if others else "Pass"
        remedy = f"{verb} na_strings={['NA', *words[:8]]!r} if that means missing, {keep}"
    else:
        if len(numbers) > 10 * len(words) or (others and all(map(_WITH_UNIT.fullmatch, others))):
            warn(
                f"Column {name!r} became a factor, because {listing(others, 3)} are not plain "
                f"numbers. If that is meant, pass col_classes={{{name!r}: 'factor'}}."
            )
        return
    first = line()
    if others and counts.sum() == 1 and first <= _LAST_LINE_OF_HEADER:
        remedy += f". If that line is the header, pass skip={first - 1}"
    raise DataError(
        f"Column {name!r} holds numbers, but also {listing(words, 4)}, first in line {first}. "
        f"{remedy}."
    )


def doubt_labels(name: str, levels: Sequence[str], n_rows: int) -> None:
    """Names and free text, which seldom repeat, are no labels."""
    if len(levels) > max(100, n_rows / 5):
        return
    spellings = defaultdict(list)
    for level in filter(str.strip, levels):
        spellings["".join(level.split()).casefold()].append(level)
    if alike := [" and ".join(map(repr, same)) for same in spellings.values() if len(same) > 1]:
        warn(
            f"Column {name!r} has labels that differ only by case or spaces: "
            f"{'; '.join(alike[:3])}. As in R, they are separate levels."
        )
