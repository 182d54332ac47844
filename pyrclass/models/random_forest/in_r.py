"""Fitting and predicting through R."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from pyrclass.bridge.handle import Handle
from pyrclass.bridge.script import Script
from pyrclass.core.errors import RError
from pyrclass.core.frame import ModelFrame
from pyrclass.core.memory import require_memory
from pyrclass.core.rng import Rng
from pyrclass.models.random_forest.from_r import record_from_r
from pyrclass.models.random_forest.grower import one_class_error
from pyrclass.models.random_forest.problem import Problem
from pyrclass.models.random_forest.record import ForestRecord

SCRIPT = Script("random_forest", "randomForest")
# R reserves the largest possible tree for every tree, and copies that on the way in and out.
_BYTES_PER_NODE = 64


def _options(problem: Problem) -> dict[str, Any]:
    default_cutoff = (problem.cutoff == 1 / max(problem.classes, 1)).all()
    options = {
        "ntree": problem.ntree,
        "mtry": problem.mtry,
        "nodesize": problem.nodesize,
        "maxnodes": problem.maxnodes,
        "replace": problem.replace,
        "sampsize": np.array(problem.sampsize),
        "strata": problem.strata,
        "classwt": problem.classwt,
        # R's own default can sum to more than 1, which it refuses as an argument.
        "cutoff": None if default_cutoff else problem.cutoff,
        "importance": problem.importance,
        "localImp": problem.local_imp,
        "nPerm": problem.n_perm,
        "proximity": problem.proximity,
        "oob.prox": problem.oob_prox,
        "keep.forest": problem.keep_forest,
        "keep.inbag": problem.keep_inbag,
        "corr.bias": problem.corr_bias,
    }
    return {name: value for name, value in options.items() if value is not None}


def fit(problem: Problem, rng: Rng) -> tuple[Handle, ForestRecord]:
    frame, test = problem.frame, problem.test
    require_memory(
        float(_BYTES_PER_NODE * problem.most_nodes) * problem.ntree * problem.keep_forest,
        "In R, this forest",
        'Lower ntree or maxnodes, or pass engine="native".',
    )
    try:
        handle, value = SCRIPT.fit(
            "fit_forest", rng, frame, test, _options(problem), problem.keep_defects
        )
    except RError as failure:
        if "fewer than two classes" in str(failure):
            raise one_class_error() from None
        raise
    record = record_from_r(value, frame.index, None if test is None else test.index)
    return handle, replace(record, cutoff=problem.cutoff)


class ForestInR:
    """The methods of `NativeForest`, answered by R's `predict`."""

    def __init__(self, handle: Handle) -> None:
        self._handle = handle

    def means(self, frame: ModelFrame) -> np.ndarray:
        return SCRIPT.call("predict_means", None, self._handle, frame).floats()

    def votes(self, frame: ModelFrame) -> np.ndarray:
        return SCRIPT.call("predict_votes", None, self._handle, frame).ints().astype(np.int32)

    def leaves(self, frame: ModelFrame) -> np.ndarray:
        return SCRIPT.call("predict_leaves", None, self._handle, frame).ints() - 1

    def proximity(self, frame: ModelFrame) -> np.ndarray:
        return SCRIPT.call("predict_proximity", None, self._handle, frame).floats()
