"""Cross-validation: the folds' trees, and the errors of their held-out rows."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from pyrclass.core.jit import kernel
from pyrclass.core.r_math import plain_sum
from pyrclass.core.rng import Rng
from pyrclass.core.sampling import sample_positions
from pyrclass.core.threads import blocks, thread_map
from pyrclass.models.rpart.criteria import poisson_terms
from pyrclass.models.rpart.grower import Grower, Grown, estimated_steps
from pyrclass.models.rpart.layout import ANOVA, INFORMATION, Losses, Rows
from pyrclass.models.rpart.search import NEGLIGIBLE

# Sums of errors that are done between two chances for Python to see Ctrl-C.
_STEPS_AT_ONCE = 50_000_000


class Fold(NamedTuple):
    """`ratio` is its training weight over the previous fold's, by which R rescales as it goes."""

    held: np.ndarray
    ratio: float
    alpha: float


def draw_folds(xval: int | np.ndarray, n: int, rng: Rng) -> np.ndarray | None:
    """Each row's fold from 1, as `sample(rep(1:xval, length.out = n), n)` gives it."""
    if isinstance(xval, np.ndarray):
        return xval
    if not xval:
        return None
    return (sample_positions(rng, n, n) % xval + 1).astype(np.min_scalar_type(xval))


def plan_folds(grower: Grower, labels: np.ndarray) -> list[Fold]:
    def weight(held: np.ndarray) -> np.float64:
        w = grower.rows.w
        return np.float64(plain_sum(np.delete(w, held)) if weighted else len(w) - len(held))

    weighted, ends = grower.rule.weighted, np.bincount(labels).cumsum().tolist()
    # numpy sorts small integers in linear time.
    order = labels.astype(np.min_scalar_type(len(ends))).argsort(kind="stable").astype(np.uint32)
    folds, previous, alpha = [], weight(order[:0]), grower.alpha
    for start, end in itertools.pairwise(ends):
        own = weight(order[start:end])
        ratio, previous = float(own / previous), own
        alpha *= ratio
        folds.append(Fold(order[start:end], ratio, alpha))
    return folds


def as_if_in_turn(
    grower: Grower, folds: Sequence[Fold], trees: list[Grown], largest: float
) -> None:
    """Regrow those of `trees` that R, which grows one after another, would grow differently.

    R ignores improvements that are negligible beside the largest of all earlier trees. The trees
    were grown side by side without knowing it, which hardly ever matters.
    """

    def regrow(fold: Fold) -> Grown:
        with np.errstate(all="ignore"):
            return grower.fold_tree(fold.held, fold.alpha, largest)

    steps = estimated_steps(grower.problem, 1)
    for position, fold in enumerate(folds):
        if trees[position].tree.tally["smallest"][0] <= 2 * NEGLIGIBLE * largest:
            trees[position] = thread_map(regrow, [fold], steps, grower.stop)[0]
        largest = max(largest, float(trees[position].tree.tally["largest"][0]))


def fold_thresholds(thresholds: np.ndarray, folds: Sequence[Fold]) -> list[np.ndarray]:
    """The thresholds in each fold. A row never climbs back, so they can only fall."""
    scaled = [np.fmin.accumulate(np.where(np.isnan(thresholds), np.inf, thresholds))]
    for fold in folds:
        scaled.append(scaled[-1] * fold.ratio)
    return scaled[1:]


def _passed(nodes: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    """For each node, the first threshold at which a row leaves it for a child."""
    return (-thresholds).searchsorted(-nodes["complexity"], "right")


def held_out_nodes(grown: Grown, thresholds: np.ndarray) -> np.ndarray:
    """The node in which each of a fold's rows ends, for each threshold."""
    reached, nodes = np.empty((len(grown.where), len(thresholds)), np.int32), grown.nodes
    _trace(grown.where, nodes, _passed(nodes, thresholds), reached)
    return reached


@kernel
def _trace(where: np.ndarray, nodes: np.ndarray, passed: np.ndarray, reached: np.ndarray) -> None:
    for position in range(len(where)):
        at = np.int64(where[position])
        for threshold in range(reached.shape[1] - 1, -1, -1):
            while at and threshold < passed[nodes[at]["parent"]]:
                at = nodes[at]["parent"]
            reached[position, threshold] = at


def held_out_errors(
    grower: Grower,
    folds: Sequence[Fold],
    trees: Sequence[Grown],
    thresholds: np.ndarray,
    as_r: bool,
) -> np.ndarray:
    """The columns `xerror` and `xstd`. With `as_r` they have R's two defects."""
    loss = grower.losses.loss
    losses = grower.losses._replace(loss=np.ascontiguousarray(loss.T) if as_r else loss)
    settings = (grower.rule.criterion, grower.problem.parms.rate_error == "sqrt", as_r)
    sums = np.zeros((3, len(thresholds)))
    for fold, grown, own in zip(folds, trees, fold_thresholds(thresholds, folds), strict=True):
        nodes = grown.nodes
        passed = _passed(nodes, own)
        for part in blocks(len(fold.held), _STEPS_AT_ONCE // len(own)):
            held, where = fold.held[part], grown.where[part]
            _add_errors(held, where, nodes, passed, grower.rows, losses, *settings, sums)
    spread = np.sqrt(sums[1] - sums[0] * sums[0] / plain_sum(grower.rows.w))
    return np.column_stack([sums[0], spread]) * (1 / np.float64(grower.root_risk))


@kernel
def _add_errors(
    held: np.ndarray,
    where: np.ndarray,
    nodes: np.ndarray,
    passed: np.ndarray,
    rows: Rows,
    losses: Losses,
    criterion: int,
    by_roots: bool,
    stale: bool,
    sums: np.ndarray,
) -> None:
    """Add to the sums of errors and of their squares. The third row holds the latest errors."""
    latest = sums[2]
    for position in range(len(held)):
        row, at, end = np.int64(held[position]), np.int64(where[position]), len(latest)
        if stale and nodes[at]["right"]:
            end = passed[at]
        while at >= 0:
            parent = nodes[at]["parent"]
            start = passed[parent] if at else 0
            error = _error(rows, losses, criterion, by_roots, row, nodes[at]["value"])
            for threshold in range(start, end):
                latest[threshold] = error
            at, end = parent, start
        weight = rows.w[row]
        for threshold in range(len(latest)):
            sums[0, threshold] += latest[threshold] * weight
            sums[1, threshold] += latest[threshold] * latest[threshold] * weight


@kernel(inline=True)
def _error(
    rows: Rows, losses: Losses, criterion: int, by_roots: bool, row: Any, value: float
) -> float:
    y = rows.y[row]
    if criterion <= INFORMATION:
        return losses.risk_factors[int(y)] * losses.loss[int(y), int(value)]
    if criterion == ANOVA:
        return (y - value) * (y - value)
    if by_roots:
        gap = math.sqrt(y) - math.sqrt(value * losses.times[row])
        return gap * gap
    shortfall, logarithmic = poisson_terms(y, value * losses.times[row])
    return -2 * (shortfall + logarithmic)
