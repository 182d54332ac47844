"""Running the growing kernel: making room when it asks, and offering it linear combinations."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np

from pyrclass.core import buffers
from pyrclass.models.decision_tree import linear
from pyrclass.models.decision_tree.growth_kernels import NEEDS_NODES, NEEDS_ROWS, UNSPLIT, grow
from pyrclass.models.decision_tree.problem import Problem
from pyrclass.models.decision_tree.record import NODE_FIELDS, TEST_FIELDS, TreeNodes
from pyrclass.models.decision_tree.routing import Tree
from pyrclass.models.decision_tree.workspace import NODES, ROUTES, TASKS, TESTS, Lists
from pyrclass.trees.ordering import ROW_MASK, select, sorted_entries

# The list entries that the kernel visits before it lets Python see Ctrl-C.
_SLICE = 500_000

enlarged = functools.partial(
    buffers.enlarged, remedy="Limit its growth with max_depth or min_leaf."
)


class Growth:
    """One tree in the making, on the rows whose `weight` is above 0.

    A tree that will see only the problem's `own_rows` gets just the surrogates that those can need.
    """

    def __init__(self, problem: Problem, weight: np.ndarray, own_rows: bool = False) -> None:
        self.problem, self.rules = problem, problem.rules()
        if np.count_nonzero(weight) != np.count_nonzero(weight == 1):
            self.rules = self.rules._replace(whole_rows=False)
        self.lists = _root_lists(problem, weight)
        self.sums = np.zeros((problem.combinations, len(weight)))
        self.sample = problem.sample(self.sums, int(np.count_nonzero(weight)), own_rows)
        self.search = problem.search()
        self.tree = _empty_tree(problem)
        self._add_nodes()
        self.combinations = problem.combinations

    def run(self, stop: np.ndarray) -> TreeNodes:
        """The grown tree, or an unfinished one once `stop` is raised."""
        budget = 1 if self.problem.combinations else 1 + _SLICE // len(self.sample.levels)
        while self.lists.used[TASKS] and not stop[0]:
            tests = self.lists.used[TESTS]
            self.offer_combinations()
            status = grow(self.tree, self.sample, self.search, self.rules, self.lists, budget)
            if status == NEEDS_NODES:
                self._add_nodes()
            elif status == NEEDS_ROWS:
                self._add_rows()
            elif self.problem.combinations and self.lists.used[TESTS] > tests:
                self._keep_combination(tests)
        return self._nodes()

    def offer_combinations(self) -> None:
        """If a node is about to be split, fill the lists of the combinations for its rows."""
        problem, lists = self.problem, self.lists
        _, branch, start, end, depth = lists.tasks[lists.used[TASKS] - 1]
        if not problem.combinations or branch != UNSPLIT or start == end:
            return
        rows = lists.entries[0, start:end]
        columns, offered = problem.columns[:, rows], self.tree.coefficients[: len(self.sums)]
        usable = problem.numeric & (depth < self.rules.max_depth)
        linear.combinations(columns, usable, problem.classes[rows], lists.held[start:end], offered)
        with np.errstate(over="ignore", invalid="ignore"):
            sums = np.array([linear.project(coefficients, columns) for coefficients in offered])
        sums[~np.isfinite(sums).all(axis=1)] = 0
        self.sums[:, rows] = sums
        entries = sorted_entries(sums)
        lists.entries[-len(sums) :, start:end] = entries & ~ROW_MASK | rows[entries & ROW_MASK]

    def _keep_combination(self, test: int) -> None:
        """Move a chosen combination out of the rows that the next node will overwrite."""
        tree, predictors = self.tree, len(self.problem.columns)
        chosen = tree.variable[test] - predictors
        if chosen >= 0:
            place = self.combinations
            if place == len(tree.coefficients):
                tree = self.tree = tree._replace(
                    coefficients=enlarged(tree.coefficients, 2 * place)
                )
            tree.coefficients[place] = tree.coefficients[chosen]
            tree.variable[test] = predictors + place
            self.combinations += 1

    def _add_nodes(self) -> None:
        used, outcomes = self.lists.used, len(self.search.table)
        least, tests = min(len(self.lists.held), 4096), 1 + self.rules.surrogates
        lengths = dict.fromkeys((*NODE_FIELDS, "share"), 2 * used[NODES] + outcomes + least)
        lengths |= dict.fromkeys(TEST_FIELDS, 2 * used[TESTS] + tests + least)
        lengths["routes"] = 2 * used[ROUTES] + tests * outcomes + 3 * least
        arrays = {name: enlarged(getattr(self.tree, name), size) for name, size in lengths.items()}
        self.tree = self.tree._replace(**arrays)
        self.lists = self.lists._replace(tasks=enlarged(self.lists.tasks, lengths["share"]))

    def _add_rows(self) -> None:
        entries, held = self.lists.entries, self.lists.held
        length = len(held) * 3 // 2 + 1
        self.lists = self.lists._replace(
            entries=enlarged(entries, length, axis=1), held=enlarged(held, length)
        )

    def _nodes(self) -> TreeNodes:
        used, tree = self.lists.used, self.tree
        arrays: dict[str, Any] = {name: getattr(tree, name)[: used[NODES]] for name in NODE_FIELDS}
        arrays |= {name: getattr(tree, name)[: used[TESTS]] for name in TEST_FIELDS}
        splits = arrays["first_test"][arrays["branches"] > 0]
        tree.cut[splits] = self.problem.final_cuts(tree.variable[splits], tree.cut[splits])
        routes = tree.routes[: used[ROUTES]]
        return TreeNodes(**arrays, routes=routes, coefficients=tree.coefficients)


def _root_lists(problem: Problem, weight: np.ndarray) -> Lists:
    n, rows = len(weight), np.flatnonzero(weight)
    entries = np.zeros((1 + len(problem.entries) + problem.combinations, len(rows) + 1), np.int64)
    entries[0, :-1] = rows
    wanted = (weight > 0).view(np.uint8)
    for whole, part in zip(problem.entries, entries[1:], strict=False):
        select(whole, wanted, part)
    return Lists(
        entries,
        held=np.append(weight[rows], 0.0),
        weight=np.zeros(n),
        branch=np.zeros(n, np.int32),
        stays=np.zeros(n, np.uint8),
        goes=np.zeros(n, np.uint8),
        spare=np.zeros(len(rows) + 1, np.int64),
        tasks=np.array([[0, UNSPLIT, 0, len(rows), 0]], np.int64),
        used=np.array([1, 0, 0, 1], np.int64),
    )


def _empty_tree(problem: Problem) -> Tree:
    arrays: dict[str, Any] = {name: np.zeros(0, np.int64) for name in Tree._fields}
    arrays |= {name: np.zeros(0) for name in ("cut", "agreement", "share")}
    arrays["counts"] = np.zeros((0, problem.width))
    arrays["coefficients"] = np.zeros((problem.combinations, len(problem.columns)))
    return Tree(**arrays)
