"""The checked data of a logistic regression."""

from __future__ import annotations

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np

from pyrclass.core.arguments import one_of
from pyrclass.core.errors import DataError, FormulaError, listing, warn
from pyrclass.core.frame import ModelFrame
from pyrclass.core.magnitudes import refuse_out_of_scale
from pyrclass.core.memory import require_memory
from pyrclass.core.model_matrix import term_names
from pyrclass.core.training_frame import model_frame

# Beyond this, R's starting probability rounds to 1.
_MOST_TRIALS = 1e15


@dataclass(frozen=True)
class Problem:
    """`classes` holds the level positions of failure and success, or nothing for proportions."""

    frame: ModelFrame
    classes: np.ndarray

    @functools.cached_property
    def y(self) -> np.ndarray:
        """The share of successes in each row."""
        given = self.frame.y
        assert given is not None
        if given.ndim == 2:
            return given[0] / np.where(self.trials > 0, self.trials, 1)
        shares = 1.0 * (given == self.classes[1] + 1) if len(self.classes) else given
        # R sets it to 0 in a row without weight, which shows in that row's residuals.
        return shares if self.frame.weights is None else shares * (self.frame.weights > 0)

    @functools.cached_property
    def weights(self) -> np.ndarray:
        """R's prior weights, which for counts include the trials."""
        given = np.ones(len(self.frame)) if self.frame.weights is None else self.frame.weights
        y = self.frame.y
        return given * self.trials if y is not None and y.ndim == 2 else given

    @property
    def trials(self) -> np.ndarray:
        given = self.frame.y
        return given.sum(axis=0) if given is not None and given.ndim == 2 else self.weights


def read_problem(formula: str, data: Any, weights: Any, subset: Any, na_action: str) -> Problem:
    frame = _read_frame(formula, data, weights, subset, na_action)
    _check_predictors(frame)
    problem = _read_response(frame)
    if problem.trials.max() > _MOST_TRIALS:
        raise DataError(
            f"logistic cannot take weights or counts over {_MOST_TRIALS:g}. Rescale them."
        )
    return problem


def _read_response(frame: ModelFrame) -> Problem:
    if _holds_counts(frame) or _holds_proportions(frame):
        problem = Problem(frame, np.empty(0, np.int64))
        if not problem.weights.any():
            raise DataError("No row with a weight above 0 has any trial.")
        successes = problem.y * problem.trials
        if (np.abs(successes - np.rint(successes)) > 1e-3).any():
            warn("The numbers of successes are not whole.")
        return problem
    frame = frame.with_classes()
    classes = frame.classes_present("logistic", quiet=True)
    if len(classes) > 2:
        present = listing(frame.design.levels[position] for position in classes)
        raise DataError(
            f"logistic needs two classes, but the response has {len(classes)}: {present}. Use "
            'multinom, or set one class against the rest, as in I(y == "a") ~ x.'
        )
    return Problem(frame, classes)


def _read_frame(formula: str, data: Any, weights: Any, subset: Any, na_action: str) -> ModelFrame:
    """glm drops unused levels. The response keeps its own, so predictions compare with it."""
    options: dict[str, Any] = {
        "subset": subset,
        "weights": weights,
        "na_action": one_of("na_action", na_action, ("omit", "fail")),
        "allow_offset": True,
        "allow_no_terms": True,
    }
    frame = model_frame(formula, data, **options)
    factors = ((j, v) for j, v in enumerate(frame.design.variables) if v.is_factor)
    counts = (
        np.bincount(frame.values(j).astype(np.intp), None, len(v.levels) + 1) for j, v in factors
    )
    if all(count[1:].all() for count in counts):
        return frame
    assert frame.design.response is not None and frame.y is not None
    response = frame.design.response.column(frame.y)
    return model_frame(formula, data, drop_unused=True, **options).with_response(response)


def _check_predictors(frame: ModelFrame) -> None:
    width = len(term_names(frame.design))
    if not width:
        raise FormulaError(f"The formula {frame.design.formula[:60]!r} leaves nothing to estimate.")
    if frame.offset is not None and not np.isfinite(frame.offset).all():
        raise DataError("The offset has infinite values. Drop those rows.")
    refuse_out_of_scale(frame, "logistic")
    require_memory(3 * 8 * width * len(frame), "The fit", "Use fewer rows or terms.")


def _holds_counts(frame: ModelFrame) -> bool:
    y = frame.y
    if y is None or y.ndim == 1:
        return False
    if len(y) != 2 or not np.isfinite(y).all() or y.min() < 0:
        raise DataError(
            "A response of several columns must be cbind(successes, failures), with counts that "
            "are finite and not negative."
        )
    return True


def _holds_proportions(frame: ModelFrame) -> bool:
    assert frame.design.response is not None and frame.y is not None
    y = frame.y
    if frame.design.response.kind != "numeric" or y.min() < 0 or y.max() > 1:
        return False
    fractional = bool(((y > 0) & (y < 1)).any())
    if fractional and frame.weights is None:
        raise DataError(
            f"The response {frame.design.response.name!r} holds proportions. Pass the number of "
            "trials behind each as weights."
        )
    return fractional
