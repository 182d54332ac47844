"""The conditions of a tree in words."""

from __future__ import annotations

import math

import numpy as np

from pyrclass.core.design import Design, Variable
from pyrclass.core.frame import pandas_values
from pyrclass.core.levels import level_label
from pyrclass.core.r_format import format_number
from pyrclass.trees.outline import Among, Condition, Interval, Linear


def number_text(value: float, digits: int) -> str:
    """`digits` significant digits, but never fewer than the whole part and one decimal."""
    whole_digits = len(f"{abs(value):.0f}") if abs(value) < 1e14 else 0
    return format_number(value, max(digits, whole_digits + 1))


def _cut_text(variable: Variable, cut: float, digits: int) -> str:
    if variable.unit in ("date", "time", "duration"):
        return level_label(pandas_values(variable, np.array([cut])).round("ms")[0])
    return number_text(cut, digits)


def level_names(condition: Among, design: Design) -> list[str]:
    names = [*design.variables[condition.variable].level_names, "missing"]
    return [names[level] or '""' for level in condition.levels]


def subject(condition: Condition, design: Design, digits: int) -> str:
    """What the condition tests: a variable, or a weighted sum."""
    if not isinstance(condition, Linear):
        return design.names[condition.variable]
    terms = (
        f"{'-' if weight < 0 else '+'} {number_text(abs(weight), digits)} {design.names[variable]}"
        for variable, weight in zip(condition.variables, condition.coefficients, strict=True)
    )
    return " ".join(terms).removeprefix("+ ")


def bounds(condition: Interval | Linear, design: Design, digits: int) -> list[tuple[str, str]]:
    """The comparisons that the subject must meet, as operator and number, the lower one first."""
    if isinstance(condition, Linear):
        return [(">" if condition.above else "<=", number_text(condition.cut, digits))]
    operators = (">=", "<") if condition.closed == "left" else (">", "<=")
    return [
        (operator, _cut_text(design.variables[condition.variable], cut, digits))
        for operator, cut in zip(operators, (condition.low, condition.high), strict=True)
        if math.isfinite(cut)
    ]


def condition_text(condition: Condition, design: Design, digits: int) -> str:
    name = subject(condition, design, digits)
    if isinstance(condition, Among):
        levels = level_names(condition, design)
        return f"{name} = {levels[0]}" if len(levels) == 1 else f"{name} in {{{', '.join(levels)}}}"
    match bounds(condition, design, digits):
        case [(above, low), (below, high)]:
            return f"{low} {above.replace('>', '<')} {name} {below} {high}"
        case [(operator, cut)]:
            return f"{name} {operator} {cut}"
    return f"{name} is finite"
