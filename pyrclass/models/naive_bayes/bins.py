"""Discretising numbers, so that they get tables instead of normal densities."""

from __future__ import annotations

import itertools
from collections.abc import Mapping
from typing import Any

import numpy as np

from pyrclass.core.arguments import floats, one_of, whole
from pyrclass.core.columns import level_codes
from pyrclass.core.errors import ArgumentError, DataError, listing
from pyrclass.core.frame import ModelFrame
from pyrclass.core.levels import level_label
from pyrclass.core.r_format import format_number
from pyrclass.models.naive_bayes.record import Layout, level_counts

_MOST_BINS = 10_000


def read_layout(frame: ModelFrame, bins: Any, binning: str) -> Layout:
    binning = one_of("binning", binning, ("width", "frequency"))
    widths = level_counts(frame.design)
    breaks = [np.empty(0)]
    for position, request in sorted(_requests(frame, bins).items()):
        breaks.append(_breaks(frame, position, request, binning))
        widths[position] = len(breaks[-1]) + 1
    return Layout(widths, np.concatenate(breaks))


def _requests(frame: ModelFrame, bins: Any) -> dict[int, Any]:
    if bins is None:
        return {}
    numeric = {v.name: j for j, v in enumerate(frame.design.variables) if v.kind == "numeric"}
    if not isinstance(bins, Mapping):
        return dict.fromkeys(numeric.values(), bins)
    named = {level_label(name): request for name, request in bins.items()}
    if unknown := [name for name in named if name not in numeric]:
        raise ArgumentError(
            f"bins names {listing(unknown)}, but the numeric predictors are {listing(numeric)}."
        )
    return {numeric[name]: request for name, request in named.items()}


def _breaks(frame: ModelFrame, position: int, request: Any, binning: str) -> np.ndarray:
    name = frame.design.names[position]
    if not np.isscalar(request):
        given = floats("bins", request)
        if given.ndim != 1 or (given[1:] <= given[:-1]).any():
            raise ArgumentError(f"The bins of {name!r} need a rising list of inner breaks.")
        return given
    count, values = whole("bins", request, 2, _MOST_BINS), frame.values(position)
    values = values[~np.isnan(values)]
    if not len(values):
        raise DataError(f"{name!r} has no values to put in bins. Drop it from the formula.")
    low, high = values.min(), values.max()
    steps = np.arange(1, count)
    if binning == "width":
        inner = low + steps * ((high - low) / count)
    else:
        inner = np.quantile(values, steps / count)
    return np.unique(inner[inner < high])


def bin_labels(breaks: np.ndarray) -> list[str]:
    """As `cut` labels them: with three digits, or as many as tell the breaks apart."""
    for digits in range(3, 18):
        texts = ["-Inf", *(format_number(value, digits) for value in breaks), "Inf"]
        if len(set(texts)) == len(texts):
            break
    return [f"({low},{high}]" for low, high in itertools.pairwise(texts)]


def table_codes(layout: Layout, frame: ModelFrame) -> dict[int, np.ndarray]:
    """For each predictor with a table, each row's column in it, with -1 for missing."""
    breaks, codes = layout.breaks_by_predictor(frame.design), {}
    for position in layout.tabled:
        values = frame.values(position)
        if position in breaks:
            codes[position] = np.where(np.isnan(values), -1, breaks[position].searchsorted(values))
        else:
            is_logical = frame.design.variables[position].kind == "logical"
            codes[position] = level_codes(values + 1 if is_logical else values)
    return codes
