import numpy as np
import pytest

import pyrclass as rc
from tests.support.checks import assert_close
from tests.support.plain_r import REFERENCE, reference

R = reference("multinom")
IRIS = rc.datasets.load("iris")
CARSEATS = rc.datasets.load("carseats")
CASES = {
    "iris": ("Species ~ .", IRIS, {}),
    "weighted": ("ShelveLoc ~ Sales * US", CARSEATS, {"weights": "Education"}),
    "two": ("US ~ Advertising + ShelveLoc", CARSEATS, {"decay": 0.1}),
}


def after_call(lines):
    return lines[lines.index("") :]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("case", CASES)
def test_estimates_predictions_and_printouts_are_rs(engine, case):
    (formula, data, options), expected = CASES[case], R[case]
    rc.set_seed(1)
    fit = rc.multinom(formula, data, engine=engine, **options)
    assert fit.coefficients.to_numpy().tolist() == expected["coefficients"]
    figures = ("deviance", "aic", "edf", "convergence")
    assert [getattr(fit, name) for name in figures] == [expected[name] for name in figures]
    assert_close(fit.standard_errors, expected["errors"], 2e-7)
    assert_close(fit.confint(0.9).head(fit.n[0]), expected["limits"], 2e-7)
    assert fit.vcov().columns.tolist() == expected["vcov_names"]
    assert after_call(str(fit).split("\n")) == after_call(expected["printed"])
    summary = fit.summary(wald_ratios=True, digits=4)
    assert after_call(summary.split("\n")) == after_call(expected["summary"])
    rows = data.loc[expected["rows"]]
    width = len(expected["prob"][0])
    assert_close(fit.predict(rows, "prob").iloc[:, -width:], expected["prob"])
    assert fit.predict(rows).tolist() == expected["class"]
    assert rc.runif(1)[0] == expected["next_uniform"]


def test_standard_errors_do_not_depend_on_the_units(engine):
    data, formula = CARSEATS.assign(Wealth=CARSEATS["Income"] * 1000), "Urban ~ Wealth + Sales"
    with pytest.warns(rc.RDefectWarning, match="standard errors"):
        errors = rc.multinom(formula, data, engine=engine).standard_errors
    # glm reaches the maximum, which multinom only comes near.
    np.testing.assert_allclose(errors.iloc[0], R["scaled"]["glm"], rtol=1e-4)
    kept = rc.multinom(formula, data, r_defects="keep", engine=engine).standard_errors
    assert_close(kept.iloc[0], R["scaled"]["multinom"], 2e-7)


def test_the_intercepts_alone_give_the_shares_of_the_classes(engine):
    fit = rc.multinom("ShelveLoc ~ 1", CARSEATS, engine=engine)
    shares = CARSEATS["ShelveLoc"].value_counts(normalize=True, sort=False)
    assert_close(fit.predict(CARSEATS.head(1), "prob").iloc[0], shares, 1e-4)


def test_an_empty_first_class_passes_the_baseline_on(engine):
    with pytest.warns(rc.PyrclassWarning, match="setosa"):
        fit = rc.multinom("Species ~ .", IRIS.iloc[50:], engine=engine)
    assert fit.coefficients.index.tolist() == ["virginica"]
    assert (fit.predict() == IRIS["Species"].iloc[50:]).mean() > 0.9


def test_a_numeric_response_with_too_many_values_is_named(engine):
    with pytest.raises(
        rc.ArgumentError, match=r"Too many weights.*'Sales' should have 336 classes"
    ):
        rc.multinom("Sales ~ Price + Age", CARSEATS, engine=engine)


def test_the_plot_shows_the_slopes():
    fit = rc.multinom("Species ~ .", IRIS, engine="native")
    drawn = [dots.get_offsets()[:, 0] for dots in fit.plot().collections]
    assert_close(drawn, fit.coefficients.iloc[:, 1:])


@pytest.mark.parametrize("name", ["multinom", "multinom_two", "multinom_counts"])
def test_a_fit_that_r_saved(name):
    fit, expected = rc.read_rds(REFERENCE / "rds" / f"{name}.rds"), reference("rds_network")[name]
    width = len(expected["outputs"][0])
    assert_close(fit.predict(CARSEATS.head(20), "prob").iloc[:, -width:], expected["outputs"])
    assert after_call(str(fit).split("\n")) == after_call(expected["printed"])
    if "errors" in expected:
        assert_close(fit.standard_errors, expected["errors"], 2e-7)
    else:
        assert fit.tidy()["std_error"].isna().all()
        with pytest.raises(rc.ArgumentError, match="Hess = TRUE"):
            fit.summary()
