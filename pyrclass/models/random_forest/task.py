"""A problem in the form in which trees are grown."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from pyrclass.core.r_math import long_mean, long_sum, plain_sum
from pyrclass.models.random_forest.growing.columns import Columns, ranked, with_tie_order
from pyrclass.models.random_forest.growing.sampling import Stratum
from pyrclass.models.random_forest.growing.workspace import Rules
from pyrclass.models.random_forest.problem import Problem

# With a class lighter than this, R's guard against a side without weight can apply.
_LIGHT_CLASS = 1e-4


@dataclass(frozen=True)
class Task:
    """All that growing a tree needs, and so what a remote worker is sent.

    `y` holds classes from 0, or the response less its `centre`. `shuffles` is 0 without importance.
    """

    x: np.ndarray
    y: np.ndarray
    centre: float
    columns: Columns
    class_weights: np.ndarray
    strata: tuple[Stratum, ...]
    rules: Rules
    replace: bool
    unsupervised: bool
    shuffles: int
    local: bool
    keep_counts: bool


def prepare(problem: Problem) -> Task:
    frame, centre, weights = problem.frame, 0.0, np.empty(0)
    x, columns = frame.columns, ranked(frame.columns, frame.design.level_counts)
    if frame.y is None:
        x, ranks = np.tile(x, 2), np.tile(columns.ranks, 2)
        y, columns = np.repeat([0.0, 1.0], len(frame)), columns._replace(ranks=ranks, places=ranks)
    else:
        centre = 1.0 if problem.classes else long_mean(frame.y)
        y = frame.y - centre
    if problem.classes:
        weights = _class_weights(np.bincount(y.astype(np.int64)), problem.classwt)
        if not problem.match_r and problem.classwt is None:
            weights[:] = 1
    rules = _rules(problem, weights)
    if rules.exact and (weights != 1).any() and not problem.unsupervised:
        columns = with_tie_order(columns)
    return Task(
        x,
        y,
        0.0 if problem.classes else centre,
        columns,
        weights,
        _strata(problem, len(y)),
        rules,
        problem.replace,
        problem.unsupervised,
        shuffles=problem.importance * (1 if problem.classes else problem.n_perm),
        local=problem.local_imp,
        keep_counts=problem.keep_inbag,
    )


def _rules(problem: Problem, class_weights: np.ndarray) -> Rules:
    return Rules(
        problem.mtry,
        problem.nodesize,
        problem.most_nodes,
        exact=problem.match_r,
        plain=problem.match_r and bool((class_weights < _LIGHT_CLASS).any()),
        plain_gains=problem.match_r and problem.classwt is not None,
    )


def _class_weights(counts: np.ndarray, classwt: np.ndarray | None) -> np.ndarray:
    """In this order of operations a default weight is often not quite 1, and R's trees show it."""
    n = counts.sum()
    prior = counts / n if classwt is None else classwt / plain_sum(classwt)
    return prior * n / counts


def _strata(problem: Problem, n: int) -> tuple[Stratum, ...]:
    weights = problem.frame.weights
    shares = None if weights is None else weights / long_sum(weights)
    codes = np.zeros(n) if problem.strata is None else problem.strata
    members = (np.flatnonzero(codes == code) for code in range(len(problem.sampsize)))
    return tuple(
        Stratum(rows.astype(np.uint32), size, None if shares is None else shares[rows])
        for rows, size in zip(members, problem.sampsize, strict=True)
    )
