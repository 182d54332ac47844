"""`confusion_matrix` and its result."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy import special

from pyrclass.core.arguments import number, one_of, per_level, public
from pyrclass.core.errors import ArgumentError, DataError, listing
from pyrclass.core.plotting import axes, plain
from pyrclass.core.result import Result
from pyrclass.evaluate import tables
from pyrclass.evaluate.confusion_text import HIDDEN_BY_MODE, class_titles, confusion_text
from pyrclass.evaluate.inputs import Classes, complete_rows, read_classes, shared_index

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_CLASSES_WITH_COUNTS = 20


@public
def confusion_matrix(
    predicted: Any,
    truth: Any,
    *,
    positive: Any = None,
    prevalence: Any = None,
    mode: str = "sens_spec",
    cost_matrix: Any = None,
    na_rm: bool = False,
) -> ConfusionMatrix:
    """Predictions against the truth. Mirrors `caret::confusionMatrix(data, reference)`.

    Predictions are in rows, and with two classes the **first** is positive unless `positive` says
    otherwise. `prevalence` replaces the sample's in the predictive values. `mode` is "sens_spec",
    "prec_recall" or "everything", and chooses what is printed. `cost_matrix` has the true classes
    in rows and the predicted ones in columns.
    """
    called, actual = read_classes("predicted", predicted), read_classes("truth", truth)
    shared_index(predicted=predicted, truth=truth)
    rows = complete_rows(na_rm, predicted=called.codes < 0, truth=actual.codes < 0)
    called, actual = called.take(rows), actual.take(rows)
    # Plain values say nothing of classes that happen to be absent, but a prediction's levels do.
    declared = _has_levels(predicted) and not _has_levels(truth)
    if declared and (actual.positions(called.categories) < 0).any():
        actual = _recoded(actual, "truth", called, "predicted")
    called, labels = _recoded(called, "predicted", actual, "truth"), actual.labels
    if len(labels) < 2:
        raise DataError(f"truth has only the class {listing(labels)}. Two classes are needed.")
    return ConfusionMatrix(
        tables.count_table(called.codes, actual.codes, len(labels)),
        actual.categories,
        0 if positive is None else actual.position("positive", positive),
        None if prevalence is None else _read_prevalence(prevalence, labels),
        one_of("mode", mode, list(HIDDEN_BY_MODE)),
        None if cost_matrix is None else tables.read_costs(cost_matrix, labels),
    )


def _has_levels(values: Any) -> bool:
    return isinstance(getattr(values, "dtype", None), pd.CategoricalDtype)


def _recoded(classes: Classes, name: str, target: Classes, target_name: str) -> Classes:
    places = target.positions(classes.categories)
    strangers = classes.categories[(places < 0) & (classes.counts > 0)]
    if len(strangers):
        raise DataError(
            f"{name} has {listing(strangers)}, but the levels of {target_name} are "
            f"{listing(target.labels)}. Make both categorical, with the same categories."
        )
    return Classes(places[classes.codes], target.categories)


def _read_prevalence(prevalence: Any, labels: list[str]) -> np.ndarray:
    if len(labels) == 2 and np.isscalar(prevalence):
        return np.full(2, number("prevalence", prevalence, 0, 1))
    shares = per_level("prevalence", prevalence, labels)
    if ((shares < 0) | (shares > 1)).any():
        raise ArgumentError(f"prevalence must lie from 0 to 1, not at {shares.tolist()}.")
    return shares


def _symmetry_p_value(table: np.ndarray) -> float:
    """McNemar's test, which for more than two classes is Bowker's."""
    upper = np.triu_indices(len(table), 1)
    gaps, sums = np.abs(table - table.T)[upper].astype(float), (table + table.T)[upper]
    if len(table) == 2:
        gaps = np.maximum(gaps - 1, 0)
    return float(special.chdtrc(len(gaps), tables.ratio(gaps**2, sums).sum()))


class ConfusionMatrix(Result):
    """`table`, `overall`, `by_class` and `positive` are caret's fields."""

    def __init__(
        self,
        counts: np.ndarray,
        categories: pd.Index,
        positive: int,
        prevalence: np.ndarray | None,
        mode: str,
        costs: np.ndarray | None,
    ) -> None:
        self._counts, self._categories, self._positive = counts, categories, positive
        self._prevalence, self.mode, self._costs = prevalence, mode, costs
        self._labels = Classes(counts[0], categories).labels

    @property
    def table(self) -> pd.DataFrame:
        names = (self._categories.rename(name) for name in ("Prediction", "Reference"))
        return pd.DataFrame(self._counts.copy(), *names)

    @property
    def positive(self) -> Any:
        """The positive class, or None if there are more than two."""
        return self._categories.tolist()[self._positive] if len(self._labels) == 2 else None

    @property
    def overall(self) -> pd.Series:
        figures = self._overall()
        return pd.Series(list(figures.values()), list(figures))

    def _overall(self) -> dict[str, float]:
        table = self._counts
        right, n = int(np.trace(table)), int(table.sum())
        majority = table.sum(axis=0).max() / n
        low, high = tables.exact_interval(right, n)
        figures = {
            "Accuracy": tables.accuracy(table),
            "Kappa": tables.kappa(table),
            "AccuracyLower": low,
            "AccuracyUpper": high,
            "AccuracyNull": majority,
            "AccuracyPValue": special.betainc(right, n - right + 1, majority) if right else 1,
            "McnemarPValue": _symmetry_p_value(table),
        }
        return {name: float(value) for name, value in figures.items()}

    def _each_class(self) -> dict[str, np.ndarray]:
        table, n = self._counts, self._counts.sum()
        share = tables.actual(table) / n if self._prevalence is None else self._prevalence
        found, cleared = tables.sensitivity(table), tables.specificity(table)
        true_alarms, true_clears = found * share, cleared * (1 - share)
        false_alarms, misses = (1 - cleared) * (1 - share), (1 - found) * share
        return {
            "Sensitivity": found,
            "Specificity": cleared,
            "Pos Pred Value": tables.ratio(true_alarms, true_alarms + false_alarms),
            "Neg Pred Value": tables.ratio(true_clears, true_clears + misses),
            "Precision": tables.precision(table),
            "Recall": found,
            # caret takes the harmonic mean, which is undefined without a hit.
            "F1": np.where(tables.hits(table) > 0, tables.f1(table), np.nan),
            "Prevalence": share,
            "Detection Rate": tables.hits(table) / n,
            "Detection Prevalence": tables.called(table) / n,
            "Balanced Accuracy": (found + cleared) / 2,
        }

    @property
    def by_class(self) -> Any:
        """A Series for the positive class of two, or else a frame with a row for each class."""
        each = pd.DataFrame(self._each_class(), class_titles(self._labels))
        return each.iloc[self._positive].rename(None) if len(each) == 2 else each

    @property
    def mcc(self) -> float:
        """Matthews' correlation coefficient."""
        return float(tables.mcc(self._counts))

    @property
    def g_mean(self) -> float:
        """The geometric mean of the sensitivities of the classes that occur."""
        return float(tables.g_mean(self._counts))

    @public
    def expected_cost(self, cost_matrix: Any = None) -> float:
        """The mean cost of a row, under these costs or those given at the start."""
        costs = self._costs if cost_matrix is None else tables.read_costs(cost_matrix, self._labels)
        if costs is None:
            raise ArgumentError("expected_cost needs a cost_matrix, with the true classes in rows.")
        return float(tables.expected_cost(self._counts, costs))

    def tidy(self) -> pd.DataFrame:
        each = {name.lower().replace(" ", "_"): part for name, part in self._each_class().items()}
        return pd.DataFrame({"class": self._categories} | each)

    def glance(self) -> pd.DataFrame:
        names = ["accuracy", "kappa", "conf_low", "conf_high", "no_information_rate"]
        names += ["p_value", "mcnemar_p_value"]
        figures = dict(zip(names, self._overall().values(), strict=True))
        figures |= {"mcc": self.mcc, "g_mean": self.g_mean}
        if self._costs is not None:
            figures["expected_cost"] = self.expected_cost()
        return pd.DataFrame([{"nobs": self._counts.sum(), "positive": self.positive} | figures])

    def __str__(self) -> str:
        overall, each = list(self._overall().values()), self._each_class()
        text = confusion_text(self._counts, self._labels, self._positive, overall, each, self.mode)
        if self._costs is None:
            return text
        return f"{text}\nExpected cost of a row: {self.expected_cost():.4g}"

    def _title(self) -> str:
        return "Confusion matrix"

    def _repr_html_(self) -> str:
        table = self.table.to_html(max_rows=20, max_cols=20, border=0)
        return super()._repr_html_().replace("</p>", f"</p>{table}", 1)

    @public
    def plot(self, ax: Axes | None = None) -> Axes:
        """The table, shaded by each cell's share of its true class."""
        ax, places = axes(ax), range(len(self._labels))
        shares = self._counts / np.maximum(self._counts.sum(axis=0), 1)
        ax.imshow(shares, cmap="Blues", vmin=0, vmax=1)
        if len(places) <= _MOST_CLASSES_WITH_COUNTS:
            for (row, column), count in np.ndenumerate(self._counts):
                colour = "white" if shares[row, column] > 0.6 else "black"
                ax.text(column, row, str(count), ha="center", va="center", color=colour)
        names = [plain(label) for label in self._labels]
        slant = {"rotation": 45, "ha": "right"} if sum(map(len, names)) > 40 else {}
        ax.set_xticks(places, names, **slant)
        ax.set_yticks(places, names)
        ax.set(xlabel="Reference", ylabel="Prediction")
        return ax
