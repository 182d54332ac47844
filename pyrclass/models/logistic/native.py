"""Fitting and predicting without R."""

from __future__ import annotations

import numpy as np

from pyrclass.core.errors import DataError
from pyrclass.core.frame import ModelFrame
from pyrclass.core.model_matrix import full_matrix, model_matrix, term_names
from pyrclass.core.rank import independent_columns
from pyrclass.models.logistic import binomial
from pyrclass.models.logistic.problem import Problem
from pyrclass.models.logistic.record import LogisticRecord
from pyrclass.models.logistic.regression import Estimate, Regression

NOTHING_TO_ESTIMATE = "Every column of the model is 0, so there is nothing to estimate."


def fit(problem: Problem, epsilon: float, maxit: int, start: np.ndarray | None) -> LogisticRecord:
    """`start` is R's `mustart`."""
    frame, y, weights = problem.frame, problem.y, problem.weights
    if start is None:
        start = (problem.trials * y + 0.5) / (problem.trials + 1)
    x = full_matrix(frame)
    sizes = np.maximum(x.max(axis=1), -x.min(axis=1))
    if not sizes.max() < np.inf:
        name = term_names(frame.design)[np.isfinite(sizes).argmin()]
        raise DataError(f"The interaction {name!r} overflows. Rescale its columns.")
    # statsmodels drops small singular values, so the columns get one size. Powers of 2 are exact.
    scales = np.ldexp(1.0, -np.frexp(sizes)[1])
    x *= scales[:, None]
    weighted = x if (weights == 1).all() else x * np.sqrt(weights * start * (1 - start))
    kept = independent_columns(weighted, min(1e-7, epsilon / 1000))
    if not kept.any():
        raise DataError(NOTHING_TO_ESTIMATE)
    x, scales = (x, scales) if kept.all() else (x[kept], scales[kept])

    regression = Regression(x, y, weights, frame.offset, binomial.log_odds(start), epsilon, maxit)
    found, used = _solved(regression), int(np.count_nonzero(weights))
    coefficients = np.full(len(kept), np.nan)
    coefficients[kept] = found.coefficients * scales
    return LogisticRecord(
        problem.classes,
        coefficients,
        found.covariance * scales * scales[:, None],
        found.deviance,
        _null_deviance(regression, frame.design.intercept, found.fitted),
        2 * len(x) - 2 * binomial.log_likelihood(y, weights, problem.trials, found.fitted),
        used - len(x),
        used - frame.design.intercept,
        found.iterations,
        found.converged,
        binomial.reaches_limits(found.fitted),
        frame.n_dropped,
    )


def _solved(regression: Regression) -> Estimate:
    # Both load statsmodels, which is slow, and the second loads more of it.
    from pyrclass.models.logistic.newton import newton_fit

    if found := newton_fit(regression):
        return found
    from pyrclass.models.logistic.irls import reweighted_fit

    return reweighted_fit(regression)


def _null_deviance(regression: Regression, intercept: bool, fitted: np.ndarray) -> float:
    y, weights, offset = regression.y, regression.weights, regression.offset
    if not intercept:
        null = binomial.probability_and_slope(np.zeros(1) if offset is None else offset)[0]
    elif offset is None:
        null = np.array([weights @ y / weights.sum()])
        if not 0 < null[0] < 1:
            return 0.0
    else:
        return _solved(
            regression._replace(x=np.ones((1, len(y))), start=binomial.log_odds(fitted))
        ).deviance
    return float(weights @ binomial.unit_deviances(y, null))


def link(record: LogisticRecord, frame: ModelFrame) -> np.ndarray:
    """The log odds, in which an aliased column plays no part."""
    x, slopes = model_matrix(frame), record.coefficients[frame.design.intercept :]
    used = ~np.isnan(slopes)
    with np.errstate(over="ignore", invalid="ignore"):
        values = slopes @ x if used.all() else slopes[used] @ x[used]
        if frame.design.intercept:
            values += record.coefficients[0]
        return values if frame.offset is None else values + frame.offset


def link_errors(record: LogisticRecord, frame: ModelFrame) -> np.ndarray:
    x = full_matrix(frame)[record.estimated]
    with np.errstate(over="ignore", invalid="ignore"):
        return np.sqrt(np.einsum("ij,ij->j", record.covariance @ x, x))
