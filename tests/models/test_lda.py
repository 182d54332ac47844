import numpy as np
import pandas as pd
import pytest

import pyrclass as rc
from tests.support.checks import assert_close
from tests.support.plain_r import reference

R = reference("lda")
PAINTERS = rc.datasets.load("painters")
IRIS = rc.datasets.load("iris")


def assert_predicts(fit, expected, data=None, **options):
    rc.set_seed(1)
    assert fit.predict(data, **options).tolist() == expected["class"]
    assert rc.runif(1)[0] == expected["next_uniform"]
    assert_close(fit.predict(data, type="prob", **options), expected["posterior"])
    assert_close(fit.predict(data, type="x", **options).abs(), np.abs(expected["x"]))


def unsigned(lines):
    """A printout after its call, without the discriminants' arbitrary signs."""
    return [line.replace("-", " ").split() for line in lines[lines.index("") :]]


@pytest.mark.parametrize(
    ("case", "options"),
    [
        ("plain", {}),
        ("predictive", {"method": "predictive"}),
        ("debiased", {"method": "debiased", "dimen": 2}),
        ("prior", {"prior": [1 / 8] * 8}),
    ],
)
def test_painters(engine, case, options):
    assert_predicts(rc.lda("School ~ .", PAINTERS, engine=engine), R[case], **options)


def test_the_lectures_confusion_table_has_30_on_the_diagonal(engine):
    predicted = rc.lda("School ~ .", PAINTERS, engine=engine).predict()
    assert np.diag(pd.crosstab(predicted, PAINTERS["School"])).tolist() == [5, 1, 2, 9, 4, 2, 4, 3]


def test_print(engine):
    fit = rc.lda("School ~ .", PAINTERS, engine=engine)
    lines = str(fit).split("\n")
    assert lines[2:16] == R["printed"][2:16]
    assert unsigned(lines) == unsigned(R["printed"])
    assert_close(fit.svd, R["svd"])


def test_factors_transformations_and_a_prior_by_name(engine):
    carseats = rc.datasets.load("carseats")
    formula = "ShelveLoc ~ log(Price) + Sales * US + poly(Age, 2)"
    fit = rc.lda(formula, carseats, prior={"Medium": 0.5, "Bad": 0.2, "Good": 0.3}, engine=engine)
    assert_predicts(fit, R["mixed"], carseats.head(25))
    assert unsigned(str(fit).split("\n")) == unsigned(R["mixed_printed"])


def test_leave_one_out(engine):
    rc.set_seed(1)
    fit = rc.lda("School ~ .", PAINTERS, cv=True, engine=engine)
    assert fit.class_.tolist() == fit.predict().tolist() == R["left_out"]["class"]
    assert_close(fit.posterior, R["left_out"]["posterior"])
    assert rc.runif(1)[0] == R["left_out"]["next_uniform"]


def test_a_far_outlier_gets_the_posterior_of_a_refit(engine):
    data = IRIS.copy()
    data.loc[150, "Petal.Length"] = 60.0
    with pytest.warns(rc.RDefectWarning, match="outlier"):
        fit = rc.lda("Species ~ .", data, cv=True, engine=engine)
    without = rc.lda("Species ~ .", data.drop(150), prior=[1 / 3] * 3, engine=engine)
    assert_close(fit.posterior.tail(1), without.predict(data.tail(1), type="prob"))
    kept = rc.lda("Species ~ .", data, cv=True, r_defects="keep", engine=engine)
    assert kept.posterior.loc[150].isna().all()


def test_an_empty_class_keeps_its_column_and_the_others_their_labels(engine):
    with pytest.warns(rc.PyrclassWarning, match="setosa"):
        fit = rc.lda("Species ~ .", IRIS.iloc[50:], cv=True, engine=engine)
    assert (fit.posterior["setosa"] == 0).all()
    assert (fit.class_ == IRIS["Species"].iloc[50:]).mean() > 0.9


def test_constant_and_collinear_columns_are_named(engine):
    with pytest.raises(rc.DataError, match="'flat' is constant"):
        rc.lda("Species ~ .", IRIS.assign(flat=1.0), engine=engine)
    with pytest.warns(rc.PyrclassWarning, match="'Sepal.Width', 'twice' are collinear"):
        rc.lda("Species ~ .", IRIS.assign(twice=2 * IRIS["Sepal.Width"]), engine=engine)


def test_the_plot_shows_the_scores():
    fit = rc.lda("Species ~ .", IRIS, engine="native")
    points = np.concatenate([dots.get_offsets() for dots in fit.plot().collections])
    assert_close(points, fit.predict(type="x"))


def test_a_response_of_very_many_values_is_fitted_but_too_large_to_predict():
    x = np.random.default_rng(1).normal(size=400_000)
    data = pd.DataFrame({"x": x, "y": np.arange(len(x)) // 2})
    fit = rc.lda("y ~ x", data, engine="native")
    assert_close(fit.means["x"], (x[::2] + x[1::2]) / 2)
    with pytest.raises(rc.DataError, match="should have 200,000 classes"):
        fit.predict()
