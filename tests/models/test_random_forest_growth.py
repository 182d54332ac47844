"""The quick search against R's plain order, and the mode with a stream for each tree."""

import dataclasses
import signal
import threading
import time

import joblib
import numpy as np
import pandas as pd
import pytest

import pyrclass as rc
from pyrclass.models.random_forest import native
from pyrclass.models.random_forest.growing.sorting import new_keys, sort_as_r, sort_keys
from tests.support.checks import assert_close
from tests.support.forests import forest_case
from tests.support.generate import generated
from tests.support.plain_r import reference

pytestmark = pytest.mark.filterwarnings("ignore::pyrclass.PyrclassWarning")


def grown(formula, data, seed=1, **options):
    """A forest and the next uniform."""
    rng = rc.Rng(seed)
    fit = rc.random_forest(formula, data, engine="native", seed=rng, **options)
    return fit, rc.runif(1, seed=rng)[0]


def assert_same_forest(first, second, impurity_tolerance=0):
    ours, theirs = first[0].record, second[0].record
    assert first[1] == second[1]
    np.testing.assert_equal(dataclasses.astuple(ours.trees), dataclasses.astuple(theirs.trees))
    np.testing.assert_equal(dataclasses.astuple(ours.oob)[1:], dataclasses.astuple(theirs.oob)[1:])
    np.testing.assert_equal(ours.permutation, theirs.permutation)
    assert_close(ours.impurity, theirs.impurity, impurity_tolerance)


@pytest.mark.parametrize("case", reference("random_forest")["sorts"])
def test_the_sort_leaves_ties_as_r_does(case):
    size, keys = len(case["keys"]), new_keys(len(case["keys"]))
    keys[0, :size] = np.array(case["keys"]) << 32 | np.arange(1, size + 1)
    sort_as_r(keys, size)
    assert (keys[0, :size] & 0xFFFFFFFF).tolist() == case["order"]


@pytest.mark.parametrize("size", [1, 24, 25, 150, 1500, 5000])
@pytest.mark.parametrize("high", [4, 70_000, 2**30])
def test_the_quick_sort_is_stable(size, high):
    keys, ranks = new_keys(size), np.random.default_rng(size).integers(3, high + 1, size)
    keys[0, :size] = given = ranks << 32 | np.arange(size)
    assert keys[sort_keys(keys, size, 3, high), :size].tolist() == sorted(given)


def hard_case(seed):
    """Large nodes with many ties, far from 0 or with uneven weights, where rounding is worst."""
    classes = [0, 0, 2, 5][seed % 4]
    data = generated(seed, 6000, 4, factors=seed % 2, classes=classes, decimals=seed % 3)
    data["twin"] = -data["x1"]
    if classes:
        return "y ~ .", data, {"ntree": 2, "classwt": np.linspace(0.1, 30, classes)}
    y = data["y"] + 1e7 * (data["x2"] > 1) if seed % 4 else 0.1 * (data["y"] > 0)
    return "y ~ .", data.assign(y=y), {"ntree": 2}


@pytest.mark.parametrize(
    ("case", "seed"),
    [(forest_case, seed) for seed in range(1000, 1060)] + [(hard_case, seed) for seed in range(12)],
)
def test_the_rounding_bounds_never_change_a_tree(monkeypatch, case, seed):
    formula, data, options = case(seed)
    quick, prepare = grown(formula, data, **options), native.prepare

    def plainly(problem):
        task = prepare(problem)
        return dataclasses.replace(task, rules=task.rules._replace(plain=True))

    monkeypatch.setattr(native, "prepare", plainly)
    assert_same_forest(quick, grown(formula, data, **options), 1e-9)


@pytest.mark.parametrize("match_r", [True, False])
@pytest.mark.parametrize("seed", range(6))
def test_uncompiled_kernels_give_the_same(monkeypatch, seed, match_r):
    formula, data, options = forest_case(seed)
    options |= {"ntree": 1, "importance": True, "match_r": match_r}
    results = []
    for setting in ("always", "never"):
        monkeypatch.setenv("PYRCLASS_JIT", setting)
        results.append(grown(formula, data, **options))
        fit = results[-1][0]
        results.append(fit.predict(data, seed=1).tolist() if fit.can_predict else None)
    assert_same_forest(results[0], results[2])
    assert results[1] == results[3]


@pytest.mark.parametrize("match_r", [True, False])
@pytest.mark.parametrize("seed", range(48))
def test_every_option_works_at_any_thread_count(monkeypatch, seed, match_r):
    formula, data, options = forest_case(seed)
    monkeypatch.setattr(native, "_THREADED_TREE_STEPS", 0)
    monkeypatch.setattr("pyrclass.core.threads.THREADED_STEPS", 0)
    results = []
    for threads in "13":
        monkeypatch.setenv("PYRCLASS_THREADS", threads)
        results.append(grown(formula, data, match_r=match_r, **options))
    assert_same_forest(*results)
    results[0][0].record.check(results[0][0].design)


@pytest.mark.parametrize("classes", [0, 2, 4])
@pytest.mark.parametrize("decimals", [None, 1])
def test_own_streams_find_the_best_of_all_cuts(classes, decimals):
    data = generated(classes, 700, 4, classes=classes, decimals=decimals)
    fit, _ = grown("y ~ .", data, ntree=1, mtry=4, maxnodes=2, keep_inbag=True, match_r=False)
    sample = data.loc[data.index.repeat(fit.inbag[1])]
    y = pd.get_dummies(sample["y"]).to_numpy(float) if classes else sample[["y"]].to_numpy()

    def spread(rows):
        return ((y[rows] - y[rows].mean(axis=0)) ** 2).sum()

    columns = sample.drop(columns="y").to_numpy().T
    least = min(spread(x <= cut) + spread(x > cut) for x in columns for cut in np.unique(x)[:-1])
    assert fit.importance().to_numpy().sum() == pytest.approx(spread(slice(None)) - least)
    root = fit.get_tree().loc[1]
    left = columns[int(root["split var"]) - 1] <= root["split point"]
    assert spread(left) + spread(~left) == pytest.approx(least)


@pytest.mark.parametrize("classes", [0, 3])
def test_own_streams_are_as_accurate_as_rs(classes):
    data = generated(5, 1500, factors=2, classes=classes)
    fits = (grown("y ~ .", data, ntree=150, match_r=match_r)[0] for match_r in (True, False))
    exact, own = (fit.record.oob.errors[-1, 0] for fit in fits)
    assert own < 1.06 * exact


def test_weights_steer_a_sample_without_replacement():
    data = generated(1, 40)
    options = {"weights": [9] * 20 + [1] * 20, "sampsize": 10, "replace": False, "keep_inbag": True}
    exact, own = (
        grown("y ~ .", data, match_r=match_r, **options)[0].inbag for match_r in (True, False)
    )
    assert own.to_numpy().max() == 1 and (own.sum() == 10).all()
    assert own[:20].sum().mean() == pytest.approx(exact[:20].sum().mean(), abs=0.25)


@pytest.mark.parametrize("backend", ["loky", "dask"])
def test_joblib_workers_grow_the_same_forest(backend):
    data, options = (
        generated(2, 300, factors=1),
        {"ntree": 20, "importance": True, "match_r": False},
    )
    expected = grown("y ~ .", data, **options)
    if backend == "loky":
        assert_same_forest(grown("y ~ .", data, n_jobs=2, **options), expected)
        return
    distributed = pytest.importorskip("distributed")
    ports = {"dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    cluster = distributed.LocalCluster(n_workers=1, threads_per_worker=2, host="127.0.0.1", **ports)
    with cluster, distributed.Client(cluster) as client, joblib.parallel_config(backend="dask"):
        assert_same_forest(grown("y ~ .", data, n_jobs=-1, **options), expected)
        assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


@pytest.mark.parametrize("match_r", [True, False])
def test_ctrl_c_stops_the_threads_and_spoils_no_later_fit(match_r):
    data, options = generated(3, 20_000, 8), {"match_r": match_r, "importance": True}
    before, threads = grown("y ~ .", data, ntree=2, **options), set(threading.enumerate())
    press = (threading.main_thread().ident, signal.SIGINT)
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.3, signal.pthread_kill, press).start()
        grown("y ~ .", data, ntree=100_000, keep_forest=False, **options)
    deadline = time.monotonic() + 30
    while set(threading.enumerate()) - threads:
        assert time.monotonic() < deadline
        time.sleep(0.01)
    assert_same_forest(before, grown("y ~ .", data, ntree=2, **options))


@pytest.mark.parametrize("watched", [True, False])
def test_a_long_fit_shows_progress_to_people_only(monkeypatch, capsys, watched):
    monkeypatch.setattr("pyrclass.core.progress._PATIENCE_SECONDS", 0)
    monkeypatch.setattr("sys.stderr.isatty", lambda: watched)
    grown("y ~ .", generated(1), ntree=40)
    assert ("/40" in capsys.readouterr().err) == watched
