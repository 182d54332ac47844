"""The text of R's `summary`, which describes every node."""

from __future__ import annotations

import numpy as np

from pyrclass.core.design import Design
from pyrclass.core.r_format import format_numbers, r_round
from pyrclass.core.r_math import long_sum
from pyrclass.core.r_print import named_vector, pad_right, widest
from pyrclass.models.rpart.record import RpartRecord
from pyrclass.models.rpart.show import c_format, cp_matrix, ranked_importance, rounded, size_line
from pyrclass.trees.numbering import parents, right_children

_WIDEST_PADDED = 24


def summary_text(record: RpartRecord, design: Design, call: str, cp: float, digits: int) -> str:
    """Only the nodes whose parent's complexity exceeds `cp` are described."""
    nodes = record.nodes
    paragraphs = [f"Call:\n{call}\n  {size_line(record)}", cp_matrix(record, digits)]
    shown = np.flatnonzero(nodes.complexity[parents(nodes.number).clip(0)] > cp)
    shown = shown[np.argsort(nodes.number[shown])] if len(shown) else np.zeros(1, np.int64)
    cuts, right = _cut_texts(record, digits), right_children(nodes.number)
    with np.errstate(all="ignore"):
        paragraphs += _importance_text(record, design)
        statistics = _statistics(record, design, shown, digits)
    for node, text in zip(shown.tolist(), statistics, strict=True):
        head = f"Node number {nodes.number[node]}: {nodes.n[node]} observations"
        if nodes.inner[node] and nodes.complexity[node] >= cp:
            head += f",    complexity param={rounded(nodes.complexity[[node]], digits)[0]}"
        lines = [head, text + " "]
        if nodes.inner[node] and nodes.complexity[node] > cp:
            lines.append(_sons_line(record, node, right[node]))
            lines += _split_lines(record, design, node, cuts, digits)
        paragraphs.append("\n".join(lines))
    return "\n\n".join(paragraphs) + "\n"


def _importance_text(record: RpartRecord, design: Design) -> list[str]:
    names, values = ranked_importance(record, design)
    shares = np.round(100 * values / long_sum(values))
    count = np.count_nonzero(shares > 0)
    return ["Variable importance\n" + named_vector(names[:count], shares[:count])] if count else []


def _statistics(record: RpartRecord, design: Design, shown: np.ndarray, digits: int) -> list[str]:
    def general(value: float) -> str:
        return c_format(value, f".{digits}g")

    nodes, count = record.nodes, len(record.parms.prior)
    mean_risk = nodes.dev / nodes.wt
    if record.parms.method == "anova":
        return [f"  mean={general(nodes.yval[i])}, MSE={general(mean_risk[i])}" for i in shown]
    if record.parms.method == "poisson":
        return [
            f"  events={c_format(nodes.yval2[i, 1], '.7g')},  estimated rate="
            f"{general(nodes.yval[i])} , mean deviance={general(mean_risk[i])}"
            for i in shown
        ]
    classes = _padded([design.levels[int(value) - 1] for value in nodes.yval[shown]])
    return [
        f"  predicted class={name}  expected loss={general(dev / (nodes.wt[0] * values[-1]))}"
        f"  P(node) ={general(values[-1])}\n"
        f"    class counts: {' '.join(c_format(v, '5g') for v in values[1 : 1 + count])}\n"
        f"   probabilities: {' '.join(c_format(v, '5.3f') for v in values[1 + count : -1])}"
        for name, dev, values in zip(classes, nodes.dev[shown], nodes.yval2[shown], strict=True)
    ]


def _padded(texts: list[str]) -> list[str]:
    width = widest(texts)
    return [pad_right(text, width) for text in texts]


def _cut_texts(record: RpartRecord, digits: int) -> list[str]:
    """R pads the numeric cuts to the widest in the whole tree."""
    splits = record.splits
    numeric = splits.index[splits.ncat < 2]
    cuts = iter(_padded([f"< {rounded(cut, digits)[0]}" for cut in numeric[:, None]]))
    return [
        f"splits as  {''.join(' L-R'[side] for side in splits.sides(split))},"
        if ncat > 1
        else next(cuts) + (" to the right," if ncat == 1 else " to the left, ")
        for split, ncat in enumerate(splits.ncat.tolist())
    ]


def _sons_line(record: RpartRecord, node: int, right: int) -> str:
    number, n = record.nodes.number, record.nodes.n
    line = (
        f"  left son={number[node + 1]} ({n[node + 1]} obs)"
        f" right son={number[right]} ({n[right]} obs)"
    )
    stay = n[node] - n[node + 1] - n[right]
    if stay == 1:
        return f"{line}, 1 observation remains"
    return f"{line}, {stay} observations remain" if stay else line


def _split_lines(
    record: RpartRecord, design: Design, node: int, cuts: list[str], digits: int
) -> list[str]:
    def block(title: str, part: slice, figures: list[str]) -> list[str]:
        names = _padded([design.names[j] for j in splits.variable[part]])
        tests = _padded(cuts[part]) if widest(cuts[part]) <= _WIDEST_PADDED else cuts[part]
        lines = ["      " + " ".join(row) for row in zip(names, tests, figures, strict=True)]
        return [f"  {title} splits:", *lines] if lines else []

    nodes, splits = record.nodes, record.splits
    middle = nodes.starts[node] + 1 + nodes.ncompete[node]
    first, rest = slice(nodes.starts[node], middle), slice(middle, nodes.starts[node + 1])
    gains = zip(rounded(splits.improve[first], digits), splits.count[first], strict=True)
    primary = [f"improve={gain}, ({nodes.n[node] - count} missing)" for gain, count in gains]
    shares = (format_numbers(r_round(column[rest], 3)) for column in (splits.improve, splits.adj))
    surrogate = [
        f"agree={agree}, adj={adj}, ({count} split)"
        for agree, adj, count in zip(*shares, splits.count[rest], strict=True)
    ]
    return block("Primary", first, primary) + block("Surrogate", rest, surrogate)
