"""The checked arguments of gbm."""

from __future__ import annotations

import functools
import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from pyrclass.core.arguments import flag, floats, number, one_of, positive, whole
from pyrclass.core.defects import keeps_defects
from pyrclass.core.design import Design
from pyrclass.core.errors import ArgumentError, DataError, FormulaError, listing, warn
from pyrclass.core.frame import ModelFrame
from pyrclass.core.memory import require_memory
from pyrclass.models.gbm.record import DISTRIBUTIONS, MOST_SPLITS

_MOST_LEVELS = 1024
_BYTES_PER_SPLIT = 400


@dataclass(frozen=True)
class Settings:
    """What the fit and its cross-validation fits share, under R's names."""

    distribution: str
    n_trees: int
    interaction_depth: int
    n_minobsinnode: int
    shrinkage: float
    bag_fraction: float
    var_monotone: np.ndarray

    def check_rows(self, y: np.ndarray, weights: np.ndarray | None, what: str) -> None:
        """Refuse rows to which no model can be fitted. `what` says which they are."""
        needed = 2 * self.n_minobsinnode + 1
        if len(y) * self.bag_fraction <= needed:
            raise DataError(
                f"There are too few rows: the {len(y)} {what} times bag_fraction must exceed "
                f"2 * n_minobsinnode + 1 = {needed}. Lower n_minobsinnode or raise bag_fraction."
            )
        counted = y if weights is None else y[weights > 0]
        if not len(counted):
            raise DataError(f"The {what} all have the weight 0.")
        if self.distribution != "gaussian" and counted.min() == counted.max():
            weighing = "" if weights is None else " that have a weight"
            raise DataError(f"gbm needs two classes, but the {what}{weighing} are all of one.")


@dataclass(frozen=True)
class Problem:
    """`corrected` names R's defects that this call meets and corrects."""

    frame: ModelFrame
    settings: Settings
    n_train: int
    cv_folds: int
    stratified: bool
    continues_last_fold: bool
    corrected: tuple[str, ...]

    @functools.cached_property
    def y(self) -> np.ndarray:
        assert self.frame.y is not None
        return self.frame.y - bool(self.frame.design.levels)

    @functools.cached_property
    def ranges(self) -> np.ndarray:
        columns = self.frame.columns
        return np.column_stack([np.fmin.reduce(columns, 1), np.fmax.reduce(columns, 1)])

    @property
    def aligns_fold_weights(self) -> bool:
        return "gbm_cv_weights" in self.corrected

    @property
    def r_options(self) -> dict[str, Any]:
        names = ("n_train", "cv_folds", "stratified", "continues_last_fold", "aligns_fold_weights")
        settings = {name.replace("_", "."): value for name, value in vars(self.settings).items()}
        return {name: getattr(self, name) for name in names} | settings

    def weights_of(self, rows: Any) -> np.ndarray | None:
        return None if self.frame.weights is None else self.frame.weights[rows]


def read_response(frame: ModelFrame, distribution: str | None) -> tuple[ModelFrame, str]:
    """The frame with classes for its response unless the loss is gaussian, and that loss."""
    response, y = frame.design.response, frame.y
    assert response is not None and y is not None
    if response.kind == "matrix":
        raise FormulaError(f"gbm needs one response, but {response.name} has several columns.")
    if np.isnan(y).any():
        raise DataError(
            f"The response {response.name!r} has missing values. Drop those rows, for example "
            f'with subset="!is.na({response.label})".'
        )
    if np.isinf(y).any():
        raise DataError(f"The response {response.name!r} has infinite values. Drop or cap them.")
    if distribution is None:
        two = response.kind != "numeric" or len(pd.unique(y)) == 2
        distribution = "bernoulli" if two else "gaussian"
    if one_of("distribution", distribution, DISTRIBUTIONS) == "gaussian":
        if response.is_factor:
            raise ArgumentError(f'"gaussian" needs numbers, but {response.name!r} holds classes.')
        return frame, distribution
    if response.is_factor and len(response.levels) > 2:
        raise DataError(
            f"gbm takes two classes, but {response.name!r} has {listing(response.levels)}. Use "
            "random_forest or multinom, or set one class against the rest."
        )
    if not response.is_factor and not ((y == 0) | (y == 1)).all():
        raise DataError(
            f'"{distribution}" needs classes or 0 and 1, but {response.name!r} has other numbers. '
            f'Write factor({response.label}), or pass distribution="gaussian".'
        )
    return frame.with_classes(), distribution


def read_settings(design: Design, distribution: str, **given: Any) -> Settings:
    return Settings(
        distribution,
        whole("n_trees", given["n_trees"], 1),
        whole("interaction_depth", given["interaction_depth"], 1, MOST_SPLITS),
        whole("n_minobsinnode", given["n_minobsinnode"]),
        number("shrinkage", given["shrinkage"], 0),
        positive("bag_fraction", given["bag_fraction"], 1),
        _read_monotone(design, given["var_monotone"]),
    )


def _read_monotone(design: Design, given: Any) -> np.ndarray:
    names = design.names
    if isinstance(given, pd.Series) and not isinstance(given.index, pd.RangeIndex):
        given = given.to_dict()
    if isinstance(given, Mapping):
        if unknown := [name for name in given if name not in names]:
            raise ArgumentError(f"var_monotone names {listing(unknown)}, which is no predictor.")
        given = [given.get(name, 0) for name in names]
    signs = np.zeros(len(names)) if given is None else floats("var_monotone", given)
    if signs.ndim > 1 or signs.size != len(names) or not set(signs.flat) <= {-1, 0, 1}:
        raise ArgumentError(f"var_monotone needs -1, 0 or 1 for each of {listing(names)}.")
    return signs.astype(np.int64).ravel()


def read_problem(
    frame: ModelFrame,
    settings: Settings,
    train_fraction: float,
    cv_folds: int,
    class_stratify_cv: bool,
    n_cores: int | None,
    r_defects: str | None,
) -> Problem:
    n_train = math.floor(positive("train_fraction", train_fraction, 1) * len(frame))
    cv_folds = whole("cv_folds", cv_folds, 0, max(1, n_train))
    cv_folds = cv_folds if cv_folds > 1 else 0
    stratified = flag("class_stratify_cv", class_stratify_cv)
    if stratified and settings.distribution != "bernoulli":
        warn('class_stratify_cv is ignored, since it applies only to "bernoulli".')
        stratified = False
    serial = n_cores is not None and whole("n_cores", n_cores, 1) == 1
    corrected = () if keeps_defects(r_defects) else _defects_met(frame, settings, cv_folds)
    if "gbm_monotone" in corrected:
        settings = replace(settings, var_monotone=-settings.var_monotone)
    problem = Problem(frame, settings, n_train, cv_folds, stratified, serial, corrected)
    settings.check_rows(problem.y[:n_train], problem.weights_of(slice(n_train)), "training rows")
    _check_predictors(problem)
    per_split = _BYTES_PER_SPLIT + 2.0 * frame.design.level_counts.max()
    per_fit = per_split * settings.interaction_depth * settings.n_trees + 24 * len(frame)
    require_memory(per_fit * (1 + cv_folds), "This fit", "Lower n_trees or cv_folds.")
    return problem


def _defects_met(frame: ModelFrame, settings: Settings, cv_folds: int) -> tuple[str, ...]:
    met = {
        "gbm_cv_weights": cv_folds and frame.weights is not None and np.ptp(frame.weights) > 0,
        "gbm_monotone": settings.distribution == "adaboost" and settings.var_monotone.any(),
    }
    return tuple(defect for defect, is_met in met.items() if is_met)


def _check_predictors(problem: Problem) -> None:
    frame, names = problem.frame, np.array(problem.frame.design.names, object)
    frame.refuse_infinite("gbm")
    if not frame.is_finite:
        empty = np.isnan(frame.columns[:, : problem.n_train]).all(axis=1)
        if empty.any():
            raise DataError(
                f"{listing(names[empty])} has only missing values to train on. Drop it."
            )
    widths = frame.design.level_counts
    if widths.max() > _MOST_LEVELS:
        raise DataError(
            f"{names[widths.argmax()]!r} has {widths.max():,} levels, and gbm takes at most "
            f"{_MOST_LEVELS:,}. Merge levels, or drop it if it is an identifier."
        )
    if problem.settings.var_monotone[widths > 0].any():
        raise ArgumentError(
            f"var_monotone must be 0 for the unordered factors {listing(names[widths > 0])}."
        )
    if (constant := problem.ranges[:, 0] == problem.ranges[:, 1]).any():
        warn(f"{listing(names[constant])} has no variation.")
