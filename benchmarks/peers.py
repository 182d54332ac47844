"""For each model, the same job in R and in scikit-learn."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from sklearn import discriminant_analysis, ensemble, linear_model, naive_bayes, neighbors
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier


@dataclass(frozen=True)
class Entry:
    """R fits `d` and predicts `new`. `most_rows` keeps the slowest of the three to some seconds."""

    fit: str
    predict: str
    peer: Callable[[], Any]
    options: dict[str, Any] = field(default_factory=dict)
    most_rows: int = 1_000_000


_PREDICT = "predict(fit, new)"
_CLASS = "predict(fit, new, type = 'class')"
_DUMMIES = "model.matrix(y ~ ., {})[, -1]"
_logistic = partial(linear_model.LogisticRegression, C=float("inf"))
_tree = partial(DecisionTreeClassifier, min_samples_split=20, min_samples_leaf=7)

ENTRIES = {
    "lda": Entry(
        "MASS::lda(y ~ ., d)",
        _PREDICT,
        partial(discriminant_analysis.LinearDiscriminantAnalysis, solver="lsqr"),
    ),
    "qda": Entry(
        "MASS::qda(y ~ ., d)",
        _PREDICT,
        partial(discriminant_analysis.QuadraticDiscriminantAnalysis, solver="eigen"),
    ),
    "logistic": Entry("glm(y ~ ., binomial, d)", "predict(fit, new, type = 'response')", _logistic),
    "multinom": Entry("nnet::multinom(y ~ ., d, trace = FALSE)", _PREDICT, _logistic),
    "naive_bayes": Entry(
        "e1071::naiveBayes(y ~ ., d)", _PREDICT, naive_bayes.GaussianNB, most_rows=50_000
    ),
    "knn": Entry(
        "",
        f"class::knn({_DUMMIES.format('d')}, {_DUMMIES.format('new')}, d$y, 5)",
        partial(neighbors.KNeighborsClassifier, n_jobs=-1),
        {"k": 5},
        50_000,
    ),
    "rpart": Entry(
        "rpart::rpart(y ~ ., d, xval = 0)",
        _CLASS,
        partial(_tree, min_impurity_decrease=0.002),
        {"xval": 0},
    ),
    "tree": Entry(
        "tree::tree(y ~ ., d)",
        _CLASS,
        partial(_tree, criterion="entropy", min_impurity_decrease=0.01),
    ),
    "decision_tree": Entry("", "", DecisionTreeClassifier, most_rows=200_000),
    "c50": Entry("C50::C5.0(y ~ ., d)", _PREDICT, DecisionTreeClassifier, most_rows=50_000),
    "bagging": Entry(
        "ipred::bagging(y ~ ., d, nbagg = 5)",
        _PREDICT,
        partial(ensemble.RandomForestClassifier, 5, max_features=None, n_jobs=-1),
        {"nbagg": 5},
        50_000,
    ),
    "random_forest": Entry(
        "randomForest::randomForest(y ~ ., d, ntree = 10)",
        _PREDICT,
        partial(ensemble.RandomForestClassifier, 10, n_jobs=-1),
        {"ntree": 10},
        200_000,
    ),
    "gbm": Entry(
        "gbm::gbm(as.numeric(y) - 1 ~ ., 'bernoulli', d, n.trees = 20)",
        "predict(fit, new, 20, type = 'response')",
        partial(ensemble.GradientBoostingClassifier, n_estimators=20, max_depth=1, subsample=0.5),
        {"n_trees": 20},
        200_000,
    ),
    "nnet": Entry(
        "nnet::nnet(y ~ ., d, size = 3, maxit = 20, trace = FALSE)",
        _CLASS,
        partial(MLPClassifier, (3,), "logistic", solver="lbfgs", max_iter=20),
        {"size": 3, "maxit": 20},
    ),
    "svm": Entry("e1071::svm(y ~ ., d)", _PREDICT, partial(SVC, gamma="auto"), most_rows=15_000),
}
