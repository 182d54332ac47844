"""CART's pruning: the weakest links give a sequence of subtrees, and cross-validation picks one."""

from __future__ import annotations

import math

import numpy as np

from pyrclass.core.jit import kernel
from pyrclass.core.progress import Progress
from pyrclass.core.threads import stop_flag, thread_map
from pyrclass.models.decision_tree.growth import Growth
from pyrclass.models.decision_tree.problem import Problem
from pyrclass.models.decision_tree.record import PruningSequence, TreeNodes
from pyrclass.models.decision_tree.routing import SLACK, Tree
from pyrclass.models.decision_tree.subtrees import arrivals, leaf_sums, snipped
from pyrclass.trees.sizing import best_position


@kernel(inline=True)
def _refresh(
    tree: Tree, node: int, saved: np.ndarray, extra: np.ndarray, weakest: np.ndarray
) -> None:
    """Find the weakest link at or below `node`, from those of its children."""
    best = node if extra[node] else -1
    for child in range(tree.first_child[node], tree.first_child[node] + tree.branches[node]):
        link = weakest[child]
        if best >= 0 and link >= 0 and saved[link] * extra[best] < saved[best] * extra[link]:
            best = link
    weakest[node] = best


@kernel
def _cut_weakest_links(
    tree: Tree,
    parents: np.ndarray,
    saved: np.ndarray,
    extra: np.ndarray,
    weakest: np.ndarray,
    penalties: np.ndarray,
) -> None:
    """`saved` is the errors that each branch avoids, and `extra` the leaves that it adds."""
    for node in range(len(parents) - 1, -1, -1):
        _refresh(tree, node, saved, extra, weakest)
        penalties[node] = math.inf if extra[node] else 0.0
    penalty = 0.0
    while weakest[0] >= 0:
        node = weakest[0]
        errors, leaves = saved[node], extra[node]
        if errors / leaves > penalty + SLACK:
            penalty = errors / leaves
        penalties[node] = penalty
        while node >= 0:
            saved[node] -= errors
            extra[node] -= leaves
            _refresh(tree, node, saved, extra, weakest)
            node = parents[node]
    for node in range(1, len(parents)):
        penalties[node] = min(penalties[node], penalties[parents[node]])


def link_penalties(nodes: TreeNodes) -> np.ndarray:
    """The price of a leaf, as a share of the rows, from which on each node has no children."""
    errors, penalties = nodes.errors(), np.empty(len(nodes))
    saved, extra = errors - leaf_sums(nodes, errors), leaf_sums(nodes, np.ones(len(nodes))) - 1
    weakest = np.empty(len(nodes), np.int64)
    _cut_weakest_links(nodes.tree, nodes.parents, saved, extra, weakest, penalties)
    return penalties / nodes.sizes[0]


def _over_leaves(
    nodes: TreeNodes, penalties: np.ndarray, prices: np.ndarray, values: np.ndarray
) -> np.ndarray:
    """For each of the rising `prices`, the sum of `values` over the leaves of its subtree."""
    first = np.searchsorted(prices, penalties)
    last = np.append(len(prices), first[nodes.parents[1:]])
    starting, ending = (np.bincount(at, values, len(prices) + 1) for at in (first, last))
    return np.maximum(np.cumsum(starting - ending)[:-1], 0)


def prune_by_cross_validation(
    problem: Problem, folds: np.ndarray, rule: str
) -> tuple[TreeNodes, PruningSequence]:
    """`folds` numbers each row's fold from 0."""
    n, stop, labels = len(folds), stop_flag(), range(-1, folds.max() + 1)

    def grow(fold: int) -> tuple[TreeNodes, np.ndarray, np.ndarray]:
        nodes = Growth(problem, (folds != fold).astype(float), own_rows=fold >= 0).run(stop)
        held = arrivals(nodes, problem.columns, problem.classes, np.flatnonzero(folds == fold))
        progress.advance()
        return nodes, link_penalties(nodes), nodes.errors(held)

    with Progress(len(labels), "decision_tree") as progress:
        (nodes, penalties, _), *others = thread_map(grow, labels, problem.steps * len(labels), stop)
    alpha = np.unique(penalties)
    # Each subtree is best over a range of prices, which its geometric middle stands for.
    middles = np.append(np.sqrt(alpha[:-1] * alpha[1:]), np.inf)
    totals = [_over_leaves(tree, links, middles, errors) for tree, links, errors in others]
    cv_error = np.minimum(np.sum(totals, axis=0).round(6) / n, 1)
    sequence = PruningSequence(
        alpha,
        _over_leaves(nodes, penalties, alpha, np.ones(len(nodes))).astype(np.int64),
        _over_leaves(nodes, penalties, alpha, nodes.errors()) / n,
        cv_error,
        np.sqrt(cv_error * (1 - cv_error) / n),
    )
    best = best_position(sequence.leaves, cv_error, sequence.cv_se, rule)
    return snipped(nodes, penalties <= alpha[best]), sequence
