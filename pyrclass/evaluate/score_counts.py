"""The positives and negatives at each distinct score, from which every curve is read."""

from __future__ import annotations

import functools
import itertools
from dataclasses import dataclass

import numpy as np

from pyrclass.evaluate.tables import ratio


@dataclass(frozen=True)
class ScoreCounts:
    """`values` are the distinct scores, rising.

    `rows_below` and `positives_below` count the rows under each value, and end with the totals.
    Their entries thus stand for the cuts between values, from "all positive" to "none".
    """

    values: np.ndarray
    rows_below: np.ndarray
    positives_below: np.ndarray

    @classmethod
    def of(cls, is_positive: np.ndarray, score: np.ndarray) -> ScoreCounts:
        # Two plain sorts and a search of sorted keys are several times quicker than an argsort.
        ordered = np.sort(score)
        edges = np.flatnonzero(np.concatenate([[True], ordered[1:] != ordered[:-1], [True]]))
        values = ordered if len(edges) > len(ordered) else ordered[edges[:-1]]
        places = np.searchsorted(values, np.sort(score[is_positive]))
        positives = np.bincount(places + 1, minlength=len(edges))
        return cls(values, edges, np.cumsum(positives, out=positives))

    @property
    def n(self) -> int:
        return int(self.rows_below[-1])

    @property
    def n_positive(self) -> int:
        return int(self.positives_below[-1])

    @property
    def n_negative(self) -> int:
        return self.n - self.n_positive

    @property
    def negatives_below(self) -> np.ndarray:
        return self.rows_below - self.positives_below

    @property
    def rows_above(self) -> np.ndarray:
        return self.n - self.rows_below

    @property
    def positives_above(self) -> np.ndarray:
        return self.n_positive - self.positives_below

    def cuts(self) -> np.ndarray:
        """Midpoints between infinite ends. A row is above a cut if its score is at least that."""
        low, high = self.values[:-1], self.values[1:]
        middle = low / 2 + high / 2
        # Between neighbouring doubles, the midpoint rounds to one of them.
        return np.concatenate([[-np.inf], np.where(middle > low, middle, high), [np.inf]])

    def tables(self) -> np.ndarray:
        """The confusion table at each cut, with the positive class second."""
        false_alarms = self.n_negative - self.negatives_below
        cells = [self.negatives_below, self.positives_below, false_alarms, self.positives_above]
        return np.stack(cells).reshape(2, 2, -1).transpose(2, 0, 1)

    def placements(self, positive: bool) -> np.ndarray:
        """At each value, the share of the other class that a row is ranked rightly against.

        A tie counts half.
        """
        others = self.negatives_below if positive else self.positives_above
        size = self.n_negative if positive else self.n_positive
        return ratio(others[:-1] + others[1:], 2 * size)

    @functools.cached_property
    def auc(self) -> float:
        below = self.negatives_below
        twice_won = np.diff(self.positives_below) @ (below[:-1] + below[1:])
        return float(ratio(twice_won, 2 * self.n_positive * self.n_negative))

    @functools.cached_property
    def auc_variance(self) -> float:
        """DeLong's variance, which needs two rows of each class."""
        if min(self.n_positive, self.n_negative) < 2:
            return np.nan
        variance = 0.0
        for positive in (True, False):
            below = self.positives_below if positive else self.negatives_below
            squares, size = (self.placements(positive) - self.auc) ** 2, float(below[-1])
            variance += float(np.sum(squares * np.diff(below))) / (size * (size - 1))
        return variance

    @property
    def precision(self) -> np.ndarray:
        """Among the rows that score at least each value."""
        return self.positives_above[:-1] / self.rows_above[:-1]

    @property
    def average_precision(self) -> float:
        return float(ratio(np.sum(self.precision * np.diff(self.positives_below)), self.n_positive))

    def median(self, positive: bool) -> float:
        below = self.positives_below if positive else self.negatives_below
        middle = [(below[-1] - 1) // 2, below[-1] // 2]
        low, high = self.values[np.searchsorted(below, middle, side="right") - 1]
        return float(low / 2 + high / 2)


def pair_aucs(codes: np.ndarray, scores: np.ndarray) -> dict[tuple[int, int], float]:
    """For each pair of the classes that occur, the mean AUC of their two columns on their rows."""
    rows = {int(code): np.flatnonzero(codes == code) for code in np.unique(codes)}
    aucs = {}
    for pair in itertools.combinations(rows, 2):
        both = np.concatenate([rows[code] for code in pair])
        one, other = (ScoreCounts.of(codes[both] == code, scores[both, code]) for code in pair)
        aucs[pair] = (one.auc + other.auc) / 2
    return aucs
