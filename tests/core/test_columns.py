import datetime
import decimal

import numpy as np
import pandas as pd
import pytest

import pyrclass as rc
from pyrclass.core.new_frame import new_frame
from pyrclass.core.training_frame import model_frame

pa = pytest.importorskip("pyarrow")
nan = np.nan
DAYS = pd.to_datetime(["1970-01-03", None, "1970-01-02"])

NUMBERS = {
    "Int64": (pd.array([2**40, None, -(2**31)], "Int64"), [2**40, nan, -(2**31)]),
    "uint64": (np.array([2**63, 0, 1], np.uint64), [2**63, 0, 1]),
    "float16": (np.array([0.5, nan, 1], np.float16), [0.5, nan, 1]),
    "boolean": (pd.array([True, None, False]), [1, nan, 0]),
    "object bool": (np.array([True, None, False], object), [1, nan, 0]),
    "arrow int": (pd.array([1, None, 3], "int64[pyarrow]"), [1, nan, 3]),
    "arrow bool": (pd.array([True, None, False], "bool[pyarrow]"), [1, nan, 0]),
    "sparse": (pd.arrays.SparseArray([1.0, nan, 0]), [1, nan, 0]),
    "decimal": ([decimal.Decimal("1.5"), None, decimal.Decimal(2)], [1.5, nan, 2]),
    "date": ([datetime.date(1970, 1, 3), None, datetime.date(1970, 1, 2)], [2, nan, 1]),
    "datetime": (DAYS, [172800, nan, 86400]),
    "zoned": (DAYS.tz_localize("Etc/GMT-1"), [169200, nan, 82800]),
    "period": (DAYS.to_period("D"), [172800, nan, 86400]),
    "timedelta": (pd.to_timedelta([1, None, 2], "min"), [60, nan, 120]),
}
FACTORS = {
    "object": (pd.array(["b", None, "A"], object), ("A", "b")),
    "string": (pd.array(["b", None, "A"], "string"), ("A", "b")),
    "arrow string": (pd.array(["b", None, "A"], pd.ArrowDtype(pa.string())), ("A", "b")),
    "integers": (pd.Categorical([20, None, 10]), ("10", "20")),
    "booleans": (pd.Categorical([True, None, False]), ("FALSE", "TRUE")),
    "intervals": (pd.cut([2, nan, 1], [0, 1, 2]), ("(0, 1]", "(1, 2]")),
    "dictionary": (
        pd.arrays.ArrowExtensionArray(pa.DictionaryArray.from_arrays([1, None, 0], ["z", "a"])),
        ("z", "a"),
    ),
}


def read(values):
    data = pd.DataFrame({"y": [1, 2, 3], "x": values})
    frame = model_frame("y ~ x", data, na_action="pass")
    np.testing.assert_array_equal(new_frame(frame.design, data).columns, frame.columns)
    return frame


@pytest.mark.parametrize("dtype", NUMBERS)
def test_numbers_of_every_dtype(dtype):
    values, expected = NUMBERS[dtype]
    np.testing.assert_array_equal(read(values).columns[0], np.array(expected, float))


@pytest.mark.parametrize("dtype", FACTORS)
def test_factors_of_every_dtype(dtype):
    values, levels = FACTORS[dtype]
    frame = read(values)
    assert frame.design.variables[0].levels == levels
    np.testing.assert_array_equal(frame.columns[0], [2, nan, 1])


@pytest.mark.parametrize("values", [[1, "a", 2], [1j, 2j, 3j], [[1], [2], [3]]])
def test_other_columns_are_refused_by_name(values):
    with pytest.raises(rc.DataError, match="'x' holds values of type"):
        read(values)


def test_new_levels_are_matched_by_label_and_unseen_ones_named():
    design = read(pd.Categorical(["a", "b", "c"])).design
    reordered = pd.DataFrame({"x": pd.Categorical(["c", "a"], ["c", "unused", "a"])})
    assert new_frame(design, reordered).columns.tolist() == [[3, 1]]
    with pytest.raises(rc.DataError, match="'x' has the new levels 'd'"):
        new_frame(design, pd.DataFrame({"x": ["d"]}))


def test_a_changed_type_is_refused():
    with pytest.raises(rc.DataError, match="'x' held numbers"):
        new_frame(read([1, 2, 3]).design, pd.DataFrame({"x": ["1"]}))


@pytest.mark.parametrize("subset", ["x > 1", [False, True, True], ["b", "c"]])
def test_subsets(subset):
    data = pd.DataFrame({"y": [1, 2, 3], "x": [1, 2, 3]}, list("abc"))
    assert model_frame("y ~ x", data, subset=subset).index.tolist() == ["b", "c"]


def test_weights_are_matched_by_label():
    data = pd.DataFrame({"y": [1, 2, 3], "x": [1, 2, 3]}, list("abc"))
    weights = pd.Series([3, 2, 1], list("cba"))
    assert model_frame("y ~ x", data, weights=weights).weights.tolist() == [1, 2, 3]
    with pytest.raises(rc.ArgumentError, match="index of weights"):
        model_frame("y ~ x", data, weights=weights.reset_index(drop=True))


@pytest.mark.parametrize("rows", [3, 60_000])
def test_neighbouring_numbers_are_read_alike_in_small_and_large_frames(rows):
    values = np.random.default_rng(1).integers(9, size=(rows, 10))
    data = pd.DataFrame(values).astype({0: float, 1: "float32", 2: "uint8", 5: "Int64"})
    frame = model_frame("`9` ~ .", data)
    np.testing.assert_array_equal(frame.columns, values[:, :9].T)
    for new in (data, data.iloc[:, ::-1]):
        np.testing.assert_array_equal(new_frame(frame.design, new).columns, values[:, :9].T)
