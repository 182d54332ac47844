"""`rpart` and `pruned_rpart`, and what an ensemble needs to grow such trees."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from pyrclass.core.arguments import one_of, public
from pyrclass.core.defects import keeps_defects, warn_corrected
from pyrclass.core.errors import ArgumentError
from pyrclass.core.fit import call_text
from pyrclass.core.rng import Seed, stream
from pyrclass.core.training_frame import model_frame
from pyrclass.models.rpart import in_r, native
from pyrclass.models.rpart.arguments import read_control, read_folds, read_method, read_parms
from pyrclass.models.rpart.fit_api import RpartFit
from pyrclass.models.rpart.from_r import record_from_r
from pyrclass.models.rpart.grower import estimated_steps
from pyrclass.models.rpart.in_r import control_list
from pyrclass.models.rpart.native import fit_alone
from pyrclass.models.rpart.prediction import node_probabilities, route
from pyrclass.models.rpart.problem import Problem, with_usable_minbucket
from pyrclass.models.rpart.record import RpartRecord
from pyrclass.trees.sizing import RULES

__all__ = [
    "Problem",
    "RpartFit",
    "RpartRecord",
    "control_list",
    "estimated_steps",
    "fit_alone",
    "node_probabilities",
    "pruned_rpart",
    "read_control",
    "read_method",
    "read_parms",
    "record_from_r",
    "route",
    "rpart",
    "with_usable_minbucket",
]


@public
def rpart(
    formula: str,
    data: Any,
    *,
    method: str | None = None,
    weights: Any = None,
    prior: Any = None,
    loss: Any = None,
    split: str = "gini",
    shrink: float | None = None,
    rate_error: str = "deviance",
    cost: Any = None,
    minsplit: int | None = None,
    minbucket: int | None = None,
    cp: float = 0.01,
    maxcompete: int = 4,
    maxsurrogate: int = 5,
    usesurrogate: int = 2,
    xval: Any = 10,
    surrogatestyle: int = 0,
    maxdepth: int = 30,
    subset: Any = None,
    na_action: str = "rpart",
    r_defects: str | None = None,
    engine: str = "auto",
    seed: Seed = None,
) -> RpartFit:
    """A classification, regression or rate tree. Mirrors `rpart::rpart(formula, data, ...)`.

    The entries of R's `parms` and `control` lists are arguments here. `method` is "class" for a
    categorical or text response, "poisson" for `cbind(time, events)`, and otherwise "anova", also
    for Booleans and 0/1. `loss` has the true classes as rows. `minsplit` is 20 and `minbucket` a
    third of it, unless the other is given. `xval` is a number of folds, or a fold for each row.
    """
    frame = model_frame(
        formula, data, subset=subset, weights=weights, na_action=na_action, allow_offset=True
    )
    frame, chosen = read_method(frame, method, "rpart")
    parms = read_parms(frame, chosen, cost, prior, loss, split, shrink, rate_error)
    folds = read_folds(xval, frame, data)
    controls = {"minsplit": minsplit, "minbucket": minbucket, "cp": cp, "maxdepth": maxdepth}
    controls |= {"maxcompete": maxcompete, "maxsurrogate": maxsurrogate}
    controls |= {"usesurrogate": usesurrogate, "surrogatestyle": surrogatestyle}
    control = replace(read_control(controls), xval=int(np.max(folds)))
    problem, defects = with_usable_minbucket(
        Problem(frame, control, parms, keeps_defects(r_defects))
    )
    problem.check()
    engine = in_r.SCRIPT.choose(engine)
    with stream(seed) as rng:
        if engine == "native":
            handle, (record, corrected) = None, native.fit(problem, folds, rng)
        else:
            handle, record, corrected = in_r.fit(problem, folds, rng)
    warn_corrected(*defects, *(problem.suspect_errors if corrected else ()))
    given = {"method": method, "weights": weights, "prior": prior, "loss": loss, "split": split}
    given |= {"shrink": shrink, "rate_error": rate_error, "cost": cost, **controls, "xval": xval}
    call = call_text(rpart, frame.design, **given, subset=subset)
    return RpartFit(record, frame.design, call, engine, frame, handle)


@public
def pruned_rpart(
    formula: str, data: Any, *, rule: str = "min", cp: float = 0, xval: Any = 10, **options: Any
) -> RpartFit:
    """Overgrow a tree, cross-validate it and prune it.

    Mirrors `fit <- rpart(formula, data, cp = 0)` and then
    `prune(fit, cp = fit$cptable[which.min(fit$cptable[, "xerror"]), "CP"])`. With `rule="1se"` it
    takes the smallest tree within one standard error of that. `options` go to `rpart`.
    """
    rule = one_of("rule", rule, RULES)
    if np.isscalar(xval) and xval == 0:
        raise ArgumentError("pruned_rpart chooses by cross-validation, so xval cannot be 0.")
    return rpart(formula, data, cp=cp, xval=xval, **options).prune(rule=rule)
