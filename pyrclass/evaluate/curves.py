"""Drawing curves so that several models can share one pair of axes."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from pyrclass.core.plotting import class_colours, plain

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_CURVE, _GUIDE = "curve", "guide"
_MOST_POINTS = 4000
_COLOURS, _DASHES = class_colours(8), ("-", "--", "-.")


def draw_curve(ax: Axes, x: Any, y: Any, label: object, note: str = "", **style: Any) -> None:
    """Add a curve in the next colour, with `label` and `note` in the legend."""
    drawn = sum(str(line.get_gid()).startswith(_CURVE) for line in ax.lines)
    dashes, colour = divmod(drawn, len(_COLOURS))
    text = note if label is None else plain(label) + (f" ({note})" if note else "")
    style = {"color": _COLOURS[colour], "linestyle": _DASHES[dashes % len(_DASHES)]} | style
    ax.plot(*_thinned(np.asarray(x), np.asarray(y)), label=text, gid=f"{_CURVE}{drawn}", **style)
    if text:
        ax.legend(frameon=False)


def draw_guide(ax: Axes, x: Any, y: Any) -> None:
    """The line of a model without skill, or of a perfect one, unless it is there already."""
    if not any(line.get_gid() == _GUIDE for line in ax.lines):
        ax.plot(x, y, color="grey", linestyle=":", linewidth=1, gid=_GUIDE, zorder=1)


def _thinned(x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A long curve without the points that share a pixel with both their neighbours."""
    if len(x) <= _MOST_POINTS:
        return x, y
    moved = np.zeros(len(x) - 1, bool)
    for values in (x, y):
        moved |= np.diff(np.floor(values * (_MOST_POINTS / (np.ptp(values) or 1)))) != 0
    kept = np.concatenate([[True], moved[1:] | moved[:-1], [True]])
    return x[kept], y[kept]
