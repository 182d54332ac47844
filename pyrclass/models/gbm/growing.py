"""Growing one tree on the bagged rows, best leaf first."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from pyrclass.core.jit import kernel
from pyrclass.models.gbm.routing import send_by_cut, send_by_level
from pyrclass.models.gbm.splitting import (
    best_cut,
    best_division,
    screening_margins,
    set_missing_aside,
)
from pyrclass.trees.ordering import ROW_MASK, divide, select


class Predictors(NamedTuple):
    """`x` has level codes from 0, and `entries` the sorted lists of its training rows."""

    x: np.ndarray
    entries: np.ndarray
    widths: np.ndarray
    directions: np.ndarray


class Workspace(NamedTuple):
    """`at` is the node of each row, bagged or not. `flags` has three rows of marks for the rows."""

    lists: np.ndarray
    spare: np.ndarray
    levels: np.ndarray
    at: np.ndarray
    flags: np.ndarray


class Targets(NamedTuple):
    """A row's pull is its weight times its working response."""

    pulls: np.ndarray
    weights: np.ndarray
    weighted: bool
    least: int


IN_BAG, _GOES_LEFT, _GOES_RIGHT = range(3)


@kernel(inline=True)
def _start_node(node: Any, total: float, weight: float, count: int, turn: int) -> None:
    node["total"], node["weight"], node["count"], node["turn"] = total, weight, count, turn
    node["prediction"] = total / weight


@kernel(inline=True)
def _consider(
    j: int,
    node: Any,
    sides: np.ndarray,
    predictors: Predictors,
    targets: Targets,
    space: Workspace,
    margins: tuple[float, float],
) -> None:
    """Let predictor `j` compete for the split of `node`."""
    pulls, weights, weighted, least = targets
    entries, values = space.lists[j, node["start"] : node["end"]], predictors.x[j]
    sums = set_missing_aside(entries, node, pulls, weights)
    entries = entries[: len(entries) - sums[1][2]]
    if predictors.widths[j]:
        levels = space.levels[: predictors.widths[j]]
        found = best_division(entries, node, pulls, weights, sums, least, values, levels, sides)
    else:
        rules = (least, predictors.directions[j], weighted)
        found = best_cut(entries, node, pulls, weights, sums, rules, margins)
        if found:
            below, above = values[entries[found - 1] & ROW_MASK], values[entries[found] & ROW_MASK]
            node["cut"] = 0.5 * (below + above)
    if found:
        node["variable"] = j
        # A branch that no row takes starts from its parent's sums.
        missing = sums[1] if sums[1][2] else (node["total"], node["weight"], 0)
        node["missing_total"], node["missing_weight"], node["missing_count"] = missing


@kernel(inline=True)
def _next_leaf(nodes: np.ndarray) -> int:
    """The leaf with the largest gain, or -1 if none gains."""
    best, gain, turn = -1, 0.0, 0
    for position in range(len(nodes)):
        node = nodes[position]
        leads = node["gain"] > gain or (node["gain"] == gain and node["turn"] < turn)
        if leads and not node["child"]:
            best, gain, turn = position, node["gain"], node["turn"]
    return best


@kernel(inline=True)
def _split(
    nodes: np.ndarray, parent: int, child: int, sides: np.ndarray, by: Predictors, at: np.ndarray
) -> None:
    node = nodes[parent]
    node["child"] = child
    left, right, missing = nodes[child], nodes[child + 1], nodes[child + 2]
    _start_node(left, node["left_total"], node["left_weight"], node["left_count"], node["turn"])
    _start_node(right, node["right_total"], node["right_weight"], node["right_count"], child)
    _start_node(
        missing, node["missing_total"], node["missing_weight"], node["missing_count"], child + 1
    )
    values, to = by.x[node["variable"]], (child, child + 1, child + 2)
    if by.widths[node["variable"]]:
        send_by_level(values, at, parent, sides[parent], to)
    else:
        send_by_cut(values, at, parent, node["cut"], to)


@kernel(inline=True)
def _share_out(entries: np.ndarray, nodes: np.ndarray, parent: int, space: Workspace) -> None:
    """Divide the parent's stretch of one sorted list among its children."""
    node = nodes[parent]
    start = node["start"]
    for branch in range(3):
        end = node["end"]
        if branch == 0 or (branch == 1 and node["missing_count"]):
            end = divide(entries, start, end, space.flags[_GOES_LEFT + branch], space.spare)
        child = nodes[node["child"] + branch]
        child["start"], child["end"], start = start, end, end


@kernel(inline=True)
def _start_root(root: Any, bagged: np.ndarray, targets: Targets) -> tuple[float, float]:
    total = weight = size = 0.0
    for row in bagged:
        total += targets.pulls[row]
        size += abs(targets.pulls[row])
        weight += targets.weights[row]
    _start_node(root, total, weight, len(bagged), 0)
    root["end"] = len(bagged)
    return screening_margins(size, weight, len(bagged))


@kernel
def grow(
    nodes: np.ndarray,
    sides: np.ndarray,
    bagged: np.ndarray,
    predictors: Predictors,
    targets: Targets,
    space: Workspace,
    stop: np.ndarray,
) -> int:
    """Fill as many of the zeroed `nodes` as splits can, and count them."""
    margins, at, flags = _start_root(nodes[0], bagged, targets), space.at, space.flags
    for row in range(len(at)):
        at[row] = 0
    parent, newest, used = -1, 0, 1
    while used < len(nodes) and not stop[0]:
        if parent >= 0:
            for row in range(flags.shape[1]):
                flags[_GOES_LEFT, row] = at[row] == newest
                flags[_GOES_RIGHT, row] = at[row] == newest + 1
        # Each list is searched straight after it is written, while it is still in the cache.
        for j in range(len(space.lists)):
            if parent < 0:
                select(predictors.entries[j], flags[IN_BAG], space.lists[j])
            else:
                _share_out(space.lists[j], nodes, parent, space)
            for leaf in range(newest, used):
                if nodes[leaf]["end"] - nodes[leaf]["start"] > targets.least:
                    _consider(j, nodes[leaf], sides[leaf], predictors, targets, space, margins)
        parent = _next_leaf(nodes[:used])
        if parent < 0:
            break
        _split(nodes, parent, used, sides, predictors, at)
        newest, used = used, used + 3
    return used


@kernel
def finish(nodes: np.ndarray, least: int) -> None:
    """Give each split the mean of its branches, and number the nodes in preorder.

    A missing branch with too few rows takes the mean of the other two.
    """
    for position in range(len(nodes) - 1, -1, -1):
        node = nodes[position]
        node["size"] = 1
        if node["child"]:
            missing = nodes[node["child"] + 2]
            thin = missing["child"] == 0 and missing["count"] < least
            total = weight = 0.0
            for branch in range(3):
                child = nodes[node["child"] + branch]
                node["size"] += child["size"]
                if branch < 2 or not thin:
                    total += child["weight"] * child["prediction"]
                    weight += child["weight"]
            node["prediction"] = total / weight
            if thin:
                missing["prediction"] = node["prediction"]
    for position in range(len(nodes)):
        first, place = nodes[position]["child"], nodes[position]["place"] + 1
        for branch in range(3 if first else 0):
            nodes[first + branch]["place"] = place
            place += nodes[first + branch]["size"]
