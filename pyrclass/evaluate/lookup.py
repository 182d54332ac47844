"""How well one predictor's value, looked up among the other rows, tells the response."""

from __future__ import annotations

import numpy as np
import pandas as pd

from pyrclass.evaluate.tables import ratio

# With fewer rows than this, or than this share, a perfect lookup can be luck.
_FEWEST_ROWS, _LEAST_SHARE = 20, 0.05


def value_groups(values: np.ndarray, y: np.ndarray, measured: bool) -> np.ndarray:
    """A group number for each row. Missing values form a group, and measurements are binned."""
    if not measured:
        return pd.factorize(values, use_na_sentinel=False)[0]
    ordered = np.sort(values[~np.isnan(values)])
    bins = int(np.sqrt(len(ordered)) * (2 if y.dtype.kind == "f" else 1)) + 1
    edges = ordered[len(ordered) * np.arange(1, bins) // bins]
    if y.dtype.kind != "f":
        # A class that has a range to itself must not share a bin at the ends of that range.
        ends = pd.Series(values).groupby(y).agg(["min", "max"]).dropna()
        edges = np.concatenate([edges, ends["min"], np.nextafter(ends["max"], np.inf)])
    places = np.searchsorted(np.unique(edges), values, side="right")
    return np.where(np.isnan(values), 0, places + 1)


def errors_removed(groups: np.ndarray, y: np.ndarray, recorded: np.ndarray) -> tuple[float, float]:
    """The share of a constant guess's errors that the lookup avoids.

    The first is over all rows. The second is over the rows with a recorded value that another row
    shares, which exposes a column that is filled in only once the outcome is known.
    """
    sizes = np.bincount(groups)[groups]
    guess, lookup = (_squared_errors if y.dtype.kind == "f" else _misses)(groups, sizes, y)
    shared = recorded & (sizes > 1)
    enough = np.count_nonzero(guess[shared]) >= max(
        _FEWEST_ROWS, _LEAST_SHARE * np.count_nonzero(guess)
    )
    overall, partial = (
        1 - ratio(lookup[rows].sum(), guess[rows].sum()) for rows in (np.s_[:], shared)
    )
    return max(float(overall), 0.0), max(float(partial), 0.0) if enough else 0.0


def _squared_errors(groups: np.ndarray, sizes: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, ...]:
    scaled = y / np.abs(y).max()
    gaps = scaled - scaled.mean()
    others = (np.bincount(groups, gaps)[groups] - gaps) / np.maximum(sizes - 1, 1)
    return gaps**2, (gaps - others) ** 2


def _misses(groups: np.ndarray, sizes: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, ...]:
    """Whether the commonest class is wrong, and whether that of the group's other rows is."""
    counts = np.bincount(y)
    # A fraction of a vote settles ties in favour of the commoner class.
    bonus = np.argsort(np.argsort(counts, kind="stable")) / len(counts)
    cell_of, cells = pd.factorize(groups * len(counts) + y)
    group, votes = cells // len(counts), np.bincount(cell_of) + bonus[cells % len(counts)]
    first, second = np.zeros((2, groups.max() + 1))
    np.maximum.at(first, group, votes)
    leads = votes == first[group]
    np.maximum.at(second, group[~leads], votes[~leads])
    right = (leads & (votes - 1 > second[group]))[cell_of]
    guess = y != bonus.argmax()
    return guess, np.where(sizes > 1, ~right, guess)
