"""What the two solvers take and give."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np


class Regression(NamedTuple):
    """The rows of `x` are independent columns of one size. `start` holds the first log odds."""

    x: np.ndarray
    y: np.ndarray
    weights: np.ndarray
    offset: np.ndarray | None
    start: np.ndarray
    epsilon: float
    maxit: int


class Estimate(NamedTuple):
    """`covariance` comes from the weights that entered the last step, as R's does."""

    coefficients: np.ndarray
    covariance: np.ndarray
    fitted: np.ndarray
    deviance: float
    iterations: int
    converged: bool
