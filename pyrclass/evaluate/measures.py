"""The measures that resampling reports, by name."""

from __future__ import annotations

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from pyrclass.core.arguments import one_of
from pyrclass.core.errors import ArgumentError
from pyrclass.evaluate import tables
from pyrclass.evaluate.reliability import brier_score, log_loss
from pyrclass.evaluate.score_counts import ScoreCounts, pair_aucs


@dataclass(frozen=True)
class Judged:
    """Held-out rows. Classes are positions among `size` classes, which is 0 for a regression."""

    truth: np.ndarray
    predicted: np.ndarray
    shares: Any
    size: int
    positive: int | None
    costs: Any

    @functools.cached_property
    def table(self) -> np.ndarray:
        return tables.count_table(self.predicted, self.truth, self.size)

    def counts(self, code: int) -> ScoreCounts:
        return ScoreCounts.of(self.truth == code, self.shares[:, code])

    def of_class(self, values: np.ndarray) -> Any:
        """The positive class's value, or without one the mean over the classes that occur."""
        if self.positive is None:
            return tables.mean_over_classes(self.table, values)
        return values[self.positive]


@dataclass(frozen=True)
class Measure:
    """`needs` is "classes", "probabilities" or "numbers". A measure `by_row` suits a single row."""

    of: Callable[[Judged], Any]
    needs: str = "classes"
    larger_is_better: bool = True
    by_row: bool = False


def _auc(rows: Judged) -> float:
    if rows.positive is not None:
        return rows.counts(rows.positive).auc
    pairs = list(pair_aucs(rows.truth, rows.shares).values())
    return float(tables.ratio(sum(pairs), len(pairs)))


def _average_precision(rows: Judged) -> Any:
    return rows.of_class(np.array([rows.counts(c).average_precision for c in range(rows.size)]))


def _precision(rows: Judged) -> Any:
    # Leaving out the folds in which a class is never predicted would reward never predicting it.
    return rows.of_class(np.nan_to_num(tables.precision(rows.table)))


def _r_squared(rows: Judged) -> Any:
    """caret's R squared, which is the squared correlation. A constant prediction has 0."""
    if np.ptp(rows.truth) == 0 or np.ptp(rows.predicted) == 0:
        return 0.0 if np.ptp(rows.truth) else np.nan
    return np.corrcoef(rows.truth, rows.predicted)[0, 1] ** 2


MEASURES = {
    "accuracy": Measure(lambda r: tables.accuracy(r.table), by_row=True),
    "error": Measure(lambda r: 1 - tables.accuracy(r.table), "classes", False, True),
    "kappa": Measure(lambda r: tables.kappa(r.table)),
    "mcc": Measure(lambda r: tables.mcc(r.table)),
    "balanced_accuracy": Measure(lambda r: tables.balanced_accuracy(r.table)),
    "g_mean": Measure(lambda r: tables.g_mean(r.table)),
    "sensitivity": Measure(lambda r: r.of_class(tables.sensitivity(r.table))),
    "specificity": Measure(lambda r: r.of_class(tables.specificity(r.table))),
    "precision": Measure(_precision),
    "recall": Measure(lambda r: r.of_class(tables.sensitivity(r.table))),
    "f1": Measure(lambda r: r.of_class(tables.f1(r.table))),
    "cost": Measure(lambda r: tables.expected_cost(r.table, r.costs), "classes", False, True),
    "auc": Measure(_auc, "probabilities"),
    "average_precision": Measure(_average_precision, "probabilities"),
    "brier": Measure(lambda r: brier_score(r.truth, r.shares), "probabilities", False, True),
    "log_loss": Measure(lambda r: log_loss(r.truth, r.shares), "probabilities", False, True),
    "rmse": Measure(lambda r: np.sqrt(np.mean((r.truth - r.predicted) ** 2)), "numbers", False),
    "mae": Measure(lambda r: np.abs(r.truth - r.predicted).mean(), "numbers", False, True),
    "r_squared": Measure(_r_squared, "numbers"),
}


def read_metrics(metrics: Any) -> tuple[str, ...]:
    """The names that a `metrics=` argument gives, in lower case."""
    if metrics is None:
        return ()
    names = metrics if isinstance(metrics, list | tuple) else [metrics]
    lowered = (name.lower() if isinstance(name, str) else name for name in names)
    return tuple(dict.fromkeys(one_of("A metric", name, list(MEASURES)) for name in lowered))


def default_metrics(classifies: bool, has_costs: bool) -> tuple[str, ...]:
    """The first is the one that chooses among models."""
    if not classifies:
        return ("rmse", "mae", "r_squared")
    return ("cost",) * has_costs + ("accuracy", "kappa", "auc", "brier", "log_loss")


def check_metrics(names: tuple[str, ...], classifies: bool, has_costs: bool) -> None:
    for name in names:
        if (MEASURES[name].needs != "numbers") != classifies:
            held = "classes" if classifies else "numbers"
            raise ArgumentError(f"The metric {name!r} does not suit a response of {held}.")
    if "cost" in names and not has_costs:
        raise ArgumentError('The metric "cost" needs a cost_matrix.')
