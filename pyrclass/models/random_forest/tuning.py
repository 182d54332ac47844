"""Choosing `mtry` by the out-of-bag error."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
import pandas as pd

from pyrclass.core.arguments import flag, number, public, whole
from pyrclass.core.errors import ArgumentError
from pyrclass.core.frame import ModelFrame
from pyrclass.core.rng import Seed, stream
from pyrclass.models.random_forest.api import fit_frame, passed_on, random_forest
from pyrclass.models.random_forest.problem import default_mtry, read_frame


def _final_error(frame: ModelFrame, data: Any, options: dict[str, Any]) -> float:
    errors = fit_frame(frame, data, options).record.oob.errors
    assert errors is not None
    return errors[-1, 0]


@public
def tune_rf(
    formula: str,
    data: Any,
    *,
    mtry_start: int | None = None,
    ntree_try: int = 50,
    step_factor: float = 2,
    improve: float = 0.05,
    do_best: bool = False,
    seed: Seed = None,
    **options: Any,
) -> Any:
    """Step `mtry` down and up while the out-of-bag error falls. Mirrors `tuneRF(x, y, ...)`.

    The result has the columns `mtry` and `OOBError`, or with `do_best` is a forest with the best
    `mtry`. `options` go to `random_forest`, and `ntree` only to that last forest.
    """
    trial = passed_on("tune_rf", options, ("mtry",))
    frame = read_frame(formula, data, trial["subset"], trial["weights"], trial["na_action"])
    if frame.y is None:
        raise ArgumentError("tune_rf needs a response, since it compares errors.")
    step, improve = number("step_factor", step_factor, 1), number("improve", improve, 0)
    p = len(frame.columns)
    default = default_mtry(p, bool(frame.design.levels))
    start = default if mtry_start is None else whole("mtry_start", mtry_start, 1, p)
    do_best = flag("do_best", do_best)
    with stream(seed) as rng:
        trial |= {"ntree": whole("ntree_try", ntree_try, 1), "keep_forest": False, "seed": rng}
        errors = {start: _final_error(frame, data, trial | {"mtry": start})}
        reference = errors[start]
        for move in (lambda m: math.ceil(m / step), lambda m: math.floor(min(p, m * step))):
            mtry, gain = start, improve
            while gain >= improve and move(mtry) != mtry:
                mtry = move(mtry)
                errors[mtry] = _final_error(frame, data, trial | {"mtry": mtry})
                with np.errstate(all="ignore"):
                    gain = 1 - errors[mtry] / reference
                reference = errors[mtry] if gain > improve else reference
        table = pd.DataFrame(sorted(errors.items()), columns=["mtry", "OOBError"])
        if not do_best:
            return table
        best = int(table["mtry"][table["OOBError"].fillna(np.inf).idxmin()])
        return random_forest(formula, data, mtry=best, seed=rng, **options)
