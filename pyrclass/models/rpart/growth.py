"""Growing one tree depth first, and pruning each subtree as soon as it is finished.

Held-out rows travel down with the training rows. So a fold's tree looks for surrogates only in the
nodes where a row needs one, and nothing has to be routed afterwards.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from pyrclass.core.jit import kernel
from pyrclass.models.rpart.criteria import describe
from pyrclass.models.rpart.layout import (
    LEFT,
    RIGHT,
    UNDECIDED,
    Lists,
    Losses,
    Predictors,
    Rows,
    Rule,
    Scratch,
    Tree,
)
from pyrclass.models.rpart.ranking import keep_sides
from pyrclass.models.rpart.routing import label, label_by_cut, label_the_rest
from pyrclass.models.rpart.search import find_primaries
from pyrclass.models.rpart.surrogates import find_surrogates
from pyrclass.trees.ordering import divide

FINISHED = -1


@kernel
def grow(
    predictors: Predictors,
    rows: Rows,
    losses: Losses,
    rule: Rule,
    lists: Lists,
    scratch: Scratch,
    tree: Tree,
    training: np.ndarray,
    at: int,
) -> int:
    """Grow on from the node `at`. It returns `FINISHED`, or the node for which `tree` is too small.

    `training` lists the rows in the order of the data, in which R sums a root.
    """
    nodes, tally = tree.nodes, tree.tally[0]
    while at != FINISHED and not scratch.stop[0]:
        if not _has_room(tree, rule, len(scratch.choices)):
            return at
        node = nodes[at]
        members = lists.members[node["start"] : node["end"]] if at else training
        describe(members, rows, losses, rule, node, tree.counts[at])
        _settle(lists, node, at, rule.complete)
        node["first_split"], node["first_direction"] = tally["splits"], tally["directions"]
        node["complexity"] = rule.alpha
        _make_leaf(node, tally, at)
        if not at:
            node["ceiling"] = node["risk"]
        bound = min(node["risk"], node["ceiling"])
        if len(members) >= rule.minsplit and bound > rule.alpha and node["depth"] < rule.maxdepth:
            if at and not nodes[node["parent"]]["divided"]:
                _divide_predictors(lists, nodes[node["parent"]], scratch.stop)
            if _split(predictors, rows, rule, lists, scratch, tree, at):
                at = _add_child(nodes, tally, at, LEFT, bound - rule.alpha)
                continue
        at = _climb(nodes, tally, lists, at, rule.alpha, rule.complete)
    for node in nodes[1 : tally["nodes"]]:
        node["complexity"] = min(node["complexity"], nodes[node["parent"]]["complexity"])
    return FINISHED


@kernel(inline=True)
def _has_room(tree: Tree, rule: Rule, n_levels: int) -> bool:
    tally = tree.tally[0]
    return (
        tally["nodes"] < len(tree.nodes)
        and tally["splits"] + rule.room + rule.maxsurrogate <= len(tree.splits)
        and tally["directions"] + 2 * n_levels <= len(tree.directions)
    )


@kernel
def _settle(lists: Lists, node: Any, at: int, complete: bool) -> None:
    """Record that the node's rows end here, unless a child claims them later."""
    held = lists.held[node["held_start"] : node["held_end"]]
    for row in lists.members[node["start"] : node["end"]] if complete else held:
        lists.where[row] = at


@kernel(inline=True)
def _make_leaf(node: Any, tally: Any, at: int) -> None:
    """This also frees all that the node and its descendants took of the tree's arrays."""
    node["right"] = node["n_primary"] = node["n_surrogate"] = node["divided"] = 0
    node["subtree_risk"], node["subtree_splits"] = node["risk"], 0
    tally["nodes"], tally["splits"] = at + 1, node["first_split"]
    tally["directions"] = node["first_direction"]


@kernel(inline=True)
def _split(
    predictors: Predictors,
    rows: Rows,
    rule: Rule,
    lists: Lists,
    scratch: Scratch,
    tree: Tree,
    at: int,
) -> bool:
    """Find a node's splits and divide its rows, unless no split is admissible."""
    node, tally, x = tree.nodes[at], tree.tally[0], predictors.x
    ranked, directions, used = tree.splits[tally["splits"] :], tree.directions, tally["directions"]
    found = find_primaries(
        predictors, rows, rule, lists, scratch, node, tree.counts[at], tally, ranked
    )
    if not found:
        return False
    used = keep_sides(ranked[:found], scratch.choices, predictors.offsets, directions, used)
    best, members = ranked[0], lists.members[node["start"] : node["end"]]
    held = lists.held[node["held_start"] : node["held_end"]]
    primary = best["variable"]
    tally["smallest"] = min(tally["smallest"], best["improve"] * predictors.costs[primary])
    own = lists.entries[predictors.list_of[primary]][node["start"] : node["end"]]
    if predictors.levels[primary]:
        undecided = label(own, best, directions, x, lists.side)
    else:
        undecided = label_by_cut(own, best, x[primary], lists.side)
    undecided += label(held, best, directions, x, lists.side)
    needed, spares, heavier = undecided > 0 and rule.usesurrogate > 0, 0, UNDECIDED
    if rule.maxsurrogate and (rule.complete or needed):
        spares, heavier = find_surrogates(
            predictors, rows.w, rule, lists, scratch, node, primary, ranked[found:]
        )
    surrogates = ranked[found : found + spares]
    used = keep_sides(surrogates, scratch.choices, predictors.offsets, directions, used)
    for training in (True, False):
        if needed:
            default = heavier if training or heavier != UNDECIDED else RIGHT
            fallback = default if rule.usesurrogate == 2 else UNDECIDED
            part = members if training else held
            label_the_rest(part, primary, surrogates, directions, x, lists.side, fallback, training)
    node["middle"], node["sent"] = _divide_by_side(members, node["start"], lists)
    node["held_middle"], node["held_sent"] = _divide_by_side(held, node["held_start"], lists)
    node["n_primary"], node["n_surrogate"] = found, spares
    if rule.complete:
        tally["splits"], tally["directions"] = tally["splits"] + found + spares, used
    return True


@kernel
def _lead(entries: np.ndarray, flags: np.ndarray, spare: np.ndarray) -> int:
    return divide(entries, 0, len(entries), flags, spare)


@kernel(inline=True)
def _flag(entries: np.ndarray, lists: Lists, wanted: int) -> None:
    for row in entries:
        lists.flags[row] = lists.side[row] == wanted


@kernel
def _divide_by_side(entries: np.ndarray, start: int, lists: Lists) -> tuple[int, int]:
    """Order the rows as left, right and staying, and return where the first two end."""
    _flag(entries, lists, LEFT)
    middle = _lead(entries, lists.flags, lists.spare)
    _flag(entries[middle:], lists, RIGHT)
    return start + middle, start + middle + _lead(entries[middle:], lists.flags, lists.spare)


@kernel
def _divide_predictors(lists: Lists, node: Any, stop: np.ndarray) -> None:
    """This waits until a child is searched, since the children of many nodes never are."""
    node["divided"] = 1
    for wanted, start in ((LEFT, node["start"]), (RIGHT, node["middle"])):
        _flag(lists.members[start : node["end"]], lists, wanted)
        for j in range(len(lists.entries)):
            if not stop[0]:
                _lead(lists.entries[j][start : node["end"]], lists.flags, lists.spare)
        if node["sent"] == node["end"]:
            return


@kernel
def _add_child(nodes: np.ndarray, tally: Any, parent: int, side: int, ceiling: float) -> int:
    at = tally["nodes"]
    node, above = nodes[at], nodes[parent]
    node["number"], node["depth"] = 2 * above["number"] + int(side == RIGHT), above["depth"] + 1
    node["parent"], node["ceiling"] = parent, ceiling
    if side == LEFT:
        node["start"], node["end"] = above["start"], above["middle"]
        node["held_start"], node["held_end"] = above["held_start"], above["held_middle"]
    else:
        node["start"], node["end"], above["right"] = above["middle"], above["sent"], at
        node["held_start"], node["held_end"] = above["held_middle"], above["held_sent"]
    tally["nodes"] = at + 1
    return at


@kernel
def _climb(
    nodes: np.ndarray, tally: Any, lists: Lists, at: int, alpha: float, complete: bool
) -> int:
    """Finish the ancestors that the leaf `at` completes, and return the next node to grow."""
    while at:
        child, at = nodes[at], nodes[at]["parent"]
        node = nodes[at]
        if not node["right"]:
            per_split = (node["risk"] - child["subtree_risk"]) / (child["subtree_splits"] + 1)
            ceiling = min(node["ceiling"], max(per_split, node["risk"] - child["risk"]))
            return _add_child(nodes, tally, at, RIGHT, ceiling - alpha)
        _summarise(node, nodes[at + 1], child)
        if node["complexity"] <= alpha:
            _make_leaf(node, tally, at)
            _settle(lists, node, at, complete)
    return FINISHED


@kernel(inline=True)
def _summarise(node: Any, left: Any, right: Any) -> None:
    """Set a node's complexity. R looks one level ahead, which is not weakest-link pruning."""
    weaker, stronger = (left, right) if left["complexity"] < right["complexity"] else (right, left)
    risk, splits = weaker["subtree_risk"], weaker["subtree_splits"]
    other_risk, other_splits = stronger["subtree_risk"], stronger["subtree_splits"]
    if (node["risk"] - (risk + other_risk)) / (splits + other_splits + 1) > weaker["complexity"]:
        risk, splits = weaker["risk"], 0
        if (node["risk"] - (risk + other_risk)) / (other_splits + 1) > stronger["complexity"]:
            other_risk, other_splits = stronger["risk"], 0
    node["subtree_risk"], node["subtree_splits"] = risk + other_risk, splits + other_splits + 1
    node["complexity"] = (node["risk"] - node["subtree_risk"]) / node["subtree_splits"]
