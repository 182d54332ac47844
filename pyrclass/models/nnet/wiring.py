"""The network that the arguments of `nnet` and the response call for."""

from __future__ import annotations

import numpy as np

from pyrclass.core.arguments import flag, whole
from pyrclass.core.errors import ArgumentError, DataError, warn
from pyrclass.core.frame import ModelFrame
from pyrclass.core.model_matrix import column_terms
from pyrclass.network.record import Wiring


def read_wiring(
    frame: ModelFrame, classes: np.ndarray, size: int, skip: bool, **switches: bool
) -> Wiring:
    """`switches` are linout, entropy and softmax."""
    size, skip = whole("size", size), flag("skip", skip)
    if not size and not skip:
        raise ArgumentError("With size=0 there are no weights to fit, unless skip=True.")
    chosen = {name for name, value in switches.items() if flag(name, value)}
    kind = _kind_for_classes(frame, chosen) if len(classes) else _kind_for_numbers(frame, chosen)
    outputs = len(classes) if kind == "softmax" else 1
    return Wiring(len(column_terms(frame.design)), size, outputs, skip, kind)


def _kind_for_classes(frame: ModelFrame, chosen: set[str]) -> str:
    # R counts the levels here, so three of which one is empty still get softmax outputs.
    count = len(frame.design.levels)
    kind, implied = ("entropy", {"entropy"}) if count == 2 else ("softmax", {"softmax", "linout"})
    if chosen - implied:
        raise ArgumentError(
            f"A response with {count} classes is always fitted with {kind}=True. "
            f"Leave out {min(chosen - implied)}=True."
        )
    return kind


def _kind_for_numbers(frame: ModelFrame, chosen: set[str]) -> str:
    assert frame.design.response is not None and frame.y is not None
    name = frame.design.response.name
    if "softmax" in chosen:
        raise ArgumentError(f"softmax=True needs classes. Write factor({name}) in the formula.")
    if "linout" in chosen:
        if "entropy" in chosen:
            raise ArgumentError("entropy=True needs a logistic output. Leave out linout=True.")
        return "linear"
    if frame.y.min() < 0 or frame.y.max() > 1:
        message = (
            f"{name!r} has values outside 0 to 1, which a logistic output cannot reach. Use "
            f"linout=True for a regression, or factor({name}) for classes."
        )
        if "entropy" in chosen:
            raise DataError(message)
        warn(message)
    return "entropy" if "entropy" in chosen else "logistic"
