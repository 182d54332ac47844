import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import pyrclass as rc
from tests.support.checks import assert_close
from tests.support.generate import generated
from tests.support.plain_r import reference

R = reference("knn")
IRIS = rc.datasets.load("iris")
SEPALS = "Species ~ Sepal.Length + Sepal.Width"
TRAIN, TEST = IRIS.iloc[::2], IRIS.iloc[1::2]
STORES = rc.datasets.load("carseats").head(120)[["Sales", "Price", "Urban", "ShelveLoc", "US"]]


def assert_votes(predict, expected):
    for type in ("class", "winner", "prob"):
        rc.set_seed(1)
        result = predict(type)
        assert rc.runif(1)[0] == expected["next_uniform"]
        if type == "class":
            assert list(map(str, result)) == list(map(str, expected["class"]))
        elif type == "winner":
            assert result.tolist() == expected["prob"]
    chosen = [(row, label) for row, label in enumerate(expected["class"]) if pd.notna(label)]
    shares = [result[label].iloc[row] for row, label in chosen]
    assert_close(shares, [expected["prob"][row] for row, _ in chosen])
    assert_close(result.sum(axis=1), np.ones(len(result)))


@pytest.mark.parametrize("jit", ["always", "never"])
@pytest.mark.parametrize(
    ("case", "options"),
    [
        ("one", {}),
        ("four", {"k": 4}),
        ("doubt", {"k": 5, "l": 4}),
        ("seats", {"k": 6, "use_all": False}),
        ("scaled", {"k": 3, "scale": True}),
    ],
)
def test_votes_and_draws_equal_rs(engine, case, options, jit, monkeypatch):
    monkeypatch.setenv("PYRCLASS_JIT", jit)
    fit = rc.knn(SEPALS, TRAIN, engine=engine, **options)
    assert_votes(lambda type: fit.predict(TEST, type), R[case])


def test_leave_one_out(engine):
    options = {"k": 4, "engine": engine}
    assert_votes(
        lambda type: rc.knn_cv(SEPALS, IRIS, use_all=False, type=type, **options), R["left_out"]
    )
    assert_votes(lambda type: rc.knn_cv("US ~ .", STORES, type=type, **options), R["dummies"])


@pytest.mark.parametrize("jit", ["always", "never"])
def test_gowers_distance_averages_ranges_ranks_and_mismatches(engine, jit, monkeypatch):
    monkeypatch.setenv("PYRCLASS_JIT", jit)
    ranks = STORES.astype({"ShelveLoc": pd.CategoricalDtype(["Bad", "Medium", "Good"], True)})
    shares = rc.knn_cv("US ~ .", ranks, k=5, distance="gower", type="prob", engine=engine)
    assert_close(shares["Yes"], R["gower"])


@pytest.mark.parametrize(("points", "share"), [([1, 1.00001], 1), ([5, 5, 1, 1.00001], 0.5)])
def test_the_shortlist_can_cut_off_the_band(engine, points, share):
    data = pd.DataFrame({"x": points, "y": ["a"] * (len(points) - 1) + ["b"]})
    assert rc.knn("y ~ x", data, engine=engine).predict({"x": [0.0]}, "prob")["a"][0] == share


def test_choosing_k(engine):
    choice = rc.choose_k(SEPALS, IRIS, k=range(1, 9), engine=engine, seed=1)
    assert_close(choice.table["error"], R["left_out_errors"])
    assert choice.best_k == choice.fit.k == 1 + np.argmin(R["left_out_errors"])
    assert_close(choice.plot().containers[0][0].get_ydata(), R["left_out_errors"])
    assert str(choice).endswith(f"Best k: {choice.best_k}")
    folded = rc.choose_k(SEPALS, IRIS, k=[1, 4, 9], folds=5, scale=True, engine=engine, seed=1)
    assert_close(folded.table["error"], R["fold_errors"])


def test_thousands_of_ties_all_vote_natively():
    data = pd.DataFrame({"x": np.arange(6000) % 2, "y": np.arange(6000) % 8 == 0})
    shares = rc.knn("y ~ x", data, k=3, engine="native").predict(data.head(300), "prob")
    assert shares[True].tolist() == [0.25, 0] * 150


@pytest.mark.live_r
def test_rs_limit_on_ties_is_explained():
    data = pd.DataFrame({"x": 0.0, "y": np.arange(1200) % 2})
    with pytest.raises(rc.DataError, match='engine="native"'):
        rc.knn("y ~ x", data, engine="r").predict(data.head(1))


@pytest.mark.parametrize("columns", [2, 12])
def test_threads_do_not_change_the_result(columns, monkeypatch):
    data, results = generated(2, 6000, columns, classes=3, decimals=1), []
    for threads in ("1", "3"):
        monkeypatch.setenv("PYRCLASS_THREADS", threads)
        options = {"k": 4, "use_all": False, "type": "prob", "engine": "native", "seed": 1}
        results.append(rc.knn_cv("y ~ .", data, **options))
    assert_frame_equal(*results, check_exact=True)


def test_missing_values_are_named(engine):
    gaps = IRIS.assign(**{"Sepal.Width": IRIS["Sepal.Width"].mask(IRIS.index == 2)})
    with pytest.raises(rc.DataError, match=r"missing values in 'Sepal\.Width'"):
        rc.knn(SEPALS, gaps, engine=engine)
    fit = rc.knn(SEPALS, gaps, na_action="omit", engine=engine)
    with pytest.warns(rc.PyrclassWarning, match=r"missing values in 'Sepal\.Width'"):
        assert fit.predict(gaps.head(3)).isna().tolist() == [False, True, False]


def test_a_large_k_is_lowered_and_a_constant_column_left_unscaled(engine):
    with pytest.warns(rc.PyrclassWarning, match="k = 80 exceeds the 75 rows"):
        assert rc.knn(SEPALS, TRAIN, k=80, engine=engine).k == 75
    with pytest.warns(rc.PyrclassWarning, match="'flat' cannot be scaled"):
        fit = rc.knn(f"{SEPALS} + flat", TRAIN.assign(flat=0.1), k=3, scale=True, engine=engine)
    assert fit.predict(TEST.assign(flat=0.1), seed=1).tolist() == R["scaled"]["class"]


@pytest.mark.parametrize(
    ("function", "options", "message"),
    [
        (rc.knn, {"k": 0}, "k must be at least 1"),
        (rc.knn, {"scale": "max"}, "scale must be one of"),
        (rc.knn, {"scale": True, "distance": "gower"}, "scales by the range"),
        (rc.knn_cv, {"subset": [1]}, "two rows or more"),
        (rc.choose_k, {"k": 5}, "must list"),
        (rc.choose_k, {"k": [100], "folds": 2}, "only 75 rows"),
    ],
)
def test_bad_arguments_are_named(function, options, message):
    with pytest.raises(rc.PyrclassError, match=message):
        function(SEPALS, IRIS, engine="native", **options)
