"""What all plots share. matplotlib is loaded only when something is drawn."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Okabe and Ito's colours, which readers with colour blindness can tell apart.
_COLOURS = ("#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#B8A900", "#555555")
MARKERS = "o^sDvP*X<>ph"


def axes(ax: Axes | None, size: tuple[float, float] | None = None) -> Axes:
    """`ax`, or the axes of a new figure."""
    if ax is not None:
        return ax
    from matplotlib import pyplot

    return pyplot.subplots(figsize=size, layout="constrained")[1]


def plain(text: object) -> str:
    """A user's text, safe from being read as mathtext or hidden from a legend."""
    escaped = str(text).replace("$", r"\$")
    return "\u200b" + escaped if escaped.startswith("_") else escaped


def class_colours(count: int) -> list[Any]:
    if count <= len(_COLOURS):
        return list(_COLOURS[:count])
    from matplotlib import colormaps

    return [colormaps["turbo"]((position + 0.5) / count) for position in range(count)]


def tint(colour: Any, strength: float) -> tuple[float, ...]:
    """`colour` mixed with white, which it is at `strength` 0."""
    from matplotlib.colors import to_rgb

    return tuple(1 - strength * (1 - part) for part in to_rgb(colour))


def scatter_classes(ax: Axes, x: Any, y: Any, codes: Any, levels: Any, **style: Any) -> None:
    """Points with a colour and a marker for each class, and their legend."""
    style = {"s": 34, "edgecolors": "white", "linewidths": 0.4} | style
    for code, (level, colour) in enumerate(zip(levels, class_colours(len(levels)), strict=True)):
        rows, marker = codes == code, MARKERS[code % len(MARKERS)]
        ax.scatter(x[rows], y[rows], color=colour, marker=marker, label=plain(level), **style)
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False, ncols=1 + len(levels) // 20)
