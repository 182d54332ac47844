import os

import joblib
import pytest
from distributed import Client, LocalCluster

import pyrclass as rc
from tests.support.generate import generated

DATA = generated(2, 100, factors=1)


def compare(**options):
    """Every step that draws: folds, balancing, inner folds, the model and its tie breaking."""
    forest = rc.workflow(
        rc.random_forest, ntree=4, balance="up", grid={"mtry": [1, 2]}, inner_folds=2
    )
    rng = rc.Rng(7)
    found = rc.compare_models([forest, rc.lda], "y ~ .", DATA, folds=3, seed=rng, **options)
    return found.predictions.to_csv(), found.scores.to_csv(), rng.random_seed.tolist()


def processes(**options):
    def telling(formula, data, **settings):
        raise rc.DataError(str(os.getpid()))

    with pytest.warns(rc.PyrclassWarning, match="failed"):
        found = rc.cross_validate(telling, "y ~ .", DATA, on_error="warn", **options)
    return {int(text.split()[-1]) for text in found.failures["error"]}


def test_workers_change_no_result(engine):
    assert compare(n_jobs=2, engine=engine) == compare(n_jobs=1, engine=engine)
    assert os.getpid() not in processes(n_jobs=2)


def test_workers_change_no_bit_of_a_large_matrix_product():
    data = generated(1, 24_000, 40)
    one, two = (
        rc.cross_validate(rc.logistic, "y ~ .", data, folds=2, seed=1, n_jobs=n) for n in (1, 2)
    )
    assert one.predictions.equals(two.predictions)


def test_threads_change_no_result():
    with joblib.parallel_config("threading", n_jobs=3):
        threaded = compare()
    assert threaded == compare()


def test_a_dask_cluster_changes_no_result():
    settings = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1"}
    settings |= {
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
    }
    with LocalCluster(**settings) as cluster, Client(cluster) as client:
        with joblib.parallel_config("dask"):
            on_dask, used = compare(), processes()
        assert used <= set(client.run(os.getpid).values())
    assert on_dask == compare()


def test_a_workers_warnings_reach_the_caller_once():
    with pytest.warns(rc.PyrclassWarning, match="In 3 of 3 fits") as given:
        rc.cross_validate(rc.logistic, "y ~ x1 + I(2 * x1)", DATA, folds=3, n_jobs=2)
    assert len(given) == len({str(each.message) for each in given})


def test_the_forking_backend_is_refused():
    with joblib.parallel_config("multiprocessing"), pytest.raises(rc.ArgumentError, match="forks"):
        compare(n_jobs=2)
