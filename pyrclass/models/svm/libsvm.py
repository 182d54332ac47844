"""Fits by scikit-learn's libsvm, with R's class order, signs and rounding.

For dense rows it calls BLAS, whose rounding now and then changes the solver's path. So it gets
either sparse rows, whose products it sums in R's order, or all the similarities ready made.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from pyrclass.core.arguments import optional_module
from pyrclass.core.errors import ArgumentError, DataError, warn
from pyrclass.core.jit import buffer, interpreting, uncompiled_if_small
from pyrclass.core.threads import blocks, thread_map
from pyrclass.models.svm.kernels import fill_gram, shape_of
from pyrclass.models.svm.problem import Problem
from pyrclass.models.svm.record import Machine, Settings

NO_SOLUTION = "svm found no finite solution. Scale the columns, or change nu, cost or gamma."
_KERNELS = {"polynomial": "poly", "radial": "rbf"}
# scikit-learn's estimator, and libsvm's number.
_TYPES = {
    "C-classification": ("SVC", 0),
    "nu-classification": ("NuSVC", 1),
    "eps-regression": ("SVR", 3),
    "nu-regression": ("NuSVR", 4),
}
# The solver may need only a few of the similarities. Making all pays if they are few, or if its
# own sums would be long.
_FEW_ROWS, _MANY_COLUMNS, _MOST_MEGABYTES = 512, 32, 256
_TILE = 128
# From this share of values that are not 0, adding the zeros too is quicker than stepping over them.
_DENSE_SHARE = 0.15


class Solver:
    """Fits machines to any of the scaled `points`. `y` holds scaled numbers or level positions."""

    def __init__(self, problem: Problem, points: np.ndarray, y: np.ndarray) -> None:
        _check_nu(problem.settings)
        self._sklearn = optional_module("sklearn", "sklearn", "The native svm")
        self.problem, self.points, self.y = problem, points, y
        if points.size >= 2**31:
            raise DataError("svm takes at most 2^31 values. Use fewer rows or columns.")
        self._gram = _gram(problem, points)

    def solve(self, rows: np.ndarray | None = None, labels: np.ndarray | None = None) -> Machine:
        """The order of the classes changes the path. By default it is that of first appearance."""
        y = self.y if rows is None else self.y[rows]
        if not self.problem.settings.classifies:
            labels = np.empty(0, np.int64)
        else:
            labels = by_appearance(y) if labels is None else labels
            places = np.zeros(len(self.problem.weights))
            places[labels] = np.arange(len(labels))
            y = places[y]
        fit = self._fit_rows if self._gram is None else self._fit_gram
        try:
            support, counts, coefs, intercepts = fit(rows, y, self.problem.weights[labels])
        except ValueError as failure:
            # R checks nu against all rows only, and fits such a fold all the same.
            crowded = "nu is too large for the classes left in one of the folds. Lower nu."
            raise DataError(crowded if "infeasible" in str(failure) else NO_SOLUTION) from failure
        index = support.astype(np.int64) if rows is None else rows[support]
        counts = counts[: len(labels)].astype(np.int64)
        return Machine(labels, counts, self.points[index], index, coefs.T, -intercepts)

    def _limits(self, n: int) -> dict[str, Any]:
        return {
            "tol": self.problem.tolerance,
            "shrinking": self.problem.shrinking,
            "cache_size": self.problem.cachesize,
            # R's libsvm gives up at this point, where scikit-learn's would go on for ever.
            "max_iter": min(max(10_000_000, 100 * n), 2**31 - 1),
        }

    def _fit_rows(self, rows: np.ndarray | None, y: np.ndarray, weights: np.ndarray) -> Any:
        settings = self.problem.settings
        estimator = getattr(self._sklearn.svm, _TYPES[settings.type][0])()
        options = self._limits(len(y)) | {
            "kernel": _KERNELS.get(settings.kernel, settings.kernel),
            "degree": settings.degree,
            "gamma": settings.gamma,
            "coef0": settings.coef0,
            "C": settings.cost,
            "nu": settings.nu,
            "epsilon": settings.epsilon,
            "class_weight": dict(enumerate(weights)),
            # Without a seed it would draw one from numpy's global stream.
            "random_state": 0,
        }
        estimator.set_params(**{k: options[k] for k in options.keys() & estimator.get_params()})
        points = _sparse(self.points if rows is None else self.points[rows])
        with self._sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
            estimator.fit(points, y)
        # The estimators turn the signs of a two-class model round.
        sign = -1 if len(weights) == 2 else 1
        coefs, intercepts = sign * estimator.dual_coef_.toarray(), sign * estimator.intercept_
        return estimator.support_, estimator.n_support_, coefs, intercepts

    def _fit_gram(self, rows: np.ndarray | None, y: np.ndarray, weights: np.ndarray) -> Any:
        """The function beneath the estimators, whose checks cost more than a small fit."""
        from sklearn.svm import _libsvm

        assert self._gram is not None
        settings = self.problem.settings
        _libsvm.set_verbosity_wrap(0)
        support, _, counts, coefs, intercepts, *_, gave_up, _ = _libsvm.fit(
            self._gram if rows is None else self._gram.take(rows, 0).take(rows, 1),
            y,
            svm_type=_TYPES[settings.type][1],
            kernel="precomputed",
            C=settings.cost,
            nu=settings.nu,
            epsilon=settings.epsilon,
            class_weight=weights,
            **self._limits(len(y)),
        )
        if not (np.isfinite(coefs).all() and np.isfinite(intercepts).all()):
            raise DataError(NO_SOLUTION)
        if gave_up:
            warn("svm stopped at its limit of iterations. Scale the columns, or lower cost.")
        return support, counts, coefs, intercepts


def no_vectors(settings: Settings) -> DataError:
    within = "There is no support vector: all rows lie within epsilon. Lower epsilon."
    return DataError(within if settings.type == "eps-regression" else NO_SOLUTION)


def by_appearance(codes: np.ndarray) -> np.ndarray:
    return np.array(list(dict.fromkeys(codes.tolist())), np.int64)


def _gram(problem: Problem, points: np.ndarray) -> np.ndarray | None:
    """The similarities of all rows, if making them pays."""
    n, width = points.shape
    fits = 8 * n * n <= min(problem.cachesize, _MOST_MEGABYTES) * 2**20
    if not (fits and (n <= _FEW_ROWS or width >= _MANY_COLUMNS)):
        return None
    # In the place of plain Python come libsvm's own sums, which are some 500 times as quick.
    with uncompiled_if_small("svm similarities", n * points.size / 500):
        if interpreting():
            return None
    columns, shape = buffer(points.T), shape_of(problem.settings)
    gram, squares = np.empty((n, n)), buffer(np.cumsum(points * points, axis=1)[:, -1])
    thread_map(
        lambda tile: fill_gram(columns, squares, shape, tile.start, tile.stop, gram),
        blocks(n, _TILE),
        n * points.size // 64,
    )
    return gram


def _sparse(points: np.ndarray) -> Any:
    from scipy.sparse import csr_matrix

    kept = points != 0
    kept |= kept.mean() > _DENSE_SHARE
    starts = np.zeros(len(points) + 1, np.int32)
    np.cumsum(kept.sum(axis=1), out=starts[1:])
    return csr_matrix((points[kept], kept.nonzero()[1].astype(np.int32), starts), points.shape)


def _check_nu(settings: Settings) -> None:
    """scikit-learn adds nu up over the rows, where R multiplies, and so may round otherwise."""
    factors = {"nu-classification": [settings.nu], "nu-regression": [settings.nu, settings.cost]}
    if not all((factor * 1024).is_integer() for factor in factors.get(settings.type, [])):
        raise ArgumentError(
            f"Natively, {settings.type} equals R only if nu (and a regression's cost) is a "
            f"multiple of 1/1024, such as {max(1, round(settings.nu * 1024)) / 1024}. Pass that, "
            'or engine="r".'
        )
