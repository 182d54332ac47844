"""Growing a classification tree.

Switches keep what a forest does not need from being compiled:

| Switch | On if |
|---|---|
| `two` | There are two classes. |
| `uneven` | The weights are not whole, so that their sums depend on their order. |
| `quick` | Scores need only be nearly R's: outside the exact mode, and at first with `uneven`. |
| `wide` | A factor has over ten levels. |
"""

from __future__ import annotations

from typing import Any

import numpy as np

from pyrclass.core.buffers import clear
from pyrclass.core.jit import kernel
from pyrclass.core.rng_kernels import skip_draws
from pyrclass.models.random_forest.growing.class_order import arrange, score_in_order, total_classes
from pyrclass.models.random_forest.growing.columns import Columns
from pyrclass.models.random_forest.growing.contest import ROUNDOFF, contest, highest, rehearse
from pyrclass.models.random_forest.growing.gaps import class_gaps, mean_gaps, ranks_around
from pyrclass.models.random_forest.growing.nodes import (
    add_children,
    divide_rows,
    list_rows,
    midpoint,
    pick_candidate,
    return_candidates,
    start_node,
)
from pyrclass.models.random_forest.growing.scores import score_classes, score_means, score_whole
from pyrclass.models.random_forest.growing.subsets import best_subset
from pyrclass.models.random_forest.growing.workspace import (
    AT_ROOT,
    BY_NODE,
    CLASS_WEIGHT,
    MET,
    ORDERED,
    PRESENT,
    ROOT,
    SCORE,
    SPARE,
    TOTAL,
    UNSORTED,
    Growth,
    Rules,
    Scan,
    Switch,
)

# Below every score, since a split without gain is accepted.
_NO_SCORE = -1e25
_UNLABELLED = -1.0


@kernel(inline=True)
def _weigh(drawn: np.ndarray, sample: np.ndarray, sums: np.ndarray) -> bool:
    """Weigh the drawn rows, and say whether they are of several classes."""
    for i in range(len(sample)):
        sample[i]["weight"] = 0.0
    clear(sums[ROOT])
    first, mixed = sample[drawn[0]]["y"], False
    for i in range(len(drawn)):
        row = sample[drawn[i]]
        label = np.uint32(row["y"])
        row["weight"] += sums[CLASS_WEIGHT, label]
        sums[ROOT, label] += sums[CLASS_WEIGHT, label]
        mixed |= row["y"] != first
    return mixed


@kernel(inline=True)
def _survey_two(sample: np.ndarray, rows: np.ndarray, items: np.ndarray, sums: np.ndarray) -> int:
    """Fill the items and totals of a node, and count its classes."""
    first = second = 0.0
    for i in range(len(rows)):
        row, item = sample[rows[i]], items[i]
        weight, value = row["weight"], row["weight"] * row["y"]
        item["weight"], item["value"], item["slot"] = weight, value, row["y"] > 0
        first, second = first + (weight - value), second + value
    sums[PRESENT, 0], sums[PRESENT, 1] = first, second
    return (first > 0) + (second > 0) * 1


@kernel(inline=True)
def _survey_many(
    sample: np.ndarray, rows: np.ndarray, items: np.ndarray, sums: np.ndarray, lists: np.ndarray
) -> int:
    """Only the classes that are present get a slot, so that no scan spends time on the others."""
    for i in range(len(rows)):
        row = sample[rows[i]]
        items[i]["weight"], items[i]["slot"] = row["weight"], np.uint32(row["y"])
    width, met, labels, totals = 0, lists[MET], lists[SPARE], sums[PRESENT]
    for i in range(len(rows)):
        item, label = items[i], items[i]["slot"]
        if not met[label]:
            met[label], labels[width], totals[width] = width + 1, label, 0.0
            width += 1
        slot = item["slot"] = np.uint32(met[label] - 1)
        totals[slot] += item["weight"]
    for place in range(width):
        met[labels[place]] = 0
    return width


@kernel(inline=True)
def _score_quickly(
    scan: Scan, count: int, totals: np.ndarray, weight: float, squares: float, size: int,
    two: Switch,
) -> None:  # fmt: skip
    # The squared totals of a side, which both R and the quick scan find by subtraction, drift by
    # under 16 roundings of weight^2 for each row.
    bound = 64 * ROUNDOFF * weight, 16 * (size + 8) * ROUNDOFF * weight * weight * weight
    if len(two):
        score_means(scan, count, weight, totals[1] / weight, 2 * weight, squares / weight, bound)
    else:
        score_classes(scan, count, weight, bound)


@kernel(inline=True)
def _sum_and_squares(totals: np.ndarray) -> tuple[float, float]:
    weight = squares = 0.0
    for k in range(len(totals)):
        weight, squares = weight + totals[k], squares + totals[k] * totals[k]
    return weight, squares


@kernel(inline=True)
def _search(
    columns: Columns, growth: Growth, scan: Scan, sums: np.ndarray, rules: Rules, node: Any,
    rows: np.ndarray, width: int, state: np.ndarray, two: Switch, quick: Switch, uneven: Switch,
    wide: Switch,
) -> tuple[int, int, int, float]:  # fmt: skip
    """The predictor or -1, the ranks on both sides of its cut (or its subset), and the gain.

    With uneven weights the best score may be off by an `error`, until a close call settles it.
    """
    ranks, places, pool, order = columns.ranks, columns.places, growth.pool, growth.lists[SPARE]
    totals, scores, exact = sums[PRESENT, :width], scan.scores[SCORE], rules.exact
    ordered = sums[ORDERED, :width] if len(uneven) else totals
    weight, squares = _sum_and_squares(totals)
    best, error, variable, below, above, turn, arranged = _NO_SCORE, 0.0, -1, 0, 0, 0, False
    while turn < rules.mtry or (variable < 0 and turn < len(ranks) and not exact):
        j = pick_candidate(pool, turn, state)
        turn, levels, count, place = turn + 1, columns.levels[j], 0, -1
        if not levels:
            if len(two):
                count = mean_gaps(scan, ranks[j], rows)
            else:
                count = class_gaps(scan, ranks[j], rows, totals, squares)
            if len(quick):
                _score_quickly(scan, count, totals, weight, squares, len(rows), two)
                score, off, place, draws, sure = rehearse(scan.scores, count, best, error)
                if not exact or (sure and not rules.plain):
                    skip_draws(state, draws * exact)
                    if place >= 0:
                        best, error, variable = score, off * exact, j
                        below, above = ranks_around(scan.keys, count, place)
                    continue
        if len(uneven) and not arranged:
            arranged = True
            arrange(places, growth.sample, scan, sums, node, rows, order)
        score, subset = best, 0
        if levels:
            score, subset = best_subset(
                scan, sums, ordered, rows, order, ranks[j], levels, state, two, uneven, wide
            )
        if len(uneven) and error > 0 and abs(score - best) <= error:
            own = score_in_order(ranks[variable], places[variable], scan, sums, width, rows)
            best, error = highest(scores, own), 0.0
        if not levels:
            if len(uneven):
                score_in_order(ranks[j], places[j], scan, sums, width, rows)
            else:
                score_whole(scan, count, weight, sums[PRESENT, 1], two)
            best, place = contest(scores, count, best, True, state)
            if place >= 0:
                variable, (below, above) = j, ranks_around(scan.keys, count, place)
        elif score > best:
            best, error, variable, below = score, 0.0, j, subset
    return_candidates(pool, turn)
    if len(uneven):
        if rules.plain_gains and error > 0:
            arrange(places, growth.sample, scan, sums, node, rows, order)
            own = score_in_order(ranks[variable], places[variable], scan, sums, width, rows)
            best, arranged = highest(scores, own), True
        weight, squares = _sum_and_squares(ordered if arranged else totals)
    gain = best - squares / weight
    return variable, below, above, gain if gain > 0 else 0.0


@kernel(inline=True)
def _place_cuts(nodes: np.ndarray, count: int, values: np.ndarray, exact: bool) -> None:
    """This is a pass of its own, so that the processor can fetch many values at once."""
    for number in range(count):
        node = nodes[number]
        cut = midpoint(values[np.uint64(node["below"])], values[np.uint64(node["above"])], exact)
        node["point"] = cut if node["above"] else node["point"]


@kernel(inline=True)
def _label_leaves(
    places: np.ndarray, growth: Growth, scan: Scan, sums: np.ndarray, exact: bool, count: int,
    state: np.ndarray, uneven: Switch,
) -> None:  # fmt: skip
    sample, nodes, lists, _, _ = growth
    for number in range(count):
        node = nodes[number]
        is_leaf = node["left"] == 0
        if is_leaf & (node["point"] == _UNLABELLED):
            rows = lists[BY_NODE, node["start"] : node["end"]]
            if len(uneven):
                arrange(places, sample, scan, sums, node, rows, lists[SPARE])
            else:
                total_classes(sample, rows, len(rows), sums[TOTAL])
            label = contest(sums[TOTAL], sums.shape[1], 0.0, exact, state)[1]
            node["point"] = label if label > 0 else 0
        else:
            # Each class before that of a pure leaf ties with the starting score of 0.
            skip_draws(state, np.int64(node["point"] + 1 if is_leaf & exact else 0.0))


@kernel
def grow_classification(
    columns: Columns, growth: Growth, scan: Scan, sums: np.ndarray, rules: Rules,
    drawn: np.ndarray, state: np.ndarray, stop: np.ndarray, needs_classes: bool, two: Switch,
    quick: Switch, uneven: Switch, wide: Switch,
) -> tuple[int, int]:  # fmt: skip
    """Grow a tree breadth first, and count its nodes and its sampled rows.

    There are no nodes if it `needs_classes` and the rows that were drawn are all of one.
    """
    sample, nodes, lists, _, impurity = growth
    if not _weigh(drawn, sample, sums) and needs_classes and not stop[0]:
        return 0, 0
    sampled, number, count = list_rows(sample, lists), 0, 1
    start_node(nodes[0], 0, sampled, AT_ROOT)
    clear(impurity)
    while number < count:
        node = nodes[number]
        rows = lists[BY_NODE, node["start"] : node["end"]]
        if len(two):
            width, found = 2, _survey_two(sample, rows, scan.items, sums)
        else:
            width = found = _survey_many(sample, rows, scan.items, sums, lists)
        # A cut between two shares that differ only by rounding can leave a child empty.
        node["point"] = sample[rows[0]]["y"] if found == 1 else _UNLABELLED
        wanted = number == 0 or (found > 1 and len(rows) > rules.nodesize)
        number += 1
        if not wanted or count >= rules.most_nodes or stop[0]:
            continue
        j, below, above, gain = _search(
            columns, growth, scan, sums, rules, node, rows, width, state, two, quick, uneven, wide
        )
        if j < 0:
            continue
        is_subset, start = columns.levels[j] > 0, columns.starts[j]
        node["variable"], node["point"], sorted_by = j, below, UNSORTED
        node["below"], node["above"] = (0, 0) if is_subset else (start + below, start + above)
        if len(uneven) and rules.exact:
            sorted_by = max(node["sorted_by"], UNSORTED) if is_subset else j
        size = divide_rows(rows, lists[SPARE], columns.ranks[j], below, is_subset)
        add_children(nodes, node, count, size, sorted_by)
        impurity[j] += gain
        count += 2
    _place_cuts(nodes, count, columns.distinct, rules.exact)
    _label_leaves(columns.places, growth, scan, sums, rules.exact, count, state, uneven)
    return count, sampled
