"""Growing the trees without R."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from pyrclass.core.errors import DataError
from pyrclass.core.jit import uncompiled_if_small
from pyrclass.core.progress import Progress
from pyrclass.core.rng import Rng
from pyrclass.core.sampling import sample_positions
from pyrclass.core.threads import stop_flag, thread_map
from pyrclass.models.bagging.record import BaggingRecord
from pyrclass.models.rpart.api import Problem, RpartRecord, estimated_steps, fit_alone, read_parms

_THREADED_TREE = 25_000


def draw_samples(problem: Problem, nbagg: int, ns: int, rng: Rng) -> np.ndarray:
    """A single tree takes all rows, and samples smaller than the data have no repeats."""
    frame, n = problem.frame, len(problem.frame)
    if nbagg == 1:
        return np.arange(n, dtype=np.int32)[None]
    samples = np.empty((nbagg, ns), np.int32)
    for number, rows in enumerate(samples, 1):
        rows[:] = sample_positions(rng, n, ns, replace=ns >= n)
        if frame.design.levels and not frame.codes[rows].any():
            raise DataError(
                f"The sample for tree {number} holds only the class {frame.design.levels[0]!r}, "
                "on which R's rpart stops. Oversample the rare classes, or make one of them the "
                "first level."
            )
    return samples


def sampled(problem: Problem, rows: np.ndarray) -> Problem:
    """One tree's problem, whose prior is that of its own rows."""
    frame = replace(problem.frame.take(rows.astype(np.int64)), n_dropped=0)
    return replace(problem, frame=frame, parms=read_parms(frame, problem.parms.method))


def fit(problem: Problem, nbagg: int, ns: int, rng: Rng) -> BaggingRecord:
    steps, stop = estimated_steps(problem, 2 * nbagg) * ns / len(problem.frame), stop_flag()
    with uncompiled_if_small("bagging", steps), Progress(nbagg, "bagging") as progress:

        def grow(rows: np.ndarray) -> RpartRecord | None:
            tree = fit_alone(sampled(problem, rows), stop)
            progress.advance()
            return tree

        samples = draw_samples(problem, nbagg, ns, rng)
        # On small samples the time goes to Python, which threads would only fight over.
        worth = steps if steps / nbagg > _THREADED_TREE else 0
        trees = thread_map(grow, list(samples), worth, stop)
    return BaggingRecord(tuple(filter(None, trees)), samples, len(problem.frame))
