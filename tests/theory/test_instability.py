import itertools

import numpy as np
import pandas as pd
import pytest

import pyrclass as rc
from tests.support.plain_r import run_r

IRIS, TENNIS = rc.datasets.load("iris"), rc.datasets.load("play_tennis")


def refits(model, formula, data, times, seed, **options):
    stream = rc.Rng(seed)
    samples = (data.loc[rc.sample(data.index, replace=True, seed=stream)] for _ in range(times))
    return [model(formula, rows, seed=stream, **options) for rows in samples]


def test_disagreement_is_that_of_all_pairs_of_trees():
    found = rc.instability(rc.decision_tree, "Species ~ .", IRIS, times=8, seed=1)
    fits = refits(rc.decision_tree, "Species ~ .", IRIS, 8, 1)
    pairs = itertools.combinations([fit.predict(IRIS) for fit in fits], 2)
    assert found.disagreement == pytest.approx(np.mean([(a != b).mean() for a, b in pairs]))
    roots = pd.Series([fit.tidy()["condition"][1] for fit in fits]).value_counts()
    assert found.root_splits.set_index("split")["count"].to_dict() == roots.to_dict()
    assert found.root_predictors["share"].sum() == pytest.approx(1)
    assert "8 trees" in str(found) and found.plot().has_data() and "<table" in found._repr_html_()


def test_a_regression_reports_the_standard_deviation():
    tips, options = rc.datasets.load("tips"), {"engine": "native"}
    found = rc.instability("tree", "tip ~ .", tips, times=5, newdata=tips[:20], seed=2, **options)
    predicted = [
        fit.predict(tips[:20]) for fit in refits(rc.tree, "tip ~ .", tips, 5, 2, **options)
    ]
    np.testing.assert_allclose(found.by_row["disagreement"], np.std(predicted, axis=0, ddof=1))
    np.testing.assert_allclose(found.by_row["mean"], np.mean(predicted, axis=0))


def test_samples_may_lack_a_level_or_a_class():
    data = TENNIS.astype(str)
    data.loc[1, ["outlook", "play"]] = ["snow", "cancelled"]
    found = rc.instability("decision_tree", "play ~ .", data, times=20, preset="id3", seed=1)
    assert len(found.trees) == 20 and found.by_row.notna().all(axis=None)


@pytest.mark.live_r
def test_the_samples_are_those_of_a_loop_in_r():
    code = """
        set.seed(3)
        replicate(12, rpart::rpart(y ~ ., d[sample(nrow(d), replace = TRUE), ])$frame$var[1])"""
    data = rc.datasets.load("kyphosis").rename(columns={"Kyphosis": "y"})
    found = rc.instability(rc.rpart, "y ~ .", data, times=12, engine="native", seed=3)
    assert found.trees["predictor"].tolist() == run_r(code, d=data)


@pytest.mark.live_r
def test_c50_can_be_refitted():
    found = rc.instability(rc.c50, "Species ~ .", IRIS, times=3, seed=1)
    assert set(found.trees["predictor"]) <= {"Petal.Length", "Petal.Width"}


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        (rc.lda, {"engine": "native"}, "single tree"),
        (rc.decision_tree, {"times": 1}, "at least 2"),
        (rc.decision_tree, {"subset": [1, 2]}, "select them beforehand"),
    ],
)
def test_bad_arguments(model, options, message):
    with pytest.raises(rc.ArgumentError, match=message):
        rc.instability(model, "Species ~ .", IRIS, **options)
