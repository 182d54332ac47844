"""`pr_curve` and its result."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pyrclass.core.arguments import public
from pyrclass.core.plotting import axes
from pyrclass.core.result import Result
from pyrclass.evaluate.curves import draw_curve, draw_guide
from pyrclass.evaluate.inputs import scored
from pyrclass.evaluate.score_counts import ScoreCounts

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@public
def pr_curve(truth: Any, score: Any, *, positive: Any = None, na_rm: bool = False) -> PrCurve:
    """Precision and recall among the rows that reach each score.

    A higher score means the positive class, which is the second unless `positive` says otherwise.
    `score` may be a frame of class probabilities.
    """
    rows = scored(truth, score, positive, na_rm)
    return PrCurve(ScoreCounts.of(rows.is_positive, rows.score), rows.positive)


class PrCurve(Result):
    """`average_precision` is the area under the steps, which interpolation would overstate."""

    def __init__(self, counts: ScoreCounts, positive: Any) -> None:
        self._counts, self.positive = counts, positive
        self.average_precision = counts.average_precision
        self.prevalence = counts.n_positive / counts.n

    @property
    def table(self) -> pd.DataFrame:
        """A row for each distinct score, from the highest down."""
        counts = self._counts
        recall = counts.positives_above[:-1] / counts.n_positive
        columns = {"threshold": counts.values, "recall": recall, "precision": counts.precision}
        return pd.DataFrame({name: values[::-1] for name, values in columns.items()})

    def tidy(self) -> pd.DataFrame:
        return self.table

    def glance(self) -> pd.DataFrame:
        figures = {"average_precision": self.average_precision, "prevalence": self.prevalence}
        return pd.DataFrame([figures | {"positive": self.positive, "nobs": self._counts.n}])

    def _title(self) -> str:
        return "Precision-recall curve"

    def __str__(self) -> str:
        return (
            f"Precision and recall for the class {self.positive}: {self._counts.n_positive} of "
            f"{self._counts.n} rows\nAverage precision: {self.average_precision:.4f} "
            f"({self.prevalence:.4f} by chance)"
        )

    @public
    def plot(self, ax: Axes | None = None, *, label: str | None = None) -> Axes:
        """The curve. Pass one curve's axes to the next to overlay them."""
        ax, table = axes(ax), self.table
        recall = np.append(0, table["recall"])
        precision = np.append(table["precision"].iloc[0], table["precision"])
        draw_guide(ax, [0, 1], [self.prevalence] * 2)
        note = f"AP {self.average_precision:.3f}"
        draw_curve(ax, recall, precision, label, note, drawstyle="steps-pre")
        ax.set(xlabel="Recall", ylabel="Precision", ylim=(0, 1.03))
        return ax
