"""The fields of R's rpart object as pandas objects."""

from __future__ import annotations

import dataclasses
from typing import Any

import numpy as np
import pandas as pd

from pyrclass.models.rpart import show
from pyrclass.models.rpart.record import CP_COLUMNS, RpartRecord
from pyrclass.trees.fit import SingleTreeFit


class RpartFields(SingleTreeFit[RpartRecord]):
    @property
    def method(self) -> str:
        return self.record.parms.method

    @property
    def control(self) -> dict[str, Any]:
        return dataclasses.asdict(self.record.control)

    @property
    def parms(self) -> dict[str, Any]:
        """The prior, loss and split rule for classes; the shrinkage and error for rates."""
        parms = self.record.parms
        if self.levels is None:
            rates = {"shrink": parms.shrink, "rate_error": parms.rate_error}
            return rates if parms.method == "poisson" else {}
        classes = self.levels[: len(parms.prior)]
        return {
            "prior": pd.Series(parms.prior, classes, name="prior", copy=True),
            "loss": pd.DataFrame(parms.loss, classes, classes, copy=True),
            "split": parms.split,
        }

    def _numbers(self) -> pd.Index:
        return pd.Index(self.record.nodes.number, name="node", copy=True)

    @property
    def frame(self) -> pd.DataFrame:
        """One row for each node, by its number. R's matrix column is the field `yval2`."""
        nodes = self.record.nodes
        names = np.array([*self.design.names, "<leaf>"], object)[nodes.variable]
        numeric = ("n", "wt", "dev", "yval", "complexity", "ncompete", "nsurrogate")
        columns = {"var": names} | {name: getattr(nodes, name) for name in numeric}
        return pd.DataFrame(columns, self._numbers())

    def _value_names(self) -> list[str]:
        classes = self.design.levels[: len(self.record.parms.prior)]
        by_class = [f"{kind} {level}" for kind in ("count", "prob") for level in classes]
        return ["yval", *by_class, "nodeprob"] if classes else ["yval", "events"]

    @property
    def yval2(self) -> pd.DataFrame | None:
        """R's `frame$yval2`, which anova lacks."""
        values = self.record.nodes.yval2
        if not values.size:
            return None
        return pd.DataFrame(values, self._numbers(), self._value_names(), copy=True)

    @property
    def splits(self) -> pd.DataFrame:
        """For each inner node its primary split, competitors and surrogates, by variable."""
        splits = self.record.splits
        names = pd.Index(self.design.names, name="var").take(splits.variable)
        columns = ("count", "ncat", "improve", "index", "adj")
        return pd.DataFrame({name: getattr(splits, name) for name in columns}, names)

    @property
    def csplit(self) -> pd.DataFrame:
        """A row for each split of a factor: 1 sends a level left, 3 right, and 2 nowhere."""
        sides = self.record.splits.csplit
        rows, levels = (pd.RangeIndex(1, size + 1) for size in sides.shape)
        return pd.DataFrame(sides.astype(np.int64), rows, levels)

    @property
    def cptable(self) -> pd.DataFrame:
        table = self.record.cptable
        columns = dict(zip(CP_COLUMNS, table.T, strict=False))
        columns["nsplit"] = table[:, 1].astype(np.int64)
        return pd.DataFrame(columns, pd.RangeIndex(1, len(table) + 1))

    @property
    def where(self) -> pd.Series:
        """The row of `frame`, counted from 1, in which each training row ends."""
        at = self.record.where.astype(np.int64) + 1
        known = self.training is not None and len(self.training) == len(at)
        return pd.Series(at, self._training("where").index if known else None, name="where")

    @property
    def variable_importance(self) -> pd.Series:
        names, values = show.ranked_importance(self.record, self.design)
        return pd.Series(values, names, name="importance")

    def tidy(self) -> pd.DataFrame:
        """One row for each node, with the test that leads to it."""
        nodes, classes = self.record.nodes, self.levels
        fitted = nodes.yval if classes is None else classes.take(nodes.yval.astype(np.int64) - 1)
        columns = {
            "node": nodes.number,
            "split": show.labels(self.record, self.design),
            "n": nodes.n,
            "dev": nodes.dev,
            "yval": fitted,
            "complexity": nodes.complexity,
            "leaf": ~nodes.inner,
        }
        return pd.DataFrame(columns)

    def glance(self) -> pd.DataFrame:
        """`xerror` and `xstd` are missing if no row of `cptable` describes this tree."""
        nodes, table = self.record.nodes, self.record.cptable
        size = np.count_nonzero(nodes.inner)
        with np.errstate(all="ignore"):
            error = nodes.dev[~nodes.inner].sum() / nodes.dev[0]
        # A snipped tree may have a row's size, and yet be another tree.
        same = (table[:, 1] == size) & np.isclose(table[:, 2], error, 1e-9, 0)
        own = table[same & (len(table) > 1 or table[0, -1] != 0), 3:]
        xerror, xstd = own[0] if own.size else (np.nan, np.nan)
        return self._glance(
            method=self.method, leaves=size + 1, rel_error=error, xerror=xerror, xstd=xstd
        )
