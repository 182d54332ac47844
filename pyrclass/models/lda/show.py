"""The printout and the plot of an LDA."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from pyrclass.core.design import Design
from pyrclass.core.model_matrix import column_names
from pyrclass.core.plotting import axes, class_colours, plain, scatter_classes
from pyrclass.core.r_format import r_round
from pyrclass.core.r_print import named_vector, number_matrix
from pyrclass.models.lda.record import LdaRecord

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def trace_shares(record: LdaRecord) -> np.ndarray:
    return record.svd**2 / (record.svd**2).sum()


def discriminants_text(record: LdaRecord, design: Design) -> str:
    table = number_matrix(column_names(design), record.discriminants, record.scaling)
    text = f"Coefficients of linear discriminants:\n{table}"
    if len(record.svd) > 1:
        shares = named_vector(record.discriminants, r_round(trace_shares(record), 4))
        text += f"\n\nProportion of trace:\n{shares}"
    return text


def plot_scores(
    record: LdaRecord, scores: np.ndarray, codes: np.ndarray, levels: Sequence[str], ax: Axes | None
) -> Axes:
    """The rows on the first two discriminants, or a histogram for each class on the only one."""
    ax = axes(ax)
    names = zip(record.discriminants, trace_shares(record), strict=True)
    labels = [f"{name} ({share:.1%} of trace)" for name, share in names]
    if len(scores) > 1:
        scatter_classes(ax, scores[0], scores[1], codes, levels)
        ax.set(xlabel=labels[0], ylabel=labels[1])
        return ax
    edges = np.histogram_bin_edges(scores[0], "sturges" if len(codes) < 1000 else 40).tolist()
    colours = class_colours(len(levels))
    for code in np.unique(codes):
        style = {"color": colours[code], "label": plain(levels[code])}
        ax.hist(scores[0, codes == code], edges, density=True, alpha=0.55, **style)
    ax.set(xlabel="LD1", ylabel="Density")
    ax.legend(frameon=False)
    return ax
