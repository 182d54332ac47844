"""Measures of a table of counts, with predictions in rows and the truth in columns.

Each takes one table or a stack of them, and gives NaN where it is undefined.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from pyrclass.core.arguments import level_matrix
from pyrclass.core.memory import require_memory


def count_table(predicted: np.ndarray, truth: np.ndarray, size: int) -> np.ndarray:
    require_memory(32.0 * size**2, f"A table of {size} classes", "Are these really classes?")
    return np.bincount(predicted * size + truth, minlength=size * size).reshape(size, size)


def ratio(top: Any, bottom: Any) -> np.ndarray:
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.true_divide(top, bottom)


def exact_interval(events: Any, n: Any) -> np.ndarray:
    """Clopper and Pearson's 95% interval for a share, as `binom.test` gives it."""
    low = np.where(events > 0, special.betaincinv(events, n - events + 1, 0.025), 0)
    high = np.where(events < n, special.betaincinv(events + 1, n - events, 0.975), 1)
    return np.array([low, high])


def hits(table: np.ndarray) -> np.ndarray:
    return np.diagonal(table, axis1=-2, axis2=-1)


def called(table: np.ndarray) -> np.ndarray:
    return np.einsum("...ij->...i", table, dtype=np.float64)


def actual(table: np.ndarray) -> np.ndarray:
    return np.einsum("...ij->...j", table, dtype=np.float64)


def total(table: np.ndarray) -> np.ndarray:
    return np.einsum("...ij->...", table, dtype=np.float64)


def accuracy(table: np.ndarray) -> np.ndarray:
    return ratio(hits(table).sum(axis=-1), total(table))


def _beyond_chance(table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The agreement beyond chance, and the most there could be, both times n squared."""
    n, chance = total(table), (called(table) * actual(table)).sum(axis=-1)
    return n * hits(table).sum(axis=-1) - chance, n * n - chance


def kappa(table: np.ndarray) -> np.ndarray:
    return ratio(*_beyond_chance(table))


def mcc(table: np.ndarray) -> np.ndarray:
    """Matthews' correlation, in Gorodkin's form for many classes. A constant prediction has 0."""
    squared = total(table) ** 2
    spread_called, spread_actual = (
        squared - (margin**2).sum(axis=-1) for margin in (called(table), actual(table))
    )
    value = ratio(_beyond_chance(table)[0], np.sqrt(spread_called * spread_actual))
    return np.where((spread_called == 0) & (spread_actual > 0), 0.0, value)


def sensitivity(table: np.ndarray) -> np.ndarray:
    """For each class against the rest, like the three measures that follow."""
    return ratio(hits(table), actual(table))


def specificity(table: np.ndarray) -> np.ndarray:
    others = total(table)[..., None] - actual(table)
    return ratio(others - called(table) + hits(table), others)


def precision(table: np.ndarray) -> np.ndarray:
    return ratio(hits(table), called(table))


def f1(table: np.ndarray) -> np.ndarray:
    return ratio(2 * hits(table), called(table) + actual(table))


def mean_over_classes(table: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The mean over the classes that occur in the truth, of which there must be two."""
    present = actual(table) > 0
    count = present.sum(axis=-1)
    return np.where(count > 1, ratio(np.where(present, values, 0).sum(axis=-1), count), np.nan)


def balanced_accuracy(table: np.ndarray) -> np.ndarray:
    return mean_over_classes(table, sensitivity(table))


def g_mean(table: np.ndarray) -> np.ndarray:
    with np.errstate(divide="ignore"):
        return np.exp(mean_over_classes(table, np.log(sensitivity(table))))


def expected_cost(table: np.ndarray, costs: np.ndarray) -> np.ndarray:
    """The mean cost of a row. `costs` has the truth in rows, as rpart's loss matrix has."""
    return ratio(np.einsum("...ij,ji->...", table, costs), total(table))


def read_costs(cost_matrix: Any, labels: Sequence[str]) -> np.ndarray:
    """Costs with the truth in rows. A frame laid out as a confusion table is turned round."""
    if isinstance(cost_matrix, pd.DataFrame) and cost_matrix.index.name == "Prediction":
        cost_matrix = cost_matrix.T
    return level_matrix("cost_matrix", cost_matrix, labels)
