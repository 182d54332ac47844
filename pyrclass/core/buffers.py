"""Clearing and enlarging the arrays that kernels work on."""

from __future__ import annotations

import math

import numpy as np

from pyrclass.core.jit import kernel
from pyrclass.core.memory import require_memory


@kernel(inline=True)
def clear(values: np.ndarray) -> None:
    # A slice assignment takes numba many times as long to compile.
    for position in range(len(values)):
        values[position] = 0


def enlarged(array: np.ndarray, length: int, remedy: str, axis: int = 0) -> np.ndarray:
    """A copy of a tree's `array`, filled up with zeros to `length`.

    `remedy` ends the error if memory is short, and says how to get a smaller tree.
    """
    shape = (*array.shape[:axis], length, *array.shape[axis + 1 :])
    require_memory(math.prod(shape) * array.itemsize, "The tree", remedy)
    larger = np.zeros(shape, array.dtype)
    larger[tuple(map(slice, array.shape))] = array
    return larger
