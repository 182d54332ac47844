"""Fitting and cross-validating without R."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence

import numpy as np

from pyrclass.core.jit import uncompiled_if_small
from pyrclass.core.progress import Progress
from pyrclass.core.rng import Rng
from pyrclass.core.threads import stop_flag, thread_map
from pyrclass.models.rpart import tables
from pyrclass.models.rpart.grower import Grower, Grown, estimated_steps
from pyrclass.models.rpart.problem import Problem
from pyrclass.models.rpart.record import RpartRecord
from pyrclass.models.rpart.validation import (
    Fold,
    as_if_in_turn,
    draw_folds,
    fold_thresholds,
    held_out_errors,
    held_out_nodes,
    plan_folds,
)

# Corrected errors that agree with R's this closely are R's, summed in another way.
SAME_ERRORS = 1e-10


def fit(problem: Problem, xval: int | np.ndarray, rng: Rng) -> tuple[RpartRecord, bool]:
    """The record, and whether its cross-validated errors differ from R's, which are wrong."""
    steps = estimated_steps(problem, 1 + problem.control.xval)
    with uncompiled_if_small("rpart", steps), np.errstate(all="ignore"):
        labels = draw_folds(xval, len(problem.frame), rng)
        grower = Grower(problem, stop_flag())
        may_split = len(problem.frame) >= problem.control.minsplit and problem.control.cp < 1
        folds = plan_folds(grower, labels) if labels is not None and may_split else []
        grower.sort(1 + len(folds))
        whole, trees = _grow_all(grower, folds, functools.partial(_whole_tree, grower, folds))
        assert whole is not None
        complexities, cptable = tables.complexity_table(grower, whole)
        # R scales the errors even if it runs no fold, which makes them NaN if the root has no risk.
        errors = np.zeros((len(cptable), 0 if labels is None else 2)) / grower.root_risk
        corrected = False
        if folds and len(whole.nodes) > 1:
            errors, corrected = _errors(grower, folds, trees, complexities, cptable[:, 0])
        return _record(grower, whole, np.column_stack([cptable, errors])), corrected


def fit_alone(problem: Problem, stop: np.ndarray) -> RpartRecord | None:
    """One tree without folds, on the calling thread. It is None if `stop` was raised."""
    with np.errstate(all="ignore"):
        grower = Grower(problem, stop)
        grower.sort(1, threaded=False)
        whole = grower.whole_tree(in_place=True)
        if stop[0]:
            return None
        return _record(grower, whole, tables.complexity_table(grower, whole)[1])


def _record(grower: Grower, whole: Grown, cptable: np.ndarray) -> RpartRecord:
    problem = grower.problem
    nodes, splits = (
        tables.node_table(grower, whole),
        tables.split_table(problem.frame.design, whole),
    )
    importance = tables.importance(nodes, splits, problem.parms)
    return RpartRecord(
        problem.control,
        problem.parms,
        nodes,
        splits,
        cptable,
        importance,
        whole.where,
        problem.frame.n_dropped,
    )


def _whole_tree(grower: Grower, folds: Sequence[Fold]) -> Grown:
    """A root is not cross-validated, so this then stops the folds that grow beside it."""
    whole = grower.whole_tree(in_place=not folds)
    if len(whole.nodes) == 1:
        grower.stop[0] = 1
    return whole


def _grow_all(
    grower: Grower, folds: Sequence[Fold], grow_whole: Callable[[], Grown] | None
) -> tuple[Grown | None, list[Grown]]:
    """The whole tree, if it is wanted, and the folds' trees."""
    everything = [] if grow_whole is None else [grow_whole]
    everything += [functools.partial(grower.fold_tree, fold.held, fold.alpha) for fold in folds]
    steps = estimated_steps(grower.problem, 1)
    with Progress(len(everything), "rpart") as progress:

        def run(job: Callable[[], Grown]) -> Grown:
            with np.errstate(all="ignore"):
                grown = job()
            progress.advance()
            return grown

        trees = thread_map(run, everything, steps * len(everything), grower.stop)
    whole = None if grow_whole is None else trees.pop(0)
    if whole is None or len(whole.nodes) > 1:
        largest = 0.0 if whole is None else float(whole.tree.tally["largest"][0])
        as_if_in_turn(grower, folds, trees, largest)
    return whole, trees


def _errors(
    grower: Grower,
    folds: Sequence[Fold],
    trees: Sequence[Grown],
    complexities: np.ndarray,
    cp: np.ndarray,
) -> tuple[np.ndarray, bool]:
    own = held_out_errors(grower, folds, trees, midway(complexities, 10 * complexities[0]), True)
    if not grower.problem.suspect_errors:
        return own, False
    # These thresholds are rounded as those of the R engine, which has only `cp` to go by.
    right = held_out_errors(grower, folds, trees, midway(cp, 10 * cp[0]) * grower.root_risk, False)
    same = np.allclose(right[:, 0], own[:, 0], SAME_ERRORS, 0, equal_nan=True)
    return (own, False) if same else (right, True)


def midway(complexities: np.ndarray, first: float) -> np.ndarray:
    """A threshold for each row of a cp table: the geometric mean of its range."""
    with np.errstate(invalid="ignore"):
        return np.append(first, np.sqrt(complexities[1:] * complexities[:-1]))


def xpred(
    problem: Problem, xval: int | np.ndarray, cp: np.ndarray, return_all: bool, rng: Rng
) -> np.ndarray:
    """For each row and threshold, the values of the node that the row reaches when held out."""
    steps = estimated_steps(problem, int(np.max(xval)))
    with uncompiled_if_small("rpart xpred", steps), np.errstate(all="ignore"):
        labels = draw_folds(xval, len(problem.frame), rng)
        assert labels is not None
        grower = Grower(problem, stop_flag())
        folds = plan_folds(grower, labels)
        grower.sort(len(folds))
        trees = _grow_all(grower, folds, None)[1]
        thresholds = fold_thresholds(cp * grower.root_risk, folds)
        out = np.empty((len(labels), len(cp), problem.n_values if return_all else 1))
        for fold, grown, own in zip(folds, trees, thresholds, strict=True):
            yval, yval2 = tables.fitted_values(problem, grown)
            values = yval2 if out.shape[2] > 1 else yval[:, None]
            out[fold.held] = values.take(held_out_nodes(grown, own), axis=0)
    return out
