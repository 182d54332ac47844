"""Fitting and predicting in R, after the checks that C5.0 lacks."""

from __future__ import annotations

from typing import Any

import numpy as np

from pyrclass.bridge.handle import Handle
from pyrclass.bridge.script import ENGINES, Script
from pyrclass.core.arguments import level_matrix, one_of
from pyrclass.core.errors import ArgumentError, DataError, EngineError
from pyrclass.core.frame import ModelFrame
from pyrclass.core.magnitudes import refuse_huge
from pyrclass.core.r_value import RValue
from pyrclass.core.rng import Rng
from pyrclass.models.c50.from_r import record_from_r, with_own_names
from pyrclass.models.c50.record import C50Control, C50Record
from pyrclass.trees.class_response import with_class_response

_SCRIPT = Script("c50", "C50")
_INSTEAD = 'Without R, use its predecessor: decision_tree(formula, data, preset="c45").'
# C5.0 computes in single precision.
LARGEST = 1e38


def require_r(engine: str) -> None:
    """PYRCLASS_ENGINE has no say, since there is nothing to choose between."""
    if one_of("engine", engine, ENGINES) == "native":
        raise EngineError(f"c50 has no native engine: it needs R and its package C50. {_INSTEAD}")
    try:
        _SCRIPT.choose("r")
    except EngineError as problem:
        raise EngineError(
            f"c50 has no native engine: it needs R and its package C50. {problem} {_INSTEAD}"
        ) from problem


def checked_frame(frame: ModelFrame, control: C50Control) -> ModelFrame:
    frame.design.require_plain_terms("c50")
    frame = with_class_response(frame, "c50")
    if len(frame.design.levels) < 2:
        raise DataError(f"c50 needs two classes, but has only {frame.design.levels[0]!r}.")
    if control.sample and control.sample * np.count_nonzero(frame.codes >= 0) < 2:
        raise ArgumentError(f"sample={control.sample} leaves fewer than two rows to fit.")
    if (
        frame.weights is not None
        and not 1e-30 <= frame.weights.min() <= frame.weights.max() <= 1e30
    ):
        raise ArgumentError(
            "weights must be from 1e-30 to 1e30, since C5.0 takes a weight of 0 as an average one. "
            "Leave such rows out with subset."
        )
    if frame.weights is not None and control.winnow:
        raise ArgumentError(
            "winnow cannot be used with weights: C5.0 can then discard every predictor, and does "
            "so on iris with weights of 1."
        )
    refuse_huge(frame, "c50", LARGEST)
    return frame


def read_costs(costs: Any, levels: tuple[str, ...]) -> np.ndarray | None:
    """None if all errors cost 1, which is the same to C5.0 as no costs."""
    if costs is None:
        return None
    matrix, errors = level_matrix("costs", costs, levels), ~np.eye(len(levels), dtype=bool)
    if not 1 <= matrix[errors].min() <= matrix[errors].max() <= 1e9:
        raise ArgumentError(
            "costs must be from 1 to 1e9 off the diagonal, since C50 silently takes a lower cost "
            "as 1. Divide them all by the smallest."
        )
    return matrix * errors if (matrix[errors] > 1).any() else None


def fit(
    frame: ModelFrame, control: C50Control, rules: bool, costs: np.ndarray | None, rng: Rng
) -> tuple[Handle, C50Record]:
    options = {
        "subset": control.subset_levels,
        "bands": control.bands,
        "winnow": control.winnow,
        "noGlobalPruning": control.no_global_pruning,
        "CF": control.cf,
        "minCases": control.min_cases,
        "fuzzyThreshold": control.fuzzy_threshold,
        "sample": control.sample,
        "earlyStopping": control.early_stopping,
    } | ({} if control.sample_seed is None else {"seed": control.sample_seed})
    handle, value = _SCRIPT.fit("fit_c50", rng, frame, control.trials, rules, costs, **options)
    if not value["model"].scalar():
        report = with_own_names(value["output"].scalar(), frame.design)
        raise DataError(f"C5.0 built no model. Its report ends:\n{report[-400:].strip()}")
    return handle, record_from_r(value, frame.design, control, len(frame), costs)


def predict(handle: Handle, frame: ModelFrame, type: str, trials: int) -> RValue:
    return _SCRIPT.call("predict_c50", None, handle, frame, type, trials)
