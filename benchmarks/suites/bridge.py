"""Sending a frame to R, beside rpy2's own converter."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

import pandas as pd

from benchmarks.case import Case
from benchmarks.data import generated
from pyrclass.bridge.calls import call_r
from pyrclass.core.training_frame import model_frame


def _ours(frame: pd.DataFrame) -> Any:
    return call_r("", "length", None, [model_frame("y ~ .", frame)], {})


def _stock(frame: pd.DataFrame) -> Any:
    from rpy2.robjects import default_converter, pandas2ri

    with (default_converter + pandas2ri.converter).context() as converter:
        return converter.py2rpy(frame)


def cases(quick: bool) -> Iterator[Case]:
    rows = 100_000 if quick else 1_000_000
    frame = generated(12, rows, numeric=14, factors=5)
    frame = frame.astype({"f4": str, "f5": str})
    peers = {"rpy2's converter": partial(_stock, frame)}
    yield Case("send to R", f"{rows:,} x 20, mixed types", partial(_ours, frame), peers)
