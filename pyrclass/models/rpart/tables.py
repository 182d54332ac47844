"""From a grown tree to R's tables."""

from __future__ import annotations

import numpy as np

from pyrclass.core.design import Design
from pyrclass.core.jit import kernel
from pyrclass.core.r_math import long_sum
from pyrclass.models.rpart.grower import Grower, Grown
from pyrclass.models.rpart.layout import UNDECIDED
from pyrclass.models.rpart.problem import Problem, class_weights
from pyrclass.models.rpart.record import RpartNodes, RpartParms, RpartSplits


def node_table(grower: Grower, grown: Grown) -> RpartNodes:
    nodes = grown.nodes
    inner = nodes["right"] > 0
    variable = np.full(len(nodes), -1, np.int64)
    variable[inner] = grown.tree.splits["variable"][nodes["first_split"][inner]]
    yval, yval2 = fitted_values(grower.problem, grown)
    if grower.problem.parms.method == "class":
        yval2 = _with_probabilities(grower.problem, yval2)
    return RpartNodes(
        nodes["number"].copy(),
        variable,
        nodes["end"] - nodes["start"],
        nodes["wt"].copy(),
        nodes["risk"].copy(),
        yval,
        nodes["complexity"] * (1 / np.float64(grower.root_risk)),
        nodes["n_primary"] - inner,
        nodes["n_surrogate"].copy(),
        yval2,
    )


def fitted_values(problem: Problem, grown: Grown) -> tuple[np.ndarray, np.ndarray]:
    """Each node's `yval`, and beside it the class weights, if any, and `extra`."""
    nodes, method = grown.nodes, problem.parms.method
    yval = nodes["value"] + (method == "class")
    if method == "anova":
        return yval, np.empty((len(nodes), 0))
    counts = grown.tree.counts[: len(nodes), : len(problem.parms.prior)]
    return yval, np.column_stack([yval, counts, nodes["extra"]])


def _with_probabilities(problem: Problem, values: np.ndarray) -> np.ndarray:
    prior, frame = problem.parms.prior, problem.frame
    scaled = values[:, 1:-1] * (prior / np.maximum(1, class_weights(frame, len(prior))))
    totals = scaled.cumsum(axis=1, dtype=np.longdouble)[:, -1:].astype(np.float64)
    weight = len(frame) if frame.weights is None else long_sum(frame.weights)
    return np.column_stack([values[:, :-1], scaled / totals, values[:, -1] / weight])


def split_table(design: Design, grown: Grown) -> RpartSplits:
    """`csplit` has the unordered factors first, and then the cuts of ordered ones as sides."""
    splits = grown.tree.splits[: grown.tree.tally["splits"][0]]
    variable, count, ncat, improve, index, adj = (
        splits[name].copy() for name in ("variable", "count", "ncat", "improve", "cut", "adj")
    )
    sizes = np.array([len(v.levels) for v in design.variables])
    unordered = np.flatnonzero(ncat > 1)
    ordered = np.flatnonzero((sizes[variable] > 0) & (ncat < 2))
    csplit = np.empty((0, 0), np.int8)
    if len(unordered) or len(ordered):
        counted = [len(ordered) > 0 or v.kind == "factor" for v in design.variables]
        levels = np.arange(sizes[counted].max())
        csplit = np.full((len(unordered) + len(ordered), len(levels)), UNDECIDED, np.int8)
        by_level, by_cut = csplit[: len(unordered)], csplit[len(unordered) :]
        by_level[levels < ncat[unordered, None]] = grown.tree.directions[: ncat[unordered].sum()]
        lower = ncat[ordered, None]
        by_cut[:] = np.where(levels + 1 <= index[ordered, None], lower, -lower)
        ncat[ordered] = sizes[variable[ordered]]
        by_cut[levels >= ncat[ordered, None]] = UNDECIDED
        index[np.append(unordered, ordered)] = np.arange(len(csplit)) + 1
    return RpartSplits(variable, count, ncat, improve, index, adj, csplit + np.int8(2))


def complexity_table(grower: Grower, grown: Grown) -> tuple[np.ndarray, np.ndarray]:
    """The distinct complexities in units of risk, and the first three columns of `cptable`."""
    nodes = grown.nodes
    inner = nodes["right"] > 0
    steps = nodes["complexity"][:1]
    if inner[0]:
        steps = np.unique(np.maximum(nodes["complexity"], grower.alpha))[::-1]
    split_from = np.where(inner, np.searchsorted(-steps, -nodes["complexity"], "right"), len(steps))
    risks = np.zeros(len(steps))
    _add_leaf_risks(nodes, split_from, risks)
    sizes = np.bincount(split_from, minlength=len(steps))[: len(steps)].cumsum()
    scale = 1 / np.float64(grower.root_risk)
    return steps, np.column_stack([steps * scale, sizes, risks * scale])


@kernel
def _add_leaf_risks(nodes: np.ndarray, split_from: np.ndarray, risks: np.ndarray) -> None:
    """A node is a leaf from the table's row that splits its parent to the one that splits it."""
    for at in range(len(nodes)):
        part = risks[split_from[nodes[at]["parent"]] if at else 0 : split_from[at]]
        risk = nodes[at]["risk"]
        for position in range(len(part)):
            part[position] += risk


def importance(nodes: RpartNodes, splits: RpartSplits, parms: RpartParms) -> np.ndarray:
    """A primary split earns its improvement, and each surrogate that times its adj."""
    firsts, inner = nodes.starts[:-1][nodes.inner], nodes.inner
    earned = splits.improve[firsts] * (nodes.dev[inner] if parms.method == "anova" else 1)
    owner = np.repeat(np.arange(len(firsts)), np.diff(nodes.starts)[inner])
    surrogates = np.flatnonzero(np.arange(len(owner)) > (firsts + nodes.ncompete[inner])[owner])
    earners = splits.variable[np.append(firsts, surrogates)]
    earnings = np.append(earned, earned[owner[surrogates]] * splits.adj[surrogates])
    totals = np.zeros(len(parms.cost), np.longdouble)
    np.add.at(totals, earners, earnings.astype(np.longdouble))
    return np.where(np.bincount(earners, minlength=len(totals)), totals.astype(np.float64), np.nan)
