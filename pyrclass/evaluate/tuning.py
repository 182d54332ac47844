"""`tune` and its result."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import pandas as pd

from pyrclass.core.arguments import flag, public
from pyrclass.core.errors import ArgumentError
from pyrclass.core.result import Result
from pyrclass.core.rng import Seed, stream
from pyrclass.evaluate.assessment import Assessment, best_candidate
from pyrclass.evaluate.grids import settings_text
from pyrclass.evaluate.measures import read_metrics
from pyrclass.evaluate.plans import read_plan
from pyrclass.evaluate.score_plots import plot_grid
from pyrclass.evaluate.shortcuts import families, for_refit
from pyrclass.evaluate.small_runs import compiling_only_if_needed
from pyrclass.evaluate.task_reading import bound, read_task
from pyrclass.evaluate.training import resample, train
from pyrclass.evaluate.validation import (
    CrossValidation,
    failure_text,
    may_fail,
    setting_text,
    table_text,
)
from pyrclass.evaluate.workflow_fit import WorkflowFit
from pyrclass.evaluate.workflows import Workflow, workflow

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@public
def tune(
    model: Any,
    formula: str,
    data: Any,
    grid: Any = None,
    *,
    folds: Any = 10,
    metric: str | None = None,
    rule: str | None = None,
    refit: bool = True,
    outer: Any = None,
    metrics: Any = None,
    positive: Any = None,
    cost_matrix: Any = None,
    preprocess: Any = None,
    balance: Any = None,
    threshold: float | str | None = None,
    on_error: str = "raise",
    n_jobs: int | None = None,
    engine: str = "auto",
    seed: Seed = None,
    **options: Any,
) -> Tuning:
    """Choose settings by resampling, and refit with them. Compare `caret::train(tuneGrid = )`.

    `grid` maps arguments of the model, or steps, to the values to combine; it may also be a frame
    or a list of dicts. `rule` is "best", or "1se" for the simplest setting within one standard
    error of the best `metric`. The winner's score is optimistic, so `outer` takes further folds
    that each repeat the whole search, for `nested`. The other arguments are as in `cross_validate`.
    """
    if isinstance(folds, int) and folds > 1 and "inner_folds" not in options:
        options["inner_folds"] = folds
    if grid is None and not getattr(model, "grid", None):
        raise ArgumentError('tune needs a grid, such as {"cp": [0.1, 0.01, 0.001]}.')
    steps = {"preprocess": preprocess, "balance": balance, "threshold": threshold}
    made = workflow(model, grid=grid, metric=metric, rule=rule, **steps, **options)
    metrics, refit = read_metrics(metrics), flag("refit", refit)
    task = read_task(formula, data, [made], metrics, positive, cost_matrix, engine)
    made = replace(bound(made, task), metric=made.metric or (metrics or task.default_metrics)[0])
    metrics = read_metrics([made.metric, *(metrics or task.default_metrics[:2])])
    candidates, nested, final = made.named_candidates(), None, None
    with stream(seed) as rng:
        task, plan = read_plan(folds, task, rng)
        # Drawn from a copy, so that asking for a nested assessment changes nothing else.
        outer_plan = None if outer is None else read_plan(outer, task, rng.copy())
    settings, forgiven = list(candidates.values()), may_fail(on_error, candidates)
    with compiling_only_if_needed([settings[kin[0]] for kin in families(settings)], task, plan):
        found = resample(candidates, task, plan, metrics, n_jobs, forgiven, share_fits=True)
        best = best_candidate(found, made)
        if refit:
            with stream(rng):
                final = train(for_refit(settings[best]), task, plan.rows, rng)
    if outer_plan is not None:
        named = {f"tuned {made.name}": made}
        assessed = resample(named, *outer_plan, metrics, n_jobs, may_fail(on_error, named))
        nested = CrossValidation(assessed[0])
    return Tuning(made, found, best, final, nested)


def _narrowed(values: pd.Series) -> pd.Series:
    """Numbers as numbers, while a setting of None stays None."""
    return values if values.hasnans else values.infer_objects()


class Tuning(Result):
    """`best_params` is the choice, and `nested` the assessment on `outer` folds, or None."""

    def __init__(
        self,
        made: Workflow,
        found: list[Assessment],
        best: int,
        final: WorkflowFit | None,
        nested: CrossValidation | None,
    ) -> None:
        self._made, self._found, self._best, self._final = made, found, best, final
        self.metric, self.rule, self.nested = found[0].metrics[0], made.rule, nested

    @property
    def best_params(self) -> dict[str, Any]:
        return dict(self._made.grid[self._best])

    @property
    def best(self) -> CrossValidation:
        """The chosen setting's scores and predictions, which are optimistic."""
        return CrossValidation(self._found[self._best])

    @property
    def predictions(self) -> pd.DataFrame:
        return self.best.predictions

    @property
    def candidates(self) -> list[CrossValidation]:
        """Those of each row of `results`."""
        return [CrossValidation(each) for each in self._found]

    @property
    def _grid(self) -> pd.DataFrame:
        grid = pd.DataFrame(list(self._made.grid), dtype=object)
        # svm's argument `cost` would otherwise share its name with the metric.
        clashes = {name: f"{name}_" for name in (*self._found[0].metrics, "fold", "error")}
        return grid.apply(_narrowed).rename(columns=clashes)

    @property
    def results(self) -> pd.DataFrame:
        """Each setting, with the mean of each metric and its standard error."""
        metrics = self._found[0].metrics
        names = [*metrics, *(f"{name}_se" for name in metrics)]
        figures = [[*each.estimates[0], *each.estimates[1]] for each in self._found]
        return self._grid.join(pd.DataFrame(figures, columns=names))

    def _by_setting(self, field: str) -> pd.DataFrame:
        parts = [getattr(each, field) for each in self.candidates]
        parts = [part.reset_index(drop=field == "failures") for part in parts]
        stacked = pd.concat(parts, keys=range(len(parts))).droplevel(1)
        return self._grid.join(stacked, how="inner").reset_index(drop=True)

    @property
    def scores(self) -> pd.DataFrame:
        """A row for each setting and fold."""
        return self._by_setting("scores")

    @property
    def failures(self) -> pd.DataFrame:
        return self._by_setting("failures")

    def _refitted(self) -> WorkflowFit:
        if self._final is None:
            raise ArgumentError("There is no final fit, because of refit=False.")
        return self._final

    @property
    def fit(self) -> Any:
        """The fit to all rows. If it needs steps to predict, it is their fit, with a `model`."""
        final = self._refitted()
        return final if final.preparation or final.threshold is not None else final.model

    @public
    def predict(self, data: Any, type: str | None = None, *, seed: Seed = None) -> Any:
        """Classes, numbers or with `type="prob"` probabilities, from the fit to all rows."""
        return self._refitted().predict(data, type, seed=seed)

    def tidy(self) -> pd.DataFrame:
        return self.results.assign(chosen=[i == self._best for i in range(len(self._found))])

    def glance(self) -> pd.DataFrame:
        figures = {"model": self._made.name, "metric": self.metric, "rule": self.rule}
        if self.nested is not None:
            figures[f"nested_{self.metric}"] = self.nested.mean[self.metric]
        return pd.DataFrame([figures | self.results.to_dict("records")[self._best]])

    def _title(self) -> str:
        return f"Tuning of {self._made.name}"

    def __str__(self) -> str:
        others = [f"{name}_se" for name in self._found[0].metrics[1:]]
        table = table_text(self.results.drop(columns=others), index=False)
        rule = "The best" if self.rule == "best" else "The simplest within a standard error"
        text = (
            f"{self._title()}\n{setting_text(self._found[0])}\n\n{table}\n\n"
            f"{rule} by {self.metric}: {settings_text(self.best_params)}"
        )
        if self.nested is not None:
            mean, error, _ = self.nested.summary.loc[self.metric]
            text += f"\nNested {self.metric}: {mean:.4g} (standard error {error:.2g})"
        return text + failure_text(self.failures)

    @public
    def plot(self, ax: Axes | None = None, *, metric: str | None = None) -> Axes:
        """The metric over the grid, with the choice ringed."""
        return plot_grid(self._made.grid, self._found, self._best, metric, ax)
