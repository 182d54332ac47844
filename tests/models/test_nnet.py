from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import pyrclass as rc
from tests.support.checks import assert_close
from tests.support.plain_r import REFERENCE, reference

R = reference("nnet")
IRIS = rc.datasets.load("iris")
CARSEATS = rc.datasets.load("carseats")
CASES = {
    "iris": ("Species ~ .", IRIS, {"size": 3}),
    "two": (
        "US ~ log(Price) + ShelveLoc + Advertising",
        CARSEATS,
        {"size": 2, "decay": 0.01, "skip": True},
    ),
    "linear": (
        "Sales ~ poly(Price, 3) + scale(Age) + ordered(Education)",
        CARSEATS,
        {"size": 2, "linout": True, "maxit": 60},
    ),
    "logistic": ("I(Sales / 20) ~ Advertising + US", CARSEATS, {"size": 1}),
}


@pytest.mark.parametrize("case", CASES)
def test_weights_predictions_and_printouts_are_rs(engine, case):
    (formula, data, options), expected = CASES[case], R[case]
    rc.set_seed(1)
    fit = rc.nnet(formula, data, engine=engine, **options)
    assert fit.wts.tolist() == expected["wts"]
    assert fit.wts.index.tolist() == expected["names"]
    assert (fit.value, fit.convergence) == (expected["value"], expected["convergence"])
    assert str(fit).split("\n") == expected["printed"]
    assert fit.summary().split("\n") == expected["summary"]
    assert_close(fit.predict(data.iloc[::10], "raw"), expected["raw"])
    assert_close(fit.residuals.head(), expected["residuals"])
    if expected["class"]:
        assert fit.predict(data.iloc[::10]).tolist() == expected["class"]
    assert rc.runif(1)[0] == expected["next_uniform"]


@pytest.mark.parametrize("case", ["iris", "two", "logistic"])
def test_uncompiled_kernels_give_the_same_weights(monkeypatch, case):
    formula, data, options = CASES[case]
    weights = []
    for setting in ("always", "never"):
        monkeypatch.setenv("PYRCLASS_JIT", setting)
        weights.append(
            rc.nnet(formula, data.iloc[::5], maxit=15, engine="native", seed=1, **options).wts
        )
    assert weights[0].equals(weights[1])


def test_an_empty_class_does_not_shift_the_labels(engine):
    rows = IRIS.iloc[50:]
    with pytest.warns(rc.PyrclassWarning, match="setosa"):
        fit = rc.nnet("Species ~ .", rows, size=0, skip=True, engine=engine)
    assert (fit.predict() == rows["Species"]).mean() > 0.9
    assert (fit.predict(type="prob")["setosa"] == 0).all()
    assert fit.fitted_values.columns.tolist() == ["versicolor", "virginica"]


def test_incomplete_rows_are_predicted_as_missing(engine):
    fit = rc.nnet("Species ~ .", IRIS, size=1, engine=engine)
    rows = IRIS.head(3).assign(**{"Petal.Width": [0.2, np.nan, 0.2]})
    assert fit.predict(rows).isna().tolist() == [False, True, False]
    assert fit.predict(rows, "prob").isna().sum(axis=1).tolist() == [0, 3, 0]


def test_too_many_weights_name_their_cause(engine):
    data = IRIS.assign(plant=pd.Categorical(IRIS.index))
    with pytest.raises(
        rc.ArgumentError, match=r"need 1,573.*'plant' alone makes 149.*max_nwts=1573"
    ):
        rc.nnet("Species ~ .", data, size=10, engine=engine)
    fit = rc.nnet("Species ~ .", data, size=10, max_nwts=1573, maxit=0, engine=engine)
    assert len(fit.wts) == (153 + 1) * 10 + (10 + 1) * 3
    with pytest.raises(rc.DataError, match="GB of memory"):
        rc.nnet("Species ~ .", IRIS, size=10**7, max_nwts=10**9, engine=engine)


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("Species ~ .", {"size": 0}, "unless skip=True"),
        ("Species ~ .", {"entropy": True}, "always fitted with softmax"),
        ("Species ~ .", {"wts": [1, 2]}, "each of the 11 weights"),
        ("Species ~ .", {"mask": [False] * 11}, "no weight to fit"),
        ("Species ~ .", {"decay": -1}, "decay must be at least 0"),
        ("Species ~ .", {"wts": [1e200] * 11, "decay": 1}, "overflows"),
        ("Species ~ I(Sepal.Width * 1e200)", {}, "beyond 1e\\+100.*Sepal.Width"),
        ("Sepal.Width ~ .", {"softmax": True}, "needs classes"),
        ("Sepal.Width ~ .", {"entropy": True}, "outside 0 to 1"),
        ("Sepal.Width ~ .", {"entropy": True, "linout": True}, "needs a logistic output"),
        ("cbind(Sepal.Width, Petal.Width) ~ Species", {}, "several columns"),
    ],
)
def test_bad_arguments(engine, formula, options, message):
    with pytest.raises(rc.PyrclassError, match=message):
        rc.nnet(formula, IRIS, engine=engine, **{"size": 1} | options)


def test_a_response_that_the_output_cannot_reach_is_pointed_out():
    with pytest.warns(rc.PyrclassWarning, match="linout=True"):
        rc.nnet("Sepal.Width ~ .", IRIS, size=1, engine="native")


def test_the_diagram_has_a_link_for_each_weight():
    fit = rc.nnet("Species ~ .", IRIS, size=2, skip=True, engine="native")
    links = fit.plot().collections[0]
    assert len(links.get_segments()) == len(fit.tidy()) == 5 * 2 + 7 * 3
    assert np.argmax(links.get_linewidths()) == fit.wts.abs().argmax()


@pytest.mark.parametrize("name", ["nnet", "nnet_two", "nnet_linear", "nnet_gap"])
def test_a_fit_that_r_saved(name):
    fit, expected = rc.read_rds(REFERENCE / "rds" / f"{name}.rds"), reference("rds_network")[name]
    assert_close(fit.predict(CARSEATS.head(20), "raw"), expected["outputs"])
    assert str(fit).split("\n") == expected["printed"]


def test_a_saved_fit_with_an_empty_class_keeps_the_right_labels():
    fit = rc.read_rds(REFERENCE / "rds" / "nnet_gap.rds")
    assert set(fit.predict(CARSEATS)) == {"Good", "Medium"}


def test_a_saved_fit_of_several_responses_is_refused():
    with pytest.raises(rc.FileError, match="several columns"):
        rc.read_rds(REFERENCE / "rds" / "nnet_several.rds")


@pytest.mark.parametrize("change", [{"size": 2}, {"size": -1}, {"inputs": 5}, {"kind": "entropy"}])
def test_a_record_with_other_wiring_is_refused(change):
    fit = rc.nnet("Species ~ .", IRIS, size=1, maxit=0, engine="native")
    network = replace(fit.record.network, wiring=replace(fit.record.network.wiring, **change))
    with pytest.raises(rc.DataError, match="inconsistent"):
        replace(fit.record, network=network).check(fit.design)
