"""logistic, naive_bayes, knn and svm, from the DataFrame to the predictions."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

import pandas as pd
import statsmodels.api as sm
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import pyrclass as rc
from benchmarks.case import Case
from benchmarks.data import generated, numbers


def _ours(model: str, train: pd.DataFrame, test: pd.DataFrame, type: str, **options: Any) -> Any:
    return getattr(rc, model)("y ~ .", train, engine="native", **options).predict(test, type)


def _peer(estimator: Any, train: pd.DataFrame, test: pd.DataFrame, method: str) -> Any:
    x, y = numbers(train)
    return getattr(estimator.fit(x, y), method)(x if test is train else numbers(test)[0])


def _statsmodels(frame: pd.DataFrame) -> Any:
    x, y = numbers(frame)
    x = sm.add_constant(x.to_numpy())
    fit = sm.GLM(y.to_numpy(), x, sm.families.Binomial()).fit(maxiter=25, atol=1e-9, rtol=1e-8)
    return fit.predict(x)


def _logistic(rows: int, columns: int) -> Case:
    frame = generated(12, rows, columns)
    newton = LogisticRegression(C=float("inf"), solver="newton-cholesky", tol=1e-8)
    return Case(
        "logistic, fit and predict",
        f"{rows:,} x {columns}",
        partial(_ours, "logistic", frame, frame, "prob"),
        {
            "statsmodels": partial(_statsmodels, frame),
            "scikit-learn, no errors": partial(_peer, newton, frame, frame, "predict_proba"),
        },
        {"R": "predict(glm(y ~ ., binomial, d), d, 'response')"},
        {"d": frame},
    )


def _naive_bayes(rows: int, columns: int, with_r: bool) -> Case:
    frame = generated(13, rows, columns, classes=3)
    return Case(
        "naive_bayes, fit and predict",
        f"{rows:,} x {columns:,}",
        partial(_ours, "naive_bayes", frame, frame, "prob"),
        {"scikit-learn": partial(_peer, GaussianNB(), frame, frame, "predict_proba")},
        {"R": "predict(e1071::naiveBayes(y ~ ., d), d, 'raw')"} if with_r else {},
        {"d": frame},
    )


def _knn(rows: int, columns: int, decimals: int | None = None) -> Case:
    frame = generated(14, 2 * rows, columns, classes=3, decimals=decimals)
    train, test = frame.iloc[:rows].copy(), frame.iloc[rows:].copy()
    peer = KNeighborsClassifier(5, n_jobs=-1 if rows > 1000 else None)
    return Case(
        "knn, k = 5",
        f"{rows:,} x {columns}{'' if decimals is None else ', tied'}, as many new rows",
        partial(_ours, "knn", train, test, "prob", k=5),
        {"scikit-learn": partial(_peer, peer, train, test, "predict_proba")},
        {"R": "class::knn(x(train), x(test), train$y, 5, prob = TRUE)"},
        {"train": train, "test": test},
        "x <- function(d) model.matrix(y ~ ., d)[, -1]",
    )


def _svm(rows: int, columns: int) -> Case:
    frame = generated(15, rows, columns, classes=3)
    peer = make_pipeline(StandardScaler(), SVC(gamma="auto"))
    return Case(
        "svm, fit and predict",
        f"{rows:,} x {columns}",
        partial(_ours, "svm", frame, frame, "class"),
        {"scikit-learn": partial(_peer, peer, frame, frame, "predict")},
        {"R": "fitted(e1071::svm(y ~ ., d))"},
        {"d": frame},
    )


def cases(quick: bool) -> Iterator[Case]:
    yield from (_logistic(150, 4), _logistic(200_000, 20))
    # R takes over half a minute to predict the tall frame.
    yield from (_naive_bayes(150, 4, True), _naive_bayes(200_000, 20, not quick))
    yield _naive_bayes(5_000, 400, not quick)
    yield from (_knn(150, 4), _knn(20_000, 4), _knn(20_000, 4, decimals=1), _knn(20_000, 20))
    yield from (_svm(150, 4), _svm(3_000 if quick else 10_000, 20))
