"""Against stored output of plain R."""

import numpy as np
import pandas as pd
import pytest

import pyrclass as rc
from tests.support.checks import assert_close
from tests.support.plain_r import REFERENCE, reference

R = reference("random_forest")
IRIS, CARSEATS = rc.datasets.load("iris"), rc.datasets.load("carseats")
HIGH = CARSEATS.assign(High=CARSEATS["Sales"] > 8)
FEW, LATER = CARSEATS[:60], CARSEATS[60:70]
GAPPY = FEW[["Sales", "Price", "Age", "ShelveLoc", "US"]].assign(
    Price=FEW["Price"].mask(np.isin(range(60), [1, 8, 29, 40])),
    ShelveLoc=FEW["ShelveLoc"].mask(np.isin(range(60), [2, 8, 49])),
)


def mass_boston():
    """MASS's edition has one more predictor than the bundled one."""
    boston = rc.datasets.load("boston")
    boston.insert(11, "black", R["black"])
    return boston


def assert_prints(fit, lines):
    start = next(place for place, line in enumerate(lines) if "Type of random forest" in line)
    assert str(fit).rstrip().split("\n")[3:] == "\n".join(lines[start:]).rstrip().split("\n")


def assert_same(actual, expected):
    if isinstance(np.asarray(actual).flat[0], str):
        assert np.asarray(actual).tolist() == expected
    else:
        assert_close(actual, expected)


@pytest.mark.parametrize(
    ("case", "formula", "data", "ntree"),
    [
        ("iris_1", "Species ~ .", IRIS, 1),
        ("iris", "Species ~ .", IRIS, 500),
        ("carseats", "High ~ . - Sales", HIGH, 500),
        ("spam", "type ~ .", rc.datasets.load("spam"), 10),
        ("boston_1", "medv ~ .", mass_boston(), 1),
        ("boston", "medv ~ .", mass_boston(), 500),
    ],
)
def test_default_forests(engine, case, formula, data, ntree):
    expected = R["figures"][case]
    rc.set_seed(1)
    fit = rc.random_forest(formula, data, ntree=ntree, engine=engine)
    assert rc.runif(1)[0] == expected["next_uniform"]
    assert fit.treesize(terminal=False).tolist() == expected["nodes"]
    assert fit.get_tree().iloc[0, 2:4].tolist() == expected["root"]
    assert (
        np.ravel(fit.err_rate.iloc[-1] if fit.mse is None else fit.mse.iloc[-1])[0]
        == expected["error"]
    )
    assert_close(fit.importance().iloc[:, 0], expected["impurity"], 1e-12)
    assert_prints(fit, expected["printed"])


def full_fit(response, engine, r_defects="keep"):
    own = {"n_perm": 2, "corr_bias": True}
    if response == "ShelveLoc":
        own = {"classwt": {"Good": 3, "Bad": 1, "Medium": 2}}
    options = {"local_imp": True, "proximity": True, "keep_inbag": True, "r_defects": r_defects}
    rc.set_seed(1)
    return rc.random_forest(
        f"{response} ~ .",
        FEW,
        xtest=LATER,
        ytest=response,
        ntree=20,
        engine=engine,
        **options,
        **own,
    )


@pytest.fixture(params=["ShelveLoc", "Sales"])
def full(request, engine):
    return full_fit(request.param, engine), R[request.param]


def test_fields(full):
    fit, expected = full
    assert rc.runif(1)[0] == expected["next_uniform"]
    for part, fields in ((fit, expected["oob"]), (fit.test, expected["test"])):
        for name, values in fields.items():
            assert_same(getattr(part, name.replace(".", "_")), values)
    assert_close(fit.oob_times, expected["oob_times"])
    assert_close(fit.inbag, expected["inbag"])
    assert_close(fit.proximity[:5], expected["proximity"])
    assert_close(fit.test.proximity[:3], expected["test_proximity"])
    assert fit.test.proximity.columns.equals(LATER.index.append(FEW.index))
    assert_prints(fit, expected["printed"])


def test_importance(full):
    fit, expected = full
    assert fit.importance().columns.tolist() == expected["importance_names"]
    assert_close(fit.importance(scale=False), expected["raw"])
    assert_close(fit.importance(), expected["scaled"])
    assert_close(fit.importance(type=1), np.array(expected["scaled"])[:, [-2]])
    assert_close(fit.importance(type=2), np.array(expected["scaled"])[:, [-1]])
    assert_close(fit.importance_sd, expected["sd"])
    assert_close(fit.local_importance.iloc[:, :10], expected["local"])


def test_trees(full):
    fit, expected = full
    assert_close(fit.get_tree(3), expected["tree"])
    labelled = fit.get_tree(3, label_var=True)
    for name, values in expected["labelled"].items():
        assert labelled[name].dropna().tolist() == pd.Series(values).dropna().tolist()
    assert fit.treesize().tolist() == expected["leaves"]
    assert fit.var_used(by_tree=True).to_numpy().tolist() == expected["used"]
    assert fit.var_used().tolist() == np.sum(expected["used"], axis=1).tolist()


def test_predict_types(full):
    fit, expected = full
    assert_same(fit.predict(LATER), expected["aggregate"])
    assert_same(fit.predict(LATER, "all"), expected["individual"])
    assert_close(fit.predict(LATER, "nodes"), expected["nodes"])
    assert_close(fit.predict(LATER, "proximity"), expected["new_proximity"])
    assert_same(fit.predict(), expected["oob"]["predicted"])


def test_partial_dependence_and_scaling(full):
    fit, expected = full
    price = fit.partial_dependence(
        "Price", n_pt=7, which_class="Good" if fit.design.levels else None
    )
    assert_close(price.index, expected["price"]["x"])
    assert_close(price, expected["price"]["y"])
    for data, w in ((FEW, FEW["Age"].tolist()), (FEW, FEW["Age"][::-1]), (None, "Age")):
        us = fit.partial_dependence("US", data, w=w)
        assert us.index.tolist() == expected["us"]["x"]
        assert_close(us, expected["us"]["y"])
    assert_close(fit.mds(2.0).abs(), np.abs(expected["mds"]))


def test_margin_outlier_and_importance_by_class(engine):
    fit, expected = full_fit("ShelveLoc", engine), R["ShelveLoc"]
    assert_close(fit.margin(), expected["margin"])
    assert_close(fit.outlier(), expected["outlier"])
    assert_close(fit.importance(class_="Good"), np.array(expected["scaled"])[:, [1]])


def test_defects_are_corrected_with_one_warning(engine):
    with pytest.warns(rc.RDefectWarning, match="corr.bias.*proximities") as caught:
        fit = full_fit("Sales", engine, r_defects=None)
    assert len(caught) == 1
    assert_close(fit.predict(LATER), R["Sales"]["test"]["predicted"])
    assert_close(fit.test.proximity.iloc[:, :10], R["Sales"]["new_proximity"])


def test_ties_in_predictions_continue_without_moving_the_stream(engine):
    expected, rows = R["ties"], CARSEATS[100:160]
    rc.set_seed(1)
    fit = rc.random_forest("ShelveLoc ~ .", FEW, ntree=2, engine=engine)
    assert fit.predict(rows).tolist() == expected["first"]
    assert fit.predict(rows, "vote", norm_votes=False).to_numpy().tolist() == expected["votes"]
    assert fit.predict(rows).tolist() == expected["third"] != expected["first"]
    assert fit.predict(rows, cutoff=[0.2, 0.4, 0.4]).tolist() == expected["cutoff"]
    assert rc.runif(1)[0] == expected["next_uniform"]


@pytest.mark.parametrize("type", ["all", "nodes", "proximity"])
def test_results_by_tree_take_the_draws_of_any_prediction(engine, type):
    rc.set_seed(1)
    fit, rows = rc.random_forest("ShelveLoc ~ .", FEW, ntree=2, engine=engine), CARSEATS[100:160]
    for _ in range(2):
        fit.predict(rows, type)
    assert fit.predict(rows).tolist() == R["ties"]["third"]


def test_unsupervised(engine):
    expected = R["unsupervised"]
    rc.set_seed(1)
    fit = rc.random_forest("~ .", FEW, ntree=10, engine=engine)
    assert rc.runif(1)[0] == expected["next_uniform"]
    assert_close(fit.proximity[:5], expected["proximity"])
    assert_close(fit.outlier(), expected["outlier"])
    assert_prints(fit, expected["printed"])
    with pytest.raises(rc.ArgumentError, match="without a response"):
        fit.predict(FEW)


def test_na_roughfix():
    fixed = rc.na_roughfix(GAPPY)
    assert fixed.to_dict("list") == R["rough"]
    assert fixed.dtypes.equals(GAPPY.dtypes) and GAPPY["Price"].hasnans


def test_rf_impute(engine):
    rc.set_seed(1)
    imputed = rc.rf_impute("US ~ .", GAPPY, iter=2, ntree=40, engine=engine)
    assert rc.runif(1)[0] == R["imputed"]["next_uniform"]
    assert imputed.columns.tolist() == list(R["imputed"]["frame"])
    for name, values in R["imputed"]["frame"].items():
        assert_same(imputed[name], values)


@pytest.mark.parametrize(
    ("case", "formula", "options"),
    [
        ("tuned_classes", "High ~ . - Sales", {"ntree_try": 20, "improve": 0.01}),
        ("tuned_numbers", "Sales ~ . - High", {"ntree_try": 10, "step_factor": 1.5}),
    ],
)
def test_tune_rf(engine, case, formula, options):
    rc.set_seed(1)
    assert_close(rc.tune_rf(formula, HIGH, engine=engine, **options), R[case]["table"])
    assert rc.runif(1)[0] == R[case]["next_uniform"]
    best = rc.tune_rf(formula, HIGH, do_best=True, ntree=3, engine=engine, seed=1, **options)
    assert (best.ntree, best.mtry) == (3, min(R[case]["table"], key=lambda row: row[1])[0])


@pytest.mark.parametrize(("name", "expected"), reference("rds_random_forest").items())
def test_a_forest_saved_by_r(monkeypatch, name, expected):
    monkeypatch.setenv("PYRCLASS_R_DEFECTS", "keep")
    fit = rc.read_rds(REFERENCE / "rds" / f"{name}.rds")
    rows = rc.read_rds(REFERENCE / "rds" / "random_forest_rows.rds")
    assert_close(fit.predict(rows, expected["type"]), expected["predicted"])
    assert_close(fit.predict(type=expected["type"]), expected["oob"])
    assert_close(fit.importance(), expected["importance"])
    assert_prints(fit, expected["printed"])
    assert fit.plot().get_xlabel() == "Trees"


def test_a_saved_bias_correction_is_put_on_the_right_scale():
    with pytest.warns(rc.RDefectWarning, match="corr.bias"):
        fit = rc.read_rds(REFERENCE / "rds" / "random_forest_bias.rds")
    # The line passes close to the mean response, as the out-of-bag correction does.
    assert fit.coefs @ [1, fit.y.mean()] == pytest.approx(fit.y.mean(), rel=0.02)


def test_a_saved_forest_refuses_levels_without_an_order():
    fit = rc.read_rds(REFERENCE / "rds" / "random_forest.rds")
    rows = rc.read_rds(REFERENCE / "rds" / "random_forest_rows.rds")
    with pytest.raises(rc.DataError, match="'Band' was an ordered factor"):
        fit.predict(rows.assign(Band=rows["Band"].astype(str).astype("category")))
