"""One job, and the ways of doing it that are timed side by side."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import pandas as pd


@dataclass(frozen=True)
class Case:
    """`ours` and each of `peers` do the job in Python, from the DataFrame to the result.

    Each of `r` is R code that does it in plain Rscript, where `frames` are known by their keys
    and `r_setup` has run.
    """

    job: str
    data: str
    ours: Callable[[], Any]
    peers: dict[str, Callable[[], Any]] = field(default_factory=dict)
    r: dict[str, str] = field(default_factory=dict)
    frames: dict[str, pd.DataFrame] = field(default_factory=dict)
    r_setup: str = ""
