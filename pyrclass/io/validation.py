"""The checks that every fit from a file passes before it is used."""

from __future__ import annotations

from typing import Any

import numpy as np

from pyrclass.core.fit import Fit
from pyrclass.core.record import require


def check_fit(fit: Fit[Any]) -> None:
    require(fit.engine in ("native", "r"), "the engine is unknown")
    with np.errstate(all="ignore"):
        fit.design.check(fit.design)
        fit.record.check(fit.design)
        if fit.training is not None:
            fit.training.check(fit.design)
