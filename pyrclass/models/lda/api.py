"""`lda` and its result."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from pyrclass.bridge.script import Script
from pyrclass.core.arguments import one_of, positive, public, whole
from pyrclass.core.errors import DataError
from pyrclass.core.fit import call_text
from pyrclass.core.max_col import max_col
from pyrclass.core.model_matrix import column_names, model_matrix
from pyrclass.core.new_frame import new_frame
from pyrclass.core.r_terms import call_from_r, design_from_terms
from pyrclass.core.r_value import RValue
from pyrclass.core.rng import Seed, stream
from pyrclass.discriminant.fit import PREDICT_METHODS, DiscriminantFit
from pyrclass.discriminant.problem import read_problem
from pyrclass.models.lda import native, show
from pyrclass.models.lda.record import LdaRecord

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SCRIPT = Script("discriminant", "MASS")


@public
def lda(
    formula: str,
    data: Any,
    *,
    prior: Any = None,
    method: str = "moment",
    cv: bool = False,
    tol: float = 1e-4,
    nu: float = 5,
    subset: Any = None,
    na_action: str = "omit",
    r_defects: str | None = None,
    engine: str = "auto",
    seed: Seed = None,
) -> LdaFit:
    """Linear discriminant analysis. Mirrors `MASS::lda(formula, data, prior, method, CV, tol)`.

    `prior` is in level order, or a mapping by class. `method` is "moment" or "mle"; the robust
    "mve" and "t" (with `nu`) need the R engine. With `cv=True`, `class_`, `posterior` and
    `predict()` give leave-one-out results.
    """
    problem = read_problem(
        "lda", formula, data, prior, method, nu, cv, subset, na_action, r_defects
    )
    design, engine, tol = problem.frame.design, _SCRIPT.choose(engine), positive("tol", tol)
    problem.check_engine(engine)
    if len(problem.frame) <= len(problem.classes):
        raise DataError(f"lda needs more rows than classes, but has {len(problem.frame)} of each.")
    with stream(seed) as rng:
        if engine == "native":
            handle, record = None, native.fit(problem, tol, rng)
        else:
            diagnose = partial(native.fit, problem, tol)
            handle, value = problem.fit_in_r(_SCRIPT, rng, diagnose, tol=tol)
            record = LdaRecord.from_r(value, design)
            if value["collinear"].scalar():
                native.within_classes(problem, tol)
    call = call_text(lda, design, prior=prior, method=method, cv=cv, tol=tol, subset=subset)
    return LdaFit(record, design, call, engine, problem.frame, handle)


class LdaFit(DiscriminantFit[LdaRecord]):
    """The fields have the names of R's `lda` object. Each discriminant's sign is arbitrary."""

    model, _script = "lda", _SCRIPT

    @classmethod
    def from_r(cls, value: RValue) -> Self:
        design = design_from_terms(value["terms"], value.get("xlevels"), value["lev"].strings())
        return cls(LdaRecord.from_r(value, design), design, call_from_r(value.get("call")), "r")

    @property
    def scaling(self) -> pd.DataFrame:
        record = self.record
        return pd.DataFrame(
            record.scaling, column_names(self.design), record.discriminants, copy=True
        )

    @property
    def svd(self) -> pd.Series:
        return pd.Series(self.record.svd, self.record.discriminants, name="svd", copy=True)

    @public
    def predict(
        self,
        data: Any = None,
        type: str | None = None,
        *,
        prior: Any = None,
        dimen: int | None = None,
        method: str = "plug-in",
        seed: Seed = None,
    ) -> Any:
        """Mirrors `predict(fit, newdata, prior, dimen, method)`.

        `type` is "class", "prob" for `$posterior`, or "x" for the scores. Each takes the draws
        with which R breaks near ties.
        """
        type = one_of("type", type or "class", ("class", "prob", "x"))
        method = one_of("method", method, PREDICT_METHODS)
        plain = prior is None and dimen is None and method == "plug-in"
        if data is None and plain and type != "x" and self.record.left_out is not None:
            return self._cross_validated(type)
        record, frame, shares = self.record, self._rows(data), self._prior(prior)
        dimen = len(record.svd) if dimen is None else min(whole("dimen", dimen, 1), len(record.svd))
        with stream(seed) as rng:
            if self.handle is None or not len(frame):
                scores, posterior = native.predict(record, frame, shares, dimen, method)
                result = {"class": max_col(posterior, rng), "prob": posterior, "x": scores.T}[type]
            else:
                result = self._predict_in_r(
                    type, frame, rng, prior=shares, method=method, dimen=dimen
                )
        if type == "x":
            return pd.DataFrame(result, frame.index, record.discriminants[:dimen])
        return self._labelled(type, result, frame.index)

    def comparable(self) -> dict[str, Any]:
        """The signs depend on the version of LAPACK, so they are left out."""
        scaling = self.record.scaling
        leading = np.abs(scaling) > 0.01 * np.abs(scaling).max(axis=0)
        signs = np.sign(scaling[leading.argmax(axis=0), np.arange(scaling.shape[1])])
        return super().comparable() | {"scaling": scaling * signs}

    def __str__(self) -> str:
        return f"{self._groups_text()}\n\n{show.discriminants_text(self.record, self.design)}"

    @public
    def plot(self, ax: Axes | None = None, *, data: Any = None) -> Axes:
        """The training rows, or `data`, on the first discriminants. Mirrors `plot(fit)`.

        A fit that does not hold its rows shows the class means.
        """
        if data is None and self.training is None:
            groups = self.record.groups
            centres = native.project(self.record, groups.means.T, groups.prior)
            return show.plot_scores(self.record, centres, groups.classes, self.design.levels, ax)
        frame = (
            self._training("plot()")
            if data is None
            else new_frame(self.design, data, response=True)
        )
        frame = frame.take(np.flatnonzero(frame.complete() & (frame.codes >= 0)))
        scores = native.project(self.record, model_matrix(frame), self.record.groups.prior)
        return show.plot_scores(self.record, scores, frame.codes, self.design.levels, ax)
