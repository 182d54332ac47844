"""The checked data and settings of a call to `tree`."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from pyrclass.core.arguments import INT_MAX, number, one_of
from pyrclass.core.design import Design
from pyrclass.core.errors import ArgumentError, DataError
from pyrclass.core.frame import ModelFrame
from pyrclass.core.magnitudes import refuse_overflowing_cuts
from pyrclass.core.training_frame import model_frame
from pyrclass.models.tree.record import SPLITS, Controls
from pyrclass.models.tree.workspace import FACTOR, MOST_LEVELS, NUMERIC, ORDERED

MOST_SEARCHED_LEVELS = 26
# Sums of the response are squared, and must not overflow.
_LARGEST_SUM = 1e150
# About the passes that growing a default tree makes over each value.
_PASSES = 5


def read_controls(mincut: Any, minsize: Any, mindev: Any, split: Any) -> Controls:
    """R's `tree.control`: a size that was not given makes way for the one that was."""
    cut = Controls.mincut if mincut is None else number("mincut", mincut, 0, INT_MAX // 2)
    size = Controls.minsize if minsize is None else number("minsize", minsize, 0, INT_MAX)
    if cut > size / 2:
        if mincut is None:
            cut = size // 2
        elif minsize is None:
            size = 2 * cut
        else:
            raise ArgumentError(
                f"mincut ({mincut}) cannot be more than half of minsize ({minsize})."
            )
    least = max(0.0, number("mindev", mindev))
    return Controls(max(1, int(cut)), max(2, int(size)), least, one_of("split", split, SPLITS))


def read_frame(formula: str, data: Any, weights: Any, subset: Any, na_action: str) -> ModelFrame:
    na_action = one_of("na_action", na_action, ("omit", "pass", "fail"))
    frame = model_frame(formula, data, subset=subset, weights=weights, na_action=na_action)
    response = frame.design.response
    assert response is not None and frame.y is not None
    frame.design.require_plain_terms("tree")
    refuse_overflowing_cuts(frame)
    if response.kind == "matrix":
        raise DataError(f"tree needs one response, but {response.name} has several columns.")
    frame.refuse_infinite("tree")
    _check_levels(frame)
    if na_action == "pass" and (missing := np.isnan(frame.y)).any():
        if response.is_factor or missing.all():
            raise DataError(f"The response {response.name!r} has missing values. Drop those rows.")
        # R keeps such a row, with the response 1 and no weight.
        given = 1.0 if frame.weights is None else frame.weights
        frame = replace(frame, y=np.where(missing, 1.0, frame.y), weights=given * ~missing)
    _check_scale(frame)
    return frame


def _check_scale(frame: ModelFrame) -> None:
    assert frame.y is not None and frame.design.response is not None
    heaviest = 1.0 if frame.weights is None else float(frame.weights.max())
    largest = max(1.0, float(np.abs(frame.y).max()))
    if largest * len(frame) > _LARGEST_SUM:
        raise DataError(
            f"The response {frame.design.response.name!r} has values that are infinite or too "
            "large to square. Drop them, or rescale it."
        )
    if heaviest * len(frame) > INT_MAX and frame.weights is not None:
        raise DataError(f"weights up to {heaviest:g} are too large for tree. Scale them down.")


def _check_levels(frame: ModelFrame) -> None:
    design = frame.design
    for variable in (design.response, *design.variables):
        if variable is not None and len(variable.levels) > MOST_LEVELS:
            raise DataError(
                f"tree takes factors with at most {MOST_LEVELS} levels, and {variable.name!r} has "
                f"{len(variable.levels)}. Merge or remove some levels, or use rpart."
            )
    for position in _searched_factors(design):
        if len(design.variables[position].levels) > MOST_SEARCHED_LEVELS:
            values = frame.columns[position]
            count = len(np.unique(values[~np.isnan(values)]))
            if count > MOST_SEARCHED_LEVELS:
                raise DataError(
                    f"With three or more classes, tree tries every subset of a factor's levels, "
                    f"and {design.names[position]!r} has {count}. The limit is "
                    f"{MOST_SEARCHED_LEVELS}. Merge its rare levels."
                )


def check_split(frame: ModelFrame, controls: Controls) -> None:
    """Refuse what R's scores are not defined for."""
    if controls.split == "gini" and not frame.is_finite:
        frame.refuse(np.isnan, 'split="gini" cannot take missing values', "Use the deviance.")
    if frame.design.levels and frame.weights is not None and not frame.weights.all():
        raise DataError("A classification tree cannot take weights of 0. Leave those rows out.")


def predictor_kinds(design: Design) -> np.ndarray:
    """How R treats each predictor.

    It asks whether the j-th column of the model frame is ordered, which is not the j-th predictor,
    since the frame starts with the response.
    """
    pairs = zip(design.variables, ordered_flags(design), strict=True)
    kinds = [(ORDERED if flag else FACTOR) if v.is_factor else NUMERIC for v, flag in pairs]
    return np.array(kinds, np.int64)


def ordered_flags(design: Design) -> tuple[bool, ...]:
    count = len(design.variables)
    return (design.frame_ordered + (False,) * count)[:count]


def _searched_factors(design: Design) -> list[int]:
    if len(design.levels) < 3:
        return []
    return np.flatnonzero(predictor_kinds(design) == FACTOR).tolist()


def search_steps(frame: ModelFrame) -> float:
    """A rough count of the inner-loop steps that one tree takes."""
    design = frame.design
    subsets = sum(2 ** len(design.variables[j].levels) for j in _searched_factors(design))
    return _PASSES * (frame.columns.size + len(frame) + subsets * len(design.levels))
