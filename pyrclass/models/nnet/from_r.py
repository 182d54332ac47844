"""An nnet object that R saved, as a design and a record."""

from __future__ import annotations

import numpy as np

from pyrclass.core.design import Design
from pyrclass.core.errors import DataError
from pyrclass.core.r_terms import design_from_terms
from pyrclass.core.r_value import RValue
from pyrclass.models.nnet.record import NnetRecord
from pyrclass.network.record import Network


def read_saved(fit: RValue) -> tuple[NnetRecord, Design]:
    terms = fit["terms"]
    response_type = terms.attribute("dataClasses").scalar()
    if response_type.startswith("nmatrix") and fit["n"].ints()[2] > 1:
        raise DataError("An nnet fit whose response has several columns cannot be read.")
    # R also gives a numeric response the levels 0 and 1 if it is fitted by entropy.
    levels = fit["lev"].strings() if response_type in ("factor", "ordered") else []
    # `lev` keeps the classes that had no rows, but the outputs do not.
    outputs = fit.get("fitted.values").dimnames(1) if fit["softmax"].scalar() else []
    classes = np.array([levels.index(name) for name in outputs or levels], np.int64)
    design = design_from_terms(terms, fit.get("xlevels"), levels)
    return NnetRecord(Network.from_r(fit, classes)), design
