"""The methods behind R's `sample`. Each fills `out` with positions counted from 0."""

from __future__ import annotations

import numpy as np

from pyrclass.core.jit import kernel
from pyrclass.core.rng_kernels import ROUNDING, index_draw, uniform


@kernel
def draw_with_replacement(state: np.ndarray, size: int, out: np.ndarray) -> None:
    for i in range(len(out)):
        out[i] = index_draw(state, size)


@kernel
def draw_from_pool(state: np.ndarray, pool: np.ndarray, out: np.ndarray) -> None:
    """Without replacement: the last item of the pool fills each gap."""
    for i in range(len(out)):
        left = len(pool) - i
        place = index_draw(state, left)
        out[i] = pool[place]
        pool[place] = pool[left - 1]


@kernel
def _sink(p: np.ndarray, items: np.ndarray, place: int, end: int) -> None:
    value, item = p[place], items[place]
    while 2 * place + 1 < end:
        child = 2 * place + 1
        if child + 1 < end and p[child + 1] < p[child]:
            child += 1
        if not p[child] < value:
            break
        p[place], items[place] = p[child], items[child]
        place = child
    p[place], items[place] = value, item


@kernel
def heapsort_descending(p: np.ndarray, items: np.ndarray) -> None:
    """Sort both by `p`. It must be a heapsort, because its order of ties shows in the sample."""
    for place in range(len(p) // 2 - 1, -1, -1):
        _sink(p, items, place, len(p))
    for end in range(len(p) - 1, 0, -1):
        p[0], p[end] = p[end], p[0]
        items[0], items[end] = items[end], items[0]
        _sink(p, items, 0, end)


@kernel
def draw_weighted_from_pool(
    state: np.ndarray, p: np.ndarray, items: np.ndarray, out: np.ndarray
) -> None:
    """Without replacement, from items in descending order of `p`."""
    mass = 1.0
    for i in range(len(out)):
        target = mass * uniform(state)
        # Items drawn so far lie before `i`; closing the gap from the front keeps the order.
        place, reached = i, p[i]
        while reached < target and place < len(p) - 1:
            place += 1
            reached += p[place]
        out[i] = items[place]
        mass -= p[place]
        for j in range(place, i, -1):
            p[j], items[j] = p[j - 1], items[j - 1]


@kernel
def build_aliases(
    heights: np.ndarray, queue: np.ndarray, queued: int, donors: np.ndarray, aliases: np.ndarray
) -> None:
    """Walker's table: each short item is topped up by the current donor."""
    head, donor = 0, 0
    while head < queued and donor < len(donors):
        item, giver = queue[head], donors[donor]
        head += 1
        aliases[item] = giver
        heights[giver] += heights[item] - 1
        if heights[giver] < 1:
            queue[queued] = giver
            queued += 1
            donor += 1


@kernel
def draw_by_alias(
    state: np.ndarray, heights: np.ndarray, aliases: np.ndarray, out: np.ndarray
) -> None:
    for i in range(len(out)):
        if state[ROUNDING]:
            scaled = len(heights) * uniform(state)
            item = int(scaled)
            stays = scaled < heights[item] + item
        else:
            item = index_draw(state, len(heights))
            stays = uniform(state) < heights[item]
        out[i] = item if stays else aliases[item]
