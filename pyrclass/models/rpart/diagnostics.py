"""Residuals, and the reason why a tree has no split."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from pyrclass.core.defects import warn_corrected
from pyrclass.core.rng import Rng
from pyrclass.models.rpart import native
from pyrclass.models.rpart.problem import Problem
from pyrclass.models.rpart.record import RpartRecord

RESIDUAL_TYPES = ("usual", "pearson", "deviance")
# R's stand-in for a count of events that is expected to be 0.
_LEAST_EXPECTED = 1e-4


def residuals(record: RpartRecord, problem: Problem, type: str) -> np.ndarray:
    y, fitted = problem.y, record.nodes.yval[record.where]
    if record.parms.method == "anova":
        return y - fitted
    with np.errstate(all="ignore"):
        if record.parms.method == "poisson":
            return _rate_residuals(y, fitted * problem.times, type, problem.keep)
        codes = problem.frame.codes
        if type == "usual":
            return record.parms.loss[codes, fitted.astype(np.int64) - 1]
        share = record.probabilities[record.where, codes]
        return (1 - share) / share if type == "pearson" else -2 * np.log(share)


def _rate_residuals(events: np.ndarray, expected: np.ndarray, type: str, keep: bool) -> np.ndarray:
    excess = events - expected
    if type == "usual":
        return excess
    if not keep:
        warn_corrected("rpart_residuals")
    divisor = np.where(expected == 0, _LEAST_EXPECTED, 0 if keep else expected)
    if type == "pearson":
        return excess / np.sqrt(divisor)
    half = events * np.log(events / divisor) - excess
    if not keep:
        half = np.maximum(np.where(events == 0, expected, half), 0)
    return np.sign(excess) * np.sqrt(2 * half)


def why_no_split(record: RpartRecord, problem: Problem | None) -> str:
    """Without the training rows in `problem`, the last two reasons cannot be told apart."""
    nodes, control = record.nodes, record.control
    n, gain = nodes.n[0], nodes.complexity[0]
    if nodes.inner[0]:
        return f"The root is split, and the tree has {np.count_nonzero(~nodes.inner)} leaves."
    if gain > control.cp * (1 + 1e-12) + 1e-300 and control.cp >= 0:
        return (
            f"The tree had splits, and was pruned or snipped to its root. Pruning keeps the first "
            f"split for any cp below {gain:.4g}."
        )
    if n < control.minsplit:
        return f"There are {n} rows, and a split needs minsplit = {control.minsplit}. Lower it."
    if not nodes.dev[0] > 0:
        return "The root already has no error: all rows that count have the same response."
    if n < 2 * control.minbucket:
        return f"There are {n} rows, too few for two leaves of minbucket = {control.minbucket}."
    if control.minbucket == 0 and record.parms.method == "anova":
        return "R's defect was kept: it never splits a regression with minbucket = 0. Use 1."
    return _why_not_worth_it(record, problem)


def _why_not_worth_it(record: RpartRecord, problem: Problem | None) -> str:
    control = record.control
    none = (
        f"no predictor has a split that leaves minbucket = {control.minbucket} rows on each side "
        "and makes the sides differ"
    )
    if problem is None:
        return f"No split lowers the error by more than cp = {control.cp:g} of it, or {none}."
    stump = replace(problem, control=replace(control, cp=-1.0, maxdepth=1, xval=0))
    nodes = native.fit(stump, 0, Rng(0))[0].nodes
    if not nodes.inner[0]:
        return f"{none.capitalize()}. Lower minbucket, or look for constant or missing columns."
    best = f"The best first split is on {problem.frame.design.names[nodes.variable[0]]!r}"
    needed = f"Deeper splits do not raise the gain for each split above cp = {control.cp:g}"
    if record.parms.method == "class" and len(set(nodes.yval.tolist())) == 1:
        only = problem.frame.design.levels[int(nodes.yval[0]) - 1]
        return (
            f"{best}, but both sides still predict {only!r}, so it removes no error. {needed}. "
            "For a rare class, set prior or loss; otherwise lower cp or minsplit."
        )
    gain = f"{max(nodes.complexity[0], 0):.3g}"
    return f"{best}, and removes a share of {gain} of the root's error. {needed}. Lower cp."
