"""lda and qda, from the DataFrame to the probabilities of its rows."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

import pandas as pd
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis

import pyrclass as rc
from benchmarks.case import Case
from benchmarks.data import generated, numbers

PEERS = {
    "lda": LinearDiscriminantAnalysis(solver="lsqr"),
    "qda": QuadraticDiscriminantAnalysis(solver="eigen"),
}


def _ours(model: str, frame: pd.DataFrame) -> Any:
    return getattr(rc, model)("y ~ .", frame, engine="native").predict(frame, type="prob")


def _peer(model: str, frame: pd.DataFrame) -> Any:
    x, y = numbers(frame)
    return PEERS[model].fit(x, y).predict_proba(x)


def cases(quick: bool) -> Iterator[Case]:
    for rows, columns in [(150, 4), (200_000, 20)] + [(10_000, 400)] * (not quick):
        frame = generated(11, rows, columns, classes=3)
        for model in PEERS:
            yield Case(
                f"{model}, fit and predict",
                f"{rows:,} x {columns}",
                partial(_ours, model, frame),
                {"scikit-learn": partial(_peer, model, frame)},
                {"R": f"predict(MASS::{model}(y ~ ., d), d)"},
                {"d": frame},
            )
