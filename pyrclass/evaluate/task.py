"""The data of one resampling run, checked once for all its folds and models."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from pyrclass.core.arguments import one_of
from pyrclass.core.columns import Column, as_factor
from pyrclass.core.defects import keeps_defects
from pyrclass.core.design import Design
from pyrclass.core.errors import ArgumentError, DataError, FormulaError, listing, warn
from pyrclass.core.formula.syntax import names_in
from pyrclass.core.frame import ModelFrame
from pyrclass.core.table import Table
from pyrclass.core.training_frame import model_frame
from pyrclass.evaluate.inputs import Classes, classes_of
from pyrclass.evaluate.measures import MEASURES, check_metrics, default_metrics
from pyrclass.evaluate.tables import read_costs
from pyrclass.evaluate.workflows import ROW_OPTIONS, Workflow
from pyrclass.models import MODELS


@dataclass(frozen=True)
class Task:
    """`y` holds class positions, with -1 for missing, or else numbers.

    `complete` marks the rows without a missing predictor. `constant` names the variables that
    never vary, and `plain` says that all are finite numbers.
    """

    formula: str
    data: pd.DataFrame
    design: Design
    y: np.ndarray
    categories: pd.Index | None
    positive: int | None
    costs: np.ndarray | None
    complete: np.ndarray
    constant: frozenset[str]
    plain: bool
    engine: str
    groups: np.ndarray | None = None

    @property
    def classes(self) -> Classes:
        assert self.categories is not None
        return Classes(self.y, self.categories)

    @property
    def size(self) -> int:
        return 0 if self.categories is None else len(self.categories)

    @property
    def positive_class(self) -> Any:
        return None if self.positive is None else self.classes.categories.tolist()[self.positive]

    @property
    def default_metrics(self) -> tuple[str, ...]:
        return default_metrics(self.size > 0, self.costs is not None)

    @property
    def labelled_rows(self) -> np.ndarray:
        return np.flatnonzero(self.y >= 0 if self.size else ~np.isnan(self.y))

    @property
    def nominal(self) -> set[str]:
        """The columns that factors are made of, such as x in factor(x)."""
        factors = (variable for variable in self.design.variables if variable.is_factor)
        return {name for variable in factors for name in names_in(variable.node)}

    def response(self, rows: np.ndarray) -> Column:
        if self.categories is None:
            return Column("numeric", self.y[rows])
        return Column("factor", self.y[rows] + 1.0, tuple(self.classes.labels), self.categories)


def named_frame(data: Any) -> pd.DataFrame:
    """The data, with the column names by which a formula knows them."""
    table = Table(data)
    return table.frame.set_axis(list(table.names), axis=1)


def whole_frame(formula: str, data: pd.DataFrame) -> ModelFrame:
    return model_frame(formula, data, na_action="pass", allow_offset=True, allow_no_terms=True)


def constant_variables(frame: ModelFrame) -> frozenset[str]:
    varies = np.fmax.reduce(frame.columns, axis=1) > np.fmin.reduce(frame.columns, axis=1)
    starts = zip(frame.design.names, frame.design.starts, strict=False)
    return frozenset(name for name, start in starts if not varies[start])


def read_task(
    formula: str,
    data: Any,
    workflows: Sequence[Workflow],
    metrics: tuple[str, ...],
    positive: Any,
    cost_matrix: Any,
    engine: str,
) -> Task:
    data = named_frame(data)
    frame = whole_frame(formula, data)
    response = frame.design.response
    assert response is not None and frame.y is not None
    if response.kind == "matrix":
        raise FormulaError("Resampling needs a response of one column.")
    everyone = [each for made in workflows for each in made.candidates()]
    metrics += tuple(made.metric for made in workflows if made.metric)
    task = Task(
        formula, data, frame.design, frame.y, None, None, None, frame.complete(),
        constant_variables(frame),
        frame.is_finite and not any(each.is_factor for each in frame.design.variables),
        one_of("engine", engine, ("auto", "native", "r")),
    )  # fmt: skip
    asks_classes = any(MEASURES[name].needs != "numbers" for name in metrics) or any(
        argument is not None for argument in (positive, cost_matrix)
    )
    two_values = np.isin(frame.y[~np.isnan(frame.y)], (0, 1)).all()
    if response.is_factor or asks_classes or any(_classifies(w, two_values) for w in everyone):
        task = _with_classes(task, response.column(frame.y), positive, cost_matrix)
    elif np.isinf(task.y).any():
        raise DataError(f"The response {response.name!r} has infinite values.")
    check_metrics(metrics, task.size > 0, cost_matrix is not None)
    for each in everyone:
        _check_threshold(each.threshold, task)
    if unlabelled := len(data) - len(task.labelled_rows):
        warn(f"{unlabelled} rows have no value of {response.name!r}, and are left out.")
    return task


def _classifies(made: Workflow, zero_or_one: bool) -> bool:
    """Whether a workflow takes a numeric response for classes."""
    if made.balance is not None or made.threshold is not None:
        return True
    if made.model in MODELS and not MODELS[made.model].regression:
        return True
    kinds = {str(made.options.get(name)) for name in ("method", "type", "distribution")}
    if made.model == "gbm" and zero_or_one and made.option("distribution") is None:
        return True
    return bool(kinds & {"class", "C-classification", "nu-classification", "bernoulli", "adaboost"})


def _with_classes(task: Task, column: Column, positive: Any, cost_matrix: Any) -> Task:
    response, classes = task.design.response, classes_of(column)
    assert response is not None
    if not column.is_factor and (np.floor(column.values) < column.values).any():
        raise DataError(
            f"The model, a step or a metric needs classes, but {response.name!r} holds fractions. "
            "If they are classes, make the response a factor."
        )
    present = np.flatnonzero(classes.counts)
    if len(present) < 2:
        held = f"only the class {listing(classes.categories[present])}" if len(present) else "none"
        raise DataError(f"Two classes are needed, but {response.name!r} has {held}.")
    costs = None if cost_matrix is None else read_costs(cost_matrix, classes.labels)
    classes = classes_of(as_factor(column).recoded(present))
    data = task.data
    if not column.is_factor and not response.expression:
        data = data.copy(deep=False)
        data[response.name] = classes.categorical()
    case = 1 if len(present) == 2 else None
    return replace(
        task,
        data=data,
        y=classes.codes,
        categories=classes.categories,
        positive=case if positive is None else classes.position("positive", positive),
        costs=None if costs is None else costs[np.ix_(present, present)],
    )


def _check_threshold(threshold: float | str | None, task: Task) -> None:
    if threshold in ("bayes", "cost") and task.costs is None:
        raise ArgumentError(f"threshold={threshold!r} needs a cost_matrix.")
    if threshold not in (None, "bayes") and task.size != 2:
        raise ArgumentError(
            f"A threshold separates two classes, but there are {task.size}. With a cost_matrix, "
            'threshold="bayes" suits any number.'
        )


def bound(made: Workflow, task: Task) -> Workflow:
    """A workflow with its options by row as arrays, and its engine among the options."""
    table, options = Table(task.data), {**made.options, "engine": task.engine}
    for name in ROW_OPTIONS:
        if options.get(name) is not None:
            options[name] = table.per_row(name, options[name]).array
    # Workers may have been started under other settings, or on other machines.
    engines = MODELS[made.model].engines if made.model in MODELS else ("native", "r")
    if task.engine == "auto" and os.environ.get("PYRCLASS_ENGINE") in engines:
        options["engine"] = os.environ["PYRCLASS_ENGINE"]
    if "r_defects" in made.parameters:
        options["r_defects"] = "keep" if keeps_defects(options.get("r_defects")) else "fix"
    return replace(made, options=options)
