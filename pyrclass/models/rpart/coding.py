"""A problem as the arrays and the rule that the kernels read."""

from __future__ import annotations

import numpy as np

from pyrclass.core.jit import buffer
from pyrclass.core.r_math import plain_sum
from pyrclass.models.rpart import layout
from pyrclass.models.rpart.layout import Losses, Predictors, Rows, Rule
from pyrclass.models.rpart.problem import Problem


def predictors_of(problem: Problem) -> Predictors:
    frame = problem.frame
    x = frame.columns
    if not frame.is_finite and (infinite := np.isinf(x)).any():
        # While it fits, R takes an infinite value for a missing one.
        x = np.where(infinite, np.nan, x)
        x.flags.writeable = False
    levels = frame.design.level_counts
    # The rows of other predictors are never touched, and so take no memory.
    codes = np.empty(x.shape, np.uint32)
    owners, gapless = np.arange(len(x)), []
    for j in np.flatnonzero(levels):
        codes[j] = np.fmax(x[j], 1) - 1
        if frame.is_finite or not np.isnan(x[j]).any():
            gapless.append(j)
    # Factors without gaps all list the rows in the order of the data, so one list serves them.
    owners[gapless] = gapless[:1]
    list_of = (owners == np.arange(len(x))).cumsum()[owners] - 1
    offsets, positive = np.append(0, levels.cumsum()), (problem.weights > 0).view(np.uint8)
    return Predictors(x, levels, offsets, codes, list_of, buffer(problem.parms.cost), positive)


def rows_of(problem: Problem) -> tuple[Rows, Losses]:
    y, w, one = buffer(problem.y), buffer(problem.weights), np.ones(1)
    if problem.parms.method == "class":
        codes, loss = problem.frame.codes, buffer(problem.parms.loss)
        split_factors, risk_factors = _class_factors(codes, w, problem.parms.prior, loss)
        mass = w if (split_factors == 1).all() else split_factors[codes] * w
        rows = Rows(y, codes.astype(np.uint16), w, mass, split_factors)
        return rows, Losses(one, risk_factors, loss)
    is_rate = problem.parms.method == "poisson"
    times = buffer(problem.times) if is_rate else one
    rows = Rows(y, np.empty(0, np.uint16), w, times * w if is_rate else w, one)
    return rows, Losses(times, one, np.ones((1, 1)))


def _class_factors(
    codes: np.ndarray, w: np.ndarray, prior: np.ndarray, loss: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """What a class's weight is multiplied by in a split's impurity, and in a node's risk.

    By default both are 1 in theory, but their last bits decide ties.
    """
    shares = np.bincount(codes, w, len(prior)) / plain_sum(w)
    expected = loss * prior[:, None]
    altered, present = expected.cumsum(axis=1)[:, -1], shares > 0
    return (
        altered / np.where(present, plain_sum(expected.ravel()) * shares, 1),
        prior / np.where(present, shares, 1),
    )


def rule_of(problem: Problem, rows: Rows, even_costs: bool) -> Rule:
    control, parms, width = problem.control, problem.parms, len(problem.parms.cost)
    name = parms.split if parms.method == "class" else parms.method
    criterion = ("gini", "information", "anova", "poisson").index(name)
    weighted = problem.frame.weights is not None and bool((rows.w != 1).any())
    span = 1.0 if parms.method == "class" else float(np.abs(rows.y).max())
    heaviest, lightest = float(rows.mass.max()), float(rows.mass.min())
    # The screen's bounds do not allow for products that overflow or underflow.
    moderate = 1e-50 < min(span, heaviest) <= max(span, heaviest) < 1e50
    rule = Rule(
        criterion,
        control.minsplit,
        int(problem.minbucket),
        control.maxdepth,
        room=min(control.maxcompete + 1, width),
        maxsurrogate=min(control.maxsurrogate, width),
        usesurrogate=control.usesurrogate,
        surrogatestyle=control.surrogatestyle,
        complete=True,
        weighted=weighted,
        has_zeros=weighted and not rows.w.all(),
        uneven=weighted or name == "poisson" or max(heaviest - 1, 1 - lightest) > 1e-14,
        counted=len(parms.prior) == 2 and not weighted and heaviest == lightest == 1,
        screened=moderate and problem.minbucket > 0,
        # With room for two, R's list depends on the splits that it has dropped.
        rivals=even_costs and control.maxcompete != 1,
        span=span,
    )
    return with_shrinkage(rule, problem, rows, slice(None))


def with_shrinkage(rule: Rule, problem: Problem, rows: Rows, training: np.ndarray | slice) -> Rule:
    if rule.criterion != layout.POISSON or not problem.parms.shrink:
        return rule
    events = 1 / np.float64(problem.parms.shrink * problem.parms.shrink)
    rate = np.float64(plain_sum((rows.y * rows.w)[training])) / plain_sum(rows.mass[training])
    return rule._replace(prior_events=float(events), prior_time=float(events / rate))
