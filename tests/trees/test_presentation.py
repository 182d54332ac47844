import itertools
import re

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from matplotlib.path import Path

import pyrclass as rc
from tests.support.generate import generated, varied
from tests.support.models import case, fit_model

TREES = [case(name, "native") for name in ("rpart", "tree", "decision_tree")] + [case("c50", "r")]
IRIS = rc.datasets.load("iris")


def as_query(rule):
    rule = re.sub(r"\{(.*?)\}", lambda found: repr(found[1].split(", ")), rule)
    return re.sub(r" = (\w+)", r" == '\1'", rule).replace(" & ", " and ")


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(("name", "engine"), TREES)
def test_rules_divide_the_rows_as_the_tree_does(name, engine, seed):
    data = varied(seed, rows=300).round(3)
    fit = fit_model(name, engine, data)
    shares, rules = fit.predict(data, type="prob"), fit.rules()
    covered = []
    for _, leaf in rules.iterrows():
        rows = data.query(as_query(leaf["rule"])).index
        assert len(rows) == leaf["n"] == pytest.approx(leaf["support"] * len(data))
        expected = leaf.filter(like="prob_").to_numpy(float)
        if name == "c50":
            # Its predictions count one more row, spread over the classes by their shares.
            overall = data["y"].value_counts(sort=False, normalize=True).to_numpy()
            expected = (leaf["n"] * expected + overall) / (leaf["n"] + 1)
        assert np.allclose(shares.loc[rows], expected)
        covered += rows.tolist()
    assert sorted(covered) == data.index.tolist()


def test_rules_merge_tests_and_show_dates():
    days = pd.date_range("2020-01-01", periods=90)
    data = pd.DataFrame({"day": days, "y": ["a"] * 30 + ["b"] * 30 + ["a"] * 30})
    rules = rc.rpart("y ~ day", data, engine="native").rules()
    assert "2020-01-30 12:00:00 <= day < 2020-02-29 12:00:00" in rules["rule"].tolist()


@pytest.mark.parametrize("size", [None, (7, 5)])
def test_no_texts_overlap_at_thirty_leaves_with_long_names(size):
    data = generated(1, 900, numeric=2, factors=2, classes=3, levels=7)
    data["f1"] = data["f1"].cat.rename_categories(lambda level: f"A rather long level name {level}")
    fit = rc.rpart("y ~ .", data, cp=0, xval=0, minbucket=7, engine="native")
    assert 30 <= len(fit.rules()) <= 64
    ax = fit.plot(size and pyplot.subplots(figsize=size)[1])
    ax.figure.canvas.draw()
    boxes = [text.get_window_extent() for text in ax.texts]
    assert not any(one.overlaps(other) for one, other in itertools.combinations(boxes, 2))


def test_a_large_tree_is_folded_and_a_root_is_drawn():
    data = generated(2, 3000)
    fit = rc.rpart("y ~ .", data, cp=0, xval=0, minbucket=2, engine="native")
    assert len(fit.plot().patches) < 128 < len(fit.rules())
    assert len(fit.plot(max_depth=0).patches) == 1
    assert fit.prune(cp=1).rules()["rule"].tolist() == ["always"]


def test_each_area_of_a_partition_holds_its_leafs_rows():
    fit = rc.rpart("Species ~ .", IRIS, engine="native")
    points = IRIS[["Petal.Length", "Petal.Width"]].to_numpy()
    areas = fit.plot_partition().patches
    assert [Path(area.get_xy()).contains_points(points).sum() for area in areas] == [50, 54, 46]
    with pytest.raises(rc.ArgumentError, match="plot_regions"):
        fit.plot_partition("Sepal.Length", "Sepal.Width")
