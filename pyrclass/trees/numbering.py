"""R's node numbers: the root is 1, and the children of node i are 2i and 2i + 1.

`numbers` is always the int64 numbers of a whole binary tree, in preorder. A position is a place in
that array, so the left child of an inner node stands at the next position.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from pyrclass.core.arguments import floats
from pyrclass.core.errors import ArgumentError, listing
from pyrclass.core.record import require, require_array, require_within

_DEEPEST = 52


def depths(numbers: np.ndarray) -> np.ndarray:
    """The root has depth 0."""
    return np.frexp(numbers)[1].astype(np.int64) - 1


def positions_of(numbers: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """The position of each wanted number, or -1 if the tree has no such node."""
    order = np.argsort(numbers)
    found = order[np.searchsorted(numbers[order], wanted).clip(max=len(numbers) - 1)]
    return np.where(numbers[found] == wanted, found, -1)


def parents(numbers: np.ndarray) -> np.ndarray:
    """The position of each node's parent; -1 for the root."""
    return positions_of(numbers, numbers // 2)


def right_children(numbers: np.ndarray) -> np.ndarray:
    """The position of each node's right child; -1 for a leaf."""
    return positions_of(numbers, 2 * numbers + 1)


def _spans(numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The stretch of the deepest possible level that lies under each node."""
    shifts = _DEEPEST - depths(numbers)
    return numbers << shifts, (numbers + 1) << shifts


def subtree_ends(numbers: np.ndarray) -> np.ndarray:
    """Node i and its descendants are the positions from i up to, not including, its end."""
    starts, ends = _spans(numbers)
    return np.searchsorted(starts, ends)


def snipped(numbers: np.ndarray, cut: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Make leaves of the nodes in the mask `cut`.

    It returns a mask of the nodes that remain, and for every old position the new position of
    that node or of the ancestor that replaces it.
    """
    reach = np.maximum.accumulate(np.where(cut, subtree_ends(numbers), 0))
    kept = np.append(0, reach[:-1]) <= np.arange(len(numbers))
    return kept, np.cumsum(kept) - 1


def named_nodes(name: str, nodes: Any, numbers: np.ndarray) -> np.ndarray:
    """The positions for an argument that holds one node number or several."""
    wanted = floats(name, nodes).ravel()
    found = positions_of(numbers, wanted)
    if (found < 0).any():
        absent = listing(f"{number:.15g}" for number in wanted[found < 0])
        raise ArgumentError(f"{name} names nodes that the tree does not have: {absent}.")
    return found


def line_heads(numbers: np.ndarray) -> list[str]:
    """The start of each node's printed line, such as `   2)`."""
    width = len(str(numbers.max()))
    pairs = zip(numbers.tolist(), depths(numbers).tolist(), strict=True)
    return [f"{'  ' * depth}{number:>{width}})" for number, depth in pairs]


def check_numbers(numbers: np.ndarray, is_leaf: np.ndarray) -> None:
    """Raise unless this is a tree in preorder in which every inner node has both children."""
    require_array("the node numbers", numbers, np.int64, len(is_leaf))
    require(len(numbers) and numbers[0] == 1, "there is no root")
    require_within("a node number", numbers, 1, 2**_DEEPEST - 1)
    # After a leaf comes the right sibling of its nearest ancestor that is a left child.
    after_leaf = (numbers + 1) // ((numbers + 1) & -(numbers + 1))
    following = np.where(is_leaf, after_leaf, 2 * numbers)
    in_order = np.array_equal(following[:-1], numbers[1:]) and (numbers[1:] > 1).all()
    require(in_order and following[-1] == 1, "the nodes do not form a tree")
