"""Fitting without R: on R's one stream, or with a stream for each tree."""

from __future__ import annotations

import math
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from pyrclass.core.jit import uncompiled_if_small
from pyrclass.core.progress import Progress
from pyrclass.core.rng import Rng
from pyrclass.core.threads import blocks, stop_flag, thread_count, thread_map
from pyrclass.models.random_forest.grower import Grower, Grown
from pyrclass.models.random_forest.importance import Shuffled, Shuffler
from pyrclass.models.random_forest.problem import Problem
from pyrclass.models.random_forest.record import ForestRecord
from pyrclass.models.random_forest.tally import Tally
from pyrclass.models.random_forest.task import Task, prepare

# With smaller trees, threads spend their time waiting for the interpreter.
_THREADED_TREE_STEPS = 5000
# On R's stream they also wait for each other, which pays only with trees this much larger.
_TURN_TAKING = 10
# Uncompiled, a step of growing takes as long as this many of other kernels.
_PLAIN_STEPS = 3
# Each of joblib's workers gets about this many batches, since every batch is sent the data.
_BATCHES_PER_WORKER = 4


class _Finished(NamedTuple):
    grown: Grown
    shuffled: Shuffled | None
    rng: Rng


class _InOrder:
    """Hands on numbered results in order, whichever thread finishes first."""

    def __init__(self, take: Callable[..., None]) -> None:
        self._take, self._lock, self._taken = take, threading.Lock(), 0
        self._waiting: dict[int, tuple[Any, ...]] = {}

    def put(self, number: int, *result: Any) -> None:
        with self._lock:
            self._waiting[number] = result
            while self._taken in self._waiting:
                self._take(*self._waiting.pop(self._taken))
                self._taken += 1


def _tree_steps(problem: Problem) -> float:
    size = sum(problem.sampsize)
    shuffles = problem.importance * len(problem.frame.columns) * problem.n_perm
    return size * (problem.mtry * math.log2(size + 1) + shuffles) + len(problem.frame)


def fit(problem: Problem, rng: Rng, n_jobs: int | None = None) -> ForestRecord:
    ntree, tree_steps = problem.ntree, _tree_steps(problem)
    steps = ntree * tree_steps
    least = _THREADED_TREE_STEPS * (_TURN_TAKING if problem.match_r else 1)
    threads = min(thread_count(), ntree) if tree_steps >= least else 1
    plain = uncompiled_if_small("random_forest", _PLAIN_STEPS * steps)
    with plain, Progress(ntree, "Trees") as progress:
        task = prepare(problem)
        tally = Tally(problem, task, progress)
        if problem.match_r:
            _follow_stream(task, tally, ntree, rng, threads, steps)
        elif n_jobs is None:
            _on_threads(task, tally, _seeds(rng, ntree), threads, steps)
        else:
            _through_joblib(task, tally, _seeds(rng, ntree), n_jobs)
    return tally.record()


def _seeds(rng: Rng, count: int) -> list[int]:
    return (rng.uniforms(count) * 2**31).astype(np.int64).tolist()


def _follow_stream(
    task: Task, tally: Tally, ntree: int, rng: Rng, threads: int, steps: float
) -> None:
    """The draws of one tree depend on all before it, so one thread grows at a time.

    But the number of draws for a tree's importance is known, so another can grow the next tree
    meanwhile, unless that refills the synthetic rows.
    """
    stop, own, turn = stop_flag(), rng.copy(), threading.Lock()
    grower, finished = Grower(task, stop), _InOrder(tally.finish)
    overlaps = threads > 1 and task.shuffles > 0 and not task.unsupervised

    def work(_: int) -> None:
        shuffler = Shuffler(task, grower.x, stop)
        while True:
            with turn:
                if (number := tally.count) == ntree or stop[0]:
                    return
                grown = grower.grow(own)
                tally.add(grown, own.state)
                draws = shuffler.set_aside(grown, own) if overlaps else own
            finished.put(number, grown, shuffler.shuffle(grown, draws))

    thread_map(work, range(1 + overlaps), steps, stop)
    # After Ctrl-C a thread may still be drawing, so none ever holds the caller's stream.
    rng.state[:] = own.state


def _grow_alone(
    task: Task, seeds: Iterable[tuple[int, int]], stop: np.ndarray
) -> Iterator[tuple[int, _Finished]]:
    """A tree for each numbered seed."""
    grower = Grower(task, stop)
    shuffler = Shuffler(task, grower.x, stop)
    for number, seed in seeds:
        rng = Rng(seed)
        grown = grower.grow(rng)
        yield number, _Finished(grown, shuffler.shuffle(grown, rng), rng)


def _take(tally: Tally, tree: _Finished) -> None:
    tally.add(tree.grown, tree.rng.state)
    tally.finish(tree.grown, tree.shuffled)


def _on_threads(task: Task, tally: Tally, seeds: Sequence[int], threads: int, steps: float) -> None:
    stop, numbered, finished = stop_flag(), enumerate(seeds), _InOrder(_take)

    def work(_: int) -> None:
        for number, tree in _grow_alone(task, numbered, stop):
            if stop[0]:
                return
            finished.put(number, tally, tree)

    thread_map(work, range(threads), steps, stop)


def _grow_batch(task: Task, seeds: Sequence[int]) -> list[_Finished]:
    return [tree for _, tree in _grow_alone(task, enumerate(seeds), stop_flag())]


def _through_joblib(task: Task, tally: Tally, seeds: Sequence[int], n_jobs: int) -> None:
    import joblib

    length = math.ceil(len(seeds) / (_BATCHES_PER_WORKER * joblib.effective_n_jobs(n_jobs)))
    calls = (joblib.delayed(_grow_batch)(task, seeds[part]) for part in blocks(len(seeds), length))
    for batch in joblib.Parallel(n_jobs, return_as="generator", max_nbytes=None)(calls):
        for tree in batch:
            _take(tally, tree)
