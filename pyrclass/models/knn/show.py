"""The printout and the plot of a nearest-neighbour classifier."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from pyrclass.core.design import Design
from pyrclass.core.plotting import axes, plain, scatter_classes
from pyrclass.core.r_print import named_texts
from pyrclass.models.knn.record import KnnRecord, coordinate_names

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SCALINGS = {"none": "unscaled", "sd": "standardised", "range": "scaled by their ranges"}


def fit_text(record: KnnRecord, design: Design, call: str) -> str:
    rule, width = record.rule, record.points.shape[1]
    sizes = np.bincount(record.codes, minlength=len(design.levels))
    counts = named_texts(design.levels, [str(size) for size in sizes])
    return (
        f"{rule.k}-nearest neighbour model\n\nCall:\n{call}\n\n"
        f"Distance: {rule.distance.capitalize()}, on {width} column{'s' * (width > 1)}, "
        f"{_SCALINGS[rule.scaling]}\n\nTraining rows:\n{counts}"
    )


def plot_points(record: KnnRecord, design: Design, ax: Axes | None) -> Axes:
    """The training rows on the first two coordinates, or by class on the only one."""
    ax, names = axes(ax), [plain(name) for name in coordinate_names(design, record.rule)[:2]]
    values = (record.points[:, :2] * record.spreads[:2] + record.centres[:2]).T
    heights = values[1] if len(names) > 1 else record.codes
    scatter_classes(ax, values[0], heights, record.codes, design.levels)
    ax.set_xlabel(names[0])
    if len(names) > 1:
        ax.set_ylabel(names[1])
    else:
        ax.set_yticks(range(len(design.levels)), [plain(level) for level in design.levels])
    return ax
