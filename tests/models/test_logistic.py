import warnings

import numpy as np
import pytest

import pyrclass as rc
from tests.support.checks import assert_close
from tests.support.plain_r import REFERENCE, reference

R = reference("logistic")
KYPHOSIS = rc.datasets.load("kyphosis")
CARSEATS = rc.datasets.load("carseats")
IRIS = rc.datasets.load("iris")
GAPS = KYPHOSIS.assign(
    Age=KYPHOSIS["Age"].mask(KYPHOSIS.index.isin([2, 5])), Twice=2 * KYPHOSIS["Number"]
)
TRIALS = KYPHOSIS["Number"] + KYPHOSIS["Start"]
GROUPED = KYPHOSIS.assign(Share=KYPHOSIS[["Number", "Start"]].min(axis=1) / TRIALS, Trials=TRIALS)
CASES = {
    "plain": ("Kyphosis ~ .", KYPHOSIS, None),
    "mixed": ("US ~ log(Price) + Advertising * Urban + poly(Age, 2) + ShelveLoc", CARSEATS, None),
    "aliased": ("Kyphosis ~ Number + Twice + Age", GAPS, None),
    "weighted": ("Kyphosis ~ Age + offset(-Start / 10)", KYPHOSIS, "Number"),
    "no_intercept": ("I(Sales > 8) ~ 0 + ShelveLoc + Price", CARSEATS, None),
    "intercept_only": ("Kyphosis ~ 1", KYPHOSIS, None),
    "proportions": ("Share ~ Age", GROUPED, "Trials"),
    "counts": ("cbind(Number, Start) ~ Age", KYPHOSIS, KYPHOSIS["Age"] % 3),
    "some_unweighted": ("Kyphosis ~ Start", KYPHOSIS, KYPHOSIS["Age"] % 2),
}


def after_call(lines):
    return lines[next(i for i, line in enumerate(lines) if line.startswith("Coefficients")) :]


@pytest.mark.parametrize("case", CASES)
def test_fits_equal_rs(engine, case):
    (formula, data, weights), expected = CASES[case], R[case]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore" if case == "aliased" else "error", rc.PyrclassWarning)
        fit = rc.logistic(formula, data, weights=weights, engine=engine)
    assert fit.coefficients.index.tolist() == expected["terms"]
    assert fit.iter == expected["iter"]
    np.testing.assert_allclose(fit.coef_table, expected["table"], rtol=1e-9)
    assert_close(fit.confint_default(0.9), expected["limits"])
    figures = [fit.deviance, fit.null_deviance, fit.aic, *fit.glance().loc[0, ["log_lik", "bic"]]]
    assert_close(figures, expected["figures"])
    for type in ("link", "response"):
        assert_close(fit.predict(data.head(8), type, se_fit=True), expected[type])
    for type, values in expected["residuals"].items():
        assert_close(fit.residuals(type).head(8), values)
    assert after_call(str(fit).split("\n")) == after_call(expected["printed"])
    assert after_call(fit.summary().split("\n")) == after_call(expected["summary"])


def test_limits_are_labelled_as_in_r():
    fit = rc.logistic("Kyphosis ~ 1", KYPHOSIS, engine="native")
    labels = [fit.confint_default(level).columns.tolist() for level in (0.5, 0.683, 0.95, 0.999)]
    assert labels == R["limit_names"]


def test_classes_and_probabilities_follow_the_second_level(engine):
    fit = rc.logistic("Kyphosis ~ Number + Age", GAPS, engine=engine)
    present = np.array(R["aliased"]["response"])[:, 0]
    assert_close(fit.predict(GAPS.head(8), "prob"), np.column_stack([1 - present, present]))
    classes, shares = fit.predict(GAPS), fit.predict(GAPS, "response")
    assert classes.isna().tolist() == GAPS["Age"].isna().tolist()
    assert ((classes == "present") == (shares > 0.5)).all()
    assert fit.predict(GAPS.head(0), "prob").shape == (0, 2)


def test_separation_warns_and_gives_rs_last_step(engine):
    with pytest.warns(rc.PyrclassWarning) as caught:
        fit = rc.logistic("Species ~ Petal.Length", IRIS.head(100), engine=engine)
    assert [str(warning.message)[:36] for warning in caught] == [
        "The algorithm did not converge in 25",
        "Fitted probabilities numerically 0 o",
    ]
    np.testing.assert_allclose(fit.coef_table, R["separated"]["table"], rtol=1e-6)
    assert after_call(fit.summary().split("\n")) == after_call(R["separated"]["summary"])


def test_large_weights_do_not_make_the_steps_overshoot(engine):
    options = {"weights": np.full(81, 1000), "engine": engine}
    with pytest.warns(rc.RDefectWarning, match="large weights"):
        fit = rc.logistic("Kyphosis ~ .", KYPHOSIS, **options)
    # Equal weights change no coefficient, and multiply the deviance.
    assert_close(fit.coefficients, np.array(R["plain"]["table"])[:, 0])
    assert_close(fit.deviance, 1000 * R["plain"]["figures"][0])
    with pytest.warns(rc.PyrclassWarning, match="numerically 0 or 1"):
        kept = rc.logistic("Kyphosis ~ .", KYPHOSIS, r_defects="keep", **options)
    assert kept.coefficients.abs().max() > 1e14


def test_unused_levels_are_dropped_but_the_response_keeps_its_own(engine):
    flowers = IRIS.iloc[50:].assign(kind=CARSEATS["ShelveLoc"].head(100).to_numpy())
    flowers["kind"] = flowers["kind"].astype("category").cat.add_categories("Unused")
    fit = rc.logistic("Species ~ Petal.Width + kind", flowers, engine=engine)
    assert fit.coefficients.index.tolist()[2:] == ["kindGood", "kindMedium"]
    assert (fit.predict() == flowers["Species"]).mean() > 0.9
    assert (fit.predict(type="prob")["setosa"] == 0).all()


def test_aliased_columns_are_named(engine):
    with pytest.warns(rc.PyrclassWarning, match="no coefficient for 'Twice', 'flat'"):
        fit = rc.logistic("Kyphosis ~ .", GAPS.assign(flat=3.0), engine=engine)
    assert fit.aliased.tolist() == [False] * 4 + [True] * 2
    assert fit.vcov().isna().sum().tolist() == [2] * 4 + [6] * 2


@pytest.mark.parametrize("factor", [1e-30, 1e30])
def test_a_columns_scale_changes_only_its_coefficient(engine, factor):
    fit = rc.logistic("Kyphosis ~ .", KYPHOSIS.assign(Age=KYPHOSIS["Age"] * factor), engine=engine)
    expected = np.array(R["plain"]["table"])[:, 0] / [1, factor, 1, 1]
    np.testing.assert_allclose(fit.coefficients, expected, rtol=1e-9)


@pytest.mark.parametrize(
    ("formula", "data", "message"),
    [
        ("Species ~ .", IRIS, "has 3: 'setosa'.*Use multinom"),
        ("Species ~ .", IRIS.head(50), "all rows are 'setosa'"),
        ("Share ~ Age", GROUPED, "'Share' holds proportions"),
        ("Kyphosis ~ .", KYPHOSIS.assign(far=np.inf), "infinite.*'far'"),
        ("Kyphosis ~ .", KYPHOSIS.assign(far=1e200), "'far'. Rescale"),
        ("Kyphosis ~ offset(log(Age - 1))", KYPHOSIS, "offset has infinite"),
        ("cbind(1e16 * Number, Start) ~ Age", KYPHOSIS, "counts over 1e.15"),
        ("Kyphosis ~ 0", KYPHOSIS, "nothing to estimate"),
        ("Kyphosis ~ 0 + zero", KYPHOSIS.assign(zero=0.0), "nothing to estimate"),
    ],
)
def test_bad_input_is_named(engine, formula, data, message):
    with pytest.raises(rc.PyrclassError, match=message):
        rc.logistic(formula, data, engine=engine)


@pytest.mark.parametrize("name", reference("rds_logistic"))
def test_a_glm_saved_by_r(name):
    fit, expected = rc.read_rds(REFERENCE / f"rds/{name}.rds"), reference("rds_logistic")[name]
    assert_close(fit.predict(CARSEATS.tail(12), "response", se_fit=True), expected["response"])
    assert list(fit.design.levels) == expected["levels"]
    assert after_call(fit.summary().split("\n")) == after_call(expected["summary"])


def test_another_link_is_refused():
    with pytest.raises(rc.FileError, match="link probit"):
        rc.read_rds(REFERENCE / "rds/logistic_probit.rds")


def test_the_plot_shows_the_slopes():
    ax = rc.logistic("Kyphosis ~ .", KYPHOSIS, engine="native").plot()
    assert [label.get_text() for label in ax.get_yticklabels()] == ["Age", "Number", "Start"]
    assert_close(ax.containers[0][0].get_xdata(), np.array(R["plain"]["table"])[1:, 0])
