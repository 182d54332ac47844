"""One run of boosting, from arrays to trees and error curves."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from pyrclass.core.jit import kernel
from pyrclass.core.progress import Progress
from pyrclass.core.r_math import long_sum, plain_sum
from pyrclass.core.rng import Rng
from pyrclass.core.threads import blocks
from pyrclass.models.gbm.growing import IN_BAG, Predictors, Targets, Workspace, finish, grow
from pyrclass.models.gbm.losses import (
    BERNOULLI,
    GAUSSIAN,
    Response,
    advance,
    draw_bag,
    set_pulls,
    take_newton_steps,
)
from pyrclass.models.gbm.problem import Settings
from pyrclass.models.gbm.record import DISTRIBUTIONS, BoostedTrees
from pyrclass.models.gbm.splitting import LEVEL, NODE
from pyrclass.trees.ordering import sorted_entries

# Trees are grown in batches, between which the progress bar moves.
_STEPS_PER_BATCH = 50_000_000
_NODES_PER_BATCH = 8192


class Run(NamedTuple):
    trees: BoostedTrees
    fit: np.ndarray
    train_error: np.ndarray
    valid_error: np.ndarray
    oobag_improve: np.ndarray


@kernel
def _boost(
    state: np.ndarray,
    predictors: Predictors,
    response: Response,
    targets: Targets,
    space: Workspace,
    bag: tuple[np.ndarray, np.ndarray],
    shrinkage: float,
    batch: tuple[np.ndarray, np.ndarray, np.ndarray],
    stop: np.ndarray,
) -> None:
    """Fill the `batch`: each tree's nodes, the sides of their levels, and its sums of errors."""
    (listed, curvatures), (nodes, sides, errors) = bag, batch
    in_bag, bagged = space.flags[IN_BAG], listed[:-1]
    for tree in range(len(nodes)):
        if stop[0]:
            return
        draw_bag(state, len(bagged), in_bag, listed)
        set_pulls(response, bagged, targets.pulls, curvatures)
        used = grow(nodes[tree], sides[tree], bagged, predictors, targets, space, stop)
        grown = nodes[tree, :used]
        if response.loss != GAUSSIAN:
            take_newton_steps(grown, space.at, bagged, targets.pulls, curvatures)
        finish(grown, targets.least)
        advance(response, grown, shrinkage, space.at, in_bag, errors[tree])


def _start(loss: int, y: np.ndarray, weights: np.ndarray, n_train: int) -> tuple[float, Response]:
    """The best constant, and the response with that for its fit."""
    used = weights[:n_train]
    ones, total = np.float64(plain_sum(used * y[:n_train])), plain_sum(used)
    if loss == GAUSSIAN:
        first, costs = float(ones / total), np.zeros(len(y))
    elif loss == BERNOULLI:
        first = _log(ones / (total - ones))
        costs = np.full(len(y), math.log(1 + math.exp(first)))
    else:
        first = 0.5 * _log(ones / plain_sum(used * (1 - y[:n_train])))
        costs = np.where(y == 1, math.exp(-first), math.exp(first))
    return first, Response(loss, np.array(y), weights, np.full(len(y), first), costs)


def _log(odds: np.float64) -> float:
    return math.log(odds) if odds > 0 else -math.inf


def _workspace(predictors: Predictors, bag_size: int) -> Workspace:
    count, n_train = predictors.entries.shape
    return Workspace(
        np.empty((count, bag_size + 1), np.int64),
        np.empty(bag_size + 1, np.int64),
        np.zeros(predictors.widths.max(), LEVEL),
        np.zeros(predictors.x.shape[1], np.int32),
        np.zeros((3, n_train), np.uint8),
    )


@np.errstate(all="ignore")
def boost(
    x: np.ndarray,
    widths: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray | None,
    n_train: int,
    settings: Settings,
    rng: Rng,
    progress: Progress,
    stop: np.ndarray,
) -> Run | None:
    """Fit the first `n_train` rows and score the others. The result is None if it is stopped."""
    scaled = np.ones(len(y)) if weights is None else weights * len(weights) / long_sum(weights)
    loss = DISTRIBUTIONS.index(settings.distribution)
    first, response = _start(loss, y, scaled[: len(y)], n_train)
    predictors = Predictors(x, sorted_entries(x[:, :n_train]), widths, settings.var_monotone)
    targets = Targets(np.zeros(n_train), scaled, weights is not None, settings.n_minobsinnode)
    bag_size = int(settings.bag_fraction * n_train)
    space = _workspace(predictors, bag_size)
    bag = (np.zeros(bag_size + 1, np.uint32), np.zeros(n_train))
    room, errors, parts = 3 * settings.interaction_depth + 1, np.zeros((settings.n_trees, 3, 2)), []
    at_once = min(
        _STEPS_PER_BATCH // (x.size * settings.interaction_depth), _NODES_PER_BATCH // room
    )
    for trees in blocks(settings.n_trees, max(1, at_once)):
        nodes = np.zeros((trees.stop - trees.start, room), NODE)
        sides = np.zeros((*nodes.shape, widths.max()), np.int8)
        batch = (nodes, sides, errors[trees])
        _boost(
            rng.state, predictors, response, targets, space, bag, settings.shrinkage, batch, stop
        )
        if stop[0]:
            return None
        parts.append(_in_preorder(nodes, sides, widths))
        progress.advance(len(nodes))
    train, valid, saved = (errors[..., 0] / errors[..., 1]).T
    # The deviance is twice the loss, but R reports the improvement of the loss itself.
    twice = 2 if loss == BERNOULLI else 1
    trees_made = _joined(first, parts, widths, settings.shrinkage)
    return Run(trees_made, response.f, twice * train, twice * valid, saved)


def _in_preorder(nodes: np.ndarray, sides: np.ndarray, widths: np.ndarray) -> dict[str, np.ndarray]:
    """The fields of `BoostedTrees` for one batch."""
    trees, own = np.nonzero(nodes["size"])
    order = np.lexsort((nodes["place"][trees, own], trees))
    trees, own = trees[order], own[order]
    child = nodes["child"][trees, own]

    def of_splits(name: str, which: np.ndarray, blank: float) -> np.ndarray:
        return np.where(child > 0, nodes[name][trees, which], blank)

    variable = of_splits("variable", own, -1)
    level_counts = np.append(widths, 0)[variable]
    on_factor = np.flatnonzero(level_counts)
    # A wider factor that led the search for a while leaves its marks behind.
    in_use = np.arange(sides.shape[2]) < level_counts[on_factor, None]
    return {
        "sizes": nodes["size"][:, 0].copy(),
        "variable": variable,
        "cut": of_splits("cut", own, 0.0),
        "right": of_splits("place", child + 1, -1),
        "missing": of_splits("place", child + 2, -1),
        "error_reduction": of_splits("gain", own, 0.0),
        "weight": nodes["weight"][trees, own],
        "prediction": nodes["prediction"][trees, own],
        "sides": sides[trees[on_factor], own[on_factor]] * in_use,
    }


def _joined(
    first: float, parts: list[dict[str, np.ndarray]], widths: np.ndarray, shrinkage: float
) -> BoostedTrees:
    fields = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    fields["prediction"] *= shrinkage
    fields["cut"][np.append(widths, 0)[fields["variable"]] > 0] = np.arange(len(fields["sides"]))
    return BoostedTrees(first, np.append(0, np.cumsum(fields.pop("sizes"))), **fields)
