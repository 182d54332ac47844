"""Every predictor's best split of some rows, by the search that grows the trees."""

from __future__ import annotations

import numpy as np
import pandas as pd

from pyrclass.core.errors import ArgumentError
from pyrclass.core.frame import ModelFrame
from pyrclass.core.jit import uncompiled_if_small
from pyrclass.models.decision_tree.growth import Growth
from pyrclass.models.decision_tree.outlining import branch_conditions
from pyrclass.models.decision_tree.problem import Problem
from pyrclass.models.decision_tree.record import DecisionTreeRecord
from pyrclass.models.decision_tree.search_kernels import (
    choose_candidate,
    least_gain,
    rate_candidates,
)
from pyrclass.models.decision_tree.subtrees import averaged, below
from pyrclass.trees.wording import condition_text


def ranked_at_node(record: DecisionTreeRecord, frame: ModelFrame, node: int) -> pd.DataFrame:
    """The ranking for the rows, and parts of rows, on which `node` was grown."""
    problem, nodes = Problem(frame, record.settings, record.fill), record.nodes
    grown = np.isin(
        np.arange(len(frame)), [] if record.held_out is None else record.held_out, invert=True
    )
    with uncompiled_if_small("rank_splits rows", problem.steps / 8):
        inside = below(nodes, node, nodes.branches)[:, None].astype(float)
        weight = np.minimum(averaged(nodes, problem.columns, inside)[:, 0], 1) * grown
    return ranked(problem, weight, int(grown.sum()))


def ranked(problem: Problem, weight: np.ndarray, rows: int) -> pd.DataFrame:
    """`weight` is each row's part in the node, and `rows` the size of its whole tree."""
    if not weight.any():
        raise ArgumentError("No training row reaches this node, so it has no splits to rank.")
    with uncompiled_if_small("rank_splits", problem.steps / 8):
        growth = Growth(problem, weight)
        growth.offer_combinations()
        state = (
            problem.sample(growth.sums, rows),
            growth.search,
            growth.rules._replace(winner_only=False),
        )
        counts = np.bincount(problem.classes, weight, problem.width)
        rate_candidates(*state, growth.lists.entries, 0, np.count_nonzero(weight), weight, counts)
        needed, chosen = least_gain(*state), choose_candidate(*state)
    search, possible = growth.search, growth.search.branches > 0
    names = problem.frame.design.names + ["(linear)"] * problem.combinations
    table = pd.DataFrame(
        {"split": _split_texts(growth), "branches": search.branches},
        pd.Index(names, name="predictor"),
    ).assign(gain=np.where(possible, search.gain, np.nan))
    if growth.rules.ratio:
        table["split_info"] = np.where(possible, search.information, np.nan)
        table["gain_ratio"] = table["gain"].to_numpy() / table["split_info"].to_numpy()
        table["eligible"] = possible & (search.gain >= needed)
    table["best"] = np.arange(len(table)) == chosen
    order = ["best", *(["eligible", "gain_ratio"] if growth.rules.ratio else ["gain"])]
    offered = possible | (np.arange(len(table)) < len(problem.columns))
    return table[offered].sort_values(order, ascending=False, kind="stable")


def _split_texts(growth: Growth) -> list[str | None]:
    """The condition of the first branch or, for more than two, those of all."""
    search, starts, design = growth.search, growth.sample.first_route, growth.problem.frame.design
    possible = np.flatnonzero(search.branches)
    texts: list[str | None] = [None] * len(search.branches)
    for j, cut in zip(
        possible, growth.problem.final_cuts(possible, search.cut[possible]), strict=True
    ):
        routes, branches = search.routes[starts[j] : starts[j + 1]].tolist(), search.branches[j]
        tests = branch_conditions(design, int(j), cut, routes, growth.tree.coefficients, branches)
        shown = tests if branches > 2 else tests[:1]
        texts[j] = " | ".join(condition_text(test, design, 7) for test in shown)
    return texts
