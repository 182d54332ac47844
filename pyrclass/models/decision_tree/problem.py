"""The training rows, checked, coded and sorted once for all the trees that a fit grows."""

from __future__ import annotations

import functools

import numpy as np

from pyrclass.core.errors import DataError, listing, warn
from pyrclass.core.frame import ModelFrame
from pyrclass.core.memory import require_memory
from pyrclass.core.record import read_only
from pyrclass.models.decision_tree.coding import (
    coded_columns,
    nominal_levels,
    typical_values,
)
from pyrclass.models.decision_tree.linear import MOST_COMBINATIONS
from pyrclass.models.decision_tree.search_kernels import C45_GAP
from pyrclass.models.decision_tree.settings import TreeSettings
from pyrclass.models.decision_tree.workspace import ENTROPY, GINI, MISCLASS, Rules, Sample, Search
from pyrclass.trees.class_response import with_class_response
from pyrclass.trees.ordering import ROW_MASK, sorted_entries

MOST_LEVELS = 1000
MOST_SURROGATES = 5
MOST_LINEAR_PREDICTORS = 500
_IMPURITIES = {"gini": GINI, "entropy": ENTROPY, "gain_ratio": ENTROPY, "misclass": MISCLASS}
# C4.5 leaves a predictor with this many levels per row out of the average gain.
_MANY_LEVELS = 0.3
_IDENTIFIER_SHARE, _IDENTIFIER_ROWS = 0.9, 8


def checked_frame(frame: ModelFrame, settings: TreeSettings, caller: str) -> ModelFrame:
    """The rows that have a class, or an error that says why `caller` cannot split them."""
    design = frame.design
    design.require_plain_terms(caller)
    frame = with_class_response(frame, caller)
    if frame.codes.min() < 0:
        frame = frame.take(np.flatnonzero(frame.codes >= 0))
    frame.refuse_infinite(caller)
    _check_levels(frame, settings, caller)
    numeric = [j for j, variable in enumerate(design.variables) if variable.kind == "numeric"]
    if settings.linear and len(numeric) > MOST_LINEAR_PREDICTORS:
        raise DataError(
            f"Linear splits take at most {MOST_LINEAR_PREDICTORS} numeric predictors, but there "
            f"are {len(numeric)}."
        )
    if settings.search == "c45":
        _warn_of_tiny_ranges(frame, numeric)
    return frame


def _check_levels(frame: ModelFrame, settings: TreeSettings, caller: str) -> None:
    levels = nominal_levels(frame.design, settings)
    for j in np.flatnonzero(levels >= _IDENTIFIER_SHARE * _IDENTIFIER_ROWS):
        name, known = frame.design.names[j], frame.columns[j][~np.isnan(frame.columns[j])]
        distinct = np.count_nonzero(np.bincount(known.astype(np.int64)))
        # A sparse column may have few values, all different, without naming its rows.
        naming = distinct >= _IDENTIFIER_SHARE * max(len(known), len(frame) / 2, _IDENTIFIER_ROWS)
        if naming and settings.nominal == "multiway":
            raise DataError(
                f"{name!r} looks like an identifier: it has {distinct} different values in "
                f"{len(known)} rows. A branch for each would fit these rows perfectly and predict "
                f"nothing. Leave it out, with - {frame.design.variables[j].label} in the formula."
            )
        if levels[j] > MOST_LEVELS:
            raise DataError(
                f"{name!r} has {levels[j]} levels, and {caller} takes at most {MOST_LEVELS}. "
                "Merge the rare ones or, if it is an identifier, leave it out."
            )


def _warn_of_tiny_ranges(frame: ModelFrame, numeric: list[int]) -> None:
    low, high = np.fmin.reduce(frame.columns, axis=1), np.fmax.reduce(frame.columns, axis=1)
    tiny = [frame.design.names[j] for j in numeric if low[j] < high[j] < low[j] + 100 * C45_GAP]
    if tiny:
        warn(
            f"C4.5 takes values within {C45_GAP:g} of each other as equal, which hides most or all "
            f'thresholds of {listing(tiny)}. Rescale them, or pass search="plain".'
        )


class Problem:
    """`entries` has a list in row order, and a sorted one for each predictor with thresholds."""

    def __init__(self, frame: ModelFrame, settings: TreeSettings, fill: np.ndarray | None = None):
        self.frame, self.settings = frame, settings
        self.fill = typical_values(frame) if fill is None and settings.missing == "impute" else fill
        self.columns = coded_columns(frame, self.fill)
        self.classes = frame.codes.astype(np.int32)
        self.width = len(frame.design.levels)
        self.numeric = np.array([v.kind == "numeric" for v in frame.design.variables])
        self.combinations = self._combinations()
        levels = nominal_levels(frame.design, settings)
        self.levels = np.append(levels, np.zeros(self.combinations, np.int64))
        self.outcomes = np.where(self.levels > 0, self.levels, 2) + 1
        self._list_of = np.where(self.levels > 0, 0, np.cumsum(self.levels == 0))
        require_memory(32 * self.columns.size, "The sorted lists", "Use fewer rows or columns.")
        self.entries = sorted_entries(self.columns[levels == 0] if levels.any() else self.columns)
        counts = np.arange(len(frame) + 2.0)
        self._logs = counts * np.log2(np.maximum(counts, 1))

    def _combinations(self) -> int:
        if not self.settings.linear or self.numeric.sum() < 2:
            return 0
        return 1 if self.width <= 2 else min(self.width, MOST_COMBINATIONS)

    @functools.cached_property
    def _complete(self) -> np.ndarray:
        """Which candidates have a value in every row."""
        complete = ~np.isnan(self.columns).any(axis=1)
        return np.append(complete, np.full(self.combinations, complete[self.numeric].all()))

    @property
    def steps(self) -> float:
        """A rough count of the passes through inner loops that one tree takes."""
        groupings = 2.0 ** np.minimum(self.levels, 12) * (self.settings.nominal == "binary")
        return 2 * np.log2(len(self.frame) + 1) * (self.columns.size + 4 * groupings.sum())

    def rules(self) -> Rules:
        settings = self.settings
        return Rules(
            impurity=_IMPURITIES[settings.criterion],
            ratio=settings.criterion == "gain_ratio",
            c45=settings.search == "c45",
            multiway=settings.nominal == "multiway",
            missing_level=settings.missing == "level",
            spread=settings.missing in ("both", "drop"),
            whole_rows=settings.missing != "both" or self.frame.is_finite,
            winner_only=settings.criterion != "gain_ratio" and settings.missing != "level",
            surrogates=MOST_SURROGATES * (settings.missing == "surrogate"),
            min_split=float(settings.min_split),
            min_leaf=float(settings.min_leaf),
            max_depth=settings.max_depth,
            min_gain=settings.min_gain,
            tolerance=1e-6 if settings.search == "c45" else 1e-10,
        )

    def sample(self, sums: np.ndarray, rows: int, own_rows: bool = False) -> Sample:
        """The kernels' view of the data, for a tree that is grown on `rows` of them."""
        averaged = (self.levels < _MANY_LEVELS * rows - 1e-6) | (self.settings.search != "c45")
        return Sample(
            self.columns,
            read_only(sums),
            self.classes,
            self.levels,
            self._list_of,
            np.append(0, self.outcomes.cumsum()),
            averaged if averaged.any() else ~averaged,
            self._complete if own_rows else np.zeros(len(self.levels), bool),
            self._logs,
        )

    def final_cuts(self, variables: np.ndarray, cuts: np.ndarray) -> np.ndarray:
        """C4.5 lowers each threshold to the largest value up to it in all the training rows."""
        if self.settings.search != "c45":
            return cuts
        lowered = cuts.copy()
        for j in np.intersect1d(variables, np.flatnonzero(self.numeric)):
            chosen = (variables == j) & np.isfinite(cuts)
            values = self.columns[j][self.entries[self._list_of[j] - 1] & ROW_MASK]
            lowered[chosen] = values[np.searchsorted(values, cuts[chosen], "right") - 1]
        return lowered

    def search(self) -> Search:
        candidates, outcomes = len(self.levels), self.outcomes.max()
        # For surrogates, the branches of a split take the place of the classes.
        width = max(self.width, outcomes if self.settings.nominal == "multiway" else 3)
        return Search(
            gain=np.zeros(candidates),
            information=np.zeros(candidates),
            cut=np.zeros(candidates),
            branches=np.zeros(candidates, np.int64),
            routes=np.zeros(self.outcomes.sum(), np.int64),
            table=np.zeros((outcomes, width)),
            sides=np.zeros((3, width)),
            tallies=np.zeros((2, self.width), np.int64),
            keys=np.zeros(outcomes),
            order=np.zeros(outcomes, np.int64),
        )
