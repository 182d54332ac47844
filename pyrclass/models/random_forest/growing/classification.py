"""Growing a classification tree."""

from __future__ import annotations

import numpy as np

from pyrclass.core.jit import kernel
from pyrclass.core.rng_kernels import skip_draws
from pyrclass.models.random_forest.growing.class_order import arrange, plain_best, plain_class_gaps
from pyrclass.models.random_forest.growing.columns import Columns
from pyrclass.models.random_forest.growing.contest import ROUNDOFF, contest, rehearse
from pyrclass.models.random_forest.growing.gaps import class_gaps, mean_gaps
from pyrclass.models.random_forest.growing.nodes import (
    add_children,
    divide_rows,
    list_sampled,
    midpoint,
    pick_candidate,
    plant,
    return_candidates,
)
from pyrclass.models.random_forest.growing.subsets import best_subset
from pyrclass.models.random_forest.growing.workspace import (
    CLASS_WEIGHT,
    QUICK_TOTAL,
    ROOT,
    TOTAL,
    Classes,
    Nodes,
    Rules,
    Sample,
    Scan,
)

# Below every score, since a split without gain is accepted.
_NO_SCORE = -1e25
_UNLABELLED = -1.0


@kernel
def weigh_classes(sample: Sample, sums: np.ndarray) -> int:
    """Count and weigh the drawn rows. Gives the number of classes among them."""
    for row in range(len(sample.counts)):
        sample.counts[row], sample.weight[row] = 0, 0.0
    for k in range(sums.shape[1]):
        sums[ROOT, k] = 0.0
    for row in sample.drawn:
        label = np.uint32(sample.y[row])
        sample.counts[row] += 1
        sample.weight[row] += sums[CLASS_WEIGHT, label]
        sums[ROOT, label] += sums[CLASS_WEIGHT, label]
    found = 0
    for k in range(sums.shape[1]):
        found += sums[ROOT, k] > 0
    return found


@kernel(inline=True)
def _survey_two(sample: Sample, scan: Scan, totals: np.ndarray, rows: np.ndarray) -> int:
    first = second = 0.0
    for i in range(len(rows)):
        weight = sample.weight[rows[i]]
        value = weight * sample.y[rows[i]]
        scan.weight[i], scan.value[i] = weight, value
        first += weight - value
        second += value
    totals[0], totals[1] = first, second
    return 2 if first > 0 and second > 0 else 1


@kernel(inline=True)
def _survey_many(sample: Sample, scan: Scan, classes: Classes, rows: np.ndarray) -> int:
    """Number the classes that are present, so that no scan spends time on the others."""
    slots, totals, width = classes.slots, classes.sums[QUICK_TOTAL], 0
    for i in range(len(rows)):
        scan.slot[i], scan.weight[i] = np.uint32(sample.y[rows[i]]), sample.weight[rows[i]]
    for i in range(len(rows)):
        label = scan.slot[i]
        if slots[label] < 0:
            classes.present[width], totals[width], slots[label] = label, 0.0, width
            width += 1
        slot = np.uint32(slots[label])
        scan.slot[i] = slot
        totals[slot] += scan.weight[i]
    for place in range(width):
        slots[classes.present[place]] = -1
    return width


@kernel(inline=True)
def _error_bound(rules: Rules, size: int, weight: float) -> tuple[float, float]:
    """How far a quick score can be from R's, in the form that `rehearse` takes.

    Whole weights have exact sums. Otherwise the squared totals of a side, which both R and the
    quick scan find by subtraction, drift by under 16 roundings of weight^2 for each row.
    """
    drift = 0.0 if rules.whole_weights else 16 * (size + 8) * ROUNDOFF * weight * weight * weight
    return 64 * ROUNDOFF * weight, drift


@kernel(inline=True)
def _sum_and_squares(totals: np.ndarray) -> tuple[float, float]:
    weight = squares = 0.0
    for total in totals:
        weight, squares = weight + total, squares + total * total
    return weight, squares


@kernel(inline=True)
def _quick_gaps(
    scan: Scan, ranks: np.ndarray, rows: np.ndarray, totals: np.ndarray, two: bool, weight: float,
    squares: float,
) -> tuple[int, float]:  # fmt: skip
    """The number of gaps, and what their scores lack. Two classes are scanned as 0 and 1."""
    if two:
        return mean_gaps(scan, ranks, rows, totals[1] / weight, 2 * weight), squares / weight
    return class_gaps(scan, ranks, rows, totals, weight, squares), 0.0


@kernel(inline=True)
def _search(
    columns: Columns, sample: Sample, nodes: Nodes, scan: Scan, classes: Classes, rules: Rules,
    node: int, rows: np.ndarray, totals: np.ndarray, state: np.ndarray,
) -> tuple[int, int, int, float]:  # fmt: skip
    """The predictor or -1, the ranks on both sides of its cut (or its subset), and the gain."""
    weight, squares = _sum_and_squares(totals)
    bound, sums, places = _error_bound(rules, len(rows), weight), classes.sums, columns.places
    best, error, variable, below, above = _NO_SCORE, 0.0, np.int64(-1), 0, 0
    turn, arranged, order = np.int64(0), False, nodes.sorted_by[node]
    while turn < rules.mtry or (variable < 0 and turn < len(nodes.pool) and not rules.exact):
        j = pick_candidate(nodes.pool, nodes.picks, turn, state)
        turn, ranks, levels = turn + 1, columns.ranks[j], columns.levels[j]
        if not levels and not rules.plain:
            gaps, base = _quick_gaps(scan, ranks, rows, totals, sums.shape[1] == 2, weight, squares)
            score, off, gap, draws, sure = rehearse(scan, gaps, weight, base, bound, best, error)
            if sure or not rules.exact:
                skip_draws(state, draws * rules.exact)
                if gap >= 0:
                    best, error, variable = score, off * rules.exact, j
                    below, above = scan.marks[gap + 1], scan.marks[gap]
                continue
        if not arranged:
            arranged = True
            arrange(places, sample, scan, sums, rows, order, node == 0, nodes.spare)
        score, subset, in_order = best, 0, nodes.spare[: len(rows)]
        if levels:
            score, subset = best_subset(sample, scan, classes, in_order, ranks, levels, state)
        if error > 0 and abs(score - best) <= error:
            best, error = plain_best(columns, variable, sample, scan, sums, rows), 0.0
        if not levels:
            gaps = plain_class_gaps(ranks, places[j], sample, scan, sums, rows)
            best, gap = contest(scan.scores[:gaps], best, rules.exact, state)
            if gap >= 0:
                variable, below, above = j, scan.marks[gap], scan.marks[gap + 1]
        elif score > best:
            best, error, variable, below = score, 0.0, j, subset
    return_candidates(nodes.pool, nodes.picks, turn)
    if rules.plain_gains and error > 0:
        arrange(places, sample, scan, sums, rows, order, node == 0, nodes.spare)
        best, arranged = plain_best(columns, variable, sample, scan, sums, rows), True
    weight, squares = _sum_and_squares(sums[TOTAL] if arranged else totals)
    return int(variable), below, above, max(best - squares / weight, 0.0)


@kernel(inline=True)
def _label_leaves(
    columns: Columns, sample: Sample, nodes: Nodes, scan: Scan, sums: np.ndarray, exact: bool,
    count: int, state: np.ndarray,
) -> None:  # fmt: skip
    for node in range(count):
        if nodes.left[node]:
            continue
        if nodes.point[node] == _UNLABELLED:
            rows, order = nodes.rows[nodes.bounds[node, 0] : nodes.bounds[node, 1]], nodes.sorted_by
            arrange(columns.places, sample, scan, sums, rows, order[node], node == 0, nodes.spare)
            nodes.point[node] = max(contest(sums[TOTAL], 0.0, exact, state)[1], 0)
        elif exact:
            # Each class before that of a pure leaf ties with the starting score of 0.
            skip_draws(state, int(nodes.point[node]) + 1)


@kernel
def grow_classification(
    columns: Columns, sample: Sample, nodes: Nodes, scan: Scan, classes: Classes, rules: Rules,
    state: np.ndarray, stop: np.ndarray,
) -> int:  # fmt: skip
    """Grow a tree on a weighed sample, breadth first, and give its number of nodes."""
    plant(nodes, list_sampled(sample.counts, nodes.rows))
    totals, node, count = classes.sums[QUICK_TOTAL], np.int64(0), np.int64(1)
    while node < count:
        rows = nodes.rows[nodes.bounds[node, 0] : nodes.bounds[node, 1]]
        if len(totals) == 2:
            width, mixed = 2, _survey_two(sample, scan, totals, rows) > 1
        else:
            width = _survey_many(sample, scan, classes, rows)
            mixed = width > 1
        nodes.variable[node], nodes.left[node] = -1, 0
        # A cut between two shares that differ only by rounding can leave a child empty.
        nodes.point[node] = _UNLABELLED if mixed or not len(rows) else sample.y[rows[0]]
        wanted = node == 0 or (mixed and len(rows) > rules.nodesize)
        if wanted and count < rules.most_nodes and not stop[0]:
            j, below, above, gain = _search(
                columns, sample, nodes, scan, classes, rules, node, rows, totals[:width], state
            )
            if j >= 0:
                is_subset, values = columns.levels[j] > 0, columns.distinct[columns.starts[j] :]
                size = divide_rows(rows, nodes.spare, columns.ranks[j], below, is_subset)
                add_children(nodes, node, count, size)
                keeps_order = is_subset or rules.whole_weights or not rules.exact
                order = nodes.sorted_by[node] if keeps_order else j
                nodes.sorted_by[count] = nodes.sorted_by[count + 1] = order
                nodes.variable[node], nodes.point[node] = j, below
                if not is_subset:
                    nodes.point[node] = midpoint(values[below], values[above], rules.exact)
                nodes.impurity[j] += gain
                count += 2
        node += 1
    _label_leaves(columns, sample, nodes, scan, classes.sums, rules.exact, count, state)
    return int(count)
