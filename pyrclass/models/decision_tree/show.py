"""The printout and the tables of a `decision_tree` fit."""

from __future__ import annotations

import numpy as np
import pandas as pd

from pyrclass.core.design import Design
from pyrclass.models.decision_tree.outlining import conditions_of, preorder
from pyrclass.models.decision_tree.record import DecisionTreeRecord, TreeNodes
from pyrclass.trees.impurities import node_impurity
from pyrclass.trees.outline import Among, Outline
from pyrclass.trees.wording import condition_text

# Beyond this depth, indenting would make the text grow with the square of the tree.
_DEEPEST_INDENT = 60


def _count_text(count: float) -> str:
    return f"{count:.2f}".rstrip("0").rstrip(".")


def node_table(record: DecisionTreeRecord, outline: Outline) -> pd.DataFrame:
    nodes, design, order = record.nodes, outline.design, preorder(record.nodes)
    assert design.response is not None
    depths = [0]
    for parent in outline.parents[1:].tolist():
        depths.append(depths[parent] + 1)
    tests = (condition_text(test, design, 7) if test else "root" for test in outline.conditions)
    columns = {
        "node": outline.numbers,
        "parent": outline.parents + 1,
        "depth": depths,
        "condition": list(tests),
        "n": outline.sizes,
        "errors": nodes.errors()[order],
        "impurity": node_impurity(nodes.counts[order], record.settings.criterion),
        "prediction": design.response.categorical(outline.values),
        "leaf": nodes.branches[order] == 0,
    }
    return pd.DataFrame(columns)


def tree_text(table: pd.DataFrame, outline: Outline) -> str:
    """A line for each branch, in the layout of C4.5, with a leaf's rows and errors."""
    lines, width = [], len(str(len(table)))
    for node, code in zip(table.itertuples(), outline.values, strict=True):
        line = (
            f"{node.node:>{width}}) {'|   ' * min(node.depth - 1, _DEEPEST_INDENT)}{node.condition}"
        )
        if node.leaf:
            wrong = f"/{_count_text(node.errors)}" if node.errors >= 0.005 else ""
            line += f": {outline.design.levels[code]} ({_count_text(node.n)}{wrong})"
        lines.append(line)
    return "\n".join(lines)


def surrogate_table(nodes: TreeNodes, design: Design) -> pd.DataFrame:
    rows = []
    for number, node in enumerate(preorder(nodes).tolist(), 1):
        for test in nodes.first_test[node] + np.arange(1, nodes.tests[node]):
            conditions = conditions_of(nodes, design, node, test)
            texts = (
                "none" if _leads_nowhere(each) else condition_text(each, design, 7)
                for each in conditions
            )
            rows.append((number, " | ".join(texts), nodes.agreement[test]))
    return pd.DataFrame(rows, columns=["node", "branches", "agreement"])


def _leads_nowhere(condition: object) -> bool:
    """A surrogate need not use every branch, and never places a missing value."""
    return isinstance(condition, Among) and set(condition.levels) <= {-1}
