"""statsmodels' Newton method, set up to take R's steps.

For the logit link they are those of reweighted least squares, but each needs only a cross-product
of the columns. That squares the condition number, so ill-conditioned fits are left to `irls`.
"""

from __future__ import annotations

import contextlib
from functools import partial
from typing import Any

import numpy as np
from statsmodels.base.model import LikelihoodModel

from pyrclass.core.blas import one_blas_thread
from pyrclass.core.threads import blocks, thread_map
from pyrclass.models.logistic.binomial import probability_and_slope, unit_deviances
from pyrclass.models.logistic.regression import Estimate, Regression

# Up to this variance inflation, ten digits of the covariance stay.
_LARGEST_INFLATION = 1e5
# So many values of the data at a time stay in the processor's cache.
_BLOCK_VALUES = 1 << 16
# The blocks' cross-products then take less memory than the data.
_BLOCK_ROWS_PER_COLUMN = 4
# BLAS starts no threads of its own for a product of fewer values.
_UNTHREADED_VALUES = 4096


class _Likelihood(LikelihoodModel):
    """It is evaluated once for each step, in `move`, and the optimiser reads the results.

    Where R would stop, the score becomes 0. The optimiser then stops too, and inverts the
    information that entered the last step, as R does.
    """

    def __init__(self, regression: Regression) -> None:
        x, y = regression.x, regression.y
        super().__init__(y, x.T, hasconst=False)
        self._regression, self._is_binary = regression, not (y * (1 - y)).any()
        length = max(_BLOCK_ROWS_PER_COLUMN * len(x), _BLOCK_VALUES // len(x))
        self._blocks = blocks(len(y), length)
        self.fitted, self.iterations = np.empty(len(y)), 0
        self.converged = self.stopped = self.overshot = False
        self.deviance, self._products = self._evaluate(None)

    def loglike(self, params: np.ndarray) -> float:
        return -self.deviance / 2

    def score(self, params: np.ndarray) -> np.ndarray:
        return self._products[:-1, -1] * (not self.stopped)

    def hessian(self, params: np.ndarray) -> np.ndarray:
        return -self._products[:-1, :-1]

    def move(self, params: np.ndarray) -> None:
        if self.stopped:
            return
        before, (self.deviance, products) = self.deviance, self._evaluate(params)
        self.iterations += 1
        change = abs(self.deviance - before) / (0.1 + abs(self.deviance))
        self.converged = change < self._regression.epsilon
        self.overshot = self.iterations > 1 and not (self.converged or self.deviance < before)
        self.stopped = self.converged or self.overshot or self.iterations == self._regression.maxit
        if not self.stopped:
            self._products = products

    def _evaluate(self, params: np.ndarray | None) -> tuple[float, Any]:
        """The deviance, and the information matrix with the score as a further column."""
        steps = self._regression.x.size // 4
        parts = thread_map(partial(self._block, params), self._blocks, steps)
        return sum(deviance for deviance, _ in parts), sum(products for _, products in parts)

    @np.errstate(all="ignore")
    def _block(self, params: np.ndarray | None, rows: slice) -> tuple[float, np.ndarray]:
        """Without `params`, the link is R's start, and the step from 0 has to reach it first."""
        regression = self._regression
        x, y, weights = regression.x[:, rows], regression.y[rows], regression.weights[rows]
        offset = 0.0 if regression.offset is None else regression.offset[rows]
        link = regression.start[rows] if params is None else params @ x + offset
        fitted, slope = probability_and_slope(link)
        self.fitted[rows], rest = fitted, 1 - fitted
        residuals = (y - fitted) / slope
        if params is None:
            residuals += link - offset
        roots = slope * np.sqrt(weights / (fitted * rest))
        weighted = np.empty((len(x) + 1, len(y)))
        np.multiply(x, roots, out=weighted[:-1])
        np.multiply(residuals, roots, out=weighted[-1])
        if self._is_binary:
            deviance = -2 * (weights @ np.log(np.where(y, fitted, rest)))
        else:
            deviance = weights @ unit_deviances(y, fitted)
        return float(deviance), weighted @ weighted.T


def newton_fit(regression: Regression) -> Estimate | None:
    """None if the cross-products lose too many digits, or a step overshoots and magnifies that."""
    small = regression.x.size < _UNTHREADED_VALUES
    with contextlib.nullcontext() if small else one_blas_thread(), np.errstate(all="ignore"):
        model = _Likelihood(regression)
        try:
            result = model.fit(
                np.zeros(len(regression.x)),
                "newton",
                regression.maxit,
                disp=False,
                callback=model.move,
                tol=0.0,
                ridge_factor=0.0,
                warn_convergence=False,
            )
        except np.linalg.LinAlgError:
            return None
        covariance = result.normalized_cov_params
        inflation = -model.hessian(result.params).diagonal() * covariance.diagonal()
    accurate = inflation.min() > 0 and inflation.max() < _LARGEST_INFLATION
    if model.overshot or not (model.stopped and accurate):
        return None
    return Estimate(
        result.params,
        (covariance + covariance.T) / 2,
        model.fitted,
        model.deviance,
        model.iterations,
        model.converged,
    )
