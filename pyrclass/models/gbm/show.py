"""The printout and the plots of a boosted model."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pyrclass.core.design import Design
from pyrclass.core.plotting import axes, class_colours, plain
from pyrclass.models.gbm import perf
from pyrclass.models.gbm.record import GbmRecord

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_LOSS_NAMES = {
    "gaussian": "Squared error loss",
    "bernoulli": "Bernoulli deviance",
    "adaboost": "AdaBoost exponential bound",
}
_MOST_LINES = 8


def fit_text(record: GbmRecord, design: Design, call: str) -> str:
    lines = [
        call,
        f"A gradient boosted model with {record.distribution} loss function.",
        f"{len(record.trees)} iterations were performed.",
    ]
    if record.cv_error is not None:
        lines.append(f"The best cross-validation iteration was {perf.lowest(record.cv_error)}.")
    if record.has_test_rows:
        lines.append(f"The best test-set iteration was {perf.lowest(record.valid_error)}.")
    count = len(design.variables)
    used = (perf.influence(record.trees, count, perf.default_count(record)) > 0).sum()
    lines.append(f"There were {count} predictors of which {used} had non-zero influence.")
    return "\n".join(lines)


def tree_table(record: GbmRecord, tree: int) -> pd.DataFrame:
    trees = record.trees
    nodes = slice(*trees.starts[tree : tree + 2])
    is_split = trees.variable[nodes] >= 0
    return pd.DataFrame(
        {
            "SplitVar": trees.variable[nodes],
            "SplitCodePred": np.where(is_split, trees.cut[nodes], trees.prediction[nodes]),
            "LeftNode": np.where(is_split, np.arange(len(is_split)) + 1, -1),
            "RightNode": trees.right[nodes],
            "MissingNode": trees.missing[nodes],
            "ErrorReduction": trees.error_reduction[nodes],
            "Weight": trees.weight[nodes],
            "Prediction": trees.prediction[nodes],
        }
    )


def plot_errors(record: GbmRecord, method: str, ax: Axes | None) -> Axes:
    ax, best = axes(ax), perf.best_count(record, method)
    iterations = np.arange(1, len(record.trees) + 1)
    curves = {
        "Training": record.train_error,
        "Test": record.valid_error if record.has_test_rows else None,
        "Cross-validation": record.cv_error,
    }
    for (label, errors), colour in zip(curves.items(), class_colours(3), strict=True):
        if errors is not None:
            ax.plot(iterations, errors, color=colour, label=label)
    ax.axvline(best, color="0.3", linestyle="--", label=f"Best by {method}: {best:,}")
    ax.set(xlabel="Iteration", ylabel=_LOSS_NAMES[record.distribution])
    ax.legend(frameon=False)
    return ax


def plot_influence(shares: pd.Series, ax: Axes | None) -> Axes:
    ax = axes(ax, (6.4, max(3, 1 + 0.25 * len(shares))))
    ax.barh(range(len(shares)), shares.fillna(0), color=class_colours(1)[0])
    ax.set_yticks(range(len(shares)), [plain(name) for name in shares.index])
    ax.set(xlabel="Relative influence", ylim=(len(shares) - 0.4, -0.6))
    return ax


def effect_label(record: GbmRecord, design: Design, type: str) -> str:
    assert design.response is not None
    if not design.levels:
        return plain(design.response.name)
    link = "Half the log odds" if record.distribution == "adaboost" else "Log odds"
    outcome = f"{design.response.name} = {design.levels[1]}"
    return plain(f"{link if type == 'link' else 'Probability'} of {outcome}")


def _is_discrete(values: pd.Series) -> bool:
    return isinstance(values.dtype, pd.CategoricalDtype | pd.BooleanDtype)


def _places(values: pd.Series, axis: Any) -> Any:
    """Where the distinct `values` stand on `axis`, which gets their name and any labels."""
    axis.set_label_text(plain(values.name))
    if not _is_discrete(values):
        return values.to_numpy()
    axis.set_ticks(range(len(values)), [plain(level) for level in values])
    return np.arange(len(values))


def plot_dependence(
    values: list[pd.Series], effect: np.ndarray, label: str, ax: Axes | None
) -> Axes:
    """A curve or dots, one set for each level of a second predictor, or else a colour map."""
    ax, table = axes(ax), effect.reshape(-1, len(values[0]))
    if len(values) == 1:
        _draw_effects(ax, values[0], table, label)
        return ax
    first, second = values
    if _is_discrete(first) and not _is_discrete(second):
        first, second, table = second, first, table.T
    if _is_discrete(second) and len(second) <= _MOST_LINES:
        _draw_effects(ax, first, table, label)
        ax.legend(ax.lines[-len(second) :], map(plain, second), title=plain(second.name))
    else:
        mesh = ax.pcolormesh(_places(first, ax.xaxis), _places(second, ax.yaxis), table)
        ax.figure.colorbar(mesh, ax=ax, label=label)
    return ax


def _draw_effects(ax: Axes, values: pd.Series, table: np.ndarray, label: str) -> None:
    places, style = _places(values, ax.xaxis), "o" if _is_discrete(values) else "-"
    for effects, colour in zip(table, class_colours(len(table)), strict=True):
        ax.plot(places, effects, style, color=colour)
    ax.set_ylabel(label)
