"""An estimator's constructor, made from the signature of its model's function."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping
from typing import Any

from pyrclass.core.arguments import suggestion
from pyrclass.core.errors import CallError

# These have a value for each row, or come from `fit`, so they cannot be parameters.
_LEFT_OUT = frozenset(
    {"formula", "data", "seed", "weights", "subset", "na_action", "test", "strata", "holdout"}
)
_ADDED = {"terms": ".", "random_state": None}


def model_options(function: Callable[..., Any]) -> dict[str, Any]:
    """The arguments that an estimator passes on, with their defaults."""
    parameters = inspect.signature(function).parameters
    return {name: found.default for name, found in parameters.items() if name not in _LEFT_OUT}


def constructor(name: str, defaults: Mapping[str, Any]) -> Callable[..., None]:
    """An `__init__` with real keyword arguments, which scikit-learn and `help` both read."""
    defaults = {**defaults, **_ADDED}
    keywords = [
        inspect.Parameter(key, inspect.Parameter.KEYWORD_ONLY, default=value)
        for key, value in defaults.items()
    ]

    def __init__(self: Any, **given: Any) -> None:
        for key in given.keys() - defaults.keys():
            raise CallError(f"{name}() has no argument {key!r}.{suggestion(key, list(defaults))}")
        vars(self).update(defaults, **given)

    first = inspect.Parameter("self", inspect.Parameter.POSITIONAL_OR_KEYWORD)
    vars(__init__)["__signature__"] = inspect.Signature([first, *keywords])
    return __init__
