"""What fitting a neural network produces."""

from __future__ import annotations

from dataclasses import dataclass

from pyrclass.core.design import Design
from pyrclass.core.model_matrix import column_terms
from pyrclass.core.record import Record, require
from pyrclass.network.record import Network


@dataclass(frozen=True, eq=False)
class NnetRecord(Record):
    """The inputs are the columns of the model matrix, without its intercept."""

    network: Network

    def check(self, design: Design) -> None:
        require(isinstance(self.network, Network), "the network is malformed")
        self.network.check_inputs(design, len(column_terms(design)))
