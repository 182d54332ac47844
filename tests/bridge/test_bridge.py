import gc
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

import pyrclass as rc
from pyrclass.bridge.calls import call_r
from pyrclass.bridge.neutral_names import neutral_formula
from pyrclass.bridge.script import Script
from pyrclass.bridge.startup import embedded_r
from pyrclass.core.model_matrix import model_matrix
from pyrclass.core.training_frame import model_frame
from tests.support.checks import assert_close
from tests.support.generate import generated
from tests.support.process import finish, run_python, start_python

pytestmark = pytest.mark.live_r
IRIS = rc.datasets.load("iris")


@pytest.fixture
def r(tmp_path):
    """Calls an R function that is given as text."""

    def call(source, *arguments, rng=None):
        (tmp_path / "test.R").write_text(f"f <- {source}")
        call_r("", "load_script", None, ["test", str(tmp_path / "test.R"), "stats"], {})
        return call_r("test", "f", rng, arguments, {})

    return call


def test_columns_arrive_typed_with_na_and_not_nan(r):
    data = pd.DataFrame(
        {
            "y": [1.5, np.nan, 2],
            "row.names": pd.Categorical(["b", None, "é"], ["é", "unused", "b"], ordered=True),
            "`; stop()": pd.array([True, None, False]),
        }
    )
    source = """function(input) identical(input$data, data.frame(
        v0_ = c(1.5, NA, 2), v1_ = ordered(c("b", NA, "\\u00e9"), c("\\u00e9", "unused", "b")),
        v2_ = c(TRUE, NA, FALSE)))"""
    assert r(source, model_frame("y ~ .", data, na_action="pass")).scalar() is True


def test_matrices_keep_their_shape_both_ways(r):
    values = np.arange(6.0).reshape(2, 3)
    assert r("function(x) t(x)", values).floats().tolist() == values.T.tolist()


@pytest.mark.parametrize("terms", [".", "x2:x1 + f1 * o1", "f1:x1 + x2 - 1", "poly(x1, 2):f1 + o1"])
def test_r_builds_our_model_matrix_from_the_neutral_formula(r, terms):
    frame = model_frame(f"y ~ {terms}", generated(1, 20, 2, 1, 1))
    theirs = r("function(input) model.matrix(input$formula, input$data)", frame).floats()
    assert_close(model_matrix(frame).T, theirs[:, int(frame.design.intercept) :], 1e-13)
    assert "x1" not in neutral_formula(frame.design)


def test_conditions_come_back_with_the_users_names(r):
    frame = model_frame("Species ~ .", IRIS)
    with pytest.warns(rc.RWarning, match=r"look at Sepal\.Width"):
        r('function(input) warning("look at v2_")', frame)
    with pytest.raises(rc.RError, match="bad Species"):
        r('function(input) stop("bad v0_")', frame)


def test_the_stream_goes_in_and_out_and_rs_own_is_kept(r):
    own = r("function() .Random.seed").ints()
    rng = rc.Rng(3)
    drawn = [*rng.uniforms(2), *r("function() runif(2)", rng=rng).floats(), *rng.uniforms(2)]
    assert drawn == r("function() {set.seed(3); runif(6)}").floats().tolist()
    assert r("function() .Random.seed").ints().tolist() == own.tolist()


def test_a_fit_frees_its_r_object():
    def kept():
        gc.collect()
        call_r("", "invisible", None, [], {})
        return len(embedded_r().functions["kept"])

    fit = rc.lda("Species ~ .", IRIS, engine="r")
    before = kept()
    del fit
    assert kept() == before - 1


def test_a_missing_package_is_named_and_auto_goes_native():
    script = Script("discriminant", "absentPackage")
    assert script.choose("auto") == "native"
    with pytest.raises(rc.EngineError, match=r'install.packages\("absentPackage"\)'):
        script.choose("r")


def test_threads_get_their_own_answers():
    def job(seed):
        rng, data = rc.Rng(seed), generated(seed, classes=4)
        predicted = rc.lda("y ~ .", data, engine="r").predict(seed=rng)
        return predicted.tolist(), rng.uniforms(1)[0]

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(job, range(40))) == [job(seed) for seed in range(40)]


def test_ctrl_c_stops_r_and_leaves_it_usable():
    process = start_python("""
        import pyrclass as rc
        from pyrclass.bridge.calls import call_r

        iris = rc.datasets.load("iris")
        rc.lda("Species ~ .", iris, engine="r")
        try:
            print("started")
            call_r("", "Sys.sleep", None, [600], {})
        except KeyboardInterrupt:
            print(rc.compare_engines(rc.lda, "Species ~ .", iris).equal)
    """)
    assert process.stdout.readline() == "started\n"
    time.sleep(0.5)
    process.send_signal(signal.SIGINT)
    assert finish(process)[0] == "True"


ENGINE_REPORT = """
    import pyrclass as rc

    iris = rc.datasets.load("iris")
    def report():
        print(rc.lda("Species ~ .", iris).engine)
        try:
            rc.lda("Species ~ .", iris, engine="r")
        except rc.EngineError as problem:
            print(problem, flush=True)
"""


@pytest.mark.parametrize("parts", [[], ["lib", "bin", "etc"]], ids=["absent", "without base"])
def test_a_broken_r_does_not_end_python(r, parts, tmp_path):
    home, broken = r("function() R.home()").scalar(), tmp_path / "R"
    broken.mkdir()
    for part in parts:
        (broken / part).symlink_to(f"{home}/{part}")
    output = run_python(ENGINE_REPORT + "    report()", R_HOME=broken)
    assert output.startswith("native\nR is not available")


def test_a_forked_child_goes_native():
    code = """
    import os
    report()
    if os.fork() == 0:
        report()
        os._exit(0)
    os.wait()
    """
    assert run_python(ENGINE_REPORT + code).startswith("r\nnative\nR was started before")
