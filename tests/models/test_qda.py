import pytest

import pyrclass as rc
from tests.support.checks import assert_close
from tests.support.plain_r import reference

R = reference("qda")
IRIS = rc.datasets.load("iris")


def test_fields_and_print(engine):
    fit = rc.qda("Species ~ .", IRIS, engine=engine)
    assert_close(fit.scaling.loc["versicolor"], R["scaling"])
    assert_close(fit.ldet, R["ldet"])
    assert str(fit).split("\n")[2:] == R["printed"][2:]


@pytest.mark.parametrize("method", ["plug-in", "predictive", "debiased"])
def test_predictions(engine, method):
    fit = rc.qda("Species ~ .", IRIS, engine=engine)
    rc.set_seed(1)
    assert fit.predict(method=method).tolist() == R[method]["class"]
    assert rc.runif(1)[0] == R[method]["next_uniform"]
    assert_close(fit.predict(type="prob", method=method), R[method]["posterior"])


def test_leave_one_out(engine):
    rc.set_seed(1)
    fit = rc.qda("Species ~ .", IRIS, prior=[0.2, 0.3, 0.5], cv=True, engine=engine)
    assert fit.class_.tolist() == R["left_out"]["class"]
    assert_close(fit.posterior, R["left_out"]["posterior"])
    assert rc.runif(1)[0] == R["left_out"]["next_uniform"]


def test_a_far_outlier_gets_the_posterior_of_a_refit(engine):
    data = IRIS.copy()
    data.loc[150, "Petal.Length"] = 60.0
    with pytest.warns(rc.RDefectWarning, match="outlier"):
        fit = rc.qda("Species ~ .", data, cv=True, engine=engine)
    without = rc.qda("Species ~ .", data.drop(150), prior=[1 / 3] * 3, engine=engine)
    assert_close(fit.posterior.tail(1), without.predict(data.tail(1), type="prob"))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (IRIS.head(104), "'virginica' has too few"),
        (IRIS.assign(z=IRIS.index.where(IRIS.index > 50, 0) + 0.1), "'setosa', 'z' is constant"),
        (IRIS.assign(z=3 * IRIS["Petal.Width"]), "'setosa', 'z' is a combination"),
    ],
)
def test_the_class_and_column_at_fault_are_named(engine, data, message):
    with pytest.raises(rc.DataError, match=message):
        rc.qda("Species ~ .", data, engine=engine)
