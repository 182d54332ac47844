"""A tree as boxes and branches. Lengths are in points of text at its full size."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.font_manager import FontProperties
from matplotlib.patches import FancyBboxPatch
from matplotlib.textpath import text_to_path

from pyrclass.core.errors import ArgumentError
from pyrclass.core.plotting import axes, plain
from pyrclass.trees.labels import Labels, node_colours, node_labels
from pyrclass.trees.layout import centres
from pyrclass.trees.outline import Outline

LEAVES_BY_DEFAULT = 64
MOST_LEAVES = 1000
_FONT_SIZE = 9
_LINE_HEIGHT = 1.3 * _FONT_SIZE
_PADDING = 4
_GAP = 7
_STEM = 7
_LARGEST_INCHES = 60


class _TextScaler(Artist):
    """Shrinks the texts along with the axes just before they are drawn, so none can overlap."""

    zorder = -1

    def __init__(self, texts: list[Any]) -> None:
        super().__init__()
        self._texts = texts

    def draw(self, renderer: Any) -> None:
        origin, corner = self.axes.transData.transform([(0, 0), (1, 1)])
        scale = np.abs(corner - origin).min() / renderer.points_to_pixels(1)
        size, pixels = _FONT_SIZE * min(scale, 1.6), renderer.points_to_pixels(scale)
        # Small letters are rounded up to whole pixels, so they may have to shrink further.
        while not all(_fits(text, size, renderer, pixels) for text in self._texts):
            size *= 0.9


def _fits(text: Any, size: float, renderer: Any, pixels: float) -> bool:
    """Give `text` that size, and say if it stays in its place. matplotlib's least size is 1."""
    text.set_fontsize(max(size, 1))
    box, words = text.get_window_extent(renderer), text.get_text()
    width = _width(words, text.get_fontweight()) + 2 * _PADDING
    fits = box.width <= width * pixels and box.height <= (_height(words) + _PADDING) * pixels
    return size <= 1 or fits


@functools.lru_cache(maxsize=4096)
def _width(text: str, weight: str) -> float:
    font = FontProperties(size=_FONT_SIZE, weight=weight)
    lines = text.split("\n")
    # Hinting widens text a little at small sizes.
    return 1.06 * max(text_to_path.get_text_width_height_descent(x, font, False)[0] for x in lines)


def _height(text: str) -> float:
    return _LINE_HEIGHT * (text.count("\n") + 1) if text else 0.0


def _depths(outline: Outline) -> np.ndarray:
    depths = np.zeros(len(outline.parents), np.int64)
    for node in range(1, len(depths)):
        depths[node] = depths[outline.parents[node]] + 1
    return depths


def _depth_to_draw(outline: Outline, depths: np.ndarray, max_depth: int | None) -> int:
    ended = np.bincount(depths[outline.leaves])
    tips = np.bincount(depths) + np.cumsum(ended) - ended
    if max_depth is None:
        max_depth = max(1, int(np.count_nonzero(tips <= LEAVES_BY_DEFAULT)) - 1)
    max_depth = min(max_depth, len(tips) - 1)
    if tips[max_depth] > MOST_LEAVES:
        raise ArgumentError(
            f"The plot would have {tips[max_depth]:,} leaves, and the limit is {MOST_LEAVES:,}. "
            "Lower max_depth, prune the tree, or use rules()."
        )
    return max_depth


def _box_tops(labels: dict[int, Labels], depths: np.ndarray) -> tuple[list[float], list[float]]:
    """For each depth, the y of its boxes' tops and of the bar to the next depth. y runs down."""
    tops, bars = [], [-float(_STEM)]
    for depth in range(depths[list(labels)].max() + 1):
        row = [texts for node, texts in labels.items() if depths[node] == depth]
        tops.append(bars[-1] + _STEM + max(_height(texts.answer) for texts in row) + _PADDING)
        below = max(_height(texts.box) + _height(texts.question) for texts in row)
        bars.append(tops[-1] + below + 3 * _PADDING + _STEM)
    return tops, bars[1:]


def _draw_node(ax: Axes, labels: Labels, x: float, top: float, colour: Any) -> list[Any]:
    width, height = _width(labels.box, "normal") + 2 * _PADDING, _height(labels.box) + 2 * _PADDING
    style = {"boxstyle": "round,pad=0,rounding_size=4", "edgecolor": "0.35", "linewidth": 0.6}
    ax.add_artist(FancyBboxPatch((x - width / 2, top), width, height, facecolor=colour, **style))
    placed = [
        (labels.answer, top - _PADDING / 2 - _height(labels.answer) / 2, "normal"),
        (labels.box, top + height / 2, "normal"),
        (labels.question, top + height + _PADDING / 2 + _height(labels.question) / 2, "bold"),
    ]
    common = {"ha": "center", "va": "center", "size": _FONT_SIZE, "in_layout": False}
    return [
        ax.text(x, y, plain(text), weight=weight, **common) for text, y, weight in placed if text
    ]


def draw_tree(outline: Outline, max_depth: int | None, digits: int, ax: Axes | None) -> Axes:
    depths = _depths(outline)
    last = _depth_to_draw(outline, depths, max_depth)
    nodes = np.flatnonzero(depths <= last).tolist()
    children = {node: outline.children[node] if depths[node] < last else [] for node in nodes}
    labels = {node: node_labels(outline, node, depths[node] == last, digits) for node in nodes}
    widths = {
        node: 2 * _PADDING + max(map(_width, texts, ("normal", "normal", "bold")))
        for node, texts in labels.items()
    }
    x, (tops, bars) = centres(children, widths, _GAP), _box_tops(labels, depths)
    left = min(x[node] - widths[node] / 2 for node in nodes) - _GAP
    right = max(x[node] + widths[node] / 2 for node in nodes) + _GAP
    inches = np.array([right - left, bars[-1]]) / 72
    ax = axes(ax, tuple(np.clip(inches * 1.1, 2.5, _LARGEST_INCHES)))

    colours, texts, lines = node_colours(outline), [], []
    for node in nodes:
        depth, (_, box, question) = depths[node], labels[node]
        texts += _draw_node(ax, labels[node], x[node], tops[depth], colours[node])
        start = tops[depth] + _height(box) + _height(question) + 3 * _PADDING
        for child in children[node]:
            end = tops[depth + 1] - _PADDING - _height(labels[child].answer)
            bar = bars[depth]
            lines.append([(x[node], start), (x[node], bar), (x[child], bar), (x[child], end)])
    ax.add_collection(LineCollection(lines, colors="0.35", linewidths=0.8))
    ax.add_artist(_TextScaler(texts))
    ax.set(xlim=(left, right), ylim=(bars[-1], 0), aspect="equal")
    ax.set_axis_off()
    return ax
