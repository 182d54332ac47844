"""`decision_tree` and its result."""

from __future__ import annotations

import dataclasses
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pyrclass.core.arguments import one_of, public, whole
from pyrclass.core.errors import ArgumentError, EngineError
from pyrclass.core.fit import call_text
from pyrclass.core.frame import ModelFrame
from pyrclass.core.rng import Seed, stream
from pyrclass.core.training_frame import model_frame
from pyrclass.models.decision_tree import native, ranking, show
from pyrclass.models.decision_tree.coding import new_rows
from pyrclass.models.decision_tree.outlining import outline_of, preorder
from pyrclass.models.decision_tree.problem import Problem, checked_frame
from pyrclass.models.decision_tree.record import DecisionTreeRecord
from pyrclass.models.decision_tree.settings import TreeSettings
from pyrclass.trees.fit import SingleTreeFit
from pyrclass.trees.outline import Outline
from pyrclass.trees.sizing import RULES, plot_errors

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@public
def decision_tree(
    formula: str,
    data: Any,
    *,
    preset: str = "hunt",
    criterion: str | None = None,
    nominal: str | None = None,
    ordinal: str | None = None,
    linear: bool = False,
    search: str | None = None,
    missing: str | None = None,
    min_split: int = 2,
    min_leaf: int | None = None,
    max_depth: int | None = None,
    min_gain: float = 0.0,
    prune: str | None = None,
    holdout: Any = None,
    folds: int | None = None,
    rule: str | None = None,
    confidence: float | None = None,
    subset: Any = None,
    na_action: str = "pass",
    engine: str = "auto",
    seed: Seed = None,
) -> DecisionTreeFit:
    """A classification tree by Hunt's algorithm. `preset="c45"` mirrors `RWeka::J48`.

    `preset` is "hunt", "id3", "c45" or "cart", and decides the arguments left at None.

    | Argument | Values |
    |---|---|
    | `criterion` | "gini", "entropy", "misclass" or "gain_ratio". |
    | `nominal` | "binary" groups of levels, or "multiway". |
    | `ordinal` | Split ordered factors at a "threshold", or as "nominal". |
    | `linear` | Whether to try linear combinations of the numeric predictors too. |
    | `search` | "plain", or "c45" for C4.5's rules on thresholds. |
    | `missing` | "drop", "impute", "level", "both" or "surrogate". |
    | `prune` | "none", "holdout", "cost_complexity" or "error". |
    | `holdout` | For "holdout": a share of the rows (1/3), or a DataFrame of other rows. |
    | `folds`, `rule` | For "cost_complexity": the folds (10), and "1se" (default) or "min". |
    | `confidence` | For "error": at most 0.5 (0.25). Less prunes more. |
    """
    if one_of("engine", engine, ("auto", "native", "r")) == "r":
        raise EngineError("decision_tree has no R engine. For R's trees, use rpart, tree or c50.")
    given: dict[str, Any] = {
        "criterion": criterion, "nominal": nominal, "ordinal": ordinal, "linear": linear,
        "search": search, "missing": missing, "min_split": min_split, "min_leaf": min_leaf,
        "max_depth": max_depth, "min_gain": min_gain, "prune": prune, "confidence": confidence,
    }  # fmt: skip
    settings = TreeSettings.of(preset, **given)
    pruning = {"holdout": holdout, "folds": folds, "rule": rule}
    _refuse_idle(settings.prune, confidence=confidence, **pruning)
    folds = whole("folds", 10 if folds is None else folds, 2)
    rule, holdout = one_of("rule", rule or "1se", RULES), 1 / 3 if holdout is None else holdout
    frame = training_rows(formula, data, subset, na_action, settings, "decision_tree")
    with stream(seed) as rng:
        record = native.fit(frame, settings, holdout, folds, rule, rng)
    given |= pruning | {"subset": subset, "na_action": na_action}
    call = call_text(decision_tree, frame.design, preset=preset, **given)
    return DecisionTreeFit(record, frame.design, call, "native", frame)


def _refuse_idle(prune: str, **given: Any) -> None:
    owners = {"holdout": "holdout", "confidence": "error"}
    for name, value in given.items():
        owner = owners.get(name, "cost_complexity")
        if value is not None and prune != owner:
            raise ArgumentError(f'{name} has an effect only with prune="{owner}", not "{prune}".')


def training_rows(
    formula: str, data: Any, subset: Any, na_action: str, settings: TreeSettings, caller: str
) -> ModelFrame:
    action = "omit" if settings.missing == "drop" and na_action != "fail" else na_action
    one_of("na_action", na_action, ("pass", "omit", "fail"))
    frame = model_frame(formula, data, subset=subset, na_action=action)
    return checked_frame(frame, settings, caller)


def ranked_splits(frame: ModelFrame, settings: TreeSettings) -> pd.DataFrame:
    """The table of `rank_splits` for all the rows of `frame`."""
    return ranking.ranked(Problem(frame, settings), np.ones(len(frame)), len(frame))


class DecisionTreeFit(SingleTreeFit[DecisionTreeRecord]):
    """Nodes are numbered from 1 in the order of the printout."""

    model = "decision_tree"
    unseen_levels = "missing"

    @property
    def settings(self) -> pd.Series:
        """The choices with which the tree was grown, after applying the preset."""
        return pd.Series(dataclasses.asdict(self.record.settings), name="settings")

    @property
    def counts(self) -> pd.DataFrame:
        """The training rows of each node by class."""
        nodes = self.record.nodes
        index = pd.RangeIndex(1, len(nodes) + 1, name="node")
        return self.design.by_class(nodes.counts[preorder(nodes)], index)

    @property
    def surrogates(self) -> pd.DataFrame:
        """Each node's surrogates, best first, with what leads down each of its branches."""
        return show.surrogate_table(self.record.nodes, self.design)

    @property
    def pruning(self) -> pd.DataFrame:
        """The subtrees of cost-complexity pruning. Errors, and `alpha`, are shares of the rows."""
        if self.record.sequence is None:
            raise ArgumentError('The pruning sequence needs prune="cost_complexity".')
        return pd.DataFrame(dataclasses.asdict(self.record.sequence))

    @public
    def plot_pruning(self, ax: Axes | None = None) -> Axes:
        """The cross-validated error against the size of the tree."""
        columns = self.pruning[["leaves", "cv_error", "cv_se", "alpha"]]
        sizes, errors, spreads, alpha = (column.to_numpy() for _, column in columns.items())
        return plot_errors(ax, sizes, errors, spreads, alpha, ("cross-validated error", "alpha"))

    def _rows(self, data: Any) -> ModelFrame:
        return super()._rows(data) if data is None else new_rows(self.design, data)

    @public
    def predict(self, data: Any = None, type: str | None = None, *, seed: Seed = None) -> Any:
        """The "class" or the "prob" of every row. Of tied classes, the first wins."""
        type, frame = one_of("type", type or "class", ("class", "prob")), self._rows(data)
        label = self.design.by_class if type == "prob" else self.design.classes
        return label(native.predict(self.record, frame, type), frame.index)

    @public
    def rank_splits(self, node: int = 1) -> pd.DataFrame:
        """Every predictor's best split at `node`, under this tree's settings."""
        order = preorder(self.record.nodes)
        position = order[whole("node", node, 1, len(order)) - 1]
        return ranking.ranked_at_node(self.record, self._training("rank_splits"), position)

    def outline(self) -> Outline:
        return outline_of(self.record.nodes, self.design)

    def tidy(self) -> pd.DataFrame:
        """One row for each node."""
        return show.node_table(self.record, self.outline())

    def glance(self) -> pd.DataFrame:
        nodes, settings = self.record.nodes, self.record.settings
        leaves = nodes.branches == 0
        return self._glance(
            criterion=settings.criterion,
            prune=settings.prune,
            nodes=len(nodes),
            leaves=int(leaves.sum()),
            error=nodes.errors()[leaves].sum() / nodes.sizes[0],
        )

    def __str__(self) -> str:
        outline = self.outline()
        tree = show.tree_text(show.node_table(self.record, outline), outline)
        legend = "node) condition: class (rows/errors)"
        return f"Call:\n{self.call}\n\n{legend}\n\n{tree}\n\nLeaves: {len(outline.leaves)}"
