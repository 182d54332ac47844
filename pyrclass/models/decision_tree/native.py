"""Fitting and predicting."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
import pandas as pd

from pyrclass.core.arguments import positive
from pyrclass.core.errors import ArgumentError, DataError
from pyrclass.core.frame import ModelFrame
from pyrclass.core.jit import uncompiled_if_small
from pyrclass.core.rng import Rng
from pyrclass.core.sampling import sample_positions
from pyrclass.core.threads import stop_flag
from pyrclass.models.decision_tree.coding import coded_columns, new_rows
from pyrclass.models.decision_tree.cost_complexity import prune_by_cross_validation
from pyrclass.models.decision_tree.error_pruning import prune_by_estimated_errors
from pyrclass.models.decision_tree.growth import Growth
from pyrclass.models.decision_tree.holdout import prune_on_rows
from pyrclass.models.decision_tree.problem import Problem
from pyrclass.models.decision_tree.record import DecisionTreeRecord, TreeNodes
from pyrclass.models.decision_tree.settings import TreeSettings
from pyrclass.models.decision_tree.subtrees import averaged, predicted_classes, snipped


def fit(
    frame: ModelFrame, settings: TreeSettings, holdout: Any, folds: int, rule: str, rng: Rng
) -> DecisionTreeRecord:
    problem = Problem(frame, settings)
    if settings.prune == "cost_complexity":
        assigned = _draw_folds(len(frame), folds, rng)
        with uncompiled_if_small("decision_tree", problem.steps * (1 + folds)):
            nodes, sequence = prune_by_cross_validation(problem, assigned, rule)
        return DecisionTreeRecord(settings, nodes, problem.fill, sequence=sequence)
    with uncompiled_if_small("decision_tree", problem.steps):
        if settings.prune == "holdout":
            return _fit_with_holdout(problem, holdout, rng)
        nodes = _grow(problem, np.ones(len(frame)))
        if settings.prune == "error":
            nodes = prune_by_estimated_errors(nodes, problem)
        else:
            nodes = snipped(nodes, nodes.branches == 0)
    return DecisionTreeRecord(settings, nodes, problem.fill)


def _grow(problem: Problem, weight: np.ndarray) -> TreeNodes:
    return Growth(problem, weight).run(stop_flag())


def _draw_folds(n: int, folds: int, rng: Rng) -> np.ndarray:
    """R's `sample(rep(1:folds, length = n))`, counted from 0."""
    if n < 2:
        raise DataError('Cross-validation needs at least two rows. Pass prune="none".')
    return sample_positions(rng, n, n) % folds


def _fit_with_holdout(problem: Problem, holdout: Any, rng: Rng) -> DecisionTreeRecord:
    n, frame, held = len(problem.frame), problem.frame, None
    weight = np.ones(n)
    if isinstance(holdout, list | tuple | pd.Index | pd.Series):
        raise ArgumentError("holdout must be a share of the rows, or a DataFrame of other rows.")
    if pd.api.types.is_scalar(holdout):
        size = round(n * positive("holdout", holdout, 1))
        if not 0 < size < n:
            raise ArgumentError(
                f"holdout={holdout} of {n} rows leaves none to grow or to prune on."
            )
        rows = held = np.sort(sample_positions(rng, n, size))
        weight[held] = 0
    else:
        frame = new_rows(frame.design, holdout, response=True)
        rows = np.flatnonzero(frame.codes >= 0)
        if not len(rows):
            raise DataError("holdout has no rows with a class.")
    columns, classes = coded_columns(frame, problem.fill), frame.codes.astype(np.int32)
    nodes = prune_on_rows(_grow(problem, weight), columns, classes, rows)
    return DecisionTreeRecord(problem.settings, nodes, problem.fill, held)


def predict(record: DecisionTreeRecord, frame: ModelFrame, type: str) -> np.ndarray:
    """Each row's "class", counted from 0, or its "prob" of every class."""
    nodes, columns = record.nodes, coded_columns(frame, record.fill)
    with uncompiled_if_small("decision_tree predict", 5 * len(frame) * math.log2(len(nodes) + 1)):
        if type == "class":
            return predicted_classes(nodes, columns)
        return averaged(nodes, columns, nodes.probabilities)
