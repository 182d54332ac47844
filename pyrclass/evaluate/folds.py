"""Divisions of rows into those that train and those that are held out."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pyrclass.core.columns import Column
from pyrclass.core.errors import DataError
from pyrclass.core.jit import uncompiled_if_small
from pyrclass.core.result import Result
from pyrclass.core.rng import Rng
from pyrclass.core.sampling import sample_positions
from pyrclass.evaluate.strata import rows_by_code, strata


@dataclass(frozen=True)
class Fold:
    """Row positions. Without `kept`, all rows that are not held out train."""

    name: str
    test: np.ndarray
    kept: np.ndarray | None = None

    def train(self, n: int) -> np.ndarray:
        return others(self.test, n) if self.kept is None else self.kept


def others(rows: np.ndarray, n: int) -> np.ndarray:
    rest = np.ones(n, bool)
    rest[rows] = False
    return np.flatnonzero(rest)


def numbered(prefix: str, count: int) -> list[str]:
    return [f"{prefix}{number:0{len(str(count))}}" for number in range(1, count + 1)]


def folds_of(numbers: Any, suffix: str = "") -> list[Fold]:
    """A fold for each distinct value, which holds out the rows that have it."""
    codes, distinct = pd.factorize(numbers, sort=True)
    if (codes < 0).any() or len(distinct) < 2:
        problem = "Some rows have no fold" if (codes < 0).any() else "All rows are in one fold"
        raise DataError(f"{problem}. Every row needs one, and there must be at least two.")
    parts = zip(numbered("Fold", len(distinct)), rows_by_code(codes, len(distinct)), strict=True)
    return [Fold(name + suffix, rows) for name, rows in parts]


def stratified_numbers(y: Column, k: int, rng: Rng) -> np.ndarray:
    """Each row's fold from 0, with the draws of caret's `createFolds`."""
    n = len(y.values)
    groups, numbers = strata(y, min(max(n // k, 2), 5), by_label=True), np.arange(n)
    with uncompiled_if_small("folds", 10 * n):
        for rows in groups if k < n else []:
            rounds, spare = divmod(len(rows), k)
            dealt = np.append(np.tile(np.arange(k), rounds), sample_positions(rng, k, spare))
            numbers[rows] = dealt[sample_positions(rng, len(rows), len(rows))] if rounds else dealt
    return numbers


def dealt_groups(groups: np.ndarray, k: int, rng: Rng) -> np.ndarray:
    """Each row's fold from 0, when its group is dealt to one of `k` folds in turn."""
    codes, distinct = pd.factorize(groups)
    return (sample_positions(rng, len(distinct), len(distinct)) % k)[codes]


class Splits(Result, Mapping[str, pd.Index]):
    """Named resamples, as index labels. `train` and `test` hold both sides of each.

    As a mapping it is the list that caret returns, which holds the side named by `lists`.
    `labelled` is False if the rows had no index, so that the labels are positions.
    """

    def __init__(
        self,
        folds: Sequence[Fold],
        index: pd.Index,
        labelled: bool,
        lists: str = "train",
        groups: np.ndarray | None = None,
    ) -> None:
        self.folds = {fold.name: fold for fold in folds}
        self.index, self.labelled, self.lists, self.groups = index, labelled, lists, groups

    def __getitem__(self, name: str) -> pd.Index:
        fold = self.folds[name]
        return self.index.take(fold.test if self.lists == "test" else fold.train(len(self.index)))

    def __iter__(self) -> Iterator[str]:
        return iter(self.folds)

    def __len__(self) -> int:
        return len(self.folds)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Splits) or list(self) != list(other):
            return False
        return all(rows.equals(other[name]) for name, rows in self.items())

    def _listing(self, side: str) -> Splits:
        return Splits(list(self.folds.values()), self.index, self.labelled, side, self.groups)

    @property
    def train(self) -> Splits:
        return self._listing("train")

    @property
    def test(self) -> Splits:
        return self._listing("test")

    def tidy(self) -> pd.DataFrame:
        n = len(self.index)
        sizes = [
            (name, n - len(fold.test) if fold.kept is None else len(fold.kept), len(fold.test))
            for name, fold in self.folds.items()
        ]
        return pd.DataFrame(sizes, columns=["fold", "n_train", "n_test"])

    def glance(self) -> pd.DataFrame:
        return pd.DataFrame([{"folds": len(self), "nobs": len(self.index), "lists": self.lists}])

    def _title(self) -> str:
        side = "held-out" if self.lists == "test" else "training"
        return f"{len(self)} splits of {len(self.index)} rows, each listing its {side} rows"

    def __str__(self) -> str:
        return f"{self._title()}\n\n{self.tidy().to_string(index=False, max_rows=20)}"
