"""The impurity of nodes and the gain of a split, from counts by class along the last axis."""

from __future__ import annotations

import numpy as np

IMPURITIES = ("gini", "entropy", "misclass")
CRITERIA = (*IMPURITIES, "gain_ratio")


def shares_of(counts: np.ndarray) -> np.ndarray:
    """Proportions along the last axis, which are 0 where there is nothing to share out."""
    # Scaling by the largest count first keeps the sum finite.
    largest = counts.max(axis=-1, keepdims=True)
    scaled = counts / np.where(largest > 0, largest, 1)
    return scaled / np.maximum(scaled.sum(axis=-1, keepdims=True), 1)


def node_impurity(counts: np.ndarray, criterion: str) -> np.ndarray:
    """Entropy is in bits, and is also the impurity behind "gain_ratio". An empty node has none."""
    shares = shares_of(counts)
    if criterion == "gini":
        return (shares * (1 - shares)).sum(axis=-1)
    if criterion == "misclass":
        return shares.sum(axis=-1) - shares.max(axis=-1)
    return 0.0 - (shares * np.log2(np.where(shares > 0, shares, 1))).sum(axis=-1)


def gain_of(children: np.ndarray, criterion: str) -> float:
    """The fall in impurity from a parent to its `children`, which have a row each."""
    children = children / children.max()
    sizes = children.sum(axis=1)
    after = shares_of(sizes) @ node_impurity(children, criterion)
    gain = max(0.0, float(node_impurity(children.sum(axis=0), criterion) - after))
    if criterion != "gain_ratio" or gain == 0:
        return gain
    return gain / float(node_impurity(sizes, "entropy"))
