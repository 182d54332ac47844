import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import pyrclass as rc
from pyrclass.models import MODELS
from tests.support.checks import assert_close
from tests.support.generate import generated
from tests.support.plain_r import reference
from tests.support.process import run_python

DATA = generated(3, 120, factors=1)
GRIDS = {
    "lda": {"method": ["moment", "mle"]},
    "qda": {"method": ["moment", "mle"]},
    "logistic": {"threshold": [0.4, 0.5]},
    "multinom": {"decay": [0, 1]},
    "naive_bayes": {"laplace": [0, 1]},
    "knn": {"k": [1, 5]},
    "rpart": {"cp": [0.0, 0.03, 0.1]},
    "tree": {"mindev": [0.01, 0.1]},
    "decision_tree": {"criterion": ["gini", "entropy"]},
    "c50": {"trials": [1, 2]},
    "bagging": {"nbagg": [2, 3]},
    "random_forest": {"mtry": [1, 2], "ntree": 4},
    "gbm": {"n_trees": [3, 8], "n_minobsinnode": 3},
    "nnet": {"size": [1, 2], "maxit": 5},
    "svm": {"cost": [0.5, 2]},
}


@pytest.mark.parametrize(
    ("case", "data", "formula", "rule", "names"),
    [
        (
            "tuned_classes",
            "iris",
            "Species ~ Sepal.Length + Sepal.Width",
            "1se",
            {"accuracy": "Accuracy", "kappa": "Kappa"},
        ),
        (
            "tuned_numbers",
            "tips",
            "tip ~ total_bill + size + day",
            "best",
            {"rmse": "RMSE", "mae": "MAE"},
        ),
    ],
)
def test_tuning_rpart_equals_carets_train(case, data, formula, rule, names, engine):
    r, data = reference("evaluation")[case], rc.datasets.load(data)
    grid = {"cp": np.array(r["results"]["cp"], float)}
    found = rc.tune(rc.rpart, formula, data, grid, folds=5, rule=rule, seed=1, engine=engine)
    for ours, theirs in names.items():
        assert_close(found.results[ours], r["results"][theirs])
        assert_close(found.results[f"{ours}_se"] * np.sqrt(5), r["results"][f"{theirs}SD"])
    assert found.best_params == {"cp": r["best"]}
    assert found.fit.frame.equals(rc.rpart(formula, data, cp=r["best"], engine=engine).frame)


@pytest.mark.filterwarnings("ignore::pyrclass.PyrclassWarning")
@pytest.mark.parametrize(
    ("name", "classes"),
    [(name, 2) for name in MODELS] + [(name, 0) for name in MODELS if MODELS[name].regression],
)
def test_each_setting_scores_as_it_does_alone_and_natively(name, classes, engine):
    if engine not in MODELS[name].engines:
        with pytest.raises(rc.PyrclassError, match=f"{name} failed in Fold1"):
            rc.cross_validate(name, "y ~ .", DATA, folds=2, engine=engine)
        return
    data, options = generated(4, 80, factors=1, levels=2, classes=classes), {"folds": 2, "seed": 1}
    found = rc.tune(name, "y ~ .", data, GRIDS[name], engine=engine, **options)
    rows = found.results[list(GRIDS[name])].astype(object).to_dict("records")
    for settings, shared in zip(rows, found.candidates, strict=True):
        own = {"engine": MODELS[name].engines[0], **options, **settings}
        alone = rc.cross_validate(name, "y ~ .", data, **own)
        pd.testing.assert_frame_equal(shared.predictions, alone.predictions, atol=1e-7)
    assert found.predict(data).notna().all()


def test_ties_and_the_one_standard_error_rule_favour_the_simplest():
    found = rc.tune(rc.rpart, "y ~ .", DATA, {"cp": [0.95, 0.99, 0.9]}, folds=3)
    assert found.best_params == {"cp": 0.99}
    grid = {"k": [9, 1, 11, 13, 71]}
    found = rc.tune(rc.knn, "y ~ .", DATA, grid, folds=4, metric="brier", rule="1se", seed=2)
    table = found.results.set_index("k")
    limit = (table["brier"] + table["brier_se"])[table["brier"].idxmin()]
    assert (
        found.best_params["k"]
        == table.index[table["brier"] <= limit].max()
        != table["brier"].idxmin()
    )


def test_a_setting_that_fails_is_listed_and_never_chosen():
    with pytest.warns(rc.PyrclassWarning, match=r"knn no. 1 \(k = 0\)"):
        found = rc.tune(rc.knn, "y ~ .", DATA, {"k": [0, 3]}, folds=2, on_error="warn")
    assert found.best_params == {"k": 3}
    assert found.failures[["k", "fold"]].to_numpy().tolist() == [[0, "Fold1"], [0, "Fold2"]]


def test_the_final_fit_carries_its_steps_and_pickles():
    data = DATA.assign(x1=DATA["x1"].mask(DATA.index < 9) * 1000)
    options = {"folds": 2, "preprocess": ["impute", "scale"]}
    found = pickle.loads(
        pickle.dumps(rc.tune(rc.logistic, "y ~ x1", data, {"threshold": 0.3}, **options))
    )
    filled = data.fillna({"x1": data["x1"].median()})
    expected = rc.logistic("y ~ x1", filled).predict(filled, "prob")
    assert_close(found.fit.predict(data, "prob"), expected)
    assert (found.predict(data) == "c1").equals(expected["c1"] >= 0.3)


def test_noise_at_95_to_5_stays_at_chance_with_smote_and_tuning():
    honest, leaky = [], []
    for seed in range(2):
        noise = pd.DataFrame(np.random.default_rng(seed).normal(size=(3000, 8))).add_prefix("x")
        data = noise.assign(y=np.where(noise.index % 20, "common", "rare"))
        options = {"folds": 3, "outer": 3, "metric": "auc", "refit": False, "seed": seed}
        found = rc.tune(rc.knn, "y ~ .", data, {"k": [3, 15]}, balance="smote", **options)
        honest.append(found.nested.mean["auc"])
        leaked = rc.cross_validate(rc.knn, "y ~ .", rc.smote(data, "y"), k=3, folds=3)
        leaky.append(leaked.mean["auc"])
    # With 300 rare rows in all, the standard error of a chance AUC is about 0.02.
    assert abs(np.mean(honest) - 0.5) < 0.06
    assert min(leaky) > 0.9


def test_nested_assessment_repeats_the_search_in_each_outer_fold():
    options = {"grid": {"k": [1, 7, 21]}, "folds": 3}
    found = rc.tune(rc.knn, "y ~ .", DATA, outer=2, seed=1, **options)
    assert found.results.equals(rc.tune(rc.knn, "y ~ .", DATA, seed=1, **options).results)
    for name, held in found.nested.folds.items():
        inner = rc.tune(rc.knn, "y ~ .", DATA.drop(held), seed=found.nested.seeds[name], **options)
        assert found.nested.chosen.loc[name].to_dict() == inner.best_params
        assert_close(found.nested.probabilities.loc[held], inner.predict(DATA.loc[held], "prob"))


def test_comparison_shares_folds_and_widens_its_intervals():
    found = rc.compare_models([rc.lda, "rpart"], "y ~ .", DATA, folds=4, seed=1)
    assert list(found.results) == ["lda", "rpart", "logistic", "majority"]
    alone = rc.cross_validate(rc.rpart, "y ~ .", DATA, folds=4, seed=1)
    assert found.results["rpart"].scores.equals(alone.scores)
    majority = DATA["y"].value_counts(normalize=True).max()
    assert found.summary.loc["majority", ["accuracy", "auc"]].tolist() == pytest.approx(
        [majority, 0.5], abs=1e-3
    )
    gaps = alone.scores["auc"] - found.results["logistic"].scores["auc"]
    error = np.sqrt(gaps.var() * (1 / 4 + 1 / 3))
    interval, p_value = (
        stats.t.interval(0.95, 3, gaps.mean(), error),
        2 * stats.t.sf(abs(gaps.mean()) / error, 3),
    )
    assert_close(found.versus(metric="auc").loc["rpart"], [gaps.mean(), error, *interval, p_value])
    assert len(found.differences) == 6 * 5 and len(found.predictions) == 4 * len(DATA)


@pytest.mark.parametrize(("classes", "baselines"), [(3, ["multinom", "majority"]), (0, ["mean"])])
def test_baselines_suit_the_response_and_cost_no_rows(classes, baselines):
    data = generated(1, classes=classes, missing=0.05)
    found = rc.compare_models({"tree": rc.rpart}, "y ~ .", data, folds=2)
    assert list(found.results) == ["tree", *baselines]
    assert found.predictions["predicted"].notna().all()


def test_models_are_compared_on_the_rows_that_all_predict():
    data, folds = DATA.assign(x1=DATA["x1"].mask(DATA.index < 20)), DATA.index.to_numpy() % 2
    with pytest.warns(rc.PyrclassWarning, match="'lda' gave no prediction for 20 of 120"):
        found = rc.compare_models([rc.lda, rc.rpart], "y ~ .", data, folds=folds, baselines=False)
    rows = found.results["rpart"].predictions[20:]
    assert found.summary.loc["rpart", "accuracy"] == pytest.approx(
        (rows["truth"] == rows["predicted"]).mean()
    )


def test_plots_and_views():
    compared = rc.compare_models({"<i>$x^$": rc.lda}, "y ~ .", DATA, folds=3)
    for type in ("roc", "pr", "gain", "calibration"):
        assert len(compared.plot(type=type).get_legend().get_texts()) == 2
    for type, lines in [("scores", 3), ("differences", 2)]:
        ax = compared.plot(type=type)
        ax.figure.canvas.draw()
        assert len(ax.get_yticklabels()) == lines
    assert "<i>" not in compared._repr_html_()
    tuned = rc.tune(
        rc.rpart, "y ~ .", DATA, {"cp": [0.001, 0.01, 0.1], "minsplit": [5, 20]}, folds=2
    )
    legend = [text.get_text() for text in tuned.plot().get_legend().get_texts()]
    assert legend == ["minsplit = 5", "minsplit = 20", "chosen"]
    assert tuned.tidy()["chosen"].sum() == len(tuned.glance()) == 1
    assert tuned.scores.shape == (12, 5) and "The best by accuracy: cp = " in str(tuned)


def test_a_small_first_tuning_compiles_nothing(tmp_path):
    code = (
        "import sys, pyrclass as rc; iris = rc.datasets.load('iris');"
        "rc.tune('rpart', 'Species ~ .', iris, {'cp': [0.1, 0.01]}, engine='native');"
        "print('numba' in sys.modules)"
    )
    assert run_python(code, PYRCLASS_CACHE_DIR=tmp_path, PYRCLASS_JIT="").strip() == "False"
