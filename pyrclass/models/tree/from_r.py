"""R's tree object as a record."""

from __future__ import annotations

import numpy as np

from pyrclass.core.design import Design
from pyrclass.core.errors import DataError
from pyrclass.core.r_terms import design_from_terms
from pyrclass.core.r_value import RValue
from pyrclass.models.tree.labels import mask_of, stored_cuts
from pyrclass.models.tree.record import Controls, Nodes, TreeRecord, unless_unit


def nodes_from_r(frame: RValue) -> Nodes:
    names = frame.attribute("row.names")
    count, labels = len(frame["var"]), frame["splits"].data
    # R stores the row names 1, 2, ..., n as the pair NA, -n.
    counted = names.kind == "integer" and names.data[0] < 0
    numbers = np.arange(1, count + 1) if counted else np.array(names.data).astype(np.int64)
    cuts = [float(label[1:]) if label.startswith("<") else np.nan for label in labels[:count]]
    masks = [mask_of(label) if label.startswith(":") else 0 for label in labels]
    has_classes = not frame.get("yprob").is_null
    return Nodes(
        numbers,
        frame["var"].ints() - 2,
        frame["n"].floats(),
        frame["dev"].floats(),
        frame["yval"].floats() - has_classes,
        frame["yprob"].floats() if has_classes else np.empty((count, 0)),
        stored_cuts(np.array(cuts)),
        np.array(masks, np.int64).reshape(2, count).T,
    )


def where_from_r(where: RValue) -> np.ndarray:
    return where.ints() - 1


def saved_tree(fit: RValue) -> tuple[TreeRecord, Design]:
    """R's object does not hold its growth settings, so the record has the defaults."""
    xlevels = fit.attribute("xlevels")
    design = design_from_terms(fit["terms"], xlevels, fit.attribute("ylevels").strings())
    if design.offsets:
        raise DataError("A tree with an offset() cannot be read.")
    for variable in design.variables:
        if variable.is_factor and xlevels.get(variable.name).is_null:
            raise DataError(f"R grew this tree with {variable.name!r} as text, which tree ignores.")
    where, y = where_from_r(fit["where"]), None if fit.get("y").is_null else fit["y"].floats()
    weights = None if y is None or fit.get("weights").is_null else fit["weights"].floats()
    record = TreeRecord(nodes_from_r(fit["frame"]), Controls(), where, y, unless_unit(weights))
    return record, design
