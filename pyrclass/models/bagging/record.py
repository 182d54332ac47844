"""What bagging produces."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from pyrclass.core.design import Design
from pyrclass.core.record import Record, require, require_array, require_within
from pyrclass.models.rpart.api import RpartRecord


@dataclass(frozen=True, eq=False)
class BaggingRecord(Record):
    """`samples` has each tree's rows as positions among `n_rows`. `err` is None without `coob`."""

    trees: tuple[RpartRecord, ...]
    samples: np.ndarray
    n_rows: int
    err: float | None = None

    def check(self, design: Design) -> None:
        require(self.trees, "there is no tree")
        require_array("the samples", self.samples, np.int32, len(self.trees), None)
        require_within("a sampled row", self.samples, 0, self.n_rows - 1)
        for tree in self.trees:
            tree.check(design)
            require(tree.parms.method != "poisson", "a tree has the wrong method")
            require(len(tree.where) == self.samples.shape[1], "a tree does not suit its sample")
