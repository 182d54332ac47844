"""Measures, splits, and ten-fold tuning with its refit. caret and scikit-learn get two workers."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import partial
from typing import Any
from unittest import mock

import numpy as np
import pandas as pd
from imblearn.over_sampling import SMOTE
from sklearn import metrics
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.tree import DecisionTreeClassifier

import pyrclass as rc
from benchmarks.case import Case
from benchmarks.data import generated, numbers, spam

CP = [0.001, 0.002, 0.003, 0.005, 0.008, 0.012, 0.02, 0.035, 0.06, 0.1]
MTRY = [3, 7, 15]
TREES = 50

CARET = """
suppressMessages({library(caret); library(rpart); library(randomForest)})
doParallel::registerDoParallel(2)
tuned <- function(method, grid, ..., parallel = TRUE) {
  control <- trainControl("cv", 10, allowParallel = parallel)
  train(d[names(d) != "y"], d$y, method, ..., tuneGrid = grid, trControl = control)
}
"""


def _vector(values: list[Any]) -> str:
    return f"c({', '.join(map(str, values))})"


def _tune(model: str, frame: pd.DataFrame, grid: dict[str, Any], n_jobs: int | None) -> Any:
    return rc.tune(model, "y ~ .", frame, grid, n_jobs=n_jobs, engine="native", seed=1)


def _on_one_core(model: str, frame: pd.DataFrame, grid: dict[str, Any]) -> Any:
    with mock.patch.dict(os.environ, PYRCLASS_THREADS="1"):
        return _tune(model, frame, grid, 1)


def _search(estimator: Any, frame: pd.DataFrame, grid: dict[str, Any]) -> Any:
    return GridSearchCV(estimator, grid, cv=10, n_jobs=2).fit(*numbers(frame))


def _tuning_cases() -> Iterator[Case]:
    small, frame = generated(11, 150, 4, classes=3), spam()
    cp, mtry = f"data.frame(cp = {_vector(CP)})", f"data.frame(mtry = {_vector(MTRY)})"
    yield Case(
        "tune rpart, 10 cp, one worker",
        "150 x 4",
        partial(_tune, "rpart", small, {"cp": CP}, None),
        r={"caret": f'tuned("rpart", {cp}, parallel = FALSE)'},
        frames={"d": small},
        r_setup=CARET,
    )
    tree = DecisionTreeClassifier(min_samples_split=20, min_samples_leaf=7)
    jobs = [
        ("rpart, 10 cp", "rpart", {"cp": CP}, f'"rpart", {cp}', tree, {"ccp_alpha": CP}),
        (
            f"random_forest, 3 mtry, {TREES} trees",
            "random_forest",
            {"mtry": MTRY, "ntree": TREES},
            f'"rf", {mtry}, ntree = {TREES}',
            RandomForestClassifier(TREES),
            {"max_features": MTRY},
        ),
    ]
    for job, model, grid, arguments, estimator, peer_grid in jobs:
        peers = {
            "pyrclass on one core": partial(_on_one_core, model, frame, grid),
            "scikit-learn": partial(_search, estimator, frame, peer_grid),
        }
        ours, r = partial(_tune, model, frame, grid, 2), {"caret": f"tuned({arguments})"}
        yield Case(f"tune {job}, two workers", "spam", ours, peers, r, {"d": frame}, CARET)


def _scores(rows: int) -> pd.DataFrame:
    random = np.random.default_rng(11)
    codes = (random.random(rows) < 0.3).astype(np.int8)
    score = random.normal(size=rows) + codes
    classes = partial(pd.Categorical.from_codes, categories=["no", "yes"])
    return pd.DataFrame({"y": classes(codes), "score": score, "call": classes((score > 1) * 1)})


def _measure_cases(rows: int) -> Iterator[Case]:
    d = _scores(rows)
    yield Case(
        "roc with its interval",
        f"{rows:,} scores",
        lambda: rc.roc(d["y"], d["score"]).ci(),
        {"scikit-learn, AUC only": lambda: metrics.roc_auc_score(d["y"].cat.codes, d["score"])},
        {"pROC": "pROC::roc(d$y, d$score, quiet = TRUE, ci = TRUE)"},
        {"d": d},
        "loadNamespace('pROC')",
    )
    yield Case(
        "confusion_matrix",
        f"{rows:,} rows",
        lambda: rc.confusion_matrix(d["call"], d["y"]).glance(),
        {"scikit-learn": lambda: metrics.confusion_matrix(d["y"].cat.codes, d["call"].cat.codes)},
        {"caret": "confusionMatrix(d$call, d$y)"},
        {"d": d},
        "suppressMessages(library(caret))",
    )


def _small_cases() -> Iterator[Case]:
    d = generated(12, 150, 4)
    y = d["y"]
    rare = d[(y == y.iloc[0]) | (np.arange(150) < 40)]
    group, table = pd.Series(np.arange(150) % 15), rc.confusion_matrix(y.array[::-1], y)
    jobs: dict[str, tuple[Any, str]] = {
        "create_folds": (partial(rc.create_folds, y), "createFolds(d$y)"),
        "create_data_partition": (partial(rc.create_data_partition, y), "createDataPartition(d$y)"),
        "group_folds": (partial(rc.group_folds, group, 5), "groupKFold(group, 5)"),
        "bootstrap": (partial(rc.bootstrap, y), "createResample(d$y)"),
        "oversample": (partial(rc.oversample, rare, "y"), "upSample(x, rare$y)"),
        "print a confusion matrix": (table.__str__, "capture.output(print(table))"),
        "cross_validate rpart": (
            lambda: rc.cross_validate("rpart", "y ~ .", d, engine="native").summary,
            'tuned("rpart", data.frame(cp = 0.01), parallel = FALSE)',
        ),
    }
    setup = f"""{CARET}
    x <- rare[names(rare) != "y"]; group <- 0:149 %% 15; table <- confusionMatrix(rev(d$y), d$y)"""
    for job, (ours, r) in jobs.items():
        yield Case(job, "150 x 4", ours, {}, {"caret": r}, {"d": d, "rare": rare}, setup)
    peer = {"imbalanced-learn": partial(SMOTE().fit_resample, rare.drop(columns="y"), rare["y"])}
    yield Case("smote", "150 x 4", partial(rc.smote, rare, "y"), peer)


def cases(quick: bool) -> Iterator[Case]:
    for rows in (150, 200_000 if quick else 5_000_000):
        yield from _measure_cases(rows)
    yield from _small_cases()
    yield from _tuning_cases()
