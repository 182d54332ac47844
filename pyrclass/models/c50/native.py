"""Predicting from a C5.0 record without R, rounding to single precision where C5.0 does."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from pyrclass.core.frame import ModelFrame
from pyrclass.models.c50.record import (
    AMONG,
    AT_MOST,
    EMPTY,
    C50Conditions,
    C50Record,
    C50Rules,
    C50Trees,
)

# A fuzzy threshold sends no smaller part of a row down a branch.
_SMALLEST_PART = 1e-6


class _Verdict(NamedTuple):
    """One classifier's class for each row, and its confidence in every class."""

    classes: np.ndarray
    scores: np.ndarray
    confidence: np.ndarray


def predict(record: C50Record, frame: ModelFrame, trials: int) -> tuple[np.ndarray, np.ndarray]:
    """The classes and probabilities. In boosting, each trial votes with its confidence."""
    first_level = [variable.is_factor for variable in frame.design.variables]
    columns = frame.columns.astype(np.float32)
    columns[first_level] -= 1
    model, width = record.model, len(frame.design.levels)
    verdicts = (
        _by_tree(model, model.roots[trial], columns, record.costs)
        if isinstance(model, C50Trees)
        else _by_rules(model, trial, columns, width)
        for trial in range(trials)
    )
    if trials == 1:
        classes, scores, _ = next(verdicts)
    else:
        votes = np.zeros((len(frame), width), np.float32)
        for verdict in verdicts:
            votes[np.arange(len(frame)), verdict.classes] += verdict.confidence
        default = model.classes[0] if isinstance(model, C50Trees) else model.defaults[0]
        classes, scores = _leader(votes, default), votes.astype(np.float64)
    scores[~scores.any(axis=1)] = 1
    return classes, scores / scores.sum(axis=1, keepdims=True)


def _leader(scores: np.ndarray, default: int) -> np.ndarray:
    """The best class. The default wins its ties, and otherwise the first does."""
    return np.where(scores[:, default] == scores.max(axis=1), default, scores.argmax(axis=1))


def _meets(conditions: C50Conditions, test: int, values: np.ndarray) -> np.ndarray:
    """A missing value meets no condition."""
    if conditions.side[test] == AMONG:
        return np.isin(values, conditions.members[test])
    cut = conditions.cuts[test, 1]
    return values <= cut if conditions.side[test] == AT_MOST else values > cut


def _part(conditions: C50Conditions, test: int, values: np.ndarray) -> np.ndarray:
    """How far each value meets a condition. Across a fuzzy threshold that changes gradually."""
    low, cut, high = conditions.cuts[test]
    if low == high:
        return _meets(conditions, test, values).astype(np.float64)
    with np.errstate(all="ignore"):
        falling = 1 - 0.5 * (values - low).astype(float) / (float(cut - low) + 1e-10)
        fading = 0.5 * (values - high).astype(float) / (float(cut - high) + 1e-10)
    stages = [values <= low, values >= high, values <= cut]
    below = np.select(stages, [1, 0, falling], fading).astype(np.float32).astype(np.float64)
    return np.nan_to_num(below if conditions.side[test] == AT_MOST else 1 - below)


def _leaf_shares(trees: C50Trees, root: int, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each row, the mean class shares and the mean size of the leaves that it reaches."""
    n = columns.shape[1]
    shares, sizes = np.zeros((n, trees.counts.shape[1])), np.zeros(n)

    def settle(node: int, rows: np.ndarray, parts: np.ndarray) -> None:
        node = trees.deciding[node]
        shares[rows] += parts[:, None] * trees.counts[node] / trees.sizes[node]
        sizes[rows] += parts * trees.sizes[node]

    pending = [(root, np.arange(n), np.ones(n, np.float32))]
    while pending:
        node, rows, parts = pending.pop()
        if not trees.children[node]:
            settle(node, rows, parts)
            continue
        values = columns[trees.conditions.variable[trees.children[node][0]], rows]
        unknown = np.isnan(values)
        unplaced = ~unknown
        for child in reversed(trees.children[node]):
            fits = _part(trees.conditions, child, values)
            unplaced &= fits == 0
            passed = parts * fits
            going = (passed >= _SMALLEST_PART) | (fits > 0) & (
                trees.conditions.side[child] == AMONG
            )
            if trees.sizes[child] > EMPTY:
                passed[unknown] = parts[unknown] * trees.sizes[child] / trees.sizes[node]
                going |= unknown
            if going.any():
                pending.append((child, rows[going], passed[going].astype(np.float32)))
        # A level that no branch lists stops here.
        settle(node, rows[unplaced], parts[unplaced])
    return shares, sizes


def _by_tree(trees: C50Trees, root: int, columns: np.ndarray, costs: np.ndarray | None) -> _Verdict:
    shares, sizes = _leaf_shares(trees, root, columns)
    if costs is None:
        classes = _leader(shares, trees.classes[root])
    else:
        expected = (shares[:, None, :] * costs.astype(np.float32)).cumsum(axis=2)[:, :, -1]
        classes = np.where(shares > 0, expected, np.inf).argmin(axis=1)
    # The leaves count for their size, and the root's shares for one more row.
    prior = trees.counts[root] / trees.sizes[root]
    scores = (sizes[:, None] * shares + prior) / (sizes[:, None] + 1)
    return _Verdict(classes, scores, scores[np.arange(len(scores)), classes])


def _by_rules(rules: C50Rules, trial: int, columns: np.ndarray, width: int) -> _Verdict:
    n, conditions, own = columns.shape[1], rules.conditions, np.flatnonzero(rules.trial == trial)
    votes, narrowest, applying = np.zeros((n, width)), np.zeros((n, width)), np.zeros(n)
    # The rule with the least cover comes last, so its vote is the one left in `narrowest`.
    for rule in own[np.lexsort((rules.votes[own], -rules.cover[own]))]:
        rows = np.arange(n)
        for test in rules.parts[rule]:
            rows = rows[_meets(conditions, test, columns[conditions.variable[test], rows])]
        votes[rows, rules.classes[rule]] += rules.votes[rule]
        narrowest[rows, rules.classes[rule]] = rules.votes[rule]
        applying[rows] += 1
    classes, means = _leader(votes, rules.defaults[trial]), votes / np.maximum(applying, 1)[:, None]
    # The winner gets the higher of its mean and its narrowest vote, and the others the lower.
    scores, won = np.minimum(means, narrowest) / 1000, (np.arange(n), classes)
    confidence = np.maximum(means, narrowest)[won] / 1000
    scores[won] = confidence
    return _Verdict(classes, scores, np.where(applying > 0, confidence, 0.5))
