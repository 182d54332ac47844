"""The strata within which caret draws its splits."""

from __future__ import annotations

import itertools

import numpy as np

from pyrclass.core.columns import Column, as_factor
from pyrclass.core.errors import DataError
from pyrclass.core.levels import collation_order


def rows_by_code(codes: np.ndarray, size: int) -> list[np.ndarray]:
    """The rising positions at which each of `size` codes stands."""
    # numpy sorts 16-bit integers by radix.
    order = np.argsort(codes.astype(np.uint16) if size <= 2**16 else codes, kind="stable")
    return np.split(order, np.cumsum(np.bincount(codes, minlength=size))[:-1])


def strata(y: Column, breaks: int, by_label: bool) -> list[np.ndarray]:
    """The rows of each class, or of each interval between `breaks` quantiles of numbers.

    They come in level order, or in the order of their labels. caret relabels a factor that has an
    empty level, which has the second effect too.
    """
    if np.isnan(y.values).any():
        raise DataError(
            f"y is missing in {np.isnan(y.values).sum()} rows. Drop those rows before splitting."
        )
    if y.kind == "numeric":
        codes, labels = _intervals(y.values, breaks)
    else:
        factor = as_factor(y)
        codes, labels = factor.codes(), list(factor.levels)
    groups = rows_by_code(codes, len(labels))
    if by_label or (y.kind != "numeric" and not all(map(len, groups))):
        groups = [groups[position] for position in collation_order(labels)]
    return [rows for rows in groups if len(rows)]


def _intervals(values: np.ndarray, count: int) -> tuple[np.ndarray, list[str]]:
    """R's `cut(x, unique(quantile(x, probs)), include.lowest = TRUE)`."""
    if np.isinf(values).any():
        raise DataError("y has infinite values, so it cannot be cut at its quantiles.")
    breaks = np.unique(_quantiles(np.sort(values), count)) + 0.0
    if len(breaks) == 1:
        return np.zeros(len(values), np.int64), [""]
    codes = np.searchsorted(breaks[1:-1], values)
    for digits in range(3, 13):
        texts = [f"{value:.{digits}g}" for value in breaks]
        if len(set(texts)) == len(texts):
            ends = enumerate(itertools.pairwise(texts))
            return codes, [f"{'(' if i else '['}{low},{high}]" for i, (low, high) in ends]
    return codes, [f"Range_{number}" for number in range(1, len(breaks))]


def _quantiles(ordered: np.ndarray, count: int) -> np.ndarray:
    """R's default quantiles with R's rounding, which decides the side of a value on a break."""
    places = 1 + (len(ordered) - 1) * np.linspace(0, 1, count)
    low, high = ordered[np.floor(places).astype(int) - 1], ordered[np.ceil(places).astype(int) - 1]
    part = places - np.floor(places)
    return np.where(low == high, low, (1 - part) * low + part * high)
