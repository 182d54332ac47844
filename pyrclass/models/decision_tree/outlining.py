"""The nodes and their tests in the form that all tree models share."""

from __future__ import annotations

import numpy as np

from pyrclass.core.design import Design
from pyrclass.models.decision_tree.record import TreeNodes
from pyrclass.trees.outline import Among, Condition, Interval, Linear, Outline


def preorder(nodes: TreeNodes) -> np.ndarray:
    """The positions of the nodes in the order of the printout, which numbers them from 1."""
    first, branches = nodes.first_child.tolist(), nodes.branches.tolist()
    order, pending = [], [0]
    while pending:
        node = pending.pop()
        order.append(node)
        pending += range(first[node] + branches[node] - 1, first[node] - 1, -1)
    return np.array(order)


def branch_conditions(
    design: Design, j: int, cut: float, routes: list[int], coefficients: np.ndarray, branches: int
) -> list[Condition]:
    """What leads down each branch. `routes` starts with that of missing values."""
    if j >= len(design.variables):
        weights = coefficients[j - len(design.variables)]
        used = tuple(np.flatnonzero(weights).tolist()), tuple(weights[weights != 0].tolist())
        return [Linear(*used, cut, branch != routes[1]) for branch in range(branches)]
    if design.variables[j].kind == "numeric":
        sides = {routes[2]: Interval(j, low=cut, closed="right")}
        sides[routes[1]] = Interval(j, high=cut, closed="right")
        return [sides.get(branch, Among(j, (-1,))) for branch in range(branches)]
    members: dict[int, list[int]] = {}
    for level in range(len(design.variables[j].level_names)):
        outcome = level + 1 if np.isnan(cut) else 1 + (level + 1 > cut)
        members.setdefault(routes[outcome], []).append(level)
    members.setdefault(routes[0], []).append(-1)
    return [Among(j, tuple(members.get(branch, ()))) for branch in range(branches)]


def conditions_of(nodes: TreeNodes, design: Design, node: int, test: int) -> list[Condition]:
    """The condition of each of a node's branches under one of its tests."""
    start, end = [*nodes.first_route[test : test + 2], len(nodes.routes)][:2]
    return branch_conditions(
        design,
        int(nodes.variable[test]),
        float(nodes.cut[test]),
        nodes.routes[start:end].tolist(),
        nodes.coefficients,
        nodes.branches[node],
    )


def outline_of(nodes: TreeNodes, design: Design) -> Outline:
    order = preorder(nodes)
    conditions: list[Condition | None] = [None] * len(nodes)
    for node in np.flatnonzero(nodes.branches).tolist():
        first = nodes.first_child[node]
        below = conditions_of(nodes, design, node, nodes.first_test[node])
        conditions[first : first + len(below)] = below
    sizes = nodes.sizes[order]
    return Outline(
        design,
        np.arange(1, len(nodes) + 1),
        np.append(np.argsort(order), -1)[nodes.parents[order]],
        tuple(conditions[node] for node in order),
        sizes.astype(np.int64) if (sizes == sizes.round()).all() else sizes,
        nodes.classes[order],
        nodes.probabilities[order],
    )
