"""gbm, from the DataFrame to the predictions of its rows."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

import pandas as pd
from sklearn.ensemble import GradientBoostingClassifier, GradientBoostingRegressor

import pyrclass as rc
from benchmarks.case import Case
from benchmarks.data import generated, numbers, spam


def _ours(frame: pd.DataFrame, **options: Any) -> Any:
    return rc.gbm("y ~ .", frame, engine="native", seed=1, **options).predict(frame, "response")


def _peer(frame: pd.DataFrame, distribution: str, n_trees: int, splits: int) -> Any:
    """scikit-learn's booster that, like gbm, considers every cut."""
    x, y = numbers(frame)
    options = {"n_estimators": n_trees, "max_leaf_nodes": splits + 1, "max_depth": None}
    kind = GradientBoostingRegressor if distribution == "gaussian" else GradientBoostingClassifier
    return kind(subsample=0.5, min_samples_leaf=10, **options).fit(x, y).predict(x)


def _case(
    name: str, frame: pd.DataFrame, loss: str, trees: int, splits: int, folds: int = 0
) -> Case:
    options = {
        "distribution": loss,
        "n_trees": trees,
        "interaction_depth": splits,
        "cv_folds": folds,
    }
    given = ", ".join(f"{key.replace('_', '.')} = {value!r}" for key, value in options.items())
    fit = f"gbm::gbm(y ~ ., data = d, {given})"
    has_peer = len(frame) < 10_000 and not folds and loss != "adaboost"
    return Case(
        f"gbm, {loss}, {trees:,} trees of depth {splits}" + f", {folds} folds" * bool(folds),
        f"{name}{len(frame):,} x {frame.shape[1] - 1}",
        partial(_ours, frame, **options),
        {"scikit-learn": partial(_peer, frame, loss, trees, splits)} if has_peer else {},
        {"R": f'suppressMessages(predict({fit}, d, type = "response"))'},
        {"d": frame},
        "if (is.factor(d$y)) d$y <- as.integer(d$y) - 1",
    )


def cases(quick: bool) -> Iterator[Case]:
    yield _case("", generated(11, 150, 4), "bernoulli", 100, 1)
    yield _case("spam, ", spam(), "bernoulli", 100, 3)
    if quick:
        return
    boston = rc.datasets.load("boston").rename(columns={"medv": "y"})
    yield _case("Boston, ", boston, "gaussian", 2000, 4)
    yield _case("spam, ", spam(), "bernoulli", 100, 3, folds=5)
    yield _case("", generated(12, 100_000, 20), "bernoulli", 100, 1)
    yield _case("", generated(13, 100_000, 20, classes=0), "gaussian", 20, 6)
    yield _case("", generated(14, 1000, 1000), "adaboost", 100, 2)
    mixed = generated(15, 50_000, 5, factors=10, levels=12, decimals=1, missing=0.05)
    yield _case("factors and gaps, ", mixed, "bernoulli", 50, 4)
