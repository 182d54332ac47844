import numpy as np
import pytest

import pyrclass as rc
from tests.support.checks import assert_close, assert_engines_agree
from tests.support.generate import generated, varied

pytestmark = [pytest.mark.live_r, pytest.mark.filterwarnings("ignore::pyrclass.PyrclassWarning")]


def options_for(seed):
    random = np.random.default_rng(seed)
    k = int(random.integers(1, 10))
    metric = [{}, {}, {"scale": True}, {"scale": "range"}, {"distance": "gower"}][seed % 5]
    least = int(random.integers(0, k + 1)) if seed % 4 == 0 else 0
    return {"k": k, "l": least, "use_all": seed % 3 > 0} | metric


def assert_left_out_agree(data, type, **options):
    streams = {engine: rc.Rng(1) for engine in ("native", "r")}
    ours, theirs = (
        rc.knn_cv("y ~ .", data, type=type, engine=engine, seed=rng, **options)
        for engine, rng in streams.items()
    )
    assert (streams["native"].state == streams["r"].state).all()
    if type == "prob":
        assert_close(ours, theirs, 1e-15)
    else:
        assert ours.equals(theirs)


@pytest.mark.parametrize("seed", range(120))
def test_generated_data(seed):
    data, options = varied(seed), options_for(seed)
    assert_engines_agree(rc.knn, "y ~ .", data.iloc[25:], seed, newdata=data.head(30), **options)
    assert_left_out_agree(data.head(60), ["class", "winner", "prob"][seed // 3 % 3], **options)


@pytest.mark.parametrize("use_all", [True, False])
@pytest.mark.parametrize("decimals", [None, 0, 1])
@pytest.mark.parametrize(("columns", "k"), [(2, 1), (3, 4), (20, 5)])
def test_the_tree_and_the_screen_change_nothing(columns, k, decimals, use_all):
    data = generated(k, 3200, columns, classes=3, decimals=decimals)
    assert_left_out_agree(data, "class", k=k, use_all=use_all)


@pytest.mark.parametrize("distance", ["euclidean", "gower"])
@pytest.mark.parametrize(("shift", "factor"), [(1e9, 1), (0, 1e-60), (0, 1e60)])
def test_far_rows_and_odd_scales(shift, factor, distance):
    data = generated(5, 500, 3, classes=3, decimals=1)
    data[["x1", "x2", "x3"]] = data[["x1", "x2", "x3"]] * factor + [shift, 0, 0]
    data.loc[[3, 450], "x2"] *= 1e6
    new = data.tail(60).assign(x3=data["x3"].tail(60) * np.logspace(0, 30, 60))
    assert_engines_agree(rc.knn, "y ~ .", data.head(440), newdata=new, k=3, distance=distance)


@pytest.mark.parametrize("decimals", [None, 0, 1])
def test_many_new_rows_of_which_some_repeat(decimals):
    data = generated(6, 4000, 2, decimals=decimals)
    options = {"k": 4, "newdata": data.tail(1500), "scale": True}
    assert_engines_agree(rc.knn, "y ~ .", data.head(2500), **options)
