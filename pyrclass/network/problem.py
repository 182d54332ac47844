"""The checked arguments of nnet or multinom, and fitting them natively."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from pyrclass.core.arguments import floats, number, one_of, whole
from pyrclass.core.design import Design
from pyrclass.core.errors import ArgumentError, DataError, FormulaError, RError
from pyrclass.core.frame import ModelFrame
from pyrclass.core.jit import uncompiled_if_small
from pyrclass.core.magnitudes import LARGEST, refuse_huge
from pyrclass.core.memory import require_memory
from pyrclass.core.model_matrix import column_terms
from pyrclass.core.progress import Progress
from pyrclass.core.training_frame import model_frame
from pyrclass.network.bfgs import Limits, minimise
from pyrclass.network.passes import Loss
from pyrclass.network.record import Network, Wiring


def read_frame(model: str, formula: str, data: Any, na_action: str, **options: Any) -> ModelFrame:
    na_action = one_of("na_action", na_action, ("omit", "fail"))
    frame = model_frame(formula, data, na_action=na_action, **options)
    response = frame.design.response
    assert response is not None
    if response.kind == "matrix":
        raise FormulaError(
            f"{model} needs one response, but {response.name} has several columns. For counts of "
            "classes, use one row for each class, with the counts as weights."
        )
    # Squared gradients must not overflow, or R's line search may never end.
    refuse_huge(frame, model)
    return frame


def _refuse_extreme_targets(model: str, frame: ModelFrame) -> None:
    for name, values in (("response", frame.y), ("weights", frame.weights)):
        if values is not None and np.abs(values).max() > LARGEST:
            raise DataError(
                f"{model} cannot take infinite values, or any beyond {LARGEST:g}, and there are "
                f"some in the {name}. Drop or rescale them."
            )


def per_weight(name: str, values: Any, wiring: Wiring) -> np.ndarray:
    array = floats(name, values)
    if array.shape != (wiring.n_weights,):
        raise ArgumentError(
            f"{name} needs one value for each of the {wiring.n_weights} weights, "
            f"but has {array.size}."
        )
    return array


@dataclass(frozen=True)
class Problem:
    model: str
    frame: ModelFrame
    wiring: Wiring
    classes: np.ndarray
    decay: np.ndarray
    limits: Limits

    @property
    def r_options(self) -> dict[str, Any]:
        return {"decay": self.decay, "MaxNWts": self.wiring.n_weights, **vars(self.limits)}

    def fit(self, x: np.ndarray, wts: np.ndarray, free: np.ndarray) -> Network:
        """Start from `wts`, and move those at the positions `free`."""
        frame, wiring = self.frame, self.wiring
        y = np.searchsorted(self.classes, frame.codes) if len(self.classes) else frame.y
        assert y is not None
        steps = self.limits.maxit * len(free) * (len(frame) + len(free)) / 2
        with (
            uncompiled_if_small("network", steps),
            Progress(self.limits.maxit, self.model) as progress,
            np.errstate(all="ignore"),
        ):
            loss = Loss(wiring, x, y, frame.weights, wts, free, self.decay)
            point, value, hit_limit = minimise(loss, wts[free], self.limits, progress)
        loss.wts[free] = point
        if not np.isfinite(value):
            raise self._overflow()
        return Network(wiring, loss.wts, self.decay, value, int(hit_limit), self.classes)

    @contextlib.contextmanager
    def naming_overflow(self) -> Iterator[None]:
        """Give R's complaint about its starting value in the words of the native engine."""
        try:
            yield
        except RError as problem:
            if "vmmin" in str(problem):
                raise self._overflow() from None
            raise

    def _overflow(self) -> DataError:
        return DataError(f"The objective of {self.model} overflows. Rescale the data or weights.")


def read_problem(
    model: str,
    frame: ModelFrame,
    wiring: Wiring,
    classes: np.ndarray,
    decay: Any,
    max_nwts: int,
    **limits: Any,
) -> Problem:
    _refuse_extreme_targets(model, frame)
    count, remedy = wiring.n_weights, _remedy(frame.design, wiring)
    if count > whole("max_nwts", max_nwts, 1):
        hidden = f", {wiring.size:,} hidden units" if wiring.size else ""
        outputs = f"{wiring.outputs:,} outputs" if wiring.outputs > 1 else "one output"
        raise ArgumentError(
            f"Too many weights: {wiring.inputs:,} inputs{hidden} and {outputs} need {count:,}, and "
            f"max_nwts is {max_nwts:,}. {remedy} Or pass max_nwts={count}."
        )
    size = 8 * (count**2 + 2 * wiring.n_units * len(frame))
    require_memory(size, f"Fitting {count:,} weights to {len(frame):,} rows", remedy)
    decays = per_weight("decay", decay, wiring) if np.ndim(decay) else [number("decay", decay)]
    if min(decays) < 0:
        raise ArgumentError(f"decay must be at least 0, not {min(decays)}.")
    checked = Limits(
        whole("maxit", limits["maxit"]),
        number("abstol", limits["abstol"]),
        number("reltol", limits["reltol"], 0),
    )
    return Problem(model, frame, wiring, classes, np.array(decays), checked)


def _remedy(design: Design, wiring: Wiring) -> str:
    """Name what makes the network large, if one thing does."""
    widths = np.bincount(column_terms(design), minlength=1)
    if wiring.outputs > max(20, wiring.inputs) and design.response is not None:
        return f"Check that {design.response.name!r} should have {wiring.outputs:,} classes."
    if widths.max() > max(10, wiring.inputs / 4):
        term = design.term_labels[widths.argmax()]
        return f"{term!r} alone makes {widths.max():,} inputs, so drop it or merge its levels."
    return "Use fewer predictors or a smaller size." if wiring.size else "Use fewer predictors."
