"""`cross_validate` and its result."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pyrclass.core.arguments import one_of, public
from pyrclass.core.errors import ArgumentError, warn
from pyrclass.core.result import Result
from pyrclass.core.rng import Seed, stream
from pyrclass.evaluate.assessment import Assessment
from pyrclass.evaluate.confusion import ConfusionMatrix, confusion_matrix
from pyrclass.evaluate.folds import Splits
from pyrclass.evaluate.inputs import Classes
from pyrclass.evaluate.measures import read_metrics
from pyrclass.evaluate.plans import read_plan
from pyrclass.evaluate.roc_curve import Roc, roc
from pyrclass.evaluate.score_plots import plot_fold_scores
from pyrclass.evaluate.small_runs import compiling_only_if_needed
from pyrclass.evaluate.task_reading import bound, read_task
from pyrclass.evaluate.training import resample
from pyrclass.evaluate.workflows import workflow

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@public
def cross_validate(
    model: Any,
    formula: str,
    data: Any,
    *,
    folds: Any = 10,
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
) -> CrossValidation:
    """Judge a model on rows that it has not seen. Compare `caret::train` with a one-row grid.

    `model`, `preprocess`, `balance`, `threshold` and the model's `options` are as in `workflow`.
    `folds` is a number of stratified folds, the result of a function such as `create_folds`, a
    fold for each row, or a list of (train, test) labels. Of two classes the second is `positive`
    by default. A `cost_matrix`, with the true classes in rows, adds the metric "cost". A failed
    fold raises, or with `on_error="warn"` is listed in `failures`. `n_jobs` goes to joblib.
    """
    made = workflow(model, preprocess=preprocess, balance=balance, threshold=threshold, **options)
    metrics, forgiven = read_metrics(metrics), may_fail(on_error, [made.name])
    task = read_task(formula, data, [made], metrics, positive, cost_matrix, engine)
    with stream(seed) as rng:
        task, plan = read_plan(folds, task, rng)
    named = {made.name: bound(made, task)}
    with compiling_only_if_needed([made], task, plan):
        return CrossValidation(resample(named, task, plan, metrics, n_jobs, forgiven)[0])


def may_fail(on_error: str, names: Iterable[str]) -> list[str]:
    return list(names) if one_of("on_error", on_error, ("raise", "warn")) == "warn" else []


def setting_text(found: Assessment) -> str:
    """The lines that say what was resampled, and how."""
    task, plan = found.task, found.plan
    classes = f", {task.size} classes" if task.size else ""
    if task.positive is not None:
        classes += f", positive class {task.positive_class}"
    lines = [
        f"{task.design.formula[:200]}: {len(plan.rows)} rows{classes}, {len(plan.folds)} folds"
    ]
    if left_out := sum(np.count_nonzero(~kept) for kept in found.judged):
        lines.append(f"{left_out} held-out rows lack a prediction and are not scored.")
    if found.is_pooled.any():
        lines.append("Metrics that need several rows are computed over all folds together.")
    return "\n".join(lines)


def failure_text(failures: pd.DataFrame) -> str:
    return f"\n\n{len(failures)} fits failed. See `failures`." if len(failures) else ""


def table_text(table: pd.DataFrame, index: bool = True) -> str:
    return table.to_string(index=index, float_format="{:.4g}".format, max_rows=60)


class CrossValidation(Result):
    """Scores and out-of-fold predictions. A fit in a fold starts from that fold's seed."""

    def __init__(self, found: Assessment) -> None:
        self._found, self.positive = found, found.task.positive_class

    @property
    def _fold_names(self) -> pd.Index:
        return pd.Index(self._found.plan.names, name="fold")

    @property
    def scores(self) -> pd.DataFrame:
        """A row for each fold and a column for each metric."""
        return pd.DataFrame(self._found.scores.copy(), self._fold_names, self._found.metrics)

    @property
    def summary(self) -> pd.DataFrame:
        """For each metric its `mean`, the usual `std_err`, and the `folds` that define it."""
        return self._found.summary()

    @property
    def mean(self) -> pd.Series:
        return self.summary["mean"]

    @property
    def folds(self) -> Splits:
        plan = self._found.plan
        return Splits(plan.folds, self._found.task.data.index.take(plan.rows), True, "test")

    @property
    def seeds(self) -> pd.Series:
        return pd.Series(self._found.plan.seeds, self._fold_names, name="seed")

    @property
    def chosen(self) -> pd.DataFrame:
        """The settings and threshold that each fold chose on its own training rows."""
        return pd.DataFrame([each.chosen for each in self._found.outcomes], self._fold_names)

    @property
    def failures(self) -> pd.DataFrame:
        return pd.DataFrame(list(self._found.failures.items()), columns=["fold", "error"])

    @property
    def predictions(self) -> pd.DataFrame:
        """Each held-out row in the data's order, with its `fold`, `truth` and `predicted`.

        A column `prob_<class>` follows for each class.
        """
        task, (rows, folds, (values, shares)) = self._found.task, self._found.pooled()
        columns: dict[str, Any] = {"fold": pd.Categorical.from_codes(folds, self._found.plan.names)}
        for name, part in (("truth", task.y[rows]), ("predicted", values)):
            categories = task.categories
            columns[name] = part if categories is None else Classes(part, categories).categorical()
        if shares is not None:
            columns |= zip(
                (f"prob_{label}" for label in task.classes.labels), shares.T, strict=True
            )
        return pd.DataFrame(columns, task.data.index.take(rows)).take(rows.argsort(kind="stable"))

    @property
    def probabilities(self) -> pd.DataFrame:
        """The out-of-fold probabilities, with a column for each class as `predict` gives them."""
        if not self._found.has_shares:
            raise ArgumentError(f"{self._found.name} gave no probabilities.")
        return self.predictions.iloc[:, 3:].set_axis(self._found.task.classes.categories, axis=1)

    def _pooled_truth(self) -> pd.Series:
        if not self._found.task.size:
            raise ArgumentError("This is a regression, which has no classes.")
        rows = self._found.pooled()[0]
        if len(np.unique(rows)) < len(rows):
            warn("Rows were held out more than once, so intervals and tests are too confident.")
        return self.predictions["truth"]

    def confusion_matrix(self) -> ConfusionMatrix:
        """Of all out-of-fold predictions together."""
        truth, costs = self._pooled_truth(), self._found.task.costs
        predicted = self.predictions["predicted"]
        return confusion_matrix(
            predicted, truth, positive=self.positive, cost_matrix=costs, na_rm=True
        )

    def roc(self) -> Roc:
        """Of all out-of-fold probabilities together."""
        truth = self._pooled_truth()
        return roc(truth, self.probabilities, positive=self.positive, direction="<", na_rm=True)

    def tidy(self) -> pd.DataFrame:
        return self.summary.reset_index()

    def glance(self) -> pd.DataFrame:
        found = self._found
        sizes = {"nobs": len(found.plan.rows), "folds": len(found.plan.folds)}
        figures = {"model": found.name, **sizes, "failed": len(found.failures)}
        return pd.DataFrame([figures | self.mean.to_dict()])

    def _title(self) -> str:
        return f"Cross-validation of {self._found.name}"

    def __str__(self) -> str:
        table = table_text(self.summary.rename_axis(None))
        head = f"{self._title()}\n{setting_text(self._found)}"
        return f"{head}\n\n{table}{failure_text(self.failures)}"

    @public
    def plot(self, ax: Axes | None = None, *, metric: str | None = None) -> Axes:
        """The score in each fold, with the mean and its standard error."""
        return plot_fold_scores([self._found], metric, ax)
