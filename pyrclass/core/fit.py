"""The base of every fitted model."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self, TypeVar

import numpy as np
import pandas as pd

from pyrclass.core.arguments import public
from pyrclass.core.design import Design
from pyrclass.core.errors import ArgumentError, DataError
from pyrclass.core.frame import ModelFrame
from pyrclass.core.levels import level_label
from pyrclass.core.new_frame import new_frame
from pyrclass.core.r_value import RValue
from pyrclass.core.record import Record
from pyrclass.core.result import Result
from pyrclass.core.rng import Seed
from pyrclass.core.table import as_frame

if TYPE_CHECKING:
    from matplotlib.axes import Axes

R = TypeVar("R", bound=Record)


class Fit(Result, Generic[R]):
    """A fitted model. Its whole state is the constructor's arguments, which is what is saved.

    `engine` says which engine fitted it. `training` holds the rows it was fitted to, if they are
    known. `handle` is the object in embedded R; without it, the fit predicts natively.
    """

    model: ClassVar[str]
    # Whether a level that the fit has not seen is an "error" or counts as "missing".
    unseen_levels: ClassVar[str] = "error"
    # For the fields of the record that need not agree between the engines to 1e-9.
    tolerances: ClassVar[dict[str, float]] = {}

    def __init__(
        self,
        record: R,
        design: Design,
        call: str,
        engine: str,
        training: ModelFrame | None = None,
        handle: Any = None,
    ) -> None:
        self.record, self.design, self.call, self.engine = record, design, call, engine
        self.training, self.handle = training, handle

    def __getstate__(self) -> dict[str, Any]:
        names = ("record", "design", "call", "engine", "training")
        return {name: getattr(self, name) for name in names} | {"handle": None}

    @classmethod
    def from_r(cls, value: RValue) -> Self:
        """The fit for an object that R saved."""
        raise DataError(f"A {cls.model} fit cannot be read from R's own object.")

    @property
    def formula(self) -> str:
        return self.design.formula

    @property
    def levels(self) -> pd.Index | None:
        """The classes, or None for a regression."""
        response = self.design.response
        return (
            None if response is None or response.categories is None else response.categories.view()
        )

    @property
    def can_predict(self) -> bool:
        """Whether `predict` takes new data."""
        return True

    @property
    def has_probabilities(self) -> bool:
        """Whether `predict(type="prob")` works."""
        return bool(self.design.levels)

    @abstractmethod
    def predict(self, data: Any = None, type: str | None = None, *, seed: Seed = None) -> Any:
        """One row for each row of `data`, or for each training row."""

    @abstractmethod
    def plot(self, ax: Axes | None = None) -> Axes:
        """The plot that R draws for this model."""

    def comparable(self) -> dict[str, Any]:
        """What `compare_engines` compares, by name."""
        return {name: getattr(self.record, name) for name in self.record.__dataclass_fields__}

    def _training(self, purpose: str) -> ModelFrame:
        if self.training is None:
            raise ArgumentError(f"{purpose} needs the training rows, which this fit does not hold.")
        return self.training

    def _rows(self, data: Any) -> ModelFrame:
        """The frame to predict."""
        if data is None:
            return self._training("Predicting without data")
        return new_frame(self.design, data, unseen=self.unseen_levels)

    def _title(self) -> str:
        return f"{self.model}: {self.formula}"

    def _glance(self, **figures: Any) -> pd.DataFrame:
        """A `glance` table, which starts in the same way for all models."""
        nobs = np.nan if self.training is None else len(self.training)
        return pd.DataFrame([{"model": self.model, "engine": self.engine, "nobs": nobs} | figures])

    @public
    def augment(self, data: Any = None, *, seed: Seed = None) -> pd.DataFrame:
        """The data with `.pred_class` and a `.pred_<class>` for each class, or with `.pred`.

        It takes the draws of one `predict`.
        """
        frame = self._training("augment()").to_pandas() if data is None else as_frame(data)
        rows = None if data is None else self._rows(frame)
        predicted = self.predict(rows, seed=seed).array
        added = {".pred_class" if self.design.levels else ".pred": predicted}
        if self.has_probabilities:
            shares = self.predict(rows, type="prob", seed=0).to_numpy()
            for level, share in zip(self.design.levels, shares.T, strict=True):
                added[f".pred_{level}" + ("_" if level == "class" else "")] = share
        return frame.assign(**added)

    @public
    def plot_regions(
        self,
        x: str | None = None,
        y: str | None = None,
        data: Any = None,
        *,
        level: Any = None,
        resolution: int = 200,
        ax: Axes | None = None,
    ) -> Axes:
        """The predicted class, or the probability of `level`, over two predictors.

        The rows of `data` (by default the training rows) are drawn on top. Other predictors are
        held at their median or commonest level. A regression shows its predicted value.
        """
        from pyrclass.core.regions import plot_regions

        return plot_regions(self, x, y, data, level, resolution, ax)


def call_text(function: Callable[..., Any], design: Design, **arguments: Any) -> str:
    """The call line of a printout, with those `arguments` that differ from their defaults."""
    defaults = getattr(function, "__wrapped__", function).__kwdefaults__ or {}
    given = [
        f", {name} = {_argument_text(value)}"
        for name, value in arguments.items()
        if not (type(value) is type(defaults.get(name)) and value == defaults.get(name))
    ]
    return f"{function.__name__}({design.formula}, data = data{''.join(given)})"


def _argument_text(value: Any) -> str:
    if isinstance(value, str):
        return f'"{value}"'
    return level_label(value) if np.isscalar(value) else "..."
