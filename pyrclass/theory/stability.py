"""`instability` and its result."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pyrclass.core.arguments import one_of, public, whole
from pyrclass.core.columns import read_column
from pyrclass.core.errors import ArgumentError, DataError, collected_warnings, warn
from pyrclass.core.plotting import axes, class_colours, plain
from pyrclass.core.progress import Progress
from pyrclass.core.result import Result
from pyrclass.core.rng import Rng, Seed, stream
from pyrclass.core.sampling import sample_positions
from pyrclass.core.table import as_frame
from pyrclass.models import MODELS
from pyrclass.trees.fit import SingleTreeFit
from pyrclass.trees.outline import Among, Condition, Interval, Linear, Outline
from pyrclass.trees.wording import condition_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_TREES = ("rpart", "tree", "decision_tree", "c50")
_NO_SPLIT = "(no split)"
_MOST_SHOWN = 15


@public
def instability(
    model: Callable[..., Any] | str,
    formula: str,
    data: Any,
    *,
    times: int = 100,
    newdata: Any = None,
    seed: Seed = None,
    **options: Any,
) -> Instability:
    """Refit a tree on bootstrap samples, and compare the root splits and the predictions.

    `model` is `rpart`, `tree`, `decision_tree` or `c50`, and gets the `options`. The trees predict
    `newdata`, by default `data`. Each sample is R's `sample(n, replace = TRUE)`, drawn just before
    its fit.
    """
    fitter = model if callable(model) else MODELS[one_of("model", model, _TREES)].function
    times, frame = whole("times", times, 2, 100_000), _with_fixed_levels(as_frame(data))
    if "subset" in options or not isinstance(options.get("weights"), str | None):
        raise ArgumentError(
            "instability resamples the rows, so select them beforehand instead of with subset, and "
            "give weights as the name of a column."
        )
    original = fitter(formula, frame, seed=0, **options)
    if not isinstance(original, SingleTreeFit):
        raise ArgumentError(f"instability needs a single tree: one of {', '.join(_TREES)}.")
    tally = _Tally(original, frame if newdata is None else as_frame(newdata))
    with stream(seed) as rng:
        refusals = _refit(
            lambda rows: fitter(formula, rows, seed=rng, **options), frame, tally, times, rng
        )
    if len(tally.roots) < 2:
        raise DataError(f"The bootstrap samples could not be fitted. {refusals[0]}")
    if refusals:
        warn(f"{len(refusals)} of {times} samples could not be used. {refusals[0]}")
    trees = pd.DataFrame(tally.roots, columns=["predictor", "split", "leaves"])
    return Instability(trees, tally.by_row(), _root(original.outline())[1])


def _with_fixed_levels(frame: pd.DataFrame) -> pd.DataFrame:
    """Text as categories, so that a sample knows the levels that it happens to lack."""
    fixed = frame.copy(deep=False)
    for position, (name, series) in enumerate(frame.items()):
        if pd.api.types.infer_dtype(series) == "string":
            column = read_column(series, str(name))
            fixed.isetitem(position, pd.Categorical.from_codes(column.codes(), column.categories))
    return fixed


def _refit(
    fit: Callable[[pd.DataFrame], Any], frame: pd.DataFrame, tally: _Tally, times: int, rng: Rng
) -> list[str]:
    """It returns the reasons why samples were refused, such as having one class only."""
    refusals = []
    # The fit to all the rows has already given any warning about the data.
    with Progress(times, "instability") as progress, collected_warnings():
        for _ in range(times):
            rows = sample_positions(rng, len(frame), len(frame), True)
            try:
                tally.add(fit(frame.take(rows).reset_index(drop=True)))
            except DataError as refusal:
                refusals.append(str(refusal))
            progress.advance()
    return refusals


def _lowest_first(condition: Condition) -> float:
    if isinstance(condition, Among):
        return min((level for level in condition.levels if level >= 0), default=math.inf)
    return condition.low if isinstance(condition, Interval) else condition.above


def _root(outline: Outline) -> tuple[str, str, int]:
    """The root's predictor and split, whichever way round its branches are, and the leaves."""
    below = (outline.conditions[child] for child in outline.children[0])
    tests = sorted(filter(None, below), key=_lowest_first)
    if not tests:
        return _NO_SPLIT, _NO_SPLIT, 1
    name = "(linear)" if isinstance(tests[0], Linear) else outline.design.names[tests[0].variable]
    shown = tests if len(tests) > 2 else tests[:1]
    split = " | ".join(condition_text(test, outline.design, 7) for test in shown)
    return name, split, len(outline.leaves)


class _Tally:
    """Running totals for each row: the votes for each class, or the sums of a regression."""

    def __init__(self, original: SingleTreeFit[Any], rows: pd.DataFrame) -> None:
        self.rows, self.levels = rows, original.levels
        self.original = original.predict(rows, seed=0)
        if not len(rows):
            raise DataError("newdata has no rows.")
        self.totals = np.zeros((len(rows), 3 if self.levels is None else len(self.levels)))
        self.roots: list[tuple[str, str, int]] = []

    def add(self, fit: SingleTreeFit[Any]) -> None:
        root, predicted = _root(fit.outline()), fit.predict(self.rows, seed=0)
        self.roots.append(root)
        known = np.flatnonzero(predicted.notna())
        if self.levels is None:
            # Measuring from the original prediction keeps the sum of squares accurate.
            shifts = (predicted.to_numpy() - self.original.to_numpy())[known]
            self.totals[known] += shifts[:, None] ** np.arange(3)
        else:
            places = self.levels.get_indexer(predicted.cat.categories)
            self.totals[known, places[predicted.array.codes[known]]] += 1

    @np.errstate(invalid="ignore", divide="ignore")
    def by_row(self) -> pd.DataFrame:
        if self.levels is None:
            count, shift, squares = self.totals.T
            spread = np.sqrt(np.maximum(squares - shift**2 / count, 0) / (count - 1))
            columns = {"mean": self.original.to_numpy() + shift / count, "disagreement": spread}
        else:
            count = self.totals.sum(axis=1)
            agreeing = (self.totals * (self.totals - 1)).sum(axis=1) / (count * (count - 1))
            winners = np.where(count > 0, self.totals.argmax(axis=1), -1)
            columns = {
                "majority": pd.Categorical.from_codes(winners, dtype=self.original.dtype),
                "share": self.totals.max(axis=1) / count,
                "disagreement": 1 - agreeing,
            }
        return pd.DataFrame({"original": self.original.array} | columns, self.rows.index)


class Instability(Result):
    """How much a tree changes with its sample. `original_split` is the root's on all the rows."""

    def __init__(self, trees: pd.DataFrame, by_row: pd.DataFrame, original_split: str) -> None:
        self._trees, self._by_row, self.original_split = trees, by_row, original_split

    @property
    def trees(self) -> pd.DataFrame:
        """Each sample's root predictor, root split and leaves."""
        return self._trees.copy()

    @property
    def by_row(self) -> pd.DataFrame:
        """For each predicted row, the trees' consensus and their disagreement."""
        return self._by_row.copy()

    @property
    def root_splits(self) -> pd.DataFrame:
        """How often each root split occurs, commonest first."""
        return self._frequencies(["predictor", "split"])

    @property
    def root_predictors(self) -> pd.DataFrame:
        """How often each predictor is at the root, whatever its threshold or levels."""
        return self._frequencies(["predictor"])

    @property
    def disagreement(self) -> float:
        """The chance that two trees give a row different classes, averaged over the rows.

        For a regression, it is the mean standard deviation of a row's predictions.
        """
        return float(self._by_row["disagreement"].mean())

    def _frequencies(self, keys: list[str]) -> pd.DataFrame:
        counts = self._trees.groupby(keys).size().sort_values(ascending=False, kind="stable")
        return counts.reset_index(name="count").assign(share=counts.to_numpy() / len(self._trees))

    def tidy(self) -> pd.DataFrame:
        return self.root_splits

    def glance(self) -> pd.DataFrame:
        figures = {
            "trees": len(self._trees),
            "root_predictors": len(self.root_predictors),
            "root_splits": len(self.root_splits),
            "median_leaves": self._trees["leaves"].median(),
            "disagreement": self.disagreement,
        }
        return pd.DataFrame([figures])

    def __str__(self) -> str:
        leaves, splits = self._trees["leaves"], self.root_splits.drop(columns="predictor")
        rest = f"\nand {len(splits) - _MOST_SHOWN} more" if len(splits) > _MOST_SHOWN else ""
        return (
            f"{len(leaves)} trees on bootstrap samples, with {leaves.min()} to {leaves.max()} "
            f"leaves\nDisagreement of the predictions: {self.disagreement:.4g}\n"
            f"Root split on all the rows: {self.original_split}\n\n"
            f"{splits.head(_MOST_SHOWN).to_string(index=False)}{rest}"
        )

    @public
    def plot(self, ax: Axes | None = None) -> Axes:
        """The shares of the commonest root splits, with a colour for each predictor."""
        ax, shown = axes(ax), self.root_splits.head(_MOST_SHOWN)
        codes, predictors = pd.factorize(shown["predictor"])
        colours = class_colours(len(predictors))
        ax.barh(-np.arange(len(shown)), shown["share"], color=[colours[code] for code in codes])
        labels = [plain(text if len(text) <= 40 else text[:39] + "…") for text in shown["split"]]
        ax.set_yticks(-np.arange(len(shown)), labels)
        ax.set(xlabel="share of the bootstrap samples", ylabel="root split")
        return ax
