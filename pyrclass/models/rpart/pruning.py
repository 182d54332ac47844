"""Cutting branches off a fitted tree."""

from __future__ import annotations

from dataclasses import fields, replace

import numpy as np

from pyrclass.models.rpart.record import RpartNodes, RpartRecord, RpartSplits
from pyrclass.models.rpart.tables import importance
from pyrclass.trees.numbering import snipped


def snip(record: RpartRecord, cut: np.ndarray) -> RpartRecord:
    """Make leaves of the nodes in the mask. As in R, `cptable` and the importance stay."""
    nodes = record.nodes
    kept, home = snipped(nodes.number, cut)
    columns = {field.name: getattr(nodes, field.name)[kept] for field in fields(nodes)}
    for name, in_leaf in (("variable", -1), ("ncompete", 0), ("nsurrogate", 0)):
        columns[name][cut[kept]] = in_leaf
    return replace(
        record,
        nodes=RpartNodes(**columns),
        splits=_thinned(record.splits, np.repeat(kept & ~cut, np.diff(nodes.starts))),
        where=home.astype(np.int32)[record.where],
    )


def _thinned(splits: RpartSplits, kept: np.ndarray) -> RpartSplits:
    columns = {field.name: getattr(splits, field.name)[kept] for field in fields(splits)[:-1]}
    by_level = columns["ncat"] > 1
    csplit = splits.csplit[columns["index"][by_level].astype(np.int64) - 1]
    columns["index"][by_level] = np.arange(len(csplit)) + 1
    return RpartSplits(**columns, csplit=csplit if len(csplit) else np.empty((0, 0), np.int8))


def prune(record: RpartRecord, cp: float) -> RpartRecord:
    cut = record.nodes.inner & (record.nodes.complexity <= cp)
    if not cut.any():
        return record
    small = snip(record, cut)
    firsts = np.unique(np.maximum(record.cptable[:, 0], cp), return_index=True)[1]
    cptable = record.cptable[np.sort(firsts)]
    cptable[-1, 0] = cp
    with np.errstate(all="ignore"):
        earned = importance(small.nodes, small.splits, record.parms)
    return replace(small, cptable=cptable, importance=earned)
