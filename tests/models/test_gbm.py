import signal
import threading
import time
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import pyrclass as rc
from pyrclass.core.progress import Progress
from tests.support.checks import assert_close
from tests.support.generate import generated
from tests.support.plain_r import reference

R = reference("gbm")
FORMULA = "High ~ Price + ShelveLoc + Education + Age + US"
CASES = {
    "bernoulli": {"cv_folds": 3, "class_stratify_cv": True},
    "adaboost": {"cv_folds": 3, "n_cores": 1, "train_fraction": 0.8},
    "gaussian": {"var_monotone": [-1, 0, 0, 1, 0]},
}


def carseats_with_gaps():
    data = rc.datasets.load("carseats")
    data["High"] = (data["Sales"] > 8).astype(int)
    data["Education"] = pd.Categorical(data["Education"], ordered=True)
    data["Price"] = data["Price"].mask(np.arange(400) % 7 == 0)
    data["ShelveLoc"] = data["ShelveLoc"].mask(np.arange(400) % 11 == 1)
    return data


CARSEATS = carseats_with_gaps()


def boosted(case, engine="native", data=CARSEATS, **options):
    options = {"n_trees": 40, "interaction_depth": 3} | CASES[case] | options
    return rc.gbm(FORMULA, data, distribution=case, engine=engine, **options)


def test_the_boosting_lab_of_statistical_learning(engine):
    boston, lab = rc.datasets.load("boston"), R["lab"]
    train = rc.sample(boston.index, len(boston) / 2, seed=1)
    options = {
        "distribution": "gaussian",
        "n_trees": 5000,
        "interaction_depth": 4,
        "engine": engine,
    }
    rc.set_seed(1)
    first = rc.gbm("medv ~ .", boston.loc[train], **options)
    second = rc.gbm("medv ~ .", boston.loc[train], shrinkage=0.2, **options)
    test = boston.drop(train)
    errors = [((fit.predict(test) - test["medv"]) ** 2).mean() for fit in (first, second)]
    assert_close(errors, lab["errors"])
    assert first.summary()["var"].tolist() == lab["influence"]["var"]
    assert_close(first.summary()["rel.inf"], lab["influence"]["rel.inf"])
    assert_close(first.partial_dependence("rm"), pd.DataFrame(lab["rm"]))
    assert str(first).split("\n")[-3:] == lab["printed"][-3:]


@pytest.mark.parametrize("case", CASES)
def test_factors_gaps_and_cross_validation(engine, case):
    expected, rows = R[case], CARSEATS.head(25)
    rc.set_seed(1)
    fit = boosted(case, engine)
    lines = str(fit).split("\n")[1:]
    assert lines == expected["printed"][-len(lines) :]
    assert_close(fit.pretty_tree(40), pd.DataFrame(expected["tree"])[fit.pretty_tree().columns])
    assert [sides.tolist() for sides in fit.c_splits[:5]] == expected["c_splits"]
    assert fit.perf() == expected["best"]
    for name in ("train_error", "valid_error", "oobag_improve"):
        assert_close(getattr(fit, name), expected[name])
    if expected["cv_error"]:
        assert_close(fit.cv_error, expected["cv_error"])
        assert_close(fit.cv_fitted.head(25), expected["cv_fitted"])
    assert_close(fit.predict(rows, "response"), expected["response"])
    assert_close(fit.predict(rows, "link", n_trees=[30, 5]), expected["links"])
    assert_close(fit.relative_influence(20), expected["influence"])
    names = ["ShelveLoc", "Price", "Education"]
    grid = fit.partial_dependence(names, n_trees=30, continuous_resolution=3)
    assert_close(grid[["Price", "y"]], pd.DataFrame(expected["dependence"])[["Price", "y"]])
    assert grid["ShelveLoc"].tolist() == expected["dependence"]["ShelveLoc"]
    assert rc.runif(1)[0] == expected["next_uniform"]


@pytest.mark.parametrize("labels", [["No", "Yes"], [False, True]])
def test_the_second_of_two_classes_counts_as_one(engine, labels):
    data = CARSEATS.assign(High=np.array(labels)[CARSEATS["High"]])
    fit, shares = boosted("bernoulli", engine, data, seed=1), np.array(R["bernoulli"]["response"])
    assert_close(fit.predict(data.head(25), "prob"), np.array([1 - shares, shares]).T)
    assert fit.predict(data.head(25)).tolist() == [labels[int(p > 0.5)] for p in shares]


def test_directions_are_matched_by_name():
    fit = boosted("gaussian", var_monotone=pd.Series({"Age": 1, "Price": -1}), seed=1)
    assert_close(fit.train_error, R["gaussian"]["train_error"])
    assert "var_monotone = " in fit.call


def test_an_unseen_level_counts_as_missing(engine):
    fit, rows = boosted("gaussian", engine), CARSEATS.head(5)
    assert fit.predict(rows.assign(ShelveLoc="New")).equals(
        fit.predict(rows.assign(ShelveLoc=None))
    )


def test_the_folds_keep_each_rows_weight(engine):
    options = {"weights": "Income", "n_trees": 20, "cv_folds": 2, "engine": engine, "seed": 1}
    kept = rc.gbm("Sales ~ Price + Age", CARSEATS, r_defects="keep", **options)
    assert_close(kept.cv_error, R["weighted"]["cv_error"])
    assert_close(kept.train_error, R["weighted"]["train_error"])
    # Rows without weight must not count, however wild they are.
    counts = CARSEATS.index > 150
    errors = []
    for wild in (0, 1000):
        data = CARSEATS.assign(Sales=CARSEATS["Sales"].where(counts, wild), Income=counts * 1)
        with pytest.warns(rc.RDefectWarning, match="weights"):
            errors.append(rc.gbm("Sales ~ Price + Age", data, **options).cv_error)
    assert errors[0].equals(errors[1])


def test_a_monotone_adaboost_fit_runs_in_the_direction_asked_for(engine):
    data = CARSEATS.dropna().sort_values("Price")
    options = {"distribution": "adaboost", "var_monotone": {"Price": -1}, "engine": engine}
    with pytest.warns(rc.RDefectWarning, match="monotone"):
        link = rc.gbm("High ~ Price", data, **options).fit
    assert link.is_monotonic_decreasing and link.nunique() > 2
    assert rc.gbm("High ~ Price", data, r_defects="keep", **options).fit.is_monotonic_increasing


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("ShelveLoc ~ Age", {}, "missing values"),
        ("Education ~ Age", {}, "takes two classes"),
        ("I(High + 1) ~ Age", {}, "classes or 0 and 1"),
        ("US ~ Age", {"distribution": "gaussian"}, "needs numbers"),
        ("US ~ Age", {"distribution": "poisson"}, "distribution must be one of"),
        ("US ~ Age * Price", {}, "interaction"),
        ("US ~ Age", {"n_minobsinnode": 100}, "too few rows: the 400 training rows"),
        ("US ~ Age", {"n_minobsinnode": 60, "cv_folds": 2}, "200 rows that one fold leaves"),
        ("Sales > 16 ~ Age", {"cv_folds": 3, "class_stratify_cv": True}, "stratified folds"),
        ("Sales > 16 ~ Age", {"cv_folds": 3}, "one fold leaves are all of one"),
        ("US ~ Urban", {"var_monotone": [1]}, "unordered factors 'Urban'"),
        ("US ~ Age", {"var_monotone": {"age": 1}}, "'age', which is no predictor"),
        ("US ~ Age", {"interaction_depth": 50}, "at most 49"),
        ("US ~ Age", {"n_trees": 2 * 10**9}, "GB of memory"),
        ("Sales ~ Age", {"shrinkage": 1e9}, "overflowed"),
    ],
)
def test_bad_arguments(engine, formula, options, message):
    with pytest.raises(rc.PyrclassError, match=message):
        rc.gbm(formula, CARSEATS, engine=engine, **options)


def test_too_many_levels_are_named(engine):
    data = generated(1, 1100).assign(id=lambda frame: frame.index.astype(str))
    with pytest.raises(rc.DataError, match="'id' has 1,100 levels"):
        rc.gbm("y ~ .", data, engine=engine)


@pytest.mark.parametrize("case", CASES)
def test_neither_compiling_nor_threads_change_the_result(monkeypatch, case):
    results = []
    for jit, threads in (("always", "3"), ("never", "1")):
        monkeypatch.setenv("PYRCLASS_JIT", jit)
        monkeypatch.setenv("PYRCLASS_THREADS", threads)
        fit = boosted(case, n_trees=8, seed=1)
        parts = [fit.predict(type="link"), fit.partial_dependence("ShelveLoc")["y"]]
        results.append(pd.concat([*parts, fit.glance()["cv_error"]]))
    assert results[0].equals(results[1])


def test_progress_counts_every_tree(monkeypatch):
    counts = []
    monkeypatch.setattr(Progress, "advance", lambda _, steps: counts.append(steps))
    boosted("bernoulli", n_trees=1000)
    assert sum(counts) == 4000 and len(counts) > 4


def test_ctrl_c_ends_a_long_fit_and_its_threads(monkeypatch):
    before, pressed = threading.active_count(), []

    def press(_, steps):
        pressed.append(steps)
        if len(pressed) == 1:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    monkeypatch.setattr(Progress, "advance", press)
    with pytest.raises(KeyboardInterrupt):
        rc.gbm("y ~ .", generated(1, 5000, 20), n_trees=100_000, engine="native")
    for _ in range(100):
        time.sleep(0.05 * (threading.active_count() > before))
    assert threading.active_count() == before and sum(pressed) < 50_000


def test_the_plots_show_the_fits_numbers():
    fit = boosted("bernoulli", seed=1)
    *curves, best = fit.plot_perf().lines
    assert_close([curve.get_ydata() for curve in curves], [fit.train_error, fit.cv_error])
    assert best.get_xdata()[0] == R["bernoulli"]["best"]
    assert_close(
        [bar.get_width() for bar in fit.plot_influence().patches], fit.summary()["rel.inf"]
    )
    assert_close(fit.plot().lines[0].get_xydata(), fit.partial_dependence("Price"))
    by_level = [line.get_ydata() for line in fit.plot(i_var=["US", "Age"]).lines]
    assert_close(np.ravel(by_level), fit.partial_dependence(["Age", "US"])["y"])
    mesh = fit.plot(i_var=["Price", "Age"], type="response").collections[0]
    grid = fit.partial_dependence(["Price", "Age"], type="response")
    assert_close(mesh.get_array().ravel(), grid["y"])


@pytest.mark.parametrize(
    ("field", "value"), [("variable", 5), ("right", 0), ("missing", 99), ("cut", np.nan)]
)
def test_a_record_that_leads_outside_its_arrays_is_refused(field, value):
    fit = boosted("gaussian")
    trees = fit.record.trees
    altered = np.where(trees.variable >= 0, value, getattr(trees, field))
    with pytest.raises(rc.DataError, match="inconsistent"):
        replace(trees, **{field: altered}).check(fit.design)
