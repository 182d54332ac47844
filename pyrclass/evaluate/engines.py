"""Both engines on one problem, compared field by field."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pyrclass.core.arguments import public
from pyrclass.core.errors import ArgumentError
from pyrclass.core.fit import Fit
from pyrclass.core.result import Result
from pyrclass.core.rng import Rng, Seed, stream
from pyrclass.evaluate.workflows import model_function

TOLERANCE = 1e-9


class _Verdict(NamedTuple):
    field: str
    equal: bool
    difference: float
    tolerance: float
    detail: str


class EngineComparison(Result):
    """True if the engines agree. `native` and `r` are the two fits."""

    def __init__(self, verdicts: list[_Verdict], native: Any, r: Any) -> None:
        self._verdicts, self.native, self.r = verdicts, native, r

    @property
    def table(self) -> pd.DataFrame:
        """For each field, the largest difference relative to the field's largest value."""
        return self.tidy().set_index("field")

    @property
    def first_difference(self) -> str | None:
        unequal = (verdict for verdict in self._verdicts if not verdict.equal)
        return next((f"{verdict.field}: {verdict.detail}" for verdict in unequal), None)

    @property
    def equal(self) -> bool:
        return self.first_difference is None

    def __bool__(self) -> bool:
        return self.equal

    def tidy(self) -> pd.DataFrame:
        return pd.DataFrame(self._verdicts)

    def glance(self) -> pd.DataFrame:
        figures = {"equal": self.equal, "fields": len(self._verdicts)}
        return pd.DataFrame([figures | {"first_difference": self.first_difference}])

    def __str__(self) -> str:
        head = f"The engines agree in all {len(self._verdicts)} fields."
        if not self.equal:
            head = f"The engines differ, first in {self.first_difference}"
        table = self.table.drop(columns="detail").rename_axis(None)
        return f"{head}\n\n{table.to_string(float_format='{:.2g}'.format)}"


@public
def compare_engines(
    model: Callable[..., Any] | str,
    formula: str,
    data: Any,
    *,
    seed: Seed = None,
    newdata: Any = None,
    **options: Any,
) -> EngineComparison:
    """Fit with both engines from one random state, and compare all that they give.

    `model` is a model, its name, or any function of `(formula, data, engine=, seed=)` that returns
    a fit or a `cv_tree` result. `options` go to it. Predictions are compared on `newdata`, or else
    on `data`. Discrete values and the stream's state must be equal, and floats must agree to the
    tolerance in the table. No stream is advanced.
    """
    function = model_function(model)
    if "engine" in options:
        raise ArgumentError("compare_engines runs both engines, so it takes no engine.")
    with stream(seed) as rng:
        streams = {"r": rng.copy(), "native": rng.copy()}
    fits, fields = {}, {}
    for engine, own in streams.items():
        fits[engine] = function(formula, data, engine=engine, seed=own, **options)
        if not hasattr(fits[engine], "comparable"):
            raise ArgumentError(f"model must return a fit, not a {type(fits[engine]).__name__}.")
        fields[engine] = dict(_observe(fits[engine], data if newdata is None else newdata, own))
    tolerances = getattr(fits["native"], "tolerances", {})
    verdicts = [
        _compare(name, fields["native"].get(name), fields["r"].get(name), tolerances)
        for name in fields["native"] | fields["r"]
    ]
    return EngineComparison(verdicts, fits["native"], fits["r"])


def _observe(fit: Any, data: Any, rng: Rng) -> Iterator[tuple[str, Any]]:
    yield from _flattened("", fit.comparable())
    yield "stream after fitting", rng.random_seed
    if isinstance(fit, Fit) and fit.can_predict:
        yield "predictions", fit.predict(data, seed=rng)
        if fit.has_probabilities:
            yield "probabilities", fit.predict(data, type="prob", seed=rng)
        yield "stream after predicting", rng.random_seed


def _flattened(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    if dataclasses.is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    elif isinstance(value, tuple) and not all(map(np.isscalar, value)):
        value = dict(enumerate(value, 1))
    if isinstance(value, Mapping):
        for key, part in value.items():
            yield from _flattened(f"{name}.{key}" if name else str(key), part)
    else:
        yield name, value


def _compare(name: str, native: Any, r: Any, tolerances: Mapping[str, float]) -> _Verdict:
    ours, theirs = np.atleast_1d(np.asarray(native)), np.atleast_1d(np.asarray(r))
    if ours.shape != theirs.shape:
        return _Verdict(name, False, np.nan, 0, f"shape {ours.shape} natively, {theirs.shape} in R")
    labels = isinstance(getattr(native, "dtype", None), pd.CategoricalDtype)
    inexact = ours.dtype.kind == theirs.dtype.kind == "f" and not labels
    tolerance = tolerances.get(name.rpartition(".")[2], TOLERANCE) if inexact else 0.0
    same = (ours == theirs) | (pd.isna(ours) & pd.isna(theirs))
    gaps = np.where(same, 0.0, np.inf)
    if inexact:
        scale = np.abs(theirs[np.isfinite(theirs)]).max(initial=np.finfo(float).tiny)
        finite = np.isfinite(ours) & np.isfinite(theirs)
        with np.errstate(over="ignore"):
            gaps[finite] = np.abs(ours[finite] - theirs[finite]) / scale
    largest = float(gaps.max(initial=0))
    if largest <= tolerance:
        return _Verdict(name, True, largest, tolerance, "")
    first = tuple(np.argwhere(gaps > tolerance)[0].tolist())
    detail = f"at position {list(first)}, {ours[first]} natively and {theirs[first]} in R"
    return _Verdict(name, False, largest, tolerance, detail)
