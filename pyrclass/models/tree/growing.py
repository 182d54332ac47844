"""Setting up the native growing of a tree, or of several on parts of the same rows."""

from __future__ import annotations

import numpy as np

from pyrclass.core.errors import DataError
from pyrclass.core.frame import ModelFrame
from pyrclass.core.jit import buffer
from pyrclass.models.tree.growing_kernels import grow, select_entries
from pyrclass.models.tree.labels import stored_cuts
from pyrclass.models.tree.problem import predictor_kinds
from pyrclass.models.tree.record import Controls, Nodes
from pyrclass.models.tree.scores import fill_xlogx
from pyrclass.models.tree.workspace import (
    EMPTY_SIDE,
    MOST_LEVELS,
    NUMERIC,
    TOO_DEEP,
    Data,
    Limits,
    Offers,
    Output,
    Work,
)
from pyrclass.trees.ordering import sorted_entries

_ANY_NODE = 1 << 32
_STACK_ROWS = 34


class Grower:
    """The frame in the form that the kernels read, with each numeric predictor sorted once."""

    def __init__(self, frame: ModelFrame, controls: Controls, root_only: bool = False) -> None:
        self.frame, self.data = frame, _encode(frame)
        numeric = self.data.kinds == NUMERIC
        self.entries = sorted_entries(frame.columns if numeric.all() else frame.columns[numeric])
        self.limits = Limits(
            controls.mincut,
            controls.minsize,
            controls.mindev,
            controls.split == "gini",
            1 if root_only else _ANY_NODE,
        )

    def grow_all(self, stop: np.ndarray) -> tuple[Nodes, np.ndarray]:
        """The tree on all rows, and their nodes. It uses up the sorted lists."""
        return self._grow(np.arange(len(self.frame)), self.entries, stop)

    def grow_part(self, wanted: np.ndarray, stop: np.ndarray) -> tuple[Nodes, np.ndarray]:
        """The tree on the rows of the mask `wanted`, and their nodes."""
        sample = np.flatnonzero(wanted)
        entries = np.empty((len(self.entries), len(sample) + 1), np.int64)
        select_entries(self.entries, wanted.view(np.uint8), entries)
        nodes, where = self._grow(sample, entries, stop)
        return nodes, where[sample]

    def _grow(
        self, sample: np.ndarray, entries: np.ndarray, stop: np.ndarray
    ) -> tuple[Nodes, np.ndarray]:
        data, p = self.data, len(self.data.kinds)
        work = _work(data, sample, entries, stop)
        offers = Offers(
            np.empty(p), np.empty(p, np.int64), np.empty(p, np.int64), np.zeros(p, bool)
        )
        out = _output(data, 2 * len(sample))
        count, ending = grow(
            data, self.limits, work, offers, out, np.empty((_STACK_ROWS, 4), np.int64)
        )
        if ending in (TOO_DEEP, EMPTY_SIDE):
            raise _failure(ending, self.frame.design.names[out.var[count - 1]], data.w)
        numbers, var, n, dev, yval, yprob, cuts, masks = (part[:count].copy() for part in out[:-1])
        return Nodes(numbers, var, n, dev, yval, yprob, stored_cuts(cuts), masks), out.where


def _failure(ending: int, name: str, weights: np.ndarray) -> DataError:
    if ending == TOO_DEEP:
        return DataError(
            "The tree would be more than 30 levels deep, which is the most that R's node numbers "
            "allow. Raise mindev, mincut or minsize."
        )
    if not weights.all():
        return DataError(
            f"R's split on {name!r} leaves one side with no weight. Drop the rows that have the "
            "weight 0, or no response."
        )
    return DataError(
        f"The best cut of {name!r} lies between two values that have no number halfway between "
        "them. Round or rescale that column."
    )


def _encode(frame: ModelFrame) -> Data:
    assert frame.y is not None
    n, n_classes = len(frame), len(frame.design.levels)
    kinds = predictor_kinds(frame.design)
    numeric = kinds == NUMERIC
    w = np.ones(n) if frame.weights is None else buffer(frame.weights)
    equal = frame.weights is None or bool(w.min() == w.max())
    unit = equal and bool(w[0] == 1)
    xlogx = np.empty(n + 1 if unit and n_classes else 0)
    if len(xlogx):
        fill_xlogx(xlogx)
    levels = np.empty((len(kinds) - np.count_nonzero(numeric), n), np.uint8)
    for slot, predictor in enumerate(np.flatnonzero(~numeric)):
        levels[slot] = np.fmax(frame.columns[predictor], 0)
    return Data(
        frame.columns,
        kinds,
        np.where(numeric, numeric.cumsum(), (~numeric).cumsum()) - 1,
        levels,
        np.array([len(variable.levels) for variable in frame.design.variables], np.int64),
        frame.y,
        (frame.y - 1).astype(np.uint8) if n_classes else np.zeros(n, np.uint8),
        w,
        xlogx,
        n_classes,
        unit,
        equal,
    )


def _work(data: Data, sample: np.ndarray, entries: np.ndarray, stop: np.ndarray) -> Work:
    n, width = len(data.y), max(data.n_classes, 1)
    return Work(
        sample=sample,
        rows=sample.copy(),
        entries=entries,
        spare=np.empty(n + 1, np.int64),
        entry_of_row=np.empty(n, np.int64),
        goes_left=np.empty(n, np.uint8),
        goes_right=np.empty(n, np.uint8),
        class_weights=np.empty(width),
        log_shares=np.empty(width),
        left=np.empty(width),
        right=np.empty(width),
        left_counts=np.empty(width, np.uint32),
        right_counts=np.empty(width, np.uint32),
        by_level=np.empty((MOST_LEVELS + 1, width + 1)),
        present=np.empty(MOST_LEVELS, np.int64),
        keys=np.empty(MOST_LEVELS),
        stop=stop,
    )


def _output(data: Data, room: int) -> Output:
    """Room for the largest possible tree costs nothing, since unused pages are never touched."""
    return Output(
        numbers=np.empty(room, np.int64),
        var=np.empty(room, np.int64),
        n=np.empty(room),
        dev=np.empty(room),
        yval=np.empty(room),
        yprob=np.empty((room, data.n_classes)),
        cuts=np.empty(room),
        masks=np.empty((room, 2), np.int64),
        where=np.zeros(len(data.y), np.int64),
    )
