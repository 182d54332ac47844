"""The response of a tree that only classifies."""

from __future__ import annotations

import numpy as np

from pyrclass.core.errors import DataError
from pyrclass.core.frame import ModelFrame

MOST_CLASSES = 1000


def with_class_response(frame: ModelFrame, model: str) -> ModelFrame:
    """Whole numbers count as classes. Rows without a class are kept."""
    response = frame.design.response
    assert response is not None and frame.y is not None
    known = frame.y[~np.isnan(frame.y)]
    if not len(known):
        raise DataError(f"No rows are left, because of the missing values in {response.name!r}.")
    if response.kind == "numeric" and (known != known.round()).any():
        raise DataError(
            f"{model} predicts classes, but {response.name!r} holds fractions. For a regression "
            "tree, use rpart or tree."
        )
    frame = frame.with_classes()
    if len(frame.design.levels) > MOST_CLASSES:
        raise DataError(
            f"{response.name!r} has {len(frame.design.levels)} classes, and {model} takes at most "
            f"{MOST_CLASSES}."
        )
    return frame
