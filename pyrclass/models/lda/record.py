"""What fitting an LDA produces."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from pyrclass.core.design import Design
from pyrclass.core.r_value import RValue
from pyrclass.core.record import Record, require, require_array
from pyrclass.discriminant.groups import Groups, Posteriors, check_parts


@dataclass(frozen=True, eq=False)
class LdaRecord(Record):
    """`scaling` has a row for each column of the model matrix, and a column for each of `svd`."""

    groups: Groups
    scaling: np.ndarray
    svd: np.ndarray
    left_out: Posteriors | None = None

    @classmethod
    def from_r(cls, fit: RValue, design: Design) -> LdaRecord:
        groups = Groups.from_r(fit, design)
        return cls(groups, fit["scaling"].floats(), fit["svd"].floats(), Posteriors.of(fit))

    @property
    def discriminants(self) -> list[str]:
        return [f"LD{number}" for number in range(1, len(self.svd) + 1)]

    def check(self, design: Design) -> None:
        check_parts(self.groups, self.left_out, design)
        require_array("svd", self.svd, np.float64, None)
        require(len(self.svd) and (self.svd > 0).all(), "there is no discriminant")
        require_array(
            "scaling", self.scaling, np.float64, self.groups.means.shape[1], len(self.svd)
        )
        require(np.isfinite(self.scaling).all(), "a coefficient is not finite")
