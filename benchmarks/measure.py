"""Wall time, and the peak memory that a call adds. Memory is read from Linux's /proc."""

from __future__ import annotations

import ctypes
import gc
import re
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from tests.support.plain_r import run_r

# A call is repeated until this much time is spent, and its best run counts.
BUDGET_SECONDS = 0.25
# A first run may include loading, so it is extra, unless it takes longer than this.
LONG_SECONDS = 2


class Measure(NamedTuple):
    seconds: float
    megabytes: float


def _megabytes(field: str) -> float:
    found = re.search(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())
    assert found
    return int(found[1]) / 1024


def _once(call: Callable[[], Any]) -> float:
    started = time.perf_counter()
    call()
    return time.perf_counter() - started


def in_python(call: Callable[[], Any], warm_up: bool) -> Measure:
    """`warm_up` first makes an untimed call, which may compile."""
    if warm_up:
        call()
    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")
    before = _megabytes("VmRSS")
    times = [_once(call)]
    peak = _megabytes("VmHWM") - before
    while times[0] < LONG_SECONDS and sum(times[1:]) < BUDGET_SECONDS:
        times.append(_once(call))
    return Measure(min(times), peak)


def in_r(code: dict[str, str], setup: str, frames: dict[str, pd.DataFrame]) -> dict[str, Measure]:
    timer = Path(__file__).with_suffix(".R").read_text()
    calls = ", ".join(f"`{name}` = measure(function() {{{text}}})" for name, text in code.items())
    loads = [f"loadNamespace('{package}')" for package in re.findall(r"(\w+)::", calls)]
    limits = f"budget <- {BUDGET_SECONDS}; long <- {LONG_SECONDS}"
    found = run_r("\n".join([timer, limits, *loads, setup, f"list({calls})"]), **frames)
    return {name: Measure(*figures) for name, figures in found.items()}
