"""Predicting without R: each class's log count plus the log likelihoods of the row's cells."""

from __future__ import annotations

import math

import numpy as np

from pyrclass.core.frame import ModelFrame
from pyrclass.core.r_math import c_exp, c_log
from pyrclass.core.threads import blas_map, blocks
from pyrclass.models.naive_bayes.bins import table_codes
from pyrclass.models.naive_bayes.estimates import rows_at
from pyrclass.models.naive_bayes.record import NaiveBayesRecord

_NORMAL_PEAK = 0.3989422804014327
# R's density is 0 from this many standard deviations on, and loses digits from the next two.
_UNDERFLOW_DISTANCE = math.sqrt(2 * math.log(2) * 1073)
_SAFE_DISTANCE, _SAFE_DENSITY = 37.0, 1e-300
# Keeps the squares of a row finite, so that far rows still go to the nearest class.
_FURTHEST = 1e150
_BLOCK_VALUES = 1 << 17
_FEWEST_BLOCK_ROWS = 2048


class Scorer:
    """`underflowed` says afterwards whether R would have replaced a density that became 0.

    A standard deviation, density or table entry of at most `eps` counts as `threshold`.
    """

    def __init__(self, record: NaiveBayesRecord, threshold: float, eps: float, keep: bool) -> None:
        self.record, self.threshold, self.eps, self.keep = record, threshold, eps, keep
        self.sds = np.where(record.sds <= eps, threshold, record.sds)
        self.tables = np.where(record.tables <= eps, threshold, record.tables)
        self.underflowed = False

    def scores(self, frame: ModelFrame) -> np.ndarray:
        """A row for each class. They equal R's up to rounding."""
        record, normal = self.record, self.record.layout.normal
        scores = np.repeat(np.log(record.counts)[:, None], len(frame), axis=1)
        logs = np.log(self.tables)
        for position, codes in table_codes(record.layout, frame).items():
            scores += self._looked_up(logs, position, codes)
        if len(normal):
            _NormalSums(self).add(frame.columns, scores)
        return scores

    def choices(self, frame: ModelFrame) -> np.ndarray:
        """The first best class. A near tie is settled by R's own logarithms and extended sum."""
        scores = self.scores(frame)
        best, choice = scores.max(axis=0), scores.argmax(axis=0)
        close = np.flatnonzero((scores >= best - 1e-10 * (1 + np.abs(best))).sum(axis=0) > 1)
        for part in blocks(len(close), max(1, _BLOCK_VALUES // len(frame.columns))):
            cells = self.cells(frame.take(close[part]))
            sums = cells.sum(axis=1, dtype=np.longdouble).astype(np.float64)
            choice[close[part]] = (c_log(1.0 * self.record.counts)[:, None] + sums).argmax(axis=0)
        return choice

    def cells(self, frame: ModelFrame, groups: list[int] | slice = slice(None)) -> np.ndarray:
        """The log likelihoods by class, predictor and row, with 0 for a missing cell."""
        layout, means, sds = self.record.layout, self.record.means[groups], self.sds[groups]
        cells = np.empty((len(means), *frame.columns.shape))
        x = frame.columns[layout.normal]
        logs = self.log_densities(x, means[..., None], sds[..., None])
        cells[:, layout.normal] = np.where(np.isnan(x), 0, logs)
        logs = c_log(self.tables[groups])
        for position, codes in table_codes(layout, frame).items():
            cells[:, position] = self._looked_up(logs, position, codes)
        return cells

    def _looked_up(self, logs: np.ndarray, position: int, codes: np.ndarray) -> np.ndarray:
        own = logs[:, self.record.layout.tabled[position]]
        return np.column_stack([own, np.zeros(len(own))]).take(codes, axis=1)

    def log_densities(self, x: np.ndarray, means: np.ndarray, sds: np.ndarray) -> np.ndarray:
        """R's `log(dnorm(x))` to the last bit, after the replacements."""
        with np.errstate(all="ignore"):
            z = np.minimum(np.abs((x - means) / sds), _FURTHEST)
            densities = _densities(z, sds)
            low = densities <= self.eps
            logs = c_log(np.where(low, self.threshold, densities))
            if self.eps > 0 or not low.any():
                return logs
            self.underflowed = True
            return (
                logs if self.keep else np.where(low, np.log(_NORMAL_PEAK / sds) - z * z / 2, logs)
            )


def _densities(z: np.ndarray, sds: np.ndarray) -> np.ndarray:
    densities = np.where(np.isnan(z), np.nan, 0.0)
    sds = np.broadcast_to(sds, z.shape)
    near, far = z < 5, (z >= 5) & (z <= _UNDERFLOW_DISTANCE)
    densities[near] = _NORMAL_PEAK * c_exp(-0.5 * z[near] * z[near]) / sds[near]
    # In the tail R squares the leading 16 binary places apart from the rest, which is exact.
    head = np.rint(z[far] * 2.0**16) / 2.0**16
    rest = z[far] - head
    tail = c_exp(-0.5 * head * head) * c_exp((-0.5 * rest - head) * rest)
    densities[far] = _NORMAL_PEAK / sds[far] * tail
    return densities


class _NormalSums:
    """Sums of log densities as weighted sums of squares, in tiles that stay in the cache.

    A cell that is missing, or so far out that a replacement may apply, is scored on its own.
    """

    def __init__(self, scorer: Scorer) -> None:
        self.scorer, self.means, self.sds = scorer, scorer.record.means, scorer.sds
        with np.errstate(all="ignore"):
            self.peaks = math.log(_NORMAL_PEAK) - np.log(self.sds)
            room = self.peaks - math.log(max(1.001 * scorer.eps, _SAFE_DENSITY))
            distance = np.minimum(np.sqrt(2 * room), _SAFE_DISTANCE)
            usable = (room > 0) & (self.sds > 1 / _FURTHEST) & (self.sds < _FURTHEST)
            reach = np.where(usable, distance * self.sds, -np.inf)
            self.weights = np.where(usable, -0.5 / self.sds**2, 0)
            self.lows, self.highs = self.means - reach, self.means + reach

    def add(self, x: np.ndarray, scores: np.ndarray) -> None:
        normal = self.scorer.record.layout.normal
        length = max(_FEWEST_BLOCK_ROWS, _BLOCK_VALUES // len(normal))
        parts = blocks(len(normal), _BLOCK_VALUES // max(1, min(length, x.shape[1])))

        def add_rows(rows: slice) -> None:
            with np.errstate(all="ignore"):
                for part in parts:
                    self._add_tile(rows_at(x[:, rows], normal[part]), part, scores[:, rows])

        blas_map(add_rows, blocks(x.shape[1], length), scores.size * len(normal) // 8)

    def _add_tile(self, tile: np.ndarray, part: slice, scores: np.ndarray) -> None:
        """Columns whose cells are all ordinary serve every class through two matrix products."""
        low, high = tile.min(axis=1), tile.max(axis=1)
        plain = ((low >= self.lows[:, part]) & (high <= self.highs[:, part])).all(axis=0)
        columns = np.arange(part.start, part.stop)
        if not plain.all():
            self._add_by_class(tile[~plain], columns[~plain], scores)
            tile, columns = tile[plain], columns[plain]
        # Every value is within reach of every mean, so expanding the square loses few digits.
        centres, weights = (low + high)[plain] / 2, self.weights[:, columns]
        offsets, moved = self.means[:, columns] - centres, tile - centres[:, None]
        scores += (self.peaks[:, columns] + weights * offsets**2).sum(axis=1, keepdims=True)
        scores -= (2 * weights * offsets) @ moved
        scores += weights @ np.square(moved, out=moved)

    def _add_by_class(self, tile: np.ndarray, columns: np.ndarray, scores: np.ndarray) -> None:
        known = ~np.isnan(tile)
        for group, means in enumerate(self.means[:, columns]):
            lows, highs = self.lows[group, columns, None], self.highs[group, columns, None]
            inside = (tile >= lows) & (tile <= highs)
            squares = np.where(inside, tile - means[:, None], 0) ** 2
            scores[group] += (
                self.peaks[group, columns] @ inside + self.weights[group, columns] @ squares
            )
            if (far := known & ~inside).any():
                places, rows = np.nonzero(far)
                sds = self.sds[group, columns[places]]
                logs = self.scorer.log_densities(tile[far], means[places], sds)
                scores[group] += np.bincount(rows, logs, tile.shape[1])
