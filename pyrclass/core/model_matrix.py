"""R's model matrix: contrasts, interactions and their names.

Only `full_matrix` has the intercept's own column, for which most models have no use. `intercept`
overrides the formula's setting, which decides how the first factor is coded.
"""

from __future__ import annotations

import functools
import itertools
import math
from typing import NamedTuple

import numpy as np

from pyrclass.core.columns import level_codes
from pyrclass.core.design import Design, Variable
from pyrclass.core.errors import DataError
from pyrclass.core.frame import ModelFrame
from pyrclass.core.memory import require_memory
from pyrclass.core.polynomials import polynomial_contrasts

MAX_COLUMNS = 200_000
# R cannot represent more polynomial contrasts accurately, and refuses them.
_MOST_ORDERED_LEVELS = 95


class _Part(NamedTuple):
    """A variable in a term, and whether a factor gets an indicator for every level there."""

    position: int
    indicators: bool


def _is_coded(variable: Variable) -> bool:
    return variable.is_factor or variable.kind == "logical"


def _suffixes(variable: Variable, indicators: bool) -> tuple[str, ...]:
    levels = variable.level_names
    if not _is_coded(variable) or indicators:
        return levels or ("",)
    if variable.kind == "ordered":
        return (".L", ".Q", ".C", *(f"^{j}" for j in range(4, len(levels))))[: len(levels) - 1]
    return levels[1:]


def _check_levels(variable: Variable) -> None:
    count = len(variable.level_names)
    if _is_coded(variable) and count < 2:
        raise DataError(f"{variable.name!r} needs two or more levels. Drop it from the formula.")
    if variable.kind == "ordered" and count > _MOST_ORDERED_LEVELS:
        raise DataError(
            f"The ordered factor {variable.name!r} has {count} levels, and the limit is "
            f"{_MOST_ORDERED_LEVELS}. Make it unordered or numeric."
        )


@functools.lru_cache(maxsize=8)
def _plan(design: Design, intercept: bool | None) -> list[list[_Part]]:
    """A factor gets contrasts if the rest of its term is contained in an earlier term."""
    for variable in design.variables:
        _check_levels(variable)
    plan = []
    lacks_constant = not (design.intercept if intercept is None else intercept)
    earlier: list[set[int]] = [set() for _ in design.variables]
    for number, term in enumerate(design.terms):
        parts = []
        for position in term:
            rest = [earlier[other] for other in term if other != position]
            indicators = _is_coded(design.variables[position]) and (
                lacks_constant or (bool(rest) and not set.intersection(*rest))
            )
            lacks_constant &= not indicators
            parts.append(_Part(position, indicators))
        plan.append(parts)
        for position in term:
            earlier[position].add(number)
    if sum(_width(design, parts) for parts in plan) > MAX_COLUMNS:
        raise DataError(f"The model matrix has over {MAX_COLUMNS:,} columns. {_remedy(design)}")
    return plan


def _width(design: Design, parts: list[_Part]) -> int:
    return math.prod(len(_suffixes(design.variables[j], indicators)) for j, indicators in parts)


def _remedy(design: Design) -> str:
    largest = max(design.variables, key=lambda variable: len(variable.levels))
    if len(largest.levels) < 100:
        return "Use fewer terms."
    return f"{largest.name!r} has {len(largest.levels):,} levels; drop it if it is an identifier."


def _is_plain(design: Design) -> bool:
    return design.is_additive and not any(map(_is_coded, design.variables))


def column_terms(design: Design, intercept: bool | None = None) -> np.ndarray:
    """For each column, the position of its term: R's `assign`, counted from 0."""
    widths = [_width(design, parts) for parts in _plan(design, intercept)]
    return np.repeat(np.arange(len(widths)), widths)


def column_names(design: Design, intercept: bool | None = None) -> list[str]:
    """They can repeat, so columns are never looked up by name."""
    names = []
    for parts in _plan(design, intercept):
        # The first variable varies fastest.
        choices = [
            [design.variables[j].label + end for end in _suffixes(design.variables[j], indicators)]
            for j, indicators in reversed(parts)
        ]
        names += [":".join(reversed(choice)) for choice in itertools.product(*choices)]
    return names


def term_names(design: Design) -> list[str]:
    """The names of the rows of `full_matrix`."""
    return ["(Intercept)"] * design.intercept + column_names(design)


def full_matrix(frame: ModelFrame) -> np.ndarray:
    """A new transposed model matrix, with the intercept."""
    return np.concatenate([np.ones((int(frame.design.intercept), len(frame))), model_matrix(frame)])


def model_matrix(frame: ModelFrame, intercept: bool | None = None) -> np.ndarray:
    """The read-only matrix, transposed: one row for each column. It may be `frame.columns`."""
    design = frame.design
    if _is_plain(design):
        return frame.columns
    plan = _plan(design, intercept)
    widths = [_width(design, parts) for parts in plan]
    # Every model goes on to make a copy or two.
    require_memory(3 * 8 * sum(widths) * len(frame), "The model matrix", _remedy(design))
    matrix = np.empty((sum(widths), len(frame)))
    with np.errstate(invalid="ignore", over="ignore"):
        for parts, end, width in zip(plan, itertools.accumulate(widths), widths, strict=True):
            rows = _coded(frame, parts[0])
            for part in parts[1:]:
                factor = _coded(frame, part)
                rows = (factor[:, None] * rows[None]).reshape(len(factor) * len(rows), len(frame))
            matrix[end - width : end] = rows
    matrix.flags.writeable = False
    return matrix


def _coded(frame: ModelFrame, part: _Part) -> np.ndarray:
    variable, values = frame.design.variables[part.position], frame.values(part.position)
    if not _is_coded(variable):
        return np.atleast_2d(values)
    count = len(variable.level_names)
    numbers = values + 1 if variable.kind == "logical" else values
    if variable.kind == "ordered" and not part.indicators:
        rows = polynomial_contrasts(count)[:, level_codes(numbers)]
    else:
        rows = np.arange(1.0 if part.indicators else 2.0, count + 1)[:, None] == numbers
    missing = np.isnan(values)
    return np.where(missing, np.nan, rows) if missing.any() else rows
