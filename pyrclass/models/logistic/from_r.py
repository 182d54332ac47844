"""R's glm object as a record."""

from __future__ import annotations

import numpy as np

from pyrclass.core.design import Design
from pyrclass.core.errors import DataError
from pyrclass.core.r_terms import design_from_terms
from pyrclass.core.r_value import RValue
from pyrclass.models.logistic.binomial import reaches_limits
from pyrclass.models.logistic.native import NOTHING_TO_ESTIMATE
from pyrclass.models.logistic.record import LogisticRecord


def design_from_r(fit: RValue) -> Design:
    family, link = (fit["family"][name].scalar() for name in ("family", "link"))
    if (family, link) != ("binomial", "logit"):
        raise DataError(
            f"This glm has the family {family} with the link {link}, and only binomial with "
            "logit is supported."
        )
    if "offset" in fit.get("call").names:
        raise DataError("This glm has an offset argument. In R, put offset() in the formula.")
    return design_from_terms(fit["terms"], fit.get("xlevels"), _class_labels(fit))


def _class_labels(fit: RValue) -> list[str]:
    """None for proportions and counts. R sets the first of several levels against the rest."""
    types = fit["terms"].attribute("dataClasses")
    name, kind = types.names[0], types.data[0]
    if kind == "logical":
        return ["FALSE", "TRUE"]
    if kind not in ("factor", "ordered"):
        return ["0", "1"] * bool(kind == "numeric" and np.isin(fit.get("y").data, [0, 1]).all())
    column = fit.get("model").get(name)
    column = fit.get("data").get(name) if column.is_null else column
    if column.is_null:
        raise DataError(f"This glm lacks the levels of {name!r}. In R, refit with model = TRUE.")
    levels = column.attribute("levels").strings()
    if len(levels) > 2 and fit.get("model").is_null:
        raise DataError(
            f"This glm lacks the used levels of {name!r}. In R, refit with model = TRUE."
        )
    return levels if len(levels) == 2 else [levels[0], f"not {levels[0]}"]


def record_from_r(fit: RValue, classes: np.ndarray, n_dropped: int) -> LogisticRecord:
    rank = int(fit["rank"].scalar())
    if not rank:
        raise DataError(NOTHING_TO_ESTIMATE)
    # R moves aliased columns to the end of its triangular factor, and keeps the others in order.
    inverse = np.linalg.inv(fit["R"].floats()[:rank, :rank])
    return LogisticRecord(
        classes,
        fit["coefficients"].floats(),
        inverse @ inverse.T,
        float(fit["deviance"].scalar()),
        float(fit["null.deviance"].scalar()),
        float(fit["aic"].scalar()),
        int(fit["df.residual"].scalar()),
        int(fit["df.null"].scalar()),
        int(fit["iter"].scalar()),
        bool(fit["converged"].scalar()),
        reaches_limits(fit["fitted.values"].floats()),
        n_dropped,
    )
