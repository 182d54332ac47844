"""Reading the arguments of a fit, once for both engines."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from pyrclass.core.arguments import floats, level_matrix, number, one_of, per_level, whole
from pyrclass.core.errors import ArgumentError, DataError, FormulaError
from pyrclass.core.frame import ModelFrame
from pyrclass.core.magnitudes import refuse_overflowing_cuts
from pyrclass.core.r_math import long_sum
from pyrclass.core.table import Table, as_frame
from pyrclass.models.rpart.problem import LARGEST_SUM, class_weights
from pyrclass.models.rpart.record import (
    METHODS,
    RATE_ERRORS,
    SPLIT_RULES,
    RpartControl,
    RpartParms,
)

# Every node weighs each class against each other one.
MOST_CLASSES = 5000


def read_control(given: Mapping[str, Any]) -> RpartControl:
    """As in `rpart.control`, each of `minsplit` and `minbucket` sets the other's default."""
    minsplit, minbucket = given["minsplit"], given["minbucket"]
    bucket = None if minbucket is None else whole("minbucket", minbucket, 0, 2**29)
    default = 20 if bucket is None else 3 * bucket
    split = default if minsplit is None else whole("minsplit", minsplit)
    return RpartControl(
        split,
        round(split / 3) if bucket is None else bucket,
        number("cp", given["cp"]),
        whole("maxcompete", given["maxcompete"], 0, 2**30),
        whole("maxsurrogate", given["maxsurrogate"], 0, 2**30),
        whole("usesurrogate", given["usesurrogate"], 0, 2),
        whole("surrogatestyle", given["surrogatestyle"], 0, 1),
        whole("maxdepth", given["maxdepth"], 1, 30),
        xval=0,
    )


def read_method(frame: ModelFrame, method: str | None, model: str) -> tuple[ModelFrame, str]:
    """The method, and the frame with its response as that method needs it."""
    frame.design.require_plain_terms(model)
    refuse_overflowing_cuts(frame)
    response = frame.design.response
    assert response is not None and frame.y is not None
    if any(part is not None and np.isnan(part).any() for part in (frame.y, frame.offset)):
        raise DataError(f"{response.name!r} or its offset has missing values. Drop those rows.")
    default = "class" if response.is_factor else "poisson" if frame.y.ndim > 1 else "anova"
    method = default if method is None else one_of("method", method, METHODS)
    if frame.y.ndim > 1 and (method != "poisson" or len(frame.y) != 2):
        raise FormulaError("A response of several columns must be cbind(time, events), for rates.")
    if method != "class":
        if response.is_factor:
            raise DataError(f'method="{method}" needs numbers, but {response.name!r} has classes.')
        return frame, method
    if frame.offset is not None:
        raise FormulaError("A classification tree cannot use an offset().")
    frame = frame.with_classes()
    if frame.codes.min() == frame.codes.max():
        only = frame.design.levels[frame.codes[0]]
        raise DataError(f"{model} needs two classes, but {response.name!r} has only {only!r}.")
    return frame, method


def read_parms(
    frame: ModelFrame,
    method: str,
    cost: Any = None,
    prior: Any = None,
    loss: Any = None,
    split: str = "gini",
    shrink: float | None = None,
    rate_error: str = "deviance",
) -> RpartParms:
    split = one_of("split", split, SPLIT_RULES)
    rate_error = one_of("rate_error", rate_error, RATE_ERRORS)
    if method != "class" and (prior is not None or loss is not None or split != "gini"):
        raise ArgumentError(f'prior, loss and split are for classes, but the method is "{method}".')
    if method != "poisson" and (shrink is not None or rate_error != "deviance"):
        raise ArgumentError(f'shrink and rate_error are for rates, but the method is "{method}".')
    names = frame.design.names
    costs = np.ones(len(names)) if cost is None else per_level("cost", cost, names)
    if costs.min() <= 0:
        raise ArgumentError(f"Every cost must be above 0, but one is {costs.min()}.")
    if frame.weights is not None and not frame.weights.max() < LARGEST_SUM / len(frame):
        raise ArgumentError("weights are so large that their squares overflow. Rescale them.")
    if method != "class":
        shrink = float(rate_error == "deviance") if shrink is None else number("shrink", shrink, 0)
        return RpartParms(method, costs, np.empty(0), np.empty((0, 0)), split, shrink, rate_error)
    count = int(frame.codes.max()) + 1
    if count > MOST_CLASSES:
        raise DataError(
            f"The response has {count:,} classes, and the limit is {MOST_CLASSES:,}. If it is a "
            "quantity, convert it to numbers."
        )
    return RpartParms(
        method, costs, _read_prior(frame, prior, count), _read_loss(frame, loss, count), split
    )


def _levels_for(frame: ModelFrame, given: Any, count: int) -> tuple[str, ...]:
    """R leaves out empty levels at the end, and a prior or loss may do so too."""
    levels = frame.design.levels
    return levels[:count] if pd.api.types.is_list_like(given) and len(given) == count else levels


def _read_prior(frame: ModelFrame, prior: Any, count: int) -> np.ndarray:
    if prior is None:
        totals = class_weights(frame, count)
        return totals / long_sum(totals)
    shares = per_level("prior", prior, _levels_for(frame, prior, count))[:count]
    if shares.min() < 0 or abs(long_sum(shares) - 1) > 1e-8:
        raise ArgumentError(
            "prior must have no negative value and sum to 1 over the classes that occur, but it "
            f"is {shares.tolist()}."
        )
    # R refuses a sum that misses 1 by a single bit.
    for _ in range(3):
        shares[shares.argmax()] += 1 - long_sum(shares)
    return shares


def _read_loss(frame: ModelFrame, loss: Any, count: int) -> np.ndarray:
    if loss is None:
        return 1 - np.eye(count)
    matrix = level_matrix("loss", loss, _levels_for(frame, loss, count))[:count, :count]
    if matrix.diagonal().any() or matrix.min() < 0 or not matrix.any(axis=1).all():
        raise ArgumentError(
            "loss must have zeros on its diagonal, no negative value, and no row of zeros only. "
            "Its rows are the true classes, and its columns the predicted ones."
        )
    return matrix


def read_folds(xval: Any, frame: ModelFrame, data: Any = None) -> int | np.ndarray:
    """A number of folds to draw, or each row's fold counted from 1.

    Labels are for the rows of the fit, or for all rows of the user's `data`.
    """
    if not pd.api.types.is_list_like(xval):
        if whole("xval", xval) == 1:
            raise ArgumentError("xval must be 0 for no cross-validation, or at least 2, not 1.")
        return min(int(xval), max(len(frame), 2))
    if isinstance(xval, pd.Series):
        xval = Table(pd.DataFrame(index=frame.index)).per_row("xval", xval)
    labels = floats("xval", xval)
    covers_data = data is not None and labels.shape == (len(as_frame(data)),)
    if covers_data and len(labels) != len(frame):
        labels = labels[frame.positions]
    if labels.shape != (len(frame),):
        raise ArgumentError(
            f"xval needs a fold for each of {len(frame)} rows, but has {labels.size}."
        )
    distinct, folds = np.unique(labels, return_inverse=True)
    if len(distinct) < 2:
        raise ArgumentError("xval must name at least two folds.")
    return folds + 1
