"""What a nearest-neighbour classifier keeps."""

from __future__ import annotations

import functools
from dataclasses import dataclass, replace

import numpy as np

from pyrclass.core.design import Design, Variable
from pyrclass.core.model_matrix import column_names
from pyrclass.core.record import Record, require, require_array, require_within

DISTANCES = ("euclidean", "gower")
SCALINGS = ("none", "sd", "range")
# Sums of squared differences must stay finite.
FURTHEST = 1e140


@dataclass(frozen=True, eq=False)
class Rule(Record):
    """The arguments that say who votes. `least_votes` is R's `l`."""

    k: int
    least_votes: int
    use_all: bool
    distance: str
    scaling: str

    @property
    def is_gower(self) -> bool:
        return self.distance == "gower"


@dataclass(frozen=True, eq=False)
class KnnRecord(Record):
    """`points` has a row for each training row: its values less `centres`, over `spreads`.

    The columns are those of the model matrix, or for Gower's distance the predictors themselves.
    """

    rule: Rule
    points: np.ndarray
    codes: np.ndarray
    centres: np.ndarray
    spreads: np.ndarray

    def check(self, design: Design) -> None:
        rule = self.rule
        require(isinstance(rule, Rule), "the rule is malformed")
        require(rule.distance in DISTANCES and rule.scaling in SCALINGS, "the distance is unknown")
        width = len(coordinate_names(design, rule))
        require_array("codes", self.codes, np.int64, None)
        require_within("codes", self.codes, 0, len(design.levels) - 1)
        require_array("points", self.points, np.float64, len(self.codes), width)
        require(width and (np.abs(self.points) <= FURTHEST).all(), "a point is missing or too far")
        require_array("centres", self.centres, np.float64, width)
        require_array("spreads", self.spreads, np.float64, width)
        require(np.isfinite([self.centres, self.spreads]).all(), "the scaling is not finite")
        require((self.spreads > 0).all(), "a spread is not positive")
        require(type(rule.k) is int and 1 <= rule.k <= len(self.codes), "k is out of range")
        require(
            type(rule.least_votes) is int and 0 <= rule.least_votes < 2**31, "l is out of range"
        )
        require(type(rule.use_all) is bool, "use_all is malformed")


@functools.lru_cache(maxsize=8)
def with_ranks(design: Design) -> Design:
    """Ordered factors as their level numbers. Polynomial contrasts would make all equally far."""
    if all(variable.kind != "ordered" for variable in design.variables):
        return design
    variables = (
        Variable(v.name, v.expression) if v.kind == "ordered" else v for v in design.variables
    )
    return replace(design, variables=tuple(variables))


def coordinate_names(design: Design, rule: Rule) -> list[str]:
    if not rule.is_gower:
        return column_names(with_ranks(design))
    design.require_plain_terms("Gower's distance")
    return design.names


def nominal_columns(design: Design, rule: Rule) -> np.ndarray:
    """The coordinates in which any two different values are 1 apart."""
    if not rule.is_gower:
        return np.zeros(len(coordinate_names(design, rule)), bool)
    return np.array([variable.kind == "factor" for variable in design.variables])
