"""From the sums of a scan to its `scores`, in R's order, which starts at the bottom.

These are loops of their own, because then the processor does several divisions at once.
"""

from __future__ import annotations

import numpy as np

from pyrclass.core.jit import kernel
from pyrclass.models.random_forest.growing.workspace import (
    MARGIN,
    OTHER,
    OWN,
    SCORE,
    SIDE,
    Scan,
    Switch,
)

# A quick score is within `bound[0] + bound[1] / (left weight * right weight)` of R's.
Bound = tuple[float, float]


@kernel(inline=True)
def score_means(
    scan: Scan, count: int, weight: float, mean: float, scale: float, base: float,
    bound: Bound,
) -> None:  # fmt: skip
    """Quick scores for numbers, or for two classes as 0 and 1, each with its `MARGIN`."""
    gaps, scores = scan.gaps, scan.scores
    for gap in range(count):
        side, place = gaps[SIDE, gap], np.uint64(count - 1 - gap)
        excess, inverse = gaps[OWN, gap] - mean * side, 1 / (side * (weight - side))
        scores[SCORE, place] = scale * excess * excess * inverse + base
        scores[MARGIN, place] = bound[0] + bound[1] * inverse


@kernel(inline=True)
def score_classes(scan: Scan, count: int, weight: float, bound: Bound) -> None:
    """Quick scores for any number of classes, each with its `MARGIN`."""
    gaps, scores = scan.gaps, scan.scores
    for gap in range(count):
        side, place = gaps[SIDE, gap], np.uint64(count - 1 - gap)
        inverse = 1 / (side * (weight - side))
        scores[SCORE, place] = (
            gaps[OWN, gap] * (weight - side) + gaps[OTHER, gap] * side
        ) * inverse
        scores[MARGIN, place] = bound[0] + bound[1] * inverse


@kernel(inline=True)
def score_whole(scan: Scan, count: int, weight: float, ones: float, two: Switch) -> None:
    """With whole weights a quick scan has R's sums. Of `two` classes the second weighs `ones`."""
    gaps, scores = scan.gaps, scan.scores
    for gap in range(count):
        side, own = gaps[SIDE, gap], gaps[OWN, gap]
        if len(two):
            zeros, left_ones = side - own, ones - own
            left_zeros = weight - side - left_ones
            own, other = zeros * zeros + own * own, left_zeros * left_zeros + left_ones * left_ones
        else:
            other = gaps[OTHER, gap]
        scores[SCORE, np.uint64(count - 1 - gap)] = other / (weight - side) + own / side
