"""A tree as R prints and summarises it, and in the form that rules and plots need."""

from __future__ import annotations

import numpy as np
import pandas as pd

from pyrclass.core.design import Design
from pyrclass.core.r_format import format_number, format_numbers, r_round, signif
from pyrclass.core.r_print import indexed_texts, named_texts
from pyrclass.models.tree.labels import levels_in, split_labels
from pyrclass.models.tree.record import Nodes
from pyrclass.trees.numbering import line_heads
from pyrclass.trees.outline import Among, Condition, Interval, Outline

_DIGITS = 4


def node_index(nodes: Nodes) -> pd.Index:
    return pd.Index(nodes.numbers, name="node", copy=True)


def frame_table(nodes: Nodes, design: Design) -> pd.DataFrame:
    labels = design.classes if design.levels else design.numbers
    yval = nodes.yval.astype(np.int64) if design.levels else nodes.yval
    index, names = node_index(nodes), np.array([*design.names, "<leaf>"], object)
    columns = {
        "var": names[nodes.var],
        "n": nodes.n,
        "dev": nodes.dev,
        "yval": labels(yval, index),
        "splits.cutleft": split_labels(nodes, 0),
        "splits.cutright": split_labels(nodes, 1),
    }
    columns |= zip((f"yprob.{level}" for level in design.levels), nodes.yprob.T, strict=True)
    return pd.DataFrame(columns, index, copy=True)


def _condition(nodes: Nodes, design: Design, at: int) -> Condition:
    parent, side = nodes.parents[at], int(nodes.numbers[at] % 2)
    variable, cut = int(nodes.var[parent]), float(nodes.cuts[parent])
    if np.isnan(cut):
        return Among(variable, tuple(levels_in(int(nodes.masks[parent, side]))))
    if design.variables[variable].kind == "logical":
        return Among(variable, (side,))
    return Interval(variable, low=cut) if side else Interval(variable, high=cut)


def outline(nodes: Nodes, design: Design) -> Outline:
    conditions = (None, *(_condition(nodes, design, at) for at in range(1, len(nodes))))
    values = nodes.yval.astype(np.int64) if design.levels else nodes.yval
    shares = nodes.yprob if design.levels else None
    return Outline(design, nodes.numbers, nodes.parents, conditions, nodes.n, values, shares)


def branch_texts(nodes: Nodes, design: Design) -> list[str]:
    """The test that leads to each node. Mirrors `labels(fit, pretty = 0)`."""
    texts = ["root"]
    for parent, side in zip(nodes.parents[1:], nodes.numbers[1:] % 2, strict=True):
        variable = design.variables[nodes.var[parent]]
        if variable.is_factor:
            levels = (variable.levels[j] for j in levels_in(int(nodes.masks[parent, side])))
            texts.append(f"{variable.name}: {','.join(levels)}")
        else:
            texts.append(f"{variable.name} {'<>'[side]} {nodes.cuts[parent]:g}")
    return texts


def _fit_texts(nodes: Nodes, design: Design) -> list[str]:
    if not design.levels:
        return format_numbers(signif(nodes.yval, _DIGITS))
    shares = np.reshape(format_numbers(nodes.yprob.ravel(), _DIGITS), nodes.yprob.shape)
    pairs = zip(nodes.yval.astype(np.int64), shares, strict=True)
    return [f"{design.levels[label]} ( {' '.join(row)} )" for label, row in pairs]


def tree_text(nodes: Nodes, design: Design) -> str:
    columns = (
        line_heads(nodes.numbers),
        branch_texts(nodes, design),
        [format_number(n, 15) for n in r_round(nodes.n, 2)],
        format_numbers(signif(nodes.dev, _DIGITS)),
        _fit_texts(nodes, design),
        ["*" if leaf else " " for leaf in nodes.is_leaf],
    )
    header = "node), split, n, deviance, yval" + ", (yprob)" * bool(design.levels)
    lines = map(" ".join, zip(*columns, strict=True))
    return "\n".join([header, "      * denotes terminal node", "", *lines])


def _figure(value: float) -> str:
    return format_number(signif([value], _DIGITS)[0], nan="NaN")


def summary_head(nodes: Nodes, design: Design, call: str, deviance: float) -> str:
    lines = ["", "Classification tree:" if design.levels else "Regression tree:", call]
    used = [f'"{design.names[j]}"' for j in pd.unique(nodes.var[~nodes.is_leaf])]
    if len(used) < len(design.variables):
        lines.append("Variables actually used in tree construction:")
        lines.append(indexed_texts(used) if used else "character(0)")
    freedom = nodes.n[0] - nodes.size
    with np.errstate(all="ignore"):
        mean = _figure(np.float64(deviance) / freedom)
    lines.append(f"Number of terminal nodes:  {nodes.size} ")
    lines.append(f"Residual mean deviance:  {mean} = {_figure(deviance)} / {_figure(freedom)} ")
    return "\n".join(lines)


def error_rate_text(wrong: float, total: float) -> str:
    fraction = f"{format_number(wrong)} / {format_number(total)}"
    return f"Misclassification error rate: {_figure(wrong / total)} = {fraction} "


def residuals_text(residuals: np.ndarray) -> str:
    low, first, median, third, high = np.quantile(residuals, [0, 0.25, 0.5, 0.75, 1])
    figures = signif([low, first, median, residuals.mean(), third, high], _DIGITS)
    # R's zapsmall: what is negligible beside the largest figure shows as 0.
    largest = np.abs(figures).max()
    decimals = max(0, int(np.floor(2 * _DIGITS - np.log10(largest) + 0.5))) if largest else 0
    texts = format_numbers(r_round(figures, min(decimals, 300)), _DIGITS)
    names = ["Min.", "1st Qu.", "Median", "Mean", "3rd Qu.", "Max."]
    return f"Distribution of residuals:\n{named_texts(names, texts)}"
