"""R's split labels, such as "<2.45" and ":ac", which are all that it keeps of a split."""

from __future__ import annotations

import string

import numpy as np

from pyrclass.models.tree.record import Nodes

_LETTERS = string.ascii_lowercase + "012345"
# R's predict knows the letters only.
ROUTED_LEVELS = len(string.ascii_lowercase)


def stored_cuts(cuts: np.ndarray) -> np.ndarray:
    """Each cut as R reads it back from its label, which has six significant digits.

    R scales the digits by a power of ten in extended precision. For about one label in 10,000
    that differs from `float(label)` in the last place.
    """
    stored, numeric = cuts.copy(), np.isfinite(cuts)
    parts = [f"{cut:.5e}".replace(".", "").split("e") for cut in cuts[numeric].tolist()]
    digits = np.array([int(mantissa) for mantissa, _ in parts], np.longdouble)
    powers = np.array([int(exponent) - 5 for _, exponent in parts], np.longdouble)
    scales = 10 ** np.abs(powers)
    stored[numeric] = np.where(powers < 0, digits / scales, digits * scales)
    return stored


def levels_in(mask: int) -> list[int]:
    """The levels of a bit mask, counted from 0."""
    return [level for level in range(mask.bit_length()) if mask >> level & 1]


def mask_of(label: str) -> int:
    return sum(1 << _LETTERS.index(letter) for letter in set(label[1:]))


def split_labels(nodes: Nodes, side: int) -> list[str]:
    """The labels of the left (0) or right (1) branches; empty for a leaf."""
    labels = [""] * len(nodes)
    for at in np.flatnonzero(~nodes.is_leaf):
        if np.isnan(nodes.cuts[at]):
            labels[at] = ":" + "".join(_LETTERS[j] for j in levels_in(int(nodes.masks[at, side])))
        else:
            labels[at] = f"{'<>'[side]}{nodes.cuts[at]:g}"
    return labels
