"""Cross-validating a pruning sequence, on either engine."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pyrclass.core.errors import ArgumentError, DataError
from pyrclass.core.frame import ModelFrame
from pyrclass.models.tree.costs import Cost
from pyrclass.models.tree.record import Controls, Sequence

if TYPE_CHECKING:
    from pyrclass.models.tree.fit import Engine

# R's stand-in for a penalty of -Inf.
LEAST_PENALTY = -1e100


def read_penalties(k: Any) -> np.ndarray:
    try:
        penalties = np.array(k, np.float64).ravel()
    except (TypeError, ValueError):
        penalties = np.empty(0)
    if not len(penalties) or np.isnan(penalties).any():
        raise ArgumentError("k must be one or more numbers, with none missing.")
    return np.maximum(penalties, LEAST_PENALTY)


def read_folds(rand: Any, frame: ModelFrame) -> np.ndarray:
    """One label for each row of the fit. A Series is matched by its index."""
    if isinstance(rand, pd.Series) and not rand.index.equals(frame.index):
        if not (rand.index.is_unique and frame.index.isin(rand.index).all()):
            raise ArgumentError(
                "The index of rand does not match the fit's rows. To pair them by position, pass "
                "rand.to_numpy()."
            )
        rand = rand.reindex(frame.index)
    labels = np.asarray(rand, None if hasattr(rand, "dtype") else object)
    if labels.shape != (len(frame),) or pd.isna(labels).any():
        raise ArgumentError(f"rand needs a fold label for each of the fit's {len(frame)} rows.")
    return labels


def cross_validated(
    tree: Engine,
    frame: ModelFrame,
    labels: np.ndarray,
    cost: Cost,
    k: np.ndarray | None,
    keep: bool,
) -> Sequence:
    """With `keep`, the folds forget the fit's settings and the held-out weights, as R's do."""
    folds = pd.factorize(labels)[0].astype(np.int64)
    if not folds.any():
        raise DataError("Cross-validation needs two folds or more, but all rows are in one.")
    if frame.weights is not None and np.count_nonzero(np.bincount(folds, frame.weights)) < 2:
        raise DataError("Cross-validation needs two folds or more whose rows have some weight.")
    sequence = tree.sequence(cost, k, None)
    controls, weights = (Controls(), None) if keep else (tree.record.controls, tree.record.weights)
    penalties = np.maximum(sequence.k, LEAST_PENALTY)
    costs = tree.fold_costs(frame, folds, controls, cost, penalties, weights)
    total = costs.cumsum(axis=0)[-1]
    return replace(sequence, dev=total, se=_standard_errors(costs, np.bincount(folds, weights)))


def _standard_errors(costs: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The standard error of the summed costs, from the spread of the folds' mean costs."""
    costs, sizes = costs[sizes > 0], sizes[sizes > 0, None]
    excess = (costs - sizes / sizes.sum() * costs.sum(axis=0)) / np.sqrt(sizes)
    return np.hypot.reduce(excess, axis=0) * np.sqrt(sizes.sum() / (len(sizes) - 1))
