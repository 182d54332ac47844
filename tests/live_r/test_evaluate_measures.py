"""Confusion matrices and ROC curves against caret and pROC, on generated cases."""

import json
import warnings

import numpy as np
import pandas as pd
import pytest

import pyrclass as rc
from tests.support.checks import assert_close
from tests.support.plain_r import run_r

pytestmark = pytest.mark.live_r

CASES = 220
MODES = ("sens_spec", "prec_recall", "everything")


def in_r(cases, body):
    """`body` for each case `d`, whose numbers R receives exactly."""
    text = json.dumps(
        [{k: [float(x).hex() for x in np.ravel(v)] for k, v in c.items()} for c in cases]
    )
    return run_r(
        f"cases <- jsonlite::fromJSON(r'({text})', simplifyVector = FALSE)\n"
        f"lapply(cases, function(d) suppressWarnings({{d <- lapply(d, as.numeric)\n{body}}}))"
    )


def confusion_case(seed):
    random = np.random.default_rng(seed)
    size, n = int(random.choice([2, 2, 3, 4, 7])), int(random.choice([1, 3, 12, 60, 400]))
    shares = random.dirichlet(np.full(size, random.choice([0.3, 5])), 2)
    truth, guess = (random.choice(size, n, p=each) for each in shares)
    predicted = np.where(random.random(n) < random.choice([0, 0.5, 0.9, 1]), truth, guess)
    prevalence = shares[1][: 1 if size == 2 else size] if seed % 5 == 0 else []
    return {
        "truth": truth, "predicted": predicted, "size": size, "prevalence": prevalence,
        "positive": random.integers(2), "mode": seed % 3,
    }  # fmt: skip


def test_confusion_matrices_equal_carets_in_numbers_and_print():
    cases = [confusion_case(seed) for seed in range(CASES)]
    expected = in_r(
        cases,
        """labels <- c("b", "a b", "C", "d", "e", "f", "a very long one")[seq_len(d$size)]
        as_class <- function(codes) factor(labels[codes + 1], labels)
        if (length(d$prevalence) > 1) names(d$prevalence) <- labels
        found <- caret::confusionMatrix(
          as_class(d$predicted), as_class(d$truth), labels[d$positive + 1],
          prevalence = if (length(d$prevalence)) d$prevalence,
          mode = c("sens_spec", "prec_recall", "everything")[d$mode + 1])
        list(table = unclass(found$table), overall = unname(found$overall),
             by_class = unname(found$byClass), text = printed(print(found)))""",
    )
    assert sum(len(set(case["truth"])) < case["size"] for case in cases) > 50
    for case, r in zip(cases, expected, strict=True):
        labels = ["b", "a b", "C", "d", "e", "f", "a very long one"][: case["size"]]
        given = case["prevalence"]
        found = rc.confusion_matrix(
            *(pd.Categorical.from_codes(case[name], labels) for name in ("predicted", "truth")),
            positive=labels[case["positive"]],
            prevalence=None if not len(given) else given[0] if len(given) == 1 else given,
            mode=MODES[case["mode"]],
        )
        assert found.table.to_numpy().tolist() == r["table"]
        np.testing.assert_allclose(found.overall, r["overall"], rtol=1e-10)
        assert_close(found.by_class, r["by_class"], 1e-13)
        assert str(found).split("\n") == r["text"]


def roc_case(seed):
    random = np.random.default_rng(seed)
    n = int(random.choice([6, 15, 80, 300]))
    truth = random.permutation(np.r_[0, 0, 1, 1, random.random(n - 4) < random.uniform(0.1, 0.9)])
    scores = random.normal(size=(2, n)) + random.normal(0.5, 1, (2, 1)) * truth
    first, second = scores.round(int(random.choice([0, 1, 12])))
    if seed % 10 == 0:
        first = 1 + np.finfo(float).eps * first.round()
    return {"truth": truth, "first": first, "second": second, "direction": seed % 3}


def test_roc_curves_intervals_and_tests_equal_procs():
    cases = [roc_case(seed) for seed in range(CASES)]
    expected = in_r(
        cases,
        """direction <- c("<", ">", "auto")[d$direction + 1]
        # The third level is empty.
        truth <- factor(d$truth, 0:2)
        roc1 <- pROC::roc(truth, d$first, direction = direction, quiet = TRUE)
        roc2 <- pROC::roc(truth, d$second, direction = roc1$direction, quiet = TRUE)
        best <- function(...) I(pROC::coords(roc1, "best", ...)$threshold)
        test <- function(...) {
          found <- pROC::roc.test(roc1, roc2, method = "delong", ...)
          list(figures = c(found$statistic, found$p.value), text = printed(print(found)))
        }
        c(roc1[c("thresholds", "sensitivities", "specificities", "direction")], list(
          ci = as.numeric(pROC::ci.auc(roc1, 0.9)), youden = best(),
          corner = best(best.method = "closest.topleft", best.weights = c(2, 0.25)),
          at = pROC::coords(roc1, d$first[1:2]), paired = test(),
          unpaired = test(paired = FALSE), greater = test(alternative = "greater")))""",
    )
    warnings.simplefilter("ignore", rc.PyrclassWarning)
    for case, r in zip(cases, expected, strict=True):
        truth = pd.Categorical(case["truth"].astype(int), [0, 1, 2])
        roc1 = rc.roc(truth, case["first"], direction=("<", ">", "auto")[case["direction"]])
        roc2 = rc.roc(truth, case["second"], direction=roc1.direction)
        assert roc1.direction == r["direction"]
        assert roc1.thresholds.tolist() == r["thresholds"]
        assert_close(roc1.sensitivities, r["sensitivities"], 1e-15)
        assert_close(roc1.specificities, r["specificities"], 1e-15)
        assert_close(roc1.ci(0.9), r["ci"], 1e-13)
        assert roc1.coords("best")["threshold"].tolist() == r["youden"]
        corner = roc1.coords("best", best_method="closest.topleft", best_weights=(2, 0.25))
        assert corner["threshold"].tolist() == r["corner"]
        assert_close(roc1.coords(case["first"][:2]), pd.DataFrame(r["at"]), 1e-15)
        for name, options in {
            "paired": {}, "unpaired": {"paired": False}, "greater": {"alternative": "greater"},
        }.items():  # fmt: skip
            found = rc.roc_test(roc1, roc2, **options)
            assert_close([found.statistic, found.p_value], r[name]["figures"], 1e-11)
            assert str(found).split("\n") == r[name]["text"]


def test_multiclass_auc_equals_procs():
    cases = []
    for seed in range(40):
        random = np.random.default_rng(seed)
        truth = np.r_[0:3, random.integers(0, 3, 40)]
        shares = (random.random((3, 43)) + 0.4 * (truth == np.c_[0:3])).round(1 + seed % 2)
        cases.append({"truth": truth, "shares": shares})
    expected = in_r(
        cases,
        """shares <- matrix(d$shares, ncol = 3, dimnames = list(NULL, 0:2))
        auc <- function(...) as.numeric(pROC::multiclass.roc(factor(d$truth), ...)$auc)
        c(auc(shares), auc(shares[, 2], quiet = TRUE))""",
    )
    warnings.simplefilter("ignore", rc.PyrclassWarning)
    for case, r in zip(cases, expected, strict=True):
        each = rc.multiclass_auc(case["truth"], pd.DataFrame(case["shares"].T))
        single = rc.multiclass_auc(case["truth"], case["shares"][1], direction="auto")
        assert_close([each.auc, single.auc], r, 1e-13)


def split_case(seed):
    random = np.random.default_rng(seed)
    n = int(random.choice([7, 23, 50, 130]))
    if seed % 2:
        y = random.choice(5, n, p=random.dirichlet(np.full(5, 0.7)))
    else:
        y = np.r_[-1, 1, random.normal(size=n - 2).round(random.choice([0, 1, 9]))]
        y = y * 10.0 ** random.integers(-5, 7) + random.choice([0, 0, 1000])
    share = random.choice([0.1, 0.5, 0.56, 0.7, 0.75])
    return {"y": y, "p": share, "k": random.integers(2, 12), "seed": seed}


def test_splits_and_sampling_equal_carets():
    cases = [split_case(seed) for seed in range(CASES)]
    expected = in_r(
        cases,
        """labels <- c("b", "_z", "B", "a", "10")
        y <- if (d$seed %% 2) factor(labels[d$y + 1], labels) else d$y
        rows <- function(splits) lapply(splits, function(x) I(x - 1L))
        set.seed(d$seed)
        list(
          partition = rows(caret::createDataPartition(y, 2, d$p)),
          folds = rows(caret::createFolds(y, d$k)),
          numbers = caret::createFolds(y, d$k, list = FALSE),
          repeated = rows(caret::createMultiFolds(y, d$k, 2)),
          bootstrap = rows(caret::createResample(y, 2)),
          grouped = rows(caret::groupKFold((seq_along(y) * 3) %% 7, 6)),
          balanced = if (is.factor(y) && length(unique(y)) > 1) rows(lapply(
            c(caret::downSample, caret::upSample),
            function(draw) draw(data.frame(row = seq_along(y)), droplevels(y))$row)),
          next_draw = runif(1))""",
    )
    for case, r in zip(cases, expected, strict=True):
        y, k, rng = pd.Series(case["y"]), int(case["k"]), rc.Rng(case["seed"])
        if case["seed"] % 2:
            y = pd.Series(pd.Categorical.from_codes(y, ["b", "_z", "B", "a", "10"]))

        def rows(splits):
            return {name: labels.tolist() for name, labels in splits.items()}

        assert rows(rc.create_data_partition(y, case["p"], times=2, seed=rng)) == r["partition"]
        assert rows(rc.create_folds(y, k, seed=rng)) == r["folds"]
        assert rc.create_folds(y, k, list=False, seed=rng).tolist() == r["numbers"]
        assert rows(rc.create_multi_folds(y, k, 2, seed=rng)) == r["repeated"]
        assert rows(rc.bootstrap(y, 2, seed=rng)) == r["bootstrap"]
        assert rows(rc.group_folds((y.index + 1) * 3 % 7, 6, seed=rng)) == r["grouped"]
        for draw, kept in zip((rc.undersample, rc.oversample), r["balanced"] or [], strict=False):
            assert draw(y.to_frame("y"), "y", seed=rng).index.tolist() == kept
        assert rc.runif(1, seed=rng)[0] == r["next_draw"]
