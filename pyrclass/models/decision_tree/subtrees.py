"""What all ways of pruning share: sending rows down a tree, and cutting branches off."""

from __future__ import annotations

import numpy as np

from pyrclass.core.jit import buffer
from pyrclass.core.threads import blocks, thread_map
from pyrclass.models.decision_tree.record import TreeNodes, leading_class, stretches
from pyrclass.models.decision_tree.routing import (
    add_upwards,
    average_leaves,
    count_arrivals,
    mark_below,
    take_steps,
)

_BLOCK = 8192
_TOGETHER = 128


def averaged(nodes: TreeNodes, columns: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each row, the `values` of its leaf, or their mean if it reaches several."""
    reached, others, means = _routed(nodes, columns, values)
    out = values.take(reached, axis=0)
    out[others] = means
    return out


def predicted_classes(nodes: TreeNodes, columns: np.ndarray) -> np.ndarray:
    reached, others, shares = _routed(nodes, columns, nodes.probabilities)
    classes = nodes.classes.take(reached)
    classes[others] = leading_class(shares)
    return classes


def _routed(nodes: TreeNodes, columns: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, ...]:
    """The node that each row reaches by `steps`, and the rows for which that is no leaf.

    For those others, it also gives the mean `values` of their leaves.
    """
    reached = _stepped(nodes, columns)
    others = np.flatnonzero(nodes.branches.take(reached))
    means = np.zeros((len(others), values.shape[1]))
    if not len(others):
        return reached, others, means
    tree, values = nodes.tree, buffer(values)

    def fill(block: slice) -> None:
        average_leaves(
            tree, columns, others[block], reached, values, *_scratch(nodes), means[block]
        )

    thread_map(fill, blocks(len(others), _BLOCK), 20 * len(others))
    return reached, others, means


def _stepped(nodes: TreeNodes, columns: np.ndarray) -> np.ndarray:
    n, steps = columns.shape[1], nodes.steps
    reached = np.empty(n, np.int64)

    def route(block: slice) -> None:
        take_steps(steps, columns, block.start, np.empty(_TOGETHER, np.int64), reached[block])

    thread_map(route, blocks(n, _BLOCK), 10 * n)
    return np.invert(reached, out=reached)


def _scratch(nodes: TreeNodes) -> tuple[np.ndarray, np.ndarray]:
    return np.empty(len(nodes), np.int64), np.empty(len(nodes))


def arrivals(
    nodes: TreeNodes, columns: np.ndarray, classes: np.ndarray, rows: np.ndarray
) -> np.ndarray:
    """The `rows` that pass through each node, by class."""
    counts, scratch = np.zeros(nodes.counts.shape), _scratch(nodes)
    for block in blocks(len(rows), _BLOCK):
        count_arrivals(nodes.tree, columns, rows[block], classes, *scratch, counts)
    add_upwards(nodes.parents, counts)
    return counts


def leaf_sums(nodes: TreeNodes, values: np.ndarray) -> np.ndarray:
    """For each node, the sum of `values` over the leaves below it."""
    sums = np.where(nodes.branches > 0, 0.0, values)[:, None].copy()
    add_upwards(nodes.parents, sums)
    return sums[:, 0]


def below(nodes: TreeNodes, node: int, branches: np.ndarray) -> np.ndarray:
    """Which nodes can be reached from `node`, when each has so many `branches`."""
    marked = np.arange(len(nodes)) == node
    mark_below(nodes.first_child.copy(), buffer(branches, np.int64), marked)
    return marked


def snipped(nodes: TreeNodes, ends: np.ndarray) -> TreeNodes:
    """The tree with the nodes `ends` as leaves, and without all that is then out of reach."""
    branches = np.where(ends, 0, nodes.branches)
    kept = below(nodes, 0, branches)
    inner, number = branches[kept] > 0, np.cumsum(kept) - 1
    per_node = nodes.tests[kept] * inner
    tests = stretches(nodes.first_test[kept], per_node)
    outcomes = nodes.outcomes[tests]
    variable, predictors = nodes.variable[tests], nodes.coefficients.shape[1]
    combined = variable >= predictors
    coefficients = nodes.coefficients[variable[combined] - predictors]
    variable[combined] = predictors + np.arange(len(coefficients))
    return TreeNodes(
        first_child=number[nodes.first_child[kept]] * inner,
        branches=branches[kept],
        first_test=(per_node.cumsum() - per_node) * inner,
        tests=per_node,
        fallback=nodes.fallback[kept] * inner,
        counts=nodes.counts[kept],
        variable=variable,
        cut=nodes.cut[tests],
        agreement=nodes.agreement[tests],
        first_route=outcomes.cumsum() - outcomes,
        routes=nodes.routes[stretches(nodes.first_route[tests], outcomes)],
        coefficients=coefficients,
    )
