"""Sparing a small resampling run the compiler, which a tree's second fit would otherwise start."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence

from pyrclass.core.jit import uncompiled_if_small
from pyrclass.evaluate.baselines import Constant
from pyrclass.evaluate.plans import Plan
from pyrclass.evaluate.task import Task
from pyrclass.evaluate.workflows import Workflow

# The uncompiled steps of one fit and prediction for each cell of the data.
_STEPS = {"rpart": 12, "tree": 8} | dict.fromkeys(("lda", "qda", "logistic", "naive_bayes"), 0)


def compiling_only_if_needed(
    fitted: Sequence[Workflow], task: Task, plan: Plan
) -> contextlib.AbstractContextManager[None]:
    """`fitted` are the workflows that each fold fits."""
    models = [made for made in fitted if made.function is not Constant]
    is_known = all(made.model in _STEPS and not made.has_inner_folds for made in models)
    if not is_known or not (per_cell := sum(_STEPS[made.model] for made in models)):
        return contextlib.nullcontext()
    # With three classes or more, a tree tries every subset of a factor's levels.
    subsets = (2 ** min(len(each.levels), 40) for each in task.design.variables if task.size > 2)
    cells = len(plan.rows) * (len(task.design.variables) + 1) + 10 * sum(subsets)
    return uncompiled_if_small("resampling", per_cell * cells * len(plan.folds))
