"""Finding, without a division for each row, the few cuts that R's arithmetic could choose.

For Gini and anova, a cut's improvement is proportional to D^2 W / (W1 W2). W1 and W2 are the
masses of its sides and W their sum, and D is how far the first side's totals lie from its share
of the node's. One pass brackets that value for every cut, with bounds that cover all rounding on
both our part and R's. A cut is dropped only if its upper bound is below a lower bound that enough
other predictors reach. Most cuts go a block at a time. The exact search scores what is left.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from pyrclass.core.buffers import clear
from pyrclass.core.jit import kernel
from pyrclass.models.rpart.criteria import sum_over
from pyrclass.models.rpart.layout import ANOVA, BLOCK, ROUNDING, Rows, Rule
from pyrclass.models.rpart.ranking import rises

# In shorter lists, hardly any block can be ruled out.
_FEW_BLOCKS = 4 * BLOCK


@kernel
def screen(
    values: np.ndarray,
    entries: np.ndarray,
    missing: np.ndarray,
    rows: Rows,
    rule: Rule,
    node: Any,
    counts: np.ndarray,
    groups: np.ndarray,
    bar: float,
    prospect: Any,
) -> float:
    """Narrow `prospect` to the cuts that may reach `bar`, and return the bar, raised by them."""
    whole = groups[1]
    node_mass, mass = _present_totals(missing, rows, rule, node, counts, whole)
    if not mass > 1e-6 * node_mass:
        return bar
    growth = (node["end"] - node["start"] + len(counts) + 64) * ROUNDING
    drift = growth * node_mass
    # Gini's improvement is a difference of impurities, whose own rounding adds to the error.
    margin = 0.0 if rule.criterion == ANOVA else 2 * drift / mass
    prospect["most"], floor = -1.0, bar / mass
    if len(counts) > 2:
        slack = (growth if rule.uneven else len(counts) * ROUNDING) * node_mass * node_mass
        reached = _scan_classes(
            values, entries, rows, rule, groups, mass, slack, margin, floor, prospect
        )
    else:
        mean, slack = whole[len(counts) - 1] / mass, drift * rule.span
        reached = _scan_sums(
            values, entries, rows, rule, mean, mass, slack, margin, floor, prospect
        )
    prospect["most"] *= mass
    return reached * mass if reached > floor else bar


@kernel(inline=True)
def _present_totals(
    missing: np.ndarray, rows: Rows, rule: Rule, node: Any, counts: np.ndarray, whole: np.ndarray
) -> tuple[float, float]:
    """The masses of the node and of its rows that have the predictor, whose totals fill `whole`."""
    node_mass = 0.0
    for code in range(len(counts)):
        whole[code] = counts[code] * rows.split_factors[code] if rule.uneven else counts[code]
        node_mass += whole[code]
    if rule.criterion == ANOVA:
        node_mass, whole[0] = node["wt"], node["extra"]
    mass = node_mass
    for row in missing:
        row_mass = rows.mass[row] if rule.uneven else 1.0
        mass -= row_mass
        if rule.criterion == ANOVA:
            whole[0] -= rows.y[row] * row_mass
        else:
            whole[rows.codes[row]] -= row_mass
    return node_mass, mass


@kernel(inline=True)
def _scan_sums(
    values: np.ndarray,
    entries: np.ndarray,
    rows: Rows,
    rule: Rule,
    mean: float,
    mass: float,
    slack: float,
    margin: float,
    floor: float,
    prospect: Any,
) -> float:
    """For a number, or for two classes as 0 and 1, D is the sum of the centred responses."""
    first, end = prospect["low"], prospect["high"] + 1
    centred, moved = 0.0, 0.0
    for start in range(0, end, BLOCK):
        block = entries[start : min(start + BLOCK, end)]
        if end > _FEW_BLOCKS:
            change, travel, added = _block_sums(block, rows, rule, mean)
            size = (abs(centred) + abs(centred + change) + travel) * 0.5 + slack
            spread = min(moved * (mass - moved), (moved + added) * (mass - moved - added))
            if size * size < floor * spread or not rises(
                values, entries, start, start + len(block)
            ):
                centred, moved = centred + change, moved + added
                continue
        for offset in range(len(block)):
            row, position = block[offset], start + offset
            size, spread = abs(centred) + slack, moved * (mass - moved)
            if (
                size * size >= floor * spread
                and position >= first
                and rises(values, entries, position, position + 1)
            ):
                least = max(abs(centred) - slack, 0.0)
                floor = _admit(prospect, position, least**2, size**2, spread, margin, floor)
            amount = rows.mass[row] if rule.uneven else 1.0
            y = rows.y[row] if rule.criterion == ANOVA else float(rows.codes[row])
            centred, moved = centred + (y - mean) * amount, moved + amount
    return floor


@kernel(inline=True)
def _block_sums(
    block: np.ndarray, rows: Rows, rule: Rule, mean: float
) -> tuple[float, float, float]:
    """How much the block changes D, the length of D's path through it, and its mass."""
    change, travel, added = 0.0, 0.0, 0.0
    if rule.uneven:
        for row in block:
            amount = rows.mass[row]
            step = (rows.y[row] - mean) * amount
            change, travel, added = change + step, travel + abs(step), added + amount
        return change, travel, added
    if rule.criterion != ANOVA:
        # The classes take a quarter of the cache that `y` would.
        ones = float(sum_over(block, rows.codes))
        up, down = ones * (1 - mean), (len(block) - ones) * mean
        return up - down, up + down, float(len(block))
    for row in block:
        step = rows.y[row] - mean
        change, travel = change + step, travel + abs(step)
    return change, travel, float(len(block))


@kernel(inline=True)
def _scan_classes(
    values: np.ndarray,
    entries: np.ndarray,
    rows: Rows,
    rule: Rule,
    groups: np.ndarray,
    mass: float,
    slack: float,
    margin: float,
    floor: float,
    prospect: Any,
) -> float:
    """D^2 comes from running sums of the first side's squares and its products with the node's."""
    seen, whole, first = groups[0], groups[1], prospect["low"]
    clear(seen)
    purity, doubled = 0.0, 2 / mass
    for code in range(len(whole) - 1):
        purity += (whole[code] / mass) * (whole[code] / mass)
    squares, products, moved, end = 0.0, 0.0, 0.0, prospect["high"] + 1
    for start in range(0, end, BLOCK):
        block = entries[start : min(start + BLOCK, end)]
        has_cuts = rises(values, entries, start, start + len(block))
        for offset in range(len(block)):
            row, position = block[offset], start + offset
            if has_cuts:
                size = squares + moved * (moved * purity - products * doubled)
                least, most, spread = size - slack, size + slack, moved * (mass - moved)
                if (
                    most >= floor * spread
                    and position >= first
                    and rises(values, entries, position, position + 1)
                ):
                    floor = _admit(prospect, position, least, most, spread, margin, floor)
            code, amount = rows.codes[row], rows.mass[row] if rule.uneven else 1.0
            before = seen[code]
            seen[code] = before + amount
            squares += amount * (before + before + amount)
            products += amount * whole[code]
            moved += amount
    return floor


@kernel(inline=True)
def _admit(
    prospect: Any,
    position: int,
    least: float,
    most: float,
    spread: float,
    margin: float,
    floor: float,
) -> float:
    """Keep a cut whose D^2 is from `least` to `most`, and return the floor that it sets."""
    if spread > 0:
        inverse = 1 / spread
        least, most = least * inverse - margin, most * inverse
    else:
        least, most = -1.0, math.inf
    if least > prospect["most"] or prospect["most"] < 0:
        prospect["low"] = position
    prospect["high"], prospect["most"] = position, max(prospect["most"], most)
    return max(floor, least)
