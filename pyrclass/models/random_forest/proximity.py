"""How often two rows share a leaf."""

from __future__ import annotations

import numpy as np

from pyrclass.core.jit import kernel, uncompiled_if_small
from pyrclass.core.memory import require_memory
from pyrclass.core.threads import blocks, stop_flag, thread_map

# The leaf of a row that takes no part in a tree.
ABSENT = -1
_BLOCK_ROWS = 16
# The processor compares this many leaves in about the time of an ordinary step.
_TREES_AT_ONCE = 100


def require_room(rows: int) -> None:
    """There must be room for the matrix and for the copy that a DataFrame takes."""
    require_memory(
        16.0 * rows * rows,
        f"The proximity matrix of {rows:,} rows",
        "Pass proximity=False, or use a sample of the rows.",
    )


@kernel
def _fill_shares(
    leaves: np.ndarray, start: int, end: int, has_absent: bool, out: np.ndarray
) -> None:
    """Compare the rows from `start` to `end`, which stay in the cache, with those from there on."""
    for b in range(start, len(leaves)):
        for a in range(start, end):
            first, second = leaves[a], leaves[b]
            shared, absent = np.int32(0), np.int32(0)
            for tree in range(len(first)):
                shared = np.int32(shared + ((first[tree] == second[tree]) & (first[tree] >= 0)))
            for tree in range(len(first) if has_absent else 0):
                absent = np.int32(absent + ((first[tree] | second[tree]) < 0))
            out[a, b] = shared / (len(first) - absent) if shared else 0.0
            if b < len(out):
                out[b, a] = out[a, b]


def proximities(leaves: np.ndarray, count: int) -> np.ndarray:
    """The share of trees in which each of the first `count` rows meets each row in a leaf.

    `leaves` has a column for each tree. Trees from which either row is `ABSENT` do not count.
    """
    out, has_absent = np.empty((count, len(leaves))), bool((leaves == ABSENT).any())
    steps = count * leaves.size

    def fill(rows: slice) -> None:
        _fill_shares(leaves, rows.start, rows.stop, has_absent, out)

    with uncompiled_if_small("random_forest.proximity", steps):
        thread_map(fill, blocks(count, _BLOCK_ROWS), steps / _TREES_AT_ONCE, stop_flag())
    np.fill_diagonal(out, 1)
    return out
