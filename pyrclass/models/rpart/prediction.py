"""The node in which each new row ends, and what a node predicts."""

from __future__ import annotations

import weakref

import numpy as np

from pyrclass.core.jit import uncompiled_if_small
from pyrclass.core.threads import blocks, thread_map
from pyrclass.models.rpart.layout import SPLIT, STEP, STOPPED
from pyrclass.models.rpart.record import RpartRecord
from pyrclass.models.rpart.routing import descend
from pyrclass.trees.numbering import right_children

_BLOCK = 16_384
_TOGETHER = 256
_tables: weakref.WeakKeyDictionary[RpartRecord, tuple[np.ndarray, ...]] = (
    weakref.WeakKeyDictionary()
)


def reached(record: RpartRecord, columns: np.ndarray) -> np.ndarray:
    """The position of each row's node. `columns` are those of a `ModelFrame`."""
    out = np.empty(columns.shape[1], np.int32)
    steps = len(out) * (4 + len(record.nodes.number).bit_length())
    with uncompiled_if_small("rpart predict", 4 * steps):
        parts = blocks(len(out), _BLOCK)
        thread_map(lambda part: route(record, columns, part.start, out[part]), parts, steps)
    return out


def route(record: RpartRecord, columns: np.ndarray, start: int, out: np.ndarray) -> None:
    """Fill the int32 array `out` for the rows from `start` on, on the calling thread."""
    if record not in _tables:
        _tables[record] = _routing_tables(record)
    if record.nodes.inner[0]:
        moving = np.empty(_TOGETHER, np.uint32)
        descend(columns, start, *_tables[record], moving, out.view(np.uint32))
        out &= STOPPED - 1
    else:
        out[:] = 0


def _routing_tables(record: RpartRecord) -> tuple[np.ndarray, ...]:
    nodes, own, used = record.nodes, record.splits, record.control.usesurrogate
    # The spare last split stands in for the primary that a leaf lacks.
    splits = np.zeros(len(own.variable) + 1, SPLIT)
    splits["variable"][:-1], splits["ncat"][:-1] = own.variable, own.ncat
    splits["cut"][:-1] = own.index
    splits["offset"][:-1] = np.where(own.ncat > 1, own.index - 1, 0) * own.csplit.shape[1]
    steps, primaries = np.empty(len(nodes.number), STEP), splits[nodes.starts[:-1]]
    for name in ("variable", "ncat", "cut", "offset"):
        steps[name] = primaries[name]
    at, right = np.arange(len(steps)), right_children(nodes.number)
    left, arrival = np.roll(at, -1), at + STOPPED * ~nodes.inner
    steps["next"] = np.column_stack([arrival[left], at + STOPPED, arrival[right]])
    steps["end"] = nodes.starts[1:]
    steps["first_surrogate"] = nodes.starts[1:] - nodes.nsurrogate * (used > 0)
    steps["fallback"] = np.sign(nodes.n[right] - nodes.n[left]) * (used == 2)
    return steps, splits, own.csplit.ravel() - np.int8(2)


def node_probabilities(record: RpartRecord, n_levels: int) -> np.ndarray:
    """For each node, those of all levels. R leaves out empty levels at the end."""
    known = record.probabilities
    shares = np.zeros((len(known), n_levels))
    shares[:, : known.shape[1]] = known
    return shares
