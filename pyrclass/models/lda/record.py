"""What fitting an LDA produces."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from pyrclass.core.design import Design
from pyrclass.core.record import Record, require, require_array
from pyrclass.discriminant.groups import Groups, Posteriors


@dataclass(frozen=True, eq=False)
class LdaRecord(Record):
    """`scaling` has a row for each column of the model matrix, and a column for each of `svd`."""

    groups: Groups
    scaling: np.ndarray
    svd: np.ndarray
    left_out: Posteriors | None = None

    @property
    def discriminants(self) -> list[str]:
        return [f"LD{number}" for number in range(1, len(self.svd) + 1)]

    def check(self, design: Design) -> None:
        require(isinstance(self.groups, Groups), "the groups are malformed")
        self.groups.check(design)
        require_array("svd", self.svd, np.float64, None)
        require(len(self.svd), "there is no discriminant")
        require_array(
            "scaling", self.scaling, np.float64, self.groups.means.shape[1], len(self.svd)
        )
        if self.left_out is not None:
            require(isinstance(self.left_out, Posteriors), "the posteriors are malformed")
            self.left_out.check_groups(self.groups)
