"""`compare_models` and its result."""

from __future__ import annotations

import itertools
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy import special

from pyrclass.core.arguments import flag, one_of, public
from pyrclass.core.errors import ArgumentError
from pyrclass.core.plotting import plain
from pyrclass.core.result import Result
from pyrclass.core.rng import Seed, stream
from pyrclass.evaluate import baselines as simple
from pyrclass.evaluate.assessment import Assessment, mean_and_error
from pyrclass.evaluate.measures import MEASURES, read_metrics
from pyrclass.evaluate.plans import read_plan
from pyrclass.evaluate.precision_recall import pr_curve
from pyrclass.evaluate.ranking import top_k
from pyrclass.evaluate.reliability import calibration
from pyrclass.evaluate.roc_curve import confidence, roc
from pyrclass.evaluate.score_plots import chosen_metric, plot_fold_scores, plot_intervals
from pyrclass.evaluate.small_runs import compiling_only_if_needed
from pyrclass.evaluate.tables import ratio
from pyrclass.evaluate.task_reading import bound, read_task
from pyrclass.evaluate.training import resample
from pyrclass.evaluate.validation import (
    CrossValidation,
    failure_text,
    may_fail,
    setting_text,
    table_text,
)
from pyrclass.evaluate.workflows import Workflow, workflow

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_CURVES: dict[str, Any] = {"roc": roc, "pr": pr_curve, "gain": top_k, "calibration": calibration}


@public
def compare_models(
    models: Any,
    formula: str,
    data: Any,
    *,
    folds: Any = 10,
    metrics: Any = None,
    baselines: bool = True,
    conf_level: float = 0.95,
    positive: Any = None,
    cost_matrix: Any = None,
    preprocess: Any = None,
    balance: Any = None,
    threshold: float | str | None = None,
    on_error: str = "raise",
    n_jobs: int | None = None,
    engine: str = "auto",
    seed: Seed = None,
) -> ModelComparison:
    """Judge several models on the same folds. Compare `caret::resamples` and its `diff`.

    `models` is a list, or a mapping by name, of anything that `workflow` takes or returns. The
    `baselines` are logistic regression and the majority class, or the mean for a regression.
    `preprocess`, `balance` and `threshold` go to each model that has none of its own, apart from
    the majority class. The other arguments are as in `cross_validate`.
    """
    steps = {"preprocess": preprocess, "balance": balance, "threshold": threshold}
    named = {name: _with_steps(made, steps) for name, made in _named(models).items()}
    metrics, forgiven, upper = (
        read_metrics(metrics),
        may_fail(on_error, named),
        confidence(conf_level),
    )
    task = read_task(formula, data, list(named.values()), metrics, positive, cost_matrix, engine)
    added = simple.baselines(task, steps) if flag("baselines", baselines) else {}
    for name, made in added.items():
        if name not in named:
            named[name] = made
            # A model that the user did not ask for should not end the run.
            forgiven.append(name)
    with stream(seed) as rng:
        task, plan = read_plan(folds, task, rng)
    ready = {name: bound(made, task) for name, made in named.items()}
    with compiling_only_if_needed(list(ready.values()), task, plan):
        found = resample(ready, task, plan, metrics, n_jobs, forgiven)
    return ModelComparison(found, next(iter(added), None), upper)


def _named(models: Any) -> dict[str, Workflow]:
    if isinstance(models, Mapping):
        named = {str(name): workflow(model) for name, model in models.items()}
    else:
        named = {}
        for made in map(workflow, models if isinstance(models, list | tuple) else [models]):
            numbers = (f"{made.name} {number}" for number in itertools.count(2))
            named[next(n for n in itertools.chain([made.name], numbers) if n not in named)] = made
    if not named:
        raise ArgumentError("models is empty. Pass a list such as [rc.lda, rc.rpart].")
    return named


def _with_steps(made: Workflow, steps: Mapping[str, Any]) -> Workflow:
    own = {name for name in steps if getattr(made, name) not in (None, ())}
    shared = {name: step for name, step in steps.items() if name not in own}
    return made.changed(shared)


def _differences(first: Assessment, second: Assessment, upper: float) -> pd.DataFrame:
    """Nadeau and Bengio's corrected resampled t test, for each metric.

    Folds share training rows, so their scores vary less than independent ones would. The variance
    of the mean is therefore not s^2 / J, but s^2 (1 / J + n_test / n_train).
    """
    mean, error, count = mean_and_error(first.scores - second.scores)
    mean = np.where(first.is_pooled, first.estimates[0] - second.estimates[0], mean)
    if first.failures or second.failures:
        mean, error = mean * np.nan, error * np.nan
    error = error * np.sqrt(1 + count * first.plan.overlap)
    margin = special.stdtrit(count - 1, upper) * error
    statistic = np.where((mean == 0) & (error == 0), 0, ratio(mean, error))
    columns: dict[str, Any] = {"model": first.name, "versus": second.name, "metric": first.metrics}
    columns |= {"difference": mean, "std_err": error}
    columns |= {"conf_low": mean - margin, "conf_high": mean + margin}
    return pd.DataFrame(columns | {"p_value": 2 * special.stdtr(count - 1, -np.abs(statistic))})


class ModelComparison(Result):
    """`results` maps each model's name to its cross-validation.

    `reference` is the model that the printout compares with: the baseline, or else the best.
    """

    def __init__(self, found: list[Assessment], baseline: str | None, upper: float) -> None:
        self._found, self._upper = {each.name: each for each in found}, upper
        self._first, self.metric = found[0], found[0].metrics[0]
        self.results = {each.name: CrossValidation(each) for each in found}
        usable = baseline is not None and not self._found[baseline].failures
        self.reference = str(baseline) if usable else self.best

    @property
    def summary(self) -> pd.DataFrame:
        """The mean of each metric, with the best model by the first metric at the top."""
        means = pd.DataFrame({name: each.mean for name, each in self.results.items()}).T
        rising = not MEASURES[self.metric].larger_is_better
        ranked = means.sort_values(self.metric, ascending=rising, kind="stable")
        return ranked.rename_axis(index="model", columns=None)

    @property
    def best(self) -> str:
        return str(self.summary.index[0])

    def _stacked(self, field: str) -> pd.DataFrame:
        parts = {name: getattr(each, field) for name, each in self.results.items()}
        return pd.concat(parts, names=["model"]).reset_index(0)

    @property
    def scores(self) -> pd.DataFrame:
        """A row for each model and fold."""
        return self._stacked("scores").reset_index()

    @property
    def predictions(self) -> pd.DataFrame:
        """The out-of-fold predictions of one model after another."""
        done = {n: each for n, each in self.results.items() if len(each.failures) < len(each.seeds)}
        parts = {name: each.predictions for name, each in done.items()}
        return pd.concat(parts, names=["model"]).reset_index(0)

    @property
    def failures(self) -> pd.DataFrame:
        return self._stacked("failures").reset_index(drop=True)

    def _compared(self, pairs: Any) -> pd.DataFrame:
        parts = [_differences(self._found[a], self._found[b], self._upper) for a, b in pairs]
        if not parts:
            return _differences(self._first, self._first, self._upper).iloc[:0]
        return pd.concat(parts, ignore_index=True)

    @property
    def differences(self) -> pd.DataFrame:
        """`model` minus `versus` for every pair and metric, with no allowance for their number."""
        return self._compared(itertools.combinations(self._found, 2))

    @public
    def versus(self, reference: str | None = None, metric: str | None = None) -> pd.DataFrame:
        """Each other model minus one `reference`, in one metric."""
        reference = one_of("reference", reference or self.reference, list(self._found))
        table = self._compared(
            (name, reference) for name in self.summary.index if name != reference
        )
        table = table[table["metric"] == chosen_metric(self._first, metric)]
        return table.drop(columns=["versus", "metric"]).set_index("model")

    def tidy(self) -> pd.DataFrame:
        return self._stacked("summary").reset_index().iloc[:, [1, 0, 2, 3, 4]]

    def glance(self) -> pd.DataFrame:
        sizes = {"models": len(self._found), "folds": len(self._first.plan.folds)}
        return pd.DataFrame([sizes | {"metric": self.metric, "best": self.best}])

    def _title(self) -> str:
        return f"Comparison of {len(self._found)} models"

    def _interval_title(self, metric: str) -> str:
        return f"{metric} minus {self.reference}'s, with {200 * self._upper - 100:.4g}% intervals"

    def __str__(self) -> str:
        text = f"{self._title()}\n{setting_text(self._first)}\n\n"
        text += table_text(self.summary.rename_axis(None))
        if len(self._found) > 1:
            text += f"\n\n{self._interval_title(self.metric)} that allow for overlapping folds:\n"
            text += table_text(self.versus().rename_axis(None))
        return text + failure_text(self.failures)

    @public
    def plot(
        self, ax: Axes | None = None, *, type: str = "scores", metric: str | None = None
    ) -> Axes:
        """The "scores" or "differences" in a metric, or the models' curves on one plot.

        The curves are "roc", "pr", "gain" and "calibration", of all folds together.
        """
        if one_of("type", type, ("scores", "differences", *_CURVES)) == "scores":
            return plot_fold_scores([self._found[name] for name in self.summary.index], metric, ax)
        if type in _CURVES:
            return self._plot_curves(type, ax)
        table = self.versus(metric=metric)
        reach = table["conf_high"] - table["difference"]
        ax = plot_intervals(table.index.tolist(), table["difference"], reach, ax)
        ax.axvline(0, color="grey", linestyle=":", linewidth=1)
        ax.set_xlabel(plain(self._interval_title(chosen_metric(self._first, metric))))
        return ax

    def _plot_curves(self, type: str, ax: Axes | None) -> Axes:
        # The majority's pooled scores differ only by fold, which would draw a curve of noise.
        names = [n for n in self.summary.index if self._found[n].has_shares and n != "majority"]
        if not names:
            raise ArgumentError(f"A {type} plot needs a model that gives probabilities.")
        for name in names:
            each = self.results[name]
            options = {"positive": each.positive, "na_rm": True}
            curve = _CURVES[type](each.predictions["truth"], each.probabilities, **options)
            ax = curve.plot(ax, label=name)
        return ax
