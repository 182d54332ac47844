"""The result of `tree`."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd

from pyrclass.core.arguments import flag, one_of, public, whole
from pyrclass.core.defects import keeps_defects
from pyrclass.core.errors import ArgumentError, listing, warn
from pyrclass.core.frame import ModelFrame
from pyrclass.core.jit import uncompiled_if_small
from pyrclass.core.r_math import long_sum
from pyrclass.core.r_print import Text
from pyrclass.core.r_terms import call_from_r
from pyrclass.core.r_value import RValue
from pyrclass.core.record import require
from pyrclass.core.rng import Seed, stream
from pyrclass.models.tree import no_split, show
from pyrclass.models.tree.costs import charges, read_cost, scored_rows
from pyrclass.models.tree.defects import refuse_unrouted_levels
from pyrclass.models.tree.from_r import saved_tree
from pyrclass.models.tree.in_r import RTree
from pyrclass.models.tree.native import ROW_STEPS, NativeTree, pruning_steps
from pyrclass.models.tree.record import TreeRecord, unless_unit
from pyrclass.models.tree.routing import left_shares
from pyrclass.models.tree.sequence import TreeSequence
from pyrclass.models.tree.validation import LEAST_PENALTY, read_penalties
from pyrclass.trees.fit import SingleTreeFit
from pyrclass.trees.numbering import named_nodes
from pyrclass.trees.outline import Outline
from pyrclass.trees.sizing import position_of_size

Engine = NativeTree | RTree


class TreeFit(SingleTreeFit[TreeRecord]):
    """The fields have the names of R's `tree` object."""

    model = "tree"
    unseen_levels = "missing"

    @classmethod
    def from_r(cls, value: RValue) -> Self:
        record, design = saved_tree(value)
        if not keeps_defects(None):
            refuse_unrouted_levels(record.nodes, design)
        return cls(record, design, call_from_r(value.get("call")), "r")

    @property
    def frame(self) -> pd.DataFrame:
        """One row for each node, in preorder, by node number."""
        return show.frame_table(self.record.nodes, self.design)

    @property
    def where(self) -> pd.Series:
        """For each training row, the position of its node in `frame`, counted from 1."""
        return pd.Series(self.record.where + 1, self._index, name="where")

    @property
    def size(self) -> int:
        """The number of leaves."""
        return self.record.nodes.size

    @property
    def control(self) -> dict[str, Any]:
        return dict(vars(self.record.controls))

    @property
    def cv(self) -> TreeSequence | None:
        """The cross-validation by which `pruned_tree` chose this tree."""
        return None if self.record.cv is None else TreeSequence(self.record.cv)

    @property
    def _index(self) -> pd.Index:
        count, frame = len(self.record.where), self.training
        return frame.index if frame is not None and len(frame) == count else pd.RangeIndex(count)

    def _response(self, purpose: str) -> np.ndarray:
        if self.record.y is None:
            raise ArgumentError(f"{purpose} needs the response, which this fit does not hold.")
        return self.record.y

    def _refittable(self, purpose: str) -> ModelFrame:
        """The training rows, checked anew because they may have come from a file."""
        frame, y = self._training(purpose), self._response(purpose)
        pairs = ((frame.y, y), (unless_unit(frame.weights), self.record.weights))
        same = all(a is b or np.array_equal(np.asarray(a), np.asarray(b)) for a, b in pairs)
        require(same, "the training rows are not those of the tree")
        return frame

    def _engine(self, frame: ModelFrame | None = None) -> Engine:
        """R cannot predict for no rows at all."""
        if self.handle is None or (frame is not None and not len(frame)):
            return NativeTree(self.record)
        return RTree(self.record, self.handle)

    def _prunable(self, purpose: str) -> Engine:
        if self.size == 1:
            why = "" if self.training is None else f" {self.why_no_split()}"
            raise ArgumentError(f"{purpose} needs a tree with a split, not a lone root.{why}")
        return self._engine()

    def _derived(self, tree: Engine, step: str) -> Self:
        call = f"{self.call}.{step}"
        return type(self)(tree.record, self.design, call, self.engine, self.training, tree.handle)

    @public
    def predict(
        self,
        data: Any = None,
        type: str | None = None,
        *,
        split: bool = False,
        nwts: Any = None,
        eps: float = 1e-3,
        seed: Seed = None,
    ) -> Any:
        """Mirrors `predict(fit, newdata, type, split, nwts, eps)`.

        `type` is "class" (a draw settles each tie), "prob", "vector" (probabilities or means),
        "where", or "tree" for this tree with `n` and `dev` counted on `data`. A row stops at a
        split for which it has no value; with `split=True` it goes down both branches instead.
        """
        design = self.design
        types = ("class", "prob") * bool(design.levels) + ("vector", "where", "tree")
        type = one_of("type", type or types[0], types)
        if type == "tree":
            return self if data is None else self._recounted(data, nwts, eps)
        if flag("split", split):
            self._check_splittable()
        frame = None if data is None and not split else self._rows(data)
        tree, index = self._engine(frame), self._index if frame is None else frame.index
        if type == "where":
            return pd.Series(tree.where(frame) + 1, index, name="where")
        if type == "class":
            with stream(seed) as rng:
                return design.classes(tree.classes(frame, split, rng), index)
        values = tree.vector(frame, split)
        return design.by_class(values, index) if design.levels else design.numbers(values, index)

    def _check_splittable(self) -> None:
        if not self.design.levels:
            raise ArgumentError("split=True needs a classification tree, not a regression.")
        if np.isnan(left_shares(self.record.nodes)).any():
            raise ArgumentError("split=True needs a weight of at least 1 under every split.")

    def _recounted(self, data: Any, nwts: Any, eps: float) -> Self:
        frame = scored_rows(self.design, data, nwts)
        cost = read_cost(self.design, "deviance", eps=eps)
        n, dev, where = self._engine().recounted(frame, cost)
        nodes = replace(self.record.nodes, n=n, dev=dev)
        record = TreeRecord(nodes, self.record.controls, where, frame.y, unless_unit(frame.weights))
        return type(self)(record, self.design, f'{self.call}.predict(type = "tree")', self.engine)

    @public
    def prune(
        self,
        *,
        best: int | None = None,
        k: Any = None,
        method: str = "deviance",
        loss: Any = None,
        newdata: Any = None,
        nwts: Any = None,
        eps: float = 1e-3,
    ) -> Any:
        """Mirrors `prune.tree`, and with `method="misclass"` `prune.misclass`.

        `best` gives the smallest tree of the sequence with at least that many leaves, and one `k`
        the tree at that penalty. Otherwise the result is the sequence, at the values of `k` if
        there are several, and with the costs of `newdata` if that is given. `loss` has a row for
        each true class and a column for each label.
        """
        cost, tree = read_cost(self.design, method, loss, eps), self._prunable("prune")
        self._response("prune")
        penalties = None if k is None else read_penalties(k)
        if penalties is not None and best is not None:
            raise ArgumentError("prune takes best or k, not both.")
        if nwts is not None and newdata is None:
            raise ArgumentError("nwts are the weights of newdata, which is not given.")
        new = None if newdata is None else scored_rows(self.design, newdata, nwts)
        if best is None and (penalties is None or len(penalties) > 1):
            return TreeSequence(tree.sequence(cost, penalties, new))
        with uncompiled_if_small("tree.prune", pruning_steps(self.record, None)):
            if penalties is None:
                sequence = tree.sequence(cost, None, None)
                penalty = sequence.k[position_of_size(sequence.size, whole("best", best, 1))]
            else:
                penalty = penalties[0]
            pruned = tree.pruned(cost, max(penalty, LEAST_PENALTY))
        asked = f"k = {penalty:g}" if best is None else f"best = {best}"
        return self._derived(pruned, f'prune({asked}, method = "{method}")')

    @public
    def snip(self, nodes: Any) -> Self:
        """The tree in which these node numbers are leaves. Mirrors `snip.tree(fit, nodes)`."""
        tree, own = self._prunable("snip"), self.record.nodes
        cut = np.zeros(len(own), bool)
        cut[named_nodes("nodes", nodes, own.numbers)] = True
        if (cut & own.is_leaf).any():
            warn(f"The nodes {listing(own.numbers[cut & own.is_leaf])} are leaves already.")
        cut &= ~own.is_leaf
        step = f"snip({own.numbers[cut].tolist()})"
        return self._derived(tree.snipped(cut), step) if cut.any() else self

    @public
    def deviance(self, detail: bool = False) -> Any:
        """The sum over the leaves, or each node's own. Mirrors `deviance(fit, detail)`."""
        nodes = self.record.nodes
        if flag("detail", detail):
            return pd.Series(nodes.dev, show.node_index(nodes), name="dev", copy=True)
        return long_sum(nodes.dev[nodes.is_leaf])

    @public
    def misclass(self, detail: bool = False) -> Any:
        """The weight of the rows with a wrong label, in all or at each node that they reach.

        Mirrors `misclass.tree(fit, detail)`.
        """
        record, cost = self.record, read_cost(self.design, "misclass")
        y, weights = self._response("misclass"), record.weights
        if not flag("detail", detail):
            wrong = record.nodes.yval[record.where] != y - 1
            return float(wrong.sum()) if weights is None else long_sum(weights[wrong])
        with uncompiled_if_small("tree.misclass", ROW_STEPS * len(y)):
            by_node = charges(record.nodes, cost, record.where, y, weights).reaching
        return pd.Series(by_node, show.node_index(record.nodes), name="misclass")

    @public
    def residuals(self, type: str = "usual") -> pd.Series:
        """Mirrors `residuals(fit, type)`. A regression's are always response minus fit.

        For classes, "usual" is 1 for a wrong label, "pearson" is (1 - p) / p and "deviance" is
        -2 ln p, where p is the probability of the row's own class.
        """
        nodes, where, y = self.record.nodes, self.record.where, self._response("residuals")
        type = one_of("type", type, ("usual", "pearson", "deviance"))
        if not self.design.levels:
            values = y - nodes.yval[where]
        elif type == "usual":
            values = (nodes.yval[where] != y - 1).astype(np.int64)
        else:
            own = nodes.yprob[where, y.astype(np.int64) - 1]
            with np.errstate(divide="ignore"):
                values = (1 - own) / own if type == "pearson" else 0 - 2 * np.log(own)
        return pd.Series(values, self._index, name="residual")

    def why_no_split(self) -> Text:
        """For a tree that is only a root, the reason, and the setting that would change it."""
        if self.size > 1:
            return Text(f"The tree did split: it has {self.size} leaves.")
        return Text(no_split.reason(self.record, self._refittable("why_no_split")))

    def summary(self) -> Text:
        """Mirrors `summary(fit)`."""
        nodes = self.record.nodes
        head = show.summary_head(nodes, self.design, self.call, self.deviance())
        if self.design.levels:
            return Text(f"{head}\n{show.error_rate_text(self.misclass(), nodes.n[0])}")
        return Text(f"{head}\n{show.residuals_text(self.residuals().to_numpy())}")

    def __str__(self) -> str:
        return show.tree_text(self.record.nodes, self.design)

    def outline(self) -> Outline:
        return show.outline(self.record.nodes, self.design)

    def tidy(self) -> pd.DataFrame:
        """One row for each node, with the test that leads to it."""
        nodes = self.record.nodes
        table = self.frame.drop(columns=["var", "splits.cutleft", "splits.cutright"])
        table.insert(0, "split", show.branch_texts(nodes, self.design))
        return table.assign(leaf=nodes.is_leaf).reset_index()

    def glance(self) -> pd.DataFrame:
        figures = {"leaves": self.size, "deviance": self.deviance()}
        if self.design.levels and self.record.y is not None:
            figures["misclass"] = self.misclass()
        return self._glance(**figures).assign(nobs=len(self.record.where))
