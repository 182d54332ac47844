"""The data and arguments of one fit, checked before the engines part."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pyrclass.core.arguments import flag, floats, number, per_level, whole
from pyrclass.core.columns import Column, as_factor, read_column
from pyrclass.core.defects import keeps_defects
from pyrclass.core.errors import ArgumentError, DataError, listing, warn
from pyrclass.core.frame import ModelFrame
from pyrclass.core.magnitudes import refuse_overflowing_cuts
from pyrclass.core.memory import require_memory
from pyrclass.core.new_frame import new_frame
from pyrclass.core.r_math import long_sum
from pyrclass.core.table import Table
from pyrclass.core.training_frame import model_frame
from pyrclass.models.random_forest.proximity import require_room
from pyrclass.models.random_forest.record import MOST_LEVELS, classes_of

# Sums of squares of larger responses would overflow.
_LARGEST_TOTAL = 1e150
_WIDEST_CLASSWT = 1e9


@dataclass(frozen=True)
class Problem:
    """The fields are R's arguments with their defaults filled in. `strata` holds codes from 0."""

    frame: ModelFrame
    test: ModelFrame | None
    ntree: int
    mtry: int
    nodesize: int
    maxnodes: int | None
    replace: bool
    sampsize: tuple[int, ...]
    strata: np.ndarray | None
    classwt: np.ndarray | None
    cutoff: np.ndarray
    importance: bool
    local_imp: bool
    n_perm: int
    proximity: bool
    oob_prox: bool
    keep_forest: bool
    keep_inbag: bool
    corr_bias: bool
    keep_defects: bool
    match_r: bool

    @property
    def classes(self) -> int:
        return len(classes_of(self.frame.design))

    @property
    def unsupervised(self) -> bool:
        return self.frame.y is None

    @property
    def most_nodes(self) -> int:
        return 2 * min(sum(self.sampsize) + 1, self.maxnodes or 2**62) - 1

    @property
    def corrected(self) -> list[str]:
        """R's defects that this fit meets and corrects."""
        met = {
            "forest_corr_bias": self.corr_bias,
            "forest_test_proximity": self.proximity and self.test is not None and not self.classes,
        }
        return [name for name, meets in met.items() if meets and not self.keep_defects]


def read_frame(formula: str, data: Any, subset: Any, weights: Any, na_action: str) -> ModelFrame:
    frame = model_frame(
        formula, data, subset=subset, weights=weights, na_action=na_action, allow_no_response=True
    )
    frame.design.require_plain_terms("random_forest")
    response = frame.design.response
    if response is not None and response.kind == "matrix":
        raise DataError(f"random_forest needs a response of one column, unlike {response.name}.")
    return frame.with_classes() if response and response.kind == "logical" else frame


def read_problem(frame: ModelFrame, data: Any, given: dict[str, Any]) -> Problem:
    """`given` has the other arguments of `random_forest`."""
    _check_predictors(frame)
    _check_response(frame)
    classes, unsupervised = classes_of(frame.design), frame.y is None
    names = ("replace", "importance", "local_imp", "keep_forest", "keep_inbag", "corr_bias")
    flags = {name: flag(name, given[name]) for name in (*names, "match_r")}
    _refuse_unsuited(given | flags, bool(classes), unsupervised)
    if flags["match_r"]:
        refuse_overflowing_cuts(frame)
    flags["importance"] |= flags["local_imp"]
    proximity = flag("proximity", _or_default(given["proximity"], unsupervised))
    sampsize, strata = _read_sampling(
        frame, data, given["sampsize"], given["strata"], flags["replace"]
    )
    problem = Problem(
        frame,
        _read_test(frame, given["xtest"], given["ytest"]),
        ntree=whole("ntree", given["ntree"], 1),
        mtry=_read_mtry(given["mtry"], len(frame.columns), bool(classes)),
        nodesize=whole("nodesize", _or_default(given["nodesize"], 1 if classes else 5), 1),
        maxnodes=_read_maxnodes(given["maxnodes"], sum(sampsize), bool(classes)),
        sampsize=sampsize,
        strata=strata,
        classwt=_read_classwt(given["classwt"], classes),
        cutoff=read_cutoff(given["cutoff"], classes),
        n_perm=whole("n_perm", given["n_perm"], 1),
        proximity=proximity,
        oob_prox=flag("oob_prox", _or_default(given["oob_prox"], proximity)),
        keep_defects=keeps_defects(given["r_defects"]),
        **flags,
    )
    _check_memory(problem)
    return problem


def _or_default(value: Any, default: Any) -> Any:
    return default if value is None else value


def _check_predictors(frame: ModelFrame) -> None:
    frame.refuse_infinite("random_forest")
    if not frame.is_finite:
        remedy = "Fill them in with na_roughfix or rf_impute."
        frame.refuse(np.isnan, "random_forest cannot take missing values", remedy)
    if (levels := frame.design.level_counts).max() > MOST_LEVELS:
        raise DataError(
            f"{frame.design.names[levels.argmax()]!r} has {levels.max()} levels, and random_forest "
            f"takes at most {MOST_LEVELS}. Merge some, make it ordered, or leave it out."
        )
    if not any((column != column[0]).any() for column in frame.columns):
        raise DataError(
            f"No split is possible, because every predictor is constant: "
            f"{listing(frame.design.names)}. Add a predictor or rows that vary."
        )
    if frame.weights is not None and not (frame.weights > 0).all():
        raise ArgumentError("weights must all be above 0. To leave rows out, use subset.")
    if frame.weights is not None and frame.weights.max() > np.finfo(float).max / len(frame):
        raise ArgumentError("weights are too large to add up. Rescale them.")


def _check_response(frame: ModelFrame) -> None:
    response = frame.design.response
    if response is None or frame.y is None:
        return
    if not np.isfinite(frame.y).all():
        raise DataError(
            f"The response {response.name!r} has missing or infinite values. Drop them."
        )
    if not response.is_factor:
        if np.abs(frame.y).max() > _LARGEST_TOTAL / len(frame):
            raise DataError(f"The response {response.name!r} is too large to square. Rescale it.")
        if len(np.unique(frame.y[:200])) <= 5 and len(np.unique(frame.y)) <= 5:
            warn(
                f"The response {response.name!r} has five or fewer distinct values, and is fitted "
                "as a regression. For classes, make it categorical."
            )
        return
    counts = np.bincount(frame.codes, minlength=len(response.levels))
    if np.count_nonzero(counts) < 2:
        raise DataError(f"random_forest needs two classes, but {response.name!r} has only one.")
    if not counts.all():
        empty = listing(response.levels[code] for code in np.flatnonzero(counts == 0))
        raise DataError(
            f"The response {response.name!r} has no rows of the classes {empty}. Drop those with "
            ".cat.remove_unused_categories()."
        )


def _refuse_unsuited(given: dict[str, Any], classification: bool, unsupervised: bool) -> None:
    kind, names = "a regression", ["classwt", "cutoff", "strata"]
    if classification:
        kind, names = "a classification", ["corr_bias"]
    if unsupervised:
        kind = "a forest without a response"
        names += ["weights", "strata", "xtest", "local_imp"]
    for name in names:
        if given[name] is not None and given[name] is not False:
            raise ArgumentError(f"{name} does not apply to {kind}.")


def default_mtry(p: int, classification: bool) -> int:
    return math.isqrt(p) if classification else max(p // 3, 1)


def _read_mtry(mtry: Any, p: int, classification: bool) -> int:
    wanted = number("mtry", _or_default(mtry, default_mtry(p, classification)))
    used = max(1, min(p, round(wanted)))
    if not 1 <= wanted <= p:
        warn(f"mtry must be from 1 to the {p} predictors, so {used} is used in place of {mtry}.")
    return used


def _read_maxnodes(maxnodes: Any, size: int, classification: bool) -> int | None:
    if maxnodes is None:
        return None
    # With one leaf, R's classification writes beyond its arrays.
    return min(whole("maxnodes", maxnodes, 2 if classification else 1), size + 1)


def _read_sampling(
    frame: ModelFrame, data: Any, sampsize: Any, strata: Any, replace: bool
) -> tuple[tuple[int, ...], np.ndarray | None]:
    n, classes = len(frame) * (2 if frame.y is None else 1), classes_of(frame.design)
    if sampsize is None or np.isscalar(sampsize):
        if strata is not None:
            raise ArgumentError("strata needs a sampsize with one number for each stratum.")
        size = _or_default(sampsize, n if replace else math.ceil(0.632 * n))
        return (whole("sampsize", size, 2 if classes else 1, n),), None
    if not frame.design.levels:
        raise ArgumentError("sampsize must be one number, unless the response has classes.")
    codes = frame.codes
    if strata is not None:
        column = _read_strata(frame, data, strata)
        codes, classes = column.codes(), column.levels
    sizes = [
        whole("sampsize", size, 1) for size in per_level("sampsize", sampsize, classes).tolist()
    ]
    counts = np.bincount(codes, minlength=len(classes))
    for level, size, count in zip(classes, sizes, counts, strict=True):
        if size > count:
            raise ArgumentError(f"sampsize asks for {size} rows of {level!r}, which has {count}.")
    if len(sizes) < 2:
        raise ArgumentError("strata must have at least two levels.")
    return tuple(sizes), codes


def _read_strata(frame: ModelFrame, data: Any, strata: Any) -> Column:
    column = read_column(Table(data).per_row("strata", strata), "strata")
    if frame.positions is not None:
        column = replace(column, values=column.values[frame.positions])
    if np.isnan(column.values).any():
        raise ArgumentError("strata has missing values. Give every row a stratum.")
    return as_factor(column).without_unused_levels()


def _read_classwt(classwt: Any, classes: tuple[str, ...]) -> np.ndarray | None:
    if classwt is None:
        return None
    values = per_level("classwt", classwt, classes)
    if not 0 < values.max() / _WIDEST_CLASSWT <= values.min():
        raise ArgumentError("classwt must be above 0, and differ by a factor of at most 1e9.")
    return values


def read_cutoff(cutoff: Any, classes: tuple[str, ...]) -> np.ndarray:
    if cutoff is None:
        return np.ones(len(classes)) / max(len(classes), 1)
    values = per_level("cutoff", cutoff, classes)
    if values.min() <= 0 or long_sum(values) > 1:
        raise ArgumentError("cutoff must be above 0 for every class, and sum to at most 1.")
    return values


def _read_test(frame: ModelFrame, xtest: Any, ytest: Any) -> ModelFrame | None:
    if xtest is None:
        if ytest is not None:
            raise ArgumentError("ytest needs xtest.")
        return None
    test = new_frame(frame.design, xtest)
    if not len(test):
        raise DataError("xtest has no rows.")
    if not test.is_finite:
        problem = "xtest cannot have missing or infinite values"
        test.refuse(lambda values: ~np.isfinite(values), problem, "Drop those rows.")
    if ytest is None:
        return test
    response = frame.design.response
    assert response is not None
    # As a predictor of a design of its own, it is typed and matched as any new column is.
    alone = replace(frame.design, variables=(replace(response, name="ytest", expression=""),))
    values = Table(xtest).per_row("ytest", ytest).to_frame("ytest")
    return replace(test, y=floats("ytest", new_frame(alone, values).columns[0]))


def _check_memory(problem: Problem) -> None:
    n, ntree = len(problem.frame), problem.ntree
    if problem.proximity:
        require_room(n + (0 if problem.test is None else len(problem.test)))
    # A tree has at least three nodes, and its errors take a row.
    per_tree = 200 + 8 * problem.classes + n * (4 * problem.keep_inbag + 9 * problem.proximity)
    require_memory(float(ntree) * per_tree, f"A forest of {ntree:,} trees", "Lower ntree.")
