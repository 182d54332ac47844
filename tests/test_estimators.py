import inspect

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.estimator_checks import check_estimator

import pyrclass as rc
from pyrclass import estimators
from pyrclass.models import MODELS
from tests.support.checks import assert_close
from tests.support.generate import generated
from tests.support.models import QUICK

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

CLASSES = [found for found in vars(estimators).values() if hasattr(found, "_model")]
EACH = [
    pytest.param(found, marks=[pytest.mark.live_r] * (found._model == "c50"), id=found.__name__)
    for found in CLASSES
]
# docs/estimators.md gives the reason for each.
EXCEPTIONS = {
    "check_sample_weight_equivalence_on_dense_data": {"rpart", "c50", "random_forest", "gbm"},
    "check_methods_subset_invariance": {"knn"},
    "check_methods_sample_order_invariance": {"knn"},
    "check_classifiers_train": {"bagging"},
}


def made(found):
    return found(engine=MODELS[found._model].engines[0], random_state=1, **options_of(found))


def options_of(found):
    options = dict(QUICK.get(found._model, {}))
    if issubclass(found, estimators.Regressor):
        options.pop("probability", None)
    return options


def test_every_model_has_its_estimators():
    expected = {(name, False) for name in MODELS} | {
        (n, True) for n, m in MODELS.items() if m.regression
    }
    assert {(c._model, issubclass(c, estimators.Regressor)) for c in CLASSES} == expected
    assert "minsplit" in inspect.signature(estimators.RpartClassifier).parameters


@pytest.mark.parametrize("found", EACH)
def test_scikit_learns_checks(found):
    # The checks fit as few as ten rows.
    small = {"n_minobsinnode": 1, "bag_fraction": 1} if found._model == "gbm" else {}
    results = check_estimator(made(found).set_params(**small), on_fail=None, on_skip=None)
    failed = {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"}
    allowed = {check for check, models in EXCEPTIONS.items() if found._model in models}
    assert {
        check: str(error)[:200] for check, error in failed.items() if check not in allowed
    } == {}


@pytest.mark.parametrize("found", [c for c in EACH if "Classifier" in c.id])
def test_a_classifier_is_its_function_with_sorted_classes(found):
    data = generated(1, 200, numeric=2, factors=1)
    data["y"] = data["y"].cat.rename_categories(["z", "a"])
    X, y, estimator = data.drop(columns="y"), data["y"], made(found)
    rng, function = rc.Rng(1), MODELS[found._model].function
    fit = function("y ~ .", data, engine=estimator.engine, seed=rng, **options_of(found))
    assert estimator.fit(X, y).predict(X).tolist() == fit.predict(X, seed=rng).tolist()
    assert estimator.classes_.tolist() == ["a", "z"]
    assert_close(estimator.predict_proba(X), fit.predict(X, type="prob")[["a", "z"]])
    assert X.columns.tolist() == ["x1", "x2", "f1"]


def test_a_search_over_a_pipeline_with_factors():
    data = generated(2, 300, numeric=1, factors=2)
    tree = estimators.RpartClassifier(xval=0, engine="native")
    pipeline = make_pipeline(FunctionTransformer(lambda X: X.assign(x1=-X["x1"])), tree)
    search = GridSearchCV(pipeline, {"rpartclassifier__cp": [1, 0.01]}, cv=3, error_score="raise")
    assert search.fit(data.drop(columns="y"), data["y"]).best_params_ == {
        "rpartclassifier__cp": 0.01
    }


def test_rows_with_missing_values_are_refused_and_not_dropped():
    data = generated(3)
    X, y, estimator = data.drop(columns="y"), data["y"], made(estimators.LdaClassifier)
    with pytest.raises(rc.DataError, match="'x1'"):
        clone(estimator).fit(X.assign(x1=X["x1"].shift()), y)
    with pytest.raises(rc.DataError, match="no prediction"):
        estimator.fit(X, y).predict(X.assign(x1=np.nan))


@pytest.mark.filterwarnings("error")
def test_many_classes_give_no_warning():
    y = np.arange(260) % 26
    X = (y + np.arange(260) / 2600)[:, None]
    assert estimators.LdaClassifier(engine="native").fit(X, y).score(X, y) == 1


def test_a_mistyped_argument_is_named():
    with pytest.raises(rc.CallError, match=r"no argument 'priors'\. Did you mean 'prior'"):
        estimators.LdaClassifier(priors=[0.5, 0.5])
