"""`logistic` and its result."""

from __future__ import annotations

from statistics import NormalDist
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from pyrclass.bridge.handle import Handle
from pyrclass.bridge.script import Script
from pyrclass.core.arguments import flag, one_of, positive, public, whole
from pyrclass.core.defects import keeps_defects, warn_corrected
from pyrclass.core.design import Design
from pyrclass.core.errors import ArgumentError, listing, warn
from pyrclass.core.fit import Fit, call_text
from pyrclass.core.frame import ModelFrame
from pyrclass.core.memory import require_memory
from pyrclass.core.model_matrix import term_names
from pyrclass.core.r_print import Text
from pyrclass.core.r_terms import call_from_r
from pyrclass.core.r_value import RValue
from pyrclass.core.rng import Seed
from pyrclass.models.logistic import native, show
from pyrclass.models.logistic.binomial import (
    probability_and_slope,
    second_is_likelier,
    unit_deviances,
)
from pyrclass.models.logistic.from_r import design_from_r, record_from_r
from pyrclass.models.logistic.problem import Problem, read_problem
from pyrclass.models.logistic.record import LogisticRecord

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SCRIPT = Script("logistic", "stats")
# Log odds with a standard error above this have no finite estimate.
_DIVERGING_ERROR = 100
# Two fits that reach the same maximum differ by far less than this share of the null deviance.
_CLEAR_GAIN = 1e-6


@public
def logistic(
    formula: str,
    data: Any,
    *,
    weights: Any = None,
    epsilon: float = 1e-8,
    maxit: int = 25,
    subset: Any = None,
    na_action: str = "omit",
    r_defects: str | None = None,
    engine: str = "auto",
    seed: Seed = None,
) -> LogisticFit:
    """Logistic regression. Mirrors `glm(formula, binomial, data, weights, epsilon =, maxit =)`.

    It models the second of two classes, `cbind(successes, failures)`, or a proportion whose trials
    are the `weights`. An offset goes in the formula, as `offset(x)`. Nothing is drawn from `seed`.
    """
    problem = read_problem(formula, data, weights, subset, na_action)
    epsilon, maxit = positive("epsilon", epsilon), whole("maxit", maxit, 1, 10_000)
    frame, engine = problem.frame, _SCRIPT.choose(engine)
    handle, record = _fitted(problem, engine, epsilon, maxit, None)
    if not keeps_defects(r_defects) and record.separated and problem.trials.max() > 1:
        # Steps that overshot look like separation, but a milder start finds a lower deviance.
        other_handle, other = _fitted(problem, engine, epsilon, maxit, (problem.y + 0.5) / 2)
        if record.deviance - other.deviance > _CLEAR_GAIN * other.null_deviance:
            handle, record = other_handle, other
            warn_corrected("glm_start")
    _warn_of_trouble(record, frame.design)
    options = {"weights": weights, "epsilon": epsilon, "maxit": maxit, "subset": subset}
    call = call_text(logistic, frame.design, **options)
    return LogisticFit(record, frame.design, call, engine, frame, handle)


def _fitted(
    problem: Problem, engine: str, epsilon: float, maxit: int, start: np.ndarray | None
) -> tuple[Handle | None, LogisticRecord]:
    if engine == "native":
        return None, native.fit(problem, epsilon, maxit, start)
    width = len(term_names(problem.frame.design))
    require_memory(3 * 8 * width**2, "R's triangular factor", 'Pass engine="native".')
    handle, value = _SCRIPT.fit("fit_logistic", None, problem.frame, epsilon, maxit, start)
    return handle, record_from_r(value, problem.classes, problem.frame.n_dropped)


def _warn_of_trouble(record: LogisticRecord, design: Design) -> None:
    if record.rank < len(record.coefficients):
        names = np.array(term_names(design), object)[~record.estimated]
        warn(
            f"There is no coefficient for {listing(names)}: each is constant, or collinear with "
            "earlier columns."
        )
    if not record.converged:
        warn(f"The algorithm did not converge in {record.iterations} iterations.")
    if record.separated:
        warn(
            "Fitted probabilities numerically 0 or 1 occurred. The predictors may separate the "
            "classes, and then the coefficients and their standard errors mean little."
        )


class LogisticFit(Fit[LogisticRecord]):
    """The fields have the names of R's `glm` object."""

    model = "logistic"

    @classmethod
    def from_r(cls, value: RValue) -> Self:
        design = design_from_r(value)
        classes = np.arange(len(design.levels), dtype=np.int64)
        record = record_from_r(value, classes, len(value.get("na.action")))
        return cls(record, design, call_from_r(value.get("call")), "r")

    @property
    def tolerances(self) -> dict[str, float]:  # type: ignore[override]
        """Under separation 1 - p keeps a few digits only, and their rounding steers the steps."""
        if self.training is None:
            return {}
        diverges = native.link_errors(self.record, self.training).max() > _DIVERGING_ERROR
        fields = ("coefficients", "covariance", "deviance", "aic", "probabilities")
        return dict.fromkeys(fields, 1e-3) if diverges else {}

    @property
    def coefficients(self) -> pd.Series:
        """NaN for an aliased column."""
        names = term_names(self.design)
        return pd.Series(self.record.coefficients, names, name="coefficients", copy=True)

    @property
    def coef_table(self) -> pd.DataFrame:
        """R's `coef(summary(fit))`, which leaves out aliased columns."""
        return show.coefficient_table(self.record, self.design)[self.record.estimated]

    @property
    def aliased(self) -> pd.Series:
        return self.coefficients.isna().rename("aliased")

    @property
    def deviance(self) -> float:
        return self.record.deviance

    @property
    def null_deviance(self) -> float:
        return self.record.null_deviance

    @property
    def aic(self) -> float:
        return self.record.aic

    @property
    def df_residual(self) -> int:
        return self.record.df_residual

    @property
    def df_null(self) -> int:
        return self.record.df_null

    @property
    def rank(self) -> int:
        return self.record.rank

    @property
    def iter(self) -> int:
        return self.record.iterations

    @property
    def converged(self) -> bool:
        return self.record.converged

    @property
    def fitted_values(self) -> pd.Series:
        return self.predict(type="response")

    @property
    def linear_predictors(self) -> pd.Series:
        return self.predict(type="link")

    def vcov(self) -> pd.DataFrame:
        """Mirrors `vcov(fit)`."""
        names, estimated = term_names(self.design), self.record.estimated
        values = np.full((len(names), len(names)), np.nan)
        values[np.ix_(estimated, estimated)] = self.record.covariance
        return pd.DataFrame(values, names, names)

    @public
    def confint_default(self, level: float = 0.95) -> pd.DataFrame:
        """Wald limits. Mirrors `confint.default(fit, level = )`; R's `confint` profiles instead."""
        tail = (1 - positive("level", level, 1 - 1e-15)) / 2
        reach = NormalDist().inv_cdf(tail) * self.record.standard_errors
        limits = self.record.coefficients[:, None] + np.column_stack([reach, -reach])
        return pd.DataFrame(limits, term_names(self.design), show.limit_headers(tail))

    @public
    def residuals(self, type: str = "deviance") -> pd.Series:
        """Mirrors `residuals(fit, type)`: "deviance", "pearson", "working" or "response"."""
        type = one_of("type", type, ("deviance", "pearson", "working", "response"))
        problem = Problem(self._training("residuals()"), self.record.classes)
        fitted, slope = probability_and_slope(self._link(problem.frame))
        values = problem.y - fitted
        if type == "deviance":
            squares = np.maximum(problem.weights * unit_deviances(problem.y, fitted), 0)
            values = np.copysign(np.sqrt(squares), values) if self.df_residual else 0 * squares
        elif type == "pearson":
            values *= np.sqrt(problem.weights / (fitted * (1 - fitted)))
        elif type == "working":
            values /= slope
        return pd.Series(values, problem.frame.index, name="residuals")

    @public
    def predict(
        self, data: Any = None, type: str | None = None, *, se_fit: bool = False, seed: Seed = None
    ) -> Any:
        """Mirrors `predict(fit, newdata, type, se.fit)`.

        `type` is "class" (the second one if its probability is above 0.5), "prob", or R's "link"
        or "response". For those two, `se_fit=True` gives a frame with `fit` and `se.fit`.
        """
        types = ("class", "prob") * bool(self.design.levels) + ("response", "link")
        type = one_of("type", type or types[0], types)
        if flag("se_fit", se_fit) and type in ("class", "prob"):
            raise ArgumentError('se_fit needs type="link" or type="response".')
        frame = self._rows(data)
        link = self._link(frame)
        # Only a missing or infinite predictor, or an overflow, can make the link so.
        if not np.isfinite(link).all():
            frame.refuse_infinite("logistic")
        if type == "class":
            codes = self.record.classes.take(second_is_likelier(link))
            codes[np.isnan(link)] = -1
            return self.design.classes(codes, frame.index)
        values, slope = (link, 1.0) if type == "link" else probability_and_slope(link)
        if type == "prob":
            shares = np.array([1 - values, values]).T
            return self.design.by_class(shares, frame.index, self.record.classes)
        if not se_fit:
            return self.design.numbers(values, frame.index)
        errors = native.link_errors(self.record, frame) * slope
        return pd.DataFrame({"fit": values, "se.fit": errors}, frame.index)

    def _link(self, frame: ModelFrame) -> np.ndarray:
        if self.handle is None or not len(frame):
            return native.link(self.record, frame)
        return _SCRIPT.call("predict_logistic", None, self.handle, frame).floats()

    def __str__(self) -> str:
        return show.fit_text(self.record, self.design, self.call)

    def summary(self) -> Text:
        """Mirrors `summary(fit)`."""
        return Text(show.summary_text(self.record, self.design, self.call))

    def tidy(self) -> pd.DataFrame:
        """One row for each coefficient, under broom's names, with its odds ratio."""
        table = show.coefficient_table(self.record, self.design)
        table.columns = pd.Index(["estimate", "std_error", "statistic", "p_value"])
        with np.errstate(over="ignore"):
            table["odds_ratio"] = np.exp(self.record.coefficients)
        return table.reset_index(names="term")

    def glance(self) -> pd.DataFrame:
        record = self.record
        nobs, minus_twice = record.df_residual + record.rank, record.aic - 2 * record.rank
        # R's BIC also counts the rows of weight 0.
        rows = nobs if self.training is None else len(self.training)
        figures = {
            "null_deviance": record.null_deviance,
            "df_null": record.df_null,
            "log_lik": -minus_twice / 2,
            "aic": record.aic,
            "bic": minus_twice + np.log(rows) * record.rank,
            "deviance": record.deviance,
            "df_residual": record.df_residual,
        }
        return self._glance(**figures).assign(nobs=nobs)

    @public
    def plot(self, ax: Axes | None = None) -> Axes:
        """The coefficients with their Wald intervals. The intercept is drawn only if alone."""
        first = int(self.design.intercept and self.record.rank > 1)
        estimates, limits = self.coefficients.iloc[first:], self.confint_default().iloc[first:]
        return show.plot_coefficients(estimates, limits, ax)
