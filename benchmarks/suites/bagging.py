"""25 bagged trees with their out-of-bag error, and prediction."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

import pandas as pd
from sklearn.ensemble import BaggingClassifier
from sklearn.tree import DecisionTreeClassifier

import pyrclass as rc
from benchmarks.case import Case
from benchmarks.data import generated, letters, numbers, spam


def _ours(frame: pd.DataFrame, engine: str = "native") -> Any:
    return rc.bagging("y ~ .", frame, coob=True, engine=engine, seed=1)


def _peer(frame: pd.DataFrame) -> Any:
    peer = BaggingClassifier(DecisionTreeClassifier(), 25, oob_score=True, n_jobs=-1)
    return peer.fit(*numbers(frame))


def _fit(name: str, frame: pd.DataFrame, engine: str = "native") -> Case:
    # scikit-learn has no counterpart of cp = 0.01, which stops R's regression trees early.
    alike = engine == "native" and frame["y"].dtype == "category"
    return Case(
        "bagging" + " through R" * (engine == "r"),
        name,
        partial(_ours, frame, engine),
        {"scikit-learn": partial(_peer, frame)} if alike else {},
        {"R": "set.seed(1); bagging(y ~ ., d, coob = TRUE)"},
        {"d": frame},
        "library(ipred)",
    )


def cases(quick: bool) -> Iterator[Case]:
    mails = spam()
    yield _fit("150 x 4", generated(41, 150, 4, classes=3))
    yield _fit("spam, 4,601 x 57", mails)
    yield _fit("10,000 x 10, 4 factors", generated(42, 10_000, 6, factors=4))
    yield _fit("50,000 x 10, regression", generated(43, 50_000, 10, classes=0))
    yield _fit("10,000 x 5, regression", generated(44, 10_000, 5, classes=0), engine="r")
    if not quick:
        yield _fit("letters, 20,000 x 16, 26 classes", letters())
    yield Case(
        "predict",
        "spam, 4,601 x 57",
        partial(_ours(mails).predict, mails),
        {"scikit-learn": partial(_peer(mails).predict, numbers(mails)[0])},
        {"R": "predict(fit, d)"},
        {"d": mails},
        "library(ipred); fit <- bagging(y ~ ., d)",
    )
