"""Growing a tree depth first, from a stack of tasks that lets the work pause at any point.

A split node gives up its rows one branch at a time. The child takes the end of the node's stretch
and is finished before the next one starts, so it may reach beyond that stretch when rows with a
missing value go down every branch.
"""

from __future__ import annotations

from pyrclass.core.jit import kernel
from pyrclass.models.decision_tree.grouping_kernels import WHOLE
from pyrclass.models.decision_tree.routing import NO_BRANCH, SLACK, Tree, branch_of
from pyrclass.models.decision_tree.search_kernels import choose_candidate, rate_candidates
from pyrclass.models.decision_tree.surrogate_kernels import add_surrogates, add_test
from pyrclass.models.decision_tree.threshold_kernels import (
    count_labels,
    largest_of,
    total_of,
)
from pyrclass.models.decision_tree.workspace import (
    NODES,
    ROUTES,
    TASKS,
    TESTS,
    Lists,
    Rules,
    Sample,
    Search,
)
from pyrclass.trees.ordering import ROW_MASK, divide, select

UNSPLIT = -1
PAUSED, NEEDS_NODES, NEEDS_ROWS = 0, 1, 2


@kernel(inline=True)
def _set_task(
    lists: Lists, place: int, node: int, branch: int, start: int, end: int, depth: int
) -> None:
    task = lists.tasks[place]
    task[0], task[1], task[2], task[3], task[4] = node, branch, start, end, depth


@kernel(inline=True)
def _load_weights(lists: Lists, start: int, end: int) -> None:
    for position in range(start, end):
        lists.weight[lists.entries[0, position] & ROW_MASK] = lists.held[position]


@kernel(inline=True)
def _is_worth_searching(tree: Tree, node: int, rules: Rules, depth: int) -> bool:
    counts = tree.counts[node]
    total = total_of(counts)
    large = total >= max(rules.min_split, 2 * rules.min_leaf) - SLACK
    return large and depth < rules.max_depth and total - counts[largest_of(counts)] >= SLACK


@kernel(inline=True)
def _add_children(
    tree: Tree, node: int, sample: Sample, search: Search, lists: Lists, start: int, end: int
) -> int:
    """Share the node out by the rows that its split places, and return its largest branch."""
    rows, sizes = lists.entries[0, start:end], search.sides[WHOLE, : tree.branches[node]]
    for entry in rows:
        row = entry & ROW_MASK
        branch = branch_of(tree, node, sample.columns, row)
        lists.branch[row] = max(branch, 0)
        lists.weight[row] *= int(branch != NO_BRANCH)
    count_labels(rows, lists.branch, lists.weight, sizes)
    first, known = lists.used[NODES], total_of(sizes)
    tree.first_child[node] = first
    lists.used[NODES] += len(sizes)
    for branch in range(len(sizes)):
        tree.share[first + branch] = sizes[branch] / known
    return largest_of(sizes)


@kernel(inline=True)
def _places_all(sample: Sample, search: Search, j: int) -> bool:
    """Whether candidate `j` has a branch for every row that can come."""
    for route in range(sample.first_route[j] + 1, sample.first_route[j + 1]):
        if search.routes[route] == NO_BRANCH:
            return False
    return sample.complete[j]


@kernel(inline=True)
def _split(
    tree: Tree,
    node: int,
    sample: Sample,
    search: Search,
    rules: Rules,
    lists: Lists,
    start: int,
    end: int,
    depth: int,
) -> bool:
    """Count a node's rows and, unless it is to be a leaf, give it tests and children."""
    counts = tree.counts[node]
    _load_weights(lists, start, end)
    count_labels(lists.entries[0, start:end], sample.classes, lists.weight, counts)
    if not _is_worth_searching(tree, node, rules, depth):
        return False
    rate_candidates(sample, search, rules, lists.entries, start, end, lists.weight, counts)
    j = choose_candidate(sample, search, rules)
    if j < 0:
        return False
    tree.branches[node], tree.first_test[node] = search.branches[j], lists.used[TESTS]
    tree.fallback[node] = NO_BRANCH
    add_test(tree, node, sample, search, j, 1.0, lists.used)
    largest = _add_children(tree, node, sample, search, lists, start, end)
    if not rules.spread:
        tree.fallback[node] = largest
    if rules.surrogates and not _places_all(sample, search, j):
        add_surrogates(tree, node, sample, search, lists, start, end, rules.surrogates)
    return True


@kernel(inline=True)
def _mark_rows(
    tree: Tree, node: int, branch: int, sample: Sample, lists: Lists, start: int, end: int
) -> tuple[int, int]:
    """Mark and count the rows that stay for later branches, and those that go down this one."""
    later = int(branch + 1 < tree.branches[node])
    taken = int(tree.share[tree.first_child[node] + branch] > SLACK)
    staying, going = 0, 0
    for entry in lists.entries[0, start:end]:
        row = entry & ROW_MASK
        # Straight after the split, the branches of the rows that it placed are still known.
        known = branch == 0 and lists.weight[row] > 0
        way = lists.branch[row] if known else branch_of(tree, node, sample.columns, row)
        stays = int(way > branch) | (int(way == NO_BRANCH) & later)
        goes = int(way == branch) | (int(way == NO_BRANCH) & taken)
        lists.branch[row], lists.stays[row], lists.goes[row] = way, stays, goes
        staying, going = staying + stays, going + goes
    return staying, going


@kernel(inline=True)
def _rearrange(lists: Lists, start: int, end: int, staying: int, going: int) -> None:
    """Put the rows that stay first, and after them those that go."""
    for j in range(len(lists.entries)):
        entries = lists.entries[j]
        if staying + going > end - start:
            select(entries[start:end], lists.goes, lists.spare)
            select(entries[start:end], lists.stays, entries[start:])
            for place in range(going):
                entries[start + staying + place] = lists.spare[place]
        elif staying and going:
            divide(entries, start, end, lists.stays, lists.spare)
        elif going < end - start and going:
            select(entries[start:end], lists.goes, entries[start:])


@kernel(inline=True)
def _store_weights(lists: Lists, start: int, middle: int, end: int, share: float) -> None:
    """From `middle` on, the rows that go down every branch keep only their `share`."""
    for position in range(start, end):
        row = lists.entries[0, position] & ROW_MASK
        shared = position >= middle and lists.branch[row] == NO_BRANCH
        lists.held[position] = lists.weight[row] * (share if shared else 1.0)


@kernel(inline=True)
def _has_room(tree: Tree, search: Search, rules: Rules, lists: Lists) -> bool:
    tests, outcomes = 1 + rules.surrogates, len(search.table)
    return (
        lists.used[NODES] + outcomes <= len(tree.branches)
        and lists.used[TESTS] + tests <= len(tree.variable)
        and lists.used[ROUTES] + tests * outcomes <= len(tree.routes)
    )


@kernel
def grow(
    tree: Tree, sample: Sample, search: Search, rules: Rules, lists: Lists, budget: int
) -> int:
    """Do tasks until they are done or their rows exceed `budget`, or until an array is full."""
    while lists.used[TASKS] and budget > 0:
        top = lists.used[TASKS] - 1
        task = lists.tasks[top]
        node, branch, start, end, depth = task[0], task[1], task[2], task[3], task[4]
        budget -= 1 + end - start
        if branch == UNSPLIT:
            if not _has_room(tree, search, rules, lists):
                return NEEDS_NODES
            if _split(tree, node, sample, search, rules, lists, start, end, depth):
                task[1] = 0
            else:
                lists.used[TASKS] -= 1
            continue
        child, middle = tree.first_child[node] + branch, start
        later = branch + 1 < tree.branches[node]
        if later or not rules.whole_rows:
            staying, going = _mark_rows(tree, node, branch, sample, lists, start, end)
            if start + staying + going >= len(lists.held):
                return NEEDS_ROWS
            if not rules.whole_rows:
                _load_weights(lists, start, end)
            _rearrange(lists, start, end, staying, going)
            middle, end = start + staying, start + staying + going
            if not rules.whole_rows:
                _store_weights(lists, start, middle, end, tree.share[child])
        if later:
            _set_task(lists, top, node, branch + 1, start, middle, depth)
            lists.used[TASKS] += 1
        _set_task(lists, lists.used[TASKS] - 1, child, UNSPLIT, middle, end, depth + 1)
    return PAUSED
