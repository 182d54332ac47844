"""Running jobs through joblib, on whatever backend the user has chosen."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from pyrclass.core.arguments import INT_MAX, whole
from pyrclass.core.blas import one_blas_thread
from pyrclass.core.errors import ArgumentError
from pyrclass.core.progress import Progress

T = TypeVar("T")


def run_jobs(
    job: Callable[..., T], arguments: Iterable[tuple[Any, ...]], total: int, n_jobs: int | None
) -> list[T]:
    """`job` of each tuple of arguments, in order, with a progress bar if it takes long."""
    import joblib

    if n_jobs is not None and not whole("n_jobs", n_jobs, -INT_MAX):
        raise ArgumentError("n_jobs cannot be 0. Pass -1 for a worker on each core.")
    # joblib's default backend starts new interpreters, and so does Dask.
    if isinstance(joblib.parallel.get_active_backend()[0], joblib.parallel.MultiprocessingBackend):
        raise ArgumentError(
            'joblib\'s "multiprocessing" backend forks, which is unsafe in a process that may hold '
            'R. Use "loky", the default, or "dask".'
        )
    workers = None if n_jobs is None else min(int(n_jobs), total)
    # Below this size a copy is quicker than a shared file, which can take joblib 0.1 s to remove.
    parallel, results = joblib.Parallel(workers, return_as="generator", max_nbytes="16M"), []
    with Progress(total, "Resampling") as progress:
        for result in parallel(
            joblib.delayed(_on_one_blas_thread)(job, *each) for each in arguments
        ):
            results.append(result)
            progress.advance()
    return results


def _on_one_blas_thread(job: Callable[..., T], *arguments: Any) -> T:
    """BLAS sums in an order that depends on its threads, of which workers have fewer."""
    with one_blas_thread():
        return job(*arguments)
