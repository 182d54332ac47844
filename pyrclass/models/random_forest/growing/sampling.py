"""The rows of one tree. Every variant takes one draw for each, and never rejects one."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from pyrclass.core.jit import kernel
from pyrclass.core.r_math import plain_sum
from pyrclass.core.rng import Rng
from pyrclass.core.rng_kernels import uniform


class Stratum(NamedTuple):
    rows: np.ndarray
    size: int
    weights: np.ndarray | None


@kernel
def _draw_evenly(state: np.ndarray, pool: np.ndarray, replace: bool, out: np.ndarray) -> None:
    """Without replacement, the last row of `pool` fills each gap."""
    for i in range(len(out)):
        left = len(pool) if replace else len(pool) - i
        place = np.uint64(left * uniform(state))
        out[i] = pool[place]
        if not replace:
            pool[place] = pool[left - 1]


@kernel
def _draw_by_weight(
    state: np.ndarray, rows: np.ndarray, cumulative: np.ndarray, out: np.ndarray
) -> None:
    """With replacement: the first row whose `cumulative` weight exceeds the draw, or the last."""
    for i in range(len(out)):
        target, place, left = uniform(state), 0, len(rows)
        while left > 1:
            half = left >> 1
            place += half * (cumulative[place + half - 1] <= target)
            left -= half
        out[i] = rows[place]


@kernel
def _draw_and_renormalise(
    state: np.ndarray, rows: np.ndarray, weights: np.ndarray, out: np.ndarray, stop: np.ndarray
) -> None:
    """R's weighted sample without replacement, which rescales all weights after each draw."""
    for i in range(len(out)):
        if stop[0]:
            out[i] = rows[0]
            continue
        target, place, reached = uniform(state), 0, weights[0]
        while reached <= target and place < len(rows) - 1:
            place += 1
            reached += weights[place]
        out[i], rest = rows[place], 1 - weights[place]
        weights[place] = 0.0
        for j in range(len(rows)):
            weights[j] /= rest


class Sampler:
    """Draws each stratum in turn. R rescales the weights of strata anew before every tree."""

    def __init__(self, strata: tuple[Stratum, ...], replace: bool, exact: bool) -> None:
        self._replace, self._exact = replace, exact
        self._strata = [
            Stratum(rows.copy(), size, None if weights is None else weights.copy())
            for rows, size, weights in strata
        ]

    def draw(self, rng: Rng, out: np.ndarray, stop: np.ndarray) -> None:
        start = 0
        for rows, size, weights in self._strata:
            part = out[start : start + size]
            start += size
            if weights is None:
                _draw_evenly(rng.state, rows if self._replace else rows.copy(), self._replace, part)
                continue
            if not self._exact:
                weights = weights / weights.sum()
            elif len(self._strata) > 1:
                weights /= plain_sum(weights)
            if self._replace:
                _draw_by_weight(rng.state, rows, weights.cumsum(), part)
            elif self._exact:
                _draw_and_renormalise(rng.state, rows, weights.copy(), part, stop)
            else:
                # The first arrivals in a race of exponential clocks are the same sample.
                with np.errstate(over="ignore", divide="ignore"):
                    arrivals = -np.log(rng.uniforms(len(rows))) / weights
                part[:] = rows[np.argsort(arrivals, kind="stable")[:size]]
