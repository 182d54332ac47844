"""Each awkward frame gives the same answer in both engines, or the same clear error."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

import pyrclass as rc
from pyrclass.models import MODELS
from tests.support.checks import assert_engines_agree
from tests.support.generate import generated
from tests.support.models import EACH, QUICK, fit_model

pytestmark = pytest.mark.filterwarnings("ignore::pyrclass.PyrclassWarning")

BASE = generated(8, 90, numeric=2, factors=1, levels=3)
ROW = BASE.index
LARGEST = BASE.assign(x1=1e308 * (1.2 + 0.3 * BASE["y"].cat.codes + ROW / 1000))


def changed(**columns):
    return BASE.assign(**columns)


def with_unused(column):
    return BASE[column].cat.set_categories(["unused", *BASE[column].cat.categories])


def with_many_dtypes():
    draws = pd.DataFrame(np.random.default_rng(2).integers(3, size=(len(BASE), 8)))
    days = pd.to_datetime(draws[0], unit="D")
    return changed(
        x1=BASE["x1"].astype("Float32"),
        x2=pd.arrays.SparseArray(BASE["x2"]),
        f1=BASE["f1"].astype("string"),
        zoned=days.dt.tz_localize("Europe/Paris"),
        period=pd.to_datetime(draws[1], unit="D").dt.to_period("D"),
        date=pd.to_datetime(draws[2], unit="D").dt.date,
        duration=pd.to_timedelta(draws[3], "min"),
        interval=pd.cut(draws[4], 2),
        decimal=draws[5].map(Decimal),
        unsigned=draws[6].astype("uint8"),
        flag=(draws[7] > 0).astype(object),
    )


FRAMES = {
    "no rows": BASE.head(0),
    "one row": BASE.head(1),
    "two rows": BASE.groupby("y", observed=True).head(1),
    "one class": BASE[BASE["y"] == "c0"],
    "one level of y": changed(y="a"),
    "one row of a class": pd.concat([BASE[BASE["y"] == "c0"], BASE[BASE["y"] == "c1"].head(1)]),
    "unused class": changed(y=with_unused("y")),
    "unused level": changed(f1=with_unused("f1")),
    "one level": changed(f1="a"),
    "missing response": changed(y=BASE["y"].where(ROW % 9 > 0)),
    "no response": changed(y=BASE["y"].where(ROW < 0)),
    "some missing": changed(x1=BASE["x1"].where(ROW % 7 > 0), f1=BASE["f1"].where(ROW % 11 > 0)),
    "all missing": changed(x2=np.nan),
    "constant": changed(x2=1.0),
    "all constant": changed(x1=1.0, x2=2.0).drop(columns="f1"),
    "copy": changed(x2=BASE["x1"]),
    "infinite": changed(x1=BASE["x1"].where(ROW != 3, np.inf).where(ROW != 4, -np.inf)),
    "huge": changed(x1=BASE["x1"] * 1e200),
    "largest": LARGEST,
    "large": changed(x1=BASE["x1"] * 1e12),
    "tiny": changed(x1=BASE["x1"] * 1e-200),
    "text": changed(f1=BASE["f1"].astype(str), y=BASE["y"].astype(object)),
    "booleans": changed(x2=pd.array(BASE["x2"] > 0, "boolean"), y=BASE["y"] == "c0"),
    "numeric classes": changed(y=BASE["y"].cat.codes),
    "other dtypes": changed(
        x1=BASE["x1"].astype("float32"), x2=(9 * BASE["x2"]).round().astype("Int8")
    ),
    "many dtypes": with_many_dtypes(),
    "dates": changed(x2=pd.Timestamp("2020-01-01") + pd.to_timedelta(ROW * 37 % 90, "D")),
    "identifier": changed(f1=[f"id{number}" for number in ROW]),
    "duplicate names": BASE.set_axis(["x1", "x1", "f1", "y"], axis=1),
    "number names": BASE.set_axis([0, 1.5, ("a", 1), "y"], axis=1),
    "duplicate index": BASE.set_axis(ROW % 2),
    "multi-level index": BASE.set_axis(pd.MultiIndex.from_arrays([ROW % 2, ROW // 2])),
}
NEW_ROWS = {
    "unseen level": changed(f1=BASE["f1"].astype(object).where(ROW != 0, "new")),
    "all missing": changed(x1=None, f1=None),
    "infinite": FRAMES["infinite"],
    "huge": FRAMES["huge"],
    "text for numbers": changed(x1="a"),
}
BOTH = [name for name, model in MODELS.items() if len(model.engines) == 2]


def refusal(name, engine, data, new):
    """The error's message, or None after checking that the answer is well formed."""
    try:
        fit = fit_model(name, engine, data)
        assert fit.predict(new, seed=1).index.equals(new.index)
    except rc.PyrclassError as error:
        assert not isinstance(error, rc.RError), "R's own message does not name the cause"
        return str(error)
    assert str(fit) and len(fit.glance()) == 1 and fit.tidy() is not None
    fit.record.check(fit.design)
    return None


def problems():
    yield from (pytest.param(data, data, id=label) for label, data in FRAMES.items())
    yield from (pytest.param(BASE, new, id=f"new: {label}") for label, new in NEW_ROWS.items())


@pytest.mark.parametrize(("data", "new"), list(problems()))
@pytest.mark.parametrize(("name", "engine"), EACH)
def test_an_answer_or_a_clear_error(name, engine, data, new):
    message = refusal(name, engine, data, new)
    assert message or (len(data) and data.columns.is_unique and data["y"].notna().any())


@pytest.mark.live_r
@pytest.mark.parametrize(("data", "new"), list(problems()))
@pytest.mark.parametrize("name", BOTH)
def test_the_engines_agree(name, data, new):
    message = refusal(name, "native", data, new)
    assert refusal(name, "r", data, new) == message
    if message is None:
        assert_engines_agree(name, "y ~ .", data, newdata=new, **QUICK.get(name, {}))


@pytest.mark.parametrize(("name", "engine"), EACH)
def test_the_largest_numbers_separate_the_classes_or_are_refused(name, engine):
    message = refusal(name, engine, LARGEST, LARGEST)
    if message is None:
        assert (fit_model(name, engine, LARGEST).predict(LARGEST) == LARGEST["y"]).all()
    else:
        assert "'x1'" in message


@pytest.mark.parametrize(("name", "engine"), EACH)
def test_ten_thousand_columns(name, engine):
    values = np.random.default_rng(1).normal(size=(60, 10_000))
    data = pd.DataFrame(values).assign(y=np.where(values[:, 0] > 0, "a", "b"))
    message = refusal(name, engine, data, data)
    assert message is None or "10" in message
