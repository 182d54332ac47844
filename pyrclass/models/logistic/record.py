"""What fitting a logistic regression produces."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from pyrclass.core.design import Design
from pyrclass.core.model_matrix import term_names
from pyrclass.core.record import Record, require, require_array, require_within


@dataclass(frozen=True, eq=False)
class LogisticRecord(Record):
    """`classes` holds the level positions of failure and success, or nothing for proportions.

    An aliased column has the coefficient NaN, and no row or column in `covariance`. `separated`
    says that a fitted probability is numerically 0 or 1.
    """

    classes: np.ndarray
    coefficients: np.ndarray
    covariance: np.ndarray
    deviance: float
    null_deviance: float
    aic: float
    df_residual: int
    df_null: int
    iterations: int
    converged: bool
    separated: bool
    n_dropped: int

    @property
    def estimated(self) -> np.ndarray:
        return ~np.isnan(self.coefficients)

    @property
    def rank(self) -> int:
        return len(self.covariance)

    @property
    def standard_errors(self) -> np.ndarray:
        errors = np.full(len(self.coefficients), np.nan)
        errors[self.estimated] = np.sqrt(self.covariance.diagonal())
        return errors

    def check(self, design: Design) -> None:
        require_array("classes", self.classes, np.int64, 2 if design.levels else 0)
        require_within("classes", self.classes, 0, len(design.levels) - 1)
        require_array("coefficients", self.coefficients, np.float64, len(term_names(design)))
        rank = int(self.estimated.sum())
        require_array("covariance", self.covariance, np.float64, rank, rank)
        require(not np.isinf(self.coefficients).any(), "a coefficient is infinite")
        variances = self.covariance.diagonal()
        require(rank and (np.isfinite(variances) & (variances > 0)).all(), "a variance is invalid")
        figures = (self.deviance, self.null_deviance, self.aic)
        require(all(type(figure) is float for figure in figures), "a deviance is not a number")
        counts = (self.df_residual, self.df_null, self.iterations, self.n_dropped)
        require(all(type(n) is int and 0 <= n < 2**53 for n in counts), "a count is invalid")
        require(type(self.converged) is type(self.separated) is bool, "a flag is malformed")
