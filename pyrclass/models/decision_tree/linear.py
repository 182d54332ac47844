"""Linear combinations of the numeric predictors, which compete with them for a node's split."""

from __future__ import annotations

import numpy as np

from pyrclass.core.r_format import signif

MOST_COMBINATIONS = 4
_ROWS_PER_COEFFICIENT = 2
# Just enough to keep the coefficients finite where the classes can be separated.
_RIDGE = 1e-9
_MOST_STEPS = 40
_NEGLIGIBLE = 1e-6


def combinations(
    columns: np.ndarray,
    usable: np.ndarray,
    classes: np.ndarray,
    weight: np.ndarray,
    out: np.ndarray,
) -> None:
    """Fill each row of `out` with coefficients that set one of the largest classes apart.

    They use the `usable` predictors that vary and are complete among these rows. A row of zeros
    offers nothing.
    """
    out[:] = 0
    counts = np.bincount(classes, weight)
    present = np.count_nonzero(counts)
    used = np.flatnonzero(usable & (columns.max(axis=1) > columns.min(axis=1)))
    # Any few points can be separated by a plane, which would say nothing about the classes.
    if present < 2 or len(used) < 2 or counts.sum() < _ROWS_PER_COEFFICIENT * (len(used) + 1):
        return
    size = np.abs(columns[used]).max(axis=1)
    scaled = columns[used] / size[:, None]
    spread = scaled.std(axis=1)
    standard = (scaled - scaled.mean(axis=1, keepdims=True)) / spread[:, None]
    inputs = np.vstack([standard, np.ones(len(classes))])
    largest = np.argsort(-counts, kind="stable")[: 1 if present == 2 else present]
    for row, target in zip(out, largest, strict=False):
        slopes = _logistic(inputs, classes == target, weight / weight.sum())[:-1]
        kept = np.abs(slopes) > _NEGLIGIBLE * np.abs(slopes).max()
        if kept.sum() > 1:
            row[used[kept]] = _in_own_units((slopes / spread)[kept], size[kept])


def _in_own_units(slopes: np.ndarray, size: np.ndarray) -> np.ndarray:
    """Coefficients for the unscaled columns. The largest is 1, and all are as they print."""
    slopes = slopes * (size.min() / size)
    return signif(slopes / slopes[np.abs(slopes).argmax()], 7)


def _logistic(inputs: np.ndarray, target: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """Logistic regression by Newton's method. If a plane separates the classes, it finds one."""
    signs = np.where(target, 1.0, -1.0)

    def loss(slopes: np.ndarray) -> float:
        return weight @ np.logaddexp(0, -signs * (slopes @ inputs)) + _RIDGE / 2 * slopes @ slopes

    slopes = np.zeros(len(inputs))
    current = loss(slopes)
    for _ in range(_MOST_STEPS):
        wrong = np.exp(-np.logaddexp(0, signs * (slopes @ inputs)))
        curvature = (inputs * (weight * wrong * (1 - wrong))) @ inputs.T
        descent = inputs @ (weight * signs * wrong) - _RIDGE * slopes
        step = np.linalg.solve(curvature + _RIDGE * np.eye(len(inputs)), descent)
        while (lower := loss(slopes + step)) > current and np.abs(step).max() > 1e-12:
            step /= 2
        slopes, fall, current = slopes + step, current - lower, lower
        if fall <= 1e-6 * current:
            break
    return slopes


def project(coefficients: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """The combination of each row, added up in the same order as when predicting."""
    total = np.zeros(columns.shape[1])
    for j in np.flatnonzero(coefficients):
        total += coefficients[j] * columns[j]
    return total
