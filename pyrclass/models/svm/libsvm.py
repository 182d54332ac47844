"""One fit by scikit-learn's libsvm, with R's class order and signs."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from pyrclass.core.arguments import optional_module
from pyrclass.core.errors import ArgumentError, DataError
from pyrclass.models.svm.decisions import decision_values
from pyrclass.models.svm.problem import Problem
from pyrclass.models.svm.record import Machine, Settings

NO_SOLUTION = "svm found no finite solution. Scale the columns, or change nu, cost or gamma."
NO_VECTORS = "There is no support vector: all rows lie within epsilon. Lower epsilon."
_NEARLY_EQUAL = 0.1
_KERNELS = {"polynomial": "poly", "radial": "rbf"}
_ESTIMATORS = {
    "C-classification": "SVC",
    "nu-classification": "NuSVC",
    "eps-regression": "SVR",
    "nu-regression": "NuSVR",
}


def solve(problem: Problem, points: np.ndarray, y: np.ndarray) -> Machine:
    """`y` holds scaled numbers or level positions."""
    labels = pd.unique(y) if problem.settings.classifies else np.empty(0, np.int64)
    return _machine(_fitted(problem, points, y, labels), points, labels)


def held_out_values(
    problem: Problem, points: np.ndarray, y: np.ndarray, labels: np.ndarray, new: np.ndarray
) -> np.ndarray:
    """The decision values of `new` under a machine for the two classes `labels`, in that order."""
    fitted = _fitted(problem, points, y, labels)
    values = decision_values(problem.settings, _machine(fitted, points, labels), new)[:, 0]
    # A sigmoid through nearly equal values hangs on their last bits, so those must be libsvm's.
    return -fitted.decision_function(_sparse(new)) if np.ptp(values) < _NEARLY_EQUAL else values


def _machine(fitted: Any, points: np.ndarray, labels: np.ndarray) -> Machine:
    # scikit-learn turns the signs of a two-class model round.
    sign, index = -1 if len(labels) == 2 else 1, fitted.support_.astype(np.int64)
    counts = fitted.n_support_[: len(labels)].astype(np.int64)
    coefs = sign * fitted.dual_coef_.toarray().T
    return Machine(labels, counts, points[index], index, coefs, -sign * fitted.intercept_)


def _sparse(points: np.ndarray) -> Any:
    """scikit-learn sums the products of sparse rows in column order, as R does.

    For dense rows it calls BLAS, whose rounding now and then changes the solver's path.
    """
    from scipy.sparse import csr_matrix

    n, width = points.shape
    if points.size >= 2**31:
        raise DataError("svm takes at most 2^31 values. Use fewer rows or columns.")
    kept = points != 0
    starts = np.zeros(n + 1, np.int32)
    np.cumsum(kept.sum(axis=1), out=starts[1:])
    return csr_matrix((points[kept], kept.nonzero()[1].astype(np.int32), starts), (n, width))


def _fitted(problem: Problem, points: np.ndarray, y: np.ndarray, labels: np.ndarray) -> Any:
    """The order of the classes changes the solver's path, so they are numbered by `labels`."""
    sklearn = optional_module("sklearn", "sklearn", "The native svm")
    settings = problem.settings
    weights = dict(enumerate(problem.weights[labels])) if (problem.weights != 1).any() else None
    if settings.classifies:
        places = np.zeros(len(problem.weights), np.int64)
        places[labels] = np.arange(len(labels))
        y = places[y]
    own: dict[str, dict[str, Any]] = {
        "C-classification": {"C": settings.cost, "class_weight": weights, "random_state": 0},
        "nu-classification": {"nu": settings.nu, "random_state": 0},
        "eps-regression": {"C": settings.cost, "epsilon": settings.epsilon},
        "nu-regression": {"C": settings.cost, "nu": settings.nu},
    }
    estimator = getattr(sklearn.svm, _ESTIMATORS[settings.type])(
        kernel=_KERNELS.get(settings.kernel, settings.kernel),
        degree=settings.degree,
        gamma=settings.gamma,
        coef0=settings.coef0,
        tol=problem.tolerance,
        shrinking=problem.shrinking,
        cache_size=problem.cachesize,
        # R's libsvm gives up at this point, where scikit-learn's would go on for ever.
        max_iter=min(max(10_000_000, 100 * len(y)), 2**31 - 1),
        **own[settings.type],
    )
    rows = _sparse(points)
    with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
        try:
            return estimator.fit(rows, y)
        except ValueError as failure:
            raise DataError(NO_SOLUTION) from failure


def check_nu(settings: Settings) -> None:
    """scikit-learn adds nu up over the rows, where R multiplies, and so may round otherwise."""
    factors = {"nu-classification": [settings.nu], "nu-regression": [settings.nu, settings.cost]}
    if not all((factor * 1024).is_integer() for factor in factors.get(settings.type, [])):
        raise ArgumentError(
            f"Natively, {settings.type} equals R only if nu (and a regression's cost) is a "
            f"multiple of 1/1024, such as {max(1, round(settings.nu * 1024)) / 1024}. Pass that, "
            'or engine="r".'
        )
