"""Ticks at tree sizes, thinned when the figure is drawn, since only then is its layout known."""

from __future__ import annotations

import numpy as np
from matplotlib.axis import Axis
from matplotlib.ticker import Formatter, Locator

# The width of a digit, as a share of the font's size.
_DIGIT_WIDTH = 0.64


def label_sizes(axis: Axis, sizes: np.ndarray, texts: list[str]) -> None:
    """Show the text of as many of the rising `sizes` as there is room for."""
    labels = dict(zip(sizes.tolist(), texts, strict=True))
    axis.set_major_locator(_Spaced(axis, labels))
    axis.set_major_formatter(_Listed(labels))


class _Spaced(Locator):
    def __init__(self, owner: Axis, labels: dict[float, str]) -> None:
        self.owner, self.labels = owner, labels

    def __call__(self) -> list[float]:
        axes = self.owner.axes
        font = self.owner.get_major_ticks(1)[0].label1.get_fontproperties().get_size_in_points()
        digit = _DIGIT_WIDTH * font * axes.figure.dpi / 72 * axes.viewLim.width / axes.bbox.width
        shown, edge = [], -np.inf
        for size, text in self.labels.items():
            half = abs(digit) * (len(text) / 2 + 1)
            if size - half >= edge:
                shown.append(size)
                edge = size + half
        return shown


class _Listed(Formatter):
    def __init__(self, labels: dict[float, str]) -> None:
        self.labels = labels

    def __call__(self, x: float, pos: int | None = None) -> str:
        return self.labels.get(x, f"{x:g}")
