"""A forest's answers for complete rows, natively."""

from __future__ import annotations

import numpy as np

from pyrclass.core.frame import ModelFrame
from pyrclass.core.jit import uncompiled_if_small
from pyrclass.core.threads import blocks, stop_flag, thread_count, thread_map
from pyrclass.models.random_forest.proximity import proximities
from pyrclass.models.random_forest.record import ForestTrees
from pyrclass.models.random_forest.routing import Tree, descend_forest, factor_flags

# A block of rows goes through every tree, so it should stay in the processor's cache.
_BLOCK_CELLS = 50_000
_FEWEST_BLOCK_ROWS = 512
_STEPS_PER_PATH = 20
_NO_SUMS, _NO_TABLE = np.empty(0), np.empty((0, 0), np.int32)


class NativeForest:
    """Each method takes a frame without missing values."""

    def __init__(self, trees: ForestTrees, levels: np.ndarray) -> None:
        self._trees = trees
        self._forest = Tree(trees.variable, trees.left, trees.point, factor_flags(levels))

    def means(self, frame: ModelFrame) -> np.ndarray:
        sums = np.zeros(len(frame))
        self._descend(frame.columns, sums, _NO_TABLE, _NO_TABLE)
        return sums / len(self._trees.sizes)

    def votes(self, frame: ModelFrame) -> np.ndarray:
        votes = np.zeros((len(frame), len(frame.design.levels)), np.int32)
        self._descend(frame.columns, _NO_SUMS, votes, _NO_TABLE)
        return votes

    def leaves(self, frame: ModelFrame) -> np.ndarray:
        """The node, from 0, that each row reaches in each tree."""
        leaves = np.empty((len(frame), len(self._trees.sizes)), np.int32)
        self._descend(frame.columns, _NO_SUMS, _NO_TABLE, leaves)
        return leaves

    def proximity(self, frame: ModelFrame) -> np.ndarray:
        return proximities(self.leaves(frame), len(frame))

    def _descend(
        self, x: np.ndarray, sums: np.ndarray, votes: np.ndarray, leaves: np.ndarray
    ) -> None:
        (p, n), stop = x.shape, stop_flag()

        def run(part: slice) -> None:
            scratch = np.empty((3, part.stop - part.start), np.uint32)
            scratch[0] = np.arange(part.start, part.stop)
            outputs = sums[part], votes[part], leaves[part]
            descend_forest(self._forest, self._trees.starts, x, scratch, *outputs, stop)

        length = max(_FEWEST_BLOCK_ROWS, min(_BLOCK_CELLS // p, -(-n // thread_count())))
        steps = n * len(self._trees.sizes) * _STEPS_PER_PATH
        with uncompiled_if_small("random_forest.predict", steps):
            thread_map(run, blocks(n, length), steps, stop)
