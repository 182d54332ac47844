"""A fitted tree in the one form from which rules and plots are made, whatever grew it."""

from __future__ import annotations

import functools
import math
from dataclasses import dataclass

import numpy as np

from pyrclass.core.design import Design


@dataclass(frozen=True)
class Interval:
    """The rows whose number `variable` lies between `low` and `high`.

    `closed` says which end belongs to it: "left" for `low <= x < high`, or "right".
    """

    variable: int
    low: float = -math.inf
    high: float = math.inf
    closed: str = "left"


@dataclass(frozen=True)
class Among:
    """The rows whose factor or logical `variable` has one of the `levels`, counted from 0.

    The level -1 stands for missing, where a tree gives that a branch.
    """

    variable: int
    levels: tuple[int, ...]


@dataclass(frozen=True)
class Linear:
    """The rows whose weighted sum of `variables` is above `cut`, or else at most `cut`."""

    variables: tuple[int, ...]
    coefficients: tuple[float, ...]
    cut: float
    above: bool


Condition = Interval | Among | Linear


@dataclass(frozen=True, eq=False)
class Outline:
    """Nodes in preorder, siblings from left to right. A `variable` is a position in the design.

    | Field | For each node |
    |---|---|
    | `numbers` | The number by which the model's printout knows it. |
    | `parents` | The position of its parent; -1 for the root. |
    | `conditions` | The test that leads to it from its parent; None for the root. |
    | `sizes` | Its training rows. |
    | `values` | Its class, counted from 0, or its fitted number. |
    | `shares` | Its class probabilities. None for a regression. |
    """

    design: Design
    numbers: np.ndarray
    parents: np.ndarray
    conditions: tuple[Condition | None, ...]
    sizes: np.ndarray
    values: np.ndarray
    shares: np.ndarray | None

    @functools.cached_property
    def children(self) -> list[list[int]]:
        children: list[list[int]] = [[] for _ in self.parents]
        for node, parent in enumerate(self.parents[1:].tolist(), 1):
            children[parent].append(node)
        return children

    @property
    def leaves(self) -> list[int]:
        return [node for node, below in enumerate(self.children) if not below]

    def path(self, node: int) -> list[Condition]:
        """The tests from the root down to `node`."""
        tests = []
        while (condition := self.conditions[node]) is not None:
            tests.append(condition)
            node = self.parents[node]
        return tests[::-1]
