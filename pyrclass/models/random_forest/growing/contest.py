"""R's running contest between scores, and a rehearsal of it on scores that are only nearly R's.

A score above the best takes the lead, and one draw whose value does not matter. A score equal to
it takes one draw too, and wins with probability 1/t, where t is 3 for the first tie with a leader.
"""

from __future__ import annotations

import numpy as np

from pyrclass.core.jit import kernel
from pyrclass.core.rng_kernels import skip_draws, uniform
from pyrclass.models.random_forest.growing.workspace import MARGIN, SCORE

# The largest relative error of one rounding.
ROUNDOFF = 2.0**-53


@kernel(inline=True)
def contest(
    scores: np.ndarray, count: int, best: float, single: bool, state: np.ndarray
) -> tuple[float, int]:
    """The best score and its place, or -1. With `single`, R rounds 1/t to single precision."""
    choice, turns, leads = -1, 1, 0
    for place in range(count):
        score = scores[np.uint64(place)]
        if score == best:
            skip_draws(state, leads)
            turns, leads = 3 if leads else turns + 1, 0
            chance = np.float64(np.float32(1 / turns)) if single else np.float64(1 / turns)
            choice = place if uniform(state) < chance else choice
        wins = score > best
        leads += wins
        choice = place if wins else choice
        best = score if wins else best
    skip_draws(state, leads)
    return best, choice


@kernel(inline=True)
def highest(scores: np.ndarray, count: int) -> float:
    best = -np.inf
    for place in range(count):
        best = scores[place] if scores[place] > best else best
    return best


@kernel(inline=True)
def rehearse(
    scores: np.ndarray, count: int, best: float, error: float
) -> tuple[float, float, int, int, bool]:
    """The contest over quick scores, against a `best` that may be off by `error`.

    The result is the best score, its error, its place or -1, the number of draws, and whether all
    that is sure.
    """
    choice, draws, doubts = -1, 0, 0
    for place in range(count):
        score, margin = scores[SCORE, place], scores[MARGIN, place]
        doubts += not abs(score - best) > margin + error
        wins = score > best
        draws += wins
        choice = place if wins else choice
        error = margin if wins else error
        best = score if wins else best
    return best, error, choice, draws, doubts == 0
