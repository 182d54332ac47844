"""The R engine. `native.NativeTree` has the same methods, and explains them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pyrclass.bridge.handle import Handle
from pyrclass.bridge.script import Script
from pyrclass.core.errors import RError
from pyrclass.core.frame import ModelFrame
from pyrclass.core.rng import Rng
from pyrclass.models.tree import native
from pyrclass.models.tree.costs import Cost
from pyrclass.models.tree.from_r import nodes_from_r, where_from_r
from pyrclass.models.tree.problem import ordered_flags
from pyrclass.models.tree.record import Controls, Nodes, Sequence, TreeRecord

SCRIPT = Script("tree", "tree")


@contextmanager
def _explained_by(repeat_natively: Callable[[], object]) -> Iterator[None]:
    """R says "maximum depth reached" for several causes, which the native errors tell apart."""
    try:
        yield
    except RError:
        repeat_natively()
        raise


def grow(frame: ModelFrame, controls: Controls) -> tuple[Nodes, np.ndarray, Handle]:
    flags = np.array(ordered_flags(frame.design))
    with _explained_by(lambda: native.grow(frame, controls)):
        handle, value = SCRIPT.fit("fit_tree", None, frame, vars(controls), flags)
    return nodes_from_r(value["frame"]), where_from_r(value["where"]), handle


@dataclass(frozen=True)
class RTree:
    record: TreeRecord
    handle: Handle

    def _predict(self, frame: ModelFrame | None, type: str, split: bool, rng: Rng | None) -> Any:
        x = None if frame is None else frame.columns.T
        return SCRIPT.call("predict_tree", rng, self.handle, x, type, split)

    def where(self, frame: ModelFrame | None) -> np.ndarray:
        return where_from_r(self._predict(frame, "where", False, None))

    def vector(self, frame: ModelFrame | None, split: bool) -> np.ndarray:
        return self._predict(frame, "vector", split, None).floats()

    def classes(self, frame: ModelFrame | None, split: bool, rng: Rng) -> np.ndarray:
        return self._predict(frame, "class", split, rng).codes()

    def recounted(self, frame: ModelFrame, cost: Cost) -> tuple[np.ndarray, ...]:
        value = SCRIPT.call("recount_tree", None, self.handle, frame, cost.eps)
        return value["n"].floats(), value["dev"].floats(), where_from_r(value["where"])

    def sequence(self, cost: Cost, k: np.ndarray | None, new: ModelFrame | None) -> Sequence:
        value = SCRIPT.call("prune_sequence", None, self.handle, vars(cost), k, new)
        penalties = value["k"].floats() if k is None else k
        return Sequence(value["size"].ints(), value["dev"].floats(), penalties, cost.method)

    def _derived(self, function: str, *args: Any) -> RTree:
        handle, value = SCRIPT.fit(function, None, self.handle, *args)
        nodes, where = nodes_from_r(value["frame"]), where_from_r(value["where"])
        return RTree(replace(self.record, nodes=nodes, where=where, cv=None), handle)

    def pruned(self, cost: Cost, k: float) -> RTree:
        return self._derived("prune_at", vars(cost), k)

    def snipped(self, cut: np.ndarray) -> RTree:
        return self._derived("snip_nodes", self.record.nodes.numbers[cut])

    def draw_folds(self, count: int, rng: Rng) -> np.ndarray:
        return SCRIPT.call("draw_folds", rng, self.handle, count).codes()

    def fold_costs(
        self,
        frame: ModelFrame,
        folds: np.ndarray,
        controls: Controls,
        cost: Cost,
        k: np.ndarray,
        held_weights: np.ndarray | None,
    ) -> np.ndarray:
        twin = native.NativeTree(self.record)
        with _explained_by(lambda: twin.fold_costs(frame, folds, controls, cost, k, held_weights)):
            arguments = (folds, vars(controls), vars(cost), k, held_weights)
            return SCRIPT.call("fold_costs", None, self.handle, *arguments).floats()
