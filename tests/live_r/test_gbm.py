import resource

import numpy as np
import pandas as pd
import psutil
import pytest

import pyrclass as rc
from pyrclass.bridge.script import Script
from pyrclass.models.gbm.perf import smoothed
from tests.support.checks import assert_close, assert_engines_agree
from tests.support.generate import generated, varied
from tests.support.plain_r import run_r

pytestmark = pytest.mark.live_r


def generated_problem(seed):
    random = np.random.default_rng([seed, 2])
    distribution = ["gaussian", "bernoulli", "adaboost"][seed % 3]
    data = varied(
        seed,
        rows=int(random.integers(120, 300)),
        classes=2 * (distribution != "gaussian"),
        levels=int(random.choice([2, 5, 12, 45])),
        missing=random.choice([0, 0.03, 0.3]),
    )
    n = len(data)
    weights = [
        None,
        None,
        random.uniform(0.1, 3, n),
        random.integers(1, 4, n),
        random.lognormal(0, 2, n),
    ]
    options = {
        "distribution": distribution,
        "n_trees": 20,
        "interaction_depth": int(random.choice([1, 2, 4, 12])),
        "n_minobsinnode": int(random.choice([1, 3, 10])),
        "shrinkage": random.choice([0.01, 0.1, 0.3]),
        "bag_fraction": random.choice([0.5, 0.77, 1]),
        "train_fraction": random.choice([1, 1, 0.8]),
        "cv_folds": int(random.choice([0, 0, 3])),
        "class_stratify_cv": seed % 6 == 1,
        "n_cores": 1 if seed % 5 == 0 else None,
        "weights": weights[random.integers(len(weights))],
        "var_monotone": {"x1": int(random.choice([0, 0, 0, 1, -1]))},
        "r_defects": random.choice(["fix", "keep"]),
    }
    return data, options


@pytest.mark.parametrize("seed", range(120))
def test_generated_data(seed):
    data, options = generated_problem(seed)
    assert_engines_agree(rc.gbm, "y ~ .", data, seed, **options)


@pytest.mark.parametrize("scale", [1e-140, 1, 1e140])
def test_skipping_hopeless_cuts_never_changes_a_tie(scale):
    """Copies and mirror images of a column have the same gains but for rounding."""
    data = generated(3, 3000, 2, classes=0, decimals=1)
    data = data.assign(copy=data["x1"] * 3, mirror=-data["x1"], y=(data["y"] + 1e6) * scale)
    options = {"n_trees": 15, "interaction_depth": 6, "n_minobsinnode": 1}
    assert_engines_agree(rc.gbm, "y ~ .", data, **options)
    weights = np.random.default_rng(1).lognormal(0, 8, len(data))
    assert_engines_agree(rc.gbm, "y ~ .", data, weights=weights, **options)


def test_a_fit_whose_loss_overflows():
    data, options = generated_problem(1144)
    options |= {"n_trees": 30, "shrinkage": 1, "n_minobsinnode": 0}
    both = assert_engines_agree(rc.gbm, "y ~ .", data, 1144, **options)
    assert np.isinf(both.r.train_error).any()


def test_a_cut_between_adjacent_doubles():
    data = generated(4, 200, 2, classes=0)
    data["close"] = np.where(data["y"] > 0.3, np.nextafter(1, 2), 1)
    options = {"n_trees": 5, "interaction_depth": 5, "n_minobsinnode": 2}
    assert_engines_agree(rc.gbm, "y ~ .", data, **options)


def test_a_level_that_only_the_test_rows_have():
    data = generated(5, 300, 1, factors=1, ordered=1, levels=14).sort_values("f1", ascending=False)
    data = pd.concat([data.iloc[:240].sample(frac=1, random_state=1), data.iloc[240:]])
    options = {"n_trees": 10, "interaction_depth": 3, "train_fraction": 0.8, "cv_folds": 3}
    assert_engines_agree(rc.gbm, "y ~ .", data, **options)


def test_the_out_of_bag_choice_follows_loess():
    data, sizes = generated(6, 200, 3, classes=0), [10, 37, 100, 257, 1200]
    expected = run_r(
        f"""lapply(c({str(sizes)[1:-1]}), function(size) {{
          set.seed(1)
          best <- gbm::gbm.perf(gbm::gbm(y ~ ., "gaussian", d, n.trees = size), FALSE)
          list(best = as.vector(best), curve = unname(attr(best, "smoother")$y))
        }})""",
        d=data,
    )
    for size, in_r in zip(sizes, expected, strict=True):
        fit = rc.gbm("y ~ .", data, n_trees=size, engine="native", seed=1)
        assert fit.perf() == in_r["best"]
        assert_close(smoothed(fit.oobag_improve.to_numpy()), in_r["curve"])


def children():
    """Those that have ended show in the count of their page faults."""
    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_minflt, psutil.Process().children()


def test_cross_validating_in_r_starts_no_process_and_prints_nothing(capfd):
    rc.gbm("y ~ .", generated(7), n_trees=1, engine="r")
    before = children()
    rc.gbm("y ~ .", generated(7), cv_folds=3, n_cores=2, n_trees=5, engine="r")
    assert children() == before
    assert "package:gbm" not in Script("gbm", "gbm").call("search", None).strings()
    assert capfd.readouterr().out == ""
