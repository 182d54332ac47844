import dataclasses
import signal
import threading
from types import SimpleNamespace

import numpy as np
import pytest

import pyrclass as rc
from pyrclass.models.rpart import grower
from pyrclass.models.rpart.sorting import sorted_lists
from pyrclass.trees import numbering
from tests.support.generate import generated, varied

KYPHOSIS = rc.datasets.load("kyphosis")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"maxdepth": 31}, "maxdepth must be at most 30"),
        ({"usesurrogate": 3}, "usesurrogate must be at most 2"),
        ({"xval": 1}, "xval must be 0"),
        ({"xval": [1, 2, 3]}, "a fold for each of 81 rows"),
        ({"xval": [[1, 2], [1]]}, "xval must hold numbers"),
        ({"xval": [1] * 81}, "at least two folds"),
        ({"prior": [0.5, 0.6]}, "sum to 1"),
        ({"loss": [[1, 1], [1, 0]]}, "zeros on its diagonal"),
        ({"cost": [1, 0, 1]}, "above 0"),
        ({"cost": [1, 1]}, "one number for each of 'Age'"),
        ({"method": "anova"}, "'Kyphosis' has classes"),
        ({"method": "exp"}, "method must be one of"),
        ({"shrink": 2}, "for rates"),
        ({"weights": -np.ones(81)}, "not negative"),
        ({"min_split": 5}, "Did you mean 'minsplit'"),
    ],
)
def test_bad_arguments(engine, options, message):
    with pytest.raises(rc.PyrclassError, match=message):
        rc.rpart("Kyphosis ~ .", KYPHOSIS, engine=engine, **options)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda fit: fit.prune(), "exactly one of"),
        (lambda fit: fit.prune(rule="min"), "Refit with xval"),
        (lambda fit: fit.plotcp(), "Refit with xval"),
        (lambda fit: fit.snip([2, 99]), "does not have: '99'"),
        (lambda fit: fit.xpred(cp=[0.001]), "no lower than"),
        (lambda fit: fit.plot_partition(["Age"]), "two of the numeric predictors"),
        (lambda fit: fit.predict(type="response"), "type must be one of"),
    ],
)
def test_bad_arguments_of_methods(call, message):
    with pytest.raises(rc.ArgumentError, match=message):
        call(rc.rpart("Kyphosis ~ .", KYPHOSIS, xval=0, engine="native"))


def test_rates_need_positive_times_and_events(engine):
    for formula in ("cbind(Age - 1, Number) ~ Start", "cbind(Age, -Number) ~ Start"):
        with pytest.raises(rc.DataError, match="times must be finite and above 0"):
            rc.rpart(formula, KYPHOSIS, engine=engine)


def test_unshrunk_rates_refuse_events_without_weight(engine):
    options = {"method": "poisson", "shrink": 0, "weights": np.arange(81), "engine": engine}
    with pytest.raises(rc.DataError, match="weight 0"):
        rc.rpart("Number ~ Start", KYPHOSIS, **options)


def test_too_many_levels_are_refused_only_where_every_subset_is_tried(engine):
    with pytest.raises(rc.DataError, match=r"'f1' has 31 levels.*limit is 30"):
        rc.rpart("y ~ .", generated(1, factors=1, levels=31, classes=3), engine=engine)
    for shape in ({"factors": 1}, {"ordered": 1, "classes": 3}):
        assert len(rc.rpart("y ~ .", generated(1, levels=60, **shape), engine=engine).frame) > 1


@pytest.mark.parametrize(
    ("data", "options", "reason"),
    [
        (KYPHOSIS, {}, "is split"),
        (KYPHOSIS.head(15), {}, "15 rows, and a split needs minsplit = 20"),
        (KYPHOSIS, {"minsplit": 2, "minbucket": 50}, "too few for two leaves"),
        (KYPHOSIS, {"cp": 0.5}, "'Start', and removes a share of 0.176"),
        (KYPHOSIS, {"minbucket": 27}, "both sides still predict 'absent'"),
        (KYPHOSIS.assign(Age=1, Number=1, Start=1), {}, "No predictor has a split"),
        (KYPHOSIS.assign(Kyphosis=2.0), {}, "the same response"),
    ],
)
def test_why_no_split(engine, data, options, reason):
    assert reason in rc.rpart("Kyphosis ~ .", data, engine=engine, **options).why_no_split()


def test_why_a_pruned_tree_has_no_split():
    fit = rc.rpart("Kyphosis ~ .", KYPHOSIS, engine="native").prune(cp=0.3)
    assert "below 0.1765" in fit.why_no_split()


def assert_same_tree(one, other):
    assert one.cptable.equals(other.cptable)
    assert one.splits.equals(other.splits)
    assert one.where.equals(other.where)


def test_thread_count_changes_nothing(monkeypatch):
    data, fits = generated(1, 4000, 4, factors=1, classes=0, missing=0.05, decimals=2), []
    for threads in ("1", "3"):
        monkeypatch.setenv("PYRCLASS_THREADS", threads)
        fits.append(rc.rpart("y ~ .", data, cp=0.001, engine="native", seed=1))
    assert_same_tree(*fits)


@pytest.mark.parametrize("seed", range(36))
def test_screening_changes_nothing(seed, monkeypatch):
    data = varied(seed, rows=1500, classes=(0, 2, 4)[seed % 3], missing=0.05 * (seed % 2))
    weights = np.random.default_rng(seed).lognormal(0, 4, 1500) if seed % 4 == 0 else None
    options = {"cp": 0, "minsplit": 4, "xval": 2, "weights": weights, "engine": "native", "seed": 1}
    if seed >= 15:
        options |= {"split": "information"} if seed % 3 else {"method": "poisson"}
        data = data if seed % 3 else data.assign(y=np.floor(np.exp(data["y"] / 2)))
    screened, rule = rc.rpart("y ~ .", data, **options), grower.rule_of
    monkeypatch.setattr(grower, "rule_of", lambda *given: rule(*given)._replace(screened=False))
    assert_same_tree(screened, rc.rpart("y ~ .", data, **options))


def test_ties_are_sorted_as_rs_quicksort_leaves_them():
    values = np.array([[3, 1, 2, 1, 3, 2, 2, 1, 3, 1, 2, 3, 1, 2, 3, 1.0]])
    values.flags.writeable = False
    predictors = SimpleNamespace(x=values, levels=[0], list_of=[0])
    lists = sorted_lists(predictors, True, np.zeros(1, np.uint8), False)
    order = [16, 2, 10, 4, 8, 13, 6, 7, 3, 11, 14, 5, 9, 12, 15, 1]
    assert (lists[0] + 1).tolist() == order


def test_ctrl_c_stops_the_search_and_its_threads():
    before = rc.rpart("Kyphosis ~ .", KYPHOSIS, engine="native", seed=1)
    rc.rpart("y ~ .", generated(1, 3000, classes=3), engine="native")
    minutes_of_work, threads = (
        generated(1, 600, factors=8, levels=30, classes=9),
        threading.enumerate(),
    )
    timer = threading.Timer(0.3, signal.pthread_kill, [threading.get_ident(), signal.SIGINT])
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        rc.rpart("y ~ .", minutes_of_work, engine="native")
    for thread in set(threading.enumerate()) - set(threads):
        thread.join(10)
        assert not thread.is_alive()
    assert_same_tree(before, rc.rpart("Kyphosis ~ .", KYPHOSIS, engine="native", seed=1))


@pytest.mark.parametrize(
    ("part", "field", "value"),
    [
        ("nodes", "number", 7),
        ("nodes", "variable", 9),
        ("nodes", "nsurrogate", 50),
        ("nodes", "yval", 3),
        ("splits", "variable", -1),
        ("splits", "ncat", 5),
        ("splits", "csplit", 9),
        ("splits", "index", 1e6),
    ],
)
def test_a_damaged_record_is_refused(part, field, value):
    fit = rc.rpart("y ~ f1 + f2", generated(1, factors=2), engine="native")
    fit.record.check(fit.design)
    whole = getattr(fit.record, part)
    array = getattr(whole, field).copy()
    array[0] = value
    damaged = dataclasses.replace(
        fit.record, **{part: dataclasses.replace(whole, **{field: array})}
    )
    with pytest.raises(rc.DataError, match="inconsistent"):
        damaged.check(fit.design)


def test_node_numbers():
    numbers = np.array([1, 2, 4, 5, 10, 11, 3])
    assert numbering.parents(numbers).tolist() == [-1, 0, 1, 1, 3, 3, 0]
    assert numbering.subtree_ends(numbers).tolist() == [7, 6, 3, 6, 5, 6, 7]
    kept, home = numbering.snipped(numbers, numbers == 5)
    assert numbers[kept][home].tolist() == [1, 2, 4, 5, 5, 5, 3]
    with pytest.raises(rc.DataError, match="do not form a tree"):
        numbering.check_numbers(numbers[:-1], np.isin(numbers[:-1], [4, 10, 11]))
