import runpy
from pathlib import Path

import numpy as np
import pytest

from tests.support.checks import assert_close, outside_file
from tests.support.plain_r import reference

pytestmark = pytest.mark.filterwarnings("ignore::pyrclass.PyrclassWarning")
VIGNETTES = Path(__file__).parents[2] / "vignettes"


@pytest.fixture
def run(monkeypatch, tmp_path):
    def run(name, engine, *arguments):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setenv("PYRCLASS_ENGINE", engine)
        monkeypatch.setattr("sys.argv", [name, *map(str, arguments)])
        variables = runpy.run_path(str(VIGNETTES / f"{name}.py"))
        assert list(tmp_path.glob(f"plots/{name}-*.png"))
        return variables

    return run


def test_workflow(run, engine):
    found = run("workflow", engine)
    assert found["forest"].engine == engine
    assert found["sizes"].dev.tolist() == reference("trees_lab")["class_cv"]


def test_painters(run, engine):
    found = run("painters", engine)
    assert (np.trace(found["table"]), found["right"]) == (30, 24)


def test_titanic(run, engine):
    assert run("titanic", engine)["fit"].frame["var"].iloc[0] == "sex"


def test_titanic_on_the_lectures_file(run):
    gain = run("titanic", "native", outside_file("titanic.csv"))["gain"]
    assert gain == pytest.approx(0.112325, abs=5e-7)


def test_olive(run, engine):
    found = run("olive", engine)
    assert (found["regions"].predict() == found["olive"]["region"]).all()


def test_tips(run, engine):
    assert len(run("tips", engine)["fit"].rules()) == 9


def test_tennis_and_vertebrates(run, engine):
    posterior = run("tennis_and_vertebrates", engine)["posterior"]
    yes, no = 3 / 9 * 2 / 9 * 3 / 9 * 6 / 9 * 9 / 14, 2 / 5 * 2 / 5 * 4 / 5 * 2 / 5 * 5 / 14
    assert_close(posterior["no"], [no / (no + yes)])


def test_spam(run, engine):
    assert run("spam", engine)["leaks"].flagged == ["folder"]


def test_spam_on_the_lectures_file(run):
    assert run("spam", "native", outside_file("spam.csv"))["leaks"].flagged == ["category"]


def test_porting_gives_rs_numbers(run, engine):
    found, expected = run("porting", engine), reference("trees_lab")
    for name in ("full_table", "pruned_table"):
        assert found[name].to_numpy().tolist() == expected[name]
    for name in ("class_cv", "regression_cv"):
        assert_close(found[name].dev, expected[name])
    assert_close(found["forest"].importance(), expected["importance"])
    assert found["errors"] == pytest.approx(expected["errors"], rel=1e-9)
    source = (VIGNETTES / "porting.py").read_text("utf-8")
    assert all(f"# {error:.5f}" in source for error in expected["errors"].values())
