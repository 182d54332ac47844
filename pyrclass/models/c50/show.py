"""The printout and the tables of a C5.0 fit."""

from __future__ import annotations

import numpy as np
import pandas as pd

from pyrclass.core.design import Design
from pyrclass.core.r_format import format_number, r_round
from pyrclass.core.r_print import LINE_WIDTH, number_matrix
from pyrclass.models.c50.record import AMONG, AT_MOST, C50Conditions, C50Record, C50Rules, C50Trees
from pyrclass.trees.impurities import shares_of
from pyrclass.trees.outline import Among, Condition, Interval, Outline
from pyrclass.trees.wording import condition_text


def _as_written(values: np.ndarray) -> np.ndarray:
    """Single-precision numbers as the shortest decimals that they stand for."""
    return values.astype(str).astype(np.float64)


def _listed(conditions: C50Conditions) -> list[Condition | None]:
    listed: list[Condition | None] = []
    cuts = _as_written(conditions.cuts[:, 1]).tolist()
    for test, variable in enumerate(conditions.variable.tolist()):
        if conditions.side[test] == AMONG:
            levels = tuple(conditions.members[test].tolist())
            listed.append(Among(variable, levels) if variable >= 0 else None)
        elif conditions.side[test] == AT_MOST:
            listed.append(Interval(variable, high=cuts[test], closed="right"))
        else:
            listed.append(Interval(variable, low=cuts[test], closed="right"))
    return listed


def outlines(trees: C50Trees, design: Design) -> list[Outline]:
    conditions, sizes = _listed(trees.conditions), _as_written(trees.sizes)
    sizes = sizes.astype(np.int64) if (sizes == sizes.round()).all() else sizes
    shares = shares_of(_as_written(trees.counts)[trees.deciding])
    return [
        Outline(
            design,
            np.arange(1, end - root + 1),
            np.maximum(trees.parents[root:end] - root, -1),
            tuple(conditions[root:end]),
            sizes[root:end],
            trees.classes[root:end],
            shares[root:end],
        )
        for root, end in zip(trees.roots, [*trees.roots[1:], len(sizes)], strict=True)
    ]


def node_table(trees: C50Trees, design: Design) -> pd.DataFrame:
    assert design.response is not None
    counts, nodes = _as_written(trees.counts), np.arange(len(trees.parents))
    trial = np.cumsum(trees.parents < 0) - 1
    tests = (
        condition_text(each, design, 7) if each else "root" for each in _listed(trees.conditions)
    )
    columns = {
        "trial": trial,
        "node": nodes - trees.roots[trial] + 1,
        "parent": np.maximum(trees.parents - trees.roots[trial] + 1, 0),
        "condition": list(tests),
        "n": counts.sum(axis=1),
        "errors": counts.sum(axis=1) - counts[nodes, trees.classes],
        "prediction": design.response.categorical(trees.classes.copy()),
        "leaf": ~np.isin(nodes, trees.parents),
    }
    return pd.DataFrame(columns)


def rule_table(rules: C50Rules, design: Design, digits: int) -> pd.DataFrame:
    assert design.response is not None
    texts = [condition_text(each, design, digits) for each in _listed(rules.conditions) if each]
    table = pd.DataFrame(
        {
            "trial": rules.trial.copy(),
            "rule": [" & ".join(texts[i] for i in part) or "always" for part in rules.parts],
            "n": _as_written(rules.cover),
            "errors": _as_written(rules.cover) - _as_written(rules.correct),
            "lift": _as_written(rules.lift),
            "confidence": rules.votes / 1000,
            "prediction": design.response.categorical(rules.classes.copy()),
        }
    )
    table.insert(1, "number", table.groupby("trial").cumcount() + 1)
    return table


def _size_lines(record: C50Record) -> list[str]:
    asked, is_tree = record.control.trials, isinstance(record.model, C50Trees)
    if asked == 1:
        return [
            f"{'Tree size' if is_tree else 'Number of Rules'}: {format_number(record.size[0])} "
        ]
    early = f" requested;  {record.trials} used due to early stopping"
    lines = [f"Number of boosting iterations: {asked}{' ' if asked == record.trials else early}"]
    if not np.isnan(record.size).all():
        mean = format_number(r_round([np.nanmean(record.size)], 1)[0])
        lines.append(f"Average {'tree size' if is_tree else 'number of rules'}: {mean} ")
    return lines


def _options(record: C50Record) -> list[str]:
    control, percent = record.control, r_round([100 * record.control.sample], 1)[0]
    named = {
        "attempt to group attributes": control.subset_levels,
        "winnowing": control.winnow,
        "no global pruning": control.no_global_pruning,
        f"confidence level: {format_number(control.cf, 15)}": control.cf != 0.25,
        f"minimum number of cases: {control.min_cases}": control.min_cases != 2,
        "fuzzy thresholds": control.fuzzy_threshold,
        f"{control.bands} utility bands": control.bands,
        # R prints this when the option is off.
        "early stopping for boosting": not control.early_stopping and control.trials > 1,
        f"{format_number(percent)}% sub-sampling": control.sample,
    }
    return [text for text, applies in named.items() if applies]


def _wrapped(text: str) -> str:
    """C50 breaks a long line at the last space but one."""
    if len(text) <= LINE_WIDTH:
        return text
    head = text[:LINE_WIDTH].rsplit(" ", 2)[0]
    return f"{head}\n{_wrapped(text[len(head) :])}"


def fit_text(record: C50Record, design: Design) -> str:
    kind = "Classification Tree" if isinstance(record.model, C50Trees) else "Rule-Based Model"
    shape = f"Number of samples: {record.rows} \nNumber of predictors: {len(design.variables)} "
    parts = [f"{kind}\n{shape}", "\n".join(_size_lines(record))]
    if options := _options(record):
        parts.append(_wrapped(f"Non-standard options: {', '.join(options)}"))
    if record.costs is not None:
        parts.append(f"Cost Matrix:\n{number_matrix(design.levels, design.levels, record.costs)}")
    return "\n\n".join(parts)
