import pickle

import numpy as np
import pandas as pd
import pytest

import pyrclass as rc
from tests.support.checks import assert_close
from tests.support.plain_r import REFERENCE, reference

R = reference("rpart")
KYPHOSIS, IRIS, CARSEATS, PAINTERS = map(
    rc.datasets.load, ("kyphosis", "iris", "carseats", "painters")
)
GAPPY = CARSEATS.mask(np.column_stack([np.arange(400) % (7 + j) == j for j in range(11)])).assign(
    Band=pd.cut(CARSEATS["Education"], [0, 11, 13, 15, 20], labels=list("abcd")),
    Rich=CARSEATS["Income"] > 70,
)
WEIGHTS = np.arange(1, 401) % 5 / 2
FITS = {
    "kyphosis": ("Kyphosis ~ .", KYPHOSIS, {}),
    "iris": ("Species ~ .", IRIS, {"split": "information", "minbucket": 2}),
    "painters": ("School ~ .", PAINTERS, {}),
    "gaps": ("Sales ~ .", GAPPY, {"cp": 0.03}),
    "staying": (
        "ShelveLoc ~ .",
        GAPPY,
        {"weights": WEIGHTS, "usesurrogate": 0, "surrogatestyle": 1, "maxdepth": 2},
    ),
    "loss": (
        "Kyphosis ~ .",
        KYPHOSIS,
        {"loss": [[0, 1], [3, 0]], "prior": {"present": 0.4, "absent": 0.6}, "cost": [1, 2, 3]},
    ),
    "rates": ("cbind(Age, Advertising) ~ US + Band + Rich + log(Price)", GAPPY, {"cp": 0.005}),
    "root": ("Kyphosis ~ .", KYPHOSIS, {"cp": 0.5}),
    "pruned": ("Sales ~ .", GAPPY, {}),
    "pruned_to_root": ("Kyphosis ~ .", KYPHOSIS, {}),
    "snipped": ("Sales ~ .", GAPPY, {"cp": 0.03, "xval": 0}),
}
CUTS = {
    "pruned": lambda fit: fit.prune(0.05),
    "pruned_to_root": lambda fit: fit.prune(cp=0.5),
    "snipped": lambda fit: fit.snip(2),
}


def fitted(case, engine="native"):
    formula, data, options = FITS[case]
    rc.set_seed(1)
    fit = rc.rpart(formula, data, engine=engine, r_defects="keep", **options)
    return CUTS[case](fit) if case in CUTS else fit


def after_the_call(lines):
    start = next(i for i, line in enumerate(lines) if line.startswith(("  n=", "Variables")))
    return lines[start:]


def assert_equals_r(fit, case):
    expected = R["fits"][case]
    assert rc.runif(1)[0] == expected["next_uniform"]
    assert_close(fit.cptable, expected["cptable"])
    assert_close(fit.splits, np.reshape(expected["splits"] or [], (-1, 5)))
    assert fit.csplit.to_numpy().tolist() == (expected["csplit"] or [])
    assert fit.where.head(60).tolist() == expected["where"]
    importance = dict(expected["importance"])
    assert fit.variable_importance.index.tolist() == list(importance)
    assert_close(fit.variable_importance, list(importance.values()))
    assert_close(fit.predict(FITS[case][1].head(25), "matrix"), expected["matrix"])
    for type, values in expected["residuals"].items():
        assert_close(fit.residuals(type, r_defects="keep").head(20), values)


@pytest.mark.parametrize("case", FITS)
def test_fields_predictions_and_stream(engine, case):
    assert_equals_r(fitted(case, engine), case)


@pytest.mark.parametrize("case", ["kyphosis", "iris", "staying", "rates"])
def test_uncompiled_kernels_give_the_same(case, monkeypatch):
    monkeypatch.setenv("PYRCLASS_JIT", "never")
    assert_equals_r(fitted(case), case)


@pytest.mark.parametrize("case", FITS)
def test_printouts(case):
    fit, expected = fitted(case), R["fits"][case]
    assert str(fit).split("\n") == expected["printed"]
    assert fit.printcp().split("\n")[:2] == expected["printcp"][:2]
    assert after_the_call(fit.printcp().split("\n")) == after_the_call(expected["printcp"])
    assert after_the_call(fit.summary().split("\n")) == after_the_call(expected["summary"])


def test_summary_down_to_a_complexity():
    text = fitted("kyphosis").summary(cp=0.1, digits=4)
    assert after_the_call(text.split("\n")) == after_the_call(R["short_summary"])


def test_paths():
    assert fitted("kyphosis").path([3, 22]) == {int(k): v for k, v in R["paths"].items()}


def test_xpred_continues_the_stream(engine):
    fit = fitted("kyphosis", engine)
    held_out = fit.xpred(5)
    assert held_out.columns.tolist() == R["xpred"]["names"]
    assert_close(held_out, R["xpred"]["values"])
    assert_close(fit.xpred(5, return_all=True, seed=1), R["xpred"]["all"])


def test_prediction_types_agree_with_the_frame(engine):
    fit = fitted("loss", engine)
    nodes = fit.predict(KYPHOSIS, "node")
    assert nodes.equals(fit.predict(type="node"))
    assert fit.predict(KYPHOSIS, "vector").tolist() == fit.frame.loc[nodes, "yval"].tolist()
    assert (fit.predict(KYPHOSIS).cat.codes + 1).tolist() == fit.frame.loc[nodes, "yval"].tolist()
    assert_close(fit.predict(KYPHOSIS, "prob"), fit.yval2.loc[nodes].filter(like="prob "))
    assert fit.parms["loss"].loc["present", "absent"] == 3


def test_an_empty_last_level_has_the_probability_0(engine):
    fit = rc.rpart("Species ~ .", IRIS.head(100), prior=[0.5, 0.5, 0], engine=engine)
    assert fit.predict(IRIS.iloc[[0, 149]], "prob").to_numpy().tolist() == [[1, 0, 0], [0, 1, 0]]


@pytest.mark.parametrize("rule", ["min", "1se"])
def test_pruned_rpart(engine, rule):
    fit = rc.pruned_rpart("Sales ~ .", CARSEATS, rule=rule, engine=engine, seed=1)
    assert len(fit.rules()) == fit.glance()["leaves"][0] == R["chosen"][rule]


def test_pruning_to_a_skipped_size_says_so():
    fit = fitted("kyphosis")
    assert len(fit.prune(best=2).frame) == 3
    with pytest.warns(rc.PyrclassWarning, match="no tree with 3 leaves"):
        assert len(fit.prune(best=3).frame) == 9


def test_a_snipped_tree_is_not_taken_for_a_row_of_the_table():
    with pytest.warns(rc.PyrclassWarning, match="the whole tree has only 2"):
        fitted("kyphosis").snip(2).prune(best=5)
    fit = rc.rpart("Sales ~ .", CARSEATS, engine="native", seed=1)
    # The table's tree of three leaves splits node 2, and this one node 3.
    other = fit.snip([2, 6, 7])
    assert len(other.frame) == 5 and other.glance()["xerror"].isna().all()
    assert fit.prune(best=3).glance()["xerror"][0] == fit.cptable["xerror"][3]


def test_a_constant_response_has_undefined_errors(engine):
    table = rc.rpart("Age ~ .", KYPHOSIS.assign(Age=3.0), engine=engine).cptable
    assert table.drop(columns="nsplit").isna().all(axis=None)


def test_xpred_of_a_root_below_its_own_cp(engine):
    # The default threshold is 1.5 here, and every fold's majority is "absent".
    assert (rc.rpart("Kyphosis ~ .", KYPHOSIS, cp=2, engine=engine).xpred() == 1).all(axis=None)


def test_fold_labels_may_cover_dropped_rows_and_take_no_draws(engine):
    labels, stream = np.arange(400) % 4, rc.Rng(1)
    known = GAPPY["Sales"].notna().to_numpy()
    fit = rc.rpart("Sales ~ .", GAPPY, xval=labels, engine=engine, seed=stream)
    same = rc.rpart("Sales ~ .", GAPPY[known], xval=labels[known] + 1, engine="native")
    assert_close(fit.cptable, same.cptable)
    by_label = pd.Series(labels, GAPPY.index).iloc[::-1]
    assert_close(rc.rpart("Sales ~ .", GAPPY, xval=by_label, engine=engine).cptable, same.cptable)
    assert np.array_equal(stream.random_seed, rc.Rng(1).random_seed)


def test_rules_describe_the_rows_of_their_leaves():
    outline = fitted("kyphosis").outline()
    tests = outline.path(outline.numbers.tolist().index(10))
    assert [(t.variable, t.low, t.high) for t in tests] == [
        (2, 8.5, np.inf),
        (2, -np.inf, 14.5),
        (0, -np.inf, 55),
    ]


def test_the_cp_plot_shows_the_table():
    fit = fitted("gaps")
    line = fit.plotcp().lines[0]
    assert_close(line.get_xydata(), fit.cptable[["nsplit", "xerror"]] + [1, 0])


@pytest.mark.parametrize("name", reference("rds_rpart"))
def test_a_fit_saved_by_r(name):
    expected = reference("rds_rpart")[name]
    fit = pickle.loads(pickle.dumps(rc.read_rds(REFERENCE / "rds" / f"{name}.rds")))
    rows = rc.read_rds(REFERENCE / "rds" / "rpart_rows.rds")
    assert_close(fit.predict(rows, "matrix"), expected["matrix"])
    assert str(fit).split("\n") == expected["printed"]
    assert len(fit.prune(cp=1).frame) == 1
    assert fit.plot().texts
