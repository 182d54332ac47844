"""`c50` and its result."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pyrclass.core.arguments import flag, one_of, public, whole
from pyrclass.core.errors import ArgumentError
from pyrclass.core.fit import call_text
from pyrclass.core.magnitudes import refuse_huge
from pyrclass.core.r_print import Text
from pyrclass.core.rng import Seed, stream
from pyrclass.core.training_frame import model_frame
from pyrclass.models.c50 import in_r, native, show
from pyrclass.models.c50.record import C50Control, C50Record, C50Rules, C50Trees
from pyrclass.trees.fit import SingleTreeFit
from pyrclass.trees.outline import Outline
from pyrclass.trees.rules import leaf_rules

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@public
def c50(
    formula: str,
    data: Any,
    *,
    trials: int = 1,
    rules: bool = False,
    weights: Any = None,
    costs: Any = None,
    subset_levels: bool = True,
    bands: int = 0,
    winnow: bool = False,
    no_global_pruning: bool = False,
    cf: float = 0.25,
    min_cases: int = 2,
    fuzzy_threshold: bool = False,
    sample: float = 0,
    sample_seed: int | None = None,
    early_stopping: bool = True,
    subset: Any = None,
    na_action: str = "pass",
    engine: str = "auto",
    seed: Seed = None,
) -> C50Fit:
    """Quinlan's C5.0, which needs R. Mirrors `C50::C5.0(formula, data, trials, rules, control)`.

    `trials` above 1 boosts. `costs` has a row for each predicted class and a column for each true
    one. `subset_levels` and `sample_seed` are the `subset` and `seed` of `C5.0Control`.
    """
    in_r.require_r(engine)
    control = C50Control(
        trials, subset_levels, bands, winnow, no_global_pruning, cf, min_cases, fuzzy_threshold,
        sample, early_stopping, sample_seed,
    ).checked()  # fmt: skip
    if not flag("rules", rules) and control.bands:
        raise ArgumentError("bands orders rules by their utility, so it needs rules=True.")
    one_of("na_action", na_action, ("pass", "omit", "fail"))
    frame = model_frame(formula, data, subset=subset, weights=weights, na_action=na_action)
    frame = in_r.checked_frame(frame, control)
    with stream(seed) as rng:
        matrix = in_r.read_costs(costs, frame.design.levels)
        handle, record = in_r.fit(frame, control, bool(rules), matrix, rng)
    given = vars(control) | {"sample": sample, "rules": rules, "weights": weights, "costs": costs}
    call = call_text(c50, frame.design, **given, subset=subset, na_action=na_action)
    return C50Fit(record, frame.design, call, "r", frame, handle)


class C50Fit(SingleTreeFit[C50Record]):
    """Trials count from 0, as in C5.0's report, except in R's table `boost_results`."""

    model = "c50"

    @property
    def has_probabilities(self) -> bool:
        return self.record.costs is None

    @property
    def control(self) -> dict[str, Any]:
        return dict(vars(self.record.control))

    @property
    def trials(self) -> pd.Series:
        counts = {"Requested": self.record.control.trials, "Actual": self.record.trials}
        return pd.Series(counts, name="trials")

    @property
    def size(self) -> pd.Series:
        """The leaves or rules of each trial."""
        return pd.Series(self.record.size, name="size", copy=True).rename_axis("trial")

    @property
    def boost_results(self) -> pd.DataFrame:
        """Each trial's size and errors, which has no rows unless the model is boosted."""
        figures, names = self.record.boosting, ["Trial", "Size", "Errors", "Percent"]
        table = pd.DataFrame(figures[:, :4], columns=names, copy=True).convert_dtypes()
        return table.assign(Data=np.where(figures[:, 4] > 0, "Test Set", "Training Set"))

    @property
    def default_class(self) -> pd.Series:
        """Each trial's class for the rows to which none of its rules applies."""
        if not isinstance(self.record.model, C50Rules):
            raise ArgumentError("Only a model with rules=True has a default class.")
        defaults = self.record.model.defaults.copy()
        return self.design.classes(defaults, pd.RangeIndex(len(defaults), name="trial"))

    @public
    def importance(self, metric: str = "usage", pct: bool = True) -> pd.DataFrame:
        """Mirrors `C5imp`: the percentage of rows whose class needs a predictor, or its splits."""
        model, overall = self.record.model, self.record.usage.copy()
        if one_of("metric", metric, ("usage", "splits")) == "splits":
            tested = model.conditions.variable
            if isinstance(model, C50Trees):
                tested = tested[[below[0] for below in model.children if below]]
            overall = np.bincount(tested, minlength=len(overall)).astype(float)
            overall *= 100 / max(len(tested), 1) if flag("pct", pct) else 1
        table = pd.DataFrame({"Overall": overall}, self.design.names)
        return table.sort_values("Overall", ascending=False, kind="stable")

    @public
    def predict(
        self,
        data: Any = None,
        type: str | None = None,
        *,
        trials: int | None = None,
        seed: Seed = None,
    ) -> Any:
        """Mirrors `predict(fit, newdata, trials, type)`, with "class" or "prob"."""
        type, record = one_of("type", type or "class", ("class", "prob")), self.record
        trials = record.trials if trials is None else whole("trials", trials, 1, record.trials)
        if type == "prob" and not self.has_probabilities:
            raise ArgumentError("C5.0 gives no probabilities for a model with costs.")
        frame = self._rows(data)
        refuse_huge(frame, "c50", in_r.LARGEST)
        if self.handle is None or not len(frame):
            values = native.predict(record, frame, trials)[type == "prob"]
        else:
            value = in_r.predict(self.handle, frame, type, trials)
            values = value.floats() if type == "prob" else value.codes()
        label = self.design.by_class if type == "prob" else self.design.classes
        return label(values, frame.index)

    def _trial(self, trial: int) -> int:
        return whole("trial", trial, 0, self.record.trials - 1)

    def outline(self, trial: int = 0) -> Outline:
        if not isinstance(self.record.model, C50Trees):
            raise ArgumentError("A model with rules=True has no tree. See its rules().")
        return show.outlines(self.record.model, self.design)[self._trial(trial)]

    @public
    def rules(self, digits: int = 7, *, trial: int = 0) -> pd.DataFrame:
        """The rules of one trial: C5.0's own with `rules=True`, or else one for each leaf."""
        digits = whole("digits", digits, 1, 17)
        if isinstance(self.record.model, C50Trees):
            return leaf_rules(self.outline(trial), digits)
        table = show.rule_table(self.record.model, self.design, digits)
        return table[table.pop("trial") == self._trial(trial)].set_index("number")

    @public
    def plot(
        self,
        ax: Axes | None = None,
        *,
        max_depth: int | None = None,
        digits: int = 4,
        trial: int = 0,
    ) -> Axes:
        """The tree of one trial. Mirrors `plot(fit, trial)`."""
        from pyrclass.trees.drawing import draw_tree

        depth = None if max_depth is None else whole("max_depth", max_depth)
        return draw_tree(self.outline(trial), depth, whole("digits", digits, 1, 17), ax)

    def summary(self) -> Text:
        """C5.0's own report. Mirrors `summary(fit)`."""
        return Text(f"Call:\n{self.call}\n\n{self.record.output}")

    def tidy(self) -> pd.DataFrame:
        """One row for each node, or each rule, of every trial."""
        if isinstance(self.record.model, C50Trees):
            return show.node_table(self.record.model, self.design)
        return show.rule_table(self.record.model, self.design, 7)

    def glance(self) -> pd.DataFrame:
        rules = isinstance(self.record.model, C50Rules)
        figures = self._glance(rules=rules, trials=self.record.trials, size=self.size.mean())
        return figures.assign(nobs=self.record.rows)

    def __str__(self) -> str:
        return f"Call:\n{self.call}\n\n{show.fit_text(self.record, self.design)}"
