import numpy as np
import pandas as pd
import pytest

import pyrclass as rc
from tests.support.checks import assert_close
from tests.support.plain_r import REFERENCE, reference

R = reference("tree")
IRIS, BOSTON, TIPS = map(rc.datasets.load, ("iris", "boston", "tips"))
CARSEATS = rc.datasets.load("carseats")
CARSEATS["High"] = np.where(CARSEATS["Sales"] <= 8, "No", "Yes")
GAPPY = IRIS.copy()
GAPPY.iloc[2::7, 2] = GAPPY.iloc[4::11, 3] = np.nan
LOSS = np.array([[0, 2, 1], [1, 0, 3], [1, 0.7, 0]])


def plain(engine):
    return rc.tree("Species ~ .", IRIS, engine=engine)


def passed(engine):
    return rc.tree("Species ~ .", GAPPY, na_action="pass", engine=engine)


def seats(engine):
    rc.set_seed(2)
    return rc.tree(
        "High ~ . - Sales", CARSEATS, subset=rc.sample(CARSEATS.index, 200), engine=engine
    )


def homes(engine):
    rc.set_seed(1)
    return rc.tree("medv ~ .", BOSTON, subset=rc.sample(BOSTON.index, 253), engine=engine)


def call(formula, data, **options):
    return lambda engine: rc.tree(formula, data, engine=engine, **options)


FITS = {
    "plain": plain,
    "passed": passed,
    "seats": seats,
    "homes": homes,
    "tips": call("tip ~ .", TIPS, mindev=0.004, mincut=8),
    "factors": call("sex ~ day + time", TIPS, mindev=0.001),
    "ordered": call("ShelveLoc ~ ordered(US) + factor(Education) + log(Price)", CARSEATS),
    "lone": call("Species ~ .", IRIS, mindev=0.9),
    "gini": call("Species ~ .", IRIS, split="gini", r_defects="keep"),
    "weighted": call("tip ~ total_bill + day", TIPS, weights="size", r_defects="keep"),
    "no_response": call("Petal.Width ~ .", GAPPY, na_action="pass", r_defects="keep"),
    "best": lambda engine: seats(engine).prune(best=9, method="misclass"),
    "at_k": lambda engine: homes(engine).prune(k=900),
    "snipped": lambda engine: passed(engine).snip(12),
}


def assert_sequence(found, expected):
    assert (found.size.tolist(), found.method) == (expected["size"], expected["method"])
    assert_close(found.dev, expected["dev"])
    assert_close(found.k, expected["k"])
    if "next_uniform" in expected:
        assert rc.runif(1)[0] == expected["next_uniform"]


def assert_summary(fit, expected):
    """Equal but for the call, which R may spread over several lines."""
    lines = fit.summary().split("\n")
    assert lines[:2] + lines[3:] == expected[:2] + expected[3 - len(lines) :]
    assert expected[2 - len(lines)].endswith(")")


def assert_fit(fit, expected):
    frame = fit.frame
    assert frame.index.tolist() == expected["node"]
    assert frame["var"].tolist() == expected["var"]
    assert frame["splits.cutleft"].tolist() == expected["cutleft"]
    for name in ("n", "dev", "yval"):
        assert frame[name].tolist() == expected[name]
    assert frame.filter(like="yprob").to_numpy().tolist() == (
        expected["yprob"] or [[]] * len(frame)
    )
    assert fit.where.tolist() == expected["where"]
    assert str(fit).split("\n") == expected["printed"]
    assert_summary(fit, expected["summary"])


@pytest.mark.parametrize("case", FITS)
def test_frame_print_and_summary(engine, case):
    assert_fit(FITS[case](engine), R["fits"][case])


@pytest.mark.parametrize("setting", ["never", "always"])
def test_kernels_give_the_same_compiled_or_not(setting, monkeypatch):
    monkeypatch.setenv("PYRCLASS_JIT", setting)
    for case in ("passed", "tips", "ordered", "gini", "no_response", "best"):
        assert_fit(FITS[case]("native"), R["fits"][case])
    assert_close(passed("native").predict(GAPPY, "prob", split=True), R["predicted"]["split"])
    rc.set_seed(1)
    assert_sequence(rc.cv_tree(plain("native")), R["cv"]["deviance"])


def test_the_carseats_run(engine):
    fit = seats(engine)
    test = CARSEATS.drop(fit.where.index)
    predicted = fit.predict(test)
    assert predicted.tolist() == R["seats_run"]["class"]
    assert rc.runif(1)[0] == R["seats_run"]["next_uniform"]
    assert pd.crosstab(predicted, test["High"]).to_numpy().tolist() == [[104, 33], [13, 50]]
    rc.set_seed(7)
    assert_sequence(rc.cv_tree(fit, "misclass"), R["seats_cv"])
    predicted = fit.prune(best=9, method="misclass").predict(test)
    assert pd.crosstab(predicted, test["High"]).to_numpy().tolist() == [[97, 25], [20, 58]]
    assert str(fit.prune()).split("\n") == R["sequence_printed"]


def test_the_boston_run(engine):
    fit = homes(engine)
    assert_sequence(rc.cv_tree(fit), R["homes_cv"])
    test = BOSTON.drop(fit.where.index)
    assert round(((fit.predict(test) - test["medv"]) ** 2).mean(), 5) == 35.28688


@pytest.mark.parametrize(
    ("case", "options"),
    [
        ("deviance", {}),
        ("misclass", {"method": "misclass"}),
        ("loss", {"method": "misclass", "loss": LOSS}),
        ("k", {"k": [0, 5, 50]}),
        ("newdata", {"newdata": IRIS[::2], "nwts": range(1, 76), "eps": 0.01}),
    ],
)
def test_pruning_sequences(engine, case, options):
    assert_sequence(passed(engine).prune(**options), R["sequences"][case])


@pytest.mark.parametrize(
    ("case", "options"),
    [
        ("deviance", {}),
        ("misclass", {"method": "misclass"}),
        ("loss", {"method": "misclass", "K": 4, "loss": LOSS}),
        ("rand", {"rand": ["c", "b", "a"] * 50}),
        ("rand", {"rand": pd.Series([3, 2, 1] * 50, IRIS.index).sort_values()}),
        ("k", {"k": [1, 10, 100]}),
    ],
)
def test_cross_validation(engine, case, options, recwarn):
    rc.set_seed(1)
    assert_sequence(rc.cv_tree(plain(engine), **options), R["cv"][case])
    assert not recwarn


def test_rows_with_gaps_stop_or_go_down_both_branches(engine):
    fit, expected = passed(engine), R["predicted"]
    assert_close(fit.predict(GAPPY, type="prob"), expected["prob"])
    assert_close(fit.predict(type="vector"), expected["prob"])
    assert_close(fit.predict(GAPPY, type="prob", split=True), expected["split"])
    assert fit.predict(GAPPY, type="where").tolist() == expected["where"]
    rc.set_seed(1)
    assert fit.predict(GAPPY).tolist() == expected["class"]
    assert rc.runif(1)[0] == expected["next_uniform"]
    assert_close(fit.predict(GAPPY[:2], type="prob"), expected["prob"][:2])


def test_a_tree_counted_on_other_rows(engine):
    frame = passed(engine).predict(IRIS[:120], type="tree").frame
    assert frame["n"].tolist() == R["predicted"]["recounted"]["n"]
    assert_close(frame["dev"], R["predicted"]["recounted"]["dev"])


def test_misclassification_and_residuals(engine):
    fit = passed(engine)
    assert fit.misclass() == R["misclass"]
    assert fit.misclass(detail=True).tolist() == R["misclass_detail"]
    for type, expected in R["residuals"].items():
        assert_close(fit.residuals(type), expected)


def test_cv_tree_keeps_the_settings_and_weights_that_r_forgets(engine):
    options = {"weights": np.full(506, 2), "mindev": 0.002, "minsize": 30}
    fit = rc.tree("medv ~ .", BOSTON, engine=engine, **options)
    rc.set_seed(3)
    assert_sequence(rc.cv_tree(fit, K=5, r_defects="keep"), R["forgetful"])
    with pytest.warns(rc.RDefectWarning, match="default settings.*held-out row") as caught:
        cv = rc.cv_tree(fit, K=5, seed=3)
    assert len(caught) == 1
    costs, sizes = np.array(R["corrected"]), np.bincount(rc.sample(range(5), 506, True, seed=3))
    assert_close(cv.dev, costs.sum(axis=1))
    spread = [np.cov(fold_costs / sizes, fweights=sizes, ddof=0) for fold_costs in costs]
    assert_close(cv.se, 506 * np.sqrt(np.array(spread) / 4))


def test_levels_beyond_z_are_refused_or_stop_as_in_r(engine):
    numbers = np.tile(np.arange(1, 31), 6)
    data = pd.DataFrame({"f": pd.Categorical(numbers), "y": numbers % 2})
    with pytest.raises(rc.DataError, match=r"levels 27 to 32.*rpart.*'f'"):
        rc.tree("y ~ f", data, engine=engine)
    fit = rc.tree("y ~ f", data, r_defects="keep", engine=engine)
    assert fit.predict(data).tolist() == R["unrouted"]
    assert rc.tree("y ~ f", data[numbers < 27], engine=engine).size == 2


def test_cuts_that_need_more_than_six_digits_are_refused_or_rounded_as_in_r(engine):
    data = pd.DataFrame({"a": [0, 1] * 10, "x": range(1000001, 1000021), "y": [0] * 10 + [1] * 10})
    with pytest.raises(rc.DataError, match=r"six digits.*5.0%.*'x'.*such as 1000010.5"):
        rc.tree("y ~ .", data, engine=engine)
    fit = rc.tree("y ~ .", data, r_defects="keep", engine=engine)
    assert fit.predict(data).tolist() == R["coarse"]
    assert (
        rc.tree("y ~ I(x - 1000010)", data, engine=engine).predict(data).tolist()
        == data["y"].tolist()
    )


@pytest.mark.parametrize(
    ("formula", "options", "cause"),
    [
        ("Species ~ Sepal.Width", {"split": "gini"}, "Gini.*rpart"),
        ("Species ~ .", {"weights": "Sepal.Width"}, "unequal.*rpart"),
        ("Petal.Width ~ .", {"na_action": "pass"}, "without a response"),
    ],
)
def test_mis_scored_fits_are_refused(engine, formula, options, cause):
    with pytest.raises(rc.DataError, match=cause):
        rc.tree(formula, GAPPY, engine=engine, **options)


@pytest.mark.parametrize("name", ["shelves", "sales", "bare"])
def test_trees_saved_by_r(name):
    fit, expected = rc.read_rds(REFERENCE / "rds" / f"tree_{name}.rds"), reference("rds_tree")[name]
    assert_close(fit.predict(CARSEATS[:40], type="vector"), expected["vector"])
    assert str(fit).split("\n") == expected["printed"]
    assert fit.plot().texts


def test_a_tree_saved_by_r_prunes_and_summarises_without_its_data(monkeypatch):
    def read(name):
        return rc.read_rds(REFERENCE / "rds" / f"tree_{name}.rds")

    assert_sequence(read("shelves").prune(method="misclass"), reference("rds_tree")["sequence"])
    assert_summary(read("sales"), reference("rds_tree")["summary"])
    with pytest.raises(rc.ArgumentError, match="needs the training rows"):
        rc.cv_tree(read("sales"))
    with pytest.raises(rc.ArgumentError, match="needs the response"):
        read("bare").summary()
    with pytest.raises(rc.FileError, match="levels 27 to 32"):
        read("wide")
    monkeypatch.setenv("PYRCLASS_R_DEFECTS", "keep")
    assert read("wide").size == 2
