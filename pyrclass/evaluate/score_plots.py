"""Plots of resampled scores."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pyrclass.core.arguments import one_of
from pyrclass.core.plotting import axes, class_colours, plain
from pyrclass.evaluate.assessment import Assessment
from pyrclass.evaluate.curves import draw_curve
from pyrclass.evaluate.grids import settings_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def chosen_metric(found: Assessment, metric: str | None) -> str:
    return found.metrics[0] if metric is None else one_of("metric", metric, found.metrics)


def plot_intervals(names: Sequence[Any], centres: Any, reaches: Any, ax: Axes | None) -> Axes:
    """A point with a bar on each line, the first at the top."""
    ax, heights = axes(ax, (6.4, 1.4 + 0.35 * len(names))), -np.arange(len(names))
    ax.errorbar(centres, heights, xerr=reaches, fmt="o", color=class_colours(1)[0], capsize=3)
    ax.set_yticks(heights, [plain(name) for name in names])
    ax.set_ylim(0.4 - len(names), 0.6)
    return ax


def plot_fold_scores(found: Sequence[Assessment], metric: str | None, ax: Axes | None) -> Axes:
    metric = chosen_metric(found[0], metric)
    lines = pd.DataFrame([each.summary().loc[metric] for each in found])
    ax = plot_intervals([each.name for each in found], lines["mean"], lines["std_err"], ax)
    for place, each in enumerate(found):
        scores = each.scores[:, each.metrics.index(metric)]
        # Spreading the folds out shows equal scores without drawing random numbers.
        heights = np.linspace(-0.25, 0.25, len(scores)) - place
        ax.scatter(scores, heights, s=10, color="0.65", zorder=1)
    ax.set_xlabel(f"{metric}: each fold, and the mean with its standard error")
    return ax


def plot_grid(
    grid: Sequence[Mapping[str, Any]],
    found: Sequence[Assessment],
    best: int,
    metric: str | None,
    ax: Axes | None,
) -> Axes:
    """The mean against the setting with the most values, with a line for each of the rest."""
    ax, metric = axes(ax), chosen_metric(found[0], metric)
    means, errors, _ = np.array([each.summary().loc[metric] for each in found]).T
    texts = pd.DataFrame([{name: str(value) for name, value in row.items()} for row in grid])
    across = str(texts.nunique().idxmax())
    rest = [name for name in texts.columns if name != across and texts[name].nunique() > 1]
    x = _positions([row.get(across) for row in grid], ax)
    lines = np.array([settings_text({name: row.get(name) for name in rest}) for row in grid])
    for label in dict.fromkeys(lines):
        rows = np.flatnonzero(lines == label)
        rows = rows[np.argsort(x[rows])]
        draw_curve(ax, x[rows], means[rows], label or None, marker="o")
        low, high = means[rows] - errors[rows], means[rows] + errors[rows]
        ax.vlines(x[rows], low, high, ax.lines[-1].get_color(), alpha=0.4)
    ax.scatter(x[best], means[best], s=170, facecolors="none", edgecolors="black", label="chosen")
    ax.legend(frameon=False)
    ax.set(xlabel=plain(across), ylabel=f"{metric}, with its standard error")
    return ax


def _positions(values: list[Any], ax: Axes) -> np.ndarray:
    """Where each value of a setting stands on the x axis, which is set up to suit them."""
    if pd.api.types.infer_dtype(values, skipna=False) in (
        "integer",
        "floating",
        "mixed-integer-float",
    ):
        x = np.array(values, np.float64)
        if x.min() > 0 and x.max() / x.min() >= 50:
            ax.set_xscale("log")
        return x
    codes, names = pd.factorize(np.array([str(value) for value in values]))
    ax.set_xticks(range(len(names)), [plain(name) for name in names])
    return codes
