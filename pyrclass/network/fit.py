"""The part of the result that is the same for nnet and multinom."""

from __future__ import annotations

from abc import abstractmethod
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from pyrclass.core.fit import Fit, R
from pyrclass.core.frame import ModelFrame
from pyrclass.core.jit import uncompiled_if_small
from pyrclass.core.magnitudes import refuse_huge
from pyrclass.core.max_col import max_col
from pyrclass.core.r_value import RValue
from pyrclass.core.rng import Rng, Seed, stream
from pyrclass.core.threads import blocks
from pyrclass.network.passes import Activations
from pyrclass.network.record import Network

_CELLS_AT_ONCE = 2**22


class NetworkFit(Fit[R]):
    """Its record has a `network`."""

    # The engines agree in every bit or not at all, since the optimiser's path is chaotic.
    tolerances: ClassVar[dict[str, float]] = {"wts": 0.0, "value": 0.0}

    @abstractmethod
    def _inputs(self, frame: ModelFrame) -> np.ndarray:
        """The values of the input units, one row for each."""

    @abstractmethod
    def _predict_in_r(self, frame: ModelFrame, choose: bool, rng: Rng) -> RValue:
        """R's `raw` outputs and, with `choose`, its `choice` among the classes."""

    @property
    def _network(self) -> Network:
        return vars(self.record)["network"]

    @property
    def n(self) -> tuple[int, int, int]:
        """The numbers of inputs, hidden units and outputs."""
        wiring = self._network.wiring
        return wiring.inputs, wiring.size, wiring.outputs

    @property
    def wts(self) -> pd.Series:
        """All weights, in R's order and with names such as "i1->h2"."""
        wiring = self._network.wiring
        layers = zip("iho", self.n, strict=True)
        units = ["b", *(f"{letter}{j + 1}" for letter, count in layers for j in range(count))]
        units[-1] = units[-1] if wiring.outputs > 1 else "o"
        links = zip(wiring.sources, wiring.receivers, strict=True)
        names = [f"{units[source]}->{units[receiver]}" for source, receiver in links]
        return pd.Series(self._network.wts, names, name="wts", copy=True)

    @property
    def value(self) -> float:
        """The objective that was reached: the loss plus the decay term."""
        return self._network.value

    @property
    def convergence(self) -> int:
        """1 if the fit stopped at `maxit`, and 0 if it converged."""
        return self._network.convergence

    @property
    def fitted_values(self) -> pd.DataFrame:
        """The outputs for the training rows."""
        return self._predict(None, "raw", 0)

    @property
    def residuals(self) -> pd.DataFrame:
        """The targets minus `fitted_values`."""
        frame, network = self._training("residuals"), self._network
        assert frame.y is not None
        classes = network.classes[-network.wiring.outputs :]
        targets = frame.codes[:, None] == classes if len(classes) else frame.y[:, None]
        return targets - self.fitted_values

    def _predict(self, data: Any, type: str, seed: Seed) -> Any:
        frame, classes = self._rows(data), self._network.classes
        refuse_huge(frame, self.model)
        with stream(seed) as rng:
            raw, choice = self._outputs(frame, type == "class", rng)
        if type == "class":
            return self.design.classes(np.append(classes, -1)[choice], frame.index)
        if type == "response":
            return self.design.numbers(raw[0], frame.index)
        if type == "raw":
            assert self.design.response is not None
            levels = self.levels
            names = [self.design.response.name] if levels is None else levels[classes[-len(raw) :]]
            return pd.DataFrame(raw.T, frame.index, names, copy=False)
        # A level without rows has probability 0, or none in a row that has a missing value.
        shares = np.zeros((len(self.design.levels), 1)) * raw[0]
        shares[classes] = raw if len(raw) > 1 else (1 - raw[0], raw[0])
        return self.design.by_class(shares.T, frame.index)

    def _outputs(self, frame: ModelFrame, choose: bool, rng: Rng) -> tuple[np.ndarray, np.ndarray]:
        """The outputs and the chosen classes, with NaN and -1 for an incomplete row."""
        raw = np.full((self._network.wiring.outputs, len(frame)), np.nan)
        choice = np.full(len(frame), -1)
        rows: Any = slice(None) if frame.is_finite else np.flatnonzero(frame.complete())
        complete = frame if frame.is_finite else frame.take(rows)
        if self.handle is not None and len(complete):
            value = self._predict_in_r(complete, choose, rng)
            raw[:, rows] = value["raw"].floats().T
            if choose:
                choice[rows] = value["choice"].codes()
        elif len(complete):
            raw[:, rows] = outputs = self._propagate(self._inputs(complete))
            if choose:
                choice[rows] = max_col(outputs.T, rng) if len(raw) > 1 else outputs[0] > 0.5
        return raw, choice

    def _propagate(self, x: np.ndarray) -> np.ndarray:
        wiring, wts, n = self._network.wiring, self._network.wts, x.shape[1]
        outputs = np.empty((wiring.outputs, n))
        with uncompiled_if_small("network prediction", n * len(wts)):
            for rows in blocks(n, _CELLS_AT_ONCE // wiring.n_units):
                outputs[:, rows] = Activations(wiring, x[:, rows]).outputs(wts)
        return outputs
