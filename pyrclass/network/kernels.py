"""The passes through a network.

The optimiser's path is chaotic, so every sum here runs in R's order. Speed comes from working on
many such sums at once. `units` has a row for each unit, and a column for each row of the data.
"""

from __future__ import annotations

import math

import numpy as np

from pyrclass.core.jit import kernel

# R's logistic function is exactly 0 or 1 beyond this.
_SATURATION = 15.0
_LEAST_PROBABILITY = 1e-80
_COST_OF_IMPOSSIBLE = 1000.0
# Rows whose units stay in the processor's cache together.
_BLOCK = 256


@kernel(inline=True)
def _add_multiple(total: np.ndarray, values: np.ndarray, factor: float) -> None:
    for i in range(len(total)):
        total[i] += values[i] * factor


@kernel(inline=True)
def _squash(totals: np.ndarray) -> None:
    for i in range(len(totals)):
        if abs(totals[i]) > _SATURATION:
            totals[i] = totals[i] > 0
        else:
            totals[i] = 1.0 / (1.0 + math.exp(-totals[i]))


@kernel
def forward(
    units: np.ndarray,
    starts: np.ndarray,
    sources: np.ndarray,
    wts: np.ndarray,
    first_linear: int,
    begin: int,
    end: int,
) -> None:
    """Compute the hidden units and the outputs of the rows from `begin` to `end`."""
    while begin < end:
        stop = begin + _BLOCK if begin + _BLOCK < end else end
        for unit in range(len(units)):
            if starts[unit] == starts[unit + 1]:
                continue
            totals = units[unit, begin:stop]
            for i in range(len(totals)):
                totals[i] = 0.0
            for link in range(starts[unit], starts[unit + 1]):
                if wts[link] != 0:
                    _add_multiple(totals, units[sources[link], begin:stop], wts[link])
            if unit < first_linear:
                _squash(totals)
        begin = stop


@kernel
def softmax(outputs: np.ndarray, begin: int, end: int) -> None:
    for row in range(begin, end):
        largest, total = outputs[0, row], 0.0
        for k in range(len(outputs)):
            largest = outputs[k, row] if outputs[k, row] > largest else largest
        for k in range(len(outputs)):
            outputs[k, row] = math.exp(outputs[k, row] - largest)
            total += outputs[k, row]
        for k in range(len(outputs)):
            outputs[k, row] /= total


@kernel
def softmax_losses(
    outputs: np.ndarray, y: np.ndarray, out: np.ndarray, begin: int, end: int
) -> None:
    for row in range(begin, end):
        share = outputs[int(y[row]), row]
        out[row] = -math.log(share) if share > 0 else _COST_OF_IMPOSSIBLE


@kernel
def entropy_losses(
    outputs: np.ndarray, y: np.ndarray, out: np.ndarray, begin: int, end: int
) -> None:
    for row in range(begin, end):
        # One formula for both 0 and 1 avoids a branch that the processor could not predict.
        share, target = outputs[0, row], y[row]
        if target * (1 - target) == 0:
            out[row] = -math.log(abs(1 - target - share) + _LEAST_PROBABILITY)
        else:
            success = target * math.log((share + _LEAST_PROBABILITY) / target)
            failure = (1 - target) * math.log((1 - share + _LEAST_PROBABILITY) / (1 - target))
            out[row] = -success - failure


@kernel
def dot(first: np.ndarray, second: np.ndarray) -> float:
    """The inner product, summed from left to right."""
    total = 0.0
    for i in range(len(first)):
        total += first[i] * second[i]
    return total


@kernel
def add_slopes(
    units: np.ndarray,
    errors: np.ndarray,
    quads: np.ndarray,
    slopes: np.ndarray,
    begin: int,
    end: int,
) -> None:
    """Add each row's error times source to the slopes, for the rows from `begin` to `end`.

    A row of `quads` names a row of `errors`, four sources and their four slopes. One sum has to
    wait for each of its additions, so four of them run side by side.
    """
    for group in range(len(quads)):
        quad = quads[group]
        error = errors[quad[0], begin:end]
        xa, xb = units[quad[1], begin:end], units[quad[2], begin:end]
        xc, xd = units[quad[3], begin:end], units[quad[4], begin:end]
        a, b, c, d = slopes[quad[5]], slopes[quad[6]], slopes[quad[7]], slopes[quad[8]]
        for i in range(len(error)):
            a += error[i] * xa[i]
            b += error[i] * xb[i]
            c += error[i] * xc[i]
            d += error[i] * xd[i]
        slopes[quad[5]], slopes[quad[6]], slopes[quad[7]], slopes[quad[8]] = a, b, c, d
