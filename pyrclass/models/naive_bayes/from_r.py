"""R's naiveBayes object as a record."""

from __future__ import annotations

import numpy as np
import pandas as pd

from pyrclass.core.design import Design, Variable
from pyrclass.core.errors import DataError, FormulaError
from pyrclass.core.formula.functions import FUNCTIONS, LEARNING
from pyrclass.core.formula.parser import parse
from pyrclass.core.formula.syntax import Call, deparse
from pyrclass.core.r_value import RValue
from pyrclass.models.naive_bayes.record import Layout, NaiveBayesRecord


def record_from_r(
    fit: RValue, classes: np.ndarray, layout: Layout, laplace: float | None, r_defects: str | None
) -> NaiveBayesRecord:
    """The tables are a list in R's own object, and already side by side in the script's."""
    counts, parts = fit["apriori"].ints(), fit["tables"]
    cells = np.hstack([p.floats() for p in parts.data]) if parts.kind == "list" else parts.floats()
    rows, is_normal = counts > 0, layout.widths == 0
    is_moment = is_normal.repeat(np.where(is_normal, 2, layout.widths))
    moments, tables = cells[rows][:, is_moment], cells[rows][:, ~is_moment]
    means, sds = moments[:, ::2], moments[:, 1::2]
    return NaiveBayesRecord(classes, counts[rows], layout, means, sds, tables, laplace, r_defects)


def design_from_r(fit: RValue) -> Design:
    """The object holds no terms and no response name, only a table under each predictor's name."""
    labels = tuple(fit["apriori"].dimnames(0))
    is_logical = fit.get("levels").kind == "logical"
    categories = pd.Index([label == "TRUE" for label in labels] if is_logical else labels)
    response = Variable("Y", "", "factor", labels, categories)
    tables = fit["tables"]
    variables = tuple(map(_predictor, tables.names, tables.data))
    formula = f"Y ~ {' + '.join(variable.label for variable in variables)}"
    return Design(formula, response, variables, tuple((j,) for j in range(len(variables))))


def _predictor(name: str, table: RValue) -> Variable:
    levels, expression = tuple(table.dimnames(1)), _expression(name)
    if not levels or levels == ("FALSE", "TRUE"):
        return Variable(name, expression, "logical" if levels else "numeric")
    return Variable(name, expression, "factor", levels, pd.Index(levels))


def _expression(name: str) -> str:
    """A name that reads as R prints a call of a known function is a transformed term."""
    try:
        node = parse(name)
    except FormulaError:
        return ""
    if not isinstance(node, Call) or deparse(node) != name:
        return ""
    if node.function in LEARNING:
        raise DataError(
            f"R does not store what {name} learnt. In R, put its values in a column and refit."
        )
    return deparse(node, True) if node.function in FUNCTIONS else ""
