"""Scaling and classifying without R."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from pyrclass.core.design import Design
from pyrclass.core.frame import ModelFrame
from pyrclass.core.jit import uncompiled_if_small
from pyrclass.core.rng import Rng
from pyrclass.core.threads import blocks
from pyrclass.models.knn import kernels
from pyrclass.models.knn.problem import coordinates
from pyrclass.models.knn.record import KnnRecord, Rule, nominal_columns
from pyrclass.models.knn.screen import TILE_COLUMNS, TILE_ROWS
from pyrclass.models.knn.search import Search
from pyrclass.scales.standard import centres_and_spreads, standardised


class Election(NamedTuple):
    """For each row, the class (-1 for doubt), R's `prob`, and if asked for every class's share."""

    choice: np.ndarray
    best: np.ndarray
    shares: np.ndarray | None


def fit(frame: ModelFrame, rule: Rule) -> KnnRecord:
    x = coordinates(frame, rule)
    centres, spreads = np.zeros(len(x)), np.ones(len(x))
    if rule.scaling != "none":
        low, high = x.min(axis=1), x.max(axis=1)
        learnt = centres_and_spreads(x) if rule.scaling == "sd" else (low, high - low)
        scaled = (low < high) & ~nominal_columns(frame.design, rule)
        centres, spreads = np.where(scaled, learnt, (centres, spreads))
    return KnnRecord(rule, _points(x, rule, centres, spreads), frame.codes, centres, spreads)


def _points(x: np.ndarray, rule: Rule, centres: np.ndarray, spreads: np.ndarray) -> np.ndarray:
    return x.T.copy() if rule.scaling == "none" else standardised(x, centres, spreads)


def classify(
    record: KnnRecord, design: Design, x: np.ndarray | None, wants_shares: bool, rng: Rng
) -> Election:
    """`x` has a column for each row. Without it, each training row is classified by the others."""
    caps = np.empty(0)
    if record.rule.is_gower:
        caps = np.where(nominal_columns(design, record.rule), 1.0, np.inf)
    test = None if x is None else _points(x, record.rule, record.centres, record.spreads)
    search = Search(record, test, caps, len(design.levels))
    with uncompiled_if_small("knn", len(search.test) * _steps_per_row(record)):
        search.run()
        choice, best = _elect(search, rng)
    votes = search.votes
    return Election(
        choice, best, votes / votes.sum(axis=1, keepdims=True) if wants_shares else None
    )


def _steps_per_row(record: KnnRecord) -> float:
    """A glance at each training row's bound, which for Gower's distance is a sum, and the list."""
    (n, width), k = record.points.shape, record.rule.k
    return (n + TILE_COLUMNS) * (1 + width * record.rule.is_gower) / 4 + k * (3 * width + k)


def _elect(search: Search, rng: Rng) -> tuple[np.ndarray, np.ndarray]:
    """A row that draws seats is searched again when its turn comes, so no band is stored."""
    rule, (sizes, clear), n = search.rule, search.bands.T, len(search.bands)
    contested = (not rule.use_all) & (sizes > rule.k) & (clear < rule.k - 1)
    choice, best, start = np.empty(n, np.int64), np.empty(n), 0

    def elect_until(end: int, members: np.ndarray) -> int:
        tallies = (search.votes, search.bands, choice, best)
        kernels.elect(rng.state, start, end, rule.k, rule.least_votes, contested, members, *tallies)
        return end

    rows = np.flatnonzero(contested)
    for part in blocks(len(rows), TILE_ROWS):
        start = elect_until(int(rows[part][-1]) + 1, search.scan(rows[part]))
    elect_until(n, np.empty((0, 0), np.int32))
    return choice, best
