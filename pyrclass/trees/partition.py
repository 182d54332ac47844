"""The leaves of a tree as areas over its two predictors."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from pyrclass.core.errors import ArgumentError, listing
from pyrclass.core.frame import ModelFrame
from pyrclass.core.new_frame import new_frame
from pyrclass.core.plotting import axes, plain, scatter_classes, tint
from pyrclass.trees.labels import node_colours
from pyrclass.trees.outline import Among, Condition, Interval, Linear, Outline
from pyrclass.trees.wording import number_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from pyrclass.trees.fit import SingleTreeFit

# A leaf gets its value written in it if it is at least this share of the plot, both ways.
_SMALLEST_LABELLED = 0.08


def _tested(condition: Condition) -> tuple[int, ...]:
    return condition.variables if isinstance(condition, Linear) else (condition.variable,)


def _choose_axes(outline: Outline, x: str | None, y: str | None) -> list[int]:
    """The positions of the predictors to show: two, or one if there is no other."""
    design = outline.design
    numeric = [j for j, variable in enumerate(design.variables) if variable.kind == "numeric"]
    used = list(dict.fromkeys(j for test in outline.conditions if test for j in _tested(test)))
    names = [design.names[j] for j in numeric]
    named = [name for name in (x, y) if name is not None]
    if not all(isinstance(name, str) and name in names for name in named) or (named and x == y):
        raise ArgumentError(f"x and y must be two of the numeric predictors {listing(names)}.")
    given = {name: design.names.index(name) for name in named}
    spare = (j for j in dict.fromkeys(used + numeric) if j in numeric and j not in given.values())
    chosen = [given[name] if name else next(spare, -1) for name in (x, y)]
    chosen = [position for position in chosen if position >= 0]
    if not chosen or not set(used) <= set(chosen):
        raise ArgumentError(
            "A partition needs a tree on one or two numeric predictors, and this one uses "
            f"{listing(design.names[j] for j in used) or 'none'}. Use plot_regions, which holds "
            "the others fixed."
        )
    return chosen


def _clipped(polygon: np.ndarray, normal: np.ndarray, limit: float) -> np.ndarray:
    """The part of a convex polygon where `normal @ point <= limit`."""
    excess, corners = polygon @ normal - limit, []
    for here in range(len(polygon)):
        before = here - 1
        if (excess[before] > 0) != (excess[here] > 0):
            part = excess[before] / (excess[before] - excess[here])
            corners.append(polygon[before] + part * (polygon[here] - polygon[before]))
        if excess[here] <= 0:
            corners.append(polygon[here])
    return np.reshape(corners, (-1, 2))


def _area(path: list[Condition], shown: list[int], polygon: np.ndarray) -> np.ndarray:
    for test in path:
        if isinstance(test, Among):
            return polygon[:0]
        normal = np.zeros(2)
        if isinstance(test, Interval):
            normal[shown.index(test.variable)], low, high = 1, test.low, test.high
        else:
            normal[[shown.index(variable) for variable in test.variables]] = test.coefficients
            low, high = (test.cut, np.inf) if test.above else (-np.inf, test.cut)
        polygon = _clipped(_clipped(polygon, normal, high), -normal, -low)
    return polygon


def _limits(values: np.ndarray) -> tuple[float, float]:
    known = values[np.isfinite(values)] if np.isfinite(values).any() else np.zeros(1)
    margin = 0.04 * (np.ptp(known) or 1.0)
    return known.min() - margin, known.max() + margin


def _draw_leaves(ax: Axes, outline: Outline, shown: list[int]) -> None:
    (left, right), (bottom, top) = ax.get_xlim(), ax.get_ylim()
    whole = np.array([(left, bottom), (right, bottom), (right, top), (left, top)])
    colours = node_colours(outline)
    for leaf in outline.leaves:
        area = _area(outline.path(leaf), shown, whole)
        if not len(area):
            continue
        ax.fill(*area.T, facecolor=tint(colours[leaf], 0.6), edgecolor="0.2", lw=0.8, zorder=0)
        large = (np.ptp(area, axis=0) > _SMALLEST_LABELLED * np.ptp(whole, axis=0)).all()
        if large and outline.shares is None:
            text = number_text(outline.values[leaf], 3)
            backing = {"facecolor": "white", "edgecolor": "none", "alpha": 0.8, "pad": 1.5}
            ax.text(*area.mean(axis=0), text, ha="center", va="center", bbox=backing)


def draw_partition(
    fit: SingleTreeFit[Any], x: str | None, y: str | None, data: Any, ax: Axes | None
) -> Axes:
    """With one predictor, the response takes the other axis."""
    outline, design = fit.outline(), fit.design
    shown = _choose_axes(outline, x, y)
    rows: ModelFrame = (
        fit._training("A partition without data")
        if data is None
        else new_frame(design, data, unseen="missing", response=True)
    )
    assert rows.y is not None and design.response is not None
    response = np.atleast_2d(rows.y)[-1]
    across, up = [*map(rows.values, shown), response][:2]
    names = [*(design.names[position] for position in shown), design.response.name]
    ax = axes(ax)
    ax.set(xlim=_limits(across), ylim=_limits(up), xlabel=plain(names[0]), ylabel=plain(names[1]))
    _draw_leaves(ax, outline, shown)
    if design.levels:
        scatter_classes(ax, across, up, rows.codes, design.levels)
        if len(shown) == 1:
            ax.set_yticks(range(1, len(design.levels) + 1), map(plain, design.levels))
    else:
        ax.scatter(across, up, s=18, c=response, cmap="Blues", edgecolors="0.3", linewidths=0.4)
    return ax
