"""`multinom` and its result."""

from __future__ import annotations

import math
from dataclasses import replace
from statistics import NormalDist
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from pyrclass.bridge.script import Script
from pyrclass.core.arguments import flag, number, one_of, public, whole
from pyrclass.core.defects import keeps_defects
from pyrclass.core.errors import DataError, FormulaError
from pyrclass.core.fit import call_text
from pyrclass.core.model_matrix import full_matrix, term_names
from pyrclass.core.r_format import format_number, r_round
from pyrclass.core.r_print import Text
from pyrclass.core.r_terms import call_from_r, design_from_terms
from pyrclass.core.r_value import RValue
from pyrclass.core.rng import Seed
from pyrclass.models.multinom import native, show
from pyrclass.models.multinom.covariance import covariance
from pyrclass.models.multinom.record import MultinomRecord
from pyrclass.network.fit import NetworkFit
from pyrclass.network.passes import outputs
from pyrclass.network.problem import read_frame, read_problem
from pyrclass.network.record import Wiring

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SCRIPT = Script("network", "nnet")


@public
def multinom(
    formula: str,
    data: Any,
    *,
    weights: Any = None,
    hess: bool = False,
    decay: Any = 0,
    maxit: int = 100,
    max_nwts: int = 1000,
    abstol: float = 1e-4,
    reltol: float = 1e-8,
    subset: Any = None,
    na_action: str = "omit",
    r_defects: str | None = None,
    engine: str = "auto",
    seed: Seed = None,
) -> MultinomFit:
    """Multinomial logistic regression. Mirrors `nnet::multinom(formula, data, weights, ...)`.

    The first class is the baseline. Like R's, the fit may stop at `maxit` before the maximum, which
    `convergence` shows. It takes no draws. Standard errors come from the training rows when they
    are needed; `hess=True` stores what they need in the fit.
    """
    options = {"subset": subset, "weights": weights, "allow_no_terms": True}
    frame = read_frame("multinom", formula, data, na_action, **options).with_classes()
    design, engine, keeps = frame.design, _SCRIPT.choose(engine), keeps_defects(r_defects)
    classes, terms = frame.classes_present("multinom"), term_names(design)
    hess = flag("hess", hess)
    if not terms:
        raise FormulaError(f"The formula {formula[:60]!r} leaves no predictor and no intercept.")
    outputs, kind = (1, "entropy") if len(classes) == 2 else (len(classes), "softmax")
    wiring = Wiring(len(terms), 0, outputs, True, kind)
    limits = {"maxit": maxit, "abstol": abstol, "reltol": reltol}
    problem = read_problem("multinom", frame, wiring, classes, decay, max_nwts, **limits)
    if engine == "native":
        x = full_matrix(frame)
        handle, record = None, MultinomRecord(native.fit(problem, x), native.rank(x), None, keeps)
    else:
        with problem.naming_overflow():
            handle, value = _SCRIPT.fit("fit_multinom", None, frame, **problem.r_options)
        record = MultinomRecord.from_r(value, classes, keeps)
    call = call_text(multinom, design, weights=weights, decay=decay, subset=subset, **limits)
    fit = MultinomFit(record, design, call, engine, frame, handle)
    if hess:
        fit.record = replace(record, hessian=fit._information())
    return fit


class MultinomFit(NetworkFit[MultinomRecord]):
    """The fields have the names of R's `multinom` object and of its summary."""

    model, _script = "multinom", _SCRIPT

    @classmethod
    def from_r(cls, value: RValue) -> Self:
        if len(value["terms"].attribute("offset")):
            raise DataError("A multinom fit with an offset cannot be read.")
        # A response of counts has no levels, but its columns have labels.
        labels = value.get("lev").strings() or list(map(str, value["lab"].strings()))
        design = design_from_terms(value["terms"], value.get("xlevels"), labels)
        record = MultinomRecord.from_r(value, np.arange(len(labels)), keeps_defects(None))
        return cls(record, design, call_from_r(value.get("call")), "r")

    @public
    def predict(self, data: Any = None, type: str | None = None, *, seed: Seed = None) -> Any:
        """Mirrors `predict(fit, newdata, type)`, with "prob" for R's "probs".

        "class" takes the draws with which R breaks near ties among three or more classes.
        """
        return self._predict(data, one_of("type", type or "class", ("class", "prob")), seed)

    @property
    def deviance(self) -> float:
        return 2 * self.value

    @property
    def rank(self) -> int:
        return self.record.rank

    @property
    def edf(self) -> int:
        return self.record.edf

    @property
    def aic(self) -> float:
        return self.deviance + 2 * self.edf

    def _by_class(self, values: np.ndarray) -> pd.DataFrame:
        assert self.levels is not None
        classes = self.levels[self.record.network.classes[1:]]
        return pd.DataFrame(values, classes, term_names(self.design), copy=True)

    @property
    def coefficients(self) -> pd.DataFrame:
        """A row for each class but the first, also if there are only two."""
        return self._by_class(self.record.coefficients)

    @property
    def standard_errors(self) -> pd.DataFrame:
        return self._by_class(self._errors())

    @property
    def _coefficient_names(self) -> list[str]:
        labels, terms = show.class_labels(self.record, self.design), term_names(self.design)
        return terms if len(labels) == 1 else [f"{k}:{term}" for k in labels for term in terms]

    @property
    def hessian(self) -> pd.DataFrame:
        names = self._coefficient_names
        return pd.DataFrame(self._information(), names, names, copy=True)

    def vcov(self) -> pd.DataFrame:
        """The covariance of the coefficients. Mirrors `vcov(fit)`."""
        return pd.DataFrame(self._covariance(), self._coefficient_names, self._coefficient_names)

    def _information(self) -> np.ndarray:
        if self.record.hessian is not None:
            return self.record.hessian
        frame = self._training("Without hess=True (in R, Hess = TRUE), a standard error")
        if self.handle is not None:
            return _SCRIPT.call("multinom_hessian", None, self.handle, frame).floats()
        x = full_matrix(frame)
        shares = outputs(self.record.network, x)[-len(self.record.coefficients) :]
        return native.information(x, shares, frame.weights)

    def _covariance(self) -> np.ndarray:
        return covariance(self._information(), self.edf, self.record.keeps_defects)

    def _errors(self) -> np.ndarray:
        return np.sqrt(np.diag(self._covariance())).reshape(self.record.coefficients.shape)

    @public
    def confint(self, level: float = 0.95) -> pd.DataFrame:
        """Wald limits, by class and term. Mirrors `confint(fit, level = )`."""
        tail = (1 - number("level", level, 1e-9, 1 - 1e-9)) / 2
        index = pd.MultiIndex.from_frame(self._estimates()[["class", "term"]])
        estimates, errors = self.record.coefficients.ravel(), self._errors().ravel()
        reach = NormalDist().inv_cdf(tail) * errors
        headers = [f"{format_number(p)} %" for p in r_round([100 * tail, 100 * (1 - tail)], 1)]
        return pd.DataFrame(np.column_stack([estimates + reach, estimates - reach]), index, headers)

    def __str__(self) -> str:
        return show.fit_text(self.record, self.design, self.call)

    @public
    def summary(self, *, wald_ratios: bool = False, digits: int = 7) -> Text:
        """Coefficients and standard errors. Mirrors `summary(fit, digits = , Wald.ratios = )`."""
        wald, digits = flag("wald_ratios", wald_ratios), whole("digits", digits, 1, 15)
        errors = self._errors()
        return Text(show.summary_text(self.record, self.design, self.call, errors, wald, digits))

    def _estimates(self) -> pd.DataFrame:
        table = self.coefficients
        return pd.DataFrame(
            {
                "class": table.index.repeat(table.shape[1]),
                "term": list(table.columns) * len(table),
                "estimate": table.to_numpy().flatten(),
            }
        )

    def tidy(self) -> pd.DataFrame:
        """One row for each class and term, with Wald tests if the fit can give standard errors."""
        table = self._estimates()
        known = self.record.hessian is not None or self.training is not None
        table["std_error"] = self._errors().ravel() if known else np.nan
        table["statistic"] = table["estimate"] / table["std_error"]
        table["p_value"] = [math.erfc(abs(z) / math.sqrt(2)) for z in table["statistic"]]
        return table

    def glance(self) -> pd.DataFrame:
        figures = {"edf": self.edf, "deviance": self.deviance, "aic": self.aic}
        return self._glance(**figures, converged=not self.convergence)

    @public
    def plot(self, ax: Axes | None = None) -> Axes:
        """The coefficients of each class, without the intercept. R has no such plot."""
        return show.plot_coefficients(self.record, self.design, ax)
