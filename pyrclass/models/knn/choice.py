"""Choosing k by cross-validation."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pyrclass.core.arguments import public, whole
from pyrclass.core.errors import ArgumentError
from pyrclass.core.fit import call_text
from pyrclass.core.frame import ModelFrame
from pyrclass.core.plotting import axes, class_colours
from pyrclass.core.result import Result
from pyrclass.core.rng import Rng, Seed, stream
from pyrclass.core.sampling import sample_positions
from pyrclass.models.knn.api import KnnFit, elect, fit_frame, knn
from pyrclass.models.knn.problem import read_frame, read_rule
from pyrclass.models.knn.record import Rule

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_LARGEST_DEFAULT_K = 20


class KChoice(Result):
    """`fit` is the classifier with `best_k`, the first k of those with the least error."""

    def __init__(self, ks: list[int], errors: np.ndarray, folds: int | None, fit: KnnFit) -> None:
        self._ks, self._errors, self.folds, self.fit = ks, errors, folds, fit

    @property
    def best_k(self) -> int:
        return self.fit.k

    @property
    def table(self) -> pd.DataFrame:
        """For each k, the share of rows that were misclassified, and its binomial `se`."""
        return self.tidy().set_index("k")

    @property
    def _method(self) -> str:
        return "Leave-one-out" if self.folds is None else f"{self.folds}-fold"

    def comparable(self) -> dict[str, Any]:
        return {"k": self._ks, "error": self._errors, "best_k": self.best_k}

    def tidy(self) -> pd.DataFrame:
        spread = np.sqrt(self._errors * (1 - self._errors) / len(self.fit.record.codes))
        return pd.DataFrame({"k": self._ks, "error": self._errors, "se": spread})

    def glance(self) -> pd.DataFrame:
        figures = {"method": self._method, "best_k": self.best_k, "error": self._errors.min()}
        return pd.DataFrame([figures])

    def __str__(self) -> str:
        table = self.tidy().to_string(index=False, float_format="{:.4f}".format)
        return f"{self._method} cross-validation of knn\n\n{table}\n\nBest k: {self.best_k}"

    @public
    def plot(self, ax: Axes | None = None) -> Axes:
        """The error against k, with one standard error either way."""
        from matplotlib.ticker import MaxNLocator

        ax, table, (colour, accent) = axes(ax), self.table.sort_index(), class_colours(2)
        ax.errorbar(
            table.index, table["error"], table["se"], fmt="o-", color=colour, elinewidth=0.7
        )
        ax.axvline(self.best_k, color=accent, linestyle="--", label=f"best k = {self.best_k}")
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
        ax.set(xlabel="k", ylabel=f"{self._method} error")
        ax.legend(frameon=False)
        return ax


@public
def choose_k(
    formula: str,
    data: Any,
    *,
    k: Any = None,
    folds: int | None = None,
    use_all: bool = True,
    scale: bool | str = False,
    distance: str = "euclidean",
    subset: Any = None,
    na_action: str = "fail",
    engine: str = "auto",
    seed: Seed = None,
) -> KChoice:
    """The error of `knn` for each of `k`, by default 1 to 20.

    Mirrors `sapply(k, function(k) mean(knn.cv(train, cl, k) != cl))`. With `folds`, the rows are
    dealt by `sample(rep_len(1:folds, n))`, and each fold learns its own scaling.
    """
    rule = read_rule(1, 0, use_all, scale, distance)
    frame = read_frame(formula, data, subset, na_action, rule)
    n = len(frame)
    folds = None if folds is None else whole("folds", folds, 2, max(n, 2))
    ks = _candidates(k, n - -(-n // (folds or n)))
    with stream(seed) as rng:
        errors = _mistakes(frame, rule, ks, folds, engine, rng) / n
    best = replace(rule, k=ks[int(errors.argmin())])
    call = call_text(knn, frame.design, k=best.k, use_all=use_all, scale=scale, distance=distance)
    return KChoice(ks, errors, folds, fit_frame(frame, best, call, engine))


def _candidates(k: Any, voters: int) -> list[int]:
    given = range(1, max(1, min(_LARGEST_DEFAULT_K, voters)) + 1) if k is None else k
    if not pd.api.types.is_list_like(given) or not (ks := [whole("k", one, 1) for one in given]):
        raise ArgumentError("k must list the numbers of neighbours to try, such as range(1, 21).")
    if max(ks) > voters:
        raise ArgumentError(f"k reaches {max(ks)}, but only {voters} rows are left to vote.")
    return ks


def _mistakes(
    frame: ModelFrame, rule: Rule, ks: list[int], folds: int | None, engine: str, rng: Rng
) -> np.ndarray:
    """The number of misclassified rows for each k. Each fold tries every k in turn."""
    splits: Any = [(frame, None)]
    if folds is not None:
        dealt = sample_positions(rng, len(frame), len(frame)) % folds
        masks = (dealt == fold for fold in range(folds))
        splits = ((frame.take(np.flatnonzero(~m)), frame.take(np.flatnonzero(m))) for m in masks)
    mistakes = np.zeros(len(ks))
    for train, test in splits:
        fit = fit_frame(train, rule, "", engine)
        truth, record = (train if test is None else test).codes, fit.record
        for position, k in enumerate(ks):
            fit.record = replace(record, rule=replace(rule, k=k))
            mistakes[position] += np.count_nonzero(elect(fit, test, False, rng).choice != truth)
    return mistakes
