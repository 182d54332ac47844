"""nnet and multinom, from the DataFrame to the probabilities of its rows.

No Python library runs this optimiser, so R is the only peer.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

import pandas as pd

import pyrclass as rc
from benchmarks.case import Case
from benchmarks.data import generated


def _ours(model: str, frame: pd.DataFrame, **options: int) -> Any:
    fit = getattr(rc, model)("y ~ .", frame, engine="native", seed=1, **options)
    return fit.predict(frame, "prob")


def _case(model: str, frame: pd.DataFrame, **options: int) -> Case:
    given = "".join(f", {name} = {value}" for name, value in options.items())
    fit = f"nnet::{model}(y ~ ., d{given}, trace = FALSE)"
    return Case(
        f"{model}{given}, fit and predict",
        f"{len(frame):,} x {frame.shape[1] - 1}, {frame['y'].nunique()} classes",
        partial(_ours, model, frame, **options),
        {},
        {"R": f'set.seed(1); predict({fit}, d, type = "{"raw" if model == "nnet" else "probs"}")'},
        {"d": frame},
    )


def cases(quick: bool) -> Iterator[Case]:
    small = generated(11, 150, 4, classes=3)
    yield _case("nnet", small, size=3)
    yield _case("multinom", small)
    yield _case("nnet", generated(12, 10_000, 10, factors=3), size=5)
    if quick:
        return
    tall, wide = generated(13, 200_000, 20, classes=3), generated(14, 5000, 300, classes=3)
    yield _case("nnet", tall, size=5, maxit=20)
    yield _case("multinom", tall)
    yield _case("nnet", wide, size=3, maxit=50)
    yield _case("multinom", wide)
