"""The tree of an R expression, and its text as R prints it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeAlias

from pyrclass.core.levels import level_label


@dataclass(frozen=True, slots=True)
class Name:
    name: str


@dataclass(frozen=True, slots=True)
class Constant:
    """A literal. An `int` is R's `1L`, and `None` is NA."""

    value: float | int | bool | str | None


@dataclass(frozen=True, slots=True)
class Call:
    """A function, an operator, or "(" for brackets. `keywords` is empty or one per argument."""

    function: str
    arguments: tuple[Node, ...]
    keywords: tuple[str | None, ...] = ()


@dataclass(frozen=True, slots=True)
class Sum:
    """A chain of + and -, kept flat so that ten thousand terms need no deep recursion."""

    first: Node
    rest: tuple[tuple[str, Node], ...]


Node: TypeAlias = Name | Constant | Call | Sum

NAME_PATTERN = r"(?:[^\W\d_]|\.(?!\d))[\w.]*"
RESERVED = frozenset(
    {"if", "else", "repeat", "while", "function", "for", "in", "next", "break", "..."}
    | {"TRUE", "FALSE", "NULL", "Inf", "NaN", "NA", "NA_integer_", "NA_real_", "NA_character_"}
)
_SYNTACTIC = re.compile(NAME_PATTERN)
UNSPACED = frozenset({"/", "^", ":", "%%", "%/%"})
_ESCAPES = str.maketrans({"\\": "\\\\", "\n": "\\n", "\t": "\\t", "\r": "\\r"})


def quote_name(name: str) -> str:
    """A column name as it is written in a formula."""
    if _SYNTACTIC.fullmatch(name) and name not in RESERVED:
        return name
    return _quoted(name, "`")


def _quoted(text: str, mark: str) -> str:
    return mark + text.translate(_ESCAPES).replace(mark, "\\" + mark) + mark


def _constant_text(value: float | int | bool | str | None, exact: bool) -> str:
    if value is None:
        return "NA"
    if isinstance(value, str):
        return _quoted(value, '"')
    text = level_label(value)
    if isinstance(value, float):
        return repr(value) if exact and float(text) != value else text
    return text + "L" if exact and not isinstance(value, bool) else text


def deparse(node: Node, exact: bool = False) -> str:
    """R's text for `node`. R rounds to 15 digits and drops the L of 1L; `exact` does neither."""
    if isinstance(node, Name):
        return quote_name(node.name)
    if isinstance(node, Constant):
        return _constant_text(node.value, exact)
    if isinstance(node, Sum):
        rest = "".join(f" {sign} {deparse(operand, exact)}" for sign, operand in node.rest)
        return deparse(node.first, exact) + rest
    parts = [deparse(argument, exact) for argument in node.arguments]
    if node.function == "(" or _SYNTACTIC.fullmatch(node.function):
        for position, keyword in enumerate(node.keywords):
            if keyword:
                parts[position] = f"{quote_name(keyword)} = {parts[position]}"
        return f"{node.function.strip('(')}({', '.join(parts)})"
    if len(parts) == 1:
        return node.function + parts[0]
    return (node.function if node.function in UNSPACED else f" {node.function} ").join(parts)


def names_in(node: Node) -> Iterator[str]:
    """The column names that `node` mentions, with repeats."""
    if isinstance(node, Name):
        yield node.name
    elif isinstance(node, Sum):
        for operand in (node.first, *(operand for _, operand in node.rest)):
            yield from names_in(operand)
    elif isinstance(node, Call):
        for argument in node.arguments:
            yield from names_in(argument)
