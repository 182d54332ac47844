import pandas as pd
import pytest

import pyrclass as rc
from tests.support.checks import assert_close
from tests.support.generate import generated
from tests.support.plain_r import reference

R = reference("bagging")
IRIS, PAINTERS = rc.datasets.load("iris"), rc.datasets.load("painters")
CASES = {"classes": ("School ~ .", PAINTERS), "numbers": ("Sepal.Width ~ .", IRIS)}


def without_call(lines):
    start = next(i for i, line in enumerate(lines) if line.startswith("Call:"))
    return lines[:start] + lines[lines.index("", start) :]


def assert_equals_r(case, engine):
    (formula, data), expected = CASES[case], R[case]
    rc.set_seed(1)
    fit = rc.bagging(formula, data, nbagg=12, coob=True, engine=engine)
    for aggregation, predicted in expected["predictions"].items():
        for name, rows in (("new", data), ("out_of_bag", None)):
            ours = fit.predict(rows, aggregation=aggregation)
            if case == "classes":
                assert ours.tolist() == predicted[name]
            else:
                assert_close(ours, predicted[name])
        if case == "classes":
            assert_close(fit.predict(data, "prob", aggregation=aggregation), predicted["prob"])
    assert rc.runif(1)[0] == expected["next_uniform"]
    assert_close(fit.err, expected["err"])
    assert fit.bindx[3].tolist() == expected["bindx"]
    assert str(fit.btree(3)).split("\n") == expected["tree"]
    assert without_call(str(fit).split("\n")) == without_call(expected["printed"])


@pytest.mark.parametrize("case", CASES)
def test_trees_predictions_error_and_stream(engine, case):
    assert_equals_r(case, engine)


def test_uncompiled_kernels_give_the_same(monkeypatch):
    monkeypatch.setenv("PYRCLASS_JIT", "never")
    assert_equals_r("classes", "native")


def test_one_tree_is_rpart_on_all_rows(engine):
    fit = rc.bagging("Sepal.Width ~ .", IRIS, nbagg=1, engine=engine)
    assert_close(fit.predict(IRIS), rc.rpart("Sepal.Width ~ .", IRIS, engine="native").predict())
    assert str(fit).startswith("\nRegression tree \n")


def test_a_boolean_response_gives_classes(engine):
    data = IRIS.assign(Species=IRIS["Species"] == "setosa")
    fit = rc.bagging("Species ~ .", data, nbagg=3, engine=engine)
    assert fit.predict(data).tolist() == data["Species"].tolist()


def test_a_regression_with_minbucket_0_is_split(engine):
    with pytest.warns(rc.RDefectWarning, match="minbucket is 0"):
        fit = rc.bagging("Sepal.Width ~ .", IRIS, nbagg=2, minsplit=1, engine=engine)
    assert len(fit.btree(1).frame) > 1


def test_out_of_bag_results_need_ten_trees(engine):
    with pytest.raises(rc.ArgumentError, match="at least 10 trees"):
        rc.bagging("Species ~ .", IRIS, nbagg=9, coob=True, engine=engine)


def test_a_sample_of_the_first_class_alone_is_refused(engine):
    data = pd.DataFrame({"x": range(20), "y": ["common"] * 19 + ["rare"]})
    with pytest.raises(rc.DataError, match="holds only the class 'common'"):
        rc.bagging("y ~ x", data, engine=engine)
    with pytest.raises(rc.ArgumentError, match="ns must be at least 2"):
        rc.bagging("y ~ x", data, ns=1, engine=engine)
    reordered = data.assign(y=pd.Categorical(data["y"], ["rare", "common"]))
    assert rc.bagging("y ~ x", reordered, engine=engine).predict(data)[0] == "common"


def test_thread_count_changes_nothing(monkeypatch):
    data, shares = generated(1, 9000, classes=3), []
    for threads in ("1", "3"):
        monkeypatch.setenv("PYRCLASS_THREADS", threads)
        fit = rc.bagging("y ~ .", data, nbagg=4, engine="native", seed=1)
        shares.append(fit.predict(data, "prob", aggregation="average"))
    assert shares[0].equals(shares[1])


def test_the_plot_shows_the_importance():
    fit = rc.bagging("Species ~ .", IRIS, nbagg=2, engine="native")
    both = (fit.btree(1).variable_importance + fit.btree(2).variable_importance) / 2
    assert_close([bar.get_width() for bar in fit.plot().patches], both.sort_values())
