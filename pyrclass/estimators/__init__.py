"""Every model as a scikit-learn estimator. Each has the keyword arguments of its function."""

from __future__ import annotations

from pyrclass.estimators.wrappers import Classifier, Regressor


class LdaClassifier(Classifier, model="lda"):
    """`lda` as an estimator."""


class QdaClassifier(Classifier, model="qda"):
    """`qda` as an estimator."""


class LogisticClassifier(Classifier, model="logistic", binary=True):
    """`logistic` as an estimator."""


class MultinomClassifier(Classifier, model="multinom"):
    """`multinom` as an estimator."""


class NaiveBayesClassifier(Classifier, model="naive_bayes", missing=True):
    """`naive_bayes` as an estimator."""


class KnnClassifier(Classifier, model="knn"):
    """`knn` as an estimator."""


class RpartClassifier(Classifier, model="rpart", missing=True):
    """`rpart` as a classifier."""


class RpartRegressor(Regressor, model="rpart", missing=True):
    """`rpart` as a regressor."""


class TreeClassifier(Classifier, model="tree", weighted=False):
    """`tree` as a classifier. It takes no weights, which R's `tree` gets wrong."""


class TreeRegressor(Regressor, model="tree", weighted=False):
    """`tree` as a regressor. It takes no weights, which R's `tree` gets wrong."""


class DecisionTreeClassifier(Classifier, model="decision_tree", missing=True):
    """`decision_tree` as an estimator."""


class C50Classifier(Classifier, model="c50", missing=True):
    """`c50` as an estimator. Fitting needs R."""


class BaggingClassifier(Classifier, model="bagging", missing=True):
    """`bagging` as a classifier."""


class BaggingRegressor(Regressor, model="bagging", missing=True):
    """`bagging` as a regressor."""


class RandomForestClassifier(Classifier, model="random_forest"):
    """`random_forest` as a classifier."""


class RandomForestRegressor(Regressor, model="random_forest"):
    """`random_forest` as a regressor."""


class GbmClassifier(Classifier, model="gbm", binary=True, missing=True):
    """`gbm` as a classifier."""


class GbmRegressor(Regressor, model="gbm", missing=True, defaults={"distribution": "gaussian"}):
    """`gbm` as a regressor."""


class NnetClassifier(Classifier, model="nnet", defaults={"size": 5}):
    """`nnet` as a classifier. R has no default for `size`; here it is 5."""


class NnetRegressor(Regressor, model="nnet", defaults={"size": 5, "linout": True}):
    """`nnet` as a regressor, by default with 5 hidden units and a linear output."""


class SvmClassifier(Classifier, model="svm"):
    """`svm` as a classifier. `predict_proba` needs `probability=True`."""


class SvmRegressor(Regressor, model="svm"):
    """`svm` as a regressor."""
