"""The checked arguments and rows of a nearest-neighbour classifier."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from pyrclass.core.arguments import flag, one_of, whole
from pyrclass.core.design import Design
from pyrclass.core.errors import ArgumentError, DataError, listing, warn
from pyrclass.core.frame import ModelFrame
from pyrclass.core.magnitudes import predictable_rows, refuse_out_of_scale
from pyrclass.core.model_matrix import model_matrix
from pyrclass.core.training_frame import model_frame
from pyrclass.models.knn.record import (
    DISTANCES,
    FURTHEST,
    Rule,
    coordinate_names,
    with_ranks,
)


def read_rule(k: int, least_votes: int, use_all: bool, scale: bool | str, distance: str) -> Rule:
    if isinstance(scale, str):
        scaling = one_of("scale", scale, ("sd", "range"))
    else:
        scaling = "sd" if flag("scale", scale) else "none"
    if one_of("distance", distance, DISTANCES) == "gower":
        if scaling == "sd":
            raise ArgumentError("Gower's distance scales by the range itself. Leave out scale.")
        scaling = "range"
    return Rule(
        whole("k", k, 1), whole("l", least_votes), flag("use_all", use_all), distance, scaling
    )


def read_frame(formula: str, data: Any, subset: Any, na_action: str, rule: Rule) -> ModelFrame:
    na_action = one_of("na_action", na_action, ("fail", "omit"))
    frame = model_frame(formula, data, subset=subset, na_action=na_action).with_classes()
    refuse_out_of_scale(frame, "knn")
    # Naming the coordinates also refuses the terms and factors that cannot give any.
    names = coordinate_names(frame.design, rule)
    if not frame.design.is_additive:
        refuse_far(coordinates(frame, rule), frame.design, rule, 0, 1)
    if rule.scaling != "none" and not rule.is_gower:
        x = coordinates(frame, rule)
        if len(flat := np.flatnonzero(x.min(axis=1) == x.max(axis=1))):
            warn(f"{listing(names[j] for j in flat)} cannot be scaled, being constant.")
    return frame


def within_reach(rule: Rule, others: int) -> Rule:
    """`rule` with k lowered to the number of rows that can vote, as R lowers it."""
    if not others:
        raise DataError("Leaving a row out needs two rows or more.")
    if rule.k > others:
        warn(f"k = {rule.k} exceeds the {others} rows that can vote, so it is lowered to that.")
    return rule if rule.k <= others else replace(rule, k=others)


def coordinates(frame: ModelFrame, rule: Rule) -> np.ndarray:
    if rule.is_gower:
        return frame.columns
    ranked = with_ranks(frame.design)
    return model_matrix(frame if ranked is frame.design else replace(frame, design=ranked))


def complete_rows(frame: ModelFrame) -> ModelFrame:
    """The new rows that can be classified."""
    if (complete := predictable_rows(frame, "knn")) is frame:
        return frame
    names = (name for j, name in enumerate(frame.design.names) if np.isnan(frame.values(j)).any())
    warn(f"Rows with missing values in {listing(names)} have no neighbours, and get no class.")
    return complete


def refuse_far(x: np.ndarray, design: Design, rule: Rule, centres: Any, spreads: Any) -> None:
    """Interactions and scaling can make coordinates too large that the columns were not."""
    if design.is_additive and rule.scaling == "none":
        return
    with np.errstate(all="ignore"):
        sizes = np.maximum(x.max(axis=1) - centres, centres - x.min(axis=1)) / spreads
    if len(far := np.flatnonzero(~(sizes <= FURTHEST))):
        names = coordinate_names(design, rule)
        raise DataError(
            f"{listing(names[j] for j in far)} is too large for a distance. Rescale it."
        )
