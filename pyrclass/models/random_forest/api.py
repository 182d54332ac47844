"""`random_forest`."""

from __future__ import annotations

import inspect
from typing import Any

from pyrclass.bridge.script import requested_engine
from pyrclass.core.arguments import public, suggestion, whole
from pyrclass.core.defects import warn_corrected
from pyrclass.core.errors import ArgumentError, CallError
from pyrclass.core.fit import call_text
from pyrclass.core.frame import ModelFrame
from pyrclass.core.rng import Seed, stream
from pyrclass.models.random_forest import in_r, native
from pyrclass.models.random_forest.fit_api import RandomForestFit
from pyrclass.models.random_forest.problem import read_frame, read_problem

__all__ = ["RandomForestFit", "random_forest"]

_NOT_SHOWN = ("n_jobs", "engine", "seed")


@public
def random_forest(
    formula: str,
    data: Any,
    *,
    ntree: int = 500,
    mtry: float | None = None,
    nodesize: int | None = None,
    maxnodes: int | None = None,
    replace: bool = True,
    sampsize: Any = None,
    strata: Any = None,
    weights: Any = None,
    classwt: Any = None,
    cutoff: Any = None,
    xtest: Any = None,
    ytest: Any = None,
    importance: bool = False,
    local_imp: bool = False,
    n_perm: int = 1,
    proximity: bool | None = None,
    oob_prox: bool | None = None,
    keep_forest: bool = True,
    keep_inbag: bool = False,
    corr_bias: bool = False,
    match_r: bool = True,
    n_jobs: int | None = None,
    subset: Any = None,
    na_action: str = "fail",
    r_defects: str | None = None,
    engine: str = "auto",
    seed: Seed = None,
) -> RandomForestFit:
    """Breiman's random forest. Mirrors `randomForest::randomForest(formula, data, ...)`.

    A categorical, text or Boolean response gives a classification, a numeric one a regression,
    and none ("~ .") the unsupervised forest. `classwt`, `cutoff` and a stratified `sampsize` are
    in level order, or mappings by level. `weights`, `strata` and `ytest` are column names or
    sequences.

    `match_r=False` gives each tree its own stream and grows them natively on all cores, or with
    `n_jobs` through joblib's current backend. That forest is reproducible, but it is not R's.
    """
    options = {name: value for name, value in locals().items() if name in _DEFAULTS}
    return fit_frame(read_frame(formula, data, subset, weights, na_action), data, options)


_DEFAULTS: dict[str, Any] = inspect.unwrap(random_forest).__kwdefaults__


def passed_on(caller: str, given: dict[str, Any], fixed: tuple[str, ...]) -> dict[str, Any]:
    """All the options of `random_forest`, of which the caller sets those that are `fixed`."""
    allowed = [name for name in _DEFAULTS if name not in fixed]
    for name in given:
        if name not in allowed:
            raise CallError(f"{caller}() cannot take {name!r}.{suggestion(name, allowed)}")
    return _DEFAULTS | given


def fit_frame(frame: ModelFrame, data: Any, options: dict[str, Any]) -> RandomForestFit:
    """Fit a frame that was read from `data`. `options` has every keyword argument."""
    problem = read_problem(frame, data, options)
    engine, n_jobs = _choose_engine(problem.match_r, options["engine"], options["n_jobs"])
    with stream(options["seed"]) as rng:
        if engine == "native":
            handle, record = None, native.fit(problem, rng, n_jobs)
        else:
            handle, record = in_r.fit(problem, rng)
    warn_corrected(*problem.corrected)
    shown = {name: options[name] for name in options if name not in _NOT_SHOWN}
    call = call_text(random_forest, frame.design, **shown)
    return RandomForestFit(record, frame.design, call, engine, frame, handle)


def _choose_engine(match_r: bool, engine: str, n_jobs: Any) -> tuple[str, int | None]:
    if match_r:
        if n_jobs is not None:
            raise ArgumentError("n_jobs needs match_r=False: R's stream allows one tree at a time.")
        return in_r.SCRIPT.choose(engine), None
    if requested_engine(engine) == engine == "r":
        raise ArgumentError('match_r=False needs the native engine. Leave out engine="r".')
    if n_jobs is not None and (n_jobs := whole("n_jobs", n_jobs, -1024)) == 0:
        raise ArgumentError("n_jobs must be a number of workers, or -1 for all.")
    return "native", n_jobs
