"""`calibration`: do predicted probabilities come true as often as they say?"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pyrclass.core.arguments import one_of, public, whole
from pyrclass.core.errors import DataError
from pyrclass.core.plotting import axes
from pyrclass.core.result import Result
from pyrclass.evaluate import tables
from pyrclass.evaluate.curves import draw_curve, draw_guide
from pyrclass.evaluate.inputs import class_scores, scored

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# One wrong certainty, which any tree can give, would otherwise make the log loss infinite.
_LEAST_PROBABILITY = 1e-15
_MOST_BINS = 10_000


def brier_score(codes: np.ndarray, shares: np.ndarray) -> float:
    """The squared error summed over the classes, or that of one class if there are two."""
    errors = shares.copy()
    errors[np.arange(len(codes)), codes] -= 1
    return float(np.square(errors).sum() / len(codes)) / (2 if shares.shape[1] == 2 else 1)


def log_loss(codes: np.ndarray, shares: np.ndarray) -> float:
    given = shares[np.arange(len(codes)), codes]
    return float(-np.log(np.maximum(given, _LEAST_PROBABILITY)).mean())


@public
def calibration(
    truth: Any,
    prob: Any,
    *,
    bins: int = 10,
    strategy: str = "uniform",
    positive: Any = None,
    na_rm: bool = False,
) -> Calibration:
    """A reliability table, the Brier score and the log loss. Compare `caret::calibration`.

    `prob` is the probability of the positive class (by default the second), or a frame of class
    probabilities. With more than two classes and no `positive`, the table is of the likeliest
    class and whether it is right. Bins are closed on the right, and have equal widths or, with
    `strategy="quantile"`, about equal counts.
    """
    bins = whole("bins", bins, 1, _MOST_BINS)
    even = one_of("strategy", strategy, ("uniform", "quantile")) == "uniform"
    if isinstance(prob, pd.DataFrame) and positive is None and prob.shape[1] > 2:
        classes, shares = class_scores(truth, prob, na_rm)
        codes, claimed, event = classes.codes, shares.max(axis=1), shares.argmax(axis=1)
        happened = event == codes
    else:
        rows = scored(truth, prob, positive, na_rm)
        positive, claimed, happened = rows.positive, rows.score, rows.is_positive
        codes, shares = happened.astype(np.int64), np.column_stack([1 - claimed, claimed])
    if shares.min() < -1e-9 or shares.max() > 1 + 1e-9:
        raise DataError("prob must hold probabilities, but has values outside 0 to 1.")
    edges = np.arange(bins + 1) / bins
    if not even:
        edges = np.unique(np.concatenate([[0, 1], np.quantile(claimed, edges[1:-1])]))
    table = _reliability_table(claimed, happened, edges)
    return Calibration(table, brier_score(codes, shares), log_loss(codes, shares), positive)


def _reliability_table(claimed: np.ndarray, happened: np.ndarray, edges: np.ndarray) -> Any:
    places, size = np.searchsorted(edges[1:-1], claimed), len(edges) - 1
    n, events = np.bincount(places, minlength=size), np.bincount(places[happened], minlength=size)
    low, high = np.where(n > 0, tables.exact_interval(events, n), np.nan)
    columns = {"lower": edges[:-1], "upper": edges[1:], "n": n, "events": events}
    columns["predicted"] = tables.ratio(np.bincount(places, claimed, size), n)
    columns |= {"observed": tables.ratio(events, n), "conf_low": low, "conf_high": high}
    return pd.DataFrame(columns)


class Calibration(Result):
    """`ece` is the mean gap between predicted and observed, with bins weighted by their rows."""

    def __init__(self, table: pd.DataFrame, brier: float, log_loss: float, positive: Any) -> None:
        self._table, self.brier, self.log_loss, self.positive = table, brier, log_loss, positive
        gaps = (table["predicted"] - table["observed"]).abs()
        self.ece = float((gaps * table["n"]).sum() / table["n"].sum())

    @property
    def table(self) -> pd.DataFrame:
        """A row for each bin, with an exact 95% interval for its observed share."""
        return self._table.copy()

    def tidy(self) -> pd.DataFrame:
        return self.table

    def glance(self) -> pd.DataFrame:
        figures = {"brier": self.brier, "log_loss": self.log_loss, "ece": self.ece}
        return pd.DataFrame([figures | {"positive": self.positive, "nobs": self._table["n"].sum()}])

    def _title(self) -> str:
        return "Calibration"

    def __str__(self) -> str:
        subject = "likeliest class" if self.positive is None else f"class {self.positive}"
        table = self._table.to_string(index=False, float_format="{:.3f}".format, max_rows=60)
        return (
            f"Calibration for the {subject}\nBrier score: {self.brier:.4f}\n"
            f"Log loss: {self.log_loss:.4f}\n\n{table}"
        )

    @public
    def plot(self, ax: Axes | None = None, *, label: str | None = None) -> Axes:
        """The reliability diagram. Pass one diagram's axes to the next to overlay them."""
        ax, table = axes(ax, (5, 5)), self._table.dropna()
        draw_guide(ax, [0, 1], [0, 1])
        note = f"Brier {self.brier:.3f}"
        draw_curve(ax, table["predicted"], table["observed"], label, note, marker="o")
        colour = ax.lines[-1].get_color()
        ax.vlines(table["predicted"], table["conf_low"], table["conf_high"], colour, alpha=0.35)
        ax.set(xlabel="Predicted probability", ylabel="Observed share", aspect="equal")
        return ax
