"""Finding each row's neighbours and counting their votes.

The band of a row is the training rows within 1 + FUZZ of its k-th squared distance. R finds it in
one pass with a bounded shortlist, which can cut off the band's end, so that pass is followed here.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from pyrclass.core.buffers import clear
from pyrclass.core.jit import kernel
from pyrclass.core.rng_kernels import uniform

Parts = tuple[Any, ...]

FUZZ = 1e-4
# The columns of `bands`: how many rows are in the band, and how many are clearly nearer than k-th.
SIZE, CLEAR = 0, 1
# What `settle` says of a row.
SETTLED, NEEDS_MORE, NEEDS_SCAN = 0, 1, 2
# Covers the rounding in the distances of a search tree.
_TREE_SLACK = 1e-9


@kernel(inline=True)
def _distance(test: np.ndarray, row: int, train: np.ndarray, other: int, caps: np.ndarray) -> float:
    """The squared distance, summed in column order. It is Gower's if there are `caps`."""
    total = 0.0
    if len(caps):
        for j in range(len(caps)):
            total += min(abs(test[row, j] - train[other, j]), caps[j])
        total /= len(caps)
        return total * total
    for j in range(test.shape[1]):
        step = test[row, j] - train[other, j]
        total += step * step
    return total


@kernel(inline=True)
def _insert(
    distances: np.ndarray, members: np.ndarray, count: int, distance: float, code: int
) -> None:
    while count > 0 and distances[count - 1] > distance:
        distances[count], members[count] = distances[count - 1], members[count - 1]
        count -= 1
    distances[count], members[count] = distance, code


@kernel(inline=True)
def _measure(distances: np.ndarray, count: int, k: int, band: np.ndarray) -> None:
    size, nearer = k, 0
    while size < count and distances[size] <= distances[k - 1] * (1 + FUZZ):
        size += 1
    while nearer < k - 1 and distances[nearer] < distances[k - 1] * (1 - FUZZ):
        nearer += 1
    band[SIZE], band[CLEAR] = size, nearer


@kernel(inline=True)
def _tally(members: np.ndarray, count: int, votes: np.ndarray) -> None:
    clear(votes)
    for place in range(count):
        votes[members[place]] += 1


@kernel(inline=True)
def _gower_bounds(near: np.ndarray, tile: np.ndarray, caps: np.ndarray, bounds: np.ndarray) -> None:
    for slot in range(len(near)):
        sums = bounds[slot]
        clear(sums)
        for j in range(len(caps)):
            value, cap, column = near[slot, j], np.float32(caps[j]), tile[j]
            for place in range(len(sums)):
                sums[place] += min(abs(value - column[place]), cap)


@kernel(inline=True)
def _any_within(bounds: np.ndarray, limit: float) -> bool:
    # No early exit, so that the loop vectorises.
    found = False
    for place in range(len(bounds)):
        found |= bounds[place] <= limit
    return found


@kernel(allocates=True)
def _products(near: np.ndarray, tile: np.ndarray, bounds: np.ndarray) -> None:
    np.dot(near, tile, bounds)


@kernel
def _shortlist(
    search: Parts,
    screen: Parts,
    work: Parts,
    rows: np.ndarray,
    near: np.ndarray,
    margins: np.ndarray,
) -> bool:
    """R's pass over the training rows, for a few test rows at once. False if `work` is too narrow.

    A training row is skipped when its cheap lower bound is beyond the test row's limit.
    """
    test, train, codes, caps, k, skips_self = search
    tiles, stretch = screen
    distances, members, counts, rooms, limits, bounds = work
    for slot in range(len(rows)):
        counts[slot], rooms[slot], limits[slot] = 0, 2 * k - 1, np.inf
    for number in range(len(tiles)):
        if len(caps):
            _gower_bounds(near, tiles[number], caps, bounds)
        else:
            _products(near, tiles[number], bounds[: len(rows)])
        first = number * bounds.shape[1]
        for slot in range(len(rows)):
            own, limit = bounds[slot], limits[slot]
            if not _any_within(own, limit):
                continue
            row, kept, count = rows[slot], distances[slot], counts[slot]
            for place in range(min(len(own), len(train) - first)):
                if own[place] > limit or (skips_self and first + place == row):
                    continue
                distance = _distance(test, row, train, first + place, caps)
                if count >= k and distance > kept[k - 1] * (1 + FUZZ):
                    continue
                if count == len(kept):
                    return False
                _insert(kept, members[slot], count, distance, codes[first + place])
                # An overflowing list loses its last row, unless that equals the k-th exactly.
                if count == rooms[slot] and kept[count] == kept[k - 1]:
                    rooms[slot] += 1
                count = min(count + 1, rooms[slot])
                if count >= k:
                    reach = kept[k - 1] * (1 + FUZZ)
                    reach = np.sqrt(reach) if len(caps) else reach
                    limits[slot] = reach * stretch + margins[slot]
                    limit = limits[slot]
            counts[slot] = count
    return True


@kernel
def scan(
    search: Parts,
    screen: Parts,
    work: Parts,
    rows: np.ndarray,
    near: np.ndarray,
    margins: np.ndarray,
    use_all: bool,
    votes: np.ndarray,
    bands: np.ndarray,
) -> int:
    """Fill in `votes` and `bands` for `rows`, and say how many were done before `work` ran out."""
    k, distances, members, counts = search[4], work[0], work[1], work[2]
    for start in range(0, len(rows), len(counts)):
        end = min(start + len(counts), len(rows))
        if not _shortlist(
            search, screen, work, rows[start:end], near[start:end], margins[start:end]
        ):
            return start
        for slot in range(end - start):
            row = rows[start + slot]
            _measure(distances[slot], counts[slot], k, bands[row])
            _tally(members[slot], bands[row, SIZE] if use_all else k, votes[row])
    return len(rows)


@kernel
def settle(
    search: Parts,
    rows: np.ndarray,
    candidates: np.ndarray,
    distances: np.ndarray,
    members: np.ndarray,
    use_all: bool,
    votes: np.ndarray,
    bands: np.ndarray,
    verdicts: np.ndarray,
) -> None:
    """As `scan`, from each row's nearest `candidates` in training order, where those suffice."""
    test, train, codes, caps, k, skips_self = search
    for slot in range(len(rows)):
        row, count = rows[slot], 0
        for other in candidates[slot]:
            if not (skips_self and other == row):
                distance = _distance(test, row, train, other, caps)
                _insert(distances, members, count, distance, codes[other])
                count += 1
        _measure(distances, count, k, bands[row])
        size, kth = bands[row, SIZE], distances[k - 1]
        if distances[count - 1] <= kth * (1 + FUZZ + _TREE_SLACK):
            verdicts[slot] = NEEDS_MORE
        elif size > 2 * k - 1 and distances[size - 1] > kth:
            verdicts[slot] = NEEDS_SCAN
        else:
            verdicts[slot] = SETTLED
            _tally(members, size if use_all else k, votes[row])


@kernel(inline=True)
def _draw_seats(state: np.ndarray, members: np.ndarray, size: int, nearer: int, k: int) -> None:
    """The tied rows compete for the seats that the clearly nearer ones leave."""
    seats = k - nearer
    for place in range(k, size):
        if (place - nearer + 1) * uniform(state) < seats:
            # R offsets the seat's number once too often, so the last ones have no effect.
            seat = nearer + int(uniform(state) * seats)
            if seat < seats:
                members[nearer + seat] = members[place]


@kernel
def elect(
    state: np.ndarray,
    start: int,
    end: int,
    k: int,
    least_votes: int,
    contested: np.ndarray,
    members: np.ndarray,
    votes: np.ndarray,
    bands: np.ndarray,
    choice: np.ndarray,
    best: np.ndarray,
) -> None:
    """Choose the classes of the rows from `start` to `end`, taking R's draws in R's order.

    `members` has the band of each `contested` row among them, in which seats are drawn first.
    """
    slot = 0
    for row in range(start, end):
        if contested[row]:
            _draw_seats(state, members[slot], bands[row, SIZE], bands[row, CLEAR], k)
            _tally(members[slot], k, votes[row])
            slot += 1
        extra = -k
        for count in votes[row]:
            extra += count
        leading, winner, tied = (least_votes - 1 + extra if least_votes > 0 else 0), -1, 1
        for code in range(votes.shape[1]):
            count = votes[row, code]
            if count > leading:
                leading, winner, tied = count, code, 1
            elif count == leading and count >= least_votes:
                tied += 1
                if tied * uniform(state) < 1:
                    winner = code
        choice[row], best[row] = winner, leading / (k + extra)
