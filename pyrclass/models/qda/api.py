"""`qda` and its result."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from pyrclass.bridge.script import Script
from pyrclass.core.arguments import one_of, public
from pyrclass.core.errors import DataError, listing
from pyrclass.core.fit import call_text
from pyrclass.core.magnitudes import refuse_huge
from pyrclass.core.max_col import max_col
from pyrclass.core.model_matrix import column_names, model_matrix
from pyrclass.core.r_math import softmax_rows
from pyrclass.core.r_terms import call_from_r, design_from_terms
from pyrclass.core.r_value import RValue
from pyrclass.core.rng import Seed, stream
from pyrclass.discriminant.fit import PREDICT_METHODS, DiscriminantFit
from pyrclass.discriminant.problem import Problem, read_problem
from pyrclass.models.qda import native
from pyrclass.models.qda.record import QdaRecord
from pyrclass.models.qda.show import plot_profiles

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_LARGEST_TO_ADD = 1e300
_SCRIPT = Script("discriminant", "MASS")


@public
def qda(
    formula: str,
    data: Any,
    *,
    prior: Any = None,
    method: str = "moment",
    cv: bool = False,
    nu: float = 5,
    subset: Any = None,
    na_action: str = "omit",
    r_defects: str | None = None,
    engine: str = "auto",
    seed: Seed = None,
) -> QdaFit:
    """Quadratic discriminant analysis. Mirrors `MASS::qda(formula, data, prior, method, CV)`.

    The arguments mean what they mean in `lda`.
    """
    problem = read_problem(
        "qda", formula, data, prior, method, nu, cv, subset, na_action, r_defects
    )
    design, engine = problem.frame.design, _SCRIPT.choose(engine)
    problem.check_engine(engine)
    _check_sizes(problem)
    refuse_huge(problem.frame, "qda", _LARGEST_TO_ADD)
    with stream(seed) as rng:
        if engine == "native":
            handle, record = None, native.fit(problem, rng)
        else:
            handle, value = problem.fit_in_r(_SCRIPT, rng, partial(native.fit, problem))
            record = QdaRecord.from_r(value, design)
    call = call_text(qda, design, prior=prior, method=method, cv=cv, subset=subset)
    return QdaFit(record, design, call, engine, problem.frame, handle)


def _check_sizes(problem: Problem) -> None:
    design = problem.frame.design
    width = len(column_names(design))
    small = problem.classes[np.bincount(problem.codes) <= width]
    if len(small):
        raise DataError(
            f"qda needs more rows in each class than its {width} columns, and "
            f"{listing(design.levels[level] for level in small)} has too few. Use fewer "
            "predictors, or lda."
        )


class QdaFit(DiscriminantFit[QdaRecord]):
    """The fields have the names of R's `qda` object."""

    model, _script = "qda", _SCRIPT

    @classmethod
    def from_r(cls, value: RValue) -> Self:
        design = design_from_terms(value["terms"], value.get("xlevels"), value["lev"].strings())
        return cls(QdaRecord.from_r(value, design), design, call_from_r(value.get("call")), "r")

    @property
    def scaling(self) -> pd.DataFrame:
        """`scaling.loc[level]` is R's `scaling[, , level]`."""
        names = column_names(self.design)
        rows = pd.MultiIndex.from_product([self._group_index, names], names=["class", "term"])
        values = self.record.scaling.reshape(len(rows), len(names))
        return pd.DataFrame(values, rows, range(1, len(names) + 1), copy=True)

    @property
    def ldet(self) -> pd.Series:
        return pd.Series(self.record.ldet, self._group_index, name="ldet", copy=True)

    @public
    def predict(
        self,
        data: Any = None,
        type: str | None = None,
        *,
        prior: Any = None,
        method: str = "plug-in",
        seed: Seed = None,
    ) -> Any:
        """Mirrors `predict(fit, newdata, prior, method)`. `type` is "class" or "prob"."""
        type = one_of("type", type or "class", ("class", "prob"))
        method = one_of("method", method, PREDICT_METHODS)
        if data is None and prior is None and method == "plug-in" and self.record.left_out:
            return self._cross_validated(type)
        frame, shares = self._rows(data), self._prior(prior)
        with stream(seed) as rng:
            if self.handle is None or not len(frame):
                frame.refuse_infinite("qda")
                scores = native.log_scores(self.record, model_matrix(frame), shares, method)
                posterior = softmax_rows(scores.T)
                result = {"class": max_col(posterior, rng), "prob": posterior}[type]
            else:
                result = self._predict_in_r(type, frame, rng, prior=shares, method=method)
        return self._labelled(type, result, frame.index)

    def comparable(self) -> dict[str, Any]:
        """A column's sign is left out: rounding decides it when the pivot is 0."""
        scaling = self.record.scaling
        signs = np.sign(scaling.diagonal(0, 1, 2))[:, None, :]
        return super().comparable() | {"scaling": scaling * signs}

    def __str__(self) -> str:
        return self._groups_text()

    @public
    def plot(self, ax: Axes | None = None) -> Axes:
        """R has no plot for qda. This one shows each class's mean and spread in every column."""
        return plot_profiles(self.record, self.design, ax)
