"""The passes through a network.

The optimiser's path is chaotic, so every sum here runs in R's order. Speed comes from working on
many such sums at once. `units` has a row for each unit, and a column for each row of the data.
A `layout` is the first hidden unit, the first output, and the position of the outputs' kind.
"""

from __future__ import annotations

import math

import numpy as np

from pyrclass.core.buffers import clear
from pyrclass.core.jit import kernel
from pyrclass.network.record import OUTPUT_KINDS

Layout = tuple[int, int, int]

_LOGISTIC, _LINEAR, _ENTROPY, _SOFTMAX = range(len(OUTPUT_KINDS))
# R's logistic function is exactly 0 or 1 beyond this.
_SATURATION = 15.0
_LEAST_PROBABILITY = 1e-80
_COST_OF_IMPOSSIBLE = 1000.0
# Rows whose units stay in the processor's cache together.
_BLOCK = 256


@kernel(inline=True)
def add_multiple(total: np.ndarray, values: np.ndarray, factor: float) -> None:
    for i in range(len(total)):
        total[i] += values[i] * factor


@kernel
def dot(first: np.ndarray, second: np.ndarray) -> float:
    """The inner product, summed from left to right."""
    total = 0.0
    for i in range(len(first)):
        total += first[i] * second[i]
    return total


@kernel(inline=True)
def _squash(totals: np.ndarray) -> None:
    for i in range(len(totals)):
        if abs(totals[i]) > _SATURATION:
            totals[i] = totals[i] > 0
        else:
            totals[i] = 1.0 / (1.0 + math.exp(-totals[i]))


@kernel(inline=True)
def _softmax(outputs: np.ndarray, row: int) -> None:
    largest, winner, total = outputs[0, row], 0, 0.0
    for k in range(1, len(outputs)):
        winner = k if outputs[k, row] > largest else winner
        largest = outputs[k, row] if outputs[k, row] > largest else largest
    # The winner needs no exp. It is stepped over, since a branch could not be predicted.
    for other in range(len(outputs) - 1):
        k = other + int(other >= winner)
        outputs[k, row] = math.exp(outputs[k, row] - largest)
    outputs[winner, row] = 1.0 + (largest - largest)
    for k in range(len(outputs)):
        total += outputs[k, row]
    for k in range(len(outputs)):
        outputs[k, row] /= total


@kernel(inline=True)
def _loss(outputs: np.ndarray, row: int, target: float, kind: int) -> float:
    if kind == _SOFTMAX:
        share = outputs[int(target), row]
        return -math.log(share) if share > 0 else _COST_OF_IMPOSSIBLE
    share = outputs[0, row]
    if kind != _ENTROPY:
        return (share - target) * (share - target)
    if target * (1 - target) == 0:
        return -math.log(abs(1 - target - share) + _LEAST_PROBABILITY)
    success = target * math.log((share + _LEAST_PROBABILITY) / target)
    return -success - (1 - target) * math.log((1 - share + _LEAST_PROBABILITY) / (1 - target))


@kernel
def forward(
    units: np.ndarray,
    starts: np.ndarray,
    sources: np.ndarray,
    layout: Layout,
    wts: np.ndarray,
    scoring: np.ndarray,
    ceiling: float,
    begin: int,
    end: int,
) -> float:
    """Compute the hidden units and outputs of the rows from `begin` to `end`, and their loss.

    `scoring` is empty, or has the rows' targets, their weights, and room for their weighted
    losses. Once the loss passes `ceiling`, the remaining rows are left out and it is infinite.
    """
    first_hidden, first_output, kind = layout
    outputs, total = units[first_output:], 0.0
    while begin < end and not total > ceiling:
        stop = begin + _BLOCK if begin + _BLOCK < end else end
        for unit in range(first_hidden, len(units)):
            totals = units[unit, begin:stop]
            clear(totals)
            for link in range(starts[unit], starts[unit + 1]):
                if wts[link] != 0:
                    add_multiple(totals, units[sources[link], begin:stop], wts[link])
            if unit < first_output or kind in (_LOGISTIC, _ENTROPY):
                _squash(totals)
        for row in range(begin, stop if kind == _SOFTMAX else begin):
            _softmax(outputs, row)
        for row in range(begin, stop if len(scoring) else begin):
            scoring[2, row] = scoring[1, row] * _loss(outputs, row, scoring[0, row], kind)
            total += scoring[2, row]
        begin = stop
    return math.inf if begin < end else total


@kernel(inline=True)
def _set_output_errors(
    errors: np.ndarray, outputs: np.ndarray, targets: np.ndarray, k: int, kind: int
) -> None:
    for i in range(len(errors)):
        error = outputs[i] - (1.0 * (targets[i] == k) if kind == _SOFTMAX else targets[i])
        error = 2 * error if kind in (_LOGISTIC, _LINEAR) else error
        errors[i] = error * (outputs[i] * (1 - outputs[i])) if kind == _LOGISTIC else error


@kernel
def backward(
    units: np.ndarray,
    starts: np.ndarray,
    layout: Layout,
    wts: np.ndarray,
    scoring: np.ndarray,
    errors: np.ndarray,
    begin: int,
    end: int,
) -> None:
    """The weighted errors of the hidden units and outputs, for the rows from `begin` to `end`."""
    first_hidden, first_output, kind = layout
    size, targets, weights = (
        first_output - first_hidden,
        scoring[0, begin:end],
        scoring[1, begin:end],
    )
    for k in range(len(errors) - size):
        own = units[first_output + k, begin:end]
        _set_output_errors(errors[size + k, begin:end], own, targets, k, kind)
    # Hidden units come first here, since they need the outputs' errors without their weights.
    for unit in range(len(errors)):
        error, own = errors[unit, begin:end], units[first_hidden + unit, begin:end]
        if unit < size:
            clear(error)
            for k in range(len(errors) - size - 1, -1, -1):
                onward = wts[starts[first_output + k] + 1 + unit]
                add_multiple(error, errors[size + k, begin:end], onward)
        for i in range(len(error)):
            error[i] = weights[i] * (error[i] * (own[i] * (1 - own[i]) if unit < size else 1.0))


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
