"""The best division of an unordered factor's levels."""

from __future__ import annotations

import numpy as np

from pyrclass.core.buffers import clear
from pyrclass.core.jit import kernel
from pyrclass.models.rpart.criteria import score, side_of_first, terms
from pyrclass.models.rpart.layout import POISSON, UNDECIDED, Rows, Rule, Scratch


@kernel
def best_subset(
    codes: np.ndarray,
    entries: np.ndarray,
    rows: Rows,
    rule: Rule,
    mean: float,
    to_beat: float,
    scratch: Scratch,
    sides: np.ndarray,
) -> float:
    """The best score, with each level's side in `sides`. The groups must have been started."""
    groups, table = scratch.groups, scratch.by_level
    width = groups.shape[1]
    present = _tabulate(codes, entries, rows, rule, mean, table, len(sides), scratch.order)
    order = scratch.order[:present]
    exhaustive = width > 3
    if exhaustive:
        # A Gray code visits every subset, and the last declared level never moves.
        steps = (1 << (len(order) - int(order[len(order) - 1] == len(sides) - 1))) - 1
    else:
        steps = len(order)
        _sort_levels(order, table, -1.0 if rule.criterion == POISSON else 1.0)
    best, best_step, side, moved = to_beat, 0, UNDECIDED, 0.0
    for step in range(1, steps + 1):
        place, sign = _gray_move(step) if exhaustive else (step - 1, 1.0)
        totals = table[order[place]]
        for slot in range(width):
            groups[0, slot] += sign * totals[slot]
            groups[1, slot] -= sign * totals[slot]
        moved += sign * totals[width]
        if rule.minbucket <= moved <= len(entries) - rule.minbucket:
            candidate = score(groups, rows.split_factors, rule.criterion)
            if candidate > best:
                best, best_step = candidate, step
                side = side_of_first(groups, rows.split_factors, rule.criterion)
        if scratch.stop[0]:
            break
    clear(sides)
    for place in range(len(order)):
        first = (best_step ^ best_step >> 1) >> place & 1 if exhaustive else int(place < best_step)
        sides[order[place]] = side if first else -side
    return best


@kernel(inline=True)
def _tabulate(
    codes: np.ndarray,
    entries: np.ndarray,
    rows: Rows,
    rule: Rule,
    mean: float,
    table: np.ndarray,
    n_levels: int,
    order: np.ndarray,
) -> int:
    """Fill `Scratch.by_level`, list the levels that are present in `order`, and count them."""
    mass_at, count_at = table.shape[1] - 3, table.shape[1] - 2
    for level in range(n_levels):
        clear(table[level])
    if rule.counted:
        classes = rows.codes
        for row in entries:
            table[codes[row], classes[row]] += 1
    else:
        for row in entries:
            slot, amount, mass = terms(rows, rule, row, mean)
            totals = table[codes[row]]
            totals[slot] += amount
            totals[mass_at] += mass
            totals[count_at] += 1
    present = 0
    for level in range(n_levels):
        if rule.counted:
            table[level, mass_at] = table[level, count_at] = table[level, 0] + table[level, 1]
        if table[level, count_at]:
            order[present] = level
            present += 1
    return present


@kernel(inline=True)
def _gray_move(step: int) -> tuple[int, float]:
    """The place whose level changes its group, and 1 if it joins the first or -1 if it leaves."""
    place = 0
    while not step >> place & 1:
        place += 1
    return place, -1.0 if step >> place & 2 else 1.0


@kernel(inline=True)
def _sort_levels(order: np.ndarray, table: np.ndarray, sign: float) -> None:
    """Shell's sort by `sign` times the first total over the mass, with ties in level order."""
    mass_at, key_at = table.shape[1] - 3, table.shape[1] - 1
    gap = len(order) // 8
    for level in order:
        key = table[level, key_at] = sign * table[level, 0] / table[level, mass_at]
        if key != key:
            # In R's plain insertion sort, no level passes one that has no key.
            gap = 0
    while True:
        stride = gap | 1
        for position in range(stride, len(order)):
            level, place = order[position], position
            while place >= stride:
                other = order[place - stride]
                ours, theirs = table[level, key_at], table[other, key_at]
                if not (theirs > ours or (theirs == ours and other > level)):
                    break
                order[place] = other
                place -= stride
            order[place] = level
        if stride == 1:
            return
        gap //= 3
