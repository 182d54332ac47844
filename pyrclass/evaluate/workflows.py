"""A model together with the steps around it that must see training rows only."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import pandas as pd

from pyrclass.core.arguments import number, one_of, public, suggestion, whole
from pyrclass.core.errors import ArgumentError, CallError
from pyrclass.core.rng import Seed
from pyrclass.evaluate.grids import RULES, read_grid, settings_text
from pyrclass.evaluate.measures import read_metrics
from pyrclass.evaluate.thresholds import CRITERIA
from pyrclass.models import MODELS

if TYPE_CHECKING:
    from pyrclass.evaluate.workflow_fit import WorkflowFit

ROW_OPTIONS = ("weights", "strata")
STEPS = ("preprocess", "balance", "threshold")
_NOT_OPTIONS = {
    "subset": "Pass the rows themselves as data.",
    "engine": "Pass it to the call that fits or resamples.",
    "seed": "Pass it to the call that fits or resamples.",
}


@dataclass(frozen=True, eq=False)
class Workflow:
    """What `workflow` returns, which explains the fields."""

    function: Callable[..., Any]
    options: Mapping[str, Any] = field(default_factory=dict)
    preprocess: tuple[str, ...] = ()
    balance: Any = None
    threshold: float | str | None = None
    grid: tuple[dict[str, Any], ...] = ()
    metric: str | None = None
    rule: str = "best"
    inner_folds: int = 5

    @property
    def name(self) -> str:
        return getattr(self.function, "__name__", type(self.function).__name__)

    @property
    def model(self) -> str:
        """The name of the package's own function that this fits, or else nothing."""
        own = getattr(self.function, "__module__", "").startswith("pyrclass.models.")
        return self.name if own else ""

    @property
    def parameters(self) -> Mapping[str, inspect.Parameter]:
        own = _parameters(self.function)
        # pruned_rpart and pruned_tree pass their other keywords on.
        if self.model.startswith("pruned_"):
            return {**_parameters(MODELS[self.model.removeprefix("pruned_")].function), **own}
        return own

    @property
    def drops_incomplete_rows(self) -> bool:
        return self.option("na_action") == "omit" and "impute" not in self.preprocess

    @property
    def has_inner_folds(self) -> bool:
        return bool(self.grid) or self.threshold in CRITERIA

    def option(self, name: str) -> Any:
        """The value that the model will have for an argument, or None if it has no such one."""
        known = self.parameters.get(name)
        return self.options.get(name, None if known is None else known.default)

    def changed(self, settings: Mapping[str, Any]) -> Workflow:
        """This workflow with other values for some steps or for arguments of the model."""
        steps = {name: _READERS[name](settings[name]) for name in STEPS if name in settings}
        options = {name: value for name, value in settings.items() if name not in STEPS}
        for name in options:
            _check_option(self, name)
        return replace(self, options={**self.options, **options}, **steps)

    def candidates(self) -> list[Workflow]:
        """A workflow for each row of the grid, or this one alone."""
        return [replace(self, grid=()).changed(settings) for settings in self.grid] or [self]

    def named_candidates(self) -> dict[str, Workflow]:
        rows = enumerate(zip(self.grid, self.candidates(), strict=True), 1)
        return {f"{self.name} no. {i} ({settings_text(row)})": made for i, (row, made) in rows}

    @public
    def fit(
        self,
        formula: str,
        data: Any,
        *,
        positive: Any = None,
        cost_matrix: Any = None,
        engine: str = "auto",
        seed: Seed = None,
    ) -> WorkflowFit:
        """Carry out every step on `data`. The arguments are those of `cross_validate`."""
        from pyrclass.evaluate.training import fit_to_all

        return fit_to_all(self, formula, data, positive, cost_matrix, engine, seed)

    def __repr__(self) -> str:
        steps = {name: getattr(self, name) for name in STEPS if getattr(self, name)}
        shown = [f"{name}={value!r:.60}" for name, value in {**self.options, **steps}.items()]
        grid = [f"grid of {len(self.grid)}"] if self.grid else []
        return f"workflow({', '.join([self.name, *shown, *grid])})"


@public
def workflow(
    model: Any,
    *,
    preprocess: Any = None,
    balance: Any = None,
    threshold: float | str | None = None,
    grid: Any = None,
    metric: str | None = None,
    rule: str | None = None,
    inner_folds: int | None = None,
    **options: Any,
) -> Workflow:
    """A model with its `options` and steps, for `cross_validate`, `tune` and `compare_models`.

    `model` is a model, its name, or a function of `(formula, data, *, engine, seed)` that returns
    a fit. `preprocess` is "impute", "scale" or both. `balance` is "down", "up", "smote", "weights"
    or a weight for each class. `threshold` is the probability from which a row is positive, a
    criterion of `choose_threshold`, or "bayes" for the class with the least expected cost. With a
    `grid`, the model is tuned by `metric` and `rule` as in `tune`. Thresholds and grids are settled
    on `inner_folds` (5) folds of the training rows.
    """
    base = model if isinstance(model, Workflow) else _plain(model)
    if grid is None and not base.grid and rule is not None and "rule" in base.parameters:
        options, rule = options | {"rule": rule}, None
    steps = {"preprocess": preprocess, "balance": balance, "threshold": threshold}
    made = replace(
        base.changed({name: step for name, step in steps.items() if step is not None} | options),
        grid=base.grid if grid is None else read_grid(grid),
        metric=base.metric if metric is None else read_metrics([metric])[0],
        rule=base.rule if rule is None else one_of("rule", rule, RULES),
        inner_folds=whole(
            "inner_folds", base.inner_folds if inner_folds is None else inner_folds, 2
        ),
    )
    if not made.grid and (metric or rule):
        raise ArgumentError("metric and rule choose from a grid. To report a measure, use metrics.")
    if any(name in row for row in made.grid for name in ROW_OPTIONS):
        raise ArgumentError(f"A grid cannot vary {' or '.join(ROW_OPTIONS)}. Use compare_models.")
    made.candidates()
    return made


def model_function(model: Any) -> Callable[..., Any]:
    if isinstance(model, str):
        return MODELS[one_of("model", model, list(MODELS))].function
    if not callable(model):
        raise ArgumentError(
            f"model must be a function such as rc.rpart, or its name, not a {type(model).__name__}."
        )
    return model


def _plain(model: Any) -> Workflow:
    model = model_function(model)
    if isinstance(model, functools.partial) and not model.args:
        return _plain(model.func).changed(model.keywords)
    try:
        inspect.signature(model).bind_partial("formula", "data", engine="auto", seed=None)
    except (TypeError, ValueError):
        raise CallError(
            "A model must take (formula, data, *, engine, seed) and pass them on."
        ) from None
    return Workflow(model)


@functools.lru_cache(64)
def _parameters(function: Callable[..., Any]) -> Mapping[str, inspect.Parameter]:
    return inspect.signature(function).parameters


def _check_option(made: Workflow, name: str) -> None:
    if name in _NOT_OPTIONS:
        raise ArgumentError(f"{name} cannot be an option of the model. {_NOT_OPTIONS[name]}")
    known = made.parameters
    if name not in known and all(each.kind is not each.VAR_KEYWORD for each in known.values()):
        hint = suggestion(name, [*known, *STEPS])
        raise CallError(f"{made.name}() has no argument {name!r}.{hint}")


def _read_preprocess(value: Any) -> tuple[str, ...]:
    steps = value if isinstance(value, list | tuple) else [] if value is None else [value]
    return tuple(one_of("preprocess", step, ("impute", "scale")) for step in steps)


def _read_balance(value: Any) -> Any:
    if isinstance(value, Mapping | pd.Series):
        return dict(value.items())
    return None if value is None else one_of("balance", value, ("down", "up", "smote", "weights"))


def _read_threshold(value: Any) -> float | str | None:
    if isinstance(value, str):
        return one_of("threshold", value, (*CRITERIA, "bayes"))
    return None if value is None else number("threshold", value, 0, 1)


_READERS: dict[str, Any] = {
    "preprocess": _read_preprocess,
    "balance": _read_balance,
    "threshold": _read_threshold,
}
