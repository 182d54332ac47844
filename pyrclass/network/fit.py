"""The part of the result that is the same for nnet and multinom."""

from __future__ import annotations

from typing import Any, ClassVar

import numpy as np
import pandas as pd

from pyrclass.core.fit import Fit, R
from pyrclass.core.frame import ModelFrame
from pyrclass.core.magnitudes import predictable_rows
from pyrclass.core.max_col import max_col
from pyrclass.core.model_matrix import model_matrix
from pyrclass.core.rng import Rng, Seed, stream
from pyrclass.network.passes import outputs
from pyrclass.network.record import Network


class NetworkFit(Fit[R]):
    """Its record has a `network`."""

    # The engines agree in every bit or not at all, since the optimiser's path is chaotic.
    tolerances: ClassVar[dict[str, float]] = {"wts": 0.0, "value": 0.0}
    _script: ClassVar[Any]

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
        complete = predictable_rows(frame, self.model)
        with stream(seed) as rng:
            found = self._outputs(complete, type == "class", rng)
        found = frame.spread(found.T, -1 if type == "class" else np.nan).T
        if type == "class":
            return self.design.classes(np.append(classes, -1).take(found), frame.index)
        return self._labelled(found, type, frame.index)

    def _labelled(self, raw: np.ndarray, type: str, index: pd.Index) -> Any:
        classes = self._network.classes
        if type == "response":
            return self.design.numbers(raw[0], index)
        if type == "raw":
            assert self.design.response is not None
            levels = self.levels
            names = [self.design.response.name] if levels is None else levels[classes[-len(raw) :]]
            return pd.DataFrame(raw.T, index, names, copy=False)
        shares = raw if len(raw) > 1 else np.array([1 - raw[0], raw[0]])
        return self.design.by_class(shares.T, index, classes)

    def _outputs(self, frame: ModelFrame, choose: bool, rng: Rng) -> np.ndarray:
        """For complete rows, a row for each output, or with `choose` the chosen classes."""
        if self.handle is not None and len(frame):
            value = self._script.call("predict_network", rng, self.handle, frame, choose)
            return value.codes() if choose else value.floats().T
        raw = outputs(self._network, model_matrix(frame))
        if not choose:
            return raw
        return max_col(raw.T, rng) if len(raw) > 1 else (raw[0] > 0.5).astype(np.int64)
