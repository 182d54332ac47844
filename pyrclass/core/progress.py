"""A progress bar for long jobs, shown to people and never written to logs."""

from __future__ import annotations

import sys
import threading
import time
from typing import Any, Self

_PATIENCE_SECONDS = 2.0


class Progress:
    """Counts finished steps, and shows a bar once the job has run for two seconds."""

    def __init__(self, total: int, label: str) -> None:
        self._total, self._label = total, label
        self._done = 0
        self._started = time.monotonic()
        self._bar: Any = None
        self._lock = threading.Lock()

    def advance(self, steps: int = 1) -> None:
        with self._lock:
            self._done += steps
            if self._bar is not None:
                self._bar.update(steps)
            elif time.monotonic() - self._started > _PATIENCE_SECONDS and _watched():
                from tqdm import tqdm

                self._bar = tqdm(
                    total=self._total, initial=self._done, desc=self._label, leave=False
                )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *problem: object) -> None:
        if self._bar is not None:
            self._bar.close()


def _watched() -> bool:
    return "ipykernel" in type(sys.stderr).__module__ or bool(sys.stderr and sys.stderr.isatty())
