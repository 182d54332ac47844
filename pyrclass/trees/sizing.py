"""Choosing one tree from a pruning sequence, and the plot of its error against its size."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from pyrclass.core.errors import ArgumentError, warn
from pyrclass.core.plotting import axes, class_colours
from pyrclass.core.r_format import format_number

if TYPE_CHECKING:
    from matplotlib.axes import Axes

RULES = ("min", "1se")


def best_position(
    sizes: np.ndarray, errors: np.ndarray, spreads: np.ndarray | None, rule: str
) -> int:
    """The position of the smallest tree whose error is the least ("min") or near it ("1se").

    Near means no more than the least error plus that tree's standard error, from `spreads`.
    """
    if np.isnan(errors).all():
        raise ArgumentError("No tree has a cross-validated error, so none can be chosen.")
    by_size = np.argsort(sizes, kind="stable")
    least = by_size[np.nanargmin(errors[by_size])]
    if rule == "min" or spreads is None or np.isnan(spreads[least]):
        return int(least)
    return int(by_size[np.argmax(errors[by_size] <= errors[least] + spreads[least])])


def position_of_size(sizes: np.ndarray, wanted: int) -> int:
    """The position of the smallest tree with at least `wanted` leaves, or else of the largest.

    It warns unless that tree has exactly `wanted` leaves.
    """
    enough = np.flatnonzero(sizes >= wanted)
    if not len(enough):
        warn(f"{wanted} leaves were asked for, but the whole tree has only {sizes.max()}.")
        return int(sizes.argmax())
    position = int(enough[sizes[enough].argmin()])
    if sizes[position] != wanted:
        below = sizes[sizes < wanted].max(initial=1)
        warn(
            f"The pruning sequence has no tree with {wanted} leaves: it goes from "
            f"{sizes[position]} to {below}. This is the tree with {sizes[position]}."
        )
    return position


def plot_errors(
    ax: Axes | None,
    sizes: np.ndarray,
    errors: np.ndarray,
    spreads: np.ndarray | None,
    penalties: np.ndarray,
    labels: tuple[str, str],
) -> Axes:
    """Error against leaves, with the `penalties` on top. `labels` name the error and the penalty.

    With `spreads`, it adds error bars and marks the trees that the two rules choose.
    """
    from pyrclass.trees.size_ticks import label_sizes

    ax, order = axes(ax), np.argsort(sizes, kind="stable")
    colour = class_colours(1)[0]
    ax.plot(sizes[order], errors[order], "o-", color=colour, markersize=4)
    if spreads is not None:
        ax.vlines(sizes, errors - spreads, errors + spreads, colour, linewidth=1, alpha=0.5)
        _mark_choices(ax, sizes, errors, spreads)
    ax.set(xlabel="size of tree (leaves)", ylabel=labels[0])
    top = ax.secondary_xaxis("top")
    top.set_xlabel(labels[1])
    top.tick_params(labelsize="small")
    label_sizes(ax.xaxis, sizes[order], [str(size) for size in sizes[order]])
    label_sizes(top.xaxis, sizes[order], [format_number(k, 2) for k in penalties[order]])
    return ax


def _mark_choices(ax: Axes, sizes: np.ndarray, errors: np.ndarray, spreads: np.ndarray) -> None:
    least, near = (best_position(sizes, errors, spreads, rule) for rule in RULES)
    ax.axhline(errors[least] + spreads[least], color="grey", linestyle=":", linewidth=1)
    choices = (("minimum", least, "o", 110), ("1 SE rule", near, "s", 190))
    for (name, position, marker, area), colour in zip(choices, class_colours(3)[1:], strict=True):
        style = {"facecolors": "none", "edgecolors": colour, "linewidths": 1.8, "zorder": 3}
        label = f"{name}: size {sizes[position]}"
        ax.scatter(sizes[position], errors[position], area, marker=marker, label=label, **style)
    ax.legend(frameon=False, fontsize="small", markerscale=0.6, handlelength=1, handletextpad=0.4)
