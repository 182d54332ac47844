"""Fitting without R: on R's one stream, or with a stream for each tree."""

from __future__ import annotations

import math
import threading
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from pyrclass.core.jit import uncompiled_if_small
from pyrclass.core.progress import Progress
from pyrclass.core.rng import Rng
from pyrclass.core.threads import blocks, stop_flag, thread_count, thread_map
from pyrclass.models.random_forest.grower import Grower, Grown, Shuffled, Task, prepare
from pyrclass.models.random_forest.problem import Problem
from pyrclass.models.random_forest.record import ForestRecord
from pyrclass.models.random_forest.tally import Tally

# With smaller trees, threads spend their time waiting for the interpreter.
_THREADED_TREE_STEPS = 5000
# Each of joblib's workers gets about this many batches, since every batch is sent the data.
_BATCHES_PER_WORKER = 4


class _Finished(NamedTuple):
    grown: Grown
    shuffled: Shuffled | None
    rng: Rng


def _tree_steps(problem: Problem) -> float:
    size = sum(problem.sampsize)
    shuffles = problem.importance * len(problem.frame.columns) * problem.n_perm
    return size * (problem.mtry * math.log2(size + 1) + shuffles) + len(problem.frame)


def fit(problem: Problem, rng: Rng, n_jobs: int | None = None) -> ForestRecord:
    steps = problem.ntree * _tree_steps(problem)
    with uncompiled_if_small("random_forest", steps), Progress(problem.ntree, "Trees") as progress:
        task = prepare(problem)
        tally = Tally(problem, task)

        def take(tree: _Finished) -> None:
            tally.add(tree.grown, tree.rng.state)
            tally.add_importance(tree.grown, tree.shuffled)
            progress.advance()

        if problem.match_r:
            _follow_stream(task, tally, problem.ntree, rng, steps, progress)
            return tally.record()
        seeds = (rng.uniforms(problem.ntree) * 2**31).astype(np.int64).tolist()
        if n_jobs is None:
            _on_threads(task, seeds, take, _tree_steps(problem))
        else:
            _through_joblib(task, seeds, take, n_jobs)
        return tally.record()


def _follow_stream(
    task: Task, tally: Tally, ntree: int, rng: Rng, steps: float, progress: Progress
) -> None:
    """The draws of one tree depend on all before it, so this is the work of one thread."""
    stop, own = stop_flag(), rng.copy()

    def grow_all(grower: Grower) -> None:
        while tally.count < ntree and not stop[0]:
            grown = grower.grow(own)
            tally.add(grown, own.state)
            tally.add_importance(grown, grower.shuffle(grown, own))
            progress.advance()

    thread_map(grow_all, [Grower(task, stop)], steps, stop)
    # After Ctrl-C the thread may still be drawing, so it never holds the caller's stream.
    rng.state[:] = own.state


def _grow_alone(grower: Grower, seed: int) -> _Finished:
    rng = Rng(seed)
    grown = grower.grow(rng)
    return _Finished(grown, grower.shuffle(grown, rng), rng)


def _on_threads(
    task: Task, seeds: Sequence[int], take: Callable[[_Finished], None], tree_steps: float
) -> None:
    stop, lock = stop_flag(), threading.Lock()
    numbers, waiting, taken = iter(range(len(seeds))), {}, 0

    def work(_: int) -> None:
        nonlocal taken
        grower = Grower(task, stop)
        for number in numbers:
            waiting[number] = _grow_alone(grower, seeds[number])
            with lock:
                while taken in waiting and not stop[0]:
                    take(waiting.pop(taken))
                    taken += 1
            if stop[0]:
                return

    threads = min(thread_count(), len(seeds)) if tree_steps >= _THREADED_TREE_STEPS else 1
    thread_map(work, range(threads), len(seeds) * tree_steps, stop)


def _grow_batch(task: Task, seeds: Sequence[int]) -> list[_Finished]:
    grower = Grower(task, stop_flag())
    return [_grow_alone(grower, seed) for seed in seeds]


def _through_joblib(
    task: Task, seeds: Sequence[int], take: Callable[[_Finished], None], n_jobs: int
) -> None:
    import joblib

    length = math.ceil(len(seeds) / (_BATCHES_PER_WORKER * joblib.effective_n_jobs(n_jobs)))
    calls = (joblib.delayed(_grow_batch)(task, seeds[part]) for part in blocks(len(seeds), length))
    for batch in joblib.Parallel(n_jobs, return_as="generator", max_nbytes=None)(calls):
        for tree in batch:
            take(tree)
