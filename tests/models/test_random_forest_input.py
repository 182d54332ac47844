"""Bad input, damaged records and the plots."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import pyrclass as rc
from tests.support.generate import generated

DATA = generated(1, 90, factors=1, classes=3)
NUMBERS = generated(1, 90, factors=1, classes=0)


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (DATA[["y"]].assign(a=1, b="u"), {}, "every predictor is constant: 'a', 'b'"),
        (DATA.assign(f1=[f"l{i % 54}" for i in range(90)]), {}, "'f1' has 54 levels"),
        (DATA[DATA["y"] != "c1"], {}, "no rows of the classes 'c1'.*remove_unused"),
        (DATA[DATA["y"] == "c1"], {}, "two classes"),
        (DATA.assign(x2=DATA["x2"].shift()), {}, "missing values in 'x2'"),
        (DATA.assign(x2=DATA["x2"].shift()), {"na_action": "pass"}, "'x2'.*na_roughfix"),
        (DATA.assign(x2=np.inf), {}, "infinite.*'x2'"),
        (NUMBERS.assign(y=NUMBERS["y"] * 1e200), {}, "'y' is too large"),
        (DATA.assign(x2=[1e308, 1.5e308] * 45), {}, "would overflow.*'x2'"),
        (NUMBERS, {"weights": [1e308] * 90}, "too large to add up"),
        (DATA, {"maxnodes": 1}, "maxnodes must be at least 2"),
        (DATA, {"sampsize": [5, 5]}, "sampsize needs one number for each"),
        (DATA, {"sampsize": [5, 5], "strata": "f1"}, "sampsize needs one number for each"),
        (DATA, {"sampsize": [5, 5, 80]}, "80 rows of 'c2'"),
        (DATA, {"sampsize": 91}, "sampsize must be at most 90"),
        (DATA, {"strata": "f1"}, "strata needs a sampsize"),
        (DATA, {"sampsize": 2, "weights": [1e9] + [1] * 89}, "only one class"),
        (DATA, {"weights": [0] + [1] * 89}, "above 0"),
        (DATA, {"classwt": [1, 0, 1]}, "classwt must be above 0"),
        (DATA, {"cutoff": [0.5, 0.5, 0.5]}, "sum to at most 1"),
        (DATA, {"corr_bias": True}, "corr_bias does not apply"),
        (NUMBERS, {"classwt": [1, 2]}, "classwt does not apply"),
        (DATA, {"ytest": "y"}, "ytest needs xtest"),
        (DATA, {"xtest": DATA.assign(x1=np.nan)}, "xtest.*'x1'"),
        (DATA, {"xtest": DATA, "ytest": ["new"] * 90}, "'ytest' has the new levels"),
        (DATA, {"n_jobs": 2}, "n_jobs needs match_r=False"),
        (DATA, {"ntree": 2**31 - 1}, "Lower ntree"),
        (generated(1, 500_000, 1), {"proximity": True}, "500,000 rows.*proximity=False"),
    ],
)
def test_bad_input(engine, data, options, message):
    with pytest.raises(rc.PyrclassError, match=message) as caught:
        rc.random_forest("y ~ .", data, engine=engine, **{"ntree": 3} | options)
    assert not isinstance(caught.value, rc.RError)


def test_one_huge_value_stands_for_any_larger_than_the_rest(engine):
    rows = np.arange(90) % 4 == 0
    frames = [DATA.assign(x2=DATA["x2"].mask(rows, top)) for top in (np.finfo(float).max, 1e6)]
    huge, large = (rc.random_forest("y ~ .", d, ntree=5, engine=engine, seed=1) for d in frames)
    assert huge.err_rate.equals(large.err_rate)


def test_doubtful_input_warns_once(engine):
    with pytest.warns(rc.PyrclassWarning) as caught:
        data = NUMBERS.assign(y=np.sign(NUMBERS["y"]))
        fit = rc.random_forest("y ~ .", data, mtry=9, ntree=2, engine=engine)
    assert fit.mtry == 4
    assert [str(warning.message)[:8] for warning in caught] == ["The resp", "mtry mus"]


def test_own_streams_are_native_only(monkeypatch):
    with pytest.raises(rc.ArgumentError, match="needs the native engine"):
        rc.random_forest("y ~ .", DATA, match_r=False, engine="r")
    monkeypatch.setenv("PYRCLASS_ENGINE", "r")
    assert rc.random_forest("y ~ .", DATA, match_r=False, ntree=2).engine == "native"


@pytest.mark.parametrize("type", ["response", "prob", "vote", "all", "nodes", "proximity"])
def test_an_incomplete_row_is_missing_and_levels_are_matched_by_name(engine, type):
    fit, rows = rc.random_forest("y ~ .", DATA, ntree=5, engine=engine), DATA[:9]
    rotated = rows["f1"].cat.reorder_categories(["l1", "l2", "l3", "l0"])
    result = fit.predict(rows.assign(f1=rotated, x1=rows["x1"].mask(rows.index == 0)), type, seed=1)
    expected = fit.predict(rows[1:], type, seed=1)
    assert np.all(result[:1].isna())
    assert result[1:].to_numpy()[..., -8:].tolist() == expected.to_numpy().tolist()
    assert len(fit.predict(rows[:0], type)) == 0


def test_a_forest_that_was_not_kept(engine):
    fit = rc.random_forest("y ~ .", DATA, ntree=30, keep_forest=False, engine=engine)
    assert fit.predict().notna().all()
    with pytest.raises(rc.ArgumentError, match="keep_forest=True"):
        fit.predict(DATA)


def test_trees_that_would_not_fit_in_memory_are_refused(engine):
    data = generated(1, 50_000, 1, classes=0)
    with pytest.raises(rc.DataError, match=r"GB of memory.*Lower ntree or maxnodes"):
        rc.random_forest("y ~ .", data, ntree=3_000_000, engine=engine)


def test_na_roughfix_takes_every_kind_of_column():
    days = pd.to_datetime(["2020-01-01", None, "2020-01-03"])
    frame = pd.DataFrame(
        {"n": pd.array([1, None, 2]), "t": ["b", None, "a"], "b": [True, None, True], "d": days}
    )
    assert rc.na_roughfix(frame).iloc[1].tolist() == [1.5, "a", True, pd.Timestamp("2020-01-02")]
    with pytest.raises(rc.DataError, match="'n' has no value"):
        rc.na_roughfix(frame.assign(n=np.nan))


@pytest.mark.parametrize(
    ("variable", "point"),
    [
        ([-1, 0, -1], [0, 0, 0]),
        ([0, 0, -1], [0, 0, 0]),
        ([4, -1, -1], [0, 0, 0]),
        ([0, -1, -1], [0, 3, 0]),
        ([0, -1, -1], [0, np.nan, 0]),
        ([3, -1, -1], [np.inf, 0, 0]),
    ],
)
def test_damaged_trees_are_refused(variable, point):
    fit = rc.random_forest("y ~ .", DATA, ntree=2, maxnodes=2, engine="native")
    trees = fit.record.trees
    fit.record.check(fit.design)
    damaged = replace(
        trees,
        variable=np.append(trees.variable[:3], np.int32(variable)),
        point=np.append(trees.point[:3], point),
    )
    with pytest.raises(rc.DataError, match="inconsistent"):
        replace(fit.record, trees=damaged).check(fit.design)


def test_plots_show_the_results_and_take_no_draws():
    data = DATA.rename(columns={"x1": "$x_1$"})
    fit = rc.random_forest(
        "y ~ .", data, ntree=25, importance=True, proximity=True, engine="native"
    )
    rc.set_seed(1)
    np.testing.assert_array_equal(fit.plot().lines[0].get_ydata(), fit.err_rate["OOB"])
    dots = fit.plot_importance()
    assert dots.lines[0].get_xdata().tolist() == sorted(fit.importance(type=1).iloc[:, 0])
    assert r"\$x_1\$" in [label.get_text() for label in dots.get_yticklabels()]
    curve, bars = fit.plot_partial("x2").lines[0], fit.plot_partial("f1").patches
    points = fit.plot_mds(fac="f1").collections
    assert [len(group.get_offsets()) for group in points] == data["f1"].value_counts(
        sort=False
    ).tolist()
    assert rc.runif(1) == rc.runif(1, seed=1)
    assert curve.get_ydata().tolist() == fit.partial_dependence("x2").tolist()
    assert [bar.get_height() for bar in bars] == fit.partial_dependence("f1").tolist()
