"""From the predictions in each fold to scores and their means."""

from __future__ import annotations

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pyrclass.core.errors import ArgumentError, DataError, listing, warn
from pyrclass.evaluate import grids
from pyrclass.evaluate.measures import MEASURES, Judged
from pyrclass.evaluate.plans import Plan
from pyrclass.evaluate.tables import ratio
from pyrclass.evaluate.task import Task
from pyrclass.evaluate.workflow_fit import Prediction
from pyrclass.evaluate.workflows import Workflow


class Outcome(NamedTuple):
    """One workflow in one fold. If it failed, there is no prediction but a `failure`."""

    prediction: Prediction | None
    chosen: dict[str, Any]
    failure: str = ""


def mean_and_error(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Of each column's scores that are defined: the mean, its standard error and their number."""
    count = np.count_nonzero(~np.isnan(scores), axis=0)
    mean = ratio(np.nansum(scores, axis=0), count)
    variance = ratio(np.nansum((scores - mean) ** 2, axis=0), np.maximum(count - 1, 0))
    return mean, np.sqrt(ratio(variance, count)), count


@dataclass(frozen=True)
class Assessment:
    """One workflow over all folds. `judged` marks, in each fold, the rows that are scored."""

    name: str
    outcomes: list[Outcome]
    judged: list[np.ndarray]
    metrics: tuple[str, ...]
    task: Task
    plan: Plan

    @property
    def failures(self) -> dict[str, str]:
        pairs = zip(self.plan.names, self.outcomes, strict=True)
        return {fold: outcome.failure for fold, outcome in pairs if outcome.failure}

    @property
    def has_shares(self) -> bool:
        return any(each.prediction and each.prediction.shares is not None for each in self.outcomes)

    def pooled(self) -> tuple[np.ndarray, np.ndarray, Prediction]:
        """The held-out rows of the folds that did not fail, their folds and their predictions."""
        done = {i: each.prediction for i, each in enumerate(self.outcomes) if each.prediction}
        if not done:
            raise DataError(f"{self.name} failed in every fold: {self.outcomes[0].failure}")
        rows = [self.plan.test(i) for i in done]
        values = np.concatenate([each.values for each in done.values()])
        shares: Any = [each.shares for each in done.values()]
        pooled = Prediction(values, np.concatenate(shares) if self.has_shares else None)
        return np.concatenate(rows), np.repeat(list(done), list(map(len, rows))), pooled

    def _score(self, rows: np.ndarray, found: Prediction, kept: np.ndarray) -> list[float]:
        task, shares = self.task, None if found.shares is None else found.shares[kept]
        truth = task.y[rows[kept]]
        judged = Judged(truth, found.values[kept], shares, task.size, task.positive, task.costs)
        return [
            float(measure.of(judged))
            if len(truth) and (shares is not None or measure.needs != "probabilities")
            else np.nan
            for measure in map(MEASURES.__getitem__, self.metrics)
        ]

    @functools.cached_property
    def is_pooled(self) -> np.ndarray:
        """The metrics that a single held-out row cannot give."""
        return np.array([not MEASURES[m].by_row for m in self.metrics]) & self.plan.leaves_one_out

    @functools.cached_property
    def scores(self) -> np.ndarray:
        """A row for each fold and a column for each metric."""
        scores = np.full((len(self.outcomes), len(self.metrics)), np.nan)
        for i, outcome in enumerate(self.outcomes):
            if outcome.prediction:
                scores[i] = self._score(self.plan.test(i), outcome.prediction, self.judged[i])
        scores[:, self.is_pooled] = np.nan
        return scores

    @functools.cached_property
    def estimates(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """As `mean_and_error`. There is no mean without every fold, as the rest may be easier."""
        mean, error, count = mean_and_error(self.scores)
        if self.failures:
            return mean * np.nan, error * np.nan, count
        if self.is_pooled.any():
            rows, _, found = self.pooled()
            pooled = self._score(rows, found, np.concatenate(self.judged))
            mean = np.where(self.is_pooled, pooled, mean)
        return mean, error, count

    def summary(self) -> pd.DataFrame:
        columns = dict(zip(("mean", "std_err", "folds"), self.estimates, strict=True))
        return pd.DataFrame(columns, pd.Index(self.metrics, name="metric"), copy=True)


def assess(
    outcomes: Mapping[str, list[Outcome]], task: Task, plan: Plan, metrics: tuple[str, ...]
) -> list[Assessment]:
    """Score all workflows on the rows that each of them predicts, and say what is left out."""
    judged = [np.ones(len(fold.test), bool) for fold in plan.folds]
    lacking: dict[str, None] = {}
    for name, found in outcomes.items():
        for kept, outcome in zip(judged, found, strict=True):
            if outcome.prediction and not (known := outcome.prediction.known).all():
                kept &= known
                lacking[name] = None
    if lacking:
        left_out, held = sum(np.count_nonzero(~kept) for kept in judged), sum(map(len, judged))
        warn(
            f"{listing(lacking, 3)} gave no prediction for {left_out} of {held} held-out rows, "
            'which count in no score. Where values are missing, preprocess="impute" keeps them.'
        )
    trial = [Assessment(name, found, judged, (), task, plan) for name, found in outcomes.items()]
    metrics = _usable_metrics(metrics, trial)
    made = [
        Assessment(name, found, judged, metrics, task, plan) for name, found in outcomes.items()
    ]
    _warn_of_gaps(made)
    return made


def _usable_metrics(metrics: tuple[str, ...], found: list[Assessment]) -> tuple[str, ...]:
    blind = [each.name for each in found if not each.has_shares and not each.failures]
    needy = [name for name in metrics if MEASURES[name].needs == "probabilities"]
    if blind and needy:
        raise ArgumentError(
            f"The metric {needy[0]!r} needs probabilities, which {listing(blind, 3)} does not "
            "give. For svm, pass probability=True."
        )
    dropped = "probabilities" if len(blind) == len(found) else ""
    defaults = found[0].task.default_metrics
    return metrics or tuple(name for name in defaults if MEASURES[name].needs != dropped)


def _warn_of_gaps(found: list[Assessment]) -> None:
    failed = [each for each in found if each.failures]
    if failed:
        fold, failure = next(iter(failed[0].failures.items()))
        warn(
            f"{listing((each.name for each in failed), 3)} failed in some folds, and so has no "
            f"mean. The result's `failures` lists them. The first, in {fold}: {failure}"
        )
    partial: dict[str, None] = {}
    for each in found:
        for name, count, pooled in zip(
            each.metrics, each.estimates[2], each.is_pooled, strict=True
        ):
            given = each.has_shares or MEASURES[name].needs != "probabilities"
            if count < len(each.outcomes) and given and not pooled and not each.failures:
                partial[name] = None
    if partial:
        warn(
            f"Some folds have no value of {listing(partial)}, as when they hold out one class "
            "only. The means are over the other folds."
        )


def best_candidate(found: Sequence[Assessment], made: Workflow) -> int:
    """The row of the grid that the workflow's rule chooses by the first metric."""
    means, errors = np.array([[part[0] for part in each.estimates[:2]] for each in found]).T
    sign = -1 if MEASURES[found[0].metrics[0]].larger_is_better else 1
    return grids.choose(made.grid, sign * means, errors, made.rule)
