"""From a `folds=` argument to row positions, with a seed for each fold."""

from __future__ import annotations

import numbers
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pyrclass.core.arguments import INT_MAX, whole
from pyrclass.core.errors import ArgumentError, DataError, listing, warn
from pyrclass.core.rng import Rng
from pyrclass.core.table import Table
from pyrclass.evaluate.folds import (
    Fold,
    Splits,
    dealt_groups,
    folds_of,
    numbered,
    others,
    stratified_numbers,
)
from pyrclass.evaluate.task import Task


class Split(NamedTuple):
    """One fold as a worker gets it, with positions in the task."""

    name: str
    train: np.ndarray
    test: np.ndarray
    rng: Rng


@dataclass(frozen=True)
class Plan:
    """Folds whose positions count within `rows`, the rows of the task that take part.

    Every model starts a fold from that fold's seed, so neither the order of the work nor the
    worker that does it can change a result.
    """

    rows: np.ndarray
    folds: list[Fold]
    seeds: list[int]
    sample_kind: str

    @classmethod
    def of(cls, rows: np.ndarray, folds: list[Fold], rng: Rng) -> Plan:
        seeds = (rng.uniforms(len(folds)) * INT_MAX).astype(np.int64).tolist()
        return cls(rows, folds, seeds, rng.sample_kind)

    def split(self, position: int) -> Split:
        fold, rng = self.folds[position], Rng(self.seeds[position], self.sample_kind)
        return Split(fold.name, self.rows[fold.train(len(self.rows))], self.test(position), rng)

    def test(self, position: int) -> np.ndarray:
        return self.rows[self.folds[position].test]

    @property
    def names(self) -> list[str]:
        return [fold.name for fold in self.folds]

    @property
    def leaves_one_out(self) -> bool:
        return all(len(fold.test) == 1 for fold in self.folds)

    @property
    def overlap(self) -> float:
        """Held-out rows for each distinct training row."""
        n = len(self.rows)
        trained = (
            n - len(f.test) if f.kept is None else len(np.unique(f.kept)) for f in self.folds
        )
        return sum(len(fold.test) for fold in self.folds) / sum(trained)


def drawn_plan(task: Task, rows: np.ndarray, k: int, rng: Rng) -> Plan:
    """`k` folds of `rows`, which keep groups whole if there are any, or else are stratified."""
    if task.groups is None:
        return Plan.of(rows, folds_of(stratified_numbers(task.response(rows), k, rng)), rng)
    return Plan.of(rows, folds_of(dealt_groups(task.groups[rows], k, rng)), rng)


def read_plan(folds: Any, task: Task, rng: Rng) -> tuple[Task, Plan]:
    """The plan, and the task with the groups that any inner folds must keep whole."""
    rows, index = task.labelled_rows, task.data.index
    if isinstance(folds, numbers.Number):
        return task, drawn_plan(task, rows, whole("folds", folds, 2), rng)
    if isinstance(folds, Splits):
        places = _places(folds, index)
        given = [_moved(fold, places) for fold in folds.folds.values()]
        if folds.groups is not None:
            task = replace(task, groups=folds.groups[np.argsort(places)])
    else:
        given = _given_folds(folds, task)
    places = np.full(len(index), -1)
    places[rows] = np.arange(len(rows))
    given = [_moved(fold, places) for fold in given]
    # A fold whose held-out rows all lack a response has nothing to judge.
    usable = [fold for fold in given if len(fold.test)]
    if not usable:
        raise DataError("No fold holds out a row that has a response.")
    if len(usable) < len(given):
        empty = listing(fold.name for fold in given if not len(fold.test))
        warn(f"There is no held-out row with a response in {empty}, so nothing is fitted there.")
    return task, Plan.of(rows, usable, rng)


def _moved(fold: Fold, places: np.ndarray) -> Fold:
    """A fold with each row at its new place. Rows whose place is -1 are left out."""
    test = places[fold.test]
    if fold.kept is None:
        return Fold(fold.name, test[test >= 0])
    kept = places[fold.kept]
    return Fold(fold.name, test[test >= 0], kept[kept >= 0])


def _places(splits: Splits, index: pd.Index) -> np.ndarray:
    if len(splits.index) != len(index):
        raise ArgumentError(
            f"The folds divide {len(splits.index)} rows, but the data have {len(index)}."
        )
    return _positions(splits.index, index) if splits.labelled else np.arange(len(index))


def _positions(labels: Any, index: pd.Index) -> np.ndarray:
    if not index.is_unique:
        raise DataError(
            "The folds hold labels, but the index has duplicates. Use data.reset_index(drop=True)."
        )
    labels = labels if isinstance(labels, pd.Index) else pd.Index(labels)
    places = index.get_indexer(labels)
    if (places < 0).any():
        raise ArgumentError(
            f"The folds have labels that the data lack: {listing(labels[places < 0])}."
        )
    return places


def _given_folds(folds: Any, task: Task) -> list[Fold]:
    index = task.data.index
    if isinstance(folds, pd.Index):
        train = _positions(folds, index)
        return [Fold("Holdout", others(train, len(index)), train)]
    if isinstance(folds, list | tuple) and folds and all(map(_is_pair, folds)):
        names = numbered("Fold", len(folds))
        return [
            _pair(name, pair[0], pair[1], index) for name, pair in zip(names, folds, strict=True)
        ]
    if isinstance(folds, str) and folds in task.design.data_columns:
        raise ArgumentError(
            f"The fold column {folds!r} is a predictor. Take it out of the formula."
        )
    listed = isinstance(folds, list | tuple) and all(map(np.isscalar, folds))
    if isinstance(folds, Mapping) or not (
        listed or isinstance(folds, str | pd.Series | pd.Categorical | np.ndarray)
    ):
        raise ArgumentError(
            "folds must be a number, splits such as create_folds gives, a fold for each row, the "
            "Index of the training rows, or a list of (train, test) labels."
        )
    return folds_of(Table(task.data).per_row("folds", folds))


def _is_pair(value: Any) -> bool:
    sides = value if isinstance(value, list | tuple) else ()
    return len(sides) == 2 and all(map(pd.api.types.is_list_like, sides))


def _pair(name: str, train: Any, test: Any, index: pd.Index) -> Fold:
    kept, held = _positions(train, index), _positions(test, index)
    if np.isin(held, kept).any():
        raise ArgumentError(f"{name} trains on rows that it also holds out.")
    return Fold(name, held, kept)
