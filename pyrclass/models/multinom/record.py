"""What fitting a multinomial logistic model produces."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from pyrclass.core.design import Design
from pyrclass.core.model_matrix import term_names
from pyrclass.core.r_value import RValue
from pyrclass.core.record import Record, require, require_array
from pyrclass.network.record import Network


@dataclass(frozen=True, eq=False)
class MultinomRecord(Record):
    """The inputs are the whole model matrix, whose rank is `rank`. There are no hidden units.

    `hessian` is None unless it was asked for, since the training rows can give it later.
    """

    network: Network
    rank: int
    hessian: np.ndarray | None
    keeps_defects: bool

    @classmethod
    def from_r(cls, fit: RValue, classes: np.ndarray, keeps_defects: bool) -> MultinomRecord:
        hessian = None if fit.get("Hessian").is_null else fit["Hessian"].floats()
        return cls(Network.from_r(fit, classes), int(fit["rank"].scalar()), hessian, keeps_defects)

    @property
    def coefficients(self) -> np.ndarray:
        """A row for each class but the first. The biases stay at 0, and are left out."""
        network = self.network
        return network.wts.reshape(network.wiring.outputs, -1)[1 - len(network.classes) :, 1:]

    @property
    def edf(self) -> int:
        return (len(self.network.classes) - 1) * self.rank

    def check(self, design: Design) -> None:
        require(isinstance(self.network, Network), "the network is malformed")
        self.network.check_inputs(design, len(term_names(design)))
        wiring = self.network.wiring
        require(design.levels and wiring.skip and not wiring.size, "it is not a linear classifier")
        require(0 <= self.rank <= wiring.inputs and wiring.inputs, "the rank is out of range")
        if self.hessian is not None:
            size = self.coefficients.size
            require_array("the Hessian", self.hessian, np.float64, size, size)
