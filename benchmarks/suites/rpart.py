"""rpart with its ten folds, one tree alone, and prediction."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import pyrclass as rc
from benchmarks.case import Case
from benchmarks.data import generated, letters, numbers, spam


def _default(name: str, frame: pd.DataFrame, engine: str = "native") -> Case:
    return Case(
        "rpart" + " through R" * (engine == "r"),
        name,
        partial(rc.rpart, "y ~ .", frame, engine=engine, seed=1),
        r={"R": "set.seed(1); rpart(y ~ ., d)"},
        frames={"d": frame},
        r_setup="library(rpart)",
    )


def _by_logarithms(rows: int, width: int) -> Iterator[Case]:
    classes, counts = generated(51, rows, width), generated(52, rows, width, classes=0)
    counts["y"] = np.random.default_rng(52).poisson(np.exp(counts["y"] / 2))
    for feature, frame, options, in_r in (
        ("information", classes, {"split": "information"}, 'parms = list(split = "information")'),
        ("rates", counts, {"method": "poisson"}, 'method = "poisson"'),
    ):
        yield Case(
            f"rpart, {feature}",
            f"{rows:,} x {width}",
            partial(rc.rpart, "y ~ .", frame, engine="native", seed=1, **options),
            r={"R": f"set.seed(1); rpart(y ~ ., d, {in_r})"},
            frames={"d": frame},
            r_setup="library(rpart)",
        )


def _peer(frame: pd.DataFrame, cp: float) -> Any:
    """The same limits. scikit-learn's `ccp_alpha` is in units of the root's impurity."""
    x, y = numbers(frame)
    limits = {"min_samples_split": 20, "min_samples_leaf": 7, "max_depth": 30}
    if y.dtype.kind == "f":
        return DecisionTreeRegressor(ccp_alpha=cp * y.var(ddof=0), **limits).fit(x, y)
    gini = 1 - (y.value_counts(normalize=True) ** 2).sum()
    return DecisionTreeClassifier(ccp_alpha=cp * gini, **limits).fit(x, y)


def _single(name: str, frame: pd.DataFrame) -> Iterator[Case]:
    for cp in (0.01, 0):
        grow = partial(rc.rpart, "y ~ .", frame, cp=cp, xval=0, engine="native")
        yield Case(
            f"one tree, cp={cp}",
            name,
            grow,
            {"scikit-learn": partial(_peer, frame, cp)},
            {"R": f"rpart(y ~ ., d, cp = {cp}, xval = 0)"},
            {"d": frame},
            "library(rpart)",
        )
    peer, x = _peer(frame, 0), numbers(frame)[0]
    yield Case(
        "predict, cp=0",
        name,
        partial(grow().predict, frame),
        {"scikit-learn": partial(peer.predict, x)},
    )


def cases(quick: bool) -> Iterator[Case]:
    numeric = {
        "150 x 4": generated(31, 150, 4, classes=3),
        "spam, 4,601 x 57": spam(),
        "letters, 20,000 x 16, 26 classes": letters(),
        "100,000 x 20": generated(32, 100_000, 20),
        "100,000 x 20, regression": generated(33, 100_000, 20, classes=0),
    }
    others = {
        "5,000 x 10": generated(34, 5000, 10),
        "50,000 x 20, heavily tied": generated(35, 50_000, 20, decimals=0),
        "50,000 x 12, 10 factors": generated(36, 50_000, 2, factors=10, classes=3, levels=8),
        "50,000 x 12, 10% missing": generated(37, 50_000, 10, factors=2, missing=0.1),
    }
    for name, frame in (numeric | others).items():
        yield _default(name, frame)
    yield from _by_logarithms(5000, 10)
    yield from _by_logarithms(50_000, 20)
    yield _default("10,000 x 10", generated(38, 10_000, 10), engine="r")
    if not quick:
        yield _default("1,000,000 x 8", generated(39, 1_000_000, 8))
    for name, frame in numeric.items():
        yield from _single(name, frame)
