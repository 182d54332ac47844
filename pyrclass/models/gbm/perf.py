"""The best number of trees, and the influence of the predictors."""

from __future__ import annotations

import math

import numpy as np

from pyrclass.core.arguments import one_of
from pyrclass.core.errors import ArgumentError
from pyrclass.models.gbm.record import BoostedTrees, GbmRecord

_FEWEST_TO_SMOOTH = 10


def lowest(errors: np.ndarray) -> int:
    """The number of trees at the first minimum. An error that overflowed never wins."""
    return int(np.where(np.isnan(errors), np.inf, errors).argmin()) + 1


def read_method(record: GbmRecord, method: str | None) -> str:
    if method is None:
        method = "test" if record.has_test_rows else "OOB" if record.cv_error is None else "cv"
    method = one_of("method", method, ("cv", "test", "OOB"))
    has_bag = len(record.trees) >= _FEWEST_TO_SMOOTH and np.isfinite(record.oobag_improve).all()
    available, needs = {
        "cv": (record.cv_error is not None, "cv_folds above 1"),
        "test": (record.has_test_rows, "train_fraction below 1"),
        "OOB": (has_bag, f"bag_fraction below 1 and at least {_FEWEST_TO_SMOOTH} trees"),
    }[method]
    if not available:
        raise ArgumentError(f'The method "{method}" needs a fit with {needs}.')
    return method


def best_count(record: GbmRecord, method: str) -> int:
    if method == "OOB":
        return lowest(-np.cumsum(smoothed(record.oobag_improve)))
    errors = record.cv_error if method == "cv" else record.valid_error
    assert errors is not None
    return lowest(errors)


def default_count(record: GbmRecord) -> int:
    """The number of trees that R uses when it is not told."""
    if record.has_test_rows or record.cv_error is not None:
        return best_count(record, read_method(record, None))
    return len(record.trees)


def influence(trees: BoostedTrees, n_predictors: int, count: int) -> np.ndarray:
    end = trees.starts[count]
    return np.bincount(trees.variable[:end] + 1, trees.error_reduction[:end], n_predictors + 1)[1:]


def smoothed(values: np.ndarray) -> np.ndarray:
    """R's `loess` of `values` on 1, 2, ..., with the span that `gbm.perf` gives it.

    Like R, it fits local quadratics only at a few knots, and joins them by cubics.
    """
    from scipy.interpolate import CubicHermiteSpline

    n = len(values)
    span = 1.2 * 3 / min(max(4, n / 10), 50)
    x, margin = np.arange(1.0, n + 1), 0.005 * (n - 1)
    knots = [1 - margin, *_halvings(1, n, math.floor(n * (span * 0.2))), n + margin]
    local = [_local_fit(x - knot, values, math.floor(n * span + 1e-5)) for knot in knots]
    return CubicHermiteSpline(knots, *np.transpose(local))(x)


def _halvings(first: int, last: int, most: int) -> list[float]:
    """The cuts that halve the points from `first` to `last` until no part has over `most`."""
    if last - first < most:
        return []
    middle = (first + last) // 2
    return [*_halvings(first, middle, most), middle, *_halvings(middle + 1, last, most)]


def _local_fit(offsets: np.ndarray, values: np.ndarray, neighbours: int) -> np.ndarray:
    """The height and slope at 0 of a quadratic, fitted with tricube weights."""
    reach = np.partition(np.abs(offsets), neighbours - 1)[neighbours - 1]
    near = np.abs(offsets) < reach
    scaled = offsets[near] / reach
    _, slope, height = np.polyfit(scaled, values[near], 2, w=(1 - np.abs(scaled) ** 3) ** 1.5)
    return np.array([height, slope / reach])
