"""R's svm object as a record."""

from __future__ import annotations

import numpy as np

from pyrclass.core.design import Design
from pyrclass.core.errors import DataError
from pyrclass.core.r_terms import design_from_terms
from pyrclass.core.r_value import RValue
from pyrclass.models.svm.record import (
    KERNELS,
    TYPES,
    Machine,
    Scaling,
    Settings,
    SvmRecord,
    Validation,
)

_ONE_CLASS = 2


def design_from_r(fit: RValue) -> Design:
    if fit["type"].scalar() == _ONE_CLASS:
        raise DataError("An svm of the type one-classification is not supported.")
    levels = fit["levels"].strings() if fit["type"].scalar() < _ONE_CLASS else []
    return design_from_terms(fit["terms"], fit.get("xlevels"), [str(level) for level in levels])


def record_from_r(fit: RValue) -> SvmRecord:
    number = int(fit["type"].scalar())
    settings = Settings(
        TYPES[number - (number > _ONE_CLASS)],
        KERNELS[int(fit["kernel"].scalar())],
        int(fit["degree"].scalar()),
        *(float(fit[name].scalar()) for name in ("gamma", "coef0", "cost", "nu", "epsilon")),
    )
    labels, counts = fit["labels"].ints() - 1, fit["nSV"].ints()
    kept = slice(None if settings.classifies else 0)
    vectors = fit["SV"].floats()
    coefs = fit["coefs"].floats().reshape(len(vectors), max(1, len(labels[kept]) - 1))
    machine = Machine(
        labels[kept], counts[kept], vectors, fit["index"].ints() - 1, coefs, fit["rho"].floats()
    )
    sigmoids = None
    if settings.classifies and fit["compprob"].scalar():
        sigmoids = np.array([fit["probA"].floats(), fit["probB"].floats()])
    return SvmRecord(settings, _scaling(fit, vectors.shape[1]), machine, sigmoids, _validation(fit))


def _scaling(fit: RValue, width: int) -> Scaling:
    scaled = np.resize(fit["scaled"].ints() > 0, width)
    centres, spreads = np.zeros(width), np.ones(width)
    names = ("scaled:center", "scaled:scale")
    if scaled.any():
        centres[scaled], spreads[scaled] = (fit["x.scale"][name].floats() for name in names)
    response = [] if fit.get("y.scale").is_null else [fit["y.scale"][n].scalar() for n in names]
    return Scaling(scaled, centres, spreads, *response)


def _validation(fit: RValue) -> Validation | None:
    if "accuracies" in fit.names:
        return Validation(fit["accuracies"].floats(), fit["tot.accuracy"].scalar(), None)
    if "MSE" in fit.names:
        return Validation(
            fit["MSE"].floats().ravel(), fit["tot.MSE"].scalar(), fit["scorrcoeff"].scalar()
        )
    return None
