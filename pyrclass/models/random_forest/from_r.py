"""R's randomForest object as a record."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from pyrclass.core.defects import keeps_defects, warn_corrected
from pyrclass.core.design import Design, Variable
from pyrclass.core.errors import DataError
from pyrclass.core.formula.evaluate import evaluate
from pyrclass.core.formula.parser import parse
from pyrclass.core.formula.syntax import deparse, quote_name
from pyrclass.core.r_math import long_mean
from pyrclass.core.r_terms import design_from_terms
from pyrclass.core.r_value import RValue
from pyrclass.core.record import require
from pyrclass.core.table import Table
from pyrclass.models.random_forest.record import ForestOutcome, ForestRecord, ForestTrees

_POSITIONS = "as.numeric("


def record_from_r(fit: RValue, index: pd.Index, test_index: pd.Index | None) -> ForestRecord:
    """The intercept of `coefs` and the test set's proximities are taken as they are."""
    ntree, classes = int(fit["ntree"].scalar()), len(fit.get("classes"))
    importance, times = fit["importance"].floats(), fit["oob.times"].ints().astype(np.int32)
    shuffled, forest, test = importance.shape[1] > 1, fit.get("forest"), fit.get("test")
    cutoff = _floats(forest.get("cutoff"))
    inbag = fit.get("inbag")
    return ForestRecord(
        ntree,
        int(fit["mtry"].scalar()),
        np.ones(classes) / max(classes, 1) if cutoff is None else cutoff,
        None if forest.is_null else _trees(forest, bool(classes)),
        _outcome(fit, index, times),
        times,
        importance[:, -1],
        importance[:, :-1] if shuffled else None,
        fit["importanceSD"].floats().reshape(len(importance), -1) if shuffled else None,
        _floats(fit.get("localImportance")),
        None if inbag.is_null else inbag.data.reshape(ntree, -1).astype(np.int32),
        None if test_index is None else _outcome(test, test_index, np.full(len(test_index), ntree)),
        _floats(fit.get("coefs")),
    )


def _floats(value: RValue) -> np.ndarray | None:
    return None if value.is_null else value.floats()


def _trees(forest: RValue, classification: bool) -> ForestTrees:
    sizes = forest["ndbigtree"].ints()

    def table(name: str) -> np.ndarray:
        return forest[name].data.reshape(len(sizes), -1)

    used = np.arange(table("bestvar").shape[1]) < sizes[:, None]
    splits, values = table("nodestatus")[used] != -1, table("nodepred")[used].astype(np.float64)
    if classification:
        # R can leave an empty leaf without a class.
        values = np.maximum(values, 1) - 1
    trees = ForestTrees(
        sizes,
        np.where(splits, table("bestvar")[used] - 1, -1).astype(np.int32),
        np.where(splits, table("xbestsplit")[used], values),
        values[:0] if classification else values[splits],
    )
    left = table("treemap" if classification else "leftDaughter")[:, : used.shape[1]][used]
    require((left == trees.left + splits).all(), "its nodes are not in the order of growth")
    return trees


def _outcome(part: RValue, index: pd.Index, times: np.ndarray) -> ForestOutcome:
    def response(value: RValue) -> np.ndarray | None:
        return value.codes().astype(np.int32) if "levels" in value.attributes else _floats(value)

    votes = _floats(part.get("votes"))
    if votes is not None:
        # They are counts or shares, as norm.votes had it.
        totals = np.maximum(votes.sum(axis=1, keepdims=True), 0.5)
        votes = np.rint(np.nan_to_num(votes / totals * times[:, None])).astype(np.int32)
    y, errors = response(part.get("y")), _floats(part.get("mse" if votes is None else "err.rate"))
    return ForestOutcome(
        index,
        y,
        response(part.get("predicted")),
        votes,
        None if errors is None else errors.reshape(len(errors), -1),
        _floats(part.get("proximity")),
    )


def read_saved(fit: RValue) -> tuple[ForestRecord, Design]:
    """A fit that R saved. It does not hold its test set's response, so that set is left out."""
    if fit.get("forest").is_null:
        raise DataError("The forest was not kept. In R, refit with keep.forest = TRUE.")
    design = _design(fit)
    names = fit.get("predicted").names or fit.get("votes").dimnames(0)
    index = pd.Index(names) if names else pd.RangeIndex(1, len(fit["oob.times"]) + 1)
    record = record_from_r(fit, index, None)
    if record.coefs is not None and record.oob.y is not None and not keeps_defects(None):
        intercept, slope = record.coefs
        coefs = np.array([intercept + long_mean(record.oob.y) * (1 - slope), slope])
        record = replace(record, coefs=coefs)
        warn_corrected("forest_corr_bias")
    return record, design


def _design(fit: RValue) -> Design:
    names, stored = fit["importance"].dimnames(0), fit["forest"]["xlevels"].data
    levels = {
        name: value.strings()
        for name, value in zip(names, stored, strict=True)
        if value.kind == "character"
    }
    supervised = fit["type"].scalar() != "unsupervised"
    classes = fit.get("classes").strings() if supervised else []
    terms = fit.get("terms")
    if terms.is_null:
        return _design_without_formula(fit, names, levels, classes, supervised)
    types = terms.attribute("dataClasses")
    # With a formula, R keeps an ordered factor's positions and forgets its levels.
    ordered = {
        name for name, kind in zip(types.names, types.data, strict=True) if kind == "ordered"
    }
    design = design_from_terms(terms, dict.fromkeys(ordered, ("",)) | levels, classes)
    require(sorted(design.names) == sorted(names), "its predictors are not those of its formula")
    by_name = dict(zip(design.names, design.variables, strict=True))
    variables = tuple(
        Variable(name, f"{_POSITIONS}{deparse(by_name[name].node, True)})")
        if name in ordered
        else by_name[name]
        for name in names
    )
    return replace(design, variables=variables, terms=tuple((j,) for j in range(len(names))))


def require_ordered(design: Design, data: Any) -> None:
    """Positions mean nothing in a column whose levels have no order, so refuse one."""
    for variable in design.variables:
        if not variable.expression.startswith(_POSITIONS) or variable.name.startswith(_POSITIONS):
            continue
        factor = parse(variable.expression.removeprefix(_POSITIONS)[:-1])
        if evaluate(factor, Table(data)).kind not in ("ordered", "numeric"):
            raise DataError(
                f"{variable.name!r} was an ordered factor, whose levels R does not save with a "
                "forest. Make it pd.Categorical(values, categories, ordered=True), with all of "
                "R's levels in R's order."
            )


def _design_without_formula(
    fit: RValue,
    names: list[str],
    levels: dict[str, list[str]],
    classes: list[str],
    supervised: bool,
) -> Design:
    def variable(name: str, labels: list[str], kind: str) -> Variable:
        return (
            Variable(name, "", kind, tuple(labels), pd.Index(labels)) if labels else Variable(name)
        )

    counts = fit["forest"]["ncat"].ints()
    variables = tuple(
        variable(name, levels.get(name, []), "factor" if count > 1 else "ordered")
        for name, count in zip(names, counts, strict=True)
    )
    response = variable("y", classes, "factor") if supervised else None
    formula = f"{'y ' * supervised}~ {' + '.join(map(quote_name, names))}"
    return Design(formula, response, variables, tuple((j,) for j in range(len(names))))
