"""How often two rows share a leaf."""

from __future__ import annotations

import numpy as np

from pyrclass.core.jit import buffer, kernel
from pyrclass.core.memory import require_memory
from pyrclass.core.threads import blocks

# The leaf of a row that takes no part in a tree.
ABSENT = -1
_BLOCK_ROWS = 512


def require_room(rows: int) -> None:
    """There must be room for the matrix and for the copy that a DataFrame takes."""
    require_memory(
        16.0 * rows * rows,
        f"The proximity matrix of {rows:,} rows",
        "Pass proximity=False, or use a sample of the rows.",
    )


@kernel
def _count_shared(
    leaves: np.ndarray, others: np.ndarray, head: np.ndarray, following: np.ndarray, out: np.ndarray
) -> None:
    for other in range(len(others) - 1, -1, -1):
        if others[other] != ABSENT:
            following[other], head[others[other]] = head[others[other]], other
    for row in range(len(leaves)):
        other = -1 if leaves[row] == ABSENT else head[leaves[row]]
        while other >= 0:
            out[row, other] += 1
            other = following[other]


def count_shared(leaves: np.ndarray, others: np.ndarray, out: np.ndarray) -> None:
    """Add 1 to `out[a, b]` wherever one tree has `leaves[a]` equal to `others[b]`."""
    head = np.full(max(leaves.max(initial=0), others.max(initial=0)) + 1, -1, np.int64)
    following = np.empty(len(others), np.int64)
    _count_shared(buffer(leaves, np.int32), buffer(others, np.int32), head, following, out)


def divide_by_trees_outside(shared: np.ndarray, outside: np.ndarray) -> None:
    """Divide by the number of trees for which both rows are out of bag (`outside[tree, row]`)."""
    marks: np.ndarray = outside.astype(np.float32 if len(outside) < 2**24 else np.float64)
    for part in blocks(len(shared), _BLOCK_ROWS):
        shared[part] /= np.maximum(marks[:, part].T @ marks, 1)
