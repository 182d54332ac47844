"""The rules and plots that every single tree offers."""

from __future__ import annotations

from abc import abstractmethod
from typing import TYPE_CHECKING, Any

import pandas as pd

from pyrclass.core.arguments import public, whole
from pyrclass.core.fit import Fit, R
from pyrclass.trees.outline import Outline

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class SingleTreeFit(Fit[R]):
    @abstractmethod
    def outline(self) -> Outline:
        """The tree in the form that all tree models share."""

    @public
    def rules(self, digits: int = 7) -> pd.DataFrame:
        """One readable rule for each leaf, with its support and its prediction."""
        from pyrclass.trees.rules import leaf_rules

        return leaf_rules(self.outline(), whole("digits", digits, 1, 17))

    @public
    def plot(
        self, ax: Axes | None = None, *, max_depth: int | None = None, digits: int = 4
    ) -> Axes:
        """The tree, with each node's prediction and share of the rows. Mirrors `rpart.plot`.

        Nodes below `max_depth` are folded away. By default that is done beyond 64 leaves.
        """
        from pyrclass.trees.drawing import draw_tree

        depth = None if max_depth is None else whole("max_depth", max_depth)
        return draw_tree(self.outline(), depth, whole("digits", digits, 1, 17), ax)

    @public
    def plot_partition(
        self,
        x: str | None = None,
        y: str | None = None,
        data: Any = None,
        *,
        ax: Axes | None = None,
    ) -> Axes:
        """The leaves as boxes over two numeric predictors. Mirrors `tree::partition.tree`."""
        from pyrclass.trees.partition import draw_partition

        return draw_partition(self, x, y, data, ax)
