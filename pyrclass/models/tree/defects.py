"""Recognising the calls for which R's tree would be wrong. Both engines refuse them alike."""

from __future__ import annotations

import numpy as np

from pyrclass.core.defects import refusal
from pyrclass.core.design import Design
from pyrclass.core.frame import ModelFrame
from pyrclass.models.tree.labels import ROUTED_LEVELS
from pyrclass.models.tree.record import Controls, Nodes, TreeRecord
from pyrclass.models.tree.routing import descend

_TOLERATED_STRAYS = 0.01


def refuse_bad_input(frame: ModelFrame, controls: Controls) -> None:
    if controls.split == "gini":
        raise refusal("tree_gini", "Use rpart, which splits by Gini.")
    if frame.weights is not None and frame.weights.min() != frame.weights.max():
        zeros = " A row without a response counts as one of weight 0." * (not frame.weights.all())
        raise refusal("tree_weights", f"Use rpart, which takes weights.{zeros}")
    for variable, values in zip(frame.design.variables, frame.columns, strict=True):
        if len(variable.levels) > ROUTED_LEVELS and (values > ROUTED_LEVELS).any():
            raise refusal("tree_levels", f"Use rpart, or merge some levels of {variable.name!r}.")


def refuse_unrouted_levels(nodes: Nodes, design: Design) -> None:
    """For a tree that R saved, of which only the splits are known."""
    beyond = (nodes.masks >> ROUTED_LEVELS).any(axis=1)
    if beyond.any():
        name = design.names[nodes.var[beyond][0]]
        remedy = f"This tree splits {name!r} at those. PYRCLASS_R_DEFECTS=keep reads it even so."
        raise refusal("tree_levels", remedy)


def refuse_coarse_cuts(record: TreeRecord, frame: ModelFrame) -> None:
    nodes = record.nodes
    reached = descend(nodes, frame)
    strays = np.flatnonzero(reached != record.where)
    if len(strays) <= _TOLERATED_STRAYS * len(frame):
        return
    # The split at which the two paths part is their nodes' last common ancestor.
    one, other = reached[strays], record.where[strays]
    while (apart := one != other).any():
        one, other = np.minimum(one, other), np.maximum(one, other)
        other = np.where(apart, nodes.parents[other], other)
    predictor = np.bincount(nodes.var[one]).argmax()
    name, origin = frame.design.names[predictor], np.nanmedian(frame.columns[predictor])
    raise refusal(
        "tree_cuts",
        f"That happens to {len(strays) / len(frame):.1%} of them here, mostly at {name!r}. Its "
        f"values are large beside their spread, so subtract a typical one, such as {origin:.10g}.",
    )


def forgotten_by_cv(record: TreeRecord) -> list[str]:
    """The defects of `cv.tree` that would show with this fit."""
    met = {
        "cv_tree_settings": vars(record.controls) != vars(Controls()),
        "cv_tree_weights": record.weights is not None,
    }
    return [defect for defect, shows in met.items() if shows]
