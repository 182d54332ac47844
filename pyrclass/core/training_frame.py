"""From a formula and the user's data to the model frame of a fit, in the order of R's steps."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from pyrclass.core.arguments import one_of
from pyrclass.core.columns import Column, read_column
from pyrclass.core.design import Design, Variable
from pyrclass.core.errors import ArgumentError, DataError, FormulaError, listing
from pyrclass.core.formula.evaluate import evaluate
from pyrclass.core.formula.parser import parse
from pyrclass.core.formula.syntax import Name, Node, deparse, names_in
from pyrclass.core.formula.terms import Terms, expand
from pyrclass.core.frame import ModelFrame
from pyrclass.core.table import Table

NA_ACTIONS = ("omit", "fail", "pass", "rpart")


def model_frame(
    formula: str,
    data: Any,
    *,
    subset: Any = None,
    weights: Any = None,
    na_action: str = "omit",
    drop_unused: bool = False,
    allow_offset: bool = False,
    allow_no_response: bool = False,
    allow_no_terms: bool = False,
) -> ModelFrame:
    """R's `model.frame`.

    `subset` is a Boolean mask, index labels or a condition such as "age > 18". `weights` is a
    column name or one number for each row. `na_action` "omit" drops incomplete rows, "fail" refuses
    them, "pass" keeps them, and "rpart" drops those without a response or without any predictor.
    `drop_unused` drops levels that no remaining row has, which always happens to text columns.
    """
    if not isinstance(formula, str):
        raise FormulaError(
            f'The first argument must be a formula such as "y ~ .", not a {type(formula).__name__}.'
        )
    table = Table(data)
    terms = expand(formula, table.names)
    _check_shape(terms, allow_offset, allow_no_response, allow_no_terms)
    response = evaluate(terms.response, table, summaries=True) if terms.response else None
    variables = _evaluate_all(terms.variables, table)
    weight = None if weights is None else _read_weights(table, weights)

    named = dict(zip(terms.variables, variables, strict=True)) | (
        {} if weight is None else {Name("(weights)"): weight}
    )
    rows = _subset_rows(table, subset)
    chosen = len(table) if rows is None else len(rows)
    rows = _apply_na_action(
        one_of("na_action", na_action, NA_ACTIONS), terms, response, named, rows
    )
    if (rows is not None and not len(rows)) or not len(table):
        raise DataError(_why_empty(chosen, terms, response, named))

    def kept(column: Column) -> Column:
        column = column if rows is None else replace(column, values=column.values.take(rows, -1))
        drops = column.is_factor and (drop_unused or column.unit == "text")
        return column.without_unused_levels() if drops else column

    used = _used_variables(terms)
    predictors = [kept(variables[number]) for number in used]
    offsets = [kept(variables[number]) for number in terms.offsets]
    y = None if response is None else kept(response)
    place = {number: position for position, number in enumerate(used)}
    design = Design(
        terms.text,
        Variable.of(terms.response, y) if terms.response and y else None,
        tuple(map(Variable.of, (terms.variables[number] for number in used), predictors)),
        tuple(tuple(place[number] for number in term) for term in terms.terms),
        terms.intercept,
        tuple(map(Variable.of, (terms.variables[number] for number in terms.offsets), offsets)),
        tuple(column.kind == "ordered" for column in filter(None, [response, *variables])),
        _numbered_factors([terms.variables[number] for number in (*used, *terms.offsets)], table),
    )
    index = table.frame.index if rows is None else table.frame.index.take(rows)
    return ModelFrame(
        design,
        index,
        stack([column.values for column in predictors], len(index)),
        None if y is None else y.values.copy(),
        None if weight is None else _checked_weights(kept(weight).values),
        np.sum([column.values for column in offsets], axis=0) if offsets else None,
        rows,
        chosen - len(index),
    )


def stack(parts: Sequence[np.ndarray], n: int) -> np.ndarray:
    """A new block with the rows of all `parts`, each a vector or a matrix of `n` columns."""
    block = np.empty((sum(1 if part.ndim == 1 else len(part) for part in parts), n))
    start = 0
    for part in parts:
        end = start + (1 if part.ndim == 1 else len(part))
        block[start:end] = part
        start = end
    return block


def _check_shape(terms: Terms, offset: bool, no_response: bool, no_terms: bool) -> None:
    if terms.response is None and not no_response:
        raise FormulaError(f'The formula {terms.text[:60]!r} needs a response, as in "y ~ x".')
    if terms.offsets and not offset:
        raise FormulaError("This model cannot use an offset().")
    if not terms.terms and not no_terms:
        raise FormulaError(f"The formula {terms.text[:60]!r} leaves no predictor.")


def _evaluate_all(nodes: Sequence[Node], table: Table) -> list[Column]:
    found: dict[int, Column] = {}
    names = [node.name if isinstance(node, Name) else None for node in nodes]
    for start, run in table.number_runs(names):
        found |= {start + j: Column("numeric", values) for j, values in enumerate(run)}
    return [found.get(j) or evaluate(node, table) for j, node in enumerate(nodes)]


def _numbered_factors(nodes: Sequence[Node], table: Table) -> tuple[Variable, ...]:
    found = {}
    for node in (node for node in nodes if not isinstance(node, Name)):
        converts = any(call in deparse(node) for call in ("as.numeric(", "as.integer("))
        for name in (name for name in names_in(node) if name in table):
            column = table.column(name)
            if column.kind == "ordered" or (
                converts and column.is_factor and column.unit != "text"
            ):
                found[name] = Variable.of(Name(name), column)
    return tuple(found.values())


def _used_variables(terms: Terms) -> list[int]:
    used = list(dict.fromkeys(number for term in terms.terms for number in term))
    # Inside an interaction, the order of the variables decides the order of its columns.
    return used if not terms.terms or len(terms.terms[-1]) == 1 else sorted(used)


def _read_weights(table: Table, weights: Any) -> Column:
    column = read_column(table.per_row("weights", weights), "weights")
    if column.is_factor:
        raise ArgumentError("weights must be numbers, or the name of a numeric column.")
    return column


def _checked_weights(values: np.ndarray) -> np.ndarray:
    if not np.isfinite(values).all() or (values < 0).any() or not values.any():
        raise ArgumentError("weights must be finite, not negative, not missing and not all zero.")
    return values.copy()


def _subset_rows(table: Table, subset: Any) -> np.ndarray | None:
    if subset is None:
        return None
    if isinstance(subset, str):
        mask = evaluate(parse(subset), table, summaries=True)
        if mask.kind != "logical":
            raise ArgumentError(f"subset must be a condition, and {subset!r} is not one.")
        return np.flatnonzero(mask.values == 1)
    is_sequence = pd.api.types.is_list_like(subset) and getattr(subset, "ndim", 1) == 1
    if not is_sequence or isinstance(subset, set | dict):
        raise ArgumentError("subset must be a Boolean mask, index labels or a condition.")
    if pd.api.types.infer_dtype(subset) == "boolean":
        return np.flatnonzero(read_column(table.per_row("subset", subset), "subset").values == 1)
    if not table.frame.index.is_unique:
        raise ArgumentError(
            "subset holds labels, but the index has duplicates. Use data.reset_index(drop=True)."
        )
    labels = pd.Index(subset)
    rows = table.frame.index.get_indexer(labels).astype(np.int64)
    if (rows < 0).any():
        raise ArgumentError(f"subset has labels that the index lacks: {listing(labels[rows < 0])}.")
    return rows


def _gaps(columns: dict[Node, Column], rows: np.ndarray | None) -> dict[Node, np.ndarray]:
    """For each column with missing values among `rows`, where they are."""
    gaps = {}
    for node, column in columns.items():
        missing = np.isnan(column.values)
        if np.count_nonzero(missing):
            missing = missing if missing.ndim == 1 else missing.any(axis=0)
            gaps[node] = missing if rows is None else missing[rows]
    return {node: missing for node, missing in gaps.items() if missing.any()}


def _with_response(
    terms: Terms, response: Column | None, others: dict[Node, Column]
) -> dict[Node, Column]:
    return {terms.response: response, **others} if terms.response and response else others


def _names(nodes: Any) -> str:
    return listing(node.name if isinstance(node, Name) else deparse(node) for node in nodes)


def _apply_na_action(
    action: str,
    terms: Terms,
    response: Column | None,
    others: dict[Node, Column],
    rows: np.ndarray | None,
) -> np.ndarray | None:
    gaps = {} if action == "pass" else _gaps(_with_response(terms, response, others), rows)
    if not gaps:
        return rows
    if action == "fail":
        raise DataError(
            f"There are missing values in {_names(gaps)}. Fill them in, or pass "
            'na_action="omit" to drop those rows.'
        )
    masks = list(gaps.values())
    if action == "rpart":
        no_response = gaps.pop(terms.response, False) if terms.response else False
        empty = len(gaps) == len(others) > 0 and np.logical_and.reduce(list(gaps.values()))
        masks = [np.broadcast_to(no_response | empty, masks[0].shape)]
    kept = np.flatnonzero(~np.logical_or.reduce(masks))
    if len(kept) == len(masks[0]):
        return rows
    return kept if rows is None else rows[kept]


def _why_empty(
    chosen: int, terms: Terms, response: Column | None, others: dict[Node, Column]
) -> str:
    if not chosen:
        return "There are no rows to fit."
    gaps = _gaps(_with_response(terms, response, others), None)
    culprits = [node for node, missing in gaps.items() if missing.all()] or gaps
    return f"No rows are left, because of the missing values in {_names(culprits)}."
