"""The printout, summary and plot of a support vector machine."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from pyrclass.core.design import Design
from pyrclass.core.plotting import axes, class_colours, plain
from pyrclass.core.r_format import format_number
from pyrclass.models.svm.decisions import decision_values, voted
from pyrclass.models.svm.record import SvmRecord, Validation, matrix_names

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_GRID = 120


def fit_text(record: SvmRecord, call: str) -> str:
    settings = record.settings
    shown = {
        "cost": (settings.cost, settings.type != "nu-classification"),
        "degree": (settings.degree, settings.kernel == "polynomial"),
        # R shows gamma by the type, whatever the kernel.
        "gamma": (settings.gamma, settings.type in ("nu-classification", "eps-regression")),
        "coef.0": (settings.coef0, settings.kernel in ("polynomial", "sigmoid")),
        "nu": (settings.nu, settings.type.startswith("nu")),
        "epsilon": (settings.epsilon, settings.type == "eps-regression"),
    }
    values = {"SVM-Type": settings.type, "SVM-Kernel": settings.kernel}
    values |= {name: format_number(value) for name, (value, wanted) in shown.items() if wanted}
    lines = "".join(f"{name:>11}:  {value} \n" for name, value in values.items())
    gap = "\n" * (1 + ("epsilon" in values))
    count = len(record.machine.vectors)
    return f"\nCall:\n{call}\n\n\nParameters:\n{lines}{gap}Number of Support Vectors:  {count}\n"


def summary_text(record: SvmRecord, design: Design, call: str) -> str:
    text, machine = fit_text(record, call) + "\n", record.machine
    if record.settings.classifies:
        text += (
            f" ( {_listed(machine.counts)} )\n\n\nNumber of Classes:  {len(machine.labels)} \n\n"
            f"Levels: \n {' '.join(design.levels)}"
        )
    return f"{text}\n\n{'' if record.validation is None else _validation_text(record.validation)}\n"


def _validation_text(validation: Validation) -> str:
    head = f"{len(validation.folds)}-fold cross-validation on training data:\n\n"
    total, folds = format_number(validation.total), _listed(validation.folds)
    if validation.squared_correlation is None:
        return f"{head}Total Accuracy: {total} \nSingle Accuracies:\n {folds} \n\n"
    return (
        f"{head}Total Mean Squared Error: {total} \n"
        f"Squared Correlation Coefficient: {format_number(validation.squared_correlation)} \n"
        f"Mean Squared Errors:\n {folds} \n\n"
    )


def _listed(values: Iterable[float]) -> str:
    return " ".join(map(format_number, values))


def plot_slice(record: SvmRecord, design: Design, middle: np.ndarray, ax: Axes | None) -> Axes:
    """Predictions over the first two columns, the others being at the scaled point `middle`."""
    ax, machine, scaling = axes(ax), record.machine, record.scaling
    names = [plain(name) for name in matrix_names(design)[:2]]
    corners = np.vstack([machine.vectors, middle - 0.5, middle + 0.5])[:, :2]
    low, high = corners.min(axis=0), corners.max(axis=0)
    steps = np.linspace(low - (high - low) / 20, high + (high - low) / 20, _GRID)
    grid = np.stack(np.meshgrid(*steps.T), axis=-1).reshape(-1, len(names))
    values = np.concatenate(
        [
            decision_values(
                record.settings, machine, np.c_[part, np.tile(middle[2:], (len(part), 1))]
            )
            for part in np.split(grid, len(grid) // _GRID)
        ]
    )
    steps, vectors = (
        (part * scaling.spreads[:2] + scaling.centres[:2]).T
        for part in (steps, machine.vectors[:, :2])
    )
    if not design.levels:
        values = values * scaling.y_spread + scaling.y_centre
    if len(names) == 1:
        ax.axhline(0 if design.levels else scaling.y_centre, color="0.7", linewidth=0.8)
        ax.plot(steps[0], values, color="0.2")
        vectors = np.vstack(
            [vectors, np.full_like(vectors, 0 if design.levels else scaling.y_centre)]
        )
        names.append("Decision value" if design.levels else "Prediction")
    else:
        _draw_surface(ax, record, len(design.levels), steps, values)
    _draw_vectors(ax, record, design, vectors)
    ax.set(xlabel=names[0], ylabel=names[1])
    return ax


def _draw_surface(
    ax: Axes, record: SvmRecord, n_levels: int, steps: np.ndarray, values: np.ndarray
) -> None:
    from matplotlib.colors import to_rgba_array

    if n_levels:
        colours = to_rgba_array(class_colours(n_levels), alpha=0.2)[voted(record.machine, values)]
        ax.pcolormesh(*steps, colours.reshape(_GRID, _GRID, 4), rasterized=True)
    else:
        mesh = ax.pcolormesh(*steps, values.reshape(_GRID, _GRID), alpha=0.6, rasterized=True)
        ax.figure.colorbar(mesh, ax=ax, label="Prediction")


def _draw_vectors(ax: Axes, record: SvmRecord, design: Design, vectors: np.ndarray) -> None:
    style = {"marker": "x", "s": 22, "linewidths": 1}
    if not design.levels:
        ax.scatter(*vectors, color="0.2", **style)
        return
    codes = record.machine.labels.repeat(record.machine.counts)
    colours = class_colours(len(design.levels))
    for code in np.unique(codes):
        label = plain(design.levels[code])
        ax.scatter(*vectors[:, codes == code], color=colours[code], label=label, **style)
    ax.legend(title="Support vectors", loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
