"""The checked arguments of lda or qda."""

from __future__ import annotations

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from pyrclass.core.arguments import flag, number, one_of
from pyrclass.core.defects import keeps_defects, warn_corrected
from pyrclass.core.errors import ArgumentError, RError
from pyrclass.core.frame import ModelFrame
from pyrclass.core.model_matrix import model_matrix
from pyrclass.core.r_value import RValue
from pyrclass.core.rng import Rng
from pyrclass.core.training_frame import model_frame
from pyrclass.discriminant.groups import Groups, read_prior, require_room, summarise

_ROBUST_METHODS = ("mve", "t")


@dataclass(frozen=True)
class Problem:
    """`classes` are the levels that have rows. Only they are fitted, and `prior` is theirs."""

    model: str
    frame: ModelFrame
    classes: np.ndarray
    prior: np.ndarray | None
    method: str
    nu: float
    cv: bool
    keeps_defects: bool

    @functools.cached_property
    def _present(self) -> ModelFrame:
        all_present = len(self.classes) == len(self.frame.design.levels)
        return self.frame.with_classes(drop_unused=not all_present)

    @property
    def codes(self) -> np.ndarray:
        return self._present.codes

    @functools.cached_property
    def x(self) -> np.ndarray:
        return model_matrix(self.frame)

    @functools.cached_property
    def groups(self) -> Groups:
        return summarise(self.x, self.codes, self.classes, self.prior)

    def fit_in_r(
        self, script: Any, rng: Rng, diagnose: Callable[[Rng], object], **options: Any
    ) -> tuple[Any, RValue]:
        """R's errors give a column's number at most, so `diagnose` gets to name it first."""
        arguments = self._present, self.prior, self.method, self.cv, self.keeps_defects
        try:
            handle, value = script.fit(f"fit_{self.model}", rng, *arguments, nu=self.nu, **options)
        except RError:
            diagnose(rng.copy())
            raise
        warn_corrected(*value["corrected"].strings())
        return handle, value

    def check_engine(self, engine: str) -> None:
        if self.method in _ROBUST_METHODS and (engine == "native" or self.cv):
            raise ArgumentError(f'method="{self.method}" needs the R engine, and cv=False.')


def read_problem(
    model: str,
    formula: str,
    data: Any,
    prior: Any,
    method: str,
    nu: float,
    cv: bool,
    subset: Any,
    na_action: str,
    r_defects: str | None,
) -> Problem:
    na_action = one_of("na_action", na_action, ("omit", "fail"))
    frame = model_frame(formula, data, subset=subset, na_action=na_action).with_classes()
    frame.refuse_infinite(model)
    classes = frame.classes_present(model)
    if prior is not None:
        prior = read_prior(prior, frame.design.levels)[classes]
        if round(prior.sum(), 5) != 1:
            raise ArgumentError("prior must be 0 for a class that has no rows.")
    method = one_of("method", method, ("moment", "mle", *_ROBUST_METHODS))
    if cv := flag("cv", cv):
        require_room(len(frame), len(classes))
    return Problem(
        model, frame, classes, prior, method, number("nu", nu, 2), cv, keeps_defects(r_defects)
    )
