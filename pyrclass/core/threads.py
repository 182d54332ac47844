"""Running kernels on threads, in such a way that Ctrl-C stops them."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np

from pyrclass.core.arguments import whole
from pyrclass.core.blas import one_blas_thread
from pyrclass.core.errors import ArgumentError
from pyrclass.core.jit import interpreting

Item = TypeVar("Item")
T = TypeVar("T")

# Below this many inner-loop steps, starting threads costs more than it gains.
THREADED_STEPS = 200_000
_POLL_SECONDS = 0.1


def thread_count() -> int:
    """PYRCLASS_THREADS if it is set, else the cores that this process may use."""
    setting = os.environ.get("PYRCLASS_THREADS")
    if setting:
        if not setting.isdecimal():
            raise ArgumentError(f"PYRCLASS_THREADS must be a whole number, not {setting!r}.")
        return whole("PYRCLASS_THREADS", int(setting), 1)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    # joblib sets this in its workers, to share the cores out among them.
    share = os.environ.get("NUMBA_NUM_THREADS", "")
    return max(1, int(share) if share.isdecimal() else cores or 1)


def stop_flag() -> np.ndarray:
    """A flag for long kernels to poll: they return early once `stop[0]` is not 0."""
    return np.zeros(1, np.uint8)


def thread_map(
    task: Callable[[Item], T], items: Sequence[Item], steps: float, stop: np.ndarray | None = None
) -> list[T]:
    """`task` of each item, in order, on threads if `steps` (the whole work) is worth it.

    The calling thread only waits, because Python handles Ctrl-C there and nowhere inside a
    kernel. On Ctrl-C or an error it raises `stop`, and starts no further item.
    """
    if steps < THREADED_STEPS or interpreting() or (len(items) < 2 and stop is None):
        return [task(item) for item in items]
    halt = stop_flag() if stop is None else stop
    results: list[Any] = [None] * len(items)
    failures: dict[int, BaseException] = {}
    positions = iter(range(len(items)))

    def work() -> None:
        for position in positions:
            if halt[0]:
                return
            try:
                results[position] = task(items[position])
            except BaseException as failure:
                failures[position] = failure
                halt[0] = 1

    workers = [threading.Thread(target=work) for _ in range(min(thread_count(), len(items)))]
    try:
        for worker in workers:
            worker.start()
        for worker in workers:
            # An endless wait misses Ctrl-C once Polars has set its own signal handler.
            while worker.is_alive():
                worker.join(_POLL_SECONDS)
    except BaseException:
        halt[0] = 1
        raise
    if failures:
        raise failures[min(failures)]
    return results


def blocks(size: int, length: int) -> list[slice]:
    """Consecutive slices of at most `length` that cover `size` positions."""
    return [slice(start, min(start + length, size)) for start in range(0, size, max(1, length))]


def blas_map(task: Callable[[Item], T], items: Sequence[Item], steps: float) -> list[T]:
    """`thread_map` for tasks that call BLAS, whose own threads would fight these for the cores."""
    if steps < THREADED_STEPS or interpreting():
        return thread_map(task, items, steps)
    with one_blas_thread():
        return thread_map(task, items, steps)
