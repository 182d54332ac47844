"""The texts and colours of a drawn tree's nodes."""

from __future__ import annotations

import textwrap
from typing import Any, NamedTuple

import numpy as np

from pyrclass.core.plotting import class_colours, tint
from pyrclass.trees.outline import Among, Outline
from pyrclass.trees.wording import bounds, level_names, number_text, subject

_LINE_LENGTH = 20
_MOST_LINES = 6
_MOST_SHARES = 4
_SYMBOLS = {">=": "≥", "<=": "≤"}


class Labels(NamedTuple):
    """From top to bottom: the answer that leads to a node, its box, and its own question."""

    answer: str
    box: str
    question: str


def _wrapped(text: str) -> str:
    limits: dict[str, Any] = {
        "max_lines": _MOST_LINES,
        "placeholder": " …",
        "break_on_hyphens": False,
    }
    return textwrap.TextWrapper(_LINE_LENGTH, **limits).fill(text)


def _answer(outline: Outline, node: int, digits: int) -> str:
    condition = outline.conditions[node]
    if condition is None:
        return ""
    if isinstance(condition, Among):
        return _wrapped(", ".join(level_names(condition, outline.design)))
    tests = bounds(condition, outline.design, digits)
    return "\n".join(f"{_SYMBOLS.get(operator, operator)} {cut}" for operator, cut in tests)


def _box(outline: Outline, node: int, digits: int) -> str:
    share = outline.sizes[node] / outline.sizes[0]
    size = "<1%" if 0 < share < 0.005 else f"{share:.0%}"
    if outline.shares is None:
        return f"{number_text(outline.values[node], digits)}\n{size}"
    chosen, shares = int(outline.values[node]), outline.shares[node]
    shown = shares if len(shares) <= _MOST_SHARES else shares[[chosen]]
    numbers = " ".join(f"{value:.2f}".removeprefix("0") for value in shown)
    return f"{_wrapped(outline.design.levels[chosen])}\n{numbers}\n{size}"


def node_labels(outline: Outline, node: int, folded: bool, digits: int) -> Labels:
    below = outline.children[node]
    condition = outline.conditions[below[0]] if below else None
    question = _wrapped(subject(condition, outline.design, digits)) if condition else ""
    box = _box(outline, node, digits)
    return Labels(_answer(outline, node, digits), box, "…" if folded and below else question)


def node_colours(outline: Outline) -> list[Any]:
    """A class's colour, stronger as the node is purer; or blue, stronger as the value is higher."""
    if outline.shares is None:
        heights = (outline.values - outline.values.min()) / (np.ptp(outline.values) or 1)
        return [tint(class_colours(1)[0], 0.06 + 0.5 * height) for height in heights]
    count = outline.shares.shape[1]
    colours, chosen = class_colours(count), outline.values.astype(np.int64)
    purity = np.nan_to_num(outline.shares[np.arange(len(chosen)), chosen])
    strengths = 0.12 + 0.43 * np.clip((purity * count - 1) / max(count - 1, 1), 0, 1)
    return [tint(colours[code], part) for code, part in zip(chosen, strengths, strict=True)]
