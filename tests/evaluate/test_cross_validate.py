import contextlib
import datetime
import decimal

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import pyrclass as rc
from tests.support.checks import assert_close
from tests.support.generate import generated
from tests.support.plain_r import reference

IRIS = rc.datasets.load("iris")
DATA = generated(3, 90, factors=1).set_axis([f"r{i}" for i in range(90)])


def spying(model, seen):
    def spy(formula, data, **options):
        seen.append(data)
        return model(formula, data, **options)

    return spy


def test_leave_one_out_equals_ldas_own_in_r():
    folds = rc.leave_one_out(IRIS)
    found = rc.cross_validate(rc.lda, "Species ~ .", IRIS, folds=folds, prior=[1 / 3] * 3)
    expected = np.array(reference("evaluation")["lda_left_out"])
    assert_close(found.probabilities, expected)
    assert found.mean[["accuracy", "kappa"]].tolist() == pytest.approx([0.98, 0.97])
    assert found.scores["kappa"].isna().all() and "all folds together" in str(found)


def test_a_loop_over_the_folds_and_seeds_gives_the_same():
    oracles = {
        "accuracy": metrics.accuracy_score,
        "kappa": metrics.cohen_kappa_score,
        "mcc": metrics.matthews_corrcoef,
        "balanced_accuracy": metrics.balanced_accuracy_score,
        "sensitivity": metrics.recall_score,
        "precision": metrics.precision_score,
        "f1": metrics.f1_score,
    }
    of_shares = {"auc": metrics.roc_auc_score, "brier": metrics.brier_score_loss}
    options = {"folds": 3, "metrics": [*oracles, *of_shares], "seed": 5}
    found = rc.cross_validate("random_forest", "y ~ .", DATA, ntree=11, **options)
    assert found.folds == rc.create_folds(DATA["y"], 3, seed=5)
    assert found.predictions["truth"].equals(DATA["y"])
    for name, held in found.folds.items():
        fit = rc.random_forest("y ~ .", DATA.drop(held), ntree=11, seed=found.seeds[name])
        share, truth = fit.predict(DATA.loc[held], "prob")["c1"], DATA.loc[held, "y"] == "c1"
        assert found.predictions.loc[held, "prob_c1"].tolist() == share.tolist()
        expected = [oracle(truth, share > 0.5) for oracle in oracles.values()]
        assert_close(
            found.scores.loc[name], expected + [f(truth, share) for f in of_shares.values()]
        )
    assert_close(found.summary["std_err"], found.scores.sem())
    assert found.confusion_matrix().positive == found.roc().positive == "c1"


def test_every_form_of_folds():
    splits = rc.create_folds(DATA["y"], 3, seed=1)
    numbers = rc.create_folds(DATA["y"], 3, list=False, seed=1)
    pairs = [(splits.train[name], splits.test[name]) for name in splits]
    expected = rc.cross_validate(rc.logistic, "y ~ x1", DATA, folds=splits).scores
    shuffled = DATA.assign(fold=numbers).sample(frac=1, random_state=1)
    for folds in (splits, splits.train, numbers, pairs, "fold", shuffled["fold"].tolist()):
        assert_close(
            rc.cross_validate(rc.logistic, "y ~ x1", shuffled, folds=folds).scores, expected
        )
    holdout = rc.cross_validate(rc.logistic, "y ~ x1", DATA, folds=pairs[0][0])
    assert_close(holdout.scores, expected[:1])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"folds": 1}, "folds must be at least 2"),
        ({"folds": {"a": ["r1"]}}, "folds must be a number"),
        ({"folds": [(["r1", "r2"], ["r2"])]}, "also holds out"),
        ({"folds": [(["r1"], ["zz"])]}, "lack: 'zz'"),
        ({"folds": "f1"}, "is a predictor"),
        ({"folds": rc.leave_one_out(IRIS)}, "divide 150 rows, but the data have 90"),
        ({"metrics": "rmse"}, "does not suit a response of classes"),
        ({"metrics": "cost"}, "needs a cost_matrix"),
        ({"positive": "c9"}, "one of the classes 'c0', 'c1'"),
        ({"prio": 1}, "Did you mean 'prior'"),
        ({"subset": "x1 > 0"}, "Pass the rows themselves"),
        ({"tol": -1}, "lda failed in Fold01: tol must be above 0"),
        ({"n_jobs": 0}, "n_jobs cannot be 0"),
    ],
)
def test_bad_arguments(options, message):
    with pytest.raises(rc.PyrclassError, match=message):
        rc.cross_validate(rc.lda, "y ~ .", DATA, **options)


@pytest.mark.filterwarnings("ignore::pyrclass.PyrclassWarning")
@pytest.mark.parametrize("model", ["lda", "logistic", "rpart", "random_forest"])
@pytest.mark.parametrize("term", ["rare", "text", "factor(code)", "flag", "x2:flag"])
def test_a_rare_level_does_not_end_the_run(model, term):
    is_tree = model in ("rpart", "random_forest")
    if ":" in term and is_tree:
        term = "as.numeric(flag)"
    code = np.r_[2, np.arange(89) % 2]
    data = DATA.assign(code=code, rare=pd.Categorical(code), text=code.astype(str), flag=code == 2)
    options = {"ntree": 5} if model == "random_forest" else {}
    expected = pytest.warns(rc.PyrclassWarning, match="In 1 of 3 fits .* training rows")
    with contextlib.nullcontext() if is_tree and "flag" in term else expected:
        found = rc.cross_validate(model, f"y ~ x1 + {term}", data, folds=3, **options)
    assert found.predictions.notna().all(axis=None)


def test_constant_predictors_give_one_warning_and_trees_none(recwarn):
    data = DATA.assign(**{f"rare{i}": (np.arange(90) == i) * 1.0 for i in range(3)})
    rc.cross_validate(rc.rpart, "y ~ .", data, folds=np.arange(90) % 3)
    assert not recwarn
    rc.cross_validate(rc.lda, "y ~ .", data, folds=np.arange(90) % 3)
    assert [str(each.message)[:35] for each in recwarn] == ["In 3 of 3 fits (lda), for example: "]


def test_qda_survives_a_level_that_one_class_lacks_in_a_fold():
    data = DATA.assign(rare=np.where(DATA.groupby("y", observed=True).cumcount() == 0, "z", "a"))
    folds = np.arange(90) % 3
    folds[(data["rare"] == "z").to_numpy()] = [0, 1]
    with pytest.warns(rc.PyrclassWarning) as given:
        found = rc.cross_validate(rc.qda, "y ~ x1 + rare", data, folds=folds)
    assert any("joins the commonest" in str(each.message) for each in given)
    plain = rc.cross_validate(rc.qda, "y ~ x1", data, folds=folds)
    assert_close(found.scores[:2], plain.scores[:2])


def test_a_class_that_training_rows_lack_gets_no_probability():
    found = rc.cross_validate(rc.lda, "Species ~ .", IRIS[:101], folds=3)
    assert found.probabilities["virginica"].iloc[100] == 0


def test_a_failed_fold_raises_or_is_listed():
    def fragile(formula, data, **options):
        if "r0" not in data.index:
            raise rc.DataError("r0 is needed")
        return rc.lda(formula, data, **options)

    folds = np.arange(90) % 3
    with pytest.raises(rc.DataError, match="fragile failed in Fold1: r0 is needed"):
        rc.cross_validate(fragile, "y ~ .", DATA, folds=folds)
    with pytest.warns(rc.PyrclassWarning, match="failed in some folds"):
        found = rc.cross_validate(fragile, "y ~ .", DATA, folds=folds, on_error="warn")
    assert found.failures.to_numpy().tolist() == [["Fold1", "DataError: r0 is needed"]]
    assert found.mean.isna().all() and found.scores["accuracy"].count() == 2
    assert "1 fits failed" in str(found)


def test_rows_without_a_response_or_a_prediction_are_reported():
    data = DATA.assign(x1=DATA["x1"].mask(np.arange(90) < 5), y=DATA["y"].mask(np.arange(90) > 86))
    with pytest.warns(rc.PyrclassWarning) as given:
        found = rc.cross_validate(rc.lda, "y ~ .", data, folds=3)
    assert "3 rows have no value of 'y'" in str(given[0].message)
    assert "no prediction for 5 of 87" in str(given[1].message)
    assert found.predictions["predicted"].count() == 82


def test_gaps_in_a_removed_column_cost_training_rows_as_in_r_and_are_pointed_out():
    data = DATA.assign(note=np.where(DATA["f1"] == "l0", np.nan, 1))
    with pytest.warns(rc.PyrclassWarning) as given:
        found = rc.cross_validate(rc.lda, "y ~ . - note", data, folds=3)
    assert "rows that lack 'note'" in str(given[0].message)
    assert found.predictions["predicted"].notna().all()
    kept = rc.cross_validate(rc.lda, "y ~ . - note", data, folds=3, preprocess="impute", seed=1)
    assert kept.scores.equals(rc.cross_validate(rc.lda, "y ~ .", DATA, folds=3, seed=1).scores)


def test_imputation_and_scaling_learn_from_training_rows_only():
    data, seen = DATA.assign(x1=DATA["x1"].mask(np.arange(90) % 7 == 0)), []
    options = {"folds": 3, "preprocess": ["impute", "scale"]}
    found = rc.cross_validate(spying(rc.logistic, seen), "y ~ x1", data, **options)
    for given, held in zip(seen, found.folds.values(), strict=True):
        filled = data["x1"].fillna(data["x1"].drop(held).median())
        scaled = data.assign(x1=(filled - filled.drop(held).mean()) / filled.drop(held).std())
        assert_close(given["x1"], scaled["x1"].drop(held))
        expected = rc.logistic("y ~ x1", scaled.drop(held)).predict(scaled.loc[held], "prob")
        assert_close(found.probabilities.loc[held], expected)


@pytest.mark.parametrize("kind", [float, decimal.Decimal, lambda day: datetime.date(2024, 1, day)])
def test_numbers_held_as_objects_are_imputed_by_their_median(kind):
    x = pd.Series([*map(kind, [1, 1, 3, 8, 9]), None], dtype=object)
    fit = rc.workflow(rc.lda, preprocess="impute").fit("y ~ x", {"x": x, "y": list("ababab")})
    assert fit.preparation.fills == {"x": kind(3)}


@pytest.mark.filterwarnings("ignore:.*do not vary in .mark")
@pytest.mark.parametrize("balance", ["down", "up", "smote"])
def test_balancing_sees_training_rows_only(balance):
    data, seen = IRIS[:70].assign(mark=np.arange(70) % 2 * 100.0), []
    spy, folds = spying(rc.rpart, seen), np.arange(70) % 2
    found = rc.cross_validate(spy, "Species ~ .", data, folds=folds, balance=balance)
    assert [given["mark"].unique().tolist() for given in seen] == [[100], [0]]
    assert [given["Species"].value_counts().nunique() for given in seen] == [1, 1]
    assert found.predictions.index.equals(data.index)


@pytest.mark.filterwarnings("ignore::pyrclass.PyrclassWarning")
def test_class_weights_reach_the_model_in_its_own_form():
    data = pd.concat([DATA[DATA["y"] == "c0"], DATA[DATA["y"] == "c1"][:12]])
    for model, own in [
        (rc.lda, {"prior": [0.5, 0.5]}),
        (rc.logistic, {"weights": rc.class_weights(data["y"], per_row=True)}),
    ]:
        found = rc.workflow(model, balance="weights").fit("y ~ x1", data)
        assert_close(
            found.predict(data, "prob"), model("y ~ x1", data, **own).predict(data, "prob")
        )
    with pytest.raises(rc.ArgumentError, match="knn takes no class weights"):
        rc.cross_validate(rc.knn, "y ~ x1", data, balance="weights")


def test_weights_follow_their_rows():
    weights = pd.Series(np.arange(90) % 4 + 1, DATA.index)
    found = rc.cross_validate(rc.logistic, "y ~ x1", DATA, folds=2, weights=weights[::-1])
    held = found.folds["Fold1"]
    fit = rc.logistic("y ~ x1", DATA.drop(held), weights=weights)
    assert_close(found.probabilities.loc[held], fit.predict(DATA.loc[held], "prob"))


def test_thresholds_and_costs():
    options = {"folds": 3, "cost_matrix": [[0, 1], [4, 0]], "seed": 1}
    fixed, bayes, learnt = (
        rc.cross_validate(rc.logistic, "y ~ .", DATA, threshold=threshold, **options)
        for threshold in (0.2, "bayes", "cost")
    )
    assert (fixed.predictions["predicted"] == "c1").equals(fixed.predictions["prob_c1"] >= 0.2)
    assert bayes.predictions.equals(fixed.predictions)
    rows = learnt.predictions.join(learnt.chosen, on="fold")
    assert (rows["predicted"] == "c1").equals(rows["prob_c1"] >= rows["threshold"])
    first = rows[rows["fold"] == "Fold1"]
    cost = np.array(options["cost_matrix"])[first["truth"].cat.codes, first["predicted"].cat.codes]
    assert learnt.scores.loc["Fold1", "cost"] == pytest.approx(cost.mean())


def test_inner_folds_see_training_rows_only_and_keep_groups_whole():
    seen, group = [], pd.Series(np.arange(90) % 9, DATA.index)
    folds = rc.group_folds(group, 3, balanced=True)
    made = rc.workflow(spying(rc.lda, seen), threshold="youden", inner_folds=2)
    rc.cross_validate(made, "y ~ x1", DATA, folds=folds)
    for fits, name in zip(np.arange(9).reshape(3, 3), folds, strict=True):
        one, other, final = (set(group[seen[i].index]) for i in fits)
        assert one.isdisjoint(other) and one | other == final == set(group[folds[name]])


@pytest.mark.parametrize(
    ("model", "response", "right", "values", "plain"),
    [
        ("logistic", "I(z > median(z))", ".", "z > z.median()", "x1 + x2"),
        ("lda", "factor(z > mean(z))", ".^2 - x2", "z > z.mean()", "x1 + x1:x2"),
        ("rpart", "scale(z)", ".", "(z - z.mean()) / z.std()", "x1 + x2"),
        ("lda", "as.integer(z > mean(x1))", ". + abs(x1)", "(z > x1.mean()) * 1", "x2 + abs(x1)"),
    ],
)
def test_a_computed_response_is_the_same_in_every_fold(model, response, right, values, plain):
    data = DATA[["x1", "x2"]].assign(z=np.exp(DATA["x1"] + rc.rnorm(90, seed=1)) - 1)
    folds = np.arange(90) % 3
    found = rc.cross_validate(model, f"{response} ~ {right}", data, folds=folds, seed=1)
    data["y"] = data.eval(values, engine="python")
    expected = rc.cross_validate(model, f"y ~ {plain}", data, folds=folds, seed=1)
    pd.testing.assert_frame_equal(found.predictions, expected.predictions)


def test_a_zero_one_response_is_classes_when_the_call_says_so():
    data = DATA.assign(y=DATA["y"].cat.codes)
    assert "rmse" in rc.cross_validate(rc.rpart, "y ~ .", data, folds=2).mean
    found = rc.cross_validate(rc.rpart, "y ~ .", data, folds=2, metrics="auc", seed=1)
    assert found.scores.equals(
        rc.cross_validate("rpart", "y ~ .", DATA, folds=2, metrics="auc", seed=1).scores
    )
    with pytest.raises(rc.ArgumentError, match="make the response a factor"):
        rc.cross_validate(rc.rpart, "I(y > 0) ~ .", data, metrics="auc")
