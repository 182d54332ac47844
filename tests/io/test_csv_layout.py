"""A file as people save it gives the clean file's frame, or an error that names the remedy."""

import csv
import io
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pyrclass as rc

CLEAN = "city,size,share,kind\nKöln,1200,0.25,a\nLyon,NA,-1.5,b\nGraz,35,12.125,\nBern,7,3,a\n"
FRAME = pd.DataFrame(
    {
        "city": pd.Categorical(["Köln", "Lyon", "Graz", "Bern"]),
        "size": [1200, np.nan, 35, 7],
        "share": [0.25, -1.5, 12.125, 3],
        "kind": pd.Categorical(["a", "b", "", "a"]),
    },
    pd.RangeIndex(1, 5),
)
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
SAME = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": SEMICOLONS,
    "quoted decimal commas": re.sub(r"(-?\d+)\.(\d+)", r'"\1,\2"', CLEAN),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "windows": CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "latin-1": CLEAN.encode("latin-1"),
    "unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "spaces": CLEAN.replace(",", " , ").replace("\n", " \n"),
    "all quoted": re.sub(r"[^,\n]+", r'"\g<0>"', CLEAN),
    "spaces before quotes": re.sub(r",([^,\n]+)", r', "\1"', CLEAN),
    "minus sign": CLEAN.replace("-", "\N{MINUS SIGN}"),
    "empty lines": "\n\n" + CLEAN.replace("\n", "\n \n\n"),
    "empty rows": ",,,\n" + CLEAN.replace("\n", "\n,,,\n"),
    "empty columns": re.sub(r"(?m)^(.+)$", r",\1,,", CLEAN),
    "separator ends the rows": CLEAN.replace("\n", ",\n").replace("kind,", "kind"),
    "separator ends the header": CLEAN.replace("kind", "kind,"),
    "title": "Cities\n\n" + CLEAN,
    "padded titles": "Cities;;;\nExported;2024;;\n;;;\n" + SEMICOLONS,
    "wide title": "Cities, towns, villages\n" + CLEAN,
    "sep line": "sep=;\n" + SEMICOLONS,
}
# The text, what the error says, and the arguments that then give the clean frame.
AMBIGUOUS = {
    "question mark": (
        CLEAN.replace("NA", "?"),
        r"'size'.*'\?'.*line 3.*na_strings",
        {"na_strings": "?"},
    ),
    "error cell": (CLEAN.replace("NA", "#N/A"), "'#N/A'.*na_strings", {"na_strings": "#N/A"}),
    "thousands": (CLEAN.replace("1200", '"1,200"'), "'1,200'.*thousands=", {"thousands": ","}),
    "points": (SEMICOLONS.replace("1200", "1.200"), "'1.200'.*thousands=", {"thousands": "."}),
    "spaced": (SEMICOLONS.replace("1200", "1\xa0200"), "thousands=", {"thousands": " "}),
    "short row": (CLEAN.replace("125,", "125"), "Line 4 has 3 cells, not 4.*fill", {"fill": True}),
    "note": (CLEAN + "\nSource: us\n", "Line 7 has 1 .*nrows=4", {"nrows": 4}),
    "padded note": (CLEAN + "Source: us,,,\n", "'Source: us'.*nrows=4", {"nrows": 4}),
    "total": (CLEAN + "Total,1242,13.875,\n", "'Total'.*nrows=4", {"nrows": 4}),
    "two tables": (f"{CLEAN}\nMore,,,\n{CLEAN}", "Line 8 repeats.*nrows=4.*skip=7", {"skip": 7}),
    "blanks": (CLEAN.replace(",\n", ',""\n').replace(",", " "), "sep=' '", {"sep": " "}),
}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("csv") / "data.csv"

    def read_text(content, **options):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return rc.read_csv(path, **options)

    return read_text


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("form", SAME)
def test_other_forms_give_the_clean_frame(read, form):
    pd.testing.assert_frame_equal(read(SAME[form]), FRAME, check_exact=True)


@pytest.mark.parametrize("form", AMBIGUOUS)
def test_an_ambiguous_file_names_the_argument_that_settles_it(read, form):
    text, message, options = AMBIGUOUS[form]
    with pytest.raises(rc.FileError, match=rf"data\.csv.*{message}"):
        read(text)
    pd.testing.assert_frame_equal(read(text, **options), FRAME, check_exact=True)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("\n,,\n", "is empty"),
        (b"PK\x03\x04\0\0\0\x08\0\x01\x02", "not text"),
        (CLEAN.replace("Lyon", "Lyon, FR"), "Line 3 has 5 cells, not 4"),
        (CLEAN.replace("Lyon", "Lyon, FR").replace("7,3", "7 3"), "Line 3 has 5 cells"),
        (CLEAN.replace("Graz", '"Graz'), "quotation mark in line 4"),
        (CLEAN.partition("\n")[2], "Line 1 looks like data.*header=False"),
        ("a,x\nb,y\na,y\nb,x\n", "Line 1 looks like data"),
        ("a;b\n1.234;x\n2.500;y\n", "'1.234' may mark decimals or thousands"),
        ("w, kg;h, cm\n1,5;2,5\n3,5;4,5\n", "sep=';'"),
        ("x\n1\n2\n3\n4\n5O\n", "'5O', first in line 6"),
        (",".join(f"c{j}" for j in range(20_000)) + "\n1" * 10**6, "Line 2 has 1 cells"),
        ("x," * 100_001, "over 100,000 columns"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_broken_file_is_refused_with_the_cause(read, content, message):
    with pytest.raises(rc.FileError, match=message):
        read(content)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("y\nyes\nYes\nno\n", "'yes' and 'Yes'"),
        ('y\nno\n"no "\n', "'no' and 'no '"),
        ("y\na\n?\nb\n", r"'\?' is a level of 'y'"),
        ("y\n10%\n12.5%\n", "'10%', '12.5%' are not plain numbers"),
    ],
)
def test_a_doubtful_factor_is_pointed_out(read, text, message):
    with pytest.warns(rc.PyrclassWarning, match=message):
        assert read(text)["y"].dtype == "category"


@pytest.mark.parametrize("note", ["plain", "two\nlines" * 5])
def test_a_file_of_many_blocks(read, note, monkeypatch):
    monkeypatch.setattr("pyrclass.io.csv.cells._BLOCK_BYTES_PER_COLUMN", 20)
    monkeypatch.setattr("pyrclass.io.csv.cells._BLOCK_BYTES", 1)
    columns = {"n": np.arange(90) / 2, "g": [f"g{9 - n // 10}" for n in range(90)], "note": note}
    frame = pd.DataFrame(columns, range(1, 91))
    expected = frame.astype({"g": "category", "note": "category"})
    pd.testing.assert_frame_equal(read(frame.to_csv(index=False)), expected)


def test_row_names(read):
    for text in (",x,y\nb,1,2\na,3,4\n", "x,y\nb,1,2\na,3,4\n"):
        assert read(text).to_dict("index") == {"b": {"x": 1, "y": 2}, "a": {"x": 3, "y": 4}}
    assert read('"",x\n"5",1\n"2",3\n').index.tolist() == [5, 2]
    assert read(CLEAN, row_names="city").index.tolist() == FRAME["city"].tolist()
    assert (
        list(read(",x\nb,1\na,3\n", row_names=False)) == list(read(",x\na,1\na,3\n")) == ["X", "x"]
    )
    with pytest.raises(rc.FileError, match="'kind' are repeated"):
        read(CLEAN, row_names="kind")


def test_headers(read):
    assert list(read("a b,2x,a b,class\n1,2,3,4\n")) == ["a b", "2x", "a b", "class"]
    assert list(read("land,2019,2020,2021\nx,1,2,3\n")) == ["land", "2019", "2020", "2021"]
    assert list(read("land,5\nx,1\n", header=True)) == ["land", "5"]
    assert read("1,2\n3,4\n", header=False).to_dict("list") == {"V1": [1, 3], "V2": [2, 4]}
    assert read("a,b\n").shape == (0, 2)


@pytest.mark.parametrize(
    ("words", "encoding"), [("Москва высокий", "cp1251"), ("東京に住んでいます", "cp932")]
)
def test_another_code_page_is_read_when_named(read, words, encoding):
    content = f"t,n\n{words},1\n{words},2\n".encode(encoding)
    assert read(content, encoding=encoding).loc[2, "t"] == words
    with pytest.raises(rc.FileError, match="not utf-8 text"):
        read(content, encoding="utf-8")


@pytest.mark.parametrize("words", ["Orléans Besançon", "España", "AÇÃO", "°C µg m²"])
def test_western_text_needs_no_encoding(read, words):
    assert read(f"t,n\n{words},1\n".encode("cp1252")).loc[1, "t"] == words


def test_a_title_as_wide_as_the_table_is_named_as_a_cause(read):
    content = "Report,March\nn,t\n1,u\n2,v\n3,u\n4,v\n"
    with pytest.raises(rc.FileError, match="is the header, pass skip=1"):
        read(content)
    assert read(content, skip=1)["n"].tolist() == [1, 2, 3, 4]


def test_spaces_can_be_kept(read):
    assert read("a,b\n1, x\n", strip_white=False).iloc[0].tolist() == [1, " x"]


@pytest.mark.parametrize(
    "options",
    [{"sep": "::"}, {"dec": ",", "thousands": ","}, {"na_strings": -9}, {"encoding": "klingon"}],
)
def test_bad_arguments(read, options):
    with pytest.raises(rc.ArgumentError, match=list(options)[-1]):
        read(CLEAN, **options)


@pytest.mark.filterwarnings("ignore::pyrclass.PyrclassWarning")
@given(
    st.lists(
        st.tuples(
            st.integers(-999, 999),
            st.text("ab ,;\t|\"'\né", max_size=6).map("x{}x".format),
            st.integers(-99, 99).map(lambda n: n / 4 + 0.25),
        ),
        min_size=3,
        max_size=12,
    ),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_NONNUMERIC, csv.QUOTE_ALL]),
    st.sampled_from(["utf-8", "utf-8-sig", "cp1252", "utf-16"]),
)
def test_what_a_csv_writer_writes_is_read_back(read, rows, sep, quoting, encoding):
    text = io.StringIO()
    csv.writer(text, delimiter=sep, quoting=quoting).writerows([("n", "t", "x"), *rows])
    assert list(read(text.getvalue().encode(encoding)).itertuples(False, None)) == rows
