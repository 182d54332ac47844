"""The text of a call that R saved. It may hold any R code, unlike our own formulas."""

from __future__ import annotations

import math

from pyrclass.core.errors import DataError
from pyrclass.core.formula.parser import BINARY_POWERS, MAX_NESTING, PREFIX_POWERS
from pyrclass.core.formula.syntax import UNSPACED, Constant, deparse, quote_name
from pyrclass.core.r_value import NA_INTEGER, RValue

_TIGHTEST = 20
_ACCESSORS = ("$", "@", "::", ":::")
_POWERS = BINARY_POWERS | dict.fromkeys(_ACCESSORS, _TIGHTEST)
# `do.call` puts whole data frames into a call, and they have no place in a printout.
_MOST_VALUES = 100


def function_name(value: RValue) -> str:
    """The name of the function that `value` calls, or "" if it is no call of a name."""
    is_named = value.kind == "language" and value.data and value.data[0].kind == "symbol"
    return value.data[0].data if is_named else ""


def r_text(value: RValue, exact: bool = False, depth: int = 0) -> str:
    """As R's `deparse`, on one line. Functions and large values appear as `...`."""
    if depth > MAX_NESTING:
        raise DataError(f"The R call is nested more than {MAX_NESTING} deep.")
    if value.kind == "symbol":
        return value.data and quote_name(value.data)
    if value.kind != "language":
        return _values_text(value, exact)
    name = function_name(value)
    if name in _POWERS and len(value) == 3:
        return _chain_text(value, exact, depth + 1)
    if name in PREFIX_POWERS and len(value) == 2:
        return name + _operand_text(value.data[1], PREFIX_POWERS[name], exact, depth + 1)
    if name in ("function", "{"):
        return "..."
    head, *parts = (
        (f"{quote_name(tag)} = " if tag else "") + r_text(part, exact, depth + 1)
        for tag, part in zip(value.names or [""] * len(value), value.data, strict=True)
    )
    if name in ("[", "[["):
        return f"{parts[0]}{name}{', '.join(parts[1:])}{']' * len(name)}"
    return f"{'' if name == '(' else head}({', '.join(parts)})"


def _power(value: RValue) -> int:
    return _POWERS.get(function_name(value), _TIGHTEST) if len(value) == 3 else _TIGHTEST


def _operand_text(value: RValue, least_power: int, exact: bool, depth: int) -> str:
    """A call that a program put together can lack the brackets that its text needs."""
    text = r_text(value, exact, depth)
    return f"({text})" if _power(value) < least_power else text


def _chain_text(value: RValue, exact: bool, depth: int) -> str:
    """R nests `a + b + c` to the left, once for each term, so this walks without recursion."""
    power, pieces = _power(value), []
    from_right = function_name(value) == "^"
    while True:
        name = function_name(value)
        right = _operand_text(value.data[2], power + (not from_right), exact, depth)
        pieces += [right, name if name in UNSPACED or name in _ACCESSORS else f" {name} "]
        value = value.data[1]
        if from_right or power == _TIGHTEST or _power(value) != power:
            pieces.append(_operand_text(value, power + from_right, exact, depth))
            return "".join(reversed(pieces))


def _values_text(value: RValue, exact: bool) -> str:
    if value.is_null:
        return "NULL"
    if value.kind in ("list", "other") or len(value) > _MOST_VALUES:
        return "..."
    texts = [deparse(Constant(item), exact) for item in _constants(value)]
    return texts[0] if len(texts) == 1 else f"c({', '.join(texts)})"


def _constants(value: RValue) -> list[float | int | bool | str | None]:
    if value.kind == "character":
        return list(value.data)
    if value.kind == "double":
        return [None if math.isnan(item) else item for item in value.data.tolist()]
    convert = bool if value.kind == "logical" else int
    return [None if item == NA_INTEGER else convert(item) for item in value.data.tolist()]
