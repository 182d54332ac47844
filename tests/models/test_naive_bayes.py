import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from scipy.special import softmax
from scipy.stats import norm

import pyrclass as rc
from tests.support.checks import assert_close
from tests.support.plain_r import REFERENCE, reference

pytestmark = pytest.mark.filterwarnings("error::pyrclass.PyrclassWarning")

R = reference("naive_bayes")
IRIS = rc.datasets.load("iris")
FIFTHS = IRIS.iloc[::5]
TENNIS = rc.datasets.load("play_tennis")
DAYS = pd.DataFrame(
    {"outlook": ["rainy", "overcast"], "temp": "hot", "humidity": "high", "wind": "weak"}
)
CARSEATS = rc.datasets.load("carseats")
STORES = CARSEATS[["ShelveLoc", "Sales", "Price", "Urban"]].assign(US=CARSEATS["US"] == "Yes")
STORES.loc[[2, 5], "Sales"] = STORES.loc[[3, 5], "Urban"] = np.nan


def assert_predicts(fit, rows, expected, **options):
    assert fit.predict(rows, **options).tolist() == expected["class"]
    assert_close(fit.predict(rows, "prob", **options), expected["raw"], 1e-12)


def test_the_lectures_play_tennis_figures(engine):
    fit = rc.naive_bayes("play ~ .", TENNIS, engine=engine)
    assert fit.apriori.to_dict() == {"no": 5, "yes": 9}
    assert fit.tables["humidity"].loc["no", "normal"] == 1 / 5
    assert_close(fit.tables["outlook"].loc["yes", ["sunny", "overcast", "rainy"]] * 9, [2, 4, 3])
    assert fit.predict(DAYS, "prob")["no"].round(9).tolist() == [0.633431085, 0.003229536]
    assert fit.predict(DAYS).tolist() == ["no", "yes"]
    weights = fit.evidence(DAYS).iloc[0]
    assert weights.round(6).tolist() == [0.587787, -0.182322, -0.587787, -0.875469, 0.510826]
    smoothed = rc.naive_bayes("play ~ .", TENNIS, laplace=1, engine=engine)
    assert smoothed.predict(DAYS, "raw")["no"].round(9)[0] == 0.553612461


def test_mixed_columns_with_missing_cells(engine):
    fit = rc.naive_bayes("ShelveLoc ~ .", STORES, laplace=0.5, engine=engine)
    assert_predicts(fit, STORES.head(30), R["stores"])
    assert str(fit).split("\n")[5:] == R["stores"]["printed"][5:]
    plain = rc.naive_bayes("ShelveLoc ~ .", STORES, engine=engine)
    assert_predicts(plain, STORES.head(30), R["thresholds"], threshold=0.05, eps=0.01)


def test_an_unseen_level_counts_as_missing(engine):
    fit = rc.naive_bayes("play ~ .", TENNIS, engine=engine)
    without = rc.naive_bayes("play ~ . - temp", TENNIS, engine=engine)
    assert_close(fit.predict(DAYS.assign(temp="icy"), "prob"), without.predict(DAYS, "prob"))


def test_text_is_smoothed_as_a_factor_is(engine):
    text = TENNIS.astype(str)
    with pytest.warns(rc.RDefectWarning, match="text column"):
        fit = rc.naive_bayes("play ~ .", text, laplace=1, engine=engine)
    assert fit.predict(DAYS, "prob")["no"].round(9)[0] == 0.553612461
    kept = rc.naive_bayes("play ~ .", text, laplace=1, r_defects="keep", engine=engine)
    assert_predicts(kept, DAYS, R["text"])


def test_an_underflowed_density_does_not_win(engine):
    fit = rc.naive_bayes("Species ~ Petal.Length", IRIS, engine=engine)
    long = pd.DataFrame({"Petal.Length": [7.0, 9.0]})
    assert_predicts(fit, long, R["underflow"], r_defects="keep")
    assert R["underflow"]["class"] == ["virginica", "setosa"]
    by_class = IRIS.groupby("Species", observed=True)["Petal.Length"]
    right = softmax(norm.logpdf(long, by_class.mean(), by_class.std()), axis=1)
    with pytest.warns(rc.RDefectWarning, match="underflows"):
        assert_predicts(fit, long, {"class": ["virginica"] * 2, "raw": right})


def test_transformed_terms_are_evaluated(engine, monkeypatch):
    fit = rc.naive_bayes("Species ~ log(Petal.Length) + Sepal.Width", IRIS, engine=engine)
    with pytest.warns(rc.RDefectWarning, match="transformed terms"):
        assert_predicts(fit, FIFTHS, R["logged"])
    monkeypatch.setenv("PYRCLASS_R_DEFECTS", "keep")
    assert_predicts(fit, FIFTHS, R["ignored"])


@pytest.mark.parametrize("binning", ["width", "frequency"])
def test_bins_equal_a_fit_to_cut_columns(engine, binning):
    fit = rc.naive_bayes("Species ~ .", IRIS, laplace=1, bins=4, binning=binning, engine=engine)
    assert_predicts(fit, FIFTHS, R[binning])
    assert not fit.isnumeric.any()


def test_given_breaks_close_bins_on_the_right(engine):
    fit = rc.naive_bayes("Species ~ .", IRIS, bins={"Petal.Length": [1.9, 4.75]}, engine=engine)
    setosa = fit.tables["Petal.Length"].loc["setosa"]
    assert setosa.to_dict() == {"(-Inf,1.9]": 1, "(1.9,4.75]": 0, "(4.75,Inf]": 0}
    assert fit.isnumeric.tolist() == [True, True, False, True]


def test_the_evidence_adds_up_to_the_log_odds():
    fit = rc.naive_bayes("ShelveLoc ~ .", STORES, engine="native")
    weights, shares = fit.evidence(level="Good", against="Bad"), fit.predict(type="prob")
    assert_close(weights.sum(axis=1), np.log(shares["Good"] / shares["Bad"]))
    assert weights.loc[5, ["Sales", "Urban"]].tolist() == [0, 0]
    with pytest.raises(rc.ArgumentError, match="level and against"):
        fit.evidence()


@pytest.mark.parametrize("response", ["ShelveLoc", "Education"])
def test_an_update_equals_a_refit_even_with_new_levels_and_classes(engine, response):
    data = STORES.astype({"ShelveLoc": str}).assign(Education=CARSEATS["Education"])
    data = data.sort_values(["ShelveLoc", "Education"], ascending=False)
    if response == "Education":
        data = data.sort_values(response, ascending=False, kind="stable")
    options = {"bins": {"Price": [100, 120]}, "engine": engine}
    first = rc.naive_bayes(f"{response} ~ .", data.head(300), **options)
    updated = first.update(data.iloc[300:350]).update(data.iloc[:0]).update(data.iloc[350:])
    refit = rc.naive_bayes(f"{response} ~ .", data, **options)
    assert len(first.levels) < len(updated.levels) and first.apriori.sum() == 300
    assert_frame_equal(updated.tidy(), refit.tidy(), check_exact=True)
    assert_frame_equal(updated.predict(type="prob"), refit.predict(type="prob"), check_exact=True)


def test_an_empty_class_is_never_predicted(engine):
    with pytest.warns(rc.PyrclassWarning, match="'setosa'"):
        fit = rc.naive_bayes("Species ~ .", IRIS.iloc[50:], engine=engine)
    assert (fit.predict(type="prob")["setosa"] == 0).all()
    assert (fit.predict() == IRIS["Species"].iloc[50:]).mean() > 0.9


@pytest.mark.filterwarnings("ignore:No row has")
@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (IRIS.head(101), {}, "'Sepal.Length' has under two values in the class 'virginica'"),
        (IRIS.head(50), {}, "all rows are 'setosa'"),
        (IRIS.assign(far=np.inf), {}, "infinite.*'far'"),
        (IRIS.assign(far=IRIS["Sepal.Width"] * 1e200), {}, "beyond 1e.100.*'far'"),
        (IRIS.assign(f=["a"] * 100 + [None] * 50), {}, "'f' has no value in the class 'virginica'"),
        (IRIS, {"bins": {"Species": 3}}, "bins names 'Species'"),
        (IRIS, {"bins": [3, 2]}, "rising list"),
        (IRIS, {"laplace": -1}, "laplace must be at least 0"),
    ],
)
def test_bad_input_is_named(engine, data, options, message):
    with pytest.raises(rc.PyrclassError, match=message):
        rc.naive_bayes("Species ~ .", data, engine=engine, **options)


def test_a_fit_saved_by_r():
    fit, expected = rc.read_rds(REFERENCE / "rds/naive_bayes.rds"), reference("rds_naive_bayes")
    rows = CARSEATS.head(15)
    assert str(fit).split("\n") == expected["printed"]
    assert_close(fit.predict(rows, "prob", r_defects="keep"), expected["ignoring_terms"])
    with pytest.warns(rc.RDefectWarning):
        assert_close(fit.predict(rows, "prob"), expected["with_terms"])


def test_the_plot_shows_a_predictors_table():
    ax = rc.naive_bayes("play ~ .", TENNIS, engine="native").plot(predictor="humidity")
    assert_close([bar.get_height() for bar in ax.patches], [4 / 5, 1 / 5, 3 / 9, 6 / 9])
