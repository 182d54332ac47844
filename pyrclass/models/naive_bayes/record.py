"""What fitting a naive Bayes classifier produces."""

from __future__ import annotations

import functools
from dataclasses import dataclass

import numpy as np

from pyrclass.core.design import Design
from pyrclass.core.record import Record, require, require_array, require_classes, require_within


@dataclass(frozen=True, eq=False)
class Layout(Record):
    """How each predictor is modelled.

    `widths` is 0 for a normal density, and otherwise the number of levels or bins. `breaks` holds
    the inner limits of the bins, one binned predictor after another.
    """

    widths: np.ndarray
    breaks: np.ndarray

    @functools.cached_property
    def normal(self) -> np.ndarray:
        return np.flatnonzero(self.widths == 0)

    @functools.cached_property
    def tabled(self) -> dict[int, slice]:
        """For each predictor with a table, its columns among those of all tables."""
        ends = np.cumsum(self.widths)
        return {
            j: slice(int(ends[j] - self.widths[j]), int(ends[j]))
            for j in np.flatnonzero(self.widths).tolist()
        }

    def breaks_by_predictor(self, design: Design) -> dict[int, np.ndarray]:
        binned = [j for j in self.tabled if design.variables[j].kind == "numeric"]
        ends = np.cumsum(self.widths[binned] - 1)
        return dict(zip(binned, np.split(self.breaks, ends), strict=False))

    def check(self, design: Design) -> None:
        design.require_plain_terms("naive_bayes")
        require_array("widths", self.widths, np.int64, len(design.variables))
        require_within("widths", self.widths, 0, 2**31)
        pairs = list(zip(design.variables, self.widths.tolist(), strict=True))
        fitting = (v.kind == "numeric" or 0 < n == len(v.level_names) for v, n in pairs)
        require(pairs and all(fitting), "a table does not have its predictor's levels")
        count = sum(n - 1 for variable, n in pairs if n and variable.kind == "numeric")
        require_array("breaks", self.breaks, np.float64, count)
        rising = ((b[1:] > b[:-1]).all() for b in self.breaks_by_predictor(design).values())
        require(np.isfinite(self.breaks).all() and all(rising), "the breaks are out of order")


@dataclass(frozen=True, eq=False)
class NaiveBayesRecord(Record):
    """`classes` holds the positions of the levels that have rows. The arrays have a row for each.

    `means` and `sds` have a column for each normal predictor, and `tables` has the others' tables
    side by side. `laplace` is None if it is not known, and `r_defects` if it was not given.
    """

    classes: np.ndarray
    counts: np.ndarray
    layout: Layout
    means: np.ndarray
    sds: np.ndarray
    tables: np.ndarray
    laplace: float | None
    r_defects: str | None

    def check(self, design: Design) -> None:
        require_classes(self.classes, self.counts, design)
        size = len(self.classes)
        require(isinstance(self.layout, Layout), "the layout is malformed")
        self.layout.check(design)
        require_array("means", self.means, np.float64, size, len(self.layout.normal))
        require_array("sds", self.sds, np.float64, *self.means.shape)
        require_array("tables", self.tables, np.float64, size, int(self.layout.widths.sum()))
        for name, part in (
            ("a mean", np.abs(self.means)),
            ("a deviation", self.sds),
            ("a share", self.tables),
        ):
            require(((part >= 0) & (part < np.inf)).all(), f"{name} is missing or out of range")
        require(self.laplace is None or 0 <= self.laplace < np.inf, "laplace is out of range")
        require(self.r_defects in (None, "fix", "keep"), "r_defects is unknown")


def level_counts(design: Design) -> np.ndarray:
    return np.array([len(variable.level_names) for variable in design.variables], np.int64)
