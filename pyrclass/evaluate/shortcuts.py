"""Work that resampling can leave out, or share among the settings of a grid.

Predictions stay the same, with one exception that caret makes too: in rare cases rpart's pruning
keeps a branch that growing with that `cp` would not have reached.
"""

from __future__ import annotations

import numbers
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from pyrclass.evaluate.task import Task
from pyrclass.evaluate.workflow_fit import WorkflowFit
from pyrclass.evaluate.workflows import Workflow

# The argument for which one fit holds those of the other values, and how to find that fit's value.
_NESTED: dict[str, tuple[str, Any]] = {"rpart": ("cp", min), "gbm": ("n_trees", max)}


def lean(made: Workflow, task: Task) -> Workflow:
    """A workflow that computes nothing but what its predictions on the task's rows need."""
    if made.model != "rpart":
        return made
    # Surrogates route only rows with a missing value, or with a level that a node has not seen.
    unneeded = {"xval": 0, "maxcompete": 0} | ({"maxsurrogate": 0} if task.plain else {})
    return replace(made, options={**made.options, **unneeded})


def for_refit(made: Workflow) -> Workflow:
    """A tuned rpart does not cross-validate once more unless it is told to, as in caret."""
    return replace(made, options={"xval": 0, **made.options}) if made.model == "rpart" else made


def families(workflows: Sequence[Workflow]) -> list[list[int]]:
    """The positions of the workflows that one fit can serve."""
    found = defaultdict(list)
    for position, made in enumerate(workflows):
        found[_kinship(made) or position].append(position)
    return list(found.values())


def _kinship(made: Workflow) -> Any:
    """What a family has in common, or None for a workflow that settles things on inner folds."""
    if made.has_inner_folds:
        return None
    # A gbm that holds rows out predicts with the number of trees that they favour.
    held_out = made.option("cv_folds"), made.option("train_fraction")
    picks_size = made.model == "gbm" and held_out != (0, 1)
    nested = "" if picks_size else _NESTED.get(made.model, ("",))[0]
    options = {
        name: repr(value) if isinstance(value, str | numbers.Number) else id(value)
        for name, value in made.options.items()
        if not (name == nested and _is_valid(nested, value))
    }
    return id(made.function), made.preprocess, repr(made.balance), *sorted(options.items())


def _is_valid(name: str, value: Any) -> bool:
    """Any other value goes to a fit of its own, which refuses it."""
    if name == "cp":
        return isinstance(value, float) and 0 <= value <= 1
    return type(value) is int and value > 0


def head(family: Sequence[Workflow]) -> Workflow:
    """The member whose fit holds all the others'."""
    if len(family) == 1 or family[0].model not in _NESTED:
        return family[0]
    name, pick = _NESTED[family[0].model]
    return pick(family, key=lambda made: made.option(name))


def derived(fit: WorkflowFit, fitted: Workflow, wanted: Workflow) -> WorkflowFit:
    """The fit of `wanted`, from that of the head of its family."""
    if wanted is fitted:
        return fit
    fit = replace(fit, threshold=wanted.threshold)
    if wanted.model == "rpart" and wanted.option("cp") != fitted.option("cp"):
        return replace(fit, model=fit.model.prune(cp=wanted.option("cp")))
    if wanted.model == "gbm" and wanted.option("n_trees") != fitted.option("n_trees"):
        return replace(fit, predict_options={"n_trees": wanted.option("n_trees")})
    return fit
