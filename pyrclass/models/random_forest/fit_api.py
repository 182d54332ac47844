"""The result of `random_forest`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from pyrclass.core.arguments import flag, floats, public, whole
from pyrclass.core.columns import as_factor, read_column
from pyrclass.core.errors import ArgumentError
from pyrclass.core.frame import ModelFrame, pandas_values
from pyrclass.core.r_terms import call_from_r
from pyrclass.core.r_value import RValue
from pyrclass.core.rng import Seed
from pyrclass.core.table import Table
from pyrclass.models.random_forest import dependence, inspection, show
from pyrclass.models.random_forest.fields import OutcomeFields, forwarded, tree_numbers
from pyrclass.models.random_forest.from_r import read_saved
from pyrclass.models.random_forest.predict_api import PredictingForest
from pyrclass.models.random_forest.proximity import require_room
from pyrclass.models.random_forest.record import classes_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class RandomForestFit(PredictingForest):
    """The fields have the names of R's `randomForest` object, and are None where R's are NULL."""

    model = "random_forest"

    y = forwarded("y", "The response.")
    predicted = forwarded("predicted", "The out-of-bag predictions.")
    votes = forwarded("votes", "The shares of the out-of-bag votes.")
    err_rate = forwarded("err_rate", "The out-of-bag error after each tree, overall and by class.")
    confusion = forwarded("confusion", "True classes in the rows, out-of-bag ones in the columns.")
    mse = forwarded("mse", "The out-of-bag mean squared error after each tree.")
    rsq = forwarded("rsq", "The share of variance explained after each tree.")
    proximity = forwarded("proximity", "The share of trees in which two rows meet in a leaf.")

    @classmethod
    def from_r(cls, value: RValue) -> Self:
        return cls(*read_saved(value), call_from_r(value.get("call")), "r")

    @property
    def type(self) -> str:
        if self.design.response is None:
            return "unsupervised"
        return "classification" if self.design.levels else "regression"

    @property
    def ntree(self) -> int:
        return self.record.ntree

    @property
    def mtry(self) -> int:
        return self.record.mtry

    @property
    def out_of_bag(self) -> OutcomeFields:
        return OutcomeFields(self.record.oob, self.design, None)

    @property
    def test(self) -> OutcomeFields | None:
        """The results for `xtest`, with the same fields as `out_of_bag`."""
        test = self.record.test
        return None if test is None else OutcomeFields(test, self.design, self.record.oob.index)

    @property
    def oob_times(self) -> pd.Series:
        return pd.Series(self.record.oob_times, self.record.oob.index, name="oob_times", copy=True)

    @property
    def inbag(self) -> pd.DataFrame | None:
        inbag, index = self.record.inbag, self.record.oob.index
        return None if inbag is None else _table(inbag.T, index, tree_numbers(self.ntree))

    @property
    def importance_sd(self) -> pd.DataFrame | None:
        columns = inspection.permutation_columns(self.design)
        return _table(self.record.permutation_sd, self.design.names, columns)

    @property
    def local_importance(self) -> pd.DataFrame | None:
        return _table(self.record.local_importance, self.design.names, self.record.oob.index)

    @property
    def coefs(self) -> pd.Series | None:
        coefs = self.record.coefs
        return None if coefs is None else pd.Series(coefs, ["Intercept", "Slope"], copy=True)

    @public
    def importance(
        self, type: int | None = None, class_: Any = None, scale: bool = True
    ) -> pd.DataFrame:
        """Mirrors `importance(fit, type, class, scale)`; `scale=False` gives `fit$importance`.

        `type` 1 is the permutation measure, overall or for `class_`, and 2 the fall in impurity.
        """
        table = inspection.importance_table(self.record, self.design, flag("scale", scale))
        if type is None and class_ is None:
            return table
        if type is not None and whole("type", type, 1, 2) == 2:
            if class_ is not None:
                raise ArgumentError("class_ applies only to the permutation measure, type=1.")
            return table.iloc[:, [-1]]
        if self.record.permutation is None:
            raise ArgumentError("The permutation measure needs a fit with importance=True.")
        if class_ is None:
            return table.iloc[:, [-2]]
        classes = list(classes_of(self.design))
        return table.iloc[:, [dependence.position_of("class_", class_, classes)]]

    @public
    def get_tree(self, k: int = 1, label_var: bool = False) -> pd.DataFrame:
        """The nodes of tree `k`, counted from 1. Mirrors `getTree(fit, k, labelVar)`."""
        number = whole("k", k, 1, self.ntree) - 1
        return inspection.tree_table(self._trees, self.design, number, flag("label_var", label_var))

    @public
    def treesize(self, terminal: bool = True) -> pd.Series:
        """The leaves, or all the nodes, of each tree. Mirrors `treesize(fit, terminal)`."""
        sizes = (self._trees.sizes + 1) // 2 if flag("terminal", terminal) else self._trees.sizes
        return pd.Series(sizes, tree_numbers(self.ntree), name="treesize", copy=True)

    @public
    def var_used(self, by_tree: bool = False, count: bool = True) -> Any:
        """How often, or whether, each predictor is split on. Mirrors `varUsed`."""
        counts = inspection.split_counts(self._trees, self.design)
        counts = counts if flag("by_tree", by_tree) else counts.sum(axis=1).rename("splits")
        return counts if flag("count", count) else counts > 0

    def margin(self) -> pd.Series:
        """The true class's share of the votes, less the largest other. Mirrors `margin(fit)`."""
        oob = self.record.oob
        if oob.votes is None or oob.y is None:
            raise ArgumentError("margin() needs a classification.")
        return pd.Series(inspection.margins(oob.votes, oob.y), oob.index, name="margin")

    def _proximities(self, purpose: str) -> np.ndarray:
        if self.record.oob.proximity is None:
            raise ArgumentError(f"{purpose} needs a fit with proximity=True.")
        return self.record.oob.proximity

    def outlier(self) -> pd.Series:
        """How far each row lies from the others of its class. Mirrors `outlier(fit)`."""
        oob = self.record.oob
        if self.type == "regression":
            raise ArgumentError("outlier() does not apply to a regression.")
        groups = np.zeros(len(oob.index)) if oob.y is None else oob.y
        values = inspection.outlyingness(self._proximities("outlier()"), groups)
        return pd.Series(values, oob.index, name="outlier")

    @public
    def mds(self, k: int = 2) -> pd.DataFrame:
        """Classical scaling of 1 - proximity. Mirrors `MDSplot(fit, fac, k)$points`, up to sign."""
        proximity = self._proximities("Scaling")
        require_room(len(proximity))
        k = whole("k", k, 1, len(proximity) - 1)
        points = inspection.scaled_coordinates(proximity, k)
        return pd.DataFrame(points, self.record.oob.index, [f"Dim {j + 1}" for j in range(k)])

    @public
    def partial_dependence(
        self,
        x_var: str,
        data: Any = None,
        *,
        which_class: Any = None,
        n_pt: int | None = None,
        w: Any = None,
        seed: Seed = None,
    ) -> pd.Series:
        """Mirrors `partialPlot(fit, pred.data, x.var, which.class, w, plot = FALSE, n.pt)`.

        The index holds R's `x` and the values its `y`. `data` defaults to the training rows.
        """

        def predict(frame: ModelFrame) -> np.ndarray:
            kind = "prob" if self.design.levels else "response"
            return self.predict(frame, kind, seed=seed).to_numpy()

        frame = self._new_rows(data)
        weights = np.ones(len(frame)) if w is None else floats("w", self._per_row("w", w, data))
        return dependence.partial_dependence(predict, frame, x_var, which_class, n_pt, weights)

    def _per_row(self, name: str, values: Any, data: Any = None) -> pd.Series:
        """A column name, a sequence or a Series, for the rows of `data` or the training rows."""
        if data is None and isinstance(values, str):
            data = self._training(f"A column name for {name}").to_pandas()
        rows = pd.DataFrame(index=self.record.oob.index) if data is None else data
        return Table(rows).per_row(name, values)

    @public
    def plot(self, ax: Axes | None = None) -> Axes:
        """The error against the number of trees. Mirrors `plot(fit)`.

        A forest without errors shows the scaling of its proximities, or else its importance.
        """
        if self.record.oob.errors is not None:
            return show.plot_errors(self.out_of_bag, self.test, ax)
        plot = self.plot_importance if self.record.oob.proximity is None else self.plot_mds
        return plot(ax)

    @public
    def plot_importance(
        self,
        ax: Axes | None = None,
        *,
        type: int | None = None,
        class_: Any = None,
        scale: bool = True,
        n_var: int = 30,
    ) -> Axes:
        """One measure, by default permutation if there is one. Mirrors `varImpPlot(fit, ...)`."""
        if type is None and class_ is None:
            type = 2 if self.record.permutation is None else 1
        values = self.importance(type, class_, scale).iloc[:, 0]
        return show.plot_importance(values, whole("n_var", n_var, 1), ax)

    @public
    def plot_partial(
        self,
        x_var: str,
        data: Any = None,
        *,
        which_class: Any = None,
        n_pt: int | None = None,
        w: Any = None,
        ax: Axes | None = None,
    ) -> Axes:
        """`partial_dependence` as a curve or bars. Mirrors `partialPlot(fit, data, x.var)`."""
        curve = self.partial_dependence(
            x_var, data, which_class=which_class, n_pt=n_pt, w=w, seed=0
        )
        position = self.design.names.index(curve.index.name)
        deciles = np.nanquantile(self._rows(data).columns[position], np.arange(1, 10) / 10)
        variable = self.design.variables[position]
        ticks = pandas_values(variable, deciles) if variable.kind == "numeric" else deciles
        return show.plot_partial(curve, ticks, bool(self.design.levels), ax)

    @public
    def plot_mds(self, ax: Axes | None = None, *, fac: Any = None) -> Axes:
        """The rows on two scaled axes, coloured by class or by `fac`. Mirrors `MDSplot`."""
        points = self.mds()
        codes, levels = self.record.oob.y if self.design.levels else None, self.design.levels
        if fac is not None:
            column = as_factor(read_column(self._per_row("fac", fac), "fac"))
            codes, levels = column.codes(), column.levels
        return show.plot_mds(points.to_numpy(), codes, levels, ax)

    def __str__(self) -> str:
        facts = {
            "Type of random forest": self.type,
            "Number of trees": self.ntree,
            "No. of variables tried at each split": self.mtry,
        }
        head = [f"{label:>36}: {value}" for label, value in facts.items()]
        rest = show.results_lines(self.out_of_bag, self.test, self.design.levels, self.record.coefs)
        return "\n".join(["", "Call:", f" {self.call} ", *head, "", *rest])

    def tidy(self) -> pd.DataFrame:
        """One row for each predictor, with its unscaled importance."""
        table = self.importance(scale=False).iloc[:, -2:]
        return table.rename_axis("term").reset_index()

    def glance(self) -> pd.DataFrame:
        figures: dict[str, Any] = {"type": self.type, "ntree": self.ntree, "mtry": self.mtry}
        if self.err_rate is not None:
            figures["oob_error"] = self.err_rate.iloc[-1, 0]
        if self.mse is not None:
            figures |= {"mse": self.mse.iloc[-1], "rsq": self.rsq.iloc[-1]}
        return self._glance(**figures).assign(nobs=len(self.record.oob.index))


def _table(values: np.ndarray | None, index: Any, columns: Any) -> pd.DataFrame | None:
    return None if values is None else pd.DataFrame(values, index, columns, copy=True)
