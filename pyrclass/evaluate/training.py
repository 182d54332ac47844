"""Fitting workflows and running them over folds.

The two call each other, because a workflow settles its grid and its threshold on inner folds.
"""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from pyrclass.core.errors import ArgumentError, PyrclassError, collected_warnings
from pyrclass.core.memory import require_memory
from pyrclass.core.rng import Rng, Seed, stream
from pyrclass.evaluate import shortcuts
from pyrclass.evaluate.assessment import Assessment, Outcome, assess, best_candidate
from pyrclass.evaluate.fold_warnings import repeat_warnings
from pyrclass.evaluate.plans import Plan, Split, drawn_plan
from pyrclass.evaluate.score_counts import ScoreCounts
from pyrclass.evaluate.task import Task
from pyrclass.evaluate.task_reading import bound, read_task
from pyrclass.evaluate.thresholds import Threshold
from pyrclass.evaluate.training_rows import training_call
from pyrclass.evaluate.workers import run_jobs
from pyrclass.evaluate.workflow_fit import WorkflowFit
from pyrclass.evaluate.workflows import Workflow


def fit_to_all(
    made: Workflow, formula: str, data: Any, positive: Any, costs: Any, engine: str, seed: Seed
) -> WorkflowFit:
    task = read_task(formula, data, [made], (), positive, costs, engine)
    with stream(seed) as rng:
        return train(bound(made, task), task, task.labelled_rows, rng)


def train(made: Workflow, task: Task, rows: np.ndarray, rng: Rng) -> WorkflowFit:
    """Carry out every step of a workflow on `rows`, and on no other row."""
    chosen: dict[str, Any] = {}
    if made.grid:
        candidates = made.named_candidates()
        found = _inner_run(candidates, task, rows, made, rng, [made.metric] if made.metric else [])
        best = best_candidate(found, made)
        chosen, made = dict(made.grid[best]), list(candidates.values())[best]
    threshold = made.threshold
    if made.has_inner_folds:
        threshold = chosen["threshold"] = _inner_threshold(made, task, rows, rng)
    call, preparation = training_call(made, task, rows, rng)
    model = made.function(call.formula, call.data, seed=rng, **call.options)
    if not all(hasattr(model, name) for name in ("design", "levels", "predict")):
        raise ArgumentError(f"{made.name} must return a fit, not a {type(model).__name__}.")
    if (model.levels is None) != (task.categories is None):
        raise ArgumentError(
            f"{made.name} takes the response for {'numbers' if task.size else 'classes'}. To "
            "classify, make the response a factor, as in factor(y) ~ x."
        )
    return WorkflowFit(
        model, preparation, task.categories, task.positive, task.costs, threshold, chosen
    )


def _inner_run(
    workflows: Mapping[str, Workflow],
    task: Task,
    rows: np.ndarray,
    made: Workflow,
    rng: Rng,
    metrics: Sequence[str],
) -> list[Assessment]:
    # A bootstrap sample's copies of a row would otherwise fall on both sides.
    plan = drawn_plan(task, np.unique(rows), made.inner_folds, rng)
    # What inner folds warn of, the fit to all these rows repeats if it matters.
    with collected_warnings():
        outcomes = _outcomes(workflows, task, plan, (), True, _run_here)
        return assess(outcomes, task, plan, tuple(metrics) or task.default_metrics[:1])


def _run_here(job: Callable[..., Any], arguments: Any, total: int) -> list[Any]:
    return list(itertools.starmap(job, arguments))


def _inner_threshold(made: Workflow, task: Task, rows: np.ndarray, rng: Rng) -> float:
    assert task.positive is not None
    plain = {f"{made.name}'s threshold": replace(made, threshold=0.5)}
    held, _, (_, shares) = _inner_run(plain, task, rows, made, rng, [])[0].pooled()
    assert shares is not None
    known = ~np.isnan(shares[:, 0])
    counts = ScoreCounts.of(task.y[held[known]] == task.positive, shares[known, task.positive])
    return Threshold(counts, task.classes, task.positive, str(made.threshold), task.costs).threshold


def resample(
    workflows: Mapping[str, Workflow],
    task: Task,
    plan: Plan,
    metrics: tuple[str, ...],
    n_jobs: int | None,
    may_fail: Sequence[str],
    share_fits: bool = False,
) -> list[Assessment]:
    """Run named workflows over the same folds. A failure raises unless its name `may_fail`."""
    run = functools.partial(run_jobs, n_jobs=n_jobs)
    return assess(_outcomes(workflows, task, plan, may_fail, share_fits, run), task, plan, metrics)


def _outcomes(
    workflows: Mapping[str, Workflow],
    task: Task,
    plan: Plan,
    may_fail: Sequence[str],
    share_fits: bool,
    run: Callable[..., list[Any]],
) -> dict[str, list[Outcome]]:
    held = sum(len(fold.test) for fold in plan.folds)
    size = len(workflows) * (8.0 * held * (task.size + 1) + 1000 * len(plan.folds))
    require_memory(size, "The out-of-fold predictions", "Use fewer settings or folds.")
    names, lean = list(workflows), [shortcuts.lean(made, task) for made in workflows.values()]
    members = shortcuts.families(lean) if share_fits else [[i] for i in range(len(lean))]
    families = [{names[i]: lean[i] for i in family} for family in members]
    forgiven = set(may_fail)
    jobs = (
        (family, task, plan.split(i), forgiven.issuperset(family))
        for family in families
        for i in range(len(plan.folds))
    )
    outcomes: dict[str, list[Outcome]] = {name: [] for name in names}
    results = run(_run_fold, jobs, len(families) * len(plan.folds))
    for found, _ in results:
        for name, outcome in found.items():
            outcomes[name].append(outcome)
    repeat_warnings([(workflows[next(iter(found))].name, given) for found, given in results])
    return outcomes


def _run_fold(
    family: Mapping[str, Workflow],
    task: Task,
    split: Split,
    may_fail: bool,
) -> tuple[dict[str, Outcome], list[Any]]:
    """One fit, and the predictions of each member of its family. This is what a worker runs."""
    fold, rows, held, rng = split
    head, found = shortcuts.head(list(family.values())), {}
    with collected_warnings() as warnings:
        try:
            fit = train(head, task, rows, rng)
            frame = fit.rows(task.data.take(held), rng)
            for name, made in family.items():
                prediction = shortcuts.derived(fit, head, made).decide(frame, rng.copy())
                found[name] = Outcome(prediction, fit.chosen)
        except Exception as problem:
            name = next(name for name in family if name not in found)
            if may_fail:
                failed = Outcome(None, {}, f"{type(problem).__name__}: {problem}")
                return {name: found.get(name, failed) for name in family}, warnings
            if isinstance(problem, PyrclassError):
                raise type(problem)(f"{name} failed in {fold}: {problem}") from problem
            problem.add_note(f"{name} failed in {fold}.")
            raise
    return found, warnings
