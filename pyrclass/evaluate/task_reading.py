"""From the arguments of a resampling call to its task."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from pyrclass.core.arguments import one_of
from pyrclass.core.columns import Column, as_factor
from pyrclass.core.defects import keeps_defects
from pyrclass.core.errors import ArgumentError, DataError, FormulaError, listing, warn
from pyrclass.core.formula.syntax import names_in
from pyrclass.core.formula.terms import expand
from pyrclass.core.table import Table
from pyrclass.evaluate.inputs import classes_of
from pyrclass.evaluate.measures import MEASURES, check_metrics
from pyrclass.evaluate.response import with_fixed_response
from pyrclass.evaluate.tables import read_costs
from pyrclass.evaluate.task import Task, constant_variables, whole_frame
from pyrclass.evaluate.workflows import ROW_OPTIONS, Workflow
from pyrclass.models import MODELS


def read_task(
    formula: str,
    data: Any,
    workflows: Sequence[Workflow],
    metrics: tuple[str, ...],
    positive: Any,
    cost_matrix: Any,
    engine: str,
) -> Task:
    engine = one_of("engine", engine, ("auto", "native", "r"))
    task = with_fixed_response(_task_of(formula, data, engine))
    response, everyone = task.design.response, [c for made in workflows for c in made.candidates()]
    assert response is not None
    metrics += tuple(made.metric for made in workflows if made.metric)
    if (
        response.is_factor
        or positive is not None
        or cost_matrix is not None
        or any(MEASURES[name].needs != "numbers" for name in metrics)
        or any(_classifies(made, task.y) for made in everyone)
    ):
        task = _with_classes(task, response.column(task.y), positive, cost_matrix)
    elif np.isinf(task.y).any():
        raise DataError(f"The response {response.name!r} has infinite values.")
    check_metrics(metrics, task.size > 0, cost_matrix is not None)
    for made in everyone:
        _check_threshold(made.threshold, task)
    if unlabelled := len(task.y) - len(task.labelled_rows):
        warn(f"{unlabelled} rows have no value of {response.name!r}, and are left out.")
    if any(made.drops_incomplete_rows for made in everyone):
        _warn_of_removed_columns(task)
    return task


def _task_of(formula: str, data: Any, engine: str) -> Task:
    table = Table(data)
    # Copying joins columns of one type into a block, which makes each fold's rows quick to take.
    data = table.frame.set_axis(list(table.names), axis=1).copy()
    frame = whole_frame(formula, data)
    design = frame.design
    if frame.y is None or frame.y.ndim > 1:
        raise FormulaError("Resampling needs a response of one column.")
    named = (name for node in expand(formula, table.names).variables for name in names_in(node))
    columns = tuple(name for name in dict.fromkeys(named) if name in table)
    others = [name for name in columns if name not in design.names]
    complete = frame.complete() & data[others].notna().all(axis=1).to_numpy()
    plain = frame.is_finite and not any(each.is_factor for each in design.variables)
    constant = constant_variables(frame)
    return Task(formula, data, design, frame.y, columns, complete, constant, plain, engine)


def _warn_of_removed_columns(task: Task) -> None:
    removed = set(task.columns) - set(task.design.data_columns)
    if gappy := sorted(name for name in removed if task.data[name].hasnans):
        warn(
            f"As in R, training leaves out the rows that lack {listing(gappy)}, although the "
            "formula removes that. To keep those rows, drop the column from the data instead."
        )


def _classifies(made: Workflow, y: np.ndarray) -> bool:
    """Whether a workflow takes a numeric response for classes."""
    if made.balance is not None or made.threshold is not None:
        return True
    if made.model in MODELS and not MODELS[made.model].regression:
        return True
    kinds = {str(made.options.get(name)) for name in ("method", "type", "distribution")}
    if made.model == "gbm" and made.option("distribution") is None:
        return bool(np.isin(y[~np.isnan(y)], (0, 1)).all())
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
