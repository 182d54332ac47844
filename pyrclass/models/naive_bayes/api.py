"""`naive_bayes` and its result."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from pyrclass.bridge.script import Script
from pyrclass.core.arguments import number, one_of, positive, public
from pyrclass.core.defects import keeps_defects, warn_corrected
from pyrclass.core.errors import ArgumentError
from pyrclass.core.fit import Fit, call_text
from pyrclass.core.frame import ModelFrame
from pyrclass.core.levels import level_label
from pyrclass.core.magnitudes import refuse_huge
from pyrclass.core.memory import require_memory
from pyrclass.core.r_math import softmax_rows
from pyrclass.core.r_terms import call_from_r
from pyrclass.core.r_value import RValue
from pyrclass.core.rng import Seed
from pyrclass.models.naive_bayes import estimates, show
from pyrclass.models.naive_bayes.appending import appended
from pyrclass.models.naive_bayes.bins import read_layout
from pyrclass.models.naive_bayes.from_r import design_from_r, record_from_r
from pyrclass.models.naive_bayes.problem import (
    Problem,
    check_estimates,
    check_values,
    labelled_rows,
    read_frame,
)
from pyrclass.models.naive_bayes.record import Layout, NaiveBayesRecord, level_counts
from pyrclass.models.naive_bayes.scoring import Scorer

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SCRIPT = Script("naive_bayes", "e1071")


@public
def naive_bayes(
    formula: str,
    data: Any,
    *,
    laplace: float = 0,
    bins: Any = None,
    binning: str = "width",
    subset: Any = None,
    na_action: str = "pass",
    r_defects: str | None = None,
    engine: str = "auto",
    seed: Seed = None,
) -> NaiveBayesFit:
    """The naive Bayes classifier. Mirrors `e1071::naiveBayes(formula, data, laplace)`.

    Numbers get normal densities, unless `bins` discretises them. It is a number of bins of equal
    "width" or "frequency" (see `binning`), a list of inner breaks, or a mapping from predictors
    to either. Missing cells are skipped. Nothing is drawn from `seed`.
    """
    keeps_defects(r_defects)
    frame = read_frame(formula, data, subset, na_action)
    layout = read_layout(frame, bins, binning)
    classes = frame.classes_present("naive_bayes")
    problem = Problem(frame, classes, layout, number("laplace", laplace, 0, 1e100), r_defects)
    options = {"laplace": laplace, "bins": bins, "binning": binning, "subset": subset}
    return _fitted(problem, call_text(naive_bayes, frame.design, **options), engine)


def _fitted(problem: Problem, call: str, engine: str) -> NaiveBayesFit:
    problem.check_size()
    frame, layout, engine = problem.frame, problem.layout, _SCRIPT.choose(engine)
    if engine == "native":
        handle, record = None, estimates.fit(problem)
    else:
        breaks = layout.breaks_by_predictor(frame.design)
        handle, value = _SCRIPT.fit(
            "fit_naive_bayes",
            None,
            problem.present,
            problem.laplace,
            binned=np.array(list(breaks), np.int64) + 1,
            breaks=list(breaks.values()),
            text=np.array(problem.without_levels, np.int64) + 1,
        )
        record = record_from_r(value, problem.classes, layout, problem.laplace, problem.r_defects)
    check_estimates(record, show.class_labels(record, frame.design), frame.design.names)
    if problem.smoothed_text != problem.without_levels:
        warn_corrected("naive_bayes_text")
    return NaiveBayesFit(record, frame.design, call, engine, frame, handle)


class NaiveBayesFit(Fit[NaiveBayesRecord]):
    """The fields have the names of R's `naiveBayes` object."""

    model = "naive_bayes"
    unseen_levels = "missing"

    @classmethod
    def from_r(cls, value: RValue) -> Self:
        design = design_from_r(value)
        layout = Layout(level_counts(design), np.empty(0))
        record = record_from_r(value, np.flatnonzero(value["apriori"].ints()), layout, None, None)
        check_estimates(record, show.class_labels(record, design), design.names)
        return cls(record, design, call_from_r(value.get("call")), "r")

    @property
    def _class_index(self) -> pd.Index:
        assert self.levels is not None
        return self.levels[self.record.classes]

    @property
    def apriori(self) -> pd.Series:
        """The class counts, as in R."""
        return pd.Series(self.record.counts, self._class_index, name="apriori", copy=True)

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """For each predictor, each class's `mean` and `sd`, or its share of each level or bin."""
        index = self._class_index
        return {
            table.name: pd.DataFrame(table.values, index, table.headers, copy=True)
            for table in show.conditionals(self.record, self.design)
        }

    @property
    def isnumeric(self) -> pd.Series:
        return pd.Series(self.record.layout.widths == 0, self.design.names, name="isnumeric")

    @property
    def breaks(self) -> dict[str, np.ndarray]:
        """The inner breaks of each discretised predictor. A bin includes its upper break."""
        found = self.record.layout.breaks_by_predictor(self.design)
        return {self.design.names[j]: breaks.copy() for j, breaks in found.items()}

    @public
    def predict(
        self,
        data: Any = None,
        type: str | None = None,
        *,
        threshold: float = 0.001,
        eps: float = 0,
        r_defects: str | None = None,
        seed: Seed = None,
    ) -> Any:
        """Mirrors `predict(fit, newdata, type, threshold, eps)`.

        `type` is "class", or "prob" or "raw" for the probabilities. A missing cell or an unseen
        level is skipped. `r_defects` defaults to that of the fit.
        """
        wants_class = one_of("type", type or "class", ("class", "prob", "raw")) == "class"
        scorer, frame = self._scoring(data, threshold, eps, r_defects)
        classes, levels = self.record.classes, self.design.levels
        require_memory(
            3 * 8 * len(levels) * len(frame), "The scores", "Predict fewer rows at once."
        )
        if self.handle is None or not len(frame):
            result = scorer.choices(frame) if wants_class else softmax_rows(scorer.scores(frame).T)
        else:
            options = (wants_class, scorer.threshold, scorer.eps, scorer.keep)
            value = _SCRIPT.call("predict_naive_bayes", None, self.handle, frame, *options)
            result = value["result"].codes() if wants_class else value["result"].floats()
            scorer.underflowed = value["underflowed"].scalar()
        self._warn_of_corrections(scorer)
        if wants_class:
            return self.design.classes(classes[result], frame.index)
        return self.design.by_class(result, frame.index, classes)

    def _scoring(
        self, data: Any, threshold: float, eps: float, r_defects: str | None
    ) -> tuple[Scorer, ModelFrame]:
        keep = keeps_defects(r_defects or self.record.r_defects)
        scorer = Scorer(self.record, positive("threshold", threshold), number("eps", eps, 0), keep)
        frame = self._rows(data)
        if keep and any(computed := [bool(v.expression) for v in self.design.variables]):
            frame = replace(frame, columns=np.where(np.c_[computed], np.nan, frame.columns))
        refuse_huge(frame, "naive_bayes")
        return scorer, frame

    def _warn_of_corrections(self, scorer: Scorer) -> None:
        met = {
            "naive_bayes_terms": any(variable.expression for variable in self.design.variables),
            "naive_bayes_underflow": scorer.underflowed,
        }
        warn_corrected(*(defect for defect in met if met[defect] and not scorer.keep))

    @public
    def evidence(
        self,
        data: Any = None,
        level: Any = None,
        against: Any = None,
        *,
        threshold: float = 0.001,
        eps: float = 0,
        r_defects: str | None = None,
    ) -> pd.DataFrame:
        """Each predictor's weight of evidence: log P(value | `level`) / P(value | `against`).

        With the column `(prior)`, a row adds up to the log odds of `predict`. Of two classes,
        the second is set against the first unless one is named.
        """
        pair = self._pair(level, against)
        scorer, frame = self._scoring(data, threshold, eps, r_defects)
        favoured, other = scorer.cells(frame, pair)
        self._warn_of_corrections(scorer)
        prior = np.full(len(frame), np.log(np.divide(*self.record.counts[pair])))
        weights = np.vstack([prior, favoured - other]).T
        return pd.DataFrame(weights, frame.index, ["(prior)", *self.design.names])

    def _pair(self, level: Any, against: Any) -> list[int]:
        labels = show.class_labels(self.record, self.design)
        first, second = (
            None if given is None else labels.index(one_of(name, level_label(given), labels))
            for name, given in (("level", level), ("against", against))
        )
        if len(labels) == 2:
            first = 1 - (second or 0) if first is None else first
            second = 1 - first if second is None else second
        if first is None or second is None or first == second:
            raise ArgumentError("evidence compares two classes. Name them as level and against.")
        return [first, second]

    @public
    def update(self, new_rows: Any) -> NaiveBayesFit:
        """A new fit to the training rows and `new_rows`, which may bring new levels and classes.

        It equals a refit with the same `breaks`. Missing cells of the new rows are skipped.
        """
        record = self.record
        frame = labelled_rows(appended(self._training("update()"), new_rows))
        check_values(frame)
        classes, layout = (
            frame.classes_present(self.model),
            read_layout(frame, self.breaks, "width"),
        )
        problem = Problem(frame, classes, layout, record.laplace or 0.0, record.r_defects)
        return _fitted(problem, self.call, "native" if self.handle is None else "r")

    def __str__(self) -> str:
        return show.fit_text(self.record, self.design, self.call)

    def tidy(self) -> pd.DataFrame:
        """One row for each number in `tables`."""
        tables, index = list(show.conditionals(self.record, self.design)), self._class_index
        cells = [(table.name, header) for table in tables for header in table.headers]
        found = pd.DataFrame(cells, columns=["term", "parameter"])
        found = found.loc[found.index.repeat(len(index))].reset_index(drop=True)
        found["class"] = index[np.tile(np.arange(len(index)), len(cells))]
        return found.assign(estimate=np.hstack([table.values for table in tables]).T.ravel())

    def glance(self) -> pd.DataFrame:
        record = self.record
        figures = {"classes": len(record.classes), "terms": len(self.design.variables)}
        return self._glance(**figures, laplace=record.laplace).assign(nobs=record.counts.sum())

    @public
    def plot(self, ax: Axes | None = None, *, predictor: Any = None) -> Axes:
        """Each class's fitted distribution of `predictor`, by default the first."""
        names = self.design.names
        name = names[0] if predictor is None else one_of("predictor", level_label(predictor), names)
        table = next(t for t in show.conditionals(self.record, self.design) if t.name == name)
        return show.plot_conditional(table, show.class_labels(self.record, self.design), ax)
