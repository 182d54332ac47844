"""The printout and the plots of a forest."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pyrclass.core.plotting import axes, class_colours, plain, scatter_classes
from pyrclass.core.r_format import format_number, r_round
from pyrclass.core.r_print import number_matrix
from pyrclass.models.random_forest.fields import OutcomeFields

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_CLASS_CURVES = 12


def _rounded(value: float) -> str:
    return format_number(r_round([value], 2)[0], nan="NaN")


def _rate_lines(label: str, fields: OutcomeFields, levels: Sequence[str]) -> list[str]:
    rates, confusion = fields.err_rate, fields.confusion
    if rates is None or confusion is None:
        return []
    table = number_matrix(levels, [*levels, "class.error"], confusion.to_numpy(float), nan="NaN")
    return [f"{label}: {_rounded(100 * rates.iloc[-1, 0])}%", "Confusion matrix:", table]


def _error_lines(label: str, fields: OutcomeFields, rounded: bool) -> list[str]:
    mse, rsq = fields.mse, fields.rsq
    if mse is None or rsq is None:
        return []
    error = _rounded(mse.iloc[-1]) if rounded else format_number(mse.iloc[-1], nan="NaN")
    return [f"{label:>35}: {error}", f"{'% Var explained':>35}: {_rounded(100 * rsq.iloc[-1])}"]


def results_lines(
    oob: OutcomeFields, test: OutcomeFields | None, levels: Sequence[str], coefs: np.ndarray | None
) -> list[str]:
    lines = _rate_lines(f"{'OOB estimate of  error rate':>35}", oob, levels)
    lines += _error_lines("Mean of squared residuals", oob, False)
    if test is not None:
        lines += _rate_lines(f"{'Test set error rate':>35}", test, levels)
        lines += _error_lines("Test set MSE", test, True)
    if coefs is not None:
        intercept, slope = (format_number(value, nan="NaN") for value in coefs)
        lines += [
            "  Bias correction applied:",
            f"  Intercept:  {intercept} ",
            f"      Slope:  {slope} ",
        ]
    return lines


def plot_errors(oob: OutcomeFields, test: OutcomeFields | None, ax: Axes | None) -> Axes:
    ax, rates = axes(ax), oob.err_rate
    for fields, label, style in ((oob, "OOB", "-"), (test, "Test", "--")):
        if fields is not None and fields.y is not None:
            curve = fields.mse if fields.err_rate is None else fields.err_rate.iloc[:, 0]
            ax.plot(curve, style, color="black", label=label, zorder=3)
    if rates is not None and rates.shape[1] <= _MOST_CLASS_CURVES + 1:
        for place, colour in enumerate(class_colours(rates.shape[1] - 1), 1):
            label = plain(rates.columns[place])
            ax.plot(rates.iloc[:, place], color=colour, linewidth=1, label=label)
    ax.set(xlabel="Trees", ylabel="Mean squared error" if rates is None else "Error rate")
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return ax


def plot_importance(values: pd.Series, n_var: int, ax: Axes | None) -> Axes:
    top = values.sort_values(ascending=False, kind="stable").iloc[:n_var].iloc[::-1]
    ax = axes(ax, (6, 1.5 + 0.22 * len(top)))
    ax.plot(top.to_numpy(), range(len(top)), "o", color=class_colours(1)[0])
    ax.set_yticks(range(len(top)), [plain(name) for name in top.index])
    ax.grid(axis="y", linestyle=":")
    ax.update_datalim([(0, 0)])
    ax.set(xlabel=plain(values.name), ylim=(-0.6, len(top) - 0.4))
    return ax


def plot_partial(curve: pd.Series, ticks: np.ndarray, is_class: bool, ax: Axes | None) -> Axes:
    """`ticks` mark the deciles of the data."""
    ax, colour = axes(ax), class_colours(1)[0]
    if isinstance(curve.index.dtype, pd.CategoricalDtype | pd.BooleanDtype):
        ax.bar(range(len(curve)), curve.to_numpy(), color=colour)
        ax.set_xticks(range(len(curve)), [plain(level) for level in curve.index])
    else:
        ax.plot(curve.index, curve.to_numpy(), color=colour)
        rug = {"transform": ax.get_xaxis_transform(), "color": "black", "markersize": 12}
        ax.plot(ticks, np.zeros(len(ticks)), "|", **rug)
    name = plain(curve.name)
    ylabel = f"Centred log vote share of {name}" if is_class else f"Mean predicted {name}"
    ax.set(xlabel=plain(curve.index.name), ylabel=ylabel)
    return ax


def plot_mds(
    points: np.ndarray, codes: np.ndarray | None, levels: Sequence[str], ax: Axes | None
) -> Axes:
    ax = axes(ax)
    if codes is None:
        ax.scatter(*points.T, s=22, color=class_colours(1)[0])
    else:
        scatter_classes(ax, points[:, 0], points[:, 1], codes, levels)
    ax.set(xlabel="Dim 1", ylabel="Dim 2")
    ax.set_aspect("equal", "datalim")
    return ax
