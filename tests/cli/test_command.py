import csv
import io
import re
import subprocess
import sys

import pandas as pd
import pytest

import pyrclass as rc
from pyrclass.cli import main
from tests.support.checks import assert_close
from tests.support.plain_r import REFERENCE, reference

FIT = ("fit", "lda", "School ~ .", "painters.csv", "--engine", "native")


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    rc.datasets.load("painters").rename_axis(None).to_csv("painters.csv")

    def command(*arguments):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return command


def test_fit_prints_and_predict_gives_rs_posteriors(run):
    expected = reference("lda")
    status, printed, errors = run(*FIT, "-o", "fit.pyrclass")
    assert (status, errors) == (0, "")
    assert printed.splitlines()[2:] == expected["printed"][2:]
    assert run("predict", "fit.pyrclass", "painters.csv", "--type", "prob", "-o", "p.csv")[0] == 0
    shares = rc.read_csv("p.csv")
    assert shares.index[0] == "Da Udine"
    assert_close(shares, expected["plain"]["posterior"])
    _, classes, _ = run("predict", "fit.pyrclass", "painters.csv", "--seed", 1)
    assert pd.read_csv(io.StringIO(classes))["School"].tolist() == expected["plain"]["class"]


def test_settings_reach_the_model_and_the_reader(run):
    prior = f"prior={[1 / 8] * 8}"
    options = ("--set", prior, "--set", "cv=FALSE", "--csv", "sep=,", "--no-training-data", "-q")
    assert run(*FIT, *options, "-o", "fit.pyrclass") == (0, "", "")
    fit = rc.load("fit.pyrclass")
    assert fit.training is None
    assert fit.prior.tolist() == [1 / 8] * 8


def test_predict_takes_a_model_and_data_from_r(run):
    files = (REFERENCE / "rds" / name for name in ("lda.rds", "lda_rows.rds"))
    table = pd.read_csv(io.StringIO(run("predict", *files, "--augment")[1]))
    assert table[".pred_class"].tolist() == reference("rds_lda")["lda"]["class"]
    assert table["Sales"][0] == 9.5


def test_new_rows_keep_labels_that_look_like_other_types(run, tmp_path):
    rows = [
        f"{'FM'[i % 2]},{['01', '02', 'x'][i % 3]},{'ab'[i % 2 == 0 or i % 7 == 0]}"
        for i in range(30)
    ]
    (tmp_path / "old.csv").write_text("\n".join(["sex,code,y", *rows]))
    (tmp_path / "new.csv").write_text("sex,code\nF,01\n")
    assert run("fit", "lda", "y ~ .", "old.csv", "-o", "fit.pyrclass", "--engine=native")[2] == ""
    assert run("predict", "fit.pyrclass", "new.csv") == (0, "y\nb\n", "")


def test_text_is_not_written_as_a_spreadsheet_formula(run):
    labels = ["=1+1", "+cmd|x", "-2+3", "@SUM(A1)", "\tx", " =2", 'a;=1\n+b;"=2', "-1"]
    data = rc.datasets.load("painters").rename(columns={"Colour": "=Colour"})
    data["School"] = data["School"].cat.rename_categories(labels)
    data.assign(Drawing=-data["Drawing"] / 4).rename("={}".format).rename_axis(None).to_csv(
        "painters.csv", quoting=csv.QUOTE_NONNUMERIC
    )
    assert run(*FIT, "-o", "fit.pyrclass")[2] == ""
    written = {}
    for option in ("--augment", "--type=prob"):
        _, text, _ = run("predict", "fit.pyrclass", "painters.csv", option)
        written[option] = pd.read_csv(io.StringIO(text), index_col=0, dtype={"School": str})
    safe = {*(f"'{label}" for label in labels[:6]), "a;'=1\n'+b;'\"=2", "-1"}
    assert set(written["--type=prob"].columns) == set(written["--augment"]["School"]) == safe
    assert written["--augment"].loc["'=Da Udine", "'=Colour"] == 16
    assert written["--augment"].loc["'=Da Udine", "Drawing"] == -2


def test_compare_gives_the_librarys_table(run):
    options = ("--set", "knn.k=3", "--folds", 3, "--seed", 1, "--engine", "native", "-o", "t.csv")
    _, text, _ = run("compare", "School ~ .", "painters.csv", "--models", "lda", "knn", *options)
    models, data = ["lda", rc.workflow("knn", k=3)], rc.datasets.load("painters")
    expected = rc.compare_models(models, "School ~ .", data, folds=3, seed=1, engine="native")
    assert_close(pd.read_csv("t.csv", index_col="model"), expected.summary)
    assert text.startswith("Comparison of 4 models")


def test_an_input_is_never_overwritten(run, tmp_path):
    run(*FIT, "-o", "fit.pyrclass")
    (tmp_path / "link.csv").symlink_to("painters.csv")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for command in (
        (*FIT, "-o", "./painters.csv"),
        (*FIT, "-o", "link.csv"),
        ("predict", "fit.pyrclass", "painters.csv", "-o", tmp_path / "fit.pyrclass"),
        ("predict", "fit.pyrclass", "link.csv", "-o", "painters.csv"),
        ("compare", "School ~ .", "painters.csv", "--models", "lda", "-o", "painters.csv"),
    ):
        status, _, errors = run(*command)
        assert status == 1 and "is the input" in errors
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ((), 2, "required: COMMAND"),
        (("fit", "lad", "y ~ .", "painters.csv"), 2, "invalid choice: 'lad'"),
        ((*FIT, "--set", "tol"), 2, "NAME=VALUE"),
        ((*FIT, "--set", "priors=1"), 1, "Did you mean 'prior'"),
        ((*FIT, "--set", "tol=__import__('os')"), 1, "tol must be a finite number"),
        ((*FIT, "--csv", "seperator=;"), 1, "seperator"),
        ((*FIT, "--csv", "skip=1"), 1, "header=False.*--csv NAME=VALUE"),
        ((*FIT, "-o", "absent/fit.pyrclass"), 1, "no folder absent"),
        (("fit", "lda", "Schol ~ .", "painters.csv"), 1, "Did you mean 'School'"),
        (("fit", "lda", "y ~ .", "absent.csv"), 1, "absent.csv. No such file"),
        (("predict", "painters.csv", "painters.csv"), 1, "Cannot read painters.csv"),
        (("compare", "y ~ .", "painters.csv", "--models", "lda", "--set", "k=1"), 1, "and a dot"),
    ],
)
def test_an_error_takes_one_line(run, arguments, status, cause):
    outcome = run(*arguments)
    assert outcome[:2] == (status, "")
    assert re.fullmatch(f"pyrclass: error: .*{cause}.*\n", outcome[2])


def test_a_warning_takes_one_line(run, tmp_path):
    (tmp_path / "d.csv").write_text("x,y\n1,yes\n2,Yes\n4,yes\n3,Yes\n7,yes\n")
    status, _, errors = run("fit", "lda", "y ~ x", "d.csv", "--engine", "native")
    assert status == 0
    assert re.fullmatch("pyrclass: warning: Column 'y' has labels that differ.*\n", errors)


@pytest.mark.parametrize("command", ["fit", "predict", "compare", "check", "doctor"])
def test_help_has_an_example(run, command):
    status, text, _ = run(command, "--help")
    assert status == 0 and f"example:\n  pyrclass {command}" in text


@pytest.mark.live_r
def test_check_and_doctor(run):
    status, text, _ = run("check", "lda", "School ~ .", "painters.csv", "--seed", 1)
    assert status == 0 and text.startswith("The engines agree")
    status, text, _ = run("doctor")
    assert status == 0 and "MASS" in text


@pytest.mark.live_r
def test_check_fails_when_the_engines_differ(run, monkeypatch):
    monkeypatch.setattr("pyrclass.evaluate.engines.TOLERANCE", 0.0)
    status, _, errors = run("check", "lda", "School ~ .", "painters.csv")
    assert status == 1 and "The engines differ" in errors


def test_it_runs_as_a_module(run):
    done = subprocess.run([sys.executable, "-m", "pyrclass", *FIT], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert "Proportion of trace" in done.stdout
