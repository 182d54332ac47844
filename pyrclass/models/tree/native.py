"""The native engine. `in_r.RTree` has the same methods."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np

from pyrclass.core.frame import ModelFrame
from pyrclass.core.jit import uncompiled_if_small
from pyrclass.core.memory import require_memory
from pyrclass.core.progress import Progress
from pyrclass.core.rng import Rng
from pyrclass.core.sampling import sample_positions
from pyrclass.core.threads import stop_flag, thread_count, thread_map
from pyrclass.models.tree import routing
from pyrclass.models.tree.costs import Charges, Cost, charges, training_charges
from pyrclass.models.tree.growing import Grower
from pyrclass.models.tree.problem import search_steps
from pyrclass.models.tree.pruning import Rounds, prune_rounds
from pyrclass.models.tree.record import Controls, Nodes, Sequence, TreeRecord

# About the steps that routing or charging takes for each row.
ROW_STEPS = 20


def grow(
    frame: ModelFrame, controls: Controls, root_only: bool = False
) -> tuple[Nodes, np.ndarray]:
    """The tree, and each row's node. With `root_only`, no other node is split."""
    require_memory(frame.columns.nbytes, "Sorting the predictors", "Use fewer rows or columns.")
    steps, stop = search_steps(frame), stop_flag()
    with uncompiled_if_small("tree", steps):
        return thread_map(Grower(frame, controls, root_only).grow_all, [stop], steps, stop)[0]


def pruning_steps(record: TreeRecord, new: ModelFrame | None) -> int:
    rows = len(record.where) + (0 if new is None else len(new))
    return ROW_STEPS * (rows + 5 * len(record.nodes))


@dataclass(frozen=True)
class NativeTree:
    record: TreeRecord
    handle = None

    @contextmanager
    def _routing(self, frame: ModelFrame | None) -> Iterator[None]:
        rows = len(self.record.where if frame is None else frame)
        with uncompiled_if_small("tree.predict", ROW_STEPS * rows):
            yield

    def where(self, frame: ModelFrame | None) -> np.ndarray:
        """The node of each row of `frame`, or of each training row."""
        with self._routing(frame):
            return self.record.where if frame is None else routing.descend(self.record.nodes, frame)

    def vector(self, frame: ModelFrame | None, split: bool) -> np.ndarray:
        """Class probabilities, or the means of a regression."""
        nodes = self.record.nodes
        if frame is not None and split:
            with self._routing(frame):
                return routing.split_probabilities(nodes, frame)
        return (nodes.yprob if nodes.yprob.size else nodes.yval).take(self.where(frame), axis=0)

    def classes(self, frame: ModelFrame | None, split: bool, rng: Rng) -> np.ndarray:
        with self._routing(frame):
            if not split:
                return routing.likeliest(self.record.nodes.yprob, self.where(frame), rng)
            probabilities = self.vector(frame, split)
            return routing.likeliest(probabilities, np.arange(len(probabilities)), rng)

    def _charge(self, cost: Cost, frame: ModelFrame) -> Charges:
        assert frame.y is not None
        return charges(self.record.nodes, cost, self.where(frame), frame.y, frame.weights)

    def recounted(self, frame: ModelFrame, cost: Cost) -> tuple[np.ndarray, ...]:
        """Each node's rows and deviance on other data, and where those rows end."""
        nodes, where = self.record.nodes, self.where(frame)
        with self._routing(frame):
            dev = self._charge(cost, frame).reaching
        return routing.rows_under(nodes, where), dev, where

    def _rounds(self, cost: Cost, new: ModelFrame | None = None) -> Rounds:
        record = self.record
        assert record.y is not None
        with uncompiled_if_small("tree.rounds", pruning_steps(record, new)):
            training = training_charges(record.nodes, cost, record.where, record.y, record.weights)
            reported = training if new is None else self._charge(cost, new)
            return prune_rounds(record.nodes, training, reported)

    def sequence(self, cost: Cost, k: np.ndarray | None, new: ModelFrame | None) -> Sequence:
        rounds = self._rounds(cost, new)
        if k is None:
            return Sequence(rounds.size, rounds.dev, rounds.k, cost.method)
        return Sequence(rounds.size[rounds.at(k)], rounds.dev[rounds.at(k)], k, cost.method)

    def pruned(self, cost: Cost, k: float) -> NativeTree:
        rounds = self._rounds(cost)
        return self.snipped((rounds.cut_in > 0) & (rounds.cut_in <= rounds.at(np.array(k))))

    def snipped(self, cut: np.ndarray) -> NativeTree:
        return replace(self, record=self.record.snipped(cut))

    def draw_folds(self, count: int, rng: Rng) -> np.ndarray:
        rows = len(self.record.where)
        with uncompiled_if_small("tree.folds", ROW_STEPS * rows):
            return sample_positions(rng, count, rows, replace=True)

    def fold_costs(
        self,
        frame: ModelFrame,
        folds: np.ndarray,
        controls: Controls,
        cost: Cost,
        k: np.ndarray,
        held_weights: np.ndarray | None,
    ) -> np.ndarray:
        """For each fold, counted from 0, its rows' cost at each `k` in a tree of the others."""
        count, stop = int(folds.max()) + 1, stop_flag()
        steps, copies = count * search_steps(frame), 1 + min(count, thread_count())
        require_memory(copies * frame.columns.nbytes, "cv_tree", "Lower PYRCLASS_THREADS.")
        with uncompiled_if_small("cv_tree", steps), Progress(count, "cv_tree") as progress:
            grower = Grower(frame, controls)

            def held_out_costs(fold: int) -> np.ndarray:
                kept = folds != fold
                nodes, where = grower.grow_part(kept, stop)
                if stop[0]:
                    return k
                rounds = _validated(nodes, where, frame, kept, cost, held_weights)
                progress.advance()
                return rounds.dev[rounds.at(k)]

            return np.array(thread_map(held_out_costs, range(count), steps, stop))


def _validated(
    nodes: Nodes,
    where: np.ndarray,
    frame: ModelFrame,
    kept: np.ndarray,
    cost: Cost,
    held_weights: np.ndarray | None,
) -> Rounds:
    """The rounds of a tree that was grown on the `kept` rows, with the costs of the others."""
    assert frame.y is not None
    weights, held = None if frame.weights is None else frame.weights[kept], np.flatnonzero(~kept)
    training = training_charges(nodes, cost, where, frame.y[kept], weights)
    weights = None if held_weights is None else held_weights[held]
    reported = charges(nodes, cost, routing.descend(nodes, frame, held), frame.y[held], weights)
    return prune_rounds(nodes, training, reported)
