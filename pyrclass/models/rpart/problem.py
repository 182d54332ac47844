"""The rows and settings of one fit, and the data that neither engine can take."""

from __future__ import annotations

import functools
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from pyrclass.core.errors import DataError
from pyrclass.core.frame import ModelFrame
from pyrclass.core.r_math import c_exp
from pyrclass.core.record import require
from pyrclass.models.rpart.record import (
    RpartControl,
    RpartParms,
)

# With three or more classes every subset of the levels is tried: 2^29 of them at this limit.
MOST_LEVELS = 30
LARGEST_SUM = 1e150


@dataclass(frozen=True)
class Problem:
    """`keep` says whether R's defects are kept."""

    frame: ModelFrame
    control: RpartControl
    parms: RpartParms
    keep: bool = False

    @property
    def minbucket(self) -> int:
        """Outside anova 0 acts as 1, except that R then reads past the end of its data."""
        return max(self.control.minbucket, self.parms.method != "anova")

    @property
    def n_values(self) -> int:
        """How many numbers describe a node, before R adds the probabilities."""
        return {"class": len(self.parms.prior) + 2, "anova": 1, "poisson": 2}[self.parms.method]

    @property
    def may_be_undecided(self) -> bool:
        """Whether a held-out row can lack a value, or have a level that a split has not seen."""
        frame = self.frame
        return not frame.is_finite or any(v.kind == "factor" for v in frame.design.variables)

    @property
    def suspect_errors(self) -> tuple[str, ...]:
        """The defects that may spoil R's cross-validated errors, unless they are to be kept."""
        if self.keep:
            return ()
        loss, may_stop = self.parms.loss, self.control.usesurrogate < 2 and self.may_be_undecided
        transposed = bool((loss != loss.T).any())
        return ("rpart_xerror_loss",) * transposed + ("rpart_xerror_stale",) * may_stop

    @functools.cached_property
    def weights(self) -> np.ndarray:
        return np.ones(len(self.frame)) if self.frame.weights is None else self.frame.weights

    @functools.cached_property
    def y(self) -> np.ndarray:
        """The class counted from 0, the number less its offset, or the events."""
        frame = self.frame
        assert frame.y is not None
        if self.parms.method == "class":
            return frame.y - 1
        if self.parms.method == "poisson":
            return frame.y if frame.y.ndim == 1 else frame.y[1]
        return frame.y if frame.offset is None else frame.y - frame.offset

    @functools.cached_property
    def times(self) -> np.ndarray:
        """The exposure of each row, for rates."""
        frame = self.frame
        assert frame.y is not None
        times = np.ones(len(frame)) if frame.y.ndim == 1 else frame.y[0]
        return times if frame.offset is None else times * c_exp(frame.offset)

    def require_match(self, n: int) -> None:
        """Raise unless a tree of `n` rows could come from these. A file may hold anything."""
        y, weights, count = self.frame.y, self.weights, len(self.parms.prior)
        assert y is not None
        shapes = [(n,), (2, n)] if self.parms.method == "poisson" else [(n,)]
        suits = n and y.shape in shapes and (not count or (y <= count).all())
        require(suits and weights.min() >= 0, "the training rows are not those of the tree")
        self.check()

    def check(self) -> None:
        """Raise for data on which R fails, hangs or returns nonsense."""
        design = self.frame.design
        assert design.response is not None
        if self.parms.method == "class":
            if len(self.parms.prior) > 2:
                _refuse_many_levels(self.frame)
            return
        with np.errstate(all="ignore"):
            size = np.abs(self.y).max() * max(1.0, self.weights.sum())
            timed = (
                self.parms.method == "anova" or 0 < self.times.min() <= self.times.max() < np.inf
            )
        if not size < LARGEST_SUM:
            raise DataError(
                f"The response {design.response.name!r} has infinite values, or values whose "
                "squares overflow. Drop those rows, or rescale it."
            )
        if not timed or (self.parms.method == "poisson" and self.y.min() < 0):
            raise DataError(
                f"In {design.response.name!r}, times must be finite and above 0, and events must "
                "not be negative."
            )
        if not self.parms.shrink and (self.y[self.weights == 0] > 0).any():
            raise DataError(
                "Without shrinkage, a row with events and the weight 0 makes the deviance of a "
                "node without other events undefined. Drop those rows, or set shrink above 0."
            )


def _refuse_many_levels(frame: ModelFrame) -> None:
    for position, variable in enumerate(frame.design.variables):
        if variable.kind == "factor" and len(variable.levels) > MOST_LEVELS:
            count = pd.Series(frame.values(position)).nunique()
            if count > MOST_LEVELS:
                raise DataError(
                    f"{variable.name!r} has {count} levels, and with three or more classes rpart "
                    f"tries every subset of them, so the limit is {MOST_LEVELS}. Merge rare "
                    "levels, make it an ordered categorical, or leave it out."
                )


def with_usable_minbucket(problem: Problem) -> tuple[Problem, tuple[str, ...]]:
    """The problem to solve, and the defect that this corrects, if any."""
    if problem.keep or problem.minbucket:
        return problem, ()
    return replace(problem, control=replace(problem.control, minbucket=1)), ("rpart_minbucket",)


def class_weights(frame: ModelFrame, count: int) -> np.ndarray:
    """Each class's total weight, in the extended precision of R's `sum`."""
    if frame.weights is None:
        return np.bincount(frame.codes, minlength=count).astype(np.float64)
    totals = np.zeros(count, np.longdouble)
    np.add.at(totals, frame.codes, frame.weights.astype(np.longdouble))
    return totals.astype(np.float64)
