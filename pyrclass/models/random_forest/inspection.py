"""Looking into a fitted forest: importance, single trees, margins and outliers."""

from __future__ import annotations

import numpy as np
import pandas as pd

from pyrclass.core.design import Design
from pyrclass.models.random_forest.fields import class_index, shares, tree_numbers
from pyrclass.models.random_forest.record import ForestRecord, ForestTrees, classes_of

# R's `mad` estimates a normal standard deviation.
_MAD_SCALE = 1.4826


def permutation_columns(design: Design) -> list[object]:
    return [*class_index(design), "MeanDecreaseAccuracy"] if classes_of(design) else ["%IncMSE"]


def importance_table(record: ForestRecord, design: Design, scale: bool) -> pd.DataFrame:
    columns: list[object] = ["MeanDecreaseGini" if classes_of(design) else "IncNodePurity"]
    values, gains, spread = record.impurity[:, None], record.permutation, record.permutation_sd
    if gains is not None and spread is not None:
        with np.errstate(invalid="ignore"):
            gains = gains / np.where(spread < np.finfo(float).eps, 1, spread) if scale else gains
        values, columns = np.hstack([gains, values]), permutation_columns(design) + columns
    return pd.DataFrame(values, design.names, columns, copy=True)


def tree_table(trees: ForestTrees, design: Design, number: int, labelled: bool) -> pd.DataFrame:
    """`number` counts from 0."""
    nodes = slice(*trees.starts[number : number + 2])
    variable, point, left = trees.variable[nodes], trees.point[nodes], trees.left[nodes].astype(int)
    splits, classification = variable >= 0, bool(classes_of(design))
    prediction = np.where(splits, 0, point + classification)
    if not classification:
        first = (nodes.start - number) // 2
        prediction[splits] = trees.means[first : first + len(variable) // 2]
    table = pd.DataFrame(
        {
            "left daughter": (left + 1) * splits,
            "right daughter": (left + 2) * splits,
            "split var": variable.astype(int) + 1,
            "split point": np.where(splits, point, 0),
            "status": np.where(splits, 1 if classification else -3, -1),
            "prediction": prediction.astype(int) if classification else prediction,
        },
        pd.RangeIndex(1, len(variable) + 1),
    )
    if labelled:
        table["split var"] = pd.Categorical.from_codes(variable, design.names)
        if design.levels:
            table["prediction"] = design.classes(prediction.astype(int) - 1, table.index)
    return table


def split_counts(trees: ForestTrees, design: Design) -> pd.DataFrame:
    """How often each tree splits on each predictor."""
    p, ntree = len(design.variables), len(trees.sizes)
    cells = trees.variable[trees.variable >= 0] * np.int64(ntree)
    cells += np.repeat(np.arange(ntree), trees.sizes // 2)
    counts = np.bincount(cells, minlength=p * ntree).reshape(p, ntree)
    return pd.DataFrame(counts, design.names, tree_numbers(ntree))


def margins(votes: np.ndarray, y: np.ndarray) -> np.ndarray:
    others, rows = shares(votes), np.arange(len(y))
    own = others[rows, y]
    others[rows, y] = -np.inf
    return own - others.max(axis=1)


def outlyingness(proximity: np.ndarray, groups: np.ndarray) -> np.ndarray:
    result = np.empty(len(groups))
    for group in np.unique(groups):
        members = groups == group
        closeness = np.einsum("ij,ij,j->i", proximity, proximity, members.astype(float))[members]
        raw = len(groups) / np.where(closeness == 0, 1, closeness)
        centred = raw - np.median(raw)
        with np.errstate(all="ignore"):
            result[members] = centred / (_MAD_SCALE * np.median(np.abs(centred)))
    return result


def scaled_coordinates(proximity: np.ndarray, k: int) -> np.ndarray:
    """Classical scaling of 1 - proximity. Each axis points towards its farthest row."""
    from scipy.linalg import eigh

    inner = -0.5 * (1 - proximity) ** 2
    inner -= inner.mean(axis=0)
    inner -= inner.mean(axis=1, keepdims=True)
    n = len(inner)
    values, vectors = eigh(inner, subset_by_index=(n - k, n - 1), overwrite_a=True)
    points = (vectors * np.sqrt(np.maximum(values, 0)))[:, ::-1]
    return points * np.sign(points[np.abs(points).argmax(axis=0), np.arange(k)])
