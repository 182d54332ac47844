"""SMOTE on a frame of any column types, through imbalanced-learn."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from pyrclass.core.arguments import INT_MAX, optional_module
from pyrclass.core.columns import Column
from pyrclass.core.errors import DataError
from pyrclass.core.rng import Rng
from pyrclass.core.table import Table
from pyrclass.evaluate.inputs import Classes


def with_synthetic_rows(
    table: Table,
    names: list[str],
    nominal: Collection[str],
    classes: Classes,
    lacking: np.ndarray,
    k: int,
    rng: Rng,
) -> tuple[pd.DataFrame, np.ndarray]:
    """The table with `lacking` new rows of each class, and each row's class.

    The columns `names` are made anew. Numbers among them are interpolated, unless they are
    `nominal`. The other columns are those of the first row of the class.
    """
    if not lacking.any():
        return table.frame.reset_index(drop=True), classes.codes
    columns = [table.column(name) for name in names]
    voted = np.array(
        [n in nominal or not _is_number(c) for n, c in zip(names, columns, strict=True)]
    )
    values = np.column_stack([column.values for column in columns])
    donors = np.flatnonzero(np.isfinite(values).all(axis=1))
    k = min(k, _fewest_donors(classes.take(donors), lacking) - 1)
    made, codes = _synthesise(values[donors], voted, classes.codes[donors], lacking, k, rng)
    known, first_rows = np.unique(classes.codes, return_index=True)
    added = table.frame.take(first_rows[np.searchsorted(known, codes)]).reset_index(drop=True)
    for name, column, is_voted, new in zip(names, columns, voted, made.T, strict=True):
        added.isetitem(table.position(name), _typed(table.series(name), column, is_voted, new))
    return pd.concat([table.frame, added], ignore_index=True), np.append(classes.codes, codes)


def _is_number(column: Column) -> bool:
    return column.kind == "numeric" and column.unit in ("", "integer")


def _fewest_donors(donors: Classes, lacking: np.ndarray) -> int:
    counts, short = donors.counts, np.flatnonzero(lacking)
    rarest = short[counts[short].argmin()]
    if counts[rarest] < 2 or np.count_nonzero(counts) < 2:
        rarest = rarest if counts[rarest] < 2 else counts.argmin()
        raise DataError(
            f"SMOTE needs two complete rows of the class {donors.labels[rarest]!r}, but there "
            f"{'is 1' if counts[rarest] else 'are none'}. Impute first, or oversample instead."
        )
    return int(counts[rarest])


def _synthesise(
    values: np.ndarray, voted: np.ndarray, codes: np.ndarray, lacking: np.ndarray, k: int, rng: Rng
) -> tuple[np.ndarray, np.ndarray]:
    methods = optional_module("imblearn.over_sampling", "imbalance", "SMOTE")
    sizes = np.bincount(codes)
    settings = {
        "sampling_strategy": {code: sizes[code] + lacking[code] for code in lacking.nonzero()[0]},
        "k_neighbors": k,
        "random_state": int(rng.uniforms(1)[0] * INT_MAX),
    }
    if voted.any() and not voted.all():
        sampler = methods.SMOTENC(np.flatnonzero(voted).tolist(), **settings)
    else:
        sampler = (methods.SMOTEN if voted.all() else methods.SMOTE)(**settings)
    # Dividing by a power of two is exact, and keeps the squares from overflowing or vanishing.
    small = np.ldexp(values, -np.frexp(np.abs(values).max(axis=0))[1])
    # Unscaled, the column with the largest unit would choose the neighbours alone.
    centre, spread = np.where(voted, 0, small.mean(axis=0)), small.std(axis=0)
    spread[voted | (spread == 0)] = 1
    scaled = (small - centre) / spread
    grown, grown_codes = sampler.fit_resample(scaled, codes)
    new = np.asarray(grown[len(values) :], np.float64)
    made = [_unscaled(*parts) for parts in zip(new.T, scaled.T, values.T, strict=True)]
    return np.column_stack(made), grown_codes[len(values) :]


def _unscaled(new: np.ndarray, scaled: np.ndarray, values: np.ndarray) -> np.ndarray:
    """New values in the column's own unit, exactly where they equal a known one.

    Undoing the arithmetic would turn a 0 that both parents share into 1e-17, by which a tree can
    tell new rows from real ones.
    """
    known, rows = np.unique(scaled, return_index=True)
    return np.interp(new, known, values[rows])


def _typed(series: pd.Series, column: Column, voted: bool, new: np.ndarray) -> Any:
    """New values in the type of the user's column."""
    if voted:
        known, rows = np.unique(column.values, return_index=True)
        return series.array.take(rows[np.searchsorted(known, new)])
    numbers = pd.Series(new.round().astype(np.int64) if column.unit == "integer" else new)
    return numbers.astype(series.dtype).array
