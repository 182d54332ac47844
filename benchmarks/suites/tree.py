"""tree with cv_tree, one tree alone, and prediction."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import partial
from typing import Any

import pandas as pd
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import pyrclass as rc
from benchmarks.case import Case
from benchmarks.data import generated, letters, numbers, spam


def _fit(frame: pd.DataFrame, engine: str = "native") -> Any:
    return rc.tree("y ~ .", frame, na_action="pass", engine=engine)


def _fit_and_validate(frame: pd.DataFrame, engine: str = "native") -> Any:
    return rc.cv_tree(_fit(frame, engine), seed=1)


def _peer(frame: pd.DataFrame, root_deviance: float) -> Any:
    """The same limits: scikit-learn's impurity is per row, and its entropy is in bits."""
    x, y = numbers(frame)
    limits = {"min_samples_leaf": 5, "min_samples_split": 10}
    gain = 0.01 * root_deviance / len(frame)
    if y.dtype.kind == "f":
        return DecisionTreeRegressor(min_impurity_decrease=gain, **limits).fit(x, y)
    bits = gain / math.log(4)
    return DecisionTreeClassifier(criterion="entropy", min_impurity_decrease=bits, **limits).fit(
        x, y
    )


def _validation(name: str, frame: pd.DataFrame, engine: str = "native") -> Case:
    return Case(
        "tree + cv_tree" + " through R" * (engine == "r"),
        name,
        partial(_fit_and_validate, frame, engine),
        r={"R": "set.seed(1); cv.tree(tree(y ~ ., d, na.action = na.pass))"},
        frames={"d": frame},
        # cv.tree looks for the data in the global environment.
        r_setup="library(tree); d <<- d",
    )


def _single(name: str, frame: pd.DataFrame) -> Iterator[Case]:
    fit, setup = _fit(frame), "library(tree)"
    grow_peer = partial(_peer, frame, fit.frame["dev"].iloc[0])
    r = {"R": "tree(y ~ ., d)"}
    yield Case(
        "tree", name, partial(_fit, frame), {"scikit-learn": grow_peer}, r, {"d": frame}, setup
    )
    peer, x = grow_peer(), numbers(frame)[0]
    yield Case(
        "predict",
        name,
        partial(fit.predict, frame, type="vector"),
        {"scikit-learn": partial(getattr(peer, "predict_proba", peer.predict), x)},
        {"R": "predict(fit, d)"},
        {"d": frame},
        f"{setup}; fit <- tree(y ~ ., d)",
    )


def cases(quick: bool) -> Iterator[Case]:
    numeric = {
        "150 x 4": generated(21, 150, 4, classes=3),
        "spam, 4,601 x 57": spam(),
        "letters, 20,000 x 16, 26 classes": letters(),
        "100,000 x 20": generated(22, 100_000, 20),
        "100,000 x 20, regression": generated(23, 100_000, 20, classes=0),
    }
    for name, frame in numeric.items():
        yield _validation(name, frame)
        yield from _single(name, frame)
    tied = generated(24, 50_000, 20, decimals=0)
    yield _validation("50,000 x 20, heavily tied", tied)
    factors = generated(25, 50_000, 2, factors=10, classes=3, levels=8)
    yield _validation("50,000 x 12, 10 factors", factors)
    gaps = generated(26, 50_000, 10, factors=2, missing=0.1)
    yield _validation("50,000 x 12, 10% missing", gaps)
    yield _validation("10,000 x 10", generated(27, 10_000, 10), engine="r")
    if not quick:
        yield _validation("1,000,000 x 10", generated(28, 1_000_000, 10))
