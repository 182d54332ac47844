"""A computed response, held in a column so that every fold sees the same values."""

from __future__ import annotations

import re
from dataclasses import replace

import pandas as pd

from pyrclass.core.formula.parser import parse
from pyrclass.core.formula.syntax import Call, Constant, Name, Node, Sum, deparse, names_in
from pyrclass.core.frame import pandas_values
from pyrclass.evaluate.task import Task

# Summaries, level numbers and labels given by position all change with the rows at hand.
_USES_OTHER_ROWS = re.compile(r"\b(?:mean|median|scale|poly|as\.numeric|as\.integer)\(|labels =")


def with_fixed_response(task: Task) -> Task:
    """As caret does, compute once on all rows what a fold's own rows would give differently.

    That includes a response made from a predictor, which imputation and SMOTE change.
    """
    response = task.design.response
    assert response is not None
    sources = set(names_in(response.node))
    varies = _USES_OTHER_ROWS.search(response.expression) or sources.intersection(task.columns)
    if not (response.expression and varies):
        return task
    values = pandas_values(response, task.y)
    data = task.data.copy(deep=False)
    data[response.name] = pd.array(values, "Int64") if response.unit == "integer" else values
    formula = parse(task.formula)
    assert isinstance(formula, Call)
    # The dot would now take in the columns that the response is made of.
    others = tuple(("+", Name(name)) for name in task.data.columns if name not in sources)
    dot = Call("(", (Sum(others[0][1], others[1:]) if others else Constant(1.0),))
    text = deparse(Call("~", (Name(response.name), _spelt_out(formula.arguments[1], dot))), True)
    design = replace(task.design, response=replace(response, expression="", state=()))
    return replace(task, formula=text, data=data, design=design)


def _spelt_out(node: Node, dot: Node) -> Node:
    if isinstance(node, Sum):
        rest = tuple((sign, _spelt_out(operand, dot)) for sign, operand in node.rest)
        return Sum(_spelt_out(node.first, dot), rest)
    if isinstance(node, Call):
        return replace(node, arguments=tuple(_spelt_out(each, dot) for each in node.arguments))
    return dot if node == Name(".") else node
