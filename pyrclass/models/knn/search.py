"""Each test row's band of neighbours, exactly as R finds it.

A k-d tree or a single-precision screen proposes the candidates. Their distances are then computed
as R computes them, so the method never changes a result.
"""

from __future__ import annotations

import functools
from typing import Any

import numpy as np
import pandas as pd

from pyrclass.core.progress import Progress
from pyrclass.core.record import read_only
from pyrclass.core.threads import THREADED_STEPS, blas_map, blocks, thread_count, thread_map
from pyrclass.models.knn import kernels
from pyrclass.models.knn.record import KnnRecord
from pyrclass.models.knn.screen import TILE_COLUMNS, TILE_ROWS, Screen

# About a tenth of a second, after which Ctrl-C is noticed.
_TASK_STEPS = 1 << 31
_TASK_ROWS = 2048
_TREE_CANDIDATES = 1 << 15
_FEWEST_TREE_QUERIES = 256
_ROWS_PER_ORTHANT = 300
_LEAF_ROWS = 32


class Search:
    """`votes` has a row of counts for each test row. `bands` is described in the kernels.

    Without `test`, each training row is classified by the others. `caps` is empty, or holds the
    most that each column adds to Gower's distance.
    """

    def __init__(
        self, record: KnnRecord, test: np.ndarray | None, caps: np.ndarray, n_classes: int
    ) -> None:
        self.rule, self.train = record.rule, record.points
        self.test = self.train if test is None else read_only(test)
        self._parts = (self.test, self.train, record.codes, caps, self.rule.k, test is None)
        self.votes = np.empty((len(self.test), n_classes), np.int32)
        self.bands = np.empty((len(self.test), 2), np.int64)

    @functools.cached_property
    def _screen(self) -> Screen:
        return Screen(self.train, self.rule.is_gower)

    def run(self) -> None:
        n, width = self.train.shape
        rows, twins = np.arange(len(self.test)), None
        if self.test is not self.train and len(rows) >= _FEWEST_TREE_QUERIES:
            twins = _first_equal_rows(self.test)
            rows = np.flatnonzero(twins == rows)
        with Progress(len(rows), "knn") as progress:
            # A tree prunes well only if the rows far outnumber the corners of the space.
            if (
                not self.rule.is_gower
                and len(rows) >= _FEWEST_TREE_QUERIES
                and n >= (_ROWS_PER_ORTHANT + 20 * self.rule.k) << min(max(width, 2), 40)
            ):
                rows = self._by_tree(rows, progress)
            if len(rows):
                self._by_scan(rows, progress)
        if twins is not None:
            self.votes, self.bands = self.votes[twins], self.bands[twins]

    def _by_tree(self, rows: np.ndarray, progress: Progress) -> np.ndarray:
        """Settle the rows that a tree can, asking for more candidates where there are ties."""
        from scipy.spatial import KDTree

        build = functools.partial(KDTree, compact_nodes=False, balanced_tree=False)
        tree, skips_self = build(self.train, _LEAF_ROWS), self.test is self.train
        # In a tree's order, each query finds the leaves that the last one used still in the cache.
        rows = rows[(tree if skips_self else build(self.test[rows], 128)).indices]
        count, left = self.rule.k + 1 + skips_self, []
        while len(rows) and count <= max(self.rule.k + 2, len(self.train) // 256):
            task = functools.partial(self._settle, tree, count, progress)
            parts = [rows[part] for part in blocks(len(rows), max(1, _TREE_CANDIDATES // count))]
            verdicts = np.concatenate(thread_map(task, parts, 100 * count * len(rows)))
            left.append(rows[verdicts == kernels.NEEDS_SCAN])
            rows, count = rows[verdicts == kernels.NEEDS_MORE], 2 * count
        return np.concatenate([rows, *left])

    def _settle(self, tree: Any, count: int, progress: Progress, rows: np.ndarray) -> np.ndarray:
        candidates = np.sort(tree.query(self.test[rows], count)[1].astype(np.int64), axis=1)
        work, verdicts = (np.empty(count), np.empty(count, np.int32)), np.empty(len(rows), np.int8)
        results = (self.rule.use_all, self.votes, self.bands, verdicts)
        kernels.settle(self._parts, rows, candidates, *work, *results)
        progress.advance(int(np.count_nonzero(verdicts == kernels.SETTLED)))
        return verdicts

    def _by_scan(self, rows: np.ndarray, progress: Progress) -> None:
        row_steps = self._screen.tiles.size * (8 if self.rule.is_gower else 1)
        length = min(_TASK_ROWS, _TASK_STEPS // row_steps, len(rows) // (4 * thread_count()))
        steps = row_steps * len(rows) // 64
        length = max(1, length // TILE_ROWS) * TILE_ROWS if steps >= THREADED_STEPS else _TASK_ROWS

        def task(part: slice) -> None:
            self.scan(rows[part])
            progress.advance(part.stop - part.start)

        blas_map(task, blocks(len(rows), length), steps)

    def scan(self, rows: np.ndarray) -> np.ndarray:
        """Search for `rows`. If they fit in one tile, the result has the classes of their bands."""
        screen, room = self._screen, 2 * self.rule.k + 32
        near, margins = screen.queries(self.test[rows])
        while True:
            slots, room = min(TILE_ROWS, len(rows)), min(room, len(self.train))
            members = np.empty((slots, room), np.int32)
            counts, rooms = np.empty((2, slots), np.int64)
            limits = np.empty(slots, np.float32)
            bounds = np.empty((slots, TILE_COLUMNS), np.float32)
            work = (np.empty((slots, room)), members, counts, rooms, limits, bounds)
            results = (self.rule.use_all, self.votes, self.bands)
            tiles = (screen.tiles, screen.stretch)
            done = kernels.scan(self._parts, tiles, work, rows, near, margins, *results)
            if done == len(rows):
                return members
            rows, near, margins, room = rows[done:], near[done:], margins[done:], 8 * room


def _first_equal_rows(points: np.ndarray) -> np.ndarray:
    """For each row, an earlier equal one or else itself. Data that repeat have the most ties."""
    keys = np.einsum("ij,j->i", points, np.sin(np.arange(1.0, points.shape[1] + 1)))
    codes, distinct = pd.factorize(keys)
    rows, firsts = np.arange(len(points)), np.empty(len(distinct), np.int64)
    if len(distinct) == len(rows):
        return rows
    firsts[codes[::-1]] = rows[::-1]
    return np.where((points == points[firsts[codes]]).all(axis=1), firsts[codes], rows)
