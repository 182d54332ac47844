import datetime
import gzip
import struct

import numpy as np
import pandas as pd
import pytest

import pyrclass as rc
from tests.support.checks import assert_close
from tests.support.plain_r import REFERENCE, reference, run_r

HEADER = b"X\n" + struct.pack(">3i", 2, 0, 0)


def stored(name):
    return rc.read_rds(REFERENCE / "rds" / f"{name}.rds")


def words(*numbers):
    return struct.pack(f">{len(numbers)}i", *numbers)


@pytest.mark.parametrize("name", ["lda", "lda_removed", "lda_computed"])
def test_an_lda_predicts_and_prints_as_in_r(name):
    fit, rows, expected = stored(name), stored("lda_rows"), reference("rds_lda")[name]
    assert_close(fit.predict(rows, type="prob"), expected["posterior"])
    assert [str(label).upper() for label in fit.predict(rows)] == [
        label.upper() for label in expected["class"]
    ]
    assert str(fit).partition("Prior")[2] == "\n".join(expected["printed"]).partition("Prior")[
        2
    ].rstrip("\n")


def test_the_call_is_rs_and_the_fit_can_be_saved(tmp_path):
    fit, rows = stored("lda"), stored("lda_rows")
    assert fit.call.endswith("Rich, data = carseats[-(1:20), ], prior = c(0.2, 0.3, 0.5))")
    rc.save(fit, tmp_path / "fit")
    assert_close(
        rc.load(tmp_path / "fit").predict(rows, "prob"), reference("rds_lda")["lda"]["posterior"]
    )


@pytest.mark.parametrize(
    ("name", "result"), [("inside", "plain"), ("do_call", "plain"), ("built", "built")]
)
def test_a_fit_that_a_program_made(name, result):
    expected = reference("rds_values")
    fit = stored(f"values_{name}")
    assert_close(fit.predict(pd.DataFrame(expected["rows"]), type="prob"), expected[result])


@pytest.mark.parametrize("form", ["gzip", "bzip2", "xz", "plain"])
def test_a_data_frame_keeps_its_types(form):
    frame = stored(f"values_{form}")
    times = pd.to_datetime(["2024-07-01 12:00", None, "2024-01-01 00:00"])
    expected = {
        "id": [1, 2, 3],
        "x": [0.1, np.nan, -np.inf],
        "n": [1, np.nan, 3],
        "flag": [True, False, True],
        "maybe": pd.array([True, None, False]),
        "text": ["naïve", None, "Köln"],
        "digits": ["1.5", "1e+05", None],
        "sorted": [1.0, 2.0, 3.0],
        "f": pd.Categorical(["b", None, "a"], ["b", "unused", "a"]),
        "o": pd.Categorical(["low", "high", "low"], ["low", "high"], ordered=True),
        "day": [datetime.date(2024, 2, 29), pd.NaT, datetime.date(1900, 1, 1)],
        "time": times.tz_localize("Europe/Berlin").as_unit(frame["time"].dt.unit),
        "lag": pd.to_timedelta(["1h", "90min", None]).as_unit(frame["lag"].dt.unit),
        "scaled": [-1.0, 0.0, 1.0],
    }
    pd.testing.assert_frame_equal(frame, pd.DataFrame(expected, ["r1", "r2", "r3"]))


def test_the_contrasts_of_a_removed_variable_do_not_matter():
    assert stored("values_removed").design.names == ["x"]


def test_row_numbers_are_rs():
    iris = rc.datasets.load("iris").rename_axis(None)
    pd.testing.assert_frame_equal(stored("values_rows"), iris.loc[[5, 3]])
    pd.testing.assert_frame_equal(stored("values_tibble"), iris.head(2))


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("list", "class 'list'"),
        ("gam", "class 'gam'"),
        ("matrix", "without a formula"),
        ("function", r"because of tanh\(\)"),
        ("poly", r"poly\(x, z, degree = 1\) cannot be computed"),
        ("date", "'day' is a date"),
        ("contrasts", "'g1' do not come from R's default contrasts"),
        ("glm_contrasts", "'g' was coded with contr.sum"),
        ("list_column", "Column 'b'"),
        ("ascii", "ascii = TRUE"),
        ("workspace", r"workspace from save\(\)"),
    ],
)
def test_what_cannot_be_read_is_refused_by_name(name, message):
    with pytest.raises(rc.FileError, match=rf"values_{name}\.rds.*{message}"):
        stored(f"values_{name}")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"a,b\n1,2\n", "not a file from R"),
        (HEADER + words(14, 5, 0), "ends too early"),
        (HEADER + words(14, -1, 2**20, 0), "expands to over"),
        (HEADER + words(14, 2**27), "expands to over"),
        (HEADER + words(16, 2**31 - 1), "expands to over"),
        (HEADER + words(19, 2**31 - 1), "more than 2,000,000 objects"),
        (HEADER + words(19, 1) * 5000, "lists are nested more than 200"),
        (HEADER + words(6) * 200_000, "nested more than 100,000"),
        (HEADER + words(99), "no objects of type 99"),
        (HEADER + words(254, 254), "more data follow"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_damaged_oversized_and_deep_files_are_refused(content, message, tmp_path):
    (tmp_path / "bad.rds").write_bytes(gzip.compress(content))
    with pytest.raises(rc.FileError, match=rf"bad\.rds.*{message}"):
        rc.read_rds(tmp_path / "bad.rds")


def test_a_cut_file_or_a_wrong_checksum_is_refused(tmp_path):
    data = (REFERENCE / "rds" / "lda.rds").read_bytes()
    for content in (b"", data[:100], data[:-1], data[:-8] + bytes(4) + data[-4:]):
        (tmp_path / "bad.rds").write_bytes(content)
        with pytest.raises(rc.FileError, match=r"bad\.rds"):
            rc.read_rds(tmp_path / "bad.rds")


@pytest.mark.live_r
def test_a_formula_of_more_terms_than_python_can_recurse(tmp_path):
    expected = run_r(f"""
        set.seed(1)
        d <- data.frame(y = gl(2, 10), matrix(rnorm(20 * 1500), 20))
        fit <- suppressWarnings(MASS::lda(y ~ ., d))
        saveRDS(fit, "{tmp_path}/fit.rds")
        saveRDS(d, "{tmp_path}/d.rds")
        predict(fit, d)$posterior
    """)
    fit, rows = (rc.read_rds(tmp_path / name) for name in ("fit.rds", "d.rds"))
    assert_close(fit.predict(rows, type="prob"), expected)
