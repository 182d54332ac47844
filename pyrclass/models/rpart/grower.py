"""The sorted data of one problem, from which its tree and the folds' trees are grown."""

from __future__ import annotations

import math
import threading
from typing import NamedTuple

import numpy as np

from pyrclass.core.buffers import enlarged
from pyrclass.core.jit import kernel
from pyrclass.core.memory import require_memory
from pyrclass.core.threads import thread_count
from pyrclass.models.rpart import layout
from pyrclass.models.rpart.coding import predictors_of, rows_of, rule_of, with_shrinkage
from pyrclass.models.rpart.growth import FINISHED, grow
from pyrclass.models.rpart.layout import Lists, Rule, Scratch, Tree
from pyrclass.models.rpart.problem import MOST_LEVELS, Problem
from pyrclass.models.rpart.sorting import sorted_lists
from pyrclass.trees.ordering import select

_FIRST_NODES = 128
_NO_ROWS = np.empty(0, np.uint32)


class Grown(NamedTuple):
    """`where` is the node of each row, or for a fold of each held-out row."""

    tree: Tree
    where: np.ndarray

    @property
    def nodes(self) -> np.ndarray:
        return self.tree.nodes[: self.tree.tally["nodes"][0]]


def estimated_steps(problem: Problem, trees: int) -> float:
    """About how many passes through inner loops `trees` trees take."""
    frame, classes = problem.frame, len(problem.parms.prior)
    sizes = [len(v.levels) for v in frame.design.variables if v.kind == "factor"]
    subsets = sum(2 ** min(size, MOST_LEVELS) for size in sizes) * classes * (classes > 2)
    depth = min(problem.control.maxdepth, 4 if problem.control.cp >= 0.005 else 8)
    return trees * depth * (frame.columns.size + len(frame) * classes / 2 + subsets)


class Grower:
    """Growing returns early, with an unfinished tree, once `stop` is raised."""

    def __init__(self, problem: Problem, stop: np.ndarray) -> None:
        self.problem, self.stop = problem, stop
        self.predictors = predictors_of(problem)
        self.rows, self.losses = rows_of(problem)
        self._even_costs = bool(problem.parms.cost.min() == problem.parms.cost.max())
        self.rule = rule_of(problem, self.rows, self._even_costs)
        self._sorted = np.empty((1, 0), np.uint32)
        self._own = threading.local()
        stump = self.rule._replace(maxdepth=0, complete=False)
        self._everyone = everyone = np.arange(len(problem.frame), dtype=np.uint32)
        self.root_risk = float(self._grow(stump, self._sorted, everyone, _NO_ROWS).nodes["risk"][0])
        self.alpha = problem.control.cp * self.root_risk

    def sort(self, trees: int, threaded: bool = True) -> None:
        """Prepare for growing `trees` trees."""
        copies = 1 + (trees > 1) * min(trees, thread_count())
        remedy = "Use fewer rows or predictors, or set PYRCLASS_THREADS lower."
        require_memory(copies * self.predictors.x.nbytes / 2, "The sorted predictors", remedy)
        factors = np.append(self.rows.split_factors, self.losses.risk_factors)
        whole_sums = self.rule.criterion <= layout.INFORMATION and (factors == 1).all()
        order_matters = self.rule.weighted or not whole_sums
        self._sorted = sorted_lists(self.predictors, order_matters, self.stop, threaded)

    def whole_tree(self, in_place: bool) -> Grown:
        """With `in_place` the sorted lists are used up, so that no other tree can follow."""
        entries = self._sorted if in_place else self._entries()
        if not in_place:
            np.copyto(entries, self._sorted)
        return self._grow(self.rule._replace(alpha=self.alpha), entries, self._everyone, _NO_ROWS)

    def fold_tree(self, held: np.ndarray, alpha: float, largest: float = 0.0) -> Grown:
        """The tree without the rows `held`. `largest` is the best improvement of earlier trees."""
        wanted = np.ones(len(self.rows.y), np.uint8)
        wanted[held] = 0
        training, entries = self._everyone[wanted.view(bool)], self._entries()
        _select_lists(self._sorted, wanted, entries, self.stop)
        rule = self.rule._replace(complete=False, room=1, rivals=self._even_costs, alpha=alpha)
        rule = with_shrinkage(rule, self.problem, self.rows, training)
        tree, where = self._grow(rule, entries, training, held.copy(), largest)
        return Grown(tree, where[held])

    def _entries(self) -> np.ndarray:
        # Touching fresh memory for each fold would cost as much as filling it.
        if not hasattr(self._own, "entries"):
            self._own.entries = np.empty_like(self._sorted)
        return self._own.entries

    def _grow(
        self,
        rule: Rule,
        entries: np.ndarray,
        training: np.ndarray,
        held: np.ndarray,
        largest: float = 0.0,
    ) -> Grown:
        n, slots = len(self.rows.y), len(self.rows.split_factors)
        flags, where = np.empty(n, np.uint8), np.empty(n, np.int32)
        side, spare = np.empty(n, np.int8), np.empty(n + 1, np.uint32)
        lists = Lists(entries[:-1], entries[-1], held, side, flags, where, spare)
        scratch = self._scratch(slots)
        tree = Tree(
            np.zeros(_FIRST_NODES, layout.NODE),
            np.empty((_FIRST_NODES, slots)),
            np.empty(_FIRST_NODES + rule.room + rule.maxsurrogate, layout.SPLIT),
            np.empty(_FIRST_NODES + 2 * len(scratch.choices), np.int8),
            np.array([(1, 0, 0, largest, math.inf)], layout.TALLY),
        )
        root, at = tree.nodes[0], 0
        root["number"], root["parent"] = 1, -1
        root["end"], root["held_end"] = len(training), len(held)
        data = (self.predictors, self.rows, self.losses, rule, lists, scratch)
        while (at := int(grow(*data, tree, training, at))) != FINISHED:
            tree = _enlarged(tree, rule, len(scratch.choices))
        return Grown(tree, where)

    def _scratch(self, slots: int) -> Scratch:
        if not hasattr(self._own, "scratch"):
            levels = self.predictors.levels
            self._own.scratch = Scratch(
                np.empty((3, slots + 1)),
                np.empty((2, 2, slots + 1, 2)),
                np.empty((levels.max(), slots + 3)),
                np.empty(levels.max(), np.int64),
                np.empty(self.predictors.offsets[-1], np.int8),
                np.empty(len(levels), layout.PROSPECT),
                np.empty(self.rule.room),
                self.stop,
            )
        return self._own.scratch


@kernel
def _select_lists(lists: np.ndarray, wanted: np.ndarray, out: np.ndarray, stop: np.ndarray) -> None:
    for j in range(len(lists)):
        if not stop[0]:
            select(lists[j], wanted, out[j])


def _enlarged(tree: Tree, rule: Rule, n_levels: int) -> Tree:
    def roomy(part: np.ndarray, needed: int) -> np.ndarray:
        enough = 2 * needed <= len(part)
        return part if enough else enlarged(part, 4 * len(part), "Raise cp or minsplit.")

    nodes, splits, directions = tree.tally[0].tolist()[:3]
    return Tree(
        roomy(tree.nodes, nodes),
        roomy(tree.counts, nodes),
        roomy(tree.splits, splits + rule.room + rule.maxsurrogate),
        roomy(tree.directions, directions + 2 * n_levels),
        tree.tally,
    )
