"""`top_k`: what acting on the highest scores would gain."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pyrclass.core.arguments import one_of, public, whole
from pyrclass.core.errors import ArgumentError
from pyrclass.core.plotting import axes
from pyrclass.core.result import Result
from pyrclass.evaluate.curves import draw_curve, draw_guide
from pyrclass.evaluate.inputs import scored
from pyrclass.evaluate.score_counts import ScoreCounts

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_PLOTTED_POINTS = 1000
_AXIS_TITLES = {
    "gain": "Share of the positives found",
    "lift": "Lift",
    "precision": "Precision",
    "hits": "Positives found",
}


@public
def top_k(
    truth: Any, score: Any, k: Any = None, *, positive: Any = None, na_rm: bool = False
) -> TopK:
    """Hits, precision, lift and gain among the `k` rows with the highest scores.

    `k` is a number of rows, a share below 1, or a list of these; by default each tenth of the
    rows. Where the k-th score is tied, the hits are those expected of a random choice among the
    tied rows. The positive class is the second unless `positive` says otherwise.
    """
    rows = scored(truth, score, positive, na_rm)
    counts = ScoreCounts.of(rows.is_positive, rows.score)
    if k is None:
        return TopK(counts, rows.positive, _even_steps(counts.n, 10))
    sizes = [_size(each, counts.n) for each in (k if pd.api.types.is_list_like(k) else [k])]
    if not sizes:
        raise ArgumentError("k is an empty list.")
    return TopK(counts, rows.positive, np.array(sizes))


def _even_steps(n: int, steps: int) -> np.ndarray:
    return np.unique(-(-n * np.arange(1, steps + 1) // steps))


def _size(k: Any, n: int) -> int:
    if isinstance(k, float | np.floating) and 0 < k <= 1:
        # Rounding first keeps 0.07 of 100 rows, which is 7.000000000000001, at 7.
        return max(1, int(np.ceil(round(float(k) * n, 6))))
    return whole("k", k, 1, n)


class TopK(Result):
    """`hits`, `precision`, `lift` and `gain` are the columns of `table`, which is indexed by k."""

    def __init__(self, counts: ScoreCounts, positive: Any, sizes: np.ndarray) -> None:
        self._counts, self.positive, self._sizes = counts, positive, sizes

    def _at(self, k: np.ndarray) -> pd.DataFrame:
        counts = self._counts
        hits = np.interp(k, counts.rows_above[::-1], counts.positives_above[::-1])
        share, gain = k / counts.n, hits / counts.n_positive
        last = np.searchsorted(counts.rows_below, counts.n - k, side="right") - 1
        columns = {"share": share, "threshold": counts.values[last], "hits": hits}
        columns |= {"precision": hits / k, "lift": gain / share, "gain": gain}
        return pd.DataFrame(columns, pd.Index(k, name="k"))

    @property
    def table(self) -> pd.DataFrame:
        return self._at(self._sizes)

    @property
    def hits(self) -> pd.Series:
        return self.table["hits"]

    @property
    def precision(self) -> pd.Series:
        return self.table["precision"]

    @property
    def lift(self) -> pd.Series:
        return self.table["lift"]

    @property
    def gain(self) -> pd.Series:
        return self.table["gain"]

    def tidy(self) -> pd.DataFrame:
        return self.table.reset_index()

    def glance(self) -> pd.DataFrame:
        sizes = {"nobs": self._counts.n, "positives": self._counts.n_positive}
        return pd.DataFrame([{"positive": self.positive} | sizes])

    def _title(self) -> str:
        return "The highest scores"

    def __str__(self) -> str:
        table = self.tidy().to_string(index=False, float_format="{:.6g}".format, max_rows=60)
        return (
            f"The highest scores for the class {self.positive}: {self._counts.n_positive} of "
            f"{self._counts.n} rows\n\n{table}"
        )

    @public
    def plot(self, ax: Axes | None = None, *, type: str = "gain", label: str | None = None) -> Axes:
        """The "gain", "lift", "precision" or "hits" at every k. Pass the axes on to overlay."""
        n, positives = self._counts.n, self._counts.n_positive
        title = _AXIS_TITLES[one_of("type", type, list(_AXIS_TITLES))]
        ax, table = axes(ax), self._at(_even_steps(n, _PLOTTED_POINTS))
        chance = {"gain": [0, 1], "hits": [0, positives], "lift": [1, 1]}
        draw_guide(ax, [0, n], chance.get(type, [positives / n] * 2))
        draw_curve(ax, table.index, table[type], label)
        ax.set(xlabel="Rows taken, from the highest score down", ylabel=title)
        return ax
