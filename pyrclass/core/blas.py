"""Holding BLAS to one thread while our own threads or workers use the cores."""

from __future__ import annotations

import contextlib
import functools
import threading
from collections.abc import Iterator
from typing import Any


class _Blas:
    """The limit holds for the whole process, so the last of several threads to leave lifts it."""

    def __init__(self) -> None:
        self._lock, self._users = threading.Lock(), 0
        self._limit: Any = None

    @functools.cached_property
    def _libraries(self) -> Any:
        # Only loaded libraries are found, and scipy's wheels bring a BLAS of their own.
        import scipy.linalg  # noqa: F401
        from threadpoolctl import ThreadpoolController

        return ThreadpoolController()

    @contextlib.contextmanager
    def single(self) -> Iterator[None]:
        with self._lock:
            if not self._users:
                self._limit = self._libraries.limit(limits=1, user_api="blas")
            self._users += 1
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    self._limit.restore_original_limits()


one_blas_thread = _Blas().single
