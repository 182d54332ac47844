"""Confusion matrices, curves, rankings and thresholds, against stored R output and arithmetic."""

import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

import pyrclass as rc
from tests.support.checks import assert_close
from tests.support.plain_r import reference

R = reference("evaluation")
ASAH = pd.DataFrame(R["asah"])
TRUTH = pd.Series(["no", "yes", "no", "yes"], list("abcd"))
SCORE = pd.Series([0.1, 0.9, 0.6, 0.5], list("abcd"))
SCORERS = [rc.roc, rc.pr_curve, rc.top_k, rc.calibration, rc.choose_threshold]

tied_cases = st.lists(st.tuples(st.booleans(), st.integers(0, 5)), max_size=25).map(
    lambda rows: np.array([(False, 2), (True, 3), *rows]).T
)


@pytest.mark.parametrize(
    ("case", "data", "column", "mode"),
    [
        ("two_classes", "kyphosis", "Kyphosis", "sens_spec"),
        ("never_predicted", "iris", "Species", "everything"),
    ],
)
def test_confusion_matrix_equals_carets(case, data, column, mode):
    found = rc.confusion_matrix(R[case]["predicted"], rc.datasets.load(data)[column], mode=mode)
    assert_close(found.overall, R[case]["overall"], 1e-13)
    assert_close(found.by_class, R[case]["by_class"], 1e-13)
    assert str(found).split("\n") == R[case]["text"]


def test_mcc_g_mean_and_cost():
    truth, predicted = (
        np.repeat(list("aabb"), [40, 10, 5, 45]),
        np.repeat(list("abab"), [40, 10, 5, 45]),
    )
    found = rc.confusion_matrix(predicted, truth, cost_matrix=[[0, 1], [20, 0]])
    assert found.positive == "a"
    assert found.mcc == pytest.approx((40 * 45 - 10 * 5) / np.sqrt(50 * 50 * 45 * 55))
    assert found.g_mean == pytest.approx(np.sqrt(0.8 * 0.9))
    assert found.expected_cost() == pytest.approx((10 * 1 + 5 * 20) / 100)
    like_the_table = found.table * 0 + np.array([[0, 20], [1, 0]])
    assert found.expected_cost(like_the_table) == pytest.approx(1.1)
    assert found.expected_cost(like_the_table.T.iloc[::-1]) == pytest.approx(1.1)


def test_mcc_of_many_classes():
    predicted, truth = np.random.default_rng(1).integers(0, 4, (2, 200))
    expected = metrics.matthews_corrcoef(truth, predicted)
    assert rc.confusion_matrix(predicted, truth).mcc == pytest.approx(expected)


def test_classes_are_matched_by_label_or_value():
    backwards = pd.Categorical(["no", "yes", "yes", "yes"], ["yes", "no"])
    assert rc.confusion_matrix(backwards, TRUTH).table.to_numpy().tolist() == [[1, 0], [1, 2]]
    assert rc.confusion_matrix(SCORE > 0.3, [0, 1, 0, 1]).overall["Accuracy"] == 0.75
    assert rc.confusion_matrix(backwards, ["no"] * 4).overall["Accuracy"] == 0.25


@pytest.mark.parametrize(
    ("predicted", "truth", "message"),
    [
        (["no"], TRUTH, "predicted has 1 rows and truth has 4"),
        (TRUTH[::-1], TRUTH, "indexes of predicted and truth differ"),
        (TRUTH.str.upper(), TRUTH, "predicted has 'NO', 'YES', but the levels"),
        (["no", None, "no", "no"], TRUTH, "predicted is missing in 1 of 4"),
        (["no"], ["no"], "only the class 'no'"),
        ([], [], "no rows"),
        (TRUTH.to_frame(), TRUTH, "one value for each row"),
        (iter(TRUTH), TRUTH, "one value for each row"),
        (pd.Categorical([1, "1"]), [1, 1], "several categories that read '1'"),
    ],
)
def test_confusion_matrix_refuses(predicted, truth, message):
    with pytest.raises(rc.DataError, match=message):
        rc.confusion_matrix(predicted, truth)


def test_roc_equals_procs():
    first, second = (rc.roc(ASAH["outcome"], ASAH[name]) for name in ("s100b", "ndka"))
    assert_close(first.ci(), R["roc"]["ci"], 1e-13)
    assert_close(first.coords("best"), pd.DataFrame(R["roc"]["best"]), 1e-15)
    assert str(first).split("\n")[1:] == R["roc"]["text"]
    assert str(rc.roc_test(first, second)).split("\n") == R["roc"]["paired"]
    assert str(rc.roc_test(first, second, paired=False)).split("\n") == R["roc"]["unpaired"]


def test_a_backwards_score_looks_bad_and_is_pointed_out():
    with pytest.warns(rc.PyrclassWarning, match="pROC would reverse .* 0.7314, not 0.2686"):
        assert rc.roc(ASAH["outcome"], -ASAH["s100b"]).auc == pytest.approx(1 - R["roc"]["ci"][1])
    with pytest.warns(rc.PyrclassWarning, match="reversed the score"):
        found = rc.roc(ASAH["outcome"], -ASAH["s100b"], direction="auto")
    assert (found.direction, found.auc) == (">", pytest.approx(R["roc"]["ci"][1]))


def test_the_other_classs_column_is_pointed_out():
    with pytest.warns(rc.PyrclassWarning, match="named 'no', but the positive class is 'yes'"):
        rc.top_k(TRUTH, (1 - SCORE).rename("no"))


def test_curves_of_reordered_rows_are_not_paired():
    first, second = rc.roc(TRUTH, SCORE), rc.roc(TRUTH.iloc[[2, 3, 0, 1]], SCORE.iloc[[2, 3, 0, 1]])
    with pytest.warns(rc.PyrclassWarning, match="unpaired"):
        assert not rc.roc_test(first, second).paired
    with pytest.raises(rc.DataError, match="same rows"):
        rc.roc_test(first, second, paired=True)


def test_many_classes():
    iris = rc.datasets.load("iris")
    truth, width = iris["Species"], iris["Petal.Width"]
    shares = rc.lda("Species ~ Sepal.Width", iris, engine="native").predict(type="prob")
    expected = metrics.roc_auc_score(truth, shares, multi_class="ovo")
    assert rc.multiclass_auc(truth, shares.iloc[:, ::-1]).auc == pytest.approx(expected)
    expected = metrics.roc_auc_score(truth == "setosa", shares["setosa"])
    assert rc.roc(truth, shares, positive="setosa").auc == pytest.approx(expected)
    expected = metrics.roc_auc_score(truth[50:], width[50:])
    assert rc.roc(truth, width, levels=["versicolor", "virginica"]).auc == pytest.approx(expected)
    found = rc.calibration(truth, shares.iloc[:, ::-1])
    assert found.log_loss == pytest.approx(metrics.log_loss(truth, shares))
    assert found.brier == pytest.approx(((shares - pd.get_dummies(truth)) ** 2).sum(axis=1).mean())


@pytest.mark.parametrize("function", SCORERS)
@pytest.mark.parametrize(
    ("truth", "score", "message"),
    [
        (TRUTH, [0.5], "truth has 4 rows and score has 1"),
        (TRUTH, SCORE[::-1], "indexes of truth and score differ"),
        (TRUTH, SCORE.where(SCORE > 0.2), "score is missing in 1 of 4"),
        (TRUTH, SCORE * np.inf, "infinite"),
        (TRUTH, TRUTH, "must hold numbers"),
        (["no"] * 4, SCORE, "only the class 'no'"),
        (list("abcc"), SCORE, "3 classes"),
        (TRUTH, SCORE.to_frame("p"), "one column named for each of 'yes'"),
    ],
)
def test_bad_scores_are_refused(function, truth, score, message):
    with pytest.raises(rc.DataError, match=message):
        function(truth, score)


def test_missing_scores_can_be_left_out():
    assert rc.roc(TRUTH, SCORE.where(SCORE != 0.6), na_rm=True).auc == 1


@given(tied_cases)
def test_areas_with_ties(case):
    truth, score = case
    gaps = score[truth == 1, None] - score[truth == 0]
    assert rc.roc(truth, score, direction="<").auc == pytest.approx((np.sign(gaps).mean() + 1) / 2)
    found, (precision, recall, _) = rc.pr_curve(truth, score), metrics.precision_recall_curve(*case)
    assert found.average_precision == pytest.approx(metrics.average_precision_score(truth, score))
    assert_close(found.table[["precision", "recall"]], np.c_[precision, recall][-2::-1])


def test_top_k_gives_the_lectures_precisions():
    for early, late, expected in [(44, 256, [0.88, 0.60]), (48, 222, [0.96, 0.54])]:
        sold = np.repeat([1, 0, 1, 0, 1, 0], [early, 50 - early, late, 450 - late, 100, 400])
        found = rc.top_k(sold, -np.arange(1000), [50, 0.5])
        assert found.precision.to_dict() == dict(zip([50, 500], expected, strict=True))
        assert found.gain[50] == early / sold.sum()
        assert found.lift[50] == pytest.approx(expected[0] / sold.mean())


def test_top_k_is_the_mean_over_every_order_of_tied_rows():
    truth, score = np.array([1, 0, 1, 1, 0, 0]), np.array([3, 2, 2, 2, 1, 3])
    orders = [
        sorted(rows, key=lambda row: -score[row]) for rows in itertools.permutations(range(6))
    ]
    found = rc.top_k(truth, score, range(1, 7))
    assert_close(found.hits, truth[orders].cumsum(axis=1).mean(axis=0))
    assert found.table["threshold"].tolist() == [3, 3, 2, 2, 2, 1]
    with pytest.raises(rc.ArgumentError, match="k must be at most 6"):
        rc.top_k(truth, score, 7)


def test_calibration_equals_carets_table():
    prob, expected = ASAH["s100b"] / 2.5, pd.DataFrame(R["calibration"])
    found = rc.calibration(ASAH["outcome"], prob, bins=5)
    table, used = found.table, found.table["n"] > 0
    assert table["events"].tolist() == expected["Count"].tolist()
    assert_close(
        100 * table.loc[used, ["observed", "conf_low", "conf_high"]],
        expected.loc[used, ["Percent", "Lower", "Upper"]],
    )
    assert found.brier == pytest.approx(((ASAH["outcome"] == "Poor") - prob).pow(2).mean())
    assert found.log_loss == pytest.approx(metrics.log_loss(ASAH["outcome"], prob))
    even = rc.calibration(np.arange(20) % 2, np.arange(20) / 40, bins=4, strategy="quantile")
    assert even.table["n"].tolist() == [5] * 4
    with pytest.raises(rc.DataError, match="outside 0 to 1"):
        rc.calibration(TRUTH, SCORE * 2)


@given(tied_cases, st.sampled_from([0, 1]))
def test_no_threshold_costs_less_than_the_chosen_one(case, positive):
    (truth, score), costs = case, np.array([[0, 1], [3, 0]])
    found = rc.choose_threshold(truth, score, cost_matrix=costs, positive=positive)
    every = [
        costs[truth, np.where(score >= cut, positive, 1 - positive)].mean() for cut in range(7)
    ]
    assert found.value == pytest.approx(min(every))
    assert costs[truth, found.predict(score).astype(int)].mean() == pytest.approx(min(every))


def test_thresholds_by_other_criteria():
    truth, score = ASAH["outcome"], ASAH["s100b"]
    assert rc.choose_threshold(truth, score).threshold == R["roc"]["best"]["threshold"][0]
    best = max(metrics.f1_score(truth == "Poor", score >= cut) for cut in score.unique())
    assert rc.choose_threshold(truth, score, "f1").value == pytest.approx(best)


@pytest.mark.parametrize("function", SCORERS)
def test_models_overlay_and_labels_stay_text(function):
    truth = ASAH["outcome"].map({"Good": "<a>", "Poor": "<b>$x^$"})
    first, second = (function(truth, ASAH[name].rank(pct=True)) for name in ("s100b", "ndka"))
    ax = second.plot(first.plot(label="$x^$"), label="_second")
    ax.figure.canvas.draw()
    assert len(ax.get_legend().get_texts()) == 2
    assert len({line.get_color() for line in ax.get_legend().get_lines()}) == 2
    assert "<b>$x^$" in str(first) and "<b>" not in first._repr_html_()
