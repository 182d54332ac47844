"""`choose_threshold`: the score from which to call a row positive."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pyrclass.core.arguments import one_of, public
from pyrclass.core.errors import ArgumentError
from pyrclass.core.plotting import axes
from pyrclass.core.result import Result
from pyrclass.evaluate import tables
from pyrclass.evaluate.curves import draw_curve
from pyrclass.evaluate.inputs import Classes, class_columns, read_classes, read_numbers, scored
from pyrclass.evaluate.score_counts import ScoreCounts

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MERITS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "youden": lambda table: 2 * tables.balanced_accuracy(table) - 1,
    "f1": lambda table: tables.f1(table)[..., 1],
    "mcc": tables.mcc,
    "g_mean": tables.g_mean,
    "kappa": tables.kappa,
    "accuracy": tables.accuracy,
}
CRITERIA = (*_MERITS, "cost")


@public
def choose_threshold(
    truth: Any,
    score: Any,
    criterion: str | None = None,
    *,
    cost_matrix: Any = None,
    positive: Any = None,
    na_rm: bool = False,
) -> Threshold:
    """The cut between two classes that is best by `criterion`.

    That is "youden" (the default), "f1", "mcc", "g_mean", "kappa", "accuracy", or "cost", which a
    `cost_matrix` with the true classes in rows implies. Of equally good cuts the lowest is taken.
    Pass out-of-fold scores, and judge the choice on other rows.
    """
    default = "youden" if cost_matrix is None else "cost"
    criterion = one_of("criterion", default if criterion is None else criterion, CRITERIA)
    if (criterion == "cost") != (cost_matrix is not None):
        raise ArgumentError('criterion="cost" and cost_matrix go together.')
    rows, classes = scored(truth, score, positive, na_rm), read_classes("truth", truth)
    names = classes.categories[classes.counts > 0]
    if len(names) != 2:
        raise ArgumentError(f"A threshold separates two classes, but truth has {len(names)}.")
    pair = Classes(np.arange(2), names)
    case = pair.position("positive", rows.positive)
    costs = None if cost_matrix is None else tables.read_costs(cost_matrix, pair.labels)
    return Threshold(ScoreCounts.of(rows.is_positive, rows.score), pair, case, criterion, costs)


class Threshold(Result):
    """A row is positive if its score is at least `threshold`, where the criterion is `value`."""

    def __init__(
        self, counts: ScoreCounts, pair: Classes, case: int, criterion: str, costs: Any
    ) -> None:
        self._counts, self._pair, self._case, self.criterion = counts, pair, case, criterion
        self.positive = pair.categories.tolist()[case]
        if criterion == "cost":
            turned = costs if case == 1 else costs[::-1, ::-1]
            self._values = tables.expected_cost(counts.tables(), turned)
        else:
            self._values = _MERITS[criterion](counts.tables())
        losses = self._values if criterion == "cost" else -self._values
        # Cuts that are equally good can differ in their last bits.
        least = np.nanmin(losses)
        self._best = int(np.argmax(losses <= least + 1e-13 * abs(least)))
        self.threshold = float(counts.cuts()[self._best])
        self.value = float(self._values[self._best])

    @public
    def predict(self, score: Any) -> pd.Series:
        """The class for each score, or for each row of a frame of class probabilities."""
        if isinstance(score, pd.DataFrame):
            score = score.iloc[:, class_columns(self._pair, score, [self._case])[0]]
        numbers = read_numbers("score", score)
        codes = np.where(numbers >= self.threshold, self._case, 1 - self._case)
        classes = Classes(np.where(np.isnan(numbers), -1, codes), self._pair.categories)
        index = score.index if isinstance(score, pd.Series) else None
        return pd.Series(classes.categorical(), index)

    def tidy(self) -> pd.DataFrame:
        cleared, found = tables.sensitivity(self._counts.tables()).T
        columns = {"threshold": self._counts.cuts(), "sensitivity": found, "specificity": cleared}
        return pd.DataFrame(columns | {self.criterion: self._values})

    def glance(self) -> pd.DataFrame:
        return self.tidy().iloc[[self._best]].assign(positive=self.positive).reset_index(drop=True)

    def _title(self) -> str:
        return f"The best threshold by {self.criterion}"

    def __str__(self) -> str:
        table = self.glance().drop(columns="positive").to_string(index=False)
        return f"Predict {self.positive} from a score of {self.threshold:.4g} up.\n\n{table}"

    @public
    def plot(self, ax: Axes | None = None, *, label: str | None = None) -> Axes:
        """The criterion at each threshold, with the choice marked."""
        ax, cuts = axes(ax), self._counts.cuts()
        cuts[[0, -1]] = self._counts.values[[0, -1]]
        draw_curve(ax, cuts, self._values, label, f"best at {self.threshold:.3g}")
        ax.scatter([cuts[self._best]], [self.value], color=ax.lines[-1].get_color())
        ax.set(xlabel="Threshold", ylabel=self.criterion)
        return ax
