"""R's running contest between scores, and a rehearsal of it on scores that are only nearly R's.

A score above the best takes the lead, and one draw whose value does not matter. A score equal to
it takes one draw too, and wins with probability 1/t, where t is 3 for the first tie with a leader.
"""

from __future__ import annotations

import numpy as np

from pyrclass.core.jit import kernel
from pyrclass.core.rng_kernels import skip_draws, uniform
from pyrclass.models.random_forest.growing.workspace import Scan

# The largest relative error of one rounding.
ROUNDOFF = 2.0**-53


@kernel
def contest(scores: np.ndarray, best: float, single: bool, state: np.ndarray) -> tuple[float, int]:
    """The best score and its place, or -1. With `single`, R rounds 1/t to single precision."""
    choice, turns = -1, 1
    for place in range(len(scores)):
        if scores[place] > best:
            best, choice, turns = scores[place], place, 2
            skip_draws(state, 1)
        elif scores[place] == best:
            turns += 1
            chance = np.float64(np.float32(1 / turns)) if single else np.float64(1 / turns)
            if uniform(state) < chance:
                choice = place
    return best, choice


@kernel(inline=True)
def highest(scores: np.ndarray, count: int) -> float:
    best = -np.inf
    for place in range(count):
        best = max(best, scores[place])
    return best


@kernel(inline=True)
def rehearse(
    scan: Scan,
    gaps: int,
    weight: float,
    base: float,
    bound: tuple[float, float],
    best: float,
    error: float,
) -> tuple[float, float, int, int, bool]:
    """The contest over a quick scan, in R's order, against a `best` that may be off by `error`.

    A score is within `bound[0] + bound[1] / (left weight * right weight)` of R's. The result is
    the best score, its error, its gap or -1, the number of draws, and whether all that is sure.
    """
    choice, draws, sure = -1, 0, True
    for gap in range(gaps - 1, -1, -1):
        side = scan.sides[np.uint64(gap)]
        inverse = 1 / (side * (weight - side))
        score = scan.scores[np.uint64(gap)] * inverse + base
        own = bound[0] + bound[1] * inverse
        sure &= abs(score - best) > own + error
        wins = score > best
        draws += wins
        choice = gap if wins else choice
        error = own if wins else error
        best = score if wins else best
    return best, error, choice, draws, sure
