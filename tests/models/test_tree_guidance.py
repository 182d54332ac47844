"""Sizing in one call, the notices and refusals, threads and Ctrl-C."""

import dataclasses
import signal
import time

import numpy as np
import pandas as pd
import pytest

import pyrclass as rc
from tests.support.generate import generated
from tests.support.process import finish, start_python

IRIS, BOSTON = rc.datasets.load("iris"), rc.datasets.load("boston")


@pytest.mark.parametrize("rule", ["min", "1se"])
def test_pruned_tree_is_the_three_steps(engine, rule, recwarn):
    rng, twin = rc.Rng(4), rc.Rng(4)
    fit = rc.pruned_tree("medv ~ .", BOSTON, rule=rule, engine=engine, seed=rng)
    assert not recwarn
    big = rc.tree("medv ~ .", BOSTON, mindev=0.001, engine=engine)
    with pytest.warns(rc.RDefectWarning):
        table = rc.cv_tree(big, seed=twin).tidy()
    least = table.loc[table["dev"][::-1].idxmin()]
    near = table.loc[table["dev"] <= least["dev"] + least["se"], "size"].min()
    assert 1 < near < least["size"] < big.size
    assert str(fit) == str(big.prune(best=near if rule == "1se" else least["size"]))
    pd.testing.assert_frame_equal(fit.cv.tidy(), table)
    assert rc.runif(1, seed=rng) == rc.runif(1, seed=twin)


def test_noise_is_pruned_to_a_root_that_predicts_and_is_saved(engine, tmp_path):
    data = generated(1, 200, classes=0).assign(y=rc.rnorm(200, seed=1))
    fit = rc.pruned_tree("y ~ .", data, rule="1se", engine=engine, seed=1)
    assert fit.predict(data).to_numpy() == pytest.approx(data["y"].mean())
    rc.save(fit, tmp_path / "fit.pyrclass")
    loaded = rc.load(tmp_path / "fit.pyrclass")
    assert "Cross-validation chose the root" in loaded.why_no_split()
    assert loaded.cv.dev.tolist() == fit.cv.dev.tolist()


def test_a_fold_without_a_split_counts_at_its_root(engine):
    data = pd.DataFrame({"x": range(10), "y": [0.0] * 5 + [1.0] * 5})
    cv = rc.cv_tree(rc.tree("y ~ x", data, engine=engine), rand=[1, 2] * 5)
    assert cv.dev.tolist() == pytest.approx([2 * (3 * 0.6**2 + 2 * 0.4**2)] * 2)


def test_a_size_that_the_sequence_lacks_is_announced(engine, recwarn):
    fit = rc.tree("Species ~ .", IRIS, engine=engine)
    assert fit.prune(best=4, method="misclass").size == 4
    assert not recwarn
    with pytest.warns(rc.PyrclassWarning, match="no tree with 5 leaves: it goes from 6 to 4"):
        assert fit.prune(best=5, method="misclass").size == 6
    with pytest.warns(rc.PyrclassWarning, match="has only 6"):
        assert fit.prune(best=7).size == 6
    with pytest.warns(rc.PyrclassWarning, match="'2' are leaves already"):
        assert fit.snip([2, 6, 12, 6]).frame.index.tolist() == [1, 2, 3, 6, 7, 14, 15]


@pytest.mark.parametrize(
    ("data", "options", "reason"),
    [
        (IRIS[45:54], {}, "9 rows, and minsize=10"),
        (IRIS[:50], {}, "does not vary"),
        (IRIS[:70].assign(**dict.fromkeys(IRIS.columns[:4], 1.0)), {}, "mincut=5"),
        # Setosa apart, 100 ln 2 of 150 ln 3 remains.
        (IRIS, {"mindev": 0.6}, "'Petal.Length', removes 0.579 of the deviance, and mindev=0.6"),
    ],
)
def test_a_lone_root_says_why(engine, data, options, reason):
    fit = rc.tree("Species ~ .", data, engine=engine, **options)
    assert reason in fit.why_no_split()
    assert fit.predict(data, type="prob", split=True).equals(fit.predict(data, type="prob"))
    for step in (fit.prune, lambda: rc.cv_tree(fit)):
        with pytest.raises(rc.ArgumentError, match=reason):
            step()
    with pytest.warns(rc.PyrclassWarning, match=reason):
        assert rc.pruned_tree("Species ~ .", data, engine=engine, **options).size == 1


def test_a_snipped_root_says_so(engine):
    assert "pruned away" in rc.tree("Species ~ .", IRIS, engine=engine).snip(1).why_no_split()


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"minsize": 7}, (3, 7)),
        ({"mincut": 8}, (8, 16)),
        ({"mincut": 0, "minsize": 0}, (1, 2)),
        ({"mincut": 7.7}, (7, 15)),
    ],
)
def test_a_size_that_is_not_given_makes_way(given, expected):
    control = rc.tree("Species ~ .", IRIS, engine="native", **given).control
    assert (control["mincut"], control["minsize"]) == expected


STAIRS = pd.DataFrame({"x": range(200), "y": np.arange(200) % 2 * 1.0})
NEIGHBOURS = pd.DataFrame({"x": np.repeat([0, 0.3, 0.1 + 0.2], 10), "y": np.repeat([0, 0, 1], 10)})


@pytest.mark.parametrize(
    ("data", "options", "cause"),
    [
        (generated(1, 300, 1, 1, classes=3, levels=27), {}, "'f1' has 27. The limit is 26"),
        (generated(1, 300, 1, 1, levels=33), {}, "at most 32 levels, and 'f1' has 33"),
        (STAIRS, {"mincut": 1, "minsize": 2, "mindev": 0}, "30 levels deep"),
        (NEIGHBOURS, {}, "'x' lies between two values"),
        (STAIRS.assign(y=1e200), {}, "'y' has values that are infinite or too large"),
        (STAIRS, {"mincut": 6, "minsize": 10}, "half of minsize"),
        (generated(1, missing=0.1), {"split": "gini", "na_action": "pass"}, "missing values"),
        (generated(1), {"weights": [0, 1] * 60}, "weights of 0"),
        (STAIRS, {"weights": [1e300] * 200}, "too large"),
    ],
)
def test_bad_input_names_its_cause(engine, data, options, cause):
    with pytest.raises((rc.DataError, rc.ArgumentError), match=cause):
        rc.tree("y ~ .", data, r_defects="keep", engine=engine, **options)


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        (lambda fit: fit.prune(best=2, k=1), "not both"),
        (lambda fit: fit.prune(k=[1, np.nan]), "none missing"),
        (lambda fit: fit.prune(loss=np.ones((3, 3))), "only with"),
        (lambda fit: fit.prune(newdata=IRIS.assign(Species="other")), "'Species'"),
        (lambda fit: fit.prune(newdata=IRIS, nwts=[-1] * 150), "0 or more"),
        (lambda fit: fit.snip(5), "does not have: '5'"),
        (lambda fit: rc.cv_tree(fit, rand=[1, 2]), "each of the fit's 150 rows"),
        (lambda fit: rc.cv_tree(fit, rand=[1] * 150), "two folds"),
        (lambda fit: rc.cv_tree(fit, K=1), "at least 2"),
        (lambda fit: rc.cv_tree(IRIS), "made by tree"),
    ],
)
def test_bad_arguments_name_their_cause(engine, step, cause):
    with pytest.raises((rc.DataError, rc.ArgumentError), match=cause):
        step(rc.tree("Species ~ .", IRIS, engine=engine))


def test_heavy_rows_may_need_more_nodes_than_r_allows_itself(engine):
    data = pd.DataFrame({"f": list("abcdefghijklmnop"), "y": np.arange(16.0)})
    fit = rc.tree("y ~ f", data, weights=[50] * 16, mindev=0, engine=engine)
    assert fit.predict(data).tolist() == data["y"].tolist()


@pytest.mark.parametrize(
    "damage",
    [
        {"var": lambda var: var + 9},
        {"numbers": lambda numbers: numbers[::-1]},
        {"cuts": lambda cuts: cuts * np.nan},
        {"masks": lambda masks: masks + 1},
        {"yval": lambda yval: yval + 3},
        {"yprob": lambda yprob: yprob[1:]},
    ],
)
def test_damaged_nodes_fail_their_check(damage):
    fit = rc.tree("Species ~ .", IRIS, engine="native")
    nodes = fit.record.nodes
    changes = {name: change(getattr(nodes, name)) for name, change in damage.items()}
    with pytest.raises(rc.DataError, match="inconsistent"):
        dataclasses.replace(nodes, **changes).check(fit.design)


def test_rules_and_the_plot_of_error_against_size():
    fit = rc.pruned_tree("Species ~ .", IRIS, engine="native", seed=1)
    assert len(fit.rules()) == fit.size
    ax = fit.cv.plot()
    drawn = ax.lines[0].get_xydata()[::-1]
    assert drawn.tolist() == fit.cv.tidy()[["size", "dev"]].to_numpy().tolist()
    assert ax.get_legend().texts[0].get_text() == f"minimum: size {fit.size}"


def test_the_thread_count_changes_nothing(monkeypatch):
    data, found = generated(2, 5000, 6, factors=2, classes=0, decimals=1), []
    for threads in ("1", "4"):
        monkeypatch.setenv("PYRCLASS_THREADS", threads)
        fit = rc.tree("y ~ .", data, engine="native")
        found.append((str(fit), rc.cv_tree(fit, seed=1).dev.tolist()))
    assert found[0] == found[1]


def test_ctrl_c_stops_a_search_of_minutes():
    process = start_python(
        """
        import threading
        import pyrclass as rc
        from tests.support.generate import generated

        small, large = generated(1), generated(1, 3000, 0, 60, classes=20, levels=26)
        before = str(rc.tree("y ~ .", small, engine="native"))
        try:
            print("started")
            rc.tree("y ~ .", large, engine="native")
        except KeyboardInterrupt:
            for thread in set(threading.enumerate()) - {threading.current_thread()}:
                thread.join()
            print(str(rc.tree("y ~ .", small, engine="native")) == before)
        """,
        PYRCLASS_JIT="always",
    )
    assert process.stdout.readline() == "started\n"
    time.sleep(0.5)
    process.send_signal(signal.SIGINT)
    process.wait(30)
    assert finish(process)[0] == "True"
