"""Text as the doubles that R makes of it.

R scales the digits by a power of ten in extended precision and rounds a second time, so about one
number in 5,000 differs in its last bit from Python's `float`. A tree's cut can turn on that bit.
"""

from __future__ import annotations

import functools
import re
from collections.abc import Sequence

import numpy as np

from pyrclass.core.jit import buffer
from pyrclass.io.csv.kernels import BLANK, DECIMAL, LONG, MAX_EXPONENT, OTHER, split_numbers

_LONGEST = 400
_NAMED = re.compile(r"\s*[+-]?(?:inf|infinity|nan)\s*", re.IGNORECASE | re.ASCII)
_HEXADECIMAL = re.compile(r"\s*[+-]?0x[0-9a-f]{1,200}\s*", re.IGNORECASE | re.ASCII)
_NUMERAL = re.compile(rf"[-+.,\w \t]{{0,{_LONGEST}}}", re.ASCII)


@functools.cache
def _powers_of_ten() -> np.ndarray:
    """By repeated squaring, whose rounding shows from 10^28 on."""
    exponents = np.arange(MAX_EXPONENT + 1)
    powers, square = np.ones(len(exponents), np.longdouble), np.longdouble(10)
    for bit in range(MAX_EXPONENT.bit_length()):
        square = square * square if bit else square
        powers[(exponents >> bit) & 1 == 1] *= square
    return powers


def parse_cells(cells: np.ndarray, dec: str) -> tuple[np.ndarray, np.ndarray]:
    """The values, NaN where there is none, and the kinds of fixed-width byte strings.

    A cell that fills the whole width may have been cut short, and counts as OTHER.
    """
    text = buffer(cells, cells.dtype).view(np.uint8).reshape(len(cells), cells.itemsize)
    is_cut = text[:, -1] != 0
    if is_cut.any():
        text = np.where(is_cut[:, None], np.uint8(0), text)
    digits, exponents = np.empty((2, len(cells)), np.int64)
    kinds = np.empty(len(cells), np.uint8)
    split_numbers(text, ord(dec), digits, exponents, kinds)
    kinds[is_cut] = OTHER
    values = _scaled(digits, exponents)
    if (is_long := kinds == LONG).any():
        values[is_long] = [float(cell.replace(b",", b".")) for cell in cells[is_long].tolist()]
    values[(kinds == BLANK) | (kinds == OTHER)] = np.nan
    return values, kinds


def _scaled(digits: np.ndarray, exponents: np.ndarray) -> np.ndarray:
    if not exponents.any():
        return digits.astype(np.float64)
    powers = _powers_of_ten()[np.abs(exponents)]
    values = (digits / powers).astype(np.float64)
    is_large = exponents > 0
    values[is_large] = digits[is_large] * powers[is_large]
    return values


def parse_texts(texts: Sequence[str], dec: str) -> tuple[np.ndarray, np.ndarray]:
    """As `parse_cells`, and with the other spellings that R reads: Inf, NaN and hexadecimal."""
    texts = [text.replace("\N{MINUS SIGN}", "-") for text in texts]
    cells = np.array([text if _NUMERAL.fullmatch(text) else "?" for text in texts], "S")
    values, kinds = parse_cells(cells.astype(f"S{cells.itemsize + 1}"), dec)
    for position in np.flatnonzero(kinds == OTHER).tolist():
        if _NAMED.fullmatch(text := texts[position]):
            values[position], kinds[position] = float(text), DECIMAL
        elif _HEXADECIMAL.fullmatch(text):
            values[position], kinds[position] = float(int(text, 16)), DECIMAL
    return values, kinds
