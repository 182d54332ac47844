import pickle
import sys

import numpy as np
import pytest

import pyrclass as rc
from tests.support.checks import assert_close
from tests.support.plain_r import REFERENCE, reference

R = reference("svm")
IRIS = rc.datasets.load("iris")
CARSEATS = rc.datasets.load("carseats")
STORES = CARSEATS.head(150)
FLOWERS = ("Species ~ .", IRIS.iloc[::-1], IRIS.iloc[::5])


def stores(formula):
    return formula, STORES, STORES.head(20)


CASES = {
    "radial": (FLOWERS, {"probability": True, "cross": 4}),
    "polynomial": (FLOWERS, {"kernel": "polynomial", "degree": 2, "coef0": 1, "cost": 5}),
    "sigmoid": (FLOWERS, {"kernel": "sigmoid", "gamma": 0.1, "type": "nu-classification"}),
    "weighted": (
        stores("US ~ log(Price) + ShelveLoc * Advertising + Urban"),
        {"class_weights": {"No": 3}, "probability": True},
    ),
    "inverse": (
        stores("ShelveLoc ~ Sales + Price"),
        {"class_weights": "inverse", "cost": 50, "scale": ["Price"]},
    ),
    "regression": (stores("Sales ~ ."), {"cross": 3}),
    "nu_regression": (stores("Sales ~ Price + US"), {"type": "nu-regression", "kernel": "linear"}),
}


def after_call(lines):
    return lines[lines.index("Parameters:") :]


@pytest.mark.parametrize("jit", ["always", "never"])
@pytest.mark.parametrize("case", CASES)
def test_fits_equal_rs(engine, case, jit, monkeypatch):
    # Without compiled kernels libsvm gets the rows, and with them the similarities.
    monkeypatch.setenv("PYRCLASS_JIT", jit)
    ((formula, data, rows), options), expected = CASES[case], R[case]
    rc.set_seed(1)
    fit = rc.svm(formula, data, engine=engine, **options)
    assert fit.index.tolist() == expected["index"]
    assert fit.SV.index.equals(data.index[np.array(expected["index"]) - 1])
    assert_close(fit.rho, expected["rho"])
    assert after_call(fit.summary().split("\n")) == after_call(expected["summary"])
    if "response" in expected:
        assert_close(fit.predict(rows), expected["response"])
    else:
        assert fit.predict(rows).tolist() == expected["class"]
        assert fit.decision_values.columns.tolist() == expected["pairs"]
        assert_close(fit.predict(rows, "decision"), expected["decision"])
    if "prob" in expected:
        assert_close(fit.predict(rows, "prob"), expected["prob"])
        assert fit.predict(rows, probability=True).tolist() == expected["likeliest"]
    assert rc.runif(1)[0] == expected["next_uniform"]


def test_a_linear_kernels_coefficients(engine):
    fit = rc.svm("US ~ Advertising + Sales", STORES, kernel="linear", engine=engine)
    assert_close(fit.coef().iloc[:, 0], R["linear_coef"])


def test_only_fitting_needs_scikit_learn(monkeypatch):
    fit = rc.svm(*FLOWERS[:2], probability=True, engine="native", seed=1)
    monkeypatch.setitem(sys.modules, "sklearn", None)
    assert_close(pickle.loads(pickle.dumps(fit)).predict(FLOWERS[2], "prob"), R["radial"]["prob"])
    with pytest.raises(rc.DependencyError, match=r"\[sklearn\]"):
        rc.svm(*FLOWERS[:2], engine="native")


def test_an_incomplete_row_keeps_its_place(engine):
    fit, rows = rc.svm(*FLOWERS[:2], engine=engine), FLOWERS[2].copy()
    rows.iloc[1, 0] = rows.iloc[2, 4] = np.nan
    expected = np.array(R["radial"]["decision"])
    expected[1] = np.nan
    assert_close(fit.predict(rows, "decision"), expected)
    assert fit.predict(rows).isna().tolist() == [row == 1 for row in range(30)]


def test_a_constant_column_is_named_and_stops_all_scaling(engine):
    with pytest.warns(rc.PyrclassWarning, match="'flat' is constant, so no column is scaled"):
        assert rc.svm("Species ~ .", IRIS.assign(flat=0.1), engine=engine).x_scale.empty


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("Species ~ .", {"subset": range(1, 51)}, "all rows are 'setosa'"),
        ("Species ~ .", {"type": "eps-regression"}, "numeric response"),
        (
            "Species ~ .",
            {"type": "nu-classification", "subset": range(1, 106)},
            "'virginica' has 5",
        ),
        ("Species ~ .", {"class_weights": {"rose": 2}}, "'rose'"),
        ("Species ~ .", {"type": "nu-classification", "nu": 1}, "no finite solution"),
        ("Species ~ .", {"cross": 151}, "cross must be at most 150"),
        ("Species ~ .", {"scale": ["Sepal"]}, "scale must be one of"),
        (
            "Species ~ I(1e30 * Petal.Width)",
            {"scale": False, "kernel": "linear"},
            "overflow.*Petal",
        ),
        ("Petal.Width ~ .", {"probability": True}, "needs classes"),
        ("Petal.Width ~ .", {"epsilon": 10}, "no support vector"),
        ("I(0 * Petal.Width) ~ .", {}, "is constant"),
    ],
)
def test_bad_input_is_named(engine, formula, options, message):
    with pytest.raises(rc.PyrclassError, match=message):
        rc.svm(formula, IRIS, engine=engine, **options)


def test_a_nu_that_scikit_learn_would_round_needs_r():
    with pytest.raises(rc.ArgumentError, match=r'such as 0\.2998046875\. Pass that, or engine="r"'):
        rc.svm(*FLOWERS[:2], type="nu-classification", nu=0.3, engine="native")


def test_a_nu_that_a_fold_cannot_meet_is_named():
    with pytest.raises(rc.DataError, match="one of the folds"):
        rc.svm(*FLOWERS[:2], type="nu-classification", nu=0.96875, cross=3, engine="native", seed=1)


def test_probabilities_need_calibration():
    with pytest.raises(rc.ArgumentError, match="probability=True"):
        rc.svm(*FLOWERS[:2], engine="native").predict(type="prob")


@pytest.mark.parametrize("name", ["svm", "svm_numbers", "svm_regression"])
def test_a_fit_saved_by_r(name):
    fit, expected = rc.read_rds(REFERENCE / f"rds/{name}.rds"), reference("rds_svm")
    rows = CARSEATS.tail(15)
    if fit.levels is None:
        assert_close(fit.predict(rows), expected[name]["predicted"])
    else:
        labels = [fit.design.levels[code] for code in fit.predict(rows).cat.codes]
        assert labels == expected[name]["predicted"]
    if fit.has_probabilities:
        assert_close(fit.predict(rows, "prob"), expected["prob"])
    assert after_call(fit.summary().split("\n")) == after_call(expected[name]["summary"])
    assert fit.plot().has_data()


@pytest.mark.parametrize("formula", ["Species ~ .", "Species ~ Sepal.Length"])
def test_the_plot_marks_the_support_vectors(formula):
    fit = rc.svm(formula, IRIS, engine="native")
    marks = np.concatenate([dots.get_offsets() for dots in fit.plot().collections[-3:]])
    assert_close(marks[:, 0], IRIS.loc[fit.SV.index, "Sepal.Length"])
