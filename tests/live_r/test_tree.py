import json

import numpy as np
import pandas as pd
import pytest

import pyrclass as rc
from pyrclass.models.tree.labels import stored_cuts
from tests.support.checks import assert_close, assert_engines_agree
from tests.support.generate import generated, varied
from tests.support.plain_r import run_r

pytestmark = pytest.mark.live_r


def problem(seed):
    """A formula, data and options, with ties, gaps, weights and every control drawn at random."""
    random = np.random.default_rng([seed, 2])
    split = "gini" if random.random() < 0.12 else "deviance"
    missing = 0.06 * (random.random() < 0.4 and split != "gini")
    data = varied(seed, classes=int(random.choice([0, 0, 2, 2, 3, 5])), missing=missing)
    if random.random() < 0.3:
        data.insert(0, "mirror", -data["x1"])
    if random.random() < 0.2:
        data.insert(1, "flag", (data["x1"] > 0.5).astype("boolean"))
    data = data[random.permutation(data.columns)]
    mincut = int(random.integers(1, 8))
    options = {
        "mincut": mincut,
        "minsize": 2 * mincut + int(random.integers(0, 8)),
        "mindev": float(random.choice([0, 0.001, 0.01, 0.03])),
        "split": split,
        "na_action": str(random.choice(["pass", "pass", "omit"])),
    }
    weights = [None] * 3 + [np.full(len(data), 0.7), random.integers(1, 4, len(data)) * 1.0]
    weights = [*weights, random.uniform(0.5, 1.5, len(data))][random.integers(6)]
    removed = data.columns.drop("y")[0] if data.shape[1] > 2 and random.random() < 0.3 else None
    formula = "y ~ ." if removed is None else f"y ~ . - {removed}"
    return formula, data, options | {"weights": weights, "r_defects": "keep"}


def cost_options(seed, fit):
    random = np.random.default_rng([seed, 3])
    if fit.levels is None or random.random() < 0.4:
        return {"method": "deviance"}
    count = len(fit.levels)
    loss = random.integers(1, 9, (count, count)) / 10 * (1 - np.eye(count))
    return {"method": "misclass", "loss": loss if random.random() < 0.5 else None}


def compared(model, seed):
    """The comparison, or None if both engines refuse because the tree would be too deep."""
    formula, data, options = problem(seed)
    try:
        return assert_engines_agree(model, formula, data, seed, **options)
    except rc.DataError as failure:
        assert "30 levels deep" in str(failure)
        with pytest.raises(rc.DataError, match="30 levels deep"):
            model(formula, data, engine="native", seed=seed, **options)
        return None


@pytest.mark.parametrize("batch", range(11))
def test_generated_fits_are_equal_bit_for_bit(batch):
    comparisons = [compared(rc.tree, seed) for seed in range(50 * batch, 50 * batch + 50)]
    fitted = [comparison for comparison in comparisons if comparison is not None]
    assert len(fitted) >= 46
    for comparison in fitted:
        assert not comparison.table["difference"].any()


@pytest.mark.parametrize("seed", range(110))
def test_generated_pruning_and_cross_validation(seed):
    class Steps:
        def __init__(self, formula, data, *, engine, seed, **options):
            fit = rc.tree(formula, data, engine=engine, **options)
            self.found = {"size": fit.size} | (outcomes(fit, data, seed) if fit.size > 1 else {})

        def comparable(self):
            return self.found

    def outcomes(fit, data, stream):
        cost, new = cost_options(seed, fit), data[::3].dropna(subset="y")
        nwts, sequence = np.arange(len(new)) % 3 + 0.5, fit.prune(**cost)
        setting = ["keep", "fix"][seed % 2]
        cv = rc.cv_tree(fit, K=3 + seed % 3, r_defects=setting, seed=stream, **cost)
        small = fit.prune(best=1 + seed % 5, **cost)
        found = {
            "sequence": sequence.comparable(),
            "new": fit.prune(newdata=new, nwts=nwts, k=[0, 0.5, 3, 1e9], **cost).comparable(),
            "cv": cv.comparable(),
            "best": small.comparable(),
            "predicted": small.predict(data, seed=stream),
            "at k": fit.prune(k=sequence.k.median() + 1e-6, **cost).comparable(),
            "recounted": fit.predict(new, type="tree", nwts=nwts).comparable(),
        }
        if fit.levels is not None:
            found["split"] = fit.predict(data, type="prob", split=True)
        return found

    compared(Steps, seed)


def r_call(formula, options):
    given = ", ".join(
        f"{name} = {json.dumps(options[name])}" for name in ("mincut", "minsize", "mindev", "split")
    )
    weights = "" if options["weights"] is None else ", weights = w"
    return f"tree({formula}, d, {given}{weights}, na.action = na.{options['na_action']})"


def test_plain_r_prints_and_cross_validates_alike():
    """R's own `tree` call and `cv.tree`, which the R engine does not use as they are."""
    fits, frames, calls = {}, {}, []
    for seed in range(1000, 1060):
        formula, data, options = problem(seed)
        options["mincut"], options["minsize"] = options["mincut"] + 4, options["minsize"] + 8
        unequal = options["weights"] is not None and np.ptp(options["weights"]) > 0
        if unequal or options["split"] == "gini":
            continue
        fit = rc.tree(formula, data, engine="native", **options)
        if fit.size > 3:
            fits[f"d{seed}"], frames[f"d{seed}"] = fit, data
            grow = r_call(formula, options)
            calls.append(f"d{seed} = {{d <<- d{seed}; w <<- rep(0.7, nrow(d)); report({grow})}}")
    setup = """library(tree)
    report <- function(fit) list(
      printed = printed(print(fit)), summary = printed(print(summary(fit))),
      cv = {set.seed(1); cv.tree(fit, K = 4)$dev}, next_uniform = runif(1))
    """
    found = run_r(f"{setup}\nlist({', '.join(calls)})", **frames)
    assert len(found) > 25
    for name, fit in fits.items():
        expected, rng = found[name], rc.Rng(1)
        assert str(fit).split("\n") == expected["printed"]
        summary = fit.summary().split("\n")[3:]
        assert summary == expected["summary"][-len(summary) :]
        assert_close(rc.cv_tree(fit, K=4, r_defects="keep", seed=rng).dev, expected["cv"])
        assert rc.runif(1, seed=rng)[0] == expected["next_uniform"]


@pytest.mark.parametrize("classes", [0, 2, 12])
def test_large_nodes_with_twin_predictors(classes):
    """Equal scores in large nodes, where the quick search must hand over to the exact one."""
    data = generated(3, 12_000, 3, factors=1, classes=classes, decimals=2, missing=0.01)
    data = data.assign(twin=-data["x1"], other=data["x2"] * 3).dropna(subset="y")
    if not classes:
        data["y"] += 1e5
    comparison = assert_engines_agree(rc.tree, "y ~ .", data, mindev=0.001, na_action="pass")
    assert comparison.native.size > 8


@pytest.mark.parametrize("seed", range(40))
def test_neighbouring_doubles_and_rows_without_weight(seed):
    """R's sums go astray on both. The engines must give one tree, or one error."""
    formula, data, options = problem(seed)
    random = np.random.default_rng(seed)
    data["x1"] = data["x1"].round(1) + random.choice([0.1, 0.2], len(data))
    if data["y"].dtype.kind == "f":
        data["y"] = data["y"].mask(random.random(len(data)) < 0.1)
    outcomes = []
    for engine in ("native", "r"):
        try:
            fit = rc.tree(formula, data, engine=engine, **options)
            outcomes.append((fit.frame.to_numpy().tolist(), fit.where.tolist()))
        except rc.DataError as failure:
            outcomes.append(str(failure))
    assert outcomes[0] == outcomes[1]


@pytest.mark.parametrize("rule", ["min", "1se"])
@pytest.mark.parametrize("classes", [0, 3])
def test_pruned_tree(rule, classes):
    data = generated(5, 300, factors=1, classes=classes)
    assert_engines_agree(rc.pruned_tree, "y ~ .", data, rule=rule)


def test_every_six_digit_cut_is_read_back_as_r_reads_it():
    random = np.random.default_rng(1)
    cuts = random.normal(size=30_000) * 10.0 ** random.integers(-12, 12, 30_000)
    expected = run_r('as.numeric(sprintf("%g", d$cut))', d=pd.DataFrame({"cut": cuts}))
    assert stored_cuts(cuts).tolist() == expected
    assert expected != [float(f"{cut:g}") for cut in cuts]
