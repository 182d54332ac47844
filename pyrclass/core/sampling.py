"""R's `sample`, draw for draw."""

from __future__ import annotations

import numbers
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from pyrclass.core import sampling_kernels as kernels
from pyrclass.core.arguments import INT_MAX, flag, floats, number, public
from pyrclass.core.errors import ArgumentError
from pyrclass.core.jit import uncompiled_if_small
from pyrclass.core.rng import Rng, Seed, stream

# The sizes at which R changes its method, and so its results.
_LARGEST_POOL = 10_000_000
_MOST_ITEMS_WITHOUT_ALIASES = 200


@public
def sample(
    x: Any,
    size: float | None = None,
    replace: bool = False,
    prob: Any = None,
    *,
    seed: Seed = None,
) -> Any:
    """Draw from the sequence `x`. Mirrors `sample(x, size, replace, prob)`.

    An Index, Series or Categorical gives the same kind of object, a DataFrame gives rows, and
    anything else gives an array. `sample(data.index, 100)` picks the rows that R's
    `sample(nrow(data), 100)` picks. A fractional `size` is truncated, as in R.
    """
    if isinstance(x, numbers.Number):
        raise ArgumentError(
            f"sample needs a sequence, not the number {x!r}, since R counts from 1 and Python "
            "from 0. Use sample(data.index, size) for rows, or range(1, n + 1) for R's numbers."
        )
    labelled = isinstance(x, pd.Index | pd.Series | pd.DataFrame | pd.Categorical)
    if not labelled and (isinstance(x, str) or not isinstance(x, Sequence | np.ndarray)):
        raise ArgumentError(f"sample needs an ordered sequence, not a {type(x).__name__}.")
    count = len(x) if size is None else int(number("size", size, 0, INT_MAX))
    with stream(seed) as rng:
        positions = sample_positions(rng, len(x), count, flag("replace", replace), prob)
    if isinstance(x, range):
        return x.start + x.step * positions
    return x.take(positions) if labelled else _as_array(x)[positions]


def _as_array(x: Any) -> np.ndarray:
    # pandas keeps a mix of numbers and text as it is, where numpy would make it all text.
    return x if isinstance(x, np.ndarray) else pd.Series(x).to_numpy()


def sample_positions(
    rng: Rng, n: int, size: int, replace: bool = False, prob: Any = None
) -> np.ndarray:
    """R's `sample.int(n, size, replace, prob) - 1`."""
    if size > n and (n == 0 or not replace):
        remedy = "" if n == 0 else " Pass replace=True, or a smaller size."
        raise ArgumentError(f"Cannot take a sample of {size} from {n} items.{remedy}")
    out = np.empty(size, np.int64)
    searching = 0 if prob is None else n * (20 if replace else 20 + size)
    with uncompiled_if_small("sample", 10 * size + searching):
        if prob is not None:
            _sample_weighted(rng, _shares(prob, n, 1 if replace else size), replace, out)
        elif replace:
            kernels.draw_with_replacement(rng.state, n, out)
        elif n > _LARGEST_POOL and size <= n / 2:
            out = _sample_by_redrawing(rng, n, size)
        else:
            kernels.draw_from_pool(rng.state, np.arange(n, dtype=np.int64), out)
    return out


def _sample_by_redrawing(rng: Rng, n: int, size: int) -> np.ndarray:
    chosen = np.empty(0, np.int64)
    while len(chosen) < size:
        more = np.empty(size - len(chosen), np.int64)
        kernels.draw_with_replacement(rng.state, n, more)
        chosen = pd.unique(np.concatenate([chosen, more]))
    return chosen


def _shares(prob: Any, n: int, needed: int) -> np.ndarray:
    weights = floats("prob", prob)
    if weights.shape != (n,):
        raise ArgumentError(f"prob needs one weight for each of {n} items, not {weights.size}.")
    if (weights < 0).any():
        raise ArgumentError(f"prob has a negative weight: {weights.min()}.")
    if np.count_nonzero(weights) < max(needed, 1):
        raise ArgumentError(
            f"prob has {np.count_nonzero(weights)} positive weights, too few for this sample."
        )
    return weights / np.cumsum(weights)[-1]


def _sample_weighted(rng: Rng, p: np.ndarray, replace: bool, out: np.ndarray) -> None:
    n = len(p)
    items = np.arange(n, dtype=np.int64)
    if replace and np.count_nonzero(n * p > 0.1) > _MOST_ITEMS_WITHOUT_ALIASES:
        heights = n * p
        short, donors = items[heights < 1], items[heights >= 1][::-1].copy()
        kernels.build_aliases(heights, np.concatenate([short, donors]), len(short), donors, items)
        kernels.draw_by_alias(rng.state, heights, items, out)
        return
    kernels.heapsort_descending(p, items)
    if replace:
        out[:] = items[np.searchsorted(np.cumsum(p)[:-1], rng.uniforms(len(out)))]
    else:
        kernels.draw_weighted_from_pool(rng.state, p, items, out)
