"""`bagging` and its result."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pyrclass.bridge.handle import Handle
from pyrclass.bridge.neutral_names import variable_names
from pyrclass.bridge.script import Script
from pyrclass.core.arguments import flag, one_of, public, whole
from pyrclass.core.defects import keeps_defects, warn_corrected
from pyrclass.core.errors import ArgumentError, DataError, FormulaError, RError
from pyrclass.core.fit import Fit, call_text
from pyrclass.core.frame import ModelFrame
from pyrclass.core.memory import require_memory
from pyrclass.core.plotting import axes, class_colours, plain
from pyrclass.core.r_format import format_number, r_round
from pyrclass.core.record import require
from pyrclass.core.rng import Rng, Seed, stream
from pyrclass.core.training_frame import model_frame
from pyrclass.models.bagging import native, voting
from pyrclass.models.bagging.record import BaggingRecord
from pyrclass.models.rpart.api import (
    Problem,
    RpartFit,
    control_list,
    read_control,
    read_method,
    read_parms,
    record_from_r,
    with_usable_minbucket,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SCRIPT = Script("bagging", "ipred")
_FEWEST_FOR_OOB = 10
_MOST_BARS = 30


@public
def bagging(
    formula: str,
    data: Any,
    *,
    nbagg: int = 25,
    coob: bool = False,
    ns: int | None = None,
    minsplit: int | None = None,
    minbucket: int | None = None,
    cp: float | None = None,
    maxcompete: int = 4,
    maxsurrogate: int = 5,
    usesurrogate: int = 2,
    surrogatestyle: int = 0,
    maxdepth: int = 30,
    subset: Any = None,
    na_action: str = "omit",
    r_defects: str | None = None,
    engine: str = "auto",
    seed: Seed = None,
) -> BaggingFit:
    """Bagged rpart trees. Mirrors `ipred::bagging(formula, data, nbagg, coob, ns, control)`.

    `coob` adds the out-of-bag error `err`. Each tree gets `ns` rows, without replacement if that
    is fewer than there are. The controls are those of `rpart`, but for classes `minsplit` is 2
    and `cp` is 0. `na_action="rpart"` keeps the rows with missing predictors.
    """
    nbagg, frame = whole("nbagg", nbagg, 1), _read_frame(formula, data, subset, na_action)
    is_class = bool(frame.design.levels)
    size = len(frame) if ns is None else whole("ns", ns, 2 if is_class else 1)
    if flag("coob", coob):
        _require_enough_trees(nbagg)
    given = {"minsplit": minsplit, "minbucket": minbucket, "cp": cp, "maxdepth": maxdepth}
    given |= {"maxcompete": maxcompete, "maxsurrogate": maxsurrogate}
    given |= {"usesurrogate": usesurrogate, "surrogatestyle": surrogatestyle}
    defaults = {"minsplit": 2, "cp": 0} if is_class else {"cp": 0.01}
    control = read_control(given | {k: v for k, v in defaults.items() if given[k] is None})
    parms = read_parms(frame, "class" if is_class else "anova")
    problem = Problem(frame, control, parms, keeps_defects(r_defects))
    problem, defects = with_usable_minbucket(problem)
    problem.check()
    needed = nbagg * (8 * size + 5000) + 2 * size * frame.columns[:, :1].nbytes
    require_memory(needed, f"{nbagg:,} samples of {size:,} rows", "Lower nbagg or ns.")
    engine = _SCRIPT.choose(engine)
    with stream(seed) as rng:
        if engine == "native":
            handle, record = None, native.fit(problem, nbagg, size, rng)
            if coob:
                record = replace(record, err=voting.out_of_bag_error(record, frame, rng))
        else:
            handle, record = _fit_in_r(problem, nbagg, size, bool(coob), rng)
    warn_corrected(*defects)
    call = call_text(bagging, frame.design, nbagg=nbagg, coob=coob, ns=ns, **given, subset=subset)
    return BaggingFit(record, frame.design, call, engine, frame, handle)


def _read_frame(formula: str, data: Any, subset: Any, na_action: str) -> ModelFrame:
    action = one_of("na_action", na_action, ("omit", "fail", "rpart"))
    frame = model_frame(formula, data, subset=subset, na_action=action)
    if action == "rpart" and (empty := np.isnan(frame.columns).all(axis=0)).any():
        # These rows had values only in columns that the formula takes out.
        if empty.all():
            raise DataError("No rows are left, because no predictor has any value.")
        frame = frame.take(np.flatnonzero(~empty))
    response = frame.design.response
    assert response is not None
    if response.kind == "matrix":
        raise FormulaError(f"bagging needs one column as the response, not {response.name}.")
    return read_method(frame, "class" if response.kind == "logical" else None, "bagging")[0]


def _require_enough_trees(nbagg: int) -> None:
    if nbagg < _FEWEST_FOR_OOB:
        raise ArgumentError(
            f"Out-of-bag results need at least {_FEWEST_FOR_OOB} trees, as in R, but nbagg is "
            f"{nbagg}. Raise it, or pass the data to predict."
        )


def _fit_in_r(
    problem: Problem, nbagg: int, ns: int, coob: bool, rng: Rng
) -> tuple[Handle, BaggingRecord]:
    frame, control = problem.frame, control_list(problem)
    try:
        handle, value = _SCRIPT.fit("fit_bagging", rng, frame, nbagg, ns, control, coob)
    except RError:
        # This names the cause if a sample has one class, which R's message does not.
        native.draw_samples(problem, nbagg, ns, rng.copy())
        raise
    samples = np.array([rows.data for rows in value["samples"].data], np.int32) - 1
    names, trees = variable_names(frame.design), []
    for tree, rows in zip(value["trees"].data, samples, strict=True):
        parms = native.sampled(problem, rows).parms if frame.design.levels else problem.parms
        trees.append(record_from_r(tree, names, problem.control, parms, 0))
    err = float(value["err"].scalar()) if coob else None
    return handle, BaggingRecord(tuple(trees), samples, len(frame), err)


class BaggingFit(Fit[BaggingRecord]):
    """The fields have the names of R's `classbagg` and `regbagg` objects."""

    model = "bagging"

    @property
    def err(self) -> float | None:
        """The out-of-bag misclassification rate or root mean squared error, with `coob=True`."""
        return self.record.err

    @property
    def bindx(self) -> pd.DataFrame:
        """A column for each tree, with its sample as row numbers counted from 1."""
        trees = pd.RangeIndex(1, len(self.record.trees) + 1, name="tree")
        return pd.DataFrame(self.record.samples.T.astype(np.int64) + 1, columns=trees)

    @public
    def btree(self, k: int) -> RpartFit:
        """Tree number `k`, counted from 1. Mirrors `fit$mtrees[[k]]$btree`."""
        position = whole("k", k, 1, len(self.record.trees)) - 1
        rows = self.record.samples[position].astype(np.int64)
        frame = None if self.training is None else self._own_rows().take(rows)
        return RpartFit(self.record.trees[position], self.design, self.call, self.engine, frame)

    def _own_rows(self) -> ModelFrame:
        frame = self._rows(None)
        require(len(frame) == self.record.n_rows, "the training rows are not those of the trees")
        return frame

    @property
    def variable_importance(self) -> pd.Series:
        """The mean of the trees' own importances, largest first."""
        means = np.nan_to_num([tree.importance for tree in self.record.trees]).mean(axis=0)
        series = pd.Series(means, self.design.names, name="importance")
        return series.sort_values(ascending=False, kind="stable")

    @public
    def predict(
        self,
        data: Any = None,
        type: str | None = None,
        *,
        aggregation: str | None = None,
        seed: Seed = None,
    ) -> Any:
        """Mirrors `predict(fit, newdata, type, aggregation)`. Without data it is out of bag.

        `type` is "class" or "prob", or "response" for a regression. `aggregation` is "majority"
        (classes only), "average" or "weighted". Each row whose classes tie takes a draw.
        """
        design, oob = self.design, data is None
        types = ("class", "prob") if design.levels else ("response",)
        ways = ("majority",) * bool(design.levels) + ("average", "weighted")
        type = one_of("type", type or types[0], types)
        way = one_of("aggregation", aggregation or ways[0], ways)
        frame = self._own_rows() if oob else self._rows(data)
        if oob:
            _require_enough_trees(len(self.record.trees))
        with stream(seed) as rng:
            if self.handle is None or not len(frame):
                values = voting.predict(self.record, frame, type, way, oob, rng)
            else:
                rows = None if oob else frame
                value = _SCRIPT.call("predict_bagging", rng, self.handle, rows, type, way)
                values = value.codes() if type == "class" else value.floats()
        if type == "prob":
            return design.by_class(values, frame.index)
        return (design.classes if type == "class" else design.numbers)(values, frame.index)

    def __str__(self) -> str:
        count, is_class = len(self.record.trees), bool(self.design.levels)
        kind = "classification" if is_class else "regression"
        title = f"Bagging {kind} trees with {count} bootstrap replications"
        lines = ["", (title if count > 1 else f"{kind.capitalize()} tree") + " ", ""]
        lines += [f"Call: {self.call}", ""]
        if self.err is not None:
            measure = "misclassification error: " if is_class else "root mean squared error: "
            error = format_number(r_round([self.err], 4)[0], nan="NaN")
            lines.append(f"Out-of-bag estimate of {measure} {error} ")
        return "\n".join([*lines, ""])

    def tidy(self) -> pd.DataFrame:
        return self.variable_importance.rename_axis("term").reset_index()

    def glance(self) -> pd.DataFrame:
        leaves = np.mean([np.count_nonzero(~tree.nodes.inner) for tree in self.record.trees])
        err = np.nan if self.err is None else self.err
        return self._glance(nbagg=len(self.record.trees), mean_leaves=leaves, err=err)

    @public
    def plot(self, ax: Axes | None = None) -> Axes:
        """The most important predictors. R has no plot for this model."""
        top = self.variable_importance.head(_MOST_BARS).iloc[::-1]
        ax = axes(ax, (6.4, 1.5 + 0.25 * len(top)))
        ax.barh(range(len(top)), top.to_numpy(), color=class_colours(1)[0])
        ax.set_yticks(range(len(top)), [plain(name) for name in top.index])
        ax.set_xlabel("mean importance in a tree")
        return ax
