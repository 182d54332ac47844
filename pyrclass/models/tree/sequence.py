"""The result of `cv_tree`, and of `prune` without a size."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pyrclass.core.arguments import one_of, public
from pyrclass.core.errors import ArgumentError
from pyrclass.core.r_format import format_numbers, signif
from pyrclass.core.r_print import indexed_texts
from pyrclass.core.result import Result
from pyrclass.models.tree.record import Sequence
from pyrclass.trees.sizing import RULES, best_position, plot_errors

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Costs that agree to this many digits differ only by the order of their sums.
_TELLING_DIGITS = 11


class TreeSequence(Result):
    """R's `tree.sequence`: for each penalty `k`, a tree's leaves (`size`) and cost (`dev`)."""

    def __init__(self, record: Sequence) -> None:
        self.record = record

    @property
    def size(self) -> pd.Series:
        return pd.Series(self.record.size, name="size", copy=True)

    @property
    def dev(self) -> pd.Series:
        return pd.Series(self.record.dev, name="dev", copy=True)

    @property
    def k(self) -> pd.Series:
        return pd.Series(self.record.k, name="k", copy=True)

    @property
    def method(self) -> str:
        return self.record.method

    @property
    def se(self) -> pd.Series:
        """The standard error of a cross-validated `dev`, from the spread among the folds."""
        if self.record.se is None:
            raise ArgumentError("Standard errors need cross-validation. Use cv_tree.")
        return pd.Series(self.record.se, name="se", copy=True)

    @public
    def best_size(self, rule: str = "min") -> int:
        """The fewest leaves with the least `dev` ("min"), or within one standard error ("1se")."""
        spreads = self.se.to_numpy() if one_of("rule", rule, RULES) == "1se" else None
        return int(self.record.size[best_position(self.record.size, self._errors, spreads, rule)])

    @property
    def _errors(self) -> np.ndarray:
        return signif(self.record.dev, _TELLING_DIGITS)

    def comparable(self) -> dict[str, Any]:
        """What `compare_engines` compares, by name."""
        return dict(vars(self.record))

    def _title(self) -> str:
        return "Pruning sequence" if self.record.se is None else "cv_tree"

    def __str__(self) -> str:
        record = self.record
        parts = {
            "$size": format_numbers(record.size, 15),
            "$dev": format_numbers(record.dev),
            "$k": format_numbers(record.k),
            "$method": [f'"{record.method}"'],
            'attr(,"class")': ['"prune"', '"tree.sequence"'],
        }
        return "\n\n".join(f"{name}\n{indexed_texts(texts)}" for name, texts in parts.items())

    def tidy(self) -> pd.DataFrame:
        """One row for each tree."""
        spread = [] if self.record.se is None else [self.se]
        return pd.concat([self.size, self.dev, *spread, self.k], axis=1)

    def glance(self) -> pd.DataFrame:
        figures = {"method": self.method, "trees": len(self.record.k)}
        rules = RULES[:1] if self.record.se is None else RULES
        return pd.DataFrame([figures | {f"size_{rule}": self.best_size(rule) for rule in rules}])

    @public
    def plot(self, ax: Axes | None = None) -> Axes:
        """Cost against size, with `k` on top. Mirrors `plot(cv.tree(fit))`."""
        record = self.record
        cost = "deviance" if record.method == "deviance" else "misclassification"
        label = cost if record.se is None else f"cross-validated {cost}"
        return plot_errors(ax, record.size, self._errors, record.se, record.k, (label, "k"))
