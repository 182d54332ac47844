"""`svm` and its result."""

from __future__ import annotations

from typing import Any, Self

import numpy as np
import pandas as pd

from pyrclass.bridge.handle import Handle
from pyrclass.bridge.script import Script
from pyrclass.core.arguments import flag, number, one_of, positive, public, whole
from pyrclass.core.errors import ArgumentError, DataError
from pyrclass.core.fit import call_text
from pyrclass.core.frame import ModelFrame
from pyrclass.core.magnitudes import predictable_rows
from pyrclass.core.memory import require_memory
from pyrclass.core.model_matrix import model_matrix
from pyrclass.core.r_terms import call_from_r
from pyrclass.core.r_value import RValue
from pyrclass.core.rng import Rng, Seed, stream
from pyrclass.models.svm import native
from pyrclass.models.svm.decisions import decision_values, voted
from pyrclass.models.svm.fields import SvmFields
from pyrclass.models.svm.from_r import design_from_r, record_from_r
from pyrclass.models.svm.libsvm import NO_SOLUTION, no_vectors
from pyrclass.models.svm.probabilities import class_shares
from pyrclass.models.svm.problem import Problem, read_frame, read_scale, read_weights
from pyrclass.models.svm.record import KERNELS, MOST_DEGREES, Settings, SvmRecord, matrix_names
from pyrclass.scales.standard import standardised

_SCRIPT = Script("svm", "e1071")


@public
def svm(
    formula: str,
    data: Any,
    *,
    scale: Any = True,
    type: str | None = None,
    kernel: str = "radial",
    degree: int = 3,
    gamma: float | None = None,
    coef0: float = 0,
    cost: float = 1,
    nu: float = 0.5,
    class_weights: Any = None,
    cachesize: float = 200,
    tolerance: float = 0.001,
    epsilon: float = 0.1,
    shrinking: bool = True,
    cross: int = 0,
    probability: bool = False,
    subset: Any = None,
    na_action: str = "omit",
    engine: str = "auto",
    seed: Seed = None,
) -> SvmFit:
    """A support vector machine. Mirrors `e1071::svm(formula, data, ...)`.

    A numeric response gives a regression, unless `type` says otherwise. `scale` is a flag, or the
    terms to scale. `class_weights` is a mapping by class, or "inverse". `probability=True`, which
    `predict(type="prob")` needs, and `cross` take draws. The native engine needs scikit-learn.
    """
    frame, kind = read_frame(formula, data, type, subset, na_action)
    settings = Settings(
        kind,
        one_of("kernel", kernel, KERNELS),
        whole("degree", degree, 0, MOST_DEGREES),
        1 / len(matrix_names(frame.design)) if gamma is None else number("gamma", gamma, 0),
        number("coef0", coef0),
        positive("cost", cost),
        positive("nu", nu, 1),
        number("epsilon", epsilon, 0),
    )
    if flag("probability", probability) and not settings.classifies:
        raise ArgumentError(
            'probability=True needs classes. For numbers, pass type="C-classification".'
        )
    problem = Problem(
        frame,
        settings,
        read_scale(scale, frame),
        read_weights(class_weights, frame),
        positive("tolerance", tolerance),
        flag("shrinking", shrinking),
        number("cachesize", cachesize, 1, 1e6),
        probability,
        whole("cross", cross) and whole("cross", cross, 2, len(frame)),
    )
    problem.check()
    engine = _SCRIPT.choose(engine)
    with stream(seed) as rng:
        handle, record = (
            (None, native.fit(problem, rng)) if engine == "native" else _fit_in_r(problem, rng)
        )
    shown = {"type": type, "kernel": kernel, "degree": degree, "gamma": gamma, "cost": cost}
    call = call_text(
        svm, frame.design, **shown, probability=probability, scale=scale, subset=subset
    )
    return SvmFit(record, frame.design, call, engine, frame, handle)


def _fit_in_r(problem: Problem, rng: Rng) -> tuple[Handle, SvmRecord]:
    names = ("tolerance", "shrinking", "cachesize", "probability", "cross")
    options = vars(problem.settings) | {name: getattr(problem, name) for name in names}
    scaled = problem.scaled_terms & problem.scaled.any()
    handle, value = _SCRIPT.fit("fit_svm", rng, problem.frame, scaled, problem.weights, **options)
    if not value["tot.nSV"].scalar():
        raise no_vectors(problem.settings)
    record = record_from_r(value)
    if not (np.isfinite(record.machine.coefs).all() and np.isfinite(record.machine.rho).all()):
        raise DataError(NO_SOLUTION)
    return handle, record


class SvmFit(SvmFields):
    """The fields have the names of R's `svm` object."""

    model = "svm"

    @classmethod
    def from_r(cls, value: RValue) -> Self:
        design = design_from_r(value)
        return cls(record_from_r(value), design, call_from_r(value.get("call")), "r")

    @property
    def fitted(self) -> pd.Series:
        return self.predict()

    @property
    def decision_values(self) -> pd.DataFrame:
        return self.predict(type="decision")

    @public
    def predict(
        self,
        data: Any = None,
        type: str | None = None,
        *,
        probability: bool = False,
        seed: Seed = None,
    ) -> Any:
        """Mirrors `predict(fit, newdata, decision.values, probability)`.

        `type` is "class", "prob" or "decision"; for a regression, "response". The class is that of
        the vote, or with `probability=True` the most probable one, as in R.
        """
        types = ("class", "prob", "decision") if self.design.levels else ("response",)
        type = one_of("type", type or types[0], types)
        if (flag("probability", probability) or type == "prob") and not self.has_probabilities:
            raise ArgumentError("Probabilities need a classifier fitted with probability=True.")
        frame = self._rows(data)
        rows, width = predictable_rows(frame, "svm"), len(self.record.machine.rho)
        require_memory(
            3 * 8 * width * len(frame), "The decision values", "Predict fewer rows at once."
        )
        if self.handle is None or not len(rows):
            found = self._predict_natively(rows, type, probability)
        else:
            value = _SCRIPT.call("predict_svm", None, self.handle, rows, type, probability)
            found = value.codes() if type == "class" else value.floats()
        result = frame.spread(found, -1 if type == "class" else np.nan)
        return self._labelled(result, type, frame.index)

    def _predict_natively(self, frame: ModelFrame, type: str, probability: bool) -> np.ndarray:
        record, machine, scaling = self.record, self.record.machine, self.record.scaling
        points = standardised(
            model_matrix(frame, intercept=False), scaling.centres, scaling.spreads
        )
        sigmoids = record.sigmoids if probability or type == "prob" else None
        values = decision_values(record.settings, machine, points, sigmoids)
        if not np.isfinite(values).all():
            raise DataError(
                "The kernel overflows on rows so far from the training rows. Drop them."
            )
        if type == "response":
            return values[:, 0] * scaling.y_spread + scaling.y_centre
        if type == "decision":
            return values
        if sigmoids is None:
            return voted(machine, values)
        shares = class_shares(sigmoids, values, len(machine.labels))
        return shares if type == "prob" else machine.labels[shares.argmax(axis=1)]

    def _labelled(self, result: np.ndarray, type: str, index: pd.Index) -> Any:
        if type == "class":
            return self.design.classes(result, index)
        if type == "response":
            return self.design.numbers(result, index)
        if type == "decision":
            return pd.DataFrame(result, index, self._pair_names)
        return self.design.by_class(result, index, self.record.machine.labels)
