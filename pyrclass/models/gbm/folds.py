"""The folds of gbm's cross-validation, drawn as R draws them."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from pyrclass.core.errors import DataError
from pyrclass.core.rng import Rng, runif
from pyrclass.core.sampling import sample_positions
from pyrclass.models.gbm.problem import Problem


class Fold(NamedTuple):
    """`rows` has the `n_train` rows to fit and then those held out. `weights` go with them."""

    rows: np.ndarray
    n_train: int
    weights: np.ndarray | None
    rng: Rng


def draw_folds(problem: Problem, rng: Rng) -> list[Fold]:
    """Raise if one of them cannot be fitted or scored."""
    if not problem.cv_folds:
        return []
    groups = _draw_groups(problem, rng)
    seeds = runif(problem.cv_folds, 1 - 2**31, 2**31, seed=rng)
    folds = []
    for group, seed in enumerate(seeds):
        rows = np.argsort(groups == group, kind="stable")
        n_train = int(np.count_nonzero(groups != group))
        # R reorders the rows for each fold, but not their weights.
        weights = problem.weights_of(rows if problem.aligns_fold_weights else slice(None))
        used = None if weights is None else weights[:n_train]
        problem.settings.check_rows(problem.y[rows[:n_train]], used, "rows that one fold leaves")
        if weights is not None and not weights[n_train : len(rows)].any():
            raise DataError("All rows of one fold have the weight 0. Drop the rows without weight.")
        folds.append(Fold(rows, n_train, weights, Rng(int(seed), rng.sample_kind)))
    return folds


def _draw_groups(problem: Problem, rng: Rng) -> np.ndarray:
    y, count = problem.y[: problem.n_train], problem.cv_folds
    strata = [y == 0, y == 1] if problem.stratified else [np.ones(len(y), bool)]
    groups = np.empty(len(y), np.int64)
    for stratum in strata:
        size = int(stratum.sum())
        if size < count:
            raise DataError(
                f"The smaller class has {size} training rows, too few for {count} stratified folds."
            )
        groups[stratum] = sample_positions(rng, size, size) % count
    return groups
