"""Every kind of row label and category comes back from a saved file as it was."""

import datetime
import decimal
import enum
import uuid

import numpy as np
import pandas as pd
import pytest

import pyrclass as rc

DAYS = pd.date_range("2024-03-29", periods=3)
INDEXES = {
    "range": pd.RangeIndex(10, 1, -3, name="row"),
    "int8": pd.Index([3, 1, 2], dtype="int8", name=("a", 1)),
    "uint64": pd.Index([2**63, 1, 2], dtype="uint64", name=0),
    "float": pd.Index([0.1, np.inf, -0.5]),
    "complex": pd.Index([1j, 2.5, 3]),
    "text": pd.Index(["é", "NA", ""]),
    "string": pd.Index(["a", "b", "c"], dtype="string"),
    "nullable": pd.Index([1, 2**62, 3], dtype="Int64"),
    "arrow": pd.Index([1.5, 2, 3], dtype="double[pyarrow]"),
    "arrow dates": pd.Index(DAYS.date, dtype="date32[pyarrow]"),
    "mixed": pd.Index(["a", 2**70, 2.5], dtype=object),
    "tuples": pd.Index([(1, "a"), (2, ("b", None)), ()], tupleize_cols=False),
    "dates": pd.Index(DAYS.date),
    "objects": pd.Index([decimal.Decimal("1.10"), uuid.UUID(int=5), b"\xff"]),
    "times": pd.Index([datetime.time(1, 2), datetime.datetime(1500, 1, 1), pd.Timedelta(1)]),
    "scalars": pd.Index([DAYS.tz_localize("Asia/Tokyo")[0], pd.Period("2024"), pd.Interval(0, 1)]),
    "days": DAYS,
    "seconds": DAYS[[2, 0, 1]].as_unit("s"),
    "zoned": DAYS.tz_localize("Europe/Berlin"),
    "offset": DAYS.tz_localize(datetime.timezone(datetime.timedelta(hours=-3.5))),
    "durations": pd.to_timedelta([1, 5, 2], unit="h"),
    "periods": pd.period_range("2024Q1", periods=3, freq="Q"),
    "intervals": pd.interval_range(0.0, 1.5, 3, closed="left"),
    "date intervals": pd.interval_range(DAYS[0], periods=3),
}
ONLY_FOR_ROWS = {
    "categorical": pd.CategoricalIndex(["b", None, "a"], ["b", "z", "a"], ordered=True),
    "multi": pd.MultiIndex.from_arrays([DAYS, ["a", None, "a"]], names=["day", None]),
    "gaps": pd.Index([None, pd.NA, np.nan], dtype=object),
    "text gaps": pd.Index(["a", None, "b"]),
    "time gaps": pd.DatetimeIndex(["2024-01-01", None, "2024-01-01"]),
    "booleans": pd.Index([True, None, False], dtype="boolean"),
}
ROWS = np.tile(np.arange(3), 4)


def reloaded(data, path):
    fit = rc.lda("y ~ x", data.assign(x=np.arange(len(data)) ** 1.5), engine="native")
    rc.save(fit, path / "fit.pyrclass")
    return fit, rc.load(path / "fit.pyrclass")


@pytest.mark.parametrize("kind", INDEXES | ONLY_FOR_ROWS)
def test_row_labels_survive(kind, tmp_path):
    index = (INDEXES | ONLY_FOR_ROWS)[kind]
    _, loaded = reloaded(pd.DataFrame({"y": ["a", "a", "b"]}, index), tmp_path)
    pd.testing.assert_index_equal(loaded.predict().index, index, exact=True)
    assert getattr(loaded.training.index, "freq", None) == getattr(index, "freq", None)


@pytest.mark.parametrize("kind", INDEXES)
def test_categories_survive(kind, tmp_path):
    classes = pd.Categorical.from_codes(ROWS, INDEXES[kind], ordered=True)
    fit, loaded = reloaded(pd.DataFrame({"y": classes}), tmp_path)
    pd.testing.assert_index_equal(loaded.levels, fit.levels, exact=True)
    pd.testing.assert_series_equal(loaded.predict(seed=1), fit.predict(seed=1))


def test_a_label_of_the_users_own_class_is_refused_and_leaves_no_file(tmp_path):
    colours = list(enum.Enum("Colour", "red green blue"))
    with pytest.raises(rc.DataError, match="is a Colour, which cannot be saved"):
        reloaded(pd.DataFrame({"y": ["a", "a", "b"]}, colours), tmp_path)
    assert not list(tmp_path.iterdir())
