"""What fitting a QDA produces."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from pyrclass.core.design import Design
from pyrclass.core.r_value import RValue
from pyrclass.core.record import Record, require, require_array
from pyrclass.discriminant.groups import Groups, Posteriors, check_parts


@dataclass(frozen=True, eq=False)
class QdaRecord(Record):
    """`scaling[k]` whitens group k, and `ldet[k]` is the log determinant of its covariance."""

    groups: Groups
    scaling: np.ndarray
    ldet: np.ndarray
    left_out: Posteriors | None = None

    @classmethod
    def from_r(cls, fit: RValue, design: Design) -> QdaRecord:
        scaling = np.moveaxis(fit["scaling"].floats(), -1, 0)
        return cls(Groups.from_r(fit, design), scaling, fit["ldet"].floats(), Posteriors.of(fit))

    def check(self, design: Design) -> None:
        check_parts(self.groups, self.left_out, design)
        size, width = self.groups.means.shape
        require_array("scaling", self.scaling, np.float64, size, width, width)
        require_array("ldet", self.ldet, np.float64, size)
        require(np.isfinite(self.scaling).all(), "a coefficient is not finite")
