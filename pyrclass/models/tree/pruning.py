"""The cost-complexity sequence: cutting the weakest links, round by round."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from pyrclass.core.jit import kernel
from pyrclass.models.tree.costs import Charges
from pyrclass.models.tree.record import Nodes

_TOLERANCE = 1e-4


class Rounds(NamedTuple):
    """The penalty, leaves and reported cost after each round. Round 0 is the whole tree.

    `cut_in` has the round that makes each node a leaf, and 0 if none does.
    """

    k: np.ndarray
    size: np.ndarray
    dev: np.ndarray
    cut_in: np.ndarray

    def at(self, k: np.ndarray) -> np.ndarray:
        """The last round whose penalty is at most each of `k`."""
        return np.searchsorted(self.k, k, side="right") - 1


class _Subtrees(NamedTuple):
    """For each node, its subtree as it now stands.

    `link` is the training cost that each leaf beyond the first saves, and `weakest` the least
    link in the subtree. A leaf's `rights` is -1.
    """

    rights: np.ndarray
    leaves: np.ndarray
    cost: np.ndarray
    reported: np.ndarray
    link: np.ndarray
    weakest: np.ndarray


def prune_rounds(nodes: Nodes, training: Charges, reported: Charges) -> Rounds:
    """The `training` costs decide the rounds."""
    count, most = len(nodes), nodes.size
    subtrees = _Subtrees(nodes.rights.copy(), np.empty(count, np.int64), *np.empty((4, count)))
    found = Rounds(
        np.empty(most), np.empty(most, np.int64), np.empty(most), np.zeros(count, np.int64)
    )
    done = _prune(subtrees, nodes.parents, training, reported, np.empty(count, np.int64), found)
    return Rounds(found.k[:done], found.size[:done], found.dev[:done], found.cut_in)


@kernel
def _prune(
    tree: _Subtrees,
    parents: np.ndarray,
    training: Charges,
    reported: Charges,
    queue: np.ndarray,
    out: Rounds,
) -> int:
    for node in range(len(parents) - 1, -1, -1):
        _refresh(tree, training, reported, node)
    out.k[0], out.size[0], out.dev[0] = -math.inf, tree.leaves[0], tree.reported[0]
    done = 1
    while tree.rights[0] >= 0:
        alpha = tree.weakest[0]
        for node in queue[: _find_weak(tree, alpha, queue)]:
            tree.rights[node], out.cut_in[node] = -1, done
            while node >= 0:
                _refresh(tree, training, reported, node)
                node = parents[node]
        out.k[done], out.size[done], out.dev[done] = alpha, tree.leaves[0], tree.reported[0]
        done += 1
    return done


@kernel
def _refresh(tree: _Subtrees, training: Charges, reported: Charges, node: int) -> None:
    left, right = node + 1, tree.rights[node]
    if right < 0:
        tree.leaves[node], tree.link[node], tree.weakest[node] = 1, math.inf, math.inf
        tree.cost[node], tree.reported[node] = training.reaching[node], reported.reaching[node]
        return
    tree.leaves[node] = tree.leaves[left] + tree.leaves[right]
    tree.cost[node] = training.ending[node] + tree.cost[left] + tree.cost[right]
    tree.reported[node] = reported.ending[node] + tree.reported[left] + tree.reported[right]
    link = (training.reaching[node] - tree.cost[node]) / (tree.leaves[node] - 1)
    # A link that is no number would never be cut, and the rounds would never end.
    tree.link[node] = link if math.isfinite(link) else 0.0
    tree.weakest[node] = min(tree.link[node], min(tree.weakest[left], tree.weakest[right]))


@kernel
def _find_weak(tree: _Subtrees, alpha: float, queue: np.ndarray) -> int:
    """Put the outermost nodes whose link is within R's tolerance of `alpha` first in `queue`."""
    tolerance = _TOLERANCE * (1 + abs(alpha))
    queue[0], head, tail, found = 0, 0, 1, 0
    while head < tail:
        node = queue[head]
        head += 1
        if tree.link[node] - alpha < tolerance:
            queue[found] = node
            found += 1
        elif tree.weakest[node] - alpha < tolerance:
            queue[tail], queue[tail + 1] = node + 1, tree.rights[node]
            tail += 2
    return found
