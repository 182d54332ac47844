"""R's rpart object as a record."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from pyrclass.core.errors import DataError
from pyrclass.core.r_value import RValue
from pyrclass.models.rpart.record import (
    METHODS,
    RATE_ERRORS,
    SPLIT_RULES,
    RpartControl,
    RpartNodes,
    RpartParms,
    RpartRecord,
    RpartSplits,
)


def record_from_r(
    fit: RValue, names: Sequence[str], control: RpartControl, parms: RpartParms, n_dropped: int
) -> RpartRecord:
    """`names` are those by which R knows the predictors."""
    positions = {name: position for position, name in enumerate(names)}
    importance, earned = np.full(len(names), np.nan), fit.get("variable.importance")
    importance[[positions[name] for name in earned.names]] = earned.floats()
    return RpartRecord(
        control,
        parms,
        _nodes(fit["frame"], positions | {"<leaf>": -1}),
        _splits(fit, positions),
        fit["cptable"].floats(),
        importance,
        (fit["where"].ints() - 1).astype(np.int32),
        n_dropped,
    )


def _nodes(frame: RValue, positions: dict[str, int]) -> RpartNodes:
    variable = np.array([positions[name] for name in frame["var"].strings()], np.int64)
    numbers = np.array(frame.attribute("row.names").data).astype(np.int64)
    if numbers[0] < 0:
        # R stores the row names 1 to n as NA and the count.
        numbers = np.arange(len(variable), dtype=np.int64) + 1
    yval2 = frame.get("yval2")
    return RpartNodes(
        numbers,
        variable,
        frame["n"].ints(),
        **{name: frame[name].floats() for name in ("wt", "dev", "yval", "complexity")},
        ncompete=frame["ncompete"].ints(),
        nsurrogate=frame["nsurrogate"].ints(),
        yval2=np.empty((len(variable), 0)) if yval2.is_null else yval2.floats(),
    )


def _splits(fit: RValue, positions: dict[str, int]) -> RpartSplits:
    """Bagging's script sends the row names of `splits` apart from it."""
    splits, csplit = fit.get("splits"), fit.get("csplit")
    names = splits.dimnames(0) or fit.get("split_names").strings()
    count, ncat, improve, index, adj = splits.floats().reshape(-1, 5).T
    return RpartSplits(
        np.array([positions[name] for name in names], np.int64),
        count.astype(np.int64),
        ncat.astype(np.int64),
        improve,
        index,
        adj,
        csplit.ints().astype(np.int8) if len(csplit) else np.empty((0, 0), np.int8),
    )


def control_from_r(control: RValue) -> RpartControl:
    def count(name: str) -> int:
        return int(min(control[name].scalar(), 2**30))

    xval = control.get("xval").floats()
    return RpartControl(
        count("minsplit"),
        count("minbucket"),
        float(control["cp"].scalar()),
        count("maxcompete"),
        count("maxsurrogate"),
        count("usesurrogate"),
        count("surrogatestyle"),
        count("maxdepth"),
        int(xval[0]) if len(xval) == 1 else len(np.unique(xval)),
    )


def parms_from_r(fit: RValue, n_predictors: int) -> RpartParms:
    """R does not store the costs, which only a refit would need."""
    method, parms, cost = fit["method"].scalar(), fit.get("parms"), np.ones(n_predictors)
    if method not in METHODS:
        raise DataError(f"Its method is {method!r}, and only {', '.join(METHODS)} are supported.")
    if method == "class":
        split = SPLIT_RULES[int(parms["split"].scalar()) - 1]
        return RpartParms(method, cost, parms["prior"].floats(), parms["loss"].floats(), split)
    shrink, error = parms.floats().tolist() or (1.0, 1)
    empty = (np.empty(0), np.empty((0, 0)))
    return RpartParms(method, cost, *empty, shrink=shrink, rate_error=RATE_ERRORS[int(error) - 1])
