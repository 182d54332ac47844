"""Why a tree has only its root."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from pyrclass.core.frame import ModelFrame
from pyrclass.models.tree import native
from pyrclass.models.tree.costs import Cost
from pyrclass.models.tree.record import TreeRecord


def reason(record: TreeRecord, frame: ModelFrame) -> str:
    """It finds the best first split again, without the demand that `mindev` makes."""
    controls, weight, dev = record.controls, record.nodes.n[0], record.nodes.dev[0]
    if record.cv is not None:
        return "Cross-validation chose the root: no larger tree did clearly better. See fit.cv."
    if weight < controls.minsize:
        return f"The data have {weight:g} rows, and minsize={controls.minsize} are needed to split."
    if dev == 0 or np.ptp(np.asarray(frame.y)) == 0:
        return "The response does not vary, so no split could lower the deviance."
    stump, where = native.grow(frame, replace(controls, mindev=0.0), root_only=True)
    if len(stump) == 1:
        return (
            f"No split that leaves mincut={controls.mincut} rows on each side lowers the deviance. "
            "The predictors are constant, nearly so, or of no use one at a time."
        )
    split = native.NativeTree(replace(record, nodes=stump, where=where)).sequence(
        Cost(), None, None
    )
    share, name = split.k[1] / dev, frame.design.names[stump.var[0]]
    found = f"The best split, on {name!r}, removes {share:.3g} of the deviance"
    if share > controls.mindev or controls.split == "gini":
        return f"{found}. It was grown, and then pruned away."
    return f"{found}, and mindev={controls.mindev:g} asks for more. Lower mindev to keep it."
