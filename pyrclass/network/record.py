"""The wiring of a network, and what fitting one produces."""

from __future__ import annotations

import functools
import itertools
from dataclasses import dataclass

import numpy as np

from pyrclass.core.design import Design
from pyrclass.core.r_value import RValue
from pyrclass.core.record import Record, require, require_array, require_within

OUTPUT_KINDS = ("logistic", "linear", "entropy", "softmax")


@dataclass(frozen=True, eq=False)
class Wiring(Record):
    """Units are numbered as in R: the bias, the inputs, the hidden units and the outputs.

    The `kind` of the outputs also sets the loss, which is least squares for the first two kinds.
    """

    inputs: int
    size: int
    outputs: int
    skip: bool
    kind: str

    @property
    def first_hidden(self) -> int:
        return 1 + self.inputs

    @property
    def first_output(self) -> int:
        return self.first_hidden + self.size

    @property
    def n_units(self) -> int:
        return self.first_output + self.outputs

    @property
    def _per_output(self) -> int:
        return 1 + self.size + self.skip * self.inputs

    @property
    def n_weights(self) -> int:
        return self.size * self.first_hidden + self.outputs * self._per_output

    @functools.cached_property
    def starts(self) -> np.ndarray:
        """The position of each unit's first incoming weight, and last the number of weights."""
        counts = [0] * (1 + self.first_hidden) + [self.first_hidden] * self.size
        counts += [self._per_output] * self.outputs
        return np.array(list(itertools.accumulate(counts)), np.int64)

    @functools.cached_property
    def sources(self) -> np.ndarray:
        """The unit that each weight comes from."""
        into_hidden = list(range(self.first_hidden))
        into_output = [0, *range(self.first_hidden, self.first_output)]
        into_output += into_hidden[1:] * self.skip
        return np.array(into_hidden * self.size + into_output * self.outputs, np.int64)

    @functools.cached_property
    def receivers(self) -> np.ndarray:
        """The unit that each weight goes to."""
        return np.arange(self.n_units).repeat(self.starts[1:] - self.starts[:-1])

    @classmethod
    def from_r(cls, fit: RValue) -> Wiring:
        inputs, size, outputs = fit["n"].ints().tolist()
        kind = "linear" if fit["nsunits"].scalar() < fit["nunits"].scalar() else "logistic"
        kind = next((name for name in ("softmax", "entropy") if fit[name].scalar()), kind)
        skip = bool(np.diff(fit["nconn"].ints())[-1] > size + 1)
        return cls(inputs, size, outputs, skip, kind)


@dataclass(frozen=True, eq=False)
class Network(Record):
    """`classes` are the positions of the levels that had rows. A regression has none.

    `decay` has one value, or one for each weight. `value` is the objective at `wts`.
    """

    wiring: Wiring
    wts: np.ndarray
    decay: np.ndarray
    value: float
    convergence: int
    classes: np.ndarray

    @classmethod
    def from_r(cls, fit: RValue, classes: np.ndarray) -> Network:
        value, convergence = float(fit["value"].scalar()), int(fit["convergence"].scalar())
        wts, decay = fit["wts"].floats().ravel(), fit["decay"].floats().ravel()
        return cls(Wiring.from_r(fit), wts, decay, value, convergence, classes)

    def check_inputs(self, design: Design, inputs: int) -> None:
        wiring = self.wiring
        require(isinstance(wiring, Wiring) and wiring.kind in OUTPUT_KINDS, "the wiring is unknown")
        require(wiring.inputs == inputs and wiring.size >= 0, "the layers have the wrong sizes")
        require_array("wts", self.wts, np.float64, wiring.n_weights)
        require_array("decay", self.decay, np.float64, None)
        require(len(self.decay) in (1, len(self.wts)), "decay has the wrong length")
        require(np.isfinite(self.wts).all(), "a weight is not finite")
        require(design.response is not None, "there is no response")
        require_array("classes", self.classes, np.int64, None)
        require_within("classes", self.classes, 0, len(design.levels) - 1)
        require((np.diff(self.classes) > 0).all(), "the classes are out of order")
        if wiring.kind == "softmax":
            require(wiring.outputs == len(self.classes) > 1, "the outputs are not the classes")
        else:
            two = 2 if design.levels else 0
            require(wiring.outputs == 1 and len(self.classes) == two, "it has several responses")
