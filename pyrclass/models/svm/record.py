"""What fitting a support vector machine produces."""

from __future__ import annotations

import functools
import itertools
from dataclasses import dataclass

import numpy as np

from pyrclass.core.design import Design
from pyrclass.core.model_matrix import column_names
from pyrclass.core.record import Record, require, require_array, require_within

KERNELS = ("linear", "polynomial", "radial", "sigmoid")
TYPES = ("C-classification", "nu-classification", "eps-regression", "nu-regression")
MOST_DEGREES = 1000


@dataclass(frozen=True, eq=False)
class Settings(Record):
    """The arguments that R keeps with a fit."""

    type: str
    kernel: str
    degree: int
    gamma: float
    coef0: float
    cost: float
    nu: float
    epsilon: float

    @property
    def classifies(self) -> bool:
        return self.type.endswith("classification")

    def check(self, design: Design) -> None:
        require(self.type in TYPES and self.kernel in KERNELS, "the type or kernel is unknown")
        require(self.classifies == bool(design.levels), "the type does not suit the response")
        require(type(self.degree) is int and 0 <= self.degree <= MOST_DEGREES, "degree is invalid")
        numbers = (self.gamma, self.coef0, self.cost, self.nu, self.epsilon)
        require(all(type(n) is float and np.isfinite(n) for n in numbers), "a setting is invalid")


@dataclass(frozen=True, eq=False)
class Scaling(Record):
    """A column or a response that is not scaled has the centre 0 and the spread 1."""

    scaled: np.ndarray
    centres: np.ndarray
    spreads: np.ndarray
    y_centre: float = 0.0
    y_spread: float = 1.0

    def check(self, design: Design) -> None:
        width = len(matrix_names(design))
        require_array("scaled", self.scaled, np.bool_, width)
        require_array("centres", self.centres, np.float64, width)
        require_array("spreads", self.spreads, np.float64, width)
        require(type(self.y_centre) is type(self.y_spread) is float, "the scaling is malformed")
        numbers = np.r_[self.centres, self.spreads, self.y_centre, self.y_spread]
        require(np.isfinite(numbers).all() and self.spreads.all(), "the scaling is not finite")


@dataclass(frozen=True, eq=False)
class Machine(Record):
    """libsvm's model. The scaled `vectors` stand class by class, `counts` of each.

    `labels` holds the classes' level positions in order of first appearance, and is empty for a
    regression. `coefs` has a row for each vector and a column for each other class. `rho` has an
    entry for each pair of classes. `index` holds the vectors' training rows, from 0.
    """

    labels: np.ndarray
    counts: np.ndarray
    vectors: np.ndarray
    index: np.ndarray
    coefs: np.ndarray
    rho: np.ndarray

    @functools.cached_property
    def groups(self) -> list[slice]:
        """The vectors of each class. A regression's are one group."""
        ends = list(itertools.accumulate(self.counts.tolist())) or [len(self.vectors)]
        return [slice(*span) for span in itertools.pairwise([0, *ends])]

    @functools.cached_property
    def pairs(self) -> list[tuple[int, int]]:
        return list(itertools.combinations(range(len(self.labels)), 2))

    def check(self, design: Design) -> None:
        require_array("labels", self.labels, np.int64, None)
        require_within("labels", self.labels, 0, len(design.levels) - 1)
        size = len(self.labels)
        require(len(set(self.labels.tolist())) == size, "a class is repeated")
        require(size > 1 or not design.levels, "there are too few classes")
        require_array("vectors", self.vectors, np.float64, None, len(matrix_names(design)))
        total = len(self.vectors)
        require(total, "there is no support vector")
        require_array("counts", self.counts, np.int64, size)
        require_within("counts", self.counts, 0, total)
        require(not size or self.counts.sum() == total, "the counts do not add up")
        require_array("index", self.index, np.int64, total)
        require_within("index", self.index, 0, 2**53)
        require_array("coefs", self.coefs, np.float64, total, max(1, size - 1))
        require_array("rho", self.rho, np.float64, max(1, size * (size - 1) // 2))
        parts = (self.vectors, self.coefs, self.rho)
        require(all(np.isfinite(part).all() for part in parts), "a coefficient is not finite")


@dataclass(frozen=True, eq=False)
class Validation(Record):
    """Each fold's accuracy in percent or mean squared error, and the same over all rows."""

    folds: np.ndarray
    total: float
    squared_correlation: float | None


@dataclass(frozen=True, eq=False)
class SvmRecord(Record):
    """`sigmoids` has Platt's A and B as its two rows, with a column for each pair of classes."""

    settings: Settings
    scaling: Scaling
    machine: Machine
    sigmoids: np.ndarray | None
    validation: Validation | None

    def check(self, design: Design) -> None:
        parts = {Settings: self.settings, Scaling: self.scaling, Machine: self.machine}
        for kind, part in parts.items():
            require(isinstance(part, kind), "a part is malformed")
            part.check(design)
        if self.sigmoids is not None:
            require(self.settings.classifies, "a regression has no probabilities")
            require_array("sigmoids", self.sigmoids, np.float64, 2, len(self.machine.rho))
        if self.validation is not None:
            require(isinstance(self.validation, Validation), "the validation is malformed")
            require_array("the folds", self.validation.folds, np.float64, None)
            has_correlation = self.validation.squared_correlation is not None
            require(has_correlation != self.settings.classifies, "the validation is malformed")


def matrix_names(design: Design) -> list[str]:
    """R builds the matrix without an intercept, so the first factor has all its indicators."""
    return column_names(design, intercept=False)
