"""The tree and its cp table as R prints them."""

from __future__ import annotations

import numpy as np

from pyrclass.core.design import Design
from pyrclass.core.levels import collate, collation_order
from pyrclass.core.r_format import format_number, format_numbers, signif
from pyrclass.core.r_print import indexed_texts, number_matrix
from pyrclass.models.rpart.prediction import node_probabilities
from pyrclass.models.rpart.record import CP_COLUMNS, RpartRecord
from pyrclass.trees.numbering import line_heads, parents
from pyrclass.trees.outline import Among, Condition, Interval, Outline

_TITLES = {"class": "Classification", "anova": "Regression", "poisson": "Rates regression"}


def c_format(value: float, style: str) -> str:
    """R's `sprintf`, which has its own words for numbers that are not finite."""
    if np.isfinite(value):
        return format(value, style)
    return format_number(value, nan="NaN").rjust(int(style[0]) if style[0].isdigit() else 0)


def rounded(values: np.ndarray, digits: int) -> list[str]:
    """R's `format(signif(values, digits))`."""
    return format_numbers(signif(values, digits), nan="NaN")


def _branches(record: RpartRecord) -> list[tuple[int, bool]]:
    """For each node but the root, its parent's primary split, and whether it is the left child."""
    nodes = record.nodes
    splits = nodes.starts[parents(nodes.number)[1:]]
    return list(zip(splits.tolist(), (nodes.number[1:] % 2 == 0).tolist(), strict=True))


def _levels_sent(record: RpartRecord, split: int, left: bool) -> list[int]:
    return np.flatnonzero(record.splits.sides(split) == (1 if left else 3)).tolist()


def labels(record: RpartRecord, design: Design, digits: int = 7) -> list[str]:
    """The test that leads to each node, such as `Start>=8.5`."""
    splits, texts = record.splits, ["root"]
    for split, left in _branches(record):
        variable = design.variables[splits.variable[split]]
        if splits.ncat[split] > 1:
            test = "=" + ",".join(variable.levels[i] for i in _levels_sent(record, split, left))
        else:
            sign = "< " if (splits.ncat[split] < 0) == left else ">="
            test = sign + c_format(splits.index[split], f".{digits}g")
        texts.append(variable.name + test)
    return texts


def outline(record: RpartRecord, design: Design) -> Outline:
    nodes, splits = record.nodes, record.splits
    conditions: list[Condition | None] = [None]
    for split, left in _branches(record):
        variable, cut = int(splits.variable[split]), float(splits.index[split])
        below = (splits.ncat[split] < 0) == left
        if splits.ncat[split] > 1:
            conditions.append(Among(variable, tuple(_levels_sent(record, split, left))))
        elif design.variables[variable].kind == "logical":
            conditions.append(Among(variable, (int(not below),)))
        else:
            conditions.append(Interval(variable, high=cut) if below else Interval(variable, cut))
    shares = node_probabilities(record, len(design.levels)) if design.levels else None
    values = nodes.yval.astype(np.int64) - 1 if design.levels else nodes.yval
    above = parents(nodes.number)
    return Outline(design, nodes.number, above, tuple(conditions), nodes.n, values, shares)


def size_line(record: RpartRecord) -> str:
    n, dropped = record.nodes.n[0], record.n_dropped
    if not dropped:
        return f"n= {n} "
    return f"n={n} ({dropped} observation{'s' * (dropped > 1)} deleted due to missingness)"


def tree_text(record: RpartRecord, design: Design, digits: int = 7) -> str:
    nodes = record.nodes
    if design.levels:
        legend, values = "loss, yval, (yprob)", _class_texts(record, design, digits)
    else:
        legend, values = "deviance, yval", rounded(nodes.yval, digits)
    columns = (
        line_heads(nodes.number),
        labels(record, design, digits),
        map(str, nodes.n.tolist()),
        rounded(nodes.dev, digits),
        values,
        np.where(nodes.inner, " ", "*").tolist(),
    )
    head = [
        size_line(record),
        "",
        f"node), split, n, {legend}",
        "      * denotes terminal node",
        "",
    ]
    return "\n".join([*head, *map(" ".join, zip(*columns, strict=True))])


def _class_texts(record: RpartRecord, design: Design, digits: int) -> list[str]:
    shares = record.probabilities
    count = shares.shape[1]
    if count < 5:
        texts = format_numbers(shares.ravel(), digits, nsmall=digits, nan="NaN")
    else:
        texts = [c_format(share, ".2g") for share in shares.ravel().tolist()]
    return [
        f"{design.levels[int(value) - 1]} ({' '.join(texts[node * count : (node + 1) * count])})"
        for node, value in enumerate(record.nodes.yval)
    ]


def cp_matrix(record: RpartRecord, digits: int) -> str:
    rows = [str(row + 1) for row in range(len(record.cptable))]
    headers = CP_COLUMNS[: record.cptable.shape[1]]
    return number_matrix(rows, headers, record.cptable, digits, nan="NaN")


def cp_text(record: RpartRecord, design: Design, call: str, digits: int) -> str:
    nodes = record.nodes
    used = collate([design.names[j] for j in np.unique(nodes.variable[nodes.inner])])
    with np.errstate(all="ignore"):
        total, mean = (format_number(nodes.dev[0] / n, digits) for n in (1, nodes.n[0]))
    paragraphs = [
        f"\n{_TITLES[record.parms.method]} tree:\n{call}",
        "Variables actually used in tree construction:\n" + (indexed_texts(used) or "character(0)"),
        f"Root node error: {total}/{nodes.n[0]} = {mean}",
        size_line(record),
        cp_matrix(record, digits),
    ]
    return "\n\n".join(paragraphs)


def ranked_importance(record: RpartRecord, design: Design) -> tuple[list[str], np.ndarray]:
    """Names and values, largest first and ties in alphabetical order."""
    earners = np.flatnonzero(~np.isnan(record.importance))
    earners = earners[collation_order([design.names[j] for j in earners])]
    earners = earners[np.argsort(-record.importance[earners], kind="stable")]
    return [design.names[j] for j in earners], record.importance[earners]
