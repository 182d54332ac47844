"""A classification node in R's own order of summation, for the calls too close to make quickly."""

from __future__ import annotations

from typing import Any

import numpy as np

from pyrclass.core.buffers import clear
from pyrclass.core.jit import kernel
from pyrclass.models.random_forest.growing.sorting import sort_keys
from pyrclass.models.random_forest.growing.subsets import LEAST_SIDE
from pyrclass.models.random_forest.growing.workspace import (
    AT_ROOT,
    LEFT,
    ORDERED,
    RIGHT,
    ROOT,
    SCORE,
    TOTAL,
    Scan,
)
from pyrclass.trees.ordering import ROW_BITS, ROW_MASK


@kernel
def _sort_items(places: np.ndarray, rows: np.ndarray, keys: np.ndarray) -> int:
    """Sort keys of the node's items by their rows' `places`, and say which row has them."""
    for i in range(len(rows)):
        keys[0, i] = np.int64(places[rows[i]]) << ROW_BITS | i
    return sort_keys(keys, len(rows), 0, len(places))


@kernel(inline=True)
def total_classes(sample: np.ndarray, rows: np.ndarray, count: int, totals: np.ndarray) -> None:
    clear(totals)
    for i in range(count):
        row = sample[rows[i]]
        totals[np.uint32(row["y"])] += row["weight"]


@kernel
def arrange(
    places: np.ndarray, sample: np.ndarray, scan: Scan, sums: np.ndarray, node: Any,
    rows: np.ndarray, order: np.ndarray,
) -> None:  # fmt: skip
    """List the items in the `order` in which R holds them, and total their classes in it.

    Each also gets its `place`: its slot if those present stood in the order of the classes.
    """
    items, keys, j, size = scan.items, scan.keys, node["sorted_by"], len(rows)
    source = _sort_items(places[j], rows, keys) if j >= 0 else 0
    for i in range(size):
        keys[0, i] = keys[source, i] & ROW_MASK if j >= 0 else i
        order[i] = rows[keys[0, i]]
    total_classes(sample, order, size, sums[TOTAL])
    width = 0
    for k in range(sums.shape[1]):
        total = sums[TOTAL, k] = sums[ROOT if j == AT_ROOT else TOTAL, k]
        sums[LEFT, k], sums[ORDERED, np.uint64(width)] = width, total
        width += (total > 0) | (sums.shape[1] == 2)
    for i in range(size):
        order[i] = keys[0, i]
        items[i]["place"] = np.uint32(sums[LEFT, np.uint32(sample[rows[i]]["y"])])


@kernel
def score_in_order(
    ranks: np.ndarray, places: np.ndarray, scan: Scan, sums: np.ndarray, width: int,
    rows: np.ndarray,
) -> int:  # fmt: skip
    """Score the gaps of an arranged node that has `width` slots, and count them."""
    keys = scan.keys[_sort_items(places, rows, scan.keys)]
    left, right = sums[LEFT], sums[RIGHT]
    side = own = other_side = other = 0.0
    for k in range(width):
        left[k], right[k] = 0.0, sums[ORDERED, k]
        other += right[k] * right[k]
        other_side += right[k]
    count = 0
    for i in range(len(rows) - 1):
        at, following = keys[i] & ROW_MASK, keys[i + 1] & ROW_MASK
        moved, slot = scan.items[at]["weight"], scan.items[at]["place"]
        own += moved * (2 * left[slot] + moved)
        other += moved * (moved - 2 * right[slot])
        side, other_side = side + moved, other_side - moved
        left[slot] += moved
        right[slot] -= moved
        if ranks[rows[at]] != ranks[rows[following]]:
            usable = side > LEAST_SIDE and other_side > LEAST_SIDE
            scan.scores[SCORE, count] = own / side + other / other_side if usable else -np.inf
            count += 1
    return count
