"""R's lda object as a record."""

from __future__ import annotations

from pyrclass.core.design import Design
from pyrclass.core.r_value import RValue
from pyrclass.discriminant.groups import Groups, Posteriors
from pyrclass.models.lda.record import LdaRecord


def record_from_r(fit: RValue, design: Design) -> LdaRecord:
    left_out = None if fit.get("left_out").is_null else Posteriors.from_r(fit["left_out"])
    groups = Groups.from_r(fit, design)
    return LdaRecord(groups, fit["scaling"].floats(), fit["svd"].floats(), left_out)
