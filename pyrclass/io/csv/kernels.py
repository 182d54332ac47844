"""Decimal numbers in text, split into their digits and a power of ten."""

from __future__ import annotations

import numpy as np

from pyrclass.core.jit import kernel

# What a cell holds. A LONG number has too many digits for an int64, or an extreme exponent.
BLANK, INTEGER, DECIMAL, LONG, OTHER = range(5)
MAX_EXPONENT = 290

_END, _TAB, _SPACE, _PLUS, _MINUS, _ZERO, _NINE, _UPPER_E, _LOWER_E = b"\0\t +-09Ee"
_FULL = 10**17


@kernel
def split_numbers(
    cells: np.ndarray, point: int, digits: np.ndarray, exponents: np.ndarray, kinds: np.ndarray
) -> None:
    """Each row of `cells` is one text, which ends in a zero byte."""
    for row in range(len(cells)):
        cell = cells[row]
        start = _after_spaces(cell, 0)
        at, value, exponent, kind = _mantissa(cell, _after_sign(cell, start), point)
        if kind != OTHER and (cell[at] == _LOWER_E or cell[at] == _UPPER_E):
            at, power, has_digits = _exponent(cell, at + 1)
            exponent += power
            kind = max(kind, DECIMAL) if has_digits else OTHER
        if cell[_after_spaces(cell, at)] != _END:
            kind = OTHER
        elif cell[start] == _END:
            kind = BLANK
        elif abs(exponent) > MAX_EXPONENT:
            kind = max(kind, LONG)
        digits[row] = -value if cell[start] == _MINUS else value
        exponents[row] = exponent if kind < LONG else 0
        kinds[row] = kind


@kernel(inline=True)
def _after_spaces(cell: np.ndarray, at: int) -> int:
    while cell[at] == _SPACE or cell[at] == _TAB:
        at += 1
    return at


@kernel(inline=True)
def _after_sign(cell: np.ndarray, at: int) -> int:
    return at + 1 if cell[at] == _PLUS or cell[at] == _MINUS else at


@kernel(inline=True)
def _mantissa(cell: np.ndarray, start: int, point: int) -> tuple[int, int, int, int]:
    """Where it ends, its digits as one number, the power of ten that scales them, and its kind."""
    at, value, point_at, is_long = start, 0, -1, False
    while True:
        if _ZERO <= cell[at] <= _NINE:
            if value < _FULL:
                value = 10 * value + (int(cell[at]) - _ZERO)
            else:
                is_long = True
        elif cell[at] == point and point_at < 0:
            point_at = at
        else:
            break
        at += 1
    has_point = point_at >= 0
    if at - start == has_point:
        return at, 0, 0, OTHER
    kind = LONG if is_long else DECIMAL if has_point else INTEGER
    return at, value, point_at + 1 - at if has_point else 0, kind


@kernel(inline=True)
def _exponent(cell: np.ndarray, start: int) -> tuple[int, int, bool]:
    first = _after_sign(cell, start)
    at, power = first, 0
    while _ZERO <= cell[at] <= _NINE:
        power = min(10 * power + (int(cell[at]) - _ZERO), 10 * MAX_EXPONENT)
        at += 1
    return at, -power if cell[start] == _MINUS else power, at > first
