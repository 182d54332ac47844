"""`gbm` and its result."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pyrclass.bridge.script import Script
from pyrclass.core.arguments import flag, one_of, public, whole
from pyrclass.core.defects import warn_corrected
from pyrclass.core.errors import ArgumentError, DataError, warn
from pyrclass.core.fit import Fit, call_text
from pyrclass.core.frame import ModelFrame
from pyrclass.core.magnitudes import refuse_overflowing_cuts
from pyrclass.core.memory import require_memory
from pyrclass.core.rng import Seed, stream
from pyrclass.core.training_frame import model_frame
from pyrclass.models.gbm import dependence, native, perf, show
from pyrclass.models.gbm.folds import draw_folds
from pyrclass.models.gbm.from_r import record_from_r
from pyrclass.models.gbm.problem import read_problem, read_response, read_settings
from pyrclass.models.gbm.record import GbmRecord

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SCRIPT = Script("gbm", "gbm")


@public
def gbm(
    formula: str,
    data: Any,
    *,
    distribution: str | None = None,
    weights: Any = None,
    var_monotone: Any = None,
    n_trees: int = 100,
    interaction_depth: int = 1,
    n_minobsinnode: int = 10,
    shrinkage: float = 0.1,
    bag_fraction: float = 0.5,
    train_fraction: float = 1,
    cv_folds: int = 0,
    class_stratify_cv: bool = False,
    n_cores: int | None = None,
    subset: Any = None,
    na_action: str = "pass",
    r_defects: str | None = None,
    engine: str = "auto",
    seed: Seed = None,
) -> GbmFit:
    """Gradient boosting. Mirrors `gbm::gbm(formula, distribution, data, weights, ...)`.

    `distribution` is "gaussian", "bernoulli" or "adaboost". By default it is "bernoulli" for two
    classes, of which the second counts as 1, and otherwise "gaussian". `interaction_depth` is the
    number of splits in a tree. No process is started: `n_cores=1` only selects the draws that R
    takes with `n.cores = 1`.
    """
    na_action = one_of("na_action", na_action, ("pass", "omit", "fail"))
    rows: dict[str, Any] = {"subset": subset, "weights": weights, "na_action": na_action}
    frame = model_frame(formula, data, drop_unused=True, **rows)
    frame.design.require_plain_terms("gbm")
    refuse_overflowing_cuts(frame)
    frame, distribution = read_response(frame, distribution)
    growth = {
        "n_trees": n_trees,
        "interaction_depth": interaction_depth,
        "n_minobsinnode": n_minobsinnode,
        "shrinkage": shrinkage,
        "bag_fraction": bag_fraction,
        "var_monotone": var_monotone,
    }
    settings = read_settings(frame.design, distribution, **growth)
    testing: dict[str, Any] = {
        "train_fraction": train_fraction,
        "cv_folds": cv_folds,
        "class_stratify_cv": class_stratify_cv,
        "n_cores": n_cores,
    }
    problem = read_problem(frame, settings, r_defects=r_defects, **testing)
    engine = _SCRIPT.choose(engine)
    with stream(seed) as rng:
        if engine == "native":
            handle, record = None, native.fit(problem, rng)
        else:
            # R's complaints about a fold do not say that it is one.
            draw_folds(problem, rng.copy())
            handle, value = _SCRIPT.fit("fit_gbm", rng, frame, **problem.r_options)
            record = record_from_r(value, problem)
    if not np.isfinite(record.fit).all():
        raise DataError(
            "The fit overflowed, or a leaf has no weight. Lower shrinkage, rescale the response, "
            "or drop the rows whose weight is 0."
        )
    warn_corrected(*problem.corrected)
    call = call_text(gbm, frame.design, distribution=distribution, **growth, **testing, **rows)
    return GbmFit(record, frame.design, call, engine, frame, handle)


class GbmFit(Fit[GbmRecord]):
    """The fields have the names of R's `gbm` object."""

    model = "gbm"
    unseen_levels = "missing"

    @property
    def distribution(self) -> str:
        return self.record.distribution

    @property
    def n_trees(self) -> int:
        return len(self.record.trees)

    @property
    def init_f(self) -> float:
        return self.record.trees.init_f

    def _by_iteration(self, name: str) -> pd.Series:
        index = pd.RangeIndex(1, self.n_trees + 1, name="n_trees")
        return pd.Series(self._field(name), index, name=name, copy=True)

    def _by_row(self, name: str) -> pd.Series:
        values, frame = self._field(name), self.training
        known = frame is not None and len(frame) == len(self.record.fit)
        index = frame.index[: len(values)] if frame and known else None
        return pd.Series(values, index, name=name, copy=True)

    def _field(self, name: str) -> np.ndarray:
        if (values := getattr(self.record, name)) is None:
            raise ArgumentError(f"{name} needs a fit with cv_folds above 1.")
        return values

    @property
    def fit(self) -> pd.Series:
        """The link of each row after all trees."""
        return self._by_row("fit")

    @property
    def train_error(self) -> pd.Series:
        return self._by_iteration("train_error")

    @property
    def valid_error(self) -> pd.Series:
        """The loss on the rows that `train_fraction` leaves out."""
        return self._by_iteration("valid_error")

    @property
    def oobag_improve(self) -> pd.Series:
        return self._by_iteration("oobag_improve")

    @property
    def cv_error(self) -> pd.Series:
        return self._by_iteration("cv_error")

    @property
    def cv_fitted(self) -> pd.Series:
        """The link of each training row under the fold that held it out, at the best size."""
        return self._by_row("cv_fitted")

    @property
    def c_splits(self) -> list[np.ndarray]:
        """For each split on a factor, -1 for the levels that go left and 1 for the others."""
        return [sides[sides != 0] for sides in self.record.trees.sides]

    @public
    def pretty_tree(self, i_tree: int = 1) -> pd.DataFrame:
        """The nodes of one tree, counted from 1. Mirrors `pretty.gbm.tree(fit, i.tree)`."""
        return show.tree_table(self.record, whole("i_tree", i_tree, 1, self.n_trees) - 1)

    def _count(self, n_trees: Any, default: int) -> int:
        count = default if n_trees is None else whole("n_trees", n_trees, 1)
        if count > self.n_trees:
            warn(f"n_trees is {count:,}, but the fit has only {self.n_trees:,}. All are used.")
        return min(count, self.n_trees)

    @np.errstate(over="ignore")
    def _response(self, link: np.ndarray) -> np.ndarray:
        if self.distribution == "gaussian":
            return link
        return 1 / (1 + np.exp(-link * (2 if self.distribution == "adaboost" else 1)))

    @public
    def predict(
        self, data: Any = None, type: str | None = None, *, n_trees: Any = None, seed: Seed = None
    ) -> Any:
        """Mirrors `predict(fit, newdata, n.trees, type)`. It takes no draws.

        `type` is "class" or "prob" for classes, or R's "link" or "response". `n_trees` defaults to
        the best by the test rows or by cross-validation, and otherwise to all. Several numbers give
        a column each.
        """
        types = ("class", "prob") * bool(self.design.levels) + ("response", "link")
        type, frame = one_of("type", type or types[0], types), self._rows(data)
        several, default = pd.api.types.is_list_like(n_trees), perf.default_count(self.record)
        counts = [self._count(count, default) for count in (n_trees if several else [n_trees])]
        if not counts:
            raise ArgumentError("n_trees is empty. Give at least one number, or leave it out.")
        if several and type in ("class", "prob"):
            raise ArgumentError('Several n_trees need type="link" or type="response".')
        distinct, positions = np.unique(counts, return_inverse=True)
        link = self._link(frame, distinct)
        if type == "class":
            return self.design.classes((link[0] > 0).astype(np.int8), frame.index)
        values = link if type == "link" else self._response(link)
        if type == "prob":
            return self.design.by_class(np.array([1 - values[0], values[0]]).T, frame.index)
        if several:
            return pd.DataFrame(values[positions].T, frame.index, pd.Index(counts, name="n_trees"))
        return self.design.numbers(values[0], frame.index)

    def _link(self, frame: ModelFrame, counts: np.ndarray) -> np.ndarray:
        require_memory(24 * len(counts) * len(frame), "These predictions", "Pass fewer n_trees.")
        if self.handle is None or not len(frame):
            return native.predict(self.record.trees, self.design, frame.columns, counts)
        link = _SCRIPT.call("predict_gbm", None, self.handle, frame, counts)
        return link.floats().reshape(len(counts), len(frame))

    @public
    def perf(self, method: str | None = None) -> int:
        """The best number of trees by "cv", "test" or "OOB". Mirrors `gbm.perf(fit, method = )`."""
        return perf.best_count(self.record, perf.read_method(self.record, method))

    @public
    def plot_perf(self, method: str | None = None, ax: Axes | None = None) -> Axes:
        """The errors against the number of trees, with the best marked, as `gbm.perf` draws."""
        return show.plot_errors(self.record, perf.read_method(self.record, method), ax)

    @public
    def relative_influence(self, n_trees: int | None = None) -> pd.Series:
        """The sum of each predictor's gains. Mirrors `relative.influence(fit, n.trees)`."""
        count, names = self._count(n_trees, perf.default_count(self.record)), self.design.names
        return pd.Series(
            perf.influence(self.record.trees, len(names), count), names, name="rel.inf"
        )

    @public
    def summary(
        self, n_trees: int | None = None, *, order: bool = True, normalize: bool = True
    ) -> pd.DataFrame:
        """The relative influence in percent, by default of all trees. Mirrors `summary(fit)`."""
        shares = self.relative_influence(self._count(n_trees, self.n_trees))
        if flag("order", order):
            shares = shares.sort_values(ascending=False, kind="stable")
        if flag("normalize", normalize):
            shares = 100 * shares / shares.sum()
        return pd.DataFrame({"var": shares.index, "rel.inf": shares})

    @public
    def plot_influence(
        self, n_trees: int | None = None, ax: Axes | None = None, *, c_bars: int = 30
    ) -> Axes:
        """The bars that `summary(fit)` draws, for the `c_bars` most influential predictors."""
        shares = self.summary(n_trees)["rel.inf"]
        return show.plot_influence(shares.head(whole("c_bars", c_bars, 1)), ax)

    def _dependence(
        self, chosen: list[int], n_trees: int | None, type: str, resolution: int
    ) -> tuple[list[pd.Series], np.ndarray]:
        type, count = one_of("type", type, ("link", "response")), self._count(n_trees, self.n_trees)
        values, link = dependence.on_grid(self.record, self.design, chosen, count, resolution)
        return values, link if type == "link" else self._response(link)

    @public
    def partial_dependence(
        self,
        i_var: Any = None,
        *,
        n_trees: int | None = None,
        type: str = "link",
        continuous_resolution: int = 100,
    ) -> pd.DataFrame:
        """The fit `y` over the named predictors. Mirrors `plot(fit, i.var, return.grid = TRUE)`."""
        chosen = dependence.read_variables(self.design, i_var)
        return dependence.as_table(*self._dependence(chosen, n_trees, type, continuous_resolution))

    @public
    def plot(
        self,
        ax: Axes | None = None,
        *,
        i_var: Any = None,
        n_trees: int | None = None,
        type: str = "link",
        continuous_resolution: int = 100,
    ) -> Axes:
        """The partial dependence on one or two named predictors. Mirrors `plot(fit, i.var)`."""
        chosen = dependence.read_variables(self.design, i_var)
        if len(chosen) > 2:
            raise ArgumentError(
                "plot draws one or two predictors. Use partial_dependence for more."
            )
        values, effect = self._dependence(chosen, n_trees, type, continuous_resolution)
        label = show.effect_label(self.record, self.design, type)
        return show.plot_dependence(values, effect, label, ax)

    def __str__(self) -> str:
        return show.fit_text(self.record, self.design, self.call)

    def tidy(self) -> pd.DataFrame:
        """One row for each predictor, with its relative influence in percent."""
        return self.summary().set_axis(["term", "influence"], axis=1).reset_index(drop=True)

    def glance(self) -> pd.DataFrame:
        """The errors are those at `best_n_trees`, the number that `predict` uses."""
        record, best = self.record, perf.default_count(self.record)
        return self._glance(
            distribution=record.distribution,
            n_trees=self.n_trees,
            best_n_trees=best,
            train_error=record.train_error[best - 1],
            valid_error=record.valid_error[best - 1],
            cv_error=np.nan if record.cv_error is None else record.cv_error[best - 1],
        ).assign(nobs=len(record.fit))
