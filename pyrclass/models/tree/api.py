"""`tree`, `cv_tree` and `pruned_tree`."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from pyrclass.core.arguments import one_of, public, whole
from pyrclass.core.defects import keeps_defects, warn_corrected
from pyrclass.core.errors import ArgumentError, warn
from pyrclass.core.fit import call_text
from pyrclass.core.jit import uncompiled_if_small
from pyrclass.core.rng import Seed, stream
from pyrclass.models.tree import defects, in_r, native
from pyrclass.models.tree.costs import Cost, read_cost
from pyrclass.models.tree.fit import TreeFit
from pyrclass.models.tree.problem import check_split, read_controls, read_frame
from pyrclass.models.tree.record import Sequence, TreeRecord, unless_unit
from pyrclass.models.tree.sequence import TreeSequence
from pyrclass.models.tree.validation import cross_validated, read_folds, read_penalties
from pyrclass.trees.sizing import RULES

__all__ = ["TreeFit", "TreeSequence", "cv_tree", "pruned_tree", "tree"]


@public
def tree(
    formula: str,
    data: Any,
    *,
    weights: Any = None,
    mincut: int | None = None,
    minsize: int | None = None,
    mindev: float = 0.01,
    split: str = "deviance",
    subset: Any = None,
    na_action: str = "omit",
    r_defects: str | None = None,
    engine: str = "auto",
    seed: Seed = None,
) -> TreeFit:
    """A classification or regression tree. Mirrors `tree::tree` with `tree.control`.

    A node of at least `minsize` (10) rows is split if each side gets `mincut` (5) and the deviance
    falls by more than `mindev` of the root's. A numeric or Boolean response gives a regression.
    With `na_action="pass"`, a row that lacks a split's predictor stops at that node. Growing takes
    no draws.
    """
    controls, keep = read_controls(mincut, minsize, mindev, split), keeps_defects(r_defects)
    frame = read_frame(formula, data, weights, subset, na_action)
    engine = in_r.SCRIPT.choose(engine)
    if not keep:
        defects.refuse_bad_input(frame, controls)
    check_split(frame, controls)
    if engine == "native":
        (nodes, where), handle = native.grow(frame, controls), None
    else:
        nodes, where, handle = in_r.grow(frame, controls)
    record = TreeRecord(nodes, controls, where, frame.y, unless_unit(frame.weights))
    if not keep:
        with uncompiled_if_small("tree.cuts", native.ROW_STEPS * len(frame)):
            defects.refuse_coarse_cuts(record, frame)
    settings = {"mincut": mincut, "minsize": minsize, "mindev": mindev, "split": split}
    call = call_text(
        tree, frame.design, weights=weights, **settings, subset=subset, na_action=na_action
    )
    return TreeFit(record, frame.design, call, engine, frame, handle)


@public
def cv_tree(
    fit: TreeFit,
    method: str = "deviance",
    K: int = 10,
    *,
    rand: Any = None,
    k: Any = None,
    loss: Any = None,
    eps: float = 1e-3,
    r_defects: str | None = None,
    seed: Seed = None,
) -> TreeSequence:
    """The cross-validated cost of each pruned tree. Mirrors `cv.tree(fit, rand, FUN, K)`.

    `method="misclass"` is R's `FUN = prune.misclass`. Each row draws one of `K` folds, unless
    `rand` gives their labels. The folds run on the engine that holds the fit. They keep its
    settings and weights, which R's forget unless `r_defects="keep"`.
    """
    if not isinstance(fit, TreeFit):
        raise ArgumentError(f"cv_tree needs a fit made by tree, not a {type(fit).__name__}.")
    cost, keep = read_cost(fit.design, method, loss, eps), keeps_defects(r_defects)
    sequence = _validate(fit, cost, K, rand, k, keep, seed)
    if not keep:
        warn_corrected(*defects.forgotten_by_cv(fit.record))
    return TreeSequence(sequence)


def _validate(
    fit: TreeFit, cost: Cost, K: int, rand: Any, k: Any, keep: bool, seed: Seed
) -> Sequence:
    frame, engine = fit._refittable("cv_tree"), fit._prunable("cv_tree")
    count, penalties = whole("K", K, 2), None if k is None else read_penalties(k)
    if penalties is not None and len(penalties) < 2:
        raise ArgumentError("cv_tree needs at least two values of k.")
    with stream(seed) as rng:
        labels = engine.draw_folds(count, rng) if rand is None else read_folds(rand, frame)
    return cross_validated(engine, frame, labels, cost, penalties, keep)


@public
def pruned_tree(
    formula: str,
    data: Any,
    *,
    rule: str = "min",
    method: str | None = None,
    K: int = 10,
    rand: Any = None,
    loss: Any = None,
    weights: Any = None,
    mincut: int | None = None,
    minsize: int | None = None,
    mindev: float = 0.001,
    split: str = "deviance",
    subset: Any = None,
    na_action: str = "omit",
    r_defects: str | None = None,
    engine: str = "auto",
    seed: Seed = None,
) -> TreeFit:
    """Overgrow a tree, cross-validate it and prune it: `tree`, `cv.tree` and `prune.tree` in one.

    `rule` "min" takes the smallest tree with the least error, and "1se" the smallest within one
    standard error of that. `method` is "misclass" for classes and "deviance" for a regression,
    unless given. The fit's `cv` holds the errors. It takes the draws of one `cv_tree`.
    """
    rule = one_of("rule", rule, RULES)
    growth = {"mincut": mincut, "minsize": minsize, "mindev": mindev, "split": split}
    options: dict[str, Any] = {"weights": weights, "subset": subset, "na_action": na_action}
    options |= growth
    grown = tree(formula, data, **options, r_defects=r_defects, engine=engine)
    method = method or ("misclass" if grown.design.levels else "deviance")
    cost = read_cost(grown.design, method, loss)
    if grown.size == 1:
        warn(f"There is nothing to prune. {grown.why_no_split()}")
        return grown
    sequence = _validate(grown, cost, K, rand, None, keeps_defects(r_defects), seed)
    chosen = grown.prune(best=TreeSequence(sequence).best_size(rule), method=method, loss=loss)
    call = call_text(pruned_tree, grown.design, rule=rule, method=method, K=K, loss=loss, **options)
    record = replace(chosen.record, cv=sequence)
    return TreeFit(record, grown.design, call, grown.engine, grown.training, chosen.handle)
