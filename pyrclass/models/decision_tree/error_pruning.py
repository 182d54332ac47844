"""C4.5's pruning, which judges a leaf by an upper confidence limit on its error rate.

From the leaves up, a node becomes a leaf, or is replaced by its largest branch with all its rows
sent down that branch, unless keeping it is better by a tenth of an error.
"""

from __future__ import annotations

import math
from dataclasses import replace
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from pyrclass.core.buffers import clear
from pyrclass.core.jit import kernel
from pyrclass.models.decision_tree.growth import enlarged
from pyrclass.models.decision_tree.problem import Problem
from pyrclass.models.decision_tree.record import NODE_FIELDS, TreeNodes
from pyrclass.models.decision_tree.routing import NO_BRANCH, SLACK, Tree, branch_of
from pyrclass.models.decision_tree.subtrees import leaf_sums, snipped
from pyrclass.models.decision_tree.threshold_kernels import largest_of, total_of

_WORTH_KEEPING = 0.1
_NO_FEWER_ERRORS = 1e-3
_SLICE = 5_000_000


class Walk(NamedTuple):
    """A depth-first walk, in which each node on the path has a stretch of `rows`.

    `rows` and `parts` list the rows and their weights. A row of `path` is a node, the number of
    its children visited so far, and its stretch. `depths` holds the length of the path, and the
    length at which a trial of a largest branch began, or 0. `errors` is each subtree's estimate,
    and `trial` that of the branch on trial.
    """

    rows: np.ndarray
    parts: np.ndarray
    path: np.ndarray
    depths: np.ndarray
    errors: np.ndarray
    trial: np.ndarray
    counts: np.ndarray


@kernel(inline=True)
def _limit(total: float, wrong: float, z: float) -> float:
    """Wilson's upper limit for the errors, with a correction for continuity."""
    if wrong + 0.5 >= total:
        return max(total, wrong)
    rate, pull = (wrong + 0.5) / total, z * z / total
    spread = math.sqrt(pull * (rate * (1 - rate) + pull / 4))
    return total * (rate + pull / 2 + spread) / (1 + pull)


@kernel
def estimated_errors(counts: np.ndarray, confidence: float, z: float) -> float:
    total = total_of(counts)
    if total < SLACK:
        return 0.0
    wrong = total - counts[largest_of(counts)]
    if wrong >= 1:
        return _limit(total, wrong, z)
    # The normal approximation fails below one error. For none, the binomial limit is exact.
    faultless = total * (1 - confidence ** (1 / total))
    return faultless + wrong * (_limit(total, 1.0, z) - faultless)


@kernel(inline=True)
def _enter(walk: Walk, node: int, start: int, end: int) -> None:
    step = walk.path[walk.depths[0]]
    step[0], step[1], step[2], step[3] = node, 0, start, end
    walk.depths[0] += 1


@kernel(inline=True)
def _descend(tree: Tree, columns: np.ndarray, walk: Walk, step: np.ndarray) -> None:
    """Enter the next child, with its rows copied to the end of its parent's."""
    node, branch, end = step[0], step[1], step[3]
    known, taken, top = 0.0, 0.0, end
    for place in range(step[2], end):
        way, part = branch_of(tree, node, columns, walk.rows[place]), walk.parts[place]
        # A minus sign marks the rows whose share is not known until all have been seen.
        walk.rows[top], walk.parts[top] = walk.rows[place], -part if way == NO_BRANCH else part
        top += int(way == branch) | int(way == NO_BRANCH)
        known += part * int(way != NO_BRANCH)
        taken += part * int(way == branch)
    share = taken / known if known >= SLACK else 1 / tree.branches[node]
    for place in range(end, top):
        if walk.parts[place] < 0:
            walk.parts[place] *= -share
    step[1] += 1
    _enter(walk, tree.first_child[node] + branch, end, top if share > SLACK else end)


@kernel(inline=True)
def _count(walk: Walk, step: np.ndarray, classes: np.ndarray, counts: np.ndarray) -> None:
    clear(counts)
    for place in range(step[2], step[3]):
        counts[classes[walk.rows[place]]] += walk.parts[place]


@kernel(inline=True)
def _largest_child(tree: Tree, node: int) -> int:
    """Of equal children, the last."""
    largest, size = 0, 0.0
    for child in range(tree.first_child[node], tree.first_child[node] + tree.branches[node]):
        if total_of(tree.counts[child]) >= size - SLACK:
            largest, size = child, total_of(tree.counts[child])
    return largest


@kernel(inline=True)
def _decide(tree: Tree, walk: Walk, step: np.ndarray, as_leaf: float) -> None:
    """Settle a node whose children are pruned and whose largest branch has had its trial."""
    node, as_branch, as_tree = step[0], walk.trial[0], 0.0
    for child in range(tree.first_child[node], tree.first_child[node] + tree.branches[node]):
        as_tree += walk.errors[child]
    if as_leaf < min(as_tree, as_branch) + _WORTH_KEEPING + SLACK:
        tree.branches[node], as_tree = 0, as_leaf
    elif as_branch < as_tree + _WORTH_KEEPING + SLACK:
        child = _largest_child(tree, node)
        tree.first_child[node], tree.branches[node] = tree.first_child[child], tree.branches[child]
        tree.first_test[node], tree.tests[node] = tree.first_test[child], tree.tests[child]
        tree.fallback[node] = tree.fallback[child]
        # The raised branch has new rows, so it is pruned afresh.
        step[1] = 0
        return
    walk.errors[node] = as_tree
    walk.depths[0] -= 1


@kernel
def _prune(
    tree: Tree, columns: np.ndarray, classes: np.ndarray, walk: Walk, confidence: float, z: float
) -> bool:
    """Walk on for a while. It returns False if it needs more room for rows."""
    budget = _SLICE
    while walk.depths[0] and budget > 0:
        step, on_trial = walk.path[walk.depths[0] - 1], 0 < walk.depths[1] < walk.depths[0]
        node, visited, start, end = step[0], step[1], step[2], step[3]
        budget -= 1 + end - start
        if visited < tree.branches[node]:
            if 2 * end - start >= len(walk.rows):
                return False
            _descend(tree, columns, walk, step)
        elif on_trial:
            if not tree.branches[node]:
                _count(walk, step, classes, walk.counts)
                walk.trial[0] += estimated_errors(walk.counts, confidence, z)
            walk.depths[0] -= 1
        elif tree.branches[node] and not walk.depths[1]:
            walk.depths[1], walk.trial[0] = walk.depths[0], 0.0
            _enter(walk, _largest_child(tree, node), start, end)
        else:
            _count(walk, step, classes, tree.counts[node])
            walk.errors[node] = estimated_errors(tree.counts[node], confidence, z)
            walk.depths[1] = 0
            if tree.branches[node]:
                _decide(tree, walk, step, walk.errors[node])
            else:
                walk.depths[0] -= 1
    return True


def prune_by_estimated_errors(nodes: TreeNodes, problem: Problem) -> TreeNodes:
    """First, every branch goes that has as many training errors as a leaf would."""
    errors, n = nodes.errors(), len(problem.classes)
    nodes = snipped(nodes, leaf_sums(nodes, errors) >= errors - _NO_FEWER_ERRORS)
    tree, confidence = nodes.writable(), problem.settings.confidence
    walk = Walk(
        rows=enlarged(np.arange(n), 4 * n),
        parts=enlarged(np.ones(n), 4 * n),
        path=enlarged(np.array([[0, 0, 0, n]]), len(nodes) + 1),
        depths=np.array([1, 0]),
        errors=np.zeros(len(nodes)),
        trial=np.zeros(1),
        counts=np.zeros(problem.width),
    )
    z = -NormalDist().inv_cdf(confidence)
    while walk.depths[0]:
        if not _prune(tree, problem.columns, problem.classes, walk, confidence, z):
            room = 2 * len(walk.rows)
            walk = walk._replace(rows=enlarged(walk.rows, room), parts=enlarged(walk.parts, room))
    pruned = replace(nodes, **{name: getattr(tree, name) for name in NODE_FIELDS})
    return snipped(pruned, pruned.branches == 0)
