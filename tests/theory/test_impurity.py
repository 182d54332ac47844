"""The worked figures of the lectures, recomputed with R, and the ranking of splits."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

import pyrclass as rc
from tests.support.checks import outside_file

IRIS, TENNIS = rc.datasets.load("iris"), rc.datasets.load("play_tennis")
BY_SEX = [[708, 142], [156, 307]]


def six_digits(value):
    return pytest.approx(value, abs=5.1e-7)


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        ([864, 449], {"gini": 0.450050, "entropy": 0.926687, "misclass": 0.341965}),
        ([708, 142], {"gini": 0.278300, "entropy": 0.650932, "misclass": 0.167059}),
        ([156, 307], {"gini": 0.446818, "entropy": 0.921854, "misclass": 0.336933}),
        ([14, 16], {"entropy": 0.996792}),
        ([13, 4], {"entropy": 0.787127}),
        ([1, 12], {"entropy": 0.391244}),
        ([10, 0], {"entropy": 0}),
        ([3, 4], {"entropy": 0.985228}),
        ([50, 50, 50], {"gini": 0.666667, "entropy": 1.584963, "misclass": 0.666667}),
        ([0, 0, 50], {"gini": 0, "entropy": 0, "misclass": 0}),
        ([50, 50, 0], {"gini": 0.5, "entropy": 1, "misclass": 0.5}),
        ([11, 21, 1], {"gini": 0.483012, "entropy": 1.096139, "misclass": 0.363636}),
        ([39, 29, 49], {"gini": 0.652056, "entropy": 1.552989, "misclass": 0.581197}),
    ],
)
def test_impurity(counts, expected):
    assert {name: rc.impurity(counts, name) for name in expected} == six_digits(expected)


@pytest.mark.parametrize(
    ("children", "expected"),
    [
        (BY_SEX, {"gini": 0.112325, "entropy": 0.180220, "misclass": 0.115004}),
        ([[13, 4], [1, 12]], {"entropy": 0.381214}),
        ([[10, 0], [3, 4]], {"entropy": 0.381444}),
        ([[10, 0], [3, 4], [1, 12]], {"entropy": 0.597366}),
        (
            pd.crosstab(IRIS["Petal.Length"] < 2.5, IRIS["Species"]),
            {"entropy": 0.918296, "gain_ratio": 1, "gini": 0.333333, "misclass": 0.333333},
        ),
        (
            pd.crosstab(IRIS["Sepal.Width"] < 2.75, IRIS["Species"]),
            {"entropy": 0.132480, "gain_ratio": 0.174278, "gini": 0.051800, "misclass": 0.133333},
        ),
    ],
)
def test_gain(children, expected):
    assert {name: rc.split_gain(children, name) for name in expected} == six_digits(expected)


def test_the_weighted_gini_of_the_titanic_split():
    assert np.average(rc.impurity(BY_SEX), weights=[850, 463]) == six_digits(0.337724)


def test_the_titanic_file_splits_on_sex():
    titanic = rc.read_csv(outside_file("titanic.csv"))
    ranking = rc.rank_splits("survived ~ pclass + age + sex", titanic)
    assert ranking.index[0] == "sex" and 1313 * ranking["gain"].iloc[0] == six_digits(147.483277)


def test_labelled_counts_are_matched_by_class():
    children = [pd.Series({"a": 13, "b": 4}), pd.Series({"b": 12, "a": 1}), {"c": 0}]
    assert rc.split_gain(children, "entropy") == six_digits(0.381214)
    assert rc.impurity({"a": 1, "b": 3}) == 0.375
    assert rc.impurity(pd.DataFrame(BY_SEX, ["male", "female"])).index.tolist() == [
        "male",
        "female",
    ]


@given(
    st.lists(st.tuples(*[st.integers(0, 40)] * 3), min_size=1, max_size=5).filter(np.any),
    st.sampled_from(["gini", "entropy", "misclass"]),
    st.sampled_from([1e-300, 0.5, 1e306]),
)
def test_a_gain_is_bounded_and_free_of_scale(children, criterion, scale):
    gain = rc.split_gain(children, criterion)
    assert 0 <= gain <= rc.impurity(np.sum(children, axis=0), criterion) + 1e-12
    assert rc.split_gain(np.array(children) * scale, criterion) == pytest.approx(gain, abs=1e-12)
    assert 0 <= rc.split_gain(children, "gain_ratio") <= 1 + 1e-12


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (rc.impurity, ([],), "empty"),
        (rc.impurity, ([0, 0],), "empty"),
        (rc.impurity, ([3, -1],), "negative"),
        (rc.impurity, ([3, np.nan],), "finite"),
        (rc.impurity, (["a", "b"],), "numbers"),
        (rc.impurity, ([3, 1], "gain_ratio"), "rates a split"),
        (rc.split_gain, ([[0, 0], [0, 0]],), "empty"),
        (rc.split_gain, ([[1, 2], [3]],), "every class"),
        (rc.split_gain, ([1, 2],), "each child"),
        (rc.impurity, (TENNIS["play"] == "yes",), "value_counts"),
        (rc.split_gain, (pd.crosstab(TENNIS["wind"], TENNIS["play"], margins=True),), "totals"),
    ],
)
def test_bad_counts(function, arguments, message):
    with pytest.raises(rc.ArgumentError, match=message):
        function(*arguments)


def test_the_gains_of_play_tennis():
    ranking = rc.rank_splits("play ~ .", TENNIS, preset="id3")
    assert ranking.index.tolist() == ["outlook", "humidity", "wind", "temp"]
    assert ranking["gain"].tolist() == six_digits([0.246750, 0.151836, 0.048127, 0.029223])
    ratios = rc.rank_splits("play ~ .", TENNIS, preset="c45")
    for name, row in ratios.iterrows():
        table = pd.crosstab(TENNIS[name], TENNIS["play"])
        assert row["gain_ratio"] == pytest.approx(rc.split_gain(table, "gain_ratio"))
        assert row["eligible"] == (name in ("outlook", "humidity"))


def test_the_petals_tie_at_the_root_of_iris():
    ranking = rc.rank_splits("Species ~ .", IRIS).head(2)
    assert ranking["split"].tolist() == ["Petal.Length <= 2.45", "Petal.Width <= 0.8"]
    assert (150 * ranking["gain"]).tolist() == pytest.approx([50, 50])
    assert ranking["best"].tolist() == [True, False]


@pytest.mark.parametrize(
    ("model", "options"),
    [
        ("decision_tree", {}),
        ("rpart", {"min_leaf": 7}),
        ("tree", {"criterion": "entropy", "min_leaf": 5}),
    ],
)
def test_a_node_of_a_fit_is_ranked_as_its_rows_are(model, options):
    fit = getattr(rc, model)("Species ~ .", IRIS, engine="native")
    expected = rc.rank_splits("Species ~ .", IRIS, subset="Petal.Length > 2.45", **options)
    assert_frame_equal(rc.rank_splits(fit, node=3), expected)
    with pytest.raises(rc.ArgumentError, match="node"):
        rc.rank_splits(fit, node=999)
