"""Checks on the arguments of public functions."""

from __future__ import annotations

import difflib
import functools
import importlib
import inspect
import math
import numbers
import re
from collections.abc import Callable, Mapping, Sequence
from types import ModuleType
from typing import Any, ParamSpec, TypeVar

import numpy as np
import pandas as pd

from pyrclass.core.errors import ArgumentError, CallError, DependencyError, listing
from pyrclass.core.levels import level_label

P = ParamSpec("P")
T = TypeVar("T")

INT_MAX = 2**31 - 1


def public(function: Callable[P, T]) -> Callable[P, T]:
    """Make a call that does not fit the signature raise `CallError`, with a suggestion."""
    signature = inspect.signature(function)

    @functools.wraps(function)
    def checked(*args: P.args, **kwargs: P.kwargs) -> T:
        try:
            return function(*args, **kwargs)
        except TypeError:
            # Binding is slow beside a small fit, so it is done only after a failure.
            try:
                signature.bind(*args, **kwargs)
            except TypeError as problem:
                known = list(signature.parameters)
                hints = "".join(suggestion(name, known) for name in kwargs if name not in known)
                raise CallError(f"{function.__qualname__}(): {problem}.{hints}") from None
            raise

    return checked


def suggestion(name: str, known: Sequence[str]) -> str:
    """A sentence naming the known name that `name` most resembles, if there is one."""
    plain = {re.sub(r"[\W_]", "", other).lower(): other for other in known}
    close = difflib.get_close_matches(re.sub(r"[\W_]", "", name).lower(), plain, n=1, cutoff=0.7)
    return f" Did you mean {plain[close[0]]!r}?" if close else ""


def one_of(name: str, value: object, choices: Sequence[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise ArgumentError(f"{name} must be one of {listing(choices, 30)}, not {value!r}.")
    return value


def flag(name: str, value: object) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise ArgumentError(f"{name} must be True or False, not {value!r}.")
    return bool(value)


def number(name: str, value: object, low: float = -math.inf, high: float = math.inf) -> float:
    """A finite number from `low` to `high`, both included."""
    if isinstance(value, bool) or not isinstance(value, numbers.Real) or not math.isfinite(value):
        raise ArgumentError(f"{name} must be a finite number, not {value!r}.")
    if not low <= float(value) <= high:
        bound = f"at least {low}" if float(value) < low else f"at most {high}"
        raise ArgumentError(f"{name} must be {bound}, not {value!r}.")
    return float(value)


def positive(name: str, value: object, high: float = math.inf) -> float:
    checked = number(name, value, high=high)
    if checked <= 0:
        raise ArgumentError(f"{name} must be above 0, not {value!r}.")
    return checked


def whole(name: str, value: object, low: int = 0, high: int = INT_MAX) -> int:
    checked = number(name, value, low, high)
    if not checked.is_integer():
        raise ArgumentError(f"{name} must be a whole number, not {value!r}.")
    return int(checked)


def floats(name: str, values: Any) -> np.ndarray:
    """A new array of finite doubles."""
    try:
        array = np.array(values, dtype=np.float64)
    except (TypeError, ValueError, OverflowError):
        raise ArgumentError(f"{name} must hold numbers only.") from None
    if not np.isfinite(array).all():
        raise ArgumentError(f"{name} must hold finite numbers, with none missing.")
    return array


def per_level(name: str, values: Any, levels: Sequence[str]) -> np.ndarray:
    """One number per level, from a sequence in level order or a mapping by label."""
    if isinstance(values, pd.Series) and not isinstance(values.index, pd.RangeIndex):
        values = values.to_dict()
    if isinstance(values, Mapping):
        given = {level_label(key): value for key, value in values.items()}
        if set(given) != set(levels):
            raise ArgumentError(
                f"{name} must name each of {listing(levels)}, but names {listing(given)}."
            )
        values = [given[level] for level in levels]
    array = floats(name, values)
    if array.shape != (len(levels),):
        raise ArgumentError(
            f"{name} needs one number for each of {listing(levels)}, but has {array.size}."
        )
    return array


def level_matrix(name: str, values: Any, levels: Sequence[str]) -> np.ndarray:
    """A square matrix in level order. A labelled DataFrame is matched by its labels."""
    if isinstance(values, pd.DataFrame) and not isinstance(values.columns, pd.RangeIndex):
        rows = [per_level(name, row, levels) for _, row in values.iterrows()]
        order = per_level(name, pd.Series(range(len(rows)), index=values.index), levels)
        values = [rows[int(position)] for position in order]
    array = floats(name, values)
    if array.shape != (len(levels), len(levels)):
        raise ArgumentError(
            f"{name} needs a row and a column for each of {listing(levels)}, "
            f"but has the shape {array.shape}."
        )
    return array


def optional_module(name: str, extra: str, purpose: str) -> ModuleType:
    """Import a package that one of the extras installs."""
    try:
        return importlib.import_module(name)
    except ImportError as problem:
        raise DependencyError(
            f"{purpose} needs {name}. Install pyrclass with the extra [{extra}]."
        ) from problem
