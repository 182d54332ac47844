"""Each native model's fit and prediction, beside the same on ten times the rows."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import pandas as pd

from benchmarks.case import Case
from benchmarks.data import generated
from benchmarks.peers import ENTRIES
from pyrclass.models import MODELS


def _fit_and_predict(name: str, frame: pd.DataFrame) -> pd.Series:
    fit = MODELS[name].function("y ~ .", frame, engine="native", seed=1, **ENTRIES[name].options)
    return fit.predict(frame)


def cases(quick: bool) -> Iterator[Case]:
    whole = generated(920, 50_000 if quick else 500_000, 8, factors=2)
    for name, entry in ENTRIES.items():
        if "native" in MODELS[name].engines:
            large = whole.head(entry.most_rows)
            small = large.head(len(large) // 10)
            peers = {"ten times the rows": partial(_fit_and_predict, name, large)}
            yield Case(name, f"{len(small):,} x 10", partial(_fit_and_predict, name, small), peers)
