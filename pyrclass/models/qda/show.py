"""The plot of a QDA."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from pyrclass.core.design import Design
from pyrclass.core.model_matrix import column_names
from pyrclass.core.plotting import axes, class_colours, plain
from pyrclass.models.qda.record import QdaRecord

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_COLUMNS = 30


def plot_profiles(record: QdaRecord, design: Design, ax: Axes | None) -> Axes:
    """Each class's mean and standard deviation, in units of the pooled standard deviation."""
    groups, names = record.groups, column_names(design)[:_MOST_COLUMNS]
    variances = (np.linalg.pinv(record.scaling) ** 2).sum(axis=1)[:, : len(names)]
    unit, means = np.sqrt(groups.prior @ variances), groups.means[:, : len(names)]
    means = (means - groups.prior @ means) / unit
    ax, colours = axes(ax), class_colours(len(design.levels))
    for group, level in enumerate(groups.classes):
        rows = np.arange(len(names)) + 0.7 * ((group + 0.5) / len(groups.classes) - 0.5)
        style = {"fmt": "o", "color": colours[level], "label": plain(design.levels[level])}
        ax.errorbar(means[group], rows, xerr=np.sqrt(variances[group]) / unit, **style)
    ax.set_yticks(range(len(names)), map(plain, names))
    ax.set(xlabel="Class mean ± SD, in pooled SDs", ylim=(len(names) - 0.5, -0.5))
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return ax
