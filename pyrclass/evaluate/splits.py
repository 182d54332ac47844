"""caret's ways of splitting rows, which here give index labels."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
import pandas as pd

from pyrclass.core.arguments import flag, positive, public, whole
from pyrclass.core.columns import Column, read_column
from pyrclass.core.errors import ArgumentError, DataError, listing
from pyrclass.core.memory import require_memory
from pyrclass.core.rng import Rng, Seed, stream
from pyrclass.core.sampling import sample_positions
from pyrclass.evaluate.folds import (
    Fold,
    Splits,
    dealt_groups,
    folds_of,
    numbered,
    others,
    stratified_numbers,
)
from pyrclass.evaluate.inputs import as_series
from pyrclass.evaluate.strata import strata


def _rows(name: str, values: Any) -> tuple[pd.Index, bool]:
    """The labels of the rows, and whether they are the user's own."""
    labelled = isinstance(values, pd.Series | pd.DataFrame)
    index = values.index if labelled else as_series(name, values).index
    if not index.is_unique:
        raise DataError(
            f"The index of {name} repeats {listing(index[index.duplicated()].unique(), 3)}, so "
            "labels cannot identify rows. Use data.reset_index(drop=True) first."
        )
    if len(index) < 2:
        raise DataError(f"{name} needs at least two rows to split, but has {len(index)}.")
    return index, labelled


def _response(y: Any) -> Column:
    return read_column(as_series("y", y), "y")


def _times(times: int, n: int, folds: int = 1) -> int:
    times = whole("times", times, 1)
    require_memory(times * (16.0 * n + 1000 * folds), f"{times} resamples", "Lower times.")
    return times


@public
def create_data_partition(
    y: Any, p: float = 0.5, *, times: int = 1, groups: int = 5, seed: Seed = None
) -> Any:
    """The labels of training rows: a share `p` of each class, rounded up.

    Mirrors `caret::createDataPartition(y, p = p)`. Numbers are first cut at `groups` quantiles.
    The result is an Index for `data.loc`, or `Splits` if `times` is above 1.
    """
    (index, labelled), p = _rows("y", y), positive("p", p, 1)
    breaks = min(whole("groups", groups, 2), len(index))
    parts = strata(_response(y), breaks, by_label=False)
    with stream(seed) as rng:
        chosen = [_partition(parts, p, rng) for _ in range(_times(times, len(index)))]
    if len(chosen) == 1:
        return index.take(chosen[0])
    return Splits(_resamples(chosen, len(index)), index, labelled)


def _partition(parts: list[np.ndarray], p: float, rng: Rng) -> np.ndarray:
    drawn = [
        rows[sample_positions(rng, len(rows), math.ceil(len(rows) * p))] if len(rows) > 1 else rows
        for rows in parts
    ]
    return np.sort(np.concatenate(drawn))


def _resamples(chosen: list[np.ndarray], n: int) -> list[Fold]:
    names = numbered("Resample", len(chosen))
    return [Fold(name, others(rows, n), rows) for name, rows in zip(names, chosen, strict=True)]


@public
def create_folds(
    y: Any, k: int = 10, *, list: bool = True, return_train: bool = False, seed: Seed = None
) -> Any:
    """Stratified folds. Mirrors `caret::createFolds(y, k, list, returnTrain)`.

    The result maps each fold's name to its held-out labels, or with `return_train` to its training
    labels. With `list=False` it is a Series of fold numbers from 1.
    """
    index, labelled = _rows("y", y)
    as_list, side = flag("list", list), "train" if flag("return_train", return_train) else "test"
    with stream(seed) as rng:
        numbers = stratified_numbers(_response(y), whole("k", k, 2), rng)
    if as_list:
        return Splits(folds_of(numbers), index, labelled, side)
    return pd.Series(numbers + 1, index, name="fold")


@public
def create_multi_folds(y: Any, k: int = 10, times: int = 5, *, seed: Seed = None) -> Splits:
    """Repeated folds, listed by their training labels. Mirrors `caret::createMultiFolds`."""
    (index, labelled), column, k = _rows("y", y), _response(y), whole("k", k, 2)
    with stream(seed) as rng:
        folds = [
            fold
            for repeat in numbered(".Rep", _times(times, len(index), min(k, len(index))))
            for fold in folds_of(stratified_numbers(column, k, rng), repeat)
        ]
    return Splits(folds, index, labelled)


@public
def group_folds(
    group: Any, k: int | None = None, *, balanced: bool = False, seed: Seed = None
) -> Splits:
    """Folds that keep each group whole, listed by their training labels.

    Mirrors `caret::groupKFold(group, k)`, which draws each group's fold on its own and so may give
    fewer than `k` folds. `balanced=True` deals the groups evenly to exactly `k` instead; without
    `k`, that leaves one group out at a time.
    """
    index, labelled = _rows("group", group)
    codes, distinct = pd.factorize(read_column(as_series("group", group), "group").values)
    if (codes < 0).any():
        raise DataError(f"group is missing in {np.count_nonzero(codes < 0)} rows.")
    k = len(distinct) if k is None else whole("k", k, 2)
    if not 2 <= k <= len(distinct):
        raise ArgumentError(f"There are {len(distinct)} groups, too few for {max(k, 2)} folds.")
    with stream(seed) as rng:
        if flag("balanced", balanced):
            numbers = dealt_groups(codes, k, rng)
        else:
            numbers = sample_positions(rng, k, len(distinct), replace=True)[codes]
    if (numbers == numbers[0]).all():
        raise DataError("Every group drew the same fold. Pass balanced=True, or another seed.")
    return Splits(folds_of(numbers), index, labelled, groups=codes)


@public
def leave_one_out(y: Any) -> Splits:
    """A fold for each row of a Series or frame, listed by its training labels."""
    index, labelled = _rows("y", y)
    return Splits(folds_of(np.arange(len(index))), index, labelled)


@public
def bootstrap(y: Any, times: int = 10, *, seed: Seed = None) -> Splits:
    """Samples with replacement from a Series or frame. Mirrors `caret::createResample(y, times)`.

    The rows that a sample misses are its held-out rows.
    """
    index, labelled = _rows("y", y)
    n = len(index)
    with stream(seed) as rng:
        chosen = [np.sort(sample_positions(rng, n, n, True)) for _ in range(_times(times, n))]
    return Splits(_resamples(chosen, n), index, labelled)
