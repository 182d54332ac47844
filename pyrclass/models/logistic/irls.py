"""statsmodels' iteratively reweighted least squares, set up to take R's steps.

Standard errors come from the weights that enter the last step, so they equal R's only if the
start, the link's limits and the stopping rule all do.
"""

from __future__ import annotations

import contextlib
import threading
import warnings
from typing import Any

import numpy as np
from statsmodels.genmod.families import Binomial, links
from statsmodels.genmod.generalized_linear_model import GLM
from statsmodels.tools.sm_exceptions import ModelWarning

from pyrclass.core.blas import one_blas_thread
from pyrclass.core.memory import require_memory
from pyrclass.models.logistic.binomial import probability_and_slope, unit_deviances
from pyrclass.models.logistic.regression import Estimate, Regression

# On a smaller matrix, BLAS's threads cost more than they gain.
_THREADED_VALUES = 2_000_000
# The warning filters belong to the whole process.
_filters_lock = threading.Lock()


class _Logit(links.Logit):
    """Keeps the slope at the latest link values, since mu (1 - mu) loses its digits near 1."""

    slope: np.ndarray

    def inverse(self, z: np.ndarray) -> np.ndarray:
        probability, self.slope = probability_and_slope(z)
        return probability

    def deriv(self, p: np.ndarray) -> np.ndarray:
        return 1 / self.slope


class _Binomial(Binomial):
    def __init__(self, start: np.ndarray) -> None:
        super().__init__(_Logit())
        self._start = start

    def starting_mu(self, y: np.ndarray) -> np.ndarray:
        return self.link.inverse(self._start)

    def predict(self, mu: np.ndarray) -> np.ndarray:
        """statsmodels asks for the link only at the start."""
        return self._start

    def weights(self, mu: np.ndarray) -> np.ndarray:
        return self.link.slope**2 / (mu * (1 - mu))

    def deviance(self, endog: np.ndarray, mu: np.ndarray, var_weights: Any, *unused: Any) -> float:
        return float((unit_deviances(endog, mu) * var_weights).sum())


class _FullRankGLM(GLM):
    def initialize(self) -> None:
        """The rank is known, which spares a singular value decomposition."""
        self.wnobs, rank = self.exog.shape
        self.df_model, self.df_resid = rank - 1, self.wnobs - rank


def reweighted_fit(regression: Regression) -> Estimate:
    x, y, weights, offset, start, epsilon, maxit = regression
    require_memory(8 * x.nbytes, "A fit to nearly collinear columns", "Use fewer rows or terms.")
    threads = contextlib.nullcontext() if x.size > _THREADED_VALUES else one_blas_thread()
    with _filters_lock, threads, warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore", ModelWarning)
        model = _FullRankGLM(y, x.T, _Binomial(start), offset, var_weights=weights, hasconst=False)
        result = model.fit(maxiter=maxit, atol=0.1 * epsilon, rtol=epsilon, scale=1.0)
    return Estimate(
        result.params,
        result.normalized_cov_params,
        model.mu,
        result.fit_history["deviance"][-1],
        result.fit_history["iteration"],
        bool(result.converged),
    )
