"""`roc` and its result."""

from __future__ import annotations

from dataclasses import replace
from statistics import NormalDist
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pyrclass.core.arguments import floats, number, one_of, positive, public
from pyrclass.core.errors import ArgumentError, warn
from pyrclass.core.levels import level_label
from pyrclass.core.plotting import axes
from pyrclass.core.r_format import format_number
from pyrclass.core.result import Result
from pyrclass.evaluate.curves import draw_curve, draw_guide
from pyrclass.evaluate.inputs import Scored, scored
from pyrclass.evaluate.score_counts import ScoreCounts

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@public
def roc(
    truth: Any,
    score: Any,
    *,
    positive: Any = None,
    levels: Any = None,
    direction: str | None = None,
    na_rm: bool = False,
) -> Roc:
    """The ROC curve. Mirrors `pROC::roc(response, predictor, direction = "<")`.

    A higher score means the positive class, which is the **second** unless `positive` or
    `levels=(negative, positive)` says otherwise. `score` may be a frame of class probabilities.
    `direction=">"` says that a lower score means it, and "auto" lets the data decide, as pROC does
    by default. If pROC would go the other way and no direction is given, there is a warning.
    """
    rows = scored(truth, score, positive, na_rm, levels)
    chosen = "<" if direction is None else one_of("direction", direction, ("<", ">", "auto"))
    if chosen != ">":
        counts = ScoreCounts.of(rows.is_positive, rows.score)
        if direction != "<" and _looks_reversed(counts):
            _warn_reversed(repr(rows.positive), chosen, counts.auc)
            chosen = ">" if chosen == "auto" else "<"
    if chosen == ">":
        rows = replace(rows, score=-rows.score)
        return Roc(rows, ScoreCounts.of(rows.is_positive, rows.score), ">")
    return Roc(replace(rows, score=rows.score.copy()), counts, "<")


def _looks_reversed(counts: ScoreCounts) -> bool:
    """Whether pROC would take a lower score to mean the positive class."""
    return counts.median(positive=False) > counts.median(positive=True)


def _warn_reversed(name: str, direction: str, auc: float) -> None:
    outcome = (
        f'direction="auto" reversed the score, as pROC does. As it stands, its AUC is {auc:.4f}.'
        if direction == "auto"
        else f"pROC would reverse the score and report an AUC of {1 - auc:.4f}, not {auc:.4f}. "
        'Pass direction="auto" for that, or direction="<" to keep this without a warning.'
    )
    warn(f"The class {name} has the lower median score. {outcome}")


def confidence(conf_level: float) -> float:
    """The probability below the upper end of a two-sided interval."""
    if positive("conf_level", conf_level) >= 1:
        raise ArgumentError(f"conf_level must be below 1, such as 0.95, not {conf_level!r}.")
    return (1 + conf_level) / 2


class Roc(Result):
    """`rows` and `counts` hold the scores turned so that a higher one means the positive class."""

    def __init__(self, rows: Scored, counts: ScoreCounts, direction: str) -> None:
        self.rows, self.counts, self.direction = rows, counts, direction
        self.positive, self.levels = rows.positive, (rows.negative, rows.positive)
        self._sign = 1 if direction == "<" else -1

    @property
    def auc(self) -> float:
        return self.counts.auc

    @property
    def var(self) -> float:
        """DeLong's variance of the AUC. Mirrors `var(roc)`."""
        return self.counts.auc_variance

    @public
    def ci(self, conf_level: float = 0.95) -> pd.Series:
        """DeLong's interval, as `lower`, `auc` and `upper`. Mirrors `ci.auc(roc)`."""
        margin = NormalDist().inv_cdf(confidence(conf_level)) * np.sqrt(self.var)
        ends = np.clip([self.auc - margin, self.auc, self.auc + margin], 0, 1)
        return pd.Series(ends, ["lower", "auc", "upper"])

    @property
    def thresholds(self) -> np.ndarray:
        return self._sign * self.counts.cuts()

    @property
    def sensitivities(self) -> np.ndarray:
        return self.counts.positives_above / self.counts.n_positive

    @property
    def specificities(self) -> np.ndarray:
        return self.counts.negatives_below / self.counts.n_negative

    @public
    def coords(
        self, x: Any = "all", *, best_method: str = "youden", best_weights: Any = (1, 0.5)
    ) -> pd.DataFrame:
        """Points of the curve. Mirrors `coords(roc, x, best.method, best.weights)`.

        `x` is "all", "best" (with every tie) or thresholds. `best_method` is "youden" or
        "closest.topleft". `best_weights` are the cost of a miss relative to a false alarm, and the
        prevalence.
        """
        thresholds, places = self.thresholds, np.s_[:]
        found, cleared = self.sensitivities, self.specificities
        if not isinstance(x, str):
            thresholds = floats("x", x).ravel()
            places = np.searchsorted(self.counts.values, self._sign * thresholds)
        elif one_of("x", x, ("all", "best")) == "best":
            places = _best_places(found, cleared, best_method, best_weights)
            thresholds = thresholds[places]
        return pd.DataFrame(
            {"threshold": thresholds, "specificity": cleared[places], "sensitivity": found[places]}
        )

    @property
    def best_threshold(self) -> float:
        """The first threshold with the largest sum of sensitivity and specificity."""
        return float(self.coords("best")["threshold"].iloc[0])

    def tidy(self) -> pd.DataFrame:
        return self.coords()

    def glance(self) -> pd.DataFrame:
        low, auc, high = self.ci()
        sizes = {"controls": self.counts.n_negative, "cases": self.counts.n_positive}
        figures = {"auc": auc, "conf_low": low, "conf_high": high, "positive": self.positive}
        return pd.DataFrame([figures | {"direction": self.direction} | sizes])

    def __str__(self) -> str:
        low, auc, high = (format_number(value, 4) for value in self.ci())
        control, case = map(level_label, self.levels)
        return (
            f"Data: score in {self.counts.n_negative} controls (truth {control}) {self.direction} "
            f"{self.counts.n_positive} cases (truth {case}).\n"
            f"Area under the curve: {auc}\n95% CI: {low}-{high} (DeLong)"
        )

    def _title(self) -> str:
        return "ROC curve"

    @public
    def plot(self, ax: Axes | None = None, *, label: str | None = None) -> Axes:
        """The curve. Pass one curve's axes to the next to overlay them."""
        ax = axes(ax, (5, 5))
        draw_guide(ax, [0, 1], [0, 1])
        draw_curve(ax, 1 - self.specificities, self.sensitivities, label, f"AUC {self.auc:.3f}")
        ax.set(xlabel="1 - specificity", ylabel="Sensitivity", aspect="equal")
        return ax


def _best_places(found: np.ndarray, cleared: np.ndarray, method: str, weights: Any) -> Any:
    pair = floats("best_weights", weights)
    if pair.shape != (2,):
        raise ArgumentError("best_weights must be two numbers: a relative cost and a prevalence.")
    cost, prevalence = positive("The cost", pair[0]), positive("The prevalence", pair[1])
    weight = (1 - number("The prevalence", prevalence, 0, 1)) / (cost * prevalence)
    if one_of("best_method", method, ("youden", "closest.topleft")) == "youden":
        merit = found + weight * cleared
    else:
        merit = -((1 - found) ** 2 + weight * (1 - cleared) ** 2)
    return np.flatnonzero(merit == merit.max())
