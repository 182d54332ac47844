import pickle
import re

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal, assert_series_equal

import pyrclass as rc
from tests.support.checks import assert_close
from tests.support.generate import generated, varied
from tests.support.plain_r import reference

pytestmark = pytest.mark.live_r

IRIS, CARSEATS = rc.datasets.load("iris"), rc.datasets.load("carseats")
COSTS = [[0, 3, 1], [1, 0, 4], [2, 1, 0]]
FITS = {
    "tree": ("Species ~ .", IRIS, {}),
    "rules": ("Species ~ .", IRIS, {"rules": True, "bands": 3}),
    "boosted": ("ShelveLoc ~ Sales + Price + US", CARSEATS, {"trials": 4, "min_cases": 9}),
    "sampled": ("ShelveLoc ~ Sales + Price", CARSEATS, {"trials": 3, "sample": 0.5}),
    "costs": ("Species ~ .", IRIS, {"costs": COSTS, "cf": 0.1, "winnow": True}),
    "weights": ("Species ~ . - Sepal.Length", IRIS, {"weights": "Sepal.Length"}),
}


def without_r(fit):
    return pickle.loads(pickle.dumps(fit))


def from_line(start, lines):
    """The lines from the first that has `start`, without the times and the blank ones."""
    lines = [line for line in lines if line.strip() and not line.startswith("Time:")]
    return lines[next(i for i, line in enumerate(lines) if re.match(start, line)) :]


@pytest.mark.parametrize("name", FITS)
def test_it_equals_plain_r(name):
    (formula, data, options), expected = FITS[name], reference("c50")[name]
    rc.set_seed(1)
    fit = rc.c50(formula, data, **options)
    assert rc.runif(1)[0] == expected["next_uniform"]
    for text, key, start in ((fit, "printed", "Classif|Rule-"), (fit.summary(), "summary", "Read")):
        assert from_line(start, str(text).splitlines()) == from_line(start, expected[key])
    assert fit.size.tolist() == expected["size"]
    assert fit.boost_results.to_dict("list") == (
        expected["boosting"] or {column: [] for column in fit.boost_results}
    )
    for metric in ("usage", "splits"):
        assert fit.importance(metric)["Overall"].to_dict() == pytest.approx(expected[metric])
    for each in (fit, without_r(fit)):
        assert each.predict(data[::7]).tolist() == expected["class"]
        if fit.has_probabilities:
            assert_close(each.predict(data[::7], type="prob"), expected["prob"])


@pytest.mark.parametrize("seed", range(60))
def test_it_predicts_without_r_as_with_it(seed):
    data = varied(seed, rows=260, missing=[0, 0.1, 0.25][seed % 3], levels=3 + seed % 9)
    data["flag"] = np.where(data["y"] == "c0", data.index % 5 > 0, data.index % 3 == 0)
    width = len(data["y"].cat.categories)
    options = {
        "rules": seed % 4 == 1,
        "trials": 1 + 4 * (seed % 5 < 2),
        "fuzzy_threshold": seed % 4 == 2,
        "subset_levels": seed % 7 > 1,
        "early_stopping": False,
        "costs": np.random.default_rng(seed).integers(1, 5, (width, width))
        if seed % 11 < 2
        else None,
        "weights": 1 + data.index[:200] % 3 if seed % 13 < 2 else None,
    }
    fit = rc.c50("y ~ .", data[:200], seed=seed, **options)
    fit.record.check(fit.design)
    new = pd.concat([data, data.mask(np.random.default_rng(seed).random(data.shape) < 0.3)])
    for trials in {1, fit.trials["Actual"]}:
        assert_series_equal(
            without_r(fit).predict(new, trials=trials), fit.predict(new, trials=trials)
        )
        if fit.has_probabilities:
            expected = fit.predict(new, "prob", trials=trials)
            assert_close(without_r(fit).predict(new, "prob", trials=trials), expected)


def test_trees_and_rules_are_tables():
    tree, rules = (rc.c50("Species ~ .", IRIS, rules=kind) for kind in (False, True))
    leaves = tree.tidy().query("leaf")
    assert leaves[["n", "errors"]].to_numpy().tolist() == [[50, 0], [48, 1], [6, 2], [46, 1]]
    assert tree.rules()["rule"].iloc[0] == "Petal.Length <= 1.9"
    for rule in rules.rules().itertuples():
        rows = IRIS.rename(columns=lambda name: name.replace(".", "_"))
        covered = rows.query(re.sub(r"l\.", "l_", rule.rule))["Species"]
        assert (rule.n, rule.errors) == (len(covered), (covered != rule.prediction).sum())
    assert rules.default_class.tolist() == ["setosa"]
    with pytest.raises(rc.ArgumentError, match="has no tree"):
        rules.plot()


def test_each_trial_has_its_own_tree():
    fit = rc.c50("Species ~ .", IRIS, trials=5)
    assert [len(fit.rules(trial=trial)) for trial in range(5)] == fit.size.tolist()
    assert fit.tidy().groupby("trial")["leaf"].sum().tolist() == fit.size.tolist()
    assert fit.plot(trial=4).has_data()
    with pytest.raises(rc.ArgumentError, match="trials must be at most 5"):
        fit.predict(trials=6)


def test_levels_that_mean_something_to_c50_stay_text():
    data = generated(2, 200, numeric=1, factors=1)
    odd = data.assign(f1=data["f1"].cat.rename_categories(["?", "N/A", "a, b: c.", "v1_|x"]))
    fit = rc.c50("y ~ .", odd)
    assert_frame_equal(fit.predict(type="prob"), rc.c50("y ~ .", data).predict(type="prob"))
    assert "v1_|x" in fit.summary()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"trials": 101}, "trials must be at most 100"),
        ({"na_action": "rpart"}, "one of 'pass', 'omit', 'fail'"),
        ({"bands": 3}, "needs rules=True"),
        ({"costs": np.full((3, 3), 0.5)}, "Divide them all"),
        ({"weights": np.arange(150)}, "weight of 0"),
        ({"weights": np.ones(150), "winnow": True}, "discard every predictor"),
        ({"sample": 0.001}, "fewer than two rows"),
    ],
)
def test_arguments_that_c50_would_misread_are_refused(options, message):
    with pytest.raises(rc.ArgumentError, match=message):
        rc.c50("Species ~ .", IRIS, **options)


def test_the_engine_setting_does_not_stop_it(monkeypatch):
    monkeypatch.setenv("PYRCLASS_ENGINE", "native")
    assert rc.c50("Species ~ .", IRIS).engine == "r"
