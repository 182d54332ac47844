"""The plots of the Bayes classifier in one and in two dimensions."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from pyrclass.core.plotting import class_colours, plain, tint
from pyrclass.core.r_math import softmax_rows
from pyrclass.theory.bayes_error import draw, line_points, winners
from pyrclass.theory.densities import Densities, is_discrete

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_LEGEND = {"loc": "center left", "bbox_to_anchor": (1, 0.5), "frameon": False}
_CELLS = 300


def plot_line(ax: Axes, densities: Densities, prior: np.ndarray, boundaries: np.ndarray) -> None:
    """Prior times density, the posteriors on a second axis, and the area of the error.

    That area lies under all curves but the highest, so where they overlap their heights add up.
    """
    points = line_points(densities, 2e-3, 400)
    points = points[:: 1 + len(points) // 5000]
    logs = densities.log_joint(points[:, None], prior)
    joint = np.exp(np.where(logs < np.inf, logs, np.nan))
    posterior, discrete = softmax_rows(logs), is_discrete(densities.each[0])
    twin, style = ax.twinx(), "steps-mid" if discrete else "default"
    for k, colour in enumerate(class_colours(len(prior))):
        ax.plot(
            points, joint[:, k], color=colour, drawstyle=style, label=plain(densities.classes[k])
        )
        twin.plot(points, posterior[:, k], "--", color=colour, drawstyle=style, linewidth=1)
    ax.plot([], [], "--", color="0.3", linewidth=1, label="posterior")
    losing, step = joint.sum(axis=1) - joint.max(axis=1), "mid" if discrete else None
    ax.fill_between(points, losing, step=step, color="0.4", alpha=0.35, linewidth=0, label="error")
    for boundary in boundaries[(points[0] < boundaries) & (boundaries < points[-1])]:
        # A discrete class keeps the whole step of its last value.
        edge = (boundary + points[points > boundary][0]) / 2 if discrete else boundary
        ax.axvline(edge, color="0.2", linestyle=":", linewidth=1)
    ax.set(xlabel=plain(densities.axes[0]), ylabel="prior x density", ylim=(0, None))
    twin.set(ylabel="posterior", ylim=(0, 1.02))
    ax.legend(**_LEGEND, borderaxespad=4.5)


def plot_plane(ax: Axes, densities: Densities, prior: np.ndarray) -> None:
    """The regions, darker where errors are made, and contours around 50% and 90% of each class."""
    from matplotlib.colors import to_rgb

    samples = [draw(each, 4096, k) for k, each in enumerate(densities.each)]
    limits = np.quantile(samples, [0.002, 0.998], axis=1)
    low, high = limits[0].min(axis=0), limits[1].max(axis=0)
    across, up = np.meshgrid(*np.linspace(low, high, _CELLS).T)
    logs = densities.log_joint(np.column_stack([across.ravel(), up.ravel()]), prior)
    colours, joint = class_colours(len(prior)), np.exp(logs - np.nanmax(logs))
    losing = joint.sum(axis=1) - joint.max(axis=1)
    tints = np.array([*(to_rgb(tint(colour, 0.25)) for colour in colours), (1, 1, 1)])
    image = tints[winners(logs)] * (1 - 0.5 * losing / (losing.max() or 1))[:, None]
    extent = (low[0], high[0], low[1], high[1])
    ax.imshow(image.reshape(_CELLS, _CELLS, 3), origin="lower", extent=extent, aspect="auto")
    for k, colour in enumerate(colours):
        if prior[k]:
            heights = np.quantile(densities.log_joint(samples[k], prior)[:, k], [0.1, 0.5])
            surface = logs[:, k].reshape(across.shape)
            ax.contour(across, up, surface, np.unique(heights), colors=[colour], linestyles="-")
        ax.plot([], [], color=colour, label=plain(densities.classes[k]))
    ax.fill([], [], color="0.5", label="error")
    ax.set(xlabel=plain(densities.axes[0]), ylabel=plain(densities.axes[1]))
    ax.legend(**_LEGEND)
