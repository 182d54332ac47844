"""Evening out the classes of training rows."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
import pandas as pd

from pyrclass.core.arguments import flag, positive, public, whole
from pyrclass.core.errors import ArgumentError, DataError, listing
from pyrclass.core.rng import Rng, Seed, stream
from pyrclass.core.sampling import sample_positions
from pyrclass.core.table import Table
from pyrclass.evaluate.inputs import Classes, read_classes
from pyrclass.evaluate.strata import rows_by_code
from pyrclass.evaluate.synthesis import with_synthetic_rows


def _checked(classes: Classes, name: str) -> Classes:
    if (classes.codes < 0).any():
        raise DataError(f"{name} is missing in {(classes.codes < 0).sum()} rows. Drop them first.")
    present = classes.categories[classes.counts > 0]
    if len(present) < 2:
        raise DataError(f"{name} needs two classes or more, but has {listing(present) or 'none'}.")
    return classes


def _read(data: Any, response: str) -> tuple[Table, Classes]:
    table = Table(data)
    if not isinstance(response, str):
        raise ArgumentError("response must be the name of the column that holds the classes.")
    return table, _checked(read_classes(response, table.series(response)), repr(response))


def _members(codes: np.ndarray) -> list[np.ndarray]:
    return [rows for rows in rows_by_code(codes, codes.max() + 1) if len(rows)]


def shortfalls(codes: np.ndarray, ratio: float) -> np.ndarray:
    """How many rows each class lacks of `ratio` times the largest. An empty class lacks none."""
    counts = np.bincount(codes)
    return np.where(counts > 0, np.maximum(math.ceil(ratio * counts.max()) - counts, 0), 0)


def fewer_rows(codes: np.ndarray, ratio: float, rng: Rng) -> np.ndarray:
    members = _members(codes)
    most = min(map(len, members)) / ratio
    return np.concatenate(
        [rows[sample_positions(rng, len(rows), int(min(len(rows), most)))] for rows in members]
    )


def more_rows(codes: np.ndarray, ratio: float, rng: Rng) -> np.ndarray:
    lacking, parts = shortfalls(codes, ratio), []
    for rows in _members(codes):
        parts += [rows, rows[sample_positions(rng, len(rows), lacking[codes[rows[0]]], True)]]
    return np.concatenate(parts)


def balancing_weights(counts: np.ndarray) -> np.ndarray:
    """The weight of a row of each class that gives all classes the same total."""
    share = counts.sum() / np.count_nonzero(counts)
    return np.where(counts > 0, share / np.maximum(counts, 1), 0.0)


@public
def undersample(data: Any, response: str, *, ratio: float = 1, seed: Seed = None) -> pd.DataFrame:
    """Rows of each class, drawn until the rarest class is `ratio` times as large as any other.

    Mirrors `caret::downSample(x, y)`. The rows keep their labels and come class by class.
    """
    table, classes = _read(data, response)
    with stream(seed) as rng:
        return table.frame.take(fewer_rows(classes.codes, positive("ratio", ratio, 1), rng))


@public
def oversample(data: Any, response: str, *, ratio: float = 1, seed: Seed = None) -> pd.DataFrame:
    """All rows, with random copies that bring each class to `ratio` times the largest.

    Mirrors `caret::upSample(x, y)`. Copies keep their labels. Never split the result, which would
    put a row on both sides; pass `balance="up"` to `cross_validate` instead.
    """
    table, classes = _read(data, response)
    with stream(seed) as rng:
        return table.frame.take(more_rows(classes.codes, positive("ratio", ratio, 1), rng))


@public
def smote(
    data: Any, response: str, *, ratio: float = 1, k: int = 5, seed: Seed = None
) -> pd.DataFrame:
    """All rows, followed by new ones that bring each class to `ratio` times the largest.

    A new row lies between a complete row and one of its `k` nearest neighbours in its class, by
    imbalanced-learn's SMOTE, SMOTE-NC or SMOTE-N. The result has a new index. Never split it; pass
    `balance="smote"` to `cross_validate` instead.
    """
    table, classes = _read(data, response)
    columns = [name for name in table.names if name != response]
    if not columns:
        raise DataError("smote needs a predictor beside the response.")
    lacking = shortfalls(classes.codes, positive("ratio", ratio, 1))
    with stream(seed) as rng:
        return with_synthetic_rows(table, columns, (), classes, lacking, whole("k", k, 1), rng)[0]


@public
def class_weights(y: Any, *, per_row: bool = False) -> pd.Series:
    """Weights that give each class the same total, and average 1 over the rows.

    They are indexed by class, or with `per_row=True` by row, as a model's `weights=` needs.
    """
    classes = _checked(read_classes("y", y), "y")
    weights = balancing_weights(classes.counts)
    if not flag("per_row", per_row):
        return pd.Series(weights, classes.categories, name="weight")
    index = y.index if isinstance(y, pd.Series) else None
    return pd.Series(weights[classes.codes], index, name="weight")
