"""read_csv types a clean file as R does."""

import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pyrclass as rc
from pyrclass.io.csv.kernels import OTHER
from pyrclass.io.csv.numerals import parse_texts
from tests.support.checks import outside_file
from tests.support.plain_r import reference, run_r

R_CALLS = {
    "titanic.csv": ("", {}),
    "spam.csv": ("", {}),
    "olive.csv": ("row.names = 1", {}),
    "play-tennis.csv": ("", {}),
    "vertebrate.csv": ("", {}),
    "as-saved/raisin.csv": ("sep = ';', dec = ',', fileEncoding = 'UTF-8-BOM'", {}),
    "as-saved/winequality-red.csv": ("sep = ';'", {}),
    "as-saved/penguins_raw.csv": ("", {}),
    "as-saved/flea.csv": ("row.names = 1", {}),
    "as-saved/temperatures-europe.csv": ("sep = ';', row.names = 1, fileEncoding = 'latin1'", {}),
    "as-saved/soybean.csv": ("strip.white = TRUE, na.strings = '?'", {"na_strings": "?"}),
    "as-saved/algerian-forest-fires.csv": (
        "skip = 1, nrows = 122, strip.white = TRUE",
        {"nrows": 122},
    ),
    "as-saved/horse-colic.csv": (
        "header = FALSE, na.strings = '?'",
        {"header": False, "na_strings": "?"},
    ),
}


def assert_as_in_r(column, expected):
    values = np.array(expected["values"], float)
    has_gaps = np.isnan(values).any()
    dtypes = {"integer": "float64" if has_gaps else "int64", "numeric": "float64"}
    dtypes |= {"logical": "boolean" if has_gaps else "bool", "factor": "category"}
    assert column.dtype == dtypes[expected["class"]]
    if expected["class"] == "factor":
        assert [f":{level}" for level in column.cat.categories] == expected["levels"]
        column = (column.cat.codes + 1).replace(0, np.nan)
    np.testing.assert_array_equal(column.to_numpy(float, na_value=np.nan), values)


@pytest.mark.parametrize("cells", reference("csv")["columns"])
def test_a_column_has_rs_type_values_and_levels(cells, tmp_path):
    expected = reference("csv")["columns"][cells]
    (tmp_path / "d.csv").write_text(expected["text"])
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", rc.PyrclassWarning)
        assert_as_in_r(rc.read_csv(tmp_path / "d.csv")["x"], expected)


@pytest.mark.skipif(np.finfo(np.longdouble).nmant != 63, reason="R rounds otherwise here too")
@pytest.mark.parametrize("jit", ["always", "never"])
def test_numbers_are_rounded_as_in_r(jit, tmp_path, monkeypatch):
    monkeypatch.setenv("PYRCLASS_JIT", jit)
    texts, values = reference("csv")["rounding"].values()
    assert len(texts) > 20 and all(float(a) != b for a, b in zip(texts, values, strict=True))
    (tmp_path / "d.csv").write_text("\n".join(["x", *texts]))
    assert rc.read_csv(tmp_path / "d.csv")["x"].tolist() == values


@given(st.lists(st.text("0123456789+-.eE ", max_size=25) | st.floats().map(repr), max_size=30))
def test_a_number_is_whatever_python_takes_for_one(texts):
    for text, value, kind in zip(texts, *parse_texts(texts, "."), strict=True):
        try:
            expected = float(text.strip() or "nan")
        except ValueError:
            assert kind == OTHER
        else:
            assert value == pytest.approx(expected, rel=1e-15, abs=0, nan_ok=True)


def test_types_are_decided_by_all_rows_not_the_first(tmp_path):
    rows = 300_000
    long = "0." + "0" * 40 + "5"
    lines = ["a,b,c,d", *["1,1,1,1"] * rows, f"2.5,Inf,{long},", "3,2,1,x"]
    (tmp_path / "d.csv").write_text("\n".join(lines))
    with pytest.raises(
        rc.FileError, match=f"'d' holds numbers, but also 'x', first in line {rows + 3}"
    ):
        rc.read_csv(tmp_path / "d.csv")
    frame = rc.read_csv(tmp_path / "d.csv", na_strings="x")
    assert frame.loc[rows + 1, :"c"].tolist() == [2.5, np.inf, 5e-41]
    assert frame["d"].count() == rows


def test_col_classes_and_na_strings(tmp_path):
    (tmp_path / "d.csv").write_text("zip,id,n,m,land\n01,007,1,-9,NA\n10,?,2,-9.0,?\n")
    classes = {"zip": "factor", "id": "character", "n": "numeric"}
    frame = rc.read_csv(tmp_path / "d.csv", col_classes=classes, na_strings=["?", "-9"])
    expected = {"zip": pd.Categorical(["01", "10"]), "id": ["007", None], "n": [1.0, 2.0]}
    expected |= {"m": [np.nan, -9.0], "land": pd.Categorical(["NA", None])}
    pd.testing.assert_frame_equal(frame, pd.DataFrame(expected, pd.RangeIndex(1, 3)))


@pytest.mark.live_r
def test_files_as_people_saved_them_give_rs_frames():
    calls = (
        f"describe(read.csv('{outside_file(name)}', stringsAsFactors = TRUE, check.names = FALSE, "
        f"{arguments}))"
        for name, (arguments, _) in R_CALLS.items()
    )
    frames = run_r(f"""
        column <- function(x) list(
          class = class(x), values = as.numeric(x), levels = I(sprintf(":%s", levels(x)))
        )
        describe <- function(d) list(rows = rownames(d), columns = lapply(d, column))
        list({", ".join(calls)})
    """)
    for (name, (_, options)), expected in zip(R_CALLS.items(), frames, strict=True):
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            frame = rc.read_csv(outside_file(name), **options)
        assert list(frame.columns) == list(expected["columns"])
        assert list(map(str, frame.index)) == expected["rows"]
        for label, column in frame.items():
            assert_as_in_r(column, expected["columns"][label])
