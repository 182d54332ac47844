"""R's arithmetic, comparisons and three-valued logic, on columns with NaN for missing."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from pyrclass.core.columns import Column, as_factor
from pyrclass.core.errors import FormulaError
from pyrclass.core.formula.functions import labels_of, level_numbers, logical, numbers, power
from pyrclass.core.r_math import remainder

_ARITHMETIC: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "^": power,
    "%%": remainder,
    "%/%": lambda x, y: np.where(np.isinf(x), x / y, x // y),
}
_COMPARISONS: dict[str, Callable[..., Any]] = {
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
OPERATORS = frozenset({*_ARITHMETIC, *_COMPARISONS, "(", "!", "&", "|", "%in%", ":"})
_LONGEST_RANGE = 100_000


def unary(sign: str, x: Column) -> Column:
    if sign == "(":
        return x
    values = numbers(x)
    if sign == "!":
        return logical(values == 0, values)
    return Column("numeric", -values if sign == "-" else values)


def binary(sign: str, left: Column, right: Column) -> Column:
    if sign == "%in%":
        return _membership(left, right)
    if len({len(left.values), len(right.values)} - {1}) > 1:
        raise FormulaError(f"the two sides of {sign} differ in length. Use %in% for several values")
    if sign in _COMPARISONS:
        a, b = _comparable(sign, left, right)
        return logical(_COMPARISONS[sign](a, b), a, b)
    a, b = numbers(left), numbers(right)
    if sign in _ARITHMETIC:
        return Column("numeric", _ARITHMETIC[sign](a, b))
    if sign == ":":
        return _range(a, b)
    if sign == "&":
        settled, answer = (a == 0) | (b == 0), 0.0
    else:
        settled, answer = (np.abs(a) > 0) | (np.abs(b) > 0), 1.0
    return Column(
        "logical", np.where(settled, answer, logical(1 - answer + 0 * settled, a, b).values)
    )


def _range(first: np.ndarray, last: np.ndarray) -> Column:
    if len(first) != 1 or len(last) != 1 or not abs(last[0] - first[0]) < _LONGEST_RANGE:
        raise FormulaError(f"a:b needs two numbers less than {_LONGEST_RANGE:,} apart")
    steps = np.arange(int(abs(last[0] - first[0])) + 1)
    return Column("numeric", first[0] + np.copysign(steps, last[0] - first[0]), unit="integer")


def _membership(x: Column, members: Column) -> Column:
    if x.is_factor or members.is_factor:
        found = ~np.isnan(level_numbers(as_factor(x), labels_of(members)))
    else:
        found = np.isin(numbers(x), numbers(members))
    return logical(found | (np.isnan(x.values) & np.isnan(members.values).any()))


def _comparable(sign: str, left: Column, right: Column) -> tuple[np.ndarray, np.ndarray]:
    """Numbers that compare as the two columns do."""
    if not left.is_factor and not right.is_factor:
        return numbers(left), numbers(right)
    if {left.unit, right.unit} & {"date", "time", "duration"}:
        raise FormulaError("a date cannot be compared with text here; make a column for it")
    a, b = as_factor(left), as_factor(right)
    if sign in ("==", "!="):
        levels: list[str | None] = [*a.levels, *b.levels]
    elif "ordered" in (a.kind, b.kind):
        levels = list((a if a.kind == "ordered" else b).levels)
    else:
        raise FormulaError(f"{sign} needs numbers or an ordered factor")
    return level_numbers(a, levels), level_numbers(b, levels)
