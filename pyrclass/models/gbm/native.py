"""Fitting, cross-validating and predicting without R."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from pyrclass.core.design import Design
from pyrclass.core.jit import buffer, uncompiled_if_small
from pyrclass.core.progress import Progress
from pyrclass.core.rng import Rng
from pyrclass.core.threads import blocks, stop_flag, thread_map
from pyrclass.models.gbm.boosting import Run, boost
from pyrclass.models.gbm.folds import Fold, draw_folds
from pyrclass.models.gbm.perf import lowest
from pyrclass.models.gbm.problem import Problem
from pyrclass.models.gbm.record import BoostedTrees, GbmRecord
from pyrclass.models.gbm.routing import add_averaged_trees, add_trees

_ROWS_AT_ONCE = 2048
# Splits that one call takes a block of rows through, so that Ctrl-C need not wait long.
_NODES_AT_ONCE = 200_000


def _level_origins(design: Design) -> np.ndarray:
    """A column to subtract from a frame's, since gbm counts levels from 0."""
    return np.array([[variable.is_factor] for variable in design.variables], float)


def fit(problem: Problem, rng: Rng) -> GbmRecord:
    frame, settings, folds = problem.frame, problem.settings, draw_folds(problem, rng)
    x, widths = frame.columns - _level_origins(frame.design), frame.design.level_counts
    for_folds = (x, widths)
    if folds and problem.n_train < len(frame):
        for_folds = _without_unused_levels(x[:, : problem.n_train], widths, frame.design)
    whole = Fold(np.arange(len(frame)), problem.n_train, frame.weights, rng.copy())
    n_trees, stop = settings.n_trees * (1 + len(folds)), stop_flag()
    steps = n_trees * len(frame) * (len(x) * settings.interaction_depth + 4)

    def run(part: Fold) -> Run | None:
        own_x = x if part is whole else for_folds[0].take(part.rows, 1)
        own_widths = widths if part is whole else for_folds[1]
        y, weights, n_train = problem.y[part.rows], part.weights, part.n_train
        return boost(own_x, own_widths, y, weights, n_train, settings, part.rng, progress, stop)

    # Further splits search ever fewer rows.
    plain_steps = n_trees * len(frame) * (len(x) * settings.interaction_depth**0.25 + 4)
    with uncompiled_if_small("gbm", plain_steps), Progress(n_trees, "gbm") as progress:
        # R's folds have streams of their own, unless they all run in its main process.
        if folds and problem.continues_last_fold:
            runs = thread_map(run, folds, steps, stop)
            whole.rng.random_seed = folds[-1].rng.random_seed
            runs += thread_map(run, [whole], steps, stop)
        else:
            runs = thread_map(run, [*folds, whole], steps, stop)
        *held_out, final = filter(None, runs)
        record = GbmRecord(
            settings.distribution, final.trees, problem.n_train, problem.ranges, *final[1:]
        )
        record = _with_cross_validation(record, folds, held_out, *for_folds) if folds else record
    rng.random_seed = whole.rng.random_seed
    return record


def _without_unused_levels(
    x: np.ndarray, widths: np.ndarray, design: Design
) -> tuple[np.ndarray, np.ndarray]:
    """The folds see only the training rows, and R numbers the levels that are left anew."""
    renumbered, counts = x.copy(), widths.copy()
    for j, variable in enumerate(design.variables):
        if variable.is_factor:
            known = x[j] >= 0
            present, renumbered[j, known] = np.unique(x[j, known], return_inverse=True)
            counts[j] = min(counts[j], len(present))
    return renumbered, counts


@np.errstate(all="ignore")
def _with_cross_validation(
    record: GbmRecord, folds: list[Fold], runs: list[Run], x: np.ndarray, widths: np.ndarray
) -> GbmRecord:
    held_out = [fold.rows[fold.n_train :] for fold in folds]
    totals = [run.valid_error * len(rows) for run, rows in zip(runs, held_out, strict=True)]
    error = np.sum(totals, axis=0, dtype=np.longdouble).astype(float) / record.n_train
    best, fitted = np.array([lowest(error)]), np.empty(record.n_train)
    for run, rows in zip(runs, held_out, strict=True):
        fitted[rows] = _sum_trees(run.trees, x.take(rows, 1), 0.0, widths, best)[0]
    return replace(record, cv_error=error, cv_fitted=fitted)


def predict(
    trees: BoostedTrees, design: Design, columns: np.ndarray, counts: np.ndarray
) -> np.ndarray:
    """The link, with a row for each of the rising `counts` of trees."""
    with uncompiled_if_small("gbm prediction", columns.shape[1] * trees.starts[counts[-1]] / 2):
        return _sum_trees(trees, columns, _level_origins(design), design.level_counts, counts)


def _sum_trees(
    trees: BoostedTrees,
    columns: np.ndarray,
    origins: np.ndarray | float,
    widths: np.ndarray,
    counts: np.ndarray,
) -> np.ndarray:
    n, stop = columns.shape[1], stop_flag()
    out, links = np.empty((len(counts), n)), (trees.variable, trees.right, trees.missing)
    at_once = max(1, _NODES_AT_ONCE * len(trees) // len(trees.variable))

    def add_block(rows: slice) -> None:
        x = buffer(columns[:, rows] - origins)
        at, link, done = np.empty(x.shape[1], np.int32), np.full(x.shape[1], trees.init_f), 0
        for position, count in enumerate(counts):
            while done < count and not stop[0]:
                starts = trees.starts[done : min(done + at_once, count) + 1]
                add_trees(
                    x, widths, starts, links, trees.cut, trees.sides, trees.prediction, at, link
                )
                done += len(starts) - 1
            out[position, rows] = link

    # A step here is a tenth of an ordinary one, since it is vectorised.
    thread_map(add_block, blocks(n, _ROWS_AT_ONCE), n * int(trees.starts[counts[-1]]) / 10, stop)
    return out


def partial_dependence(
    trees: BoostedTrees, design: Design, chosen: list[int], grid: np.ndarray, count: int
) -> np.ndarray:
    """The link at each column of `grid`, which has a row for each of the `chosen` predictors."""
    grid_rows = np.full(len(design.variables), -1, np.int64)
    grid_rows[chosen] = range(len(chosen))
    out, starts = np.full(grid.shape[1], trees.init_f), trees.starts[: count + 1]
    links = (trees.variable, trees.right, trees.missing)
    fixed = (
        grid_rows,
        design.level_counts,
        starts,
        links,
        (trees.cut, trees.weight, trees.prediction),
    )
    steps = len(out) * int(starts[-1])

    def add_block(points: slice) -> None:
        shares = np.empty((np.diff(starts).max(), points.stop - points.start))
        add_averaged_trees(grid[:, points].copy(), *fixed, trees.sides, shares, out[points])

    with uncompiled_if_small("gbm partial dependence", 2 * steps):
        thread_map(add_block, blocks(len(out), 128), steps)
    return out
