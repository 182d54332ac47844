"""The classes of a discriminant analysis: their priors, means and posteriors."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from pyrclass.core.arguments import per_level
from pyrclass.core.defects import warn_corrected
from pyrclass.core.design import Design
from pyrclass.core.errors import ArgumentError
from pyrclass.core.max_col import max_col
from pyrclass.core.memory import require_memory
from pyrclass.core.model_matrix import column_names
from pyrclass.core.r_math import softmax_rows
from pyrclass.core.r_value import RValue
from pyrclass.core.record import Record, require, require_array, require_classes, require_within
from pyrclass.core.rng import Rng
from pyrclass.core.threads import blocks

# So many values of the data at a time stay in the processor's cache.
_BLOCK_VALUES = 1 << 16
_FEWEST_BLOCK_ROWS = 1024
# A product with the classes' indicators is the quickest way to their sums, if they are few.
_MOST_INDICATORS = 32


@dataclass(frozen=True, eq=False)
class Groups(Record):
    """The classes that have rows. `classes` holds their positions among the levels."""

    classes: np.ndarray
    counts: np.ndarray
    prior: np.ndarray
    means: np.ndarray

    @classmethod
    def from_r(cls, fit: RValue, design: Design) -> Groups:
        classes = np.array([design.levels.index(name) for name in fit["counts"].names], np.int64)
        return cls(classes, fit["counts"].ints(), fit["prior"].floats(), fit["means"].floats())

    def labels(self, design: Design) -> list[str]:
        return [design.levels[position] for position in self.classes]

    def check(self, design: Design) -> None:
        require_classes(self.classes, self.counts, design)
        size = len(self.classes)
        require_array("prior", self.prior, np.float64, size)
        require_array("means", self.means, np.float64, size, len(column_names(design)))
        require((self.prior >= 0).all() and self.prior.sum() < 2, "the prior is out of range")
        require(np.isfinite(self.means).all(), "a mean is not finite")


@dataclass(frozen=True, eq=False)
class Posteriors(Record):
    """For each row, the chosen group (-1 for none) and the probability of each group."""

    choice: np.ndarray
    posterior: np.ndarray

    @classmethod
    def of(cls, fit: RValue) -> Posteriors | None:
        """The leave-one-out results that the R script adds to a fit, if it has them."""
        value = fit.get("left_out")
        return None if value.is_null else cls(value["class"].codes(), value["posterior"].floats())


def check_parts(groups: Groups, left_out: Posteriors | None, design: Design) -> None:
    require(isinstance(groups, Groups), "the groups are malformed")
    groups.check(design)
    if left_out is not None:
        require(isinstance(left_out, Posteriors), "the leave-one-out results are malformed")
        choice, size = left_out.choice, len(groups.classes)
        require_array("the classes", choice, np.int64, None)
        require_within("the classes", choice, -1, size - 1)
        require_array("the posteriors", left_out.posterior, np.float64, len(choice), size)


def row_blocks(x: np.ndarray) -> list[slice]:
    """Blocks of the rows of the data, which are the columns of `x`."""
    return blocks(x.shape[1], max(_FEWEST_BLOCK_ROWS, _BLOCK_VALUES // len(x)))


def read_prior(prior: Any, levels: Sequence[str]) -> np.ndarray:
    values = per_level("prior", prior, levels)
    if (values < 0).any() or round(values.sum(), 5) != 1:
        raise ArgumentError(f"prior must not be negative and must sum to 1, but is {values}.")
    return values


def summarise(
    x: np.ndarray, codes: np.ndarray, classes: np.ndarray, prior: np.ndarray | None
) -> Groups:
    counts = np.bincount(codes)
    # Summing deviations from one row keeps the digits of a column with a large mean.
    origin, sums = x[:, :1], np.zeros((len(counts), len(x)))
    with np.errstate(over="ignore", invalid="ignore"):
        for rows in row_blocks(x):
            deviations = (x[:, rows] - origin).T
            if len(counts) > _MOST_INDICATORS:
                np.add.at(sums, codes[rows], deviations)
            else:
                sums += 1.0 * (codes[rows] == np.arange(len(counts))[:, None]) @ deviations
    shares = counts / len(codes) if prior is None else prior
    return Groups(classes, counts, shares, origin.T + sums / counts[:, None])


def require_room(rows: int, groups: int) -> None:
    remedy = f"Use fewer rows, or check that the response should have {groups:,} classes."
    require_memory(4 * 8 * rows * groups, "The posteriors", remedy)


def log_prior(prior: np.ndarray) -> np.ndarray:
    with np.errstate(divide="ignore"):
        return np.log(prior)


def classify_left_out(scores: np.ndarray, rng: Rng, keep: bool, guesses: bool) -> Posteriors:
    """From log scores with a row for each group. R scales by the best of all rows, not of each.

    That underflows on a far outlier, whose class lda then `guesses` with draws. Unless `keep` is
    set, such rows are put right.
    """
    with np.errstate(invalid="ignore"):
        scaled = np.exp(scores.T - np.fmax.reduce(scores, axis=None))
        totals = scaled.sum(axis=1, keepdims=True)
        posterior = scaled / totals
        choice = max_col(scaled if guesses else posterior, rng)
    lost = np.flatnonzero((totals[:, 0] == 0) & (not keep))
    posterior[lost] = softmax_rows(scores.T[lost])
    choice[lost] = posterior[lost].argmax(axis=1)
    if len(lost):
        warn_corrected("discriminant_cv")
    return Posteriors(choice, posterior)
