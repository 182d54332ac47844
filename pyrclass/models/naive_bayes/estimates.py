"""Fitting without R."""

from __future__ import annotations

import numpy as np

from pyrclass.core.threads import blocks, thread_map
from pyrclass.models.naive_bayes.bins import table_codes
from pyrclass.models.naive_bayes.problem import Problem
from pyrclass.models.naive_bayes.record import NaiveBayesRecord

_BLOCK_VALUES = 1 << 17
# Classes can tie exactly in small data, and then the last bit of R's extended sums decides.
_MOST_EXTENDED_VALUES = 20_000


def fit(problem: Problem) -> NaiveBayesRecord:
    frame, layout = problem.present, problem.layout
    counts = np.bincount(frame.codes)
    means, sds = _moments(frame.columns, layout.normal, frame.codes, counts)
    tables = np.empty((len(counts), layout.widths.sum()))
    without_levels = set(problem.without_levels)
    for position, codes in table_codes(layout, frame).items():
        width = layout.widths[position]
        cells = np.bincount(
            frame.codes * (width + 1) + (codes + 1), None, len(counts) * (width + 1)
        )
        cells = cells.reshape(len(counts), -1)[:, 1:]
        added = 0 if position in without_levels else problem.laplace * width
        with np.errstate(all="ignore"):
            shares = (cells + problem.laplace) / (cells.sum(axis=1, keepdims=True) + added)
        tables[:, layout.tabled[position]] = shares
    return NaiveBayesRecord(
        problem.classes, counts, layout, means, sds, tables, problem.laplace, problem.r_defects
    )


def _moments(
    x: np.ndarray, positions: np.ndarray, codes: np.ndarray, counts: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    means, sds = np.empty((2, len(counts), len(positions)))
    # numpy sorts small integers by radix.
    order = np.argsort(codes.astype(np.min_scalar_type(len(counts))), kind="stable")
    members = np.split(order, np.cumsum(counts)[:-1])
    size = len(codes) * len(positions)
    precision = np.longdouble if size <= _MOST_EXTENDED_VALUES else np.float64

    def summarise(part: slice) -> None:
        columns = rows_at(x, positions[part])
        with np.errstate(all="ignore"):
            complete = not np.isnan(columns.max())
            for group, rows in enumerate(members):
                values = columns.take(rows, axis=1).astype(precision, copy=False)
                means[group, part], sds[group, part] = _mean_and_sd(values, complete)

    thread_map(summarise, blocks(len(positions), max(1, _BLOCK_VALUES // len(codes))), size // 4)
    return means, sds


def rows_at(x: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """The rows of `x` at rising `positions`, as a view if they are neighbours."""
    first, last = positions[0], positions[-1]
    return x[first : last + 1] if last - first + 1 == len(positions) else x[positions]


def _mean_and_sd(values: np.ndarray, complete: bool) -> tuple[np.ndarray, np.ndarray]:
    """Of each row of `values`, which is overwritten."""
    gaps = None if complete else np.isnan(values)
    count = values.shape[1] - (0 if gaps is None else gaps.sum(axis=1))
    # Deviations from one of its own values give a constant column a spread of exactly 0.
    origin = values[:, 0].copy() if gaps is None else np.fmax.reduce(values, axis=1)
    values -= origin[:, None]
    if gaps is not None:
        np.putmask(values, gaps, 0)
    shift = values.sum(axis=1) / count
    mean = (origin + shift).astype(np.float64)
    values -= (shift if values.dtype == np.float64 else mean - origin)[:, None]
    if gaps is not None:
        np.putmask(values, gaps, 0)
    variance = (np.einsum("ij,ij->i", values, values) / (count - 1)).astype(np.float64)
    return mean, np.where(count > 1, np.sqrt(variance), np.nan)
