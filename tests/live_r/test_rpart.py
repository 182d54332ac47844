import numpy as np
import pandas as pd
import pytest

import pyrclass as rc
from tests.support.checks import assert_close, assert_engines_agree
from tests.support.generate import generated, varied

pytestmark = [pytest.mark.live_r, pytest.mark.filterwarnings("ignore::pyrclass.RDefectWarning")]


def random_problem(seed):
    """A formula, data and options that vary in every way that rpart allows."""
    random = np.random.default_rng([seed, 2])

    def pick(*choices):
        return choices[random.integers(len(choices))]

    method = ("class", "anova", "class", "poisson", "class")[seed % 5]
    shape = {} if method == "class" else {"classes": 0}
    data = varied(seed, missing=pick(0, 0, 0.05, 0.3), **shape)
    n, width, formula = len(data), data.shape[1] - 1, "y ~ ."
    choices = {
        "minsplit": pick(1, 2, 5, 10, 40),
        "minbucket": pick(1, 2, 5),
        "cp": pick(0, 0, 0.001, 0.05, -1),
        "maxcompete": pick(0, 1, 2, 9),
        "maxsurrogate": pick(1, 2, 9, 0),
        "usesurrogate": pick(0, 1),
        "surrogatestyle": 1,
        "maxdepth": pick(1, 3, 6),
        "xval": pick(0, 2, 5, random.permutation(n) % 3 + 1),
        "cost": random.uniform(0.5, 3, width),
        "weights": pick(random.integers(0, 4, n), random.exponential(size=n), np.full(n, 0.1)),
    }
    if method == "class":
        count = data["y"].cat.codes.max() + 1
        choices["prior"], choices["split"] = random.dirichlet([4] * count), "information"
        choices["loss"] = random.integers(1, 5, (count, count)) * (1 - np.eye(count))
    if method == "poisson":
        time = random.uniform(0.5, 2, n)
        data = data.assign(y=random.poisson(time * np.exp(data["y"] / 3)), time=time)
        formula = pick("cbind(time, y) ~ .", "y ~ . - time", "y ~ . - time + offset(log(time))")
        choices |= {"shrink": pick(0.5, 2), "rate_error": "sqrt"}
    options = {name: value for name, value in choices.items() if random.random() < 0.35}
    if "rate_error" in options and not np.all(options.get("weights", 1)):
        options.setdefault("shrink", 1)
    # R reads uninitialised memory in xpred.rpart without surrogates, which correcting its errors
    # needs, and in a regression with minbucket 0, which only "keep" passes on.
    unsound = options.get("maxsurrogate") == 0 and "usesurrogate" not in options
    defects = "keep" if unsound and "loss" in options else pick("keep", "fix")
    if method == "anova" and defects == "keep" and options.get("minsplit") == 1:
        options.setdefault("minbucket", 1)
    return formula, data, options | {"method": method, "r_defects": defects}


def with_gaps(data, seed):
    return data.mask(np.random.default_rng(seed).random(data.shape) < 0.3)


@pytest.mark.parametrize("seed", range(520))
def test_generated_data(seed):
    formula, data, options = random_problem(seed)
    newdata = with_gaps(data, seed)
    comparison = assert_engines_agree(rc.rpart, formula, data, seed, newdata=newdata, **options)
    assert np.array_equal(comparison.native.cptable["CP"], comparison.r.cptable["CP"], True)


@pytest.mark.parametrize("seed", range(1000, 1040))
def test_pruning_snipping_and_xpred(seed):
    formula, data, options = random_problem(seed)
    options["maxsurrogate"] = options.get("maxsurrogate") or 5

    def cut(formula, data, **how):
        fit = rc.rpart(formula, data, **options, **how)
        if seed % 2:
            return fit.snip(fit.frame.index[1::3])
        return fit.prune(cp=fit.cptable["CP"].iloc[len(fit.cptable) // 2 - 1] * (1 + seed % 4 / 9))

    comparison = assert_engines_agree(cut, formula, data, seed, newdata=with_gaps(data, seed))
    asked = {"return_all": seed % 3 == 0, "r_defects": options["r_defects"]}
    asked["cp"] = np.linspace(0.4, 0.06, 7) if seed % 4 == 0 else None
    streams = rc.Rng(seed), rc.Rng(seed)
    native = comparison.native.xpred(4, seed=streams[0], **asked)
    assert_close(native, comparison.r.xpred(4, seed=streams[1], **asked))
    assert np.array_equal(streams[0].random_seed, streams[1].random_seed)


@pytest.mark.parametrize(
    "shape",
    [
        {"classes": 2, "decimals": 2},
        {"classes": 5, "decimals": 3, "factors": 1, "missing": 0.05},
        {"classes": 0, "missing": 0.02},
        {"classes": 0, "factors": 1, "levels": 300, "decimals": 1},
    ],
)
def test_data_large_enough_for_threads_and_the_faster_sort(shape):
    assert_engines_agree(rc.rpart, "y ~ .", generated(3, 6000, 4, **shape), cp=0.0005, xval=3)


def test_a_root_stops_the_folds_on_other_threads(monkeypatch):
    monkeypatch.setenv("PYRCLASS_THREADS", "4")
    data = generated(3, 6000, 4)
    data["y"] = np.random.default_rng(1).normal(size=len(data))
    assert len(assert_engines_agree(rc.rpart, "y ~ .", data).native.frame) == 1


@pytest.mark.parametrize(
    "change",
    [
        lambda data: data.assign(y=data["y"] + 1e9),
        lambda data: data.assign(y=data["y"] * 1e-100),
        lambda data: data.assign(y=data["y"] ** 15),
        lambda data: data.assign(x1=np.where(data["x1"] > 0, 0.1 + 0.2, 0.3)),
        lambda data: data.assign(x2=data["x2"].mask(data["x2"] > 1, np.inf)),
        lambda data: data.assign(x1=data["x1"] > 0, x3=pd.Categorical(["only"] * len(data))),
    ],
)
@pytest.mark.parametrize("spread", [0, 25])
def test_extreme_scales_do_not_mislead_the_screen(change, spread):
    data = change(generated(5, 300, 4, classes=0))
    weights = np.exp(np.random.default_rng(1).uniform(-spread, 0, len(data)))
    assert_engines_agree(rc.rpart, "y ~ .", data, cp=0, weights=weights)


def test_a_fold_ignores_gains_that_are_negligible_beside_earlier_trees():
    data = generated(2, 200, 3)
    weights = np.where(np.arange(200) % 4 == 0, 1e12, 1)
    folds = np.arange(200) % 4 + 1
    assert_engines_agree(rc.rpart, "y ~ .", data, weights=weights, xval=folds, cp=0)


def test_the_r_engine_refuses_an_xpred_that_would_read_uninitialised_memory():
    fit = rc.rpart("y ~ .", generated(1, missing=0.1), maxsurrogate=0, engine="r")
    with pytest.raises(rc.ArgumentError, match="uninitialised memory"):
        fit.xpred()


@pytest.mark.parametrize("rule", ["min", "1se"])
def test_pruned_rpart(rule):
    assert_engines_agree(rc.pruned_rpart, "y ~ .", generated(8, 400, factors=1), rule=rule)
