"""The part of the result that predicts."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np
import pandas as pd

from pyrclass.core.arguments import flag, one_of, public
from pyrclass.core.errors import ArgumentError
from pyrclass.core.fit import Fit
from pyrclass.core.frame import ModelFrame
from pyrclass.core.jit import uncompiled_if_small
from pyrclass.core.memory import require_memory
from pyrclass.core.rng import Seed, stream
from pyrclass.models.random_forest.elections import elect
from pyrclass.models.random_forest.fields import shares, tree_numbers
from pyrclass.models.random_forest.from_r import require_ordered
from pyrclass.models.random_forest.in_r import ForestInR
from pyrclass.models.random_forest.prediction import NativeForest
from pyrclass.models.random_forest.problem import read_cutoff
from pyrclass.models.random_forest.proximity import require_room
from pyrclass.models.random_forest.record import ForestRecord, ForestTrees

_BY_TREE = ("all", "nodes", "proximity")


def _votes(labels: np.ndarray, classes: int) -> np.ndarray:
    """How often each row of `labels` has each class."""
    cells = labels.astype(np.int64)
    cells += classes * np.arange(len(labels))[:, None]
    return np.bincount(cells.ravel(), minlength=len(labels) * classes).reshape(-1, classes)


class PredictingForest(Fit[ForestRecord]):
    @property
    def can_predict(self) -> bool:
        return self.record.trees is not None and self.design.response is not None

    @property
    def _trees(self) -> ForestTrees:
        if self.record.trees is None:
            raise ArgumentError("This needs the trees. Refit with keep_forest=True.")
        return self.record.trees

    @functools.cached_property
    def _native(self) -> NativeForest:
        return NativeForest(self._trees, self.design.level_counts)

    def _forest(self, frame: ModelFrame) -> NativeForest | ForestInR:
        in_r = self.handle is not None and len(frame) and self.can_predict
        return ForestInR(self.handle) if in_r else self._native

    def _require_response(self) -> None:
        if self.design.response is None:
            raise ArgumentError("A forest without a response cannot predict. Use its proximity.")

    def _rows(self, data: Any) -> ModelFrame:
        if data is not None and not isinstance(data, ModelFrame):
            require_ordered(self.design, data)
        return super()._rows(data)

    def _new_rows(self, data: Any) -> ModelFrame:
        self._require_response()
        frame = self._rows(data)
        frame.refuse_infinite("random_forest")
        return frame

    @public
    def predict(
        self,
        data: Any = None,
        type: str | None = None,
        *,
        norm_votes: bool = True,
        cutoff: Any = None,
        seed: Seed = None,
    ) -> Any:
        """Mirrors `predict(fit, newdata, type, norm.votes, cutoff)`.

        `type` is "response" (or "class"), "prob" or "vote". Without `data` these are out of bag.
        "all" gives each tree's prediction (`predict.all`), "nodes" its leaf, and "proximity" the
        share of trees in which two rows meet. As in R, ties are broken by draws that leave the
        stream where it was.
        """
        kinds = ("response", "class", "prob", "vote") if self.design.levels else ("response",)
        self._require_response()
        type = one_of("type", type or "response", kinds + _BY_TREE)
        counts = not flag("norm_votes", norm_votes) and type == "vote"
        if cutoff is not None and (data is None or not self.design.levels):
            raise ArgumentError("cutoff applies only to a classification of new data.")
        if data is None and type not in _BY_TREE:
            return self._out_of_bag(type, counts)
        given = self._new_rows(data)
        index = given.index
        frame = given if given.is_finite else given.take(np.flatnonzero(given.complete()))
        if type in _BY_TREE:
            return self._by_tree(type, frame, given, seed)
        if not self.design.levels:
            return self.design.numbers(given.spread(self._means(frame), np.nan), index)
        votes = self._forest(frame).votes(frame)
        winners = self._elect(votes, cutoff, seed)
        if type in ("response", "class"):
            return self.design.classes(given.spread(winners, -1), index)
        values = votes if counts else votes / self.record.ntree
        return self.design.by_class(given.spread(values, np.nan), index)

    def _out_of_bag(self, type: str, counts: bool) -> Any:
        oob = self.record.oob
        assert oob.predicted is not None
        if oob.votes is None:
            return self.design.numbers(oob.predicted, oob.index)
        if type in ("response", "class"):
            return self.design.classes(oob.predicted.copy(), oob.index)
        return self.design.by_class(oob.votes if counts else shares(oob.votes), oob.index)

    def _means(self, frame: ModelFrame) -> np.ndarray:
        means, coefs = self._forest(frame).means(frame), self.record.coefs
        return means if coefs is None else coefs[0] + coefs[1] * means

    def _elect(self, votes: np.ndarray, cutoff: Any, seed: Seed) -> np.ndarray:
        """R never saves the state that these draws leave, so both engines take them here."""
        cutoff = self.record.cutoff if cutoff is None else read_cutoff(cutoff, self.design.levels)
        with stream(seed) as rng, uncompiled_if_small("random_forest.elect", 5 * votes.size):
            return elect(votes, cutoff, rng.unsaved().state)

    def _by_tree(self, type: str, frame: ModelFrame, given: ModelFrame, seed: Seed) -> pd.DataFrame:
        """`frame` has the complete rows of `given`.

        In a classification R holds the election all the same, which takes draws.
        """
        index = given.index
        trees, ntree, classes = self._trees, self.record.ntree, len(self.design.levels)
        require_memory(28.0 * len(index) * ntree, "A result for every tree", "Predict fewer rows.")
        forest = self._forest(frame)
        if type == "proximity":
            require_room(len(index))
            if classes:
                self._elect(forest.votes(frame), None, seed)
            shared = given.spread(forest.proximity(frame), np.nan)
            return pd.DataFrame(given.spread(shared.T, np.nan), index, index, copy=False)
        leaves = forest.leaves(frame)
        values = trees.point[leaves + trees.starts[:-1]]
        if classes:
            self._elect(_votes(values, classes), None, seed)
        if type == "nodes" or not classes:
            values = given.spread(leaves + 1 if type == "nodes" else values, np.nan)
            return pd.DataFrame(values, index, tree_numbers(ntree), copy=False)
        assert self.design.response is not None
        codes = given.spread(values.astype(np.int32), -1)
        table = pd.DataFrame(dict(enumerate(map(self.design.response.categorical, codes.T))), index)
        return table.set_axis(tree_numbers(ntree), axis=1)
