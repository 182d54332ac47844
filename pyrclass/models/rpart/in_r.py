"""The calls to R's rpart."""

from __future__ import annotations

import dataclasses
from typing import Any

import numpy as np

from pyrclass.bridge.handle import Handle
from pyrclass.bridge.neutral_names import variable_names
from pyrclass.bridge.script import Script
from pyrclass.core.design import Design
from pyrclass.core.errors import ArgumentError
from pyrclass.core.frame import ModelFrame
from pyrclass.core.r_math import long_sum
from pyrclass.core.rng import Rng
from pyrclass.models.rpart.from_r import record_from_r
from pyrclass.models.rpart.native import SAME_ERRORS
from pyrclass.models.rpart.problem import Problem
from pyrclass.models.rpart.record import RpartRecord

SCRIPT = Script("rpart", "rpart")


def control_list(problem: Problem) -> dict[str, Any]:
    """The arguments of `rpart.control`, without folds."""
    return dataclasses.asdict(problem.control) | {"minbucket": int(problem.minbucket), "xval": 0}


def _settings(problem: Problem) -> dict[str, Any]:
    parms = problem.parms
    own = {
        "class": {"prior": parms.prior, "loss": parms.loss, "split": parms.split},
        "poisson": {"shrink": parms.shrink, "method": parms.rate_error},
    }
    if parms.method == "class" and long_sum(parms.prior) != 1:
        # Only the default prior can miss 1, which R would not accept as an argument.
        del own["class"]["prior"]
    return {
        "method": parms.method,
        "parms": own.get(parms.method),
        "control": control_list(problem),
        "cost": parms.cost,
    }


def _require_sound_xpred(problem: Problem) -> None:
    control = problem.control
    if control.maxsurrogate == 0 and control.usesurrogate == 2 and problem.may_be_undecided:
        raise ArgumentError(
            "This call needs R's xpred.rpart, which with maxsurrogate=0 and usesurrogate=2 routes "
            'rows by uninitialised memory. Use engine="native", or change either control.'
        )


def fit(problem: Problem, xval: int | np.ndarray, rng: Rng) -> tuple[Handle, RpartRecord, bool]:
    """The last value says whether the cross-validated errors were corrected."""
    frame, tolerance = problem.frame, SAME_ERRORS if problem.suspect_errors else None
    if problem.suspect_errors and problem.control.xval:
        _require_sound_xpred(problem)
    handle, value = SCRIPT.fit("fit_rpart", rng, frame, _settings(problem), xval, tolerance)
    names = variable_names(frame.design)
    record = record_from_r(value, names, problem.control, problem.parms, frame.n_dropped)
    return handle, record, not value.get("corrected").is_null


def cut(
    function: str, handle: Handle, record: RpartRecord, design: Design, argument: Any
) -> tuple[Handle, RpartRecord]:
    """The tree that R's "prune_rpart" or "snip_rpart" leaves."""
    small, value = SCRIPT.fit(function, None, handle, argument)
    names = variable_names(design)
    return small, record_from_r(value, names, record.control, record.parms, record.n_dropped)


def reached(handle: Handle, frame: ModelFrame) -> np.ndarray:
    return SCRIPT.call("nodes_reached", None, handle, frame).ints() - 1


def xpred(
    problem: Problem, xval: int | np.ndarray, cp: np.ndarray, return_all: bool, rng: Rng
) -> np.ndarray:
    _require_sound_xpred(problem)
    arguments = (problem.frame, _settings(problem), xval, cp, return_all)
    return SCRIPT.call("xpred_rpart", rng, *arguments).floats()
