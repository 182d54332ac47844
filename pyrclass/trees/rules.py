"""One rule for each leaf of a tree."""

from __future__ import annotations

import functools
from dataclasses import replace

import numpy as np
import pandas as pd

from pyrclass.trees.outline import Among, Condition, Interval, Linear, Outline
from pyrclass.trees.wording import condition_text


def _both(first: Condition, second: Condition) -> Condition:
    if isinstance(first, Interval) and isinstance(second, Interval):
        return replace(first, low=max(first.low, second.low), high=min(first.high, second.high))
    if isinstance(first, Among) and isinstance(second, Among):
        return replace(first, levels=tuple(v for v in first.levels if v in second.levels))
    return second


def merged(path: list[Condition]) -> list[Condition]:
    """The same tests with one condition for each variable, in the order of first use."""
    found: dict[object, Condition] = {}
    for condition in path:
        key = condition if isinstance(condition, Linear) else (type(condition), condition.variable)
        found[key] = _both(found.get(key, condition), condition)
    return list(found.values())


def leaf_rules(outline: Outline, digits: int) -> pd.DataFrame:
    design, leaves = outline.design, outline.leaves
    text = functools.cache(lambda condition: condition_text(condition, design, digits))
    rules = [" & ".join(map(text, merged(outline.path(leaf)))) or "always" for leaf in leaves]
    sizes, values = outline.sizes[leaves], outline.values[leaves]
    sizes = sizes.astype(np.int64) if (sizes == np.round(sizes)).all() else sizes
    columns = {"rule": rules, "n": sizes, "support": sizes / outline.sizes[0], "prediction": values}
    if outline.shares is not None and design.response is not None:
        columns["prediction"] = design.response.categorical(values.astype(np.int64))
        names = (f"prob_{level}" for level in design.levels)
        columns |= zip(names, outline.shares[leaves].T, strict=True)
    return pd.DataFrame(columns, pd.Index(outline.numbers[leaves], name="node"))
