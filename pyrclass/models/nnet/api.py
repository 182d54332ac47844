"""`nnet` and its result."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from pyrclass.bridge.script import Script
from pyrclass.core.arguments import number, one_of, public
from pyrclass.core.errors import ArgumentError
from pyrclass.core.fit import call_text
from pyrclass.core.model_matrix import model_matrix
from pyrclass.core.r_print import Text
from pyrclass.core.r_terms import call_from_r
from pyrclass.core.r_value import RValue
from pyrclass.core.rng import Seed, runif, stream
from pyrclass.models.nnet import show
from pyrclass.models.nnet.from_r import read_saved
from pyrclass.models.nnet.record import NnetRecord
from pyrclass.models.nnet.wiring import read_wiring
from pyrclass.network.fit import NetworkFit
from pyrclass.network.problem import per_weight, read_frame, read_problem
from pyrclass.network.record import Network, Wiring

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SCRIPT = Script("network", "nnet")


@public
def nnet(
    formula: str,
    data: Any,
    *,
    size: int,
    weights: Any = None,
    wts: Any = None,
    mask: Any = None,
    linout: bool = False,
    entropy: bool = False,
    softmax: bool = False,
    skip: bool = False,
    rang: float = 0.7,
    decay: Any = 0,
    maxit: int = 100,
    max_nwts: int = 1000,
    abstol: float = 1e-4,
    reltol: float = 1e-8,
    subset: Any = None,
    na_action: str = "omit",
    engine: str = "auto",
    seed: Seed = None,
) -> NnetFit:
    """A network with `size` hidden units. Mirrors `nnet::nnet(formula, data, size = , ...)`.

    A categorical response is classified. A numeric one is fitted by least squares, and needs
    `linout=True` unless it lies between 0 and 1. The inputs are not scaled. `wts` replaces the
    random starting weights, and `mask` says which of them may move.
    """
    frame = read_frame("nnet", formula, data, na_action, subset=subset, weights=weights)
    design, engine = frame.design, _SCRIPT.choose(engine)
    classes = frame.classes_present("nnet") if design.levels else np.empty(0, np.int64)
    wiring = read_wiring(
        frame, classes, size, skip, linout=linout, entropy=entropy, softmax=softmax
    )
    limits = {"maxit": maxit, "abstol": abstol, "reltol": reltol}
    problem = read_problem("nnet", frame, wiring, classes, decay, max_nwts, **limits)
    start = None if wts is None else per_weight("wts", wts, wiring)
    moves, rang = _read_mask(mask, wiring), number("rang", rang, 0, 1e6)
    with stream(seed) as rng:
        if engine == "native":
            start = runif(wiring.n_weights, -rang, rang, seed=rng) if start is None else start
            handle, network = None, problem.fit(model_matrix(frame), start, np.flatnonzero(moves))
        else:
            options = {"size": size, "skip": skip, "rang": rang, "mask": moves, **problem.r_options}
            with problem.naming_overflow():
                handle, value = _SCRIPT.fit("fit_nnet", rng, frame, wiring.kind, start, **options)
            network = Network.from_r(value, classes)
    call = call_text(nnet, design, size=size, linout=linout, skip=skip, decay=decay, **limits)
    return NnetFit(NnetRecord(network), design, call, engine, frame, handle)


def _read_mask(mask: Any, wiring: Wiring) -> np.ndarray:
    moves = (
        np.ones(wiring.n_weights, bool) if mask is None else per_weight("mask", mask, wiring) != 0
    )
    if not moves.any():
        raise ArgumentError("mask leaves no weight to fit. Use maxit=0 to keep all of wts.")
    return moves


class NnetFit(NetworkFit[NnetRecord]):
    """The fields have the names of R's `nnet` object."""

    model, _script = "nnet", _SCRIPT

    @classmethod
    def from_r(cls, value: RValue) -> Self:
        return cls(*read_saved(value), call_from_r(value.get("call")), "r")

    @public
    def predict(self, data: Any = None, type: str | None = None, *, seed: Seed = None) -> Any:
        """Mirrors `predict(fit, newdata, type)`.

        `type` is "class" or "prob" for classes, and "response" for a regression. "raw" gives the
        output units, as R does by default. "class" takes the draws with which R breaks near ties.
        """
        types = ("class", "prob", "raw") if self.design.levels else ("response", "raw")
        return self._predict(data, one_of("type", type or types[0], types), seed)

    def __str__(self) -> str:
        return show.network_text(self.record.network, self.design)

    def summary(self) -> Text:
        """The weights into each unit. Mirrors `summary(fit)`."""
        return Text(show.weights_text(self.record.network, self.wts))

    def tidy(self) -> pd.DataFrame:
        """One row for each weight."""
        wts = self.wts
        ends = [name.split("->") for name in wts.index]
        return pd.DataFrame(ends, columns=["from", "to"]).assign(weight=wts.to_numpy())

    def glance(self) -> pd.DataFrame:
        sizes = dict(zip(("inputs", "size", "outputs"), self.n, strict=True))
        count = len(self.record.network.wts)
        return self._glance(
            **sizes, weights=count, value=self.value, converged=not self.convergence
        )

    @public
    def plot(self, ax: Axes | None = None) -> Axes:
        """A diagram of the network, with each link as wide as its weight. R has no such plot."""
        return show.plot_network(self.record.network, self.design, ax)
