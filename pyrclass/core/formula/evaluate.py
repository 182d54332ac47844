"""The value of one variable of a formula, on a table."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from pyrclass.core.columns import Column
from pyrclass.core.errors import FormulaError, listing
from pyrclass.core.formula.functions import FUNCTIONS, LEARNING, SUMMARIES
from pyrclass.core.formula.operators import OPERATORS, binary, unary
from pyrclass.core.formula.syntax import Call, Constant, Name, Node, Sum, deparse
from pyrclass.core.table import Table

# R finds these when the data have no column of the name.
BUILT_IN: dict[str, float | bool] = {"pi": np.pi, "T": True, "F": False}
_MAKE_LEVELS = ("factor", "ordered", "as.factor", "as.ordered")


def evaluate(
    node: Node, table: Table, state: tuple[float, ...] = (), summaries: bool = False
) -> Column:
    """`state` is what the outermost call learnt when fitting; `summaries` allows `mean(y)`."""
    if isinstance(node, Name):
        return table.column(node.name)
    try:
        with np.errstate(all="ignore"):
            evaluator = _Evaluator(table, summaries)
            if isinstance(node, Call) and node.function in LEARNING:
                column = evaluator.call(LEARNING[node.function], node, state)
            else:
                column = evaluator.value(node)
    except FormulaError as problem:
        raise FormulaError(f"Cannot compute {deparse(node)[:200]}: {problem}.") from None
    if column.values.shape[-1] != len(table):
        raise FormulaError(f"{deparse(node)[:200]} does not give one value for each row.")
    return column


def _constant(value: float | int | bool | str | None) -> Column:
    if isinstance(value, str):
        return Column("factor", np.ones(1), (value,), pd.Index([value]), "text")
    if value is None or isinstance(value, bool):
        return Column("logical", np.array([value], np.float64))
    unit = "integer" if isinstance(value, int) else ""
    return Column("numeric", np.array([value], np.float64), unit=unit)


def _refuse_fresh_levels(conversion: Call) -> None:
    for made in conversion.arguments:
        if isinstance(made, Call) and made.function in _MAKE_LEVELS and len(made.arguments) == 1:
            raise FormulaError(
                f"the level numbers of {deparse(made)[:60]} would change with each batch of new "
                "rows. Give it levels = c(...), or add a column instead"
            )


def _with_bound_names(matrix: Column, call: Call) -> Column:
    """R names the columns that are bare variables, and numbers them only if none is."""
    names = tuple(part.name if isinstance(part, Name) else "" for part in call.arguments)
    return replace(matrix, levels=names) if any(names) else matrix


class _Evaluator:
    def __init__(self, table: Table, summaries: bool) -> None:
        self._table, self._summaries = table, summaries
        self._functions = FUNCTIONS | SUMMARIES if summaries else FUNCTIONS

    def value(self, node: Node) -> Column:
        if isinstance(node, Constant):
            return _constant(node.value)
        if isinstance(node, Name):
            built_in = node.name in BUILT_IN and node.name not in self._table
            return _constant(BUILT_IN[node.name]) if built_in else self._table.column(node.name)
        if isinstance(node, Sum):
            total = self.value(node.first)
            for sign, operand in node.rest:
                total = binary(sign, total, self.value(operand))
            return total
        if node.function in OPERATORS:
            operands = map(self.value, node.arguments)
            return (unary if len(node.arguments) == 1 else binary)(node.function, *operands)
        if node.function in ("as.numeric", "as.integer") and not self._summaries:
            _refuse_fresh_levels(node)
        column = self.call(self._function(node.function), node)
        return _with_bound_names(column, node) if node.function == "cbind" else column

    def _function(self, name: str) -> Callable[..., Column]:
        if name in self._functions:
            return self._functions[name]
        if name in LEARNING or name in SUMMARIES:
            raise FormulaError(
                f"{name}() in this place would be computed afresh from each batch of new rows. "
                "Add a column with its values instead"
            )
        known = listing(sorted(FUNCTIONS | LEARNING, key=str.lower), 50)
        raise FormulaError(f"{name}() is not supported. Add a column instead, or use {known}")

    def call(self, function: Callable[..., Column], node: Call, *first: object) -> Column:
        positional, named = list(first), {}
        keywords = node.keywords or (None,) * len(node.arguments)
        for keyword, argument in zip(keywords, node.arguments, strict=True):
            if keyword:
                named[keyword.replace(".", "_")] = self.value(argument)
            else:
                positional.append(self.value(argument))
        try:
            inspect.signature(function).bind(*positional, **named)
        except TypeError as problem:
            raise FormulaError(f"{node.function}(): {problem}") from None
        try:
            return function(*positional, **named)
        except FormulaError:
            raise
        except ValueError:
            raise FormulaError(f"the arguments of {node.function}() differ in length") from None
