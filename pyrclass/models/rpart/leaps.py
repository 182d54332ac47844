"""Passing over the cuts that cannot win by information or for rates, without their logarithms.

Both criteria score a side as the sum of v (log v - log m) over its totals v, where m is its mass.
That is convex in each v and in m. Between two cuts each of them stays between its two values, so
no cut there scores more than the best way of taking each from one end or the other.

`marks` describes the two ends: for each side its totals and mass, and beside each its logarithm.
"""

from __future__ import annotations

import math

import numpy as np

from pyrclass.core.jit import kernel
from pyrclass.models.rpart.criteria import move, score
from pyrclass.models.rpart.layout import ROUNDING, Rows, Rule
from pyrclass.models.rpart.ranking import next_cut

# Bounding fewer rows than this costs more than scoring their cuts.
SHORTEST = 4
_PROBES = 16
# No double has a larger logarithm, of either sign.
_LARGEST_LOG = 745


@kernel
def probe(
    values: np.ndarray,
    entries: np.ndarray,
    start: int,
    rows: Rows,
    rule: Rule,
    groups: np.ndarray,
    marks: np.ndarray,
) -> float:
    """The best score of a few cuts after `start`. Until that is beaten, leaps can be long."""
    _mark(groups, rows.split_factors, marks[0])
    best, moved, stride = -math.inf, start, SHORTEST + (len(entries) - start) // _PROBES
    position = next_cut(values, entries, start + stride, len(entries))
    while position < len(entries):
        move(entries[moved:position], rows, rule, 0.0, groups[0], groups[1])
        moved, candidate = position, score(groups, rows.split_factors, rule.criterion)
        best = candidate if candidate > best else best
        position = next_cut(values, entries, moved + stride, len(entries))
    _restore(marks[0], groups)
    return best


@kernel
def leap(
    entries: np.ndarray,
    position: int,
    rows: Rows,
    rule: Rule,
    groups: np.ndarray,
    marks: np.ndarray,
    bar: float,
) -> int:
    """Move rows from `position` on while every cut falls short of `bar`, and return how far."""
    here, stride = 0, 2 * SHORTEST
    _mark(groups, rows.split_factors, marks[here])
    while stride >= SHORTEST and position + SHORTEST <= len(entries):
        passed = entries[position : position + stride]
        move(passed, rows, rule, 0.0, groups[0], groups[1])
        _mark(groups, rows.split_factors, marks[1 - here])
        start, end, most = _ceiling(marks[here], marks[1 - here], rows.split_factors, len(passed))
        if most < bar:
            position, here, start = position + len(passed), 1 - here, end
        else:
            _restore(marks[here], groups)
        # The ceiling rises at most with the square of the stride.
        room = 0.6 * (bar - start) / (most - start)
        stride = int(len(passed) * math.sqrt(min(room, 16.0))) if room > 0 else 0
    return position


@kernel
def _mark(groups: np.ndarray, factors: np.ndarray, mark: np.ndarray) -> None:
    for side in range(2):
        for slot in range(len(factors) + 1):
            value = groups[side, slot]
            scaled = value * factors[slot] if slot < len(factors) else value
            # A total that cancels may fall just below 0.
            mark[side, slot, 0], mark[side, slot, 1] = (
                value,
                math.log(scaled) if scaled > 0 else 0.0,
            )


@kernel
def _restore(mark: np.ndarray, groups: np.ndarray) -> None:
    for slot in range(groups.shape[1]):
        groups[0, slot], groups[1, slot] = mark[0, slot, 0], mark[1, slot, 0]


@kernel(inline=True)
def _term(totals: np.ndarray, masses: np.ndarray, slot: int, last: int) -> float:
    """One total's part of the score, with the masses of either end."""
    first = totals[0, slot, 0] * (totals[0, slot, 1] - masses[0, last, 1])
    return first + totals[1, slot, 0] * (totals[1, slot, 1] - masses[1, last, 1])


@kernel(inline=True)
def _ceiling(
    one: np.ndarray, other: np.ndarray, factors: np.ndarray, n_rows: int
) -> tuple[float, float, float]:
    """The scores at both ends, and a bound on what R computes at them and between them."""
    last = len(factors)
    start, end, early, late, total = 0.0, 0.0, 0.0, 0.0, 0.0
    for slot in range(last):
        factor = factors[slot]
        before, after = _term(one, one, slot, last), _term(other, other, slot, last)
        start, end = start + factor * before, end + factor * after
        early += factor * max(before, _term(other, one, slot, last))
        late += factor * max(after, _term(one, other, slot, last))
        total += factor * (one[0, slot, 0] + one[1, slot, 0])
    mass, lightest = one[0, last, 0] + one[1, last, 0], min(one[0, last, 0], other[1, last, 0])
    # By rounding, the second side does not lose exactly what the first gains.
    slack = (n_rows + last + 8) * ROUNDING * total * (_LARGEST_LOG + mass / lightest)
    return start, end, max(early, late) + slack if lightest > 0 else math.inf
