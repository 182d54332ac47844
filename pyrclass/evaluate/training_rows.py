"""The call that fits a model to one set of training rows, prepared and balanced."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from pyrclass.core.arguments import per_level
from pyrclass.core.design import Design
from pyrclass.core.errors import ArgumentError, DataError, listing, warn
from pyrclass.core.rng import Rng
from pyrclass.core.table import Table
from pyrclass.evaluate import imbalance
from pyrclass.evaluate.inputs import Classes
from pyrclass.evaluate.preparation import Preparation, learn
from pyrclass.evaluate.synthesis import with_synthetic_rows
from pyrclass.evaluate.task import Task, constant_variables, whole_frame
from pyrclass.evaluate.workflows import ROW_OPTIONS, Workflow

_SMOTE_NEIGHBOURS = 5
_TAKE_CONSTANTS = ("rpart", "tree", "decision_tree", "c50", "bagging", "random_forest", "gbm")


@dataclass(frozen=True)
class Call:
    formula: str
    data: pd.DataFrame
    y: np.ndarray
    options: dict[str, Any]

    def take(self, rows: np.ndarray) -> Call:
        options = {
            name: value[rows] if name in ROW_OPTIONS and value is not None else value
            for name, value in self.options.items()
        }
        return Call(self.formula, self.data.take(rows), self.y[rows], options)


def training_call(
    made: Workflow, task: Task, rows: np.ndarray, rng: Rng
) -> tuple[Call, Preparation]:
    # Rows that the model will drop must count neither for the balance nor for the levels in use.
    if made.drops_incomplete_rows:
        rows = rows[task.complete[rows]]
    if not len(rows):
        raise DataError('There are no complete rows to train on. Try preprocess="impute".')
    call = Call(task.formula, task.data, task.y, dict(made.options)).take(rows)
    preparation = learn(made.preprocess, task, call.data)
    call = replace(call, data=preparation.apply(call.data))
    if made.balance is not None:
        call = _balanced(call, made, task, rng)
    if made.model == "qda":
        call = _with_levels_in_every_class(call, task)
    call = replace(call, data=_without_unused_levels(call.data, task.design))
    if made.model.removeprefix("pruned_") not in _TAKE_CONSTANTS:
        call = replace(call, formula=_without_constant_terms(call, task))
    return call, preparation


def _balanced(call: Call, made: Workflow, task: Task, rng: Rng) -> Call:
    classes = Classes(call.y, task.classes.categories)
    if made.balance in ("down", "up"):
        draw = imbalance.fewer_rows if made.balance == "down" else imbalance.more_rows
        return call.take(draw(call.y, 1, rng))
    if made.balance != "smote":
        return replace(call, options=call.options | _weight_options(call, made, classes))
    if any(call.options.get(name) is not None for name in ROW_OPTIONS):
        raise ArgumentError(f"SMOTE's new rows would have no {' or '.join(ROW_OPTIONS)}.")
    table, names, lacking = (
        Table(call.data),
        task.design.data_columns,
        imbalance.shortfalls(call.y, 1),
    )
    data, y = with_synthetic_rows(
        table, names, task.nominal, classes, lacking, _SMOTE_NEIGHBOURS, rng
    )
    return replace(call, data=data, y=y)


def _weight_options(call: Call, made: Workflow, classes: Classes) -> dict[str, Any]:
    """Class weights, in the form in which the model takes them."""
    counts, present = classes.counts, classes.counts > 0
    if made.balance == "weights":
        weights = imbalance.balancing_weights(counts)
    else:
        weights = per_level("balance", made.balance, classes.labels)
        if (weights <= 0).any():
            raise ArgumentError("The weights in balance must be above 0.")
    forms = {
        "class_weights": dict(
            zip(np.array(classes.labels)[present], weights[present], strict=True)
        ),
        "prior": (weights * counts / (weights @ counts))[present],
    }
    # tree's own weights give wrong answers in R.
    if "weights" in made.parameters and made.model not in ("tree", "pruned_tree"):
        given = call.options.get("weights")
        return {"weights": weights[call.y] * (1 if given is None else np.asarray(given, float))}
    for name, value in forms.items():
        if name in made.parameters:
            if call.options.get(name) is not None:
                raise ArgumentError(f"balance sets {name}, so pass only one of the two.")
            return {name: value}
    raise ArgumentError(f'{made.name} takes no class weights. Use balance="up" or "down".')


def _with_levels_in_every_class(call: Call, task: Task) -> Call:
    """qda cannot fit a level that a class lacks. Where only these rows do, it joins another."""
    data = call.data.copy(deep=False)
    for variable in task.design.variables:
        if variable.kind in ("numeric", "matrix") or variable.expression:
            continue
        column = data[variable.name]
        everywhere = _levels_of_every_class(task.data[variable.name], task.y)
        lost = column.isin(everywhere - _levels_of_every_class(column, call.y))
        if lost.any() and not lost.all():
            data[variable.name] = column.mask(lost, column[~lost].mode().iloc[0]).array
            warn(f"A class lacks a rare level of {variable.name!r}, which joins the commonest.")
    return replace(call, data=data)


def _levels_of_every_class(column: pd.Series, y: np.ndarray) -> set[Any]:
    held = (set(column[y == code].dropna().unique()) for code in np.unique(y[y >= 0]))
    return set.intersection(*held)


def _without_unused_levels(data: pd.DataFrame, design: Design) -> pd.DataFrame:
    data = data.copy(deep=False)
    for variable in (*design.variables, design.response):
        if variable is None or variable.expression:
            continue
        if variable.is_factor or variable is design.response:
            column = data[variable.name]
            if isinstance(column.dtype, pd.CategoricalDtype):
                data[variable.name] = column.array.remove_unused_categories()
    return data


def _without_constant_terms(call: Call, task: Task) -> str:
    """The formula without what is constant only here, as when a rare value is held out."""
    lost = constant_variables(whole_frame(call.formula, call.data)) - task.constant
    if not lost:
        return call.formula
    variables = task.design.variables
    terms = [
        ":".join(variables[i].expression or variables[i].label for i in term)
        for term in task.design.terms
        if any(variables[i].name in lost for i in term)
    ]
    warn(f"The training rows do not vary in {listing(sorted(lost))}, so the model does without.")
    return f"{call.formula.rstrip()} - {' - '.join(terms)}"
