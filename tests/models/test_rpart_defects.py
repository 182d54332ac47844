import numpy as np
import pandas as pd
import pytest

import pyrclass as rc
from tests.support.checks import assert_close
from tests.support.generate import generated
from tests.support.plain_r import reference

pytestmark = pytest.mark.filterwarnings("error::pyrclass.RDefectWarning")

KYPHOSIS, CARSEATS = rc.datasets.load("kyphosis"), rc.datasets.load("carseats")


def corrected(reason, call):
    with pytest.warns(rc.RDefectWarning, match=reason) as caught:
        result = call()
    assert len(caught) == 1
    return result


def test_xerror_uses_the_loss_the_right_way_round(engine):
    def fit(**options):
        loss = [[0, 1], [3, 0]]
        return rc.rpart("Kyphosis ~ .", KYPHOSIS, loss=loss, engine=engine, seed=1, **options)

    # Every fold's root predicts "absent", so the 17 others cost 3 each, or 1 each in R.
    right, as_r = corrected("transposes", fit), fit(r_defects="keep")
    assert_close(right.cptable["xerror"][1], 1)
    assert_close(as_r.cptable["xerror"][1], 1 / 3)
    assert str(right) == str(as_r)
    assert right.prune(cp=0.1).cptable["xerror"][1] == right.cptable["xerror"][1]


def test_a_row_that_stops_is_charged_its_own_error(engine):
    data = generated(1, 200, classes=0, missing=0.2).dropna(thresh=2)
    folds = np.arange(len(data)) % 4
    options = {"usesurrogate": 0, "maxdepth": 1, "engine": engine}

    def fit(**more):
        return rc.rpart("y ~ .", data, xval=folds, **options, **more)

    squares = 0
    for fold in range(4):
        stump = rc.rpart("y ~ .", data[folds != fold], xval=0, **options)
        squares += ((stump.predict(data[folds == fold]) - data["y"][folds == fold]) ** 2).sum()
    expected = squares / ((data["y"] - data["y"].mean()) ** 2).sum()
    assert_close(corrected("earlier row's error", fit).cptable["xerror"][2], expected)
    assert abs(fit(r_defects="keep").cptable["xerror"][2] - expected) > 1e-3


def test_no_warning_where_no_row_stops(engine):
    fit = rc.rpart("Sales ~ .", CARSEATS, usesurrogate=0, maxdepth=1, engine=engine, seed=1)
    usual = rc.rpart("Sales ~ .", CARSEATS, maxdepth=1, engine=engine, seed=1)
    assert fit.cptable.equals(usual.cptable)


def test_a_regression_with_minbucket_0_is_split(engine):
    def nodes(**options):
        fit = rc.rpart("Sales ~ .", CARSEATS, minsplit=20, minbucket=0, xval=0, **options)
        return len(fit.frame)

    right = corrected("minbucket is 0", lambda: nodes(engine=engine))
    assert [nodes(engine=engine, r_defects="keep"), right] == reference("rpart")["minbucket"]


def test_xpred_keeps_the_costs(engine):
    def fit(formula, **options):
        return rc.rpart(formula, KYPHOSIS, maxdepth=1, cp=0, xval=0, engine=engine, **options)

    asked = {"cp": [0.001], "seed": 1}
    costly = fit("Start ~ Age + Number", cost={"Age": 1, "Number": 1e6})
    right = corrected("costs", lambda: costly.xpred(**asked))
    assert_close(right, fit("Start ~ Age").xpred(**asked))
    assert_close(
        costly.xpred(r_defects="keep", **asked), fit("Start ~ Age + Number").xpred(**asked)
    )


def test_residuals_of_rates_are_finite(engine):
    data = pd.DataFrame({"x": np.arange(40.0), "y": [0, 2] * 10 + [6, 12] * 10})
    fit = rc.rpart("y ~ x", data, method="poisson", shrink=0, maxdepth=1, engine=engine)
    pearson = corrected("by 0", lambda: fit.residuals("pearson"))
    assert_close(pearson.iloc[[0, 1, 20, 21]], [-1, 1, -1, 1])
    deviance = corrected("by 0", lambda: fit.residuals("deviance"))
    assert_close((deviance**2).sum(), fit.frame["dev"].iloc[1:].sum())
    assert np.isinf(fit.residuals("pearson", r_defects="keep")).all()
