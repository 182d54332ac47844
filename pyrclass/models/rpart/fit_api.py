"""The result of `rpart`."""

from __future__ import annotations

import dataclasses
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from pyrclass.core.arguments import flag, floats, number, one_of, public, whole
from pyrclass.core.defects import keeps_defects, warn_corrected
from pyrclass.core.errors import ArgumentError
from pyrclass.core.memory import require_memory
from pyrclass.core.r_format import format_numbers
from pyrclass.core.r_print import Text
from pyrclass.core.r_terms import call_from_r, design_from_terms
from pyrclass.core.r_value import RValue
from pyrclass.core.record import require
from pyrclass.core.rng import Seed, stream
from pyrclass.models.rpart import diagnostics, in_r, native, prediction, pruning, show
from pyrclass.models.rpart.arguments import read_folds
from pyrclass.models.rpart.fields import RpartFields
from pyrclass.models.rpart.from_r import control_from_r, parms_from_r, record_from_r
from pyrclass.models.rpart.problem import Problem
from pyrclass.models.rpart.record import RpartRecord
from pyrclass.models.rpart.summary import summary_text
from pyrclass.trees.numbering import named_nodes, parents
from pyrclass.trees.outline import Outline
from pyrclass.trees.sizing import RULES, best_position, plot_errors, position_of_size

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class RpartFit(RpartFields):
    """A tree with the fields of R's `rpart` object, and R's functions on it as methods."""

    model = "rpart"

    @classmethod
    def from_r(cls, value: RValue) -> Self:
        classes = value.attribute("ylevels").strings()
        design = design_from_terms(value["terms"], value.attribute("xlevels"), classes)
        design.require_plain_terms("rpart")
        control, parms = control_from_r(value["control"]), parms_from_r(value, len(design.names))
        record = record_from_r(value, design.names, control, parms, len(value.get("na.action")))
        return cls(record, design, call_from_r(value.get("call")), "r")

    def _problem(self, purpose: str, r_defects: str | None = None) -> Problem:
        record, frame = self.record, self._training(purpose)
        problem = Problem(frame, record.control, record.parms, keeps_defects(r_defects))
        problem.require_match(len(record.where))
        return problem

    @public
    def predict(self, data: Any = None, type: str | None = None, *, seed: Seed = None) -> Any:
        """Mirrors `predict(fit, newdata, type)`, which draws nothing.

        `type` is "class" (the default for classes), "prob", "vector" for `yval` (the default
        otherwise), "matrix" for `yval2`, or "node" for the number of the node that a row reaches.
        """
        record, design = self.record, self.design
        types = ("class", "prob") * bool(design.levels) + ("vector", "matrix", "node")
        type, frame = one_of("type", type or types[0], types), self._rows(data)
        if data is None:
            at = record.where
            require(len(at) == len(frame), "the training rows are not those of the tree")
        elif self.handle is None or not len(frame):
            at = prediction.reached(record, frame.columns)
        else:
            at = in_r.reached(self.handle, frame)
        if type == "class":
            return design.classes((record.nodes.yval.astype(np.int32) - 1).take(at), frame.index)
        if type == "prob":
            shares = prediction.node_probabilities(record, len(design.levels))
            return design.by_class(shares.take(at, axis=0), frame.index)
        if type == "node":
            return pd.Series(record.nodes.number.take(at), frame.index, name="node")
        if type == "matrix" and record.nodes.yval2.size:
            return pd.DataFrame(record.nodes.yval2[at], frame.index, self._value_names())
        return design.numbers(record.nodes.yval.take(at), frame.index)

    @public
    def prune(
        self, cp: float | None = None, *, best: int | None = None, rule: str | None = None
    ) -> Self:
        """A smaller tree. Mirrors `prune(fit, cp)`.

        Instead of `cp`, give `best` leaves, or the `rule` "min" or "1se" for the smallest tree
        whose `xerror` is the least or within one standard error of it.
        """
        if sum(choice is not None for choice in (cp, best, rule)) != 1:
            raise ArgumentError("prune needs exactly one of cp, best and rule.")
        table, nodes = self.record.cptable, self.record.nodes
        # `nsplit` would not do, since snipping leaves the table as it was.
        sizes = np.sort(-nodes.complexity[nodes.inner]).searchsorted(-table[:, 0]) + 1
        if best is not None:
            cp = table[position_of_size(sizes, whole("best", best, 1)), 0]
        elif rule is not None:
            rule, (errors, spreads) = one_of("rule", rule, RULES), self._errors("rule")
            cp = table[best_position(sizes, errors, spreads, rule) if len(table) > 1 else 0, 0]
        else:
            cp = number("cp", cp)
        if self.handle is None or np.isnan(cp):
            return self._with(None, pruning.prune(self.record, cp))
        return self._with(*in_r.cut("prune_rpart", self.handle, self.record, self.design, cp))

    @public
    def snip(self, toss: Any) -> Self:
        """The tree with the numbered nodes as leaves. Mirrors `snip.rpart(fit, toss)`."""
        numbers = self.record.nodes.number
        cut = np.isin(np.arange(len(numbers)), named_nodes("toss", toss, numbers))
        if not (cut & self.record.nodes.inner).any():
            return self._with(self.handle, self.record)
        if self.handle is None:
            return self._with(None, pruning.snip(self.record, cut))
        return self._with(
            *in_r.cut("snip_rpart", self.handle, self.record, self.design, numbers[cut])
        )

    def _with(self, handle: Any, record: RpartRecord) -> Self:
        return type(self)(record, self.design, self.call, self.engine, self.training, handle)

    def _errors(self, purpose: str) -> np.ndarray:
        if self.record.cptable.shape[1] < 5:
            raise ArgumentError(f"{purpose} needs cross-validated errors. Refit with xval=10.")
        return self.record.cptable[:, 3:].T

    @public
    def xpred(
        self,
        xval: Any = 10,
        cp: Any = None,
        *,
        return_all: bool = False,
        r_defects: str | None = None,
        seed: Seed = None,
    ) -> pd.DataFrame:
        """Each row's `yval` when it is held out, for each `cp`. Mirrors `xpred.rpart`.

        `xval` is a number of folds, or a fold for each training row. With `return_all`, each `cp`
        has a column for every statistic of the node.
        """
        problem = self._problem("xpred()", r_defects)
        folds = read_folds(xval, problem.frame)
        if not np.max(folds) or len(problem.frame) < 2:
            raise ArgumentError("xpred needs at least two folds and two rows.")
        thresholds = self._thresholds(cp)
        width = problem.n_values if flag("return_all", return_all) else 1
        size = 16 * len(problem.frame) * len(thresholds) * width
        require_memory(size, "The held-out predictions", "Ask for fewer values of cp.")
        cost = problem.parms.cost
        if problem.keep:
            parms = dataclasses.replace(problem.parms, cost=np.ones(len(cost)))
            problem = dataclasses.replace(problem, parms=parms)
        elif cost.min() != cost.max():
            warn_corrected("rpart_xpred_cost")
        with stream(seed) as rng:
            engine = native.xpred if self.handle is None else in_r.xpred
            values = engine(problem, folds, thresholds, return_all, rng)
        columns = pd.Index(format_numbers(thresholds, nan="NaN"), name="cp")
        if width > 1:
            names = [name for name in self._value_names() if not name.startswith("prob ")]
            columns = pd.MultiIndex.from_product([columns, names])
        return pd.DataFrame(values.reshape(len(values), -1), problem.frame.index, columns)

    def _thresholds(self, cp: Any) -> np.ndarray:
        steps, grown_at = self.record.cptable[:, 0], self.record.control.cp
        if cp is None:
            return native.midway(steps, (1 + steps[0]) / 2)
        thresholds = floats("cp", cp).ravel()
        if not len(thresholds) or thresholds[-1] < grown_at or (np.diff(thresholds) > 0).any():
            raise ArgumentError(
                f"cp must be in falling order, and no lower than the fit's own, {grown_at:g}."
            )
        return thresholds

    @public
    def residuals(self, type: str = "usual", *, r_defects: str | None = None) -> pd.Series:
        """Mirrors `residuals(fit, type)`, with the types "usual", "pearson" and "deviance"."""
        type = one_of("type", type, diagnostics.RESIDUAL_TYPES)
        problem = self._problem("residuals()", r_defects)
        values = diagnostics.residuals(self.record, problem, type)
        return pd.Series(values, problem.frame.index, name="residual")

    @public
    def path(self, nodes: Any) -> dict[int, list[str]]:
        """For each numbered node, the tests from the root down to it. Mirrors `path.rpart`."""
        numbers = self.record.nodes.number
        labels, above = show.labels(self.record, self.design, 4), parents(numbers)

        def tests(node: int) -> list[str]:
            return [*tests(above[node]), labels[node]] if node >= 0 else []

        return {int(numbers[node]): tests(node) for node in named_nodes("nodes", nodes, numbers)}

    def why_no_split(self) -> Text:
        """Why the tree is only a root, and what to change."""
        problem = None if self.training is None else self._problem("why_no_split()")
        return Text(diagnostics.why_no_split(self.record, problem))

    def outline(self) -> Outline:
        return show.outline(self.record, self.design)

    def __str__(self) -> str:
        return show.tree_text(self.record, self.design)

    @public
    def printcp(self, digits: int = 5) -> Text:
        """The cp table with its heading. Mirrors `printcp(fit)`, but returns the text."""
        return Text(
            show.cp_text(self.record, self.design, self.call, whole("digits", digits, 1, 15))
        )

    @public
    def summary(self, cp: float = 0, digits: int = 7) -> Text:
        """Every node with its competing and surrogate splits. Mirrors `summary(fit, cp)`."""
        cp, digits = number("cp", cp), whole("digits", digits, 1, 15)
        return Text(summary_text(self.record, self.design, self.call, cp, digits))

    @public
    def plotcp(self, ax: Axes | None = None) -> Axes:
        """The cross-validated error against the size of the tree. Mirrors `plotcp(fit)`."""
        (errors, spreads), table = self._errors("plotcp()"), self.record.cptable
        sizes, cp = table[:, 1].astype(np.int64) + 1, native.midway(table[:, 0], np.inf)
        return plot_errors(ax, sizes, errors, spreads, cp, ("cross-validated relative error", "cp"))
