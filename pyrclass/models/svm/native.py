"""Fitting without R: scaling, the machine, its sigmoids and its cross-validation."""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from pyrclass.core.jit import uncompiled_if_small
from pyrclass.core.progress import Progress
from pyrclass.core.rng import Rng
from pyrclass.core.threads import THREADED_STEPS, stop_flag, thread_map
from pyrclass.models.svm.decisions import decision_values, ordered_values, voted
from pyrclass.models.svm.libsvm import Solver, by_appearance, no_vectors
from pyrclass.models.svm.probabilities import fit_sigmoid
from pyrclass.models.svm.problem import Problem
from pyrclass.models.svm.record import Machine, Scaling, SvmRecord, Validation
from pyrclass.scales.standard import centres_and_spreads, standardised

_CALIBRATION_FOLDS = 5


def fit(problem: Problem, rng: Rng) -> SvmRecord:
    scaling, frame = _scaling(problem), problem.frame
    points = standardised(problem.x, scaling.centres, scaling.spreads)
    assert frame.y is not None
    classifies = problem.settings.classifies
    y = frame.codes if classifies else (frame.y - scaling.y_centre) / scaling.y_spread
    solver, n = Solver(problem, points, y), len(y)
    # Uncompiled work stays on this thread, where libsvm would hold up Ctrl-C.
    steps = n * points.size / 2 * problem.probability if n * n < THREADED_STEPS else math.inf
    with uncompiled_if_small("svm", steps):
        machine, sigmoids = _calibrated(solver, rng)
        validation = _validate(solver, scaling, rng) if problem.cross else None
    return SvmRecord(problem.settings, scaling, machine, sigmoids, validation)


def _calibrated(solver: Solver, rng: Rng) -> tuple[Machine, np.ndarray | None]:
    """All draws are taken first, so that the fits can run side by side."""
    labels = by_appearance(solver.y).tolist() if solver.problem.probability else []
    pairs = [_Pair(solver, np.array(pair), rng) for pair in itertools.combinations(labels, 2)]
    folds = [functools.partial(pair.hold_out, part) for pair in pairs for part in pair.parts]
    machine = _run([solver.solve, *folds], len(solver.y))[0]
    if not len(machine.vectors):
        raise no_vectors(solver.problem.settings)
    return machine, np.array([pair.sigmoid() for pair in pairs]).T if pairs else None


def _run(jobs: Sequence[Callable[[], Any]], rows: int) -> list[Any]:
    """libsvm cannot be interrupted, so even one large fit goes to a thread that can be left."""
    with Progress(len(jobs), "svm") as progress:

        def work(job: Callable[[], Any]) -> Any:
            result = job()
            progress.advance()
            return result

        return thread_map(work, jobs, rows * rows, stop_flag())


def _scaling(problem: Problem) -> Scaling:
    scaled = problem.scaled
    centres, spreads = np.zeros(len(scaled)), np.ones(len(scaled))
    if not scaled.any():
        return Scaling(scaled, centres, spreads)
    centres[scaled], spreads[scaled] = centres_and_spreads(problem.x[scaled])
    if problem.settings.classifies:
        return Scaling(scaled, centres, spreads)
    y_centre, y_spread = centres_and_spreads(np.atleast_2d(np.asarray(problem.frame.y)))
    return Scaling(scaled, centres, spreads, float(y_centre[0]), float(y_spread[0]))


def _shuffled(n: int, rng: Rng) -> np.ndarray:
    """libsvm's shuffle: each place in turn is swapped with one from there on."""
    order, places = list(range(n)), np.arange(n)
    others = places + (rng.uniforms(n) * (n - places)).astype(np.int64)
    for place, other in enumerate(others.tolist()):
        order[place], order[other] = order[other], order[place]
    return np.array(order)


def _runs(n: int, count: int) -> list[slice]:
    return [slice(fold * n // count, (fold + 1) * n // count) for fold in range(count)]


def _without(values: np.ndarray, part: slice) -> np.ndarray:
    return np.concatenate([values[: part.start], values[part.stop :]])


class _Pair:
    """Two classes' rows, and the decision value of each from a fit without its random fold."""

    def __init__(self, solver: Solver, labels: np.ndarray, rng: Rng) -> None:
        self.rows = np.concatenate([np.flatnonzero(solver.y == label) for label in labels])
        self.solver, self.labels, self.values = solver, labels, np.empty(len(self.rows))
        self.is_first = solver.y[self.rows] == labels[0]
        self.order = _shuffled(len(self.rows), rng)
        runs = _runs(len(self.rows), _CALIBRATION_FOLDS)
        self.parts = [part for part in runs if part.stop > part.start]

    def hold_out(self, part: slice) -> None:
        solver, rest, fold = self.solver, _without(self.order, part), self.order[part]
        firsts = np.count_nonzero(self.is_first[rest])
        if firsts in (0, len(rest)):
            self.values[fold] = 1 if firsts else -1
        else:
            machine, new = (
                solver.solve(self.rows[rest], self.labels),
                solver.points[self.rows[fold]],
            )
            self.values[fold] = ordered_values(solver.problem.settings, machine, new)

    def sigmoid(self) -> tuple[float, float]:
        return fit_sigmoid(self.values, self.is_first)


def _validate(solver: Solver, scaling: Scaling, rng: Rng) -> Validation:
    """R's `cross`: runs of the shuffled rows, neither stratified nor scaled anew."""
    problem, y = solver.problem, solver.y
    settings, order = problem.settings, _shuffled(len(y), rng)
    parts, truth = _runs(len(y), problem.cross), y[order]

    def predicted(part: slice) -> np.ndarray:
        rows = _without(order, part)
        if settings.classifies and y[rows].min() == y[rows].max():
            return np.full(part.stop - part.start, y[rows[0]])
        machine = solver.solve(rows)
        values = decision_values(settings, machine, solver.points[order[part]])
        return voted(machine, values) if settings.classifies else values[:, 0]

    if problem.probability:
        # R calibrates every fold's machine too, and never uses the result.
        for part in parts:
            rest = _without(truth, part)
            rng.uniforms((len(np.unique(rest)) - 1) * len(rest))
    guesses = np.concatenate(_run([functools.partial(predicted, part) for part in parts], len(y)))
    if settings.classifies:
        scores, correlation = 100.0 * (guesses == truth), None
    else:
        scores = ((guesses - truth) * scaling.y_spread) ** 2
        with np.errstate(all="ignore"):
            correlation = float(np.corrcoef(guesses, truth)[0, 1] ** 2)
    return Validation(
        np.array([scores[part].mean() for part in parts]), float(scores.mean()), correlation
    )
