"""A fitted workflow, which prepares new rows as it did its training rows."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pyrclass.core.arguments import one_of, public
from pyrclass.core.errors import ArgumentError, collected_warnings, listing, warn
from pyrclass.core.formula.evaluate import evaluate
from pyrclass.core.frame import ModelFrame
from pyrclass.core.new_frame import new_frame
from pyrclass.core.result import Result
from pyrclass.core.rng import Rng, Seed, stream
from pyrclass.core.table import Table
from pyrclass.evaluate.inputs import Classes
from pyrclass.evaluate.preparation import Preparation


class Prediction(NamedTuple):
    """Class positions with -1 for none, or numbers, and any probabilities."""

    values: np.ndarray
    shares: np.ndarray | None

    @property
    def known(self) -> np.ndarray:
        known = self.values >= 0 if self.values.dtype.kind == "i" else np.isfinite(self.values)
        return known if self.shares is None else known & ~np.isnan(self.shares).any(axis=1)


@dataclass(frozen=True, eq=False, repr=False)
class WorkflowFit(Result):
    """`model` is the fit itself, which expects imputed and scaled rows.

    `chosen` holds what was settled on inner folds: the grid's settings and the threshold.
    """

    model: Any
    preparation: Preparation
    levels: pd.Index | None
    positive: int | None
    costs: np.ndarray | None
    threshold: float | str | None
    chosen: dict[str, Any] = field(default_factory=dict)
    predict_options: dict[str, Any] = field(default_factory=dict)

    @public
    def predict(self, data: Any, type: str | None = None, *, seed: Seed = None) -> Any:
        """Classes or numbers, or with `type="prob"` the probabilities, on the data's index."""
        has_shares = self.levels is not None and self.model.has_probabilities
        usual = "response" if self.levels is None else "class"
        type = one_of("type", type or usual, [usual] + ["prob"] * has_shares)
        with stream(seed) as rng:
            frame = self.rows(data, rng)
            values, shares = self.decide(frame, rng)
        if type == "prob":
            return pd.DataFrame(shares, frame.index, self.levels)
        labelled = values if self.levels is None else Classes(values, self.levels).categorical()
        return pd.Series(labelled, frame.index, name=self.model.design.response.name)

    def rows(self, data: Any, rng: Rng) -> ModelFrame:
        """New rows, coded. An unseen level is missing if the model can cope, else the commonest."""
        data, design = self.preparation.apply(data), self.model.design
        frame = new_frame(design, data, unseen="missing")
        unseen = {} if frame.is_finite else _unseen_levels(frame, Table(data))
        if not unseen:
            return frame
        warn(
            "Some rows have a level that the training rows lack, in "
            f"{listing(design.names[j] for j in unseen)}. It counts as missing or, if the model "
            "cannot predict then, as the commonest level."
        )
        with collected_warnings():
            stuck, columns = ~self.decide(frame, rng.copy()).known, frame.columns.copy()
        for position, rows in unseen.items():
            seen = self.model.training.values(position)
            commonest = np.bincount(seen[seen > 0].astype(np.int64), minlength=2)[1:].argmax() + 1
            columns[design.starts[position], rows & stuck] = commonest
        return replace(frame, columns=columns)

    def decide(self, frame: ModelFrame, rng: Rng) -> Prediction:
        model, options = self.model, self.predict_options
        if self.levels is None:
            return Prediction(model.predict(frame, seed=rng, **options).to_numpy(np.float64), None)
        # The training rows may lack a class.
        places = self.levels.get_indexer(model.levels)
        if (places < 0).any():
            raise ArgumentError(
                f"The fit has the classes {listing(model.levels)}, but the response has "
                f"{listing(self.levels)}."
            )
        shares = None
        if model.has_probabilities:
            own = model.predict(frame, type="prob", seed=rng.copy(), **options).to_numpy()
            shares = np.zeros((len(frame), len(self.levels)))
            shares[:, places] = own
            shares[np.isnan(own).any(axis=1)] = np.nan
        if self.threshold is None:
            codes = model.predict(frame, seed=rng, **options).array.codes
            return Prediction(np.append(places, -1)[codes], shares)
        return Prediction(self._by_threshold(shares), shares)

    def _by_threshold(self, shares: np.ndarray | None) -> np.ndarray:
        if shares is None:
            raise ArgumentError("A threshold needs probabilities, and this model gives none.")
        if self.threshold == "bayes":
            codes = (shares @ self.costs).argmin(axis=1)
        else:
            assert self.positive is not None
            above = shares[:, self.positive] >= self.threshold
            codes = np.where(above, self.positive, 1 - self.positive)
        return np.where(np.isnan(shares[:, 0]), -1, codes)

    def _steps(self) -> dict[str, Any]:
        sizes = {"imputed": len(self.preparation.fills), "scaled": len(self.preparation.scales)}
        steps = {f"columns_{name}": size for name, size in sizes.items() if size} | self.chosen
        return steps if self.threshold is None else steps | {"threshold": self.threshold}

    def tidy(self) -> pd.DataFrame:
        return self.model.tidy()

    def glance(self) -> pd.DataFrame:
        return self.model.glance().assign(**{name: [v] for name, v in self._steps().items()})

    def _title(self) -> str:
        steps = ", ".join(f"{name} = {value}" for name, value in self._steps().items())
        return f"A workflow with {steps}" if steps else "A workflow"

    def __str__(self) -> str:
        return f"{self._title()}\n\n{self.model}"


def _unseen_levels(frame: ModelFrame, table: Table) -> dict[int, np.ndarray]:
    """For each variable that has any, the rows that are missing only because of their level."""
    found = {}
    for position, variable in enumerate(frame.design.variables):
        if variable.is_factor and (gaps := np.isnan(frame.values(position))).any():
            found[position] = gaps & ~np.isnan(
                evaluate(variable.node, table, variable.state).values
            )
    return {position: rows for position, rows in found.items() if rows.any()}
