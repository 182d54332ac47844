"""What `describe_gbm` makes of R's fit, as a record."""

from __future__ import annotations

import numpy as np

from pyrclass.core.r_value import RValue
from pyrclass.models.gbm.problem import Problem
from pyrclass.models.gbm.record import BoostedTrees, GbmRecord


def record_from_r(fit: RValue, problem: Problem) -> GbmRecord:
    curves = (fit[name].floats() for name in ("fit", "train.error", "valid.error", "oobag.improve"))
    cv = (fit[name].floats() for name in ("cv.error", "cv.fitted") if problem.cv_folds)
    trees = _trees(fit, problem.frame.design.level_counts)
    distribution = problem.settings.distribution
    return GbmRecord(distribution, trees, problem.n_train, problem.ranges, *curves, *cv)


def _trees(fit: RValue, widths: np.ndarray) -> BoostedTrees:
    variable, cut, _, right, missing, *numbers = fit["nodes"].data
    level_counts = np.append(widths, 0)[variable.ints()]
    in_use = np.arange(widths.max()) < level_counts[level_counts > 0, None]
    sides = np.zeros(in_use.shape, np.int8)
    sides[in_use] = fit.get("sides").data
    return BoostedTrees(
        fit["initF"].scalar(),
        np.append(0, np.cumsum(fit["sizes"].ints())),
        variable.ints(),
        np.where(variable.ints() < 0, 0.0, cut.floats()),
        right.ints(),
        missing.ints(),
        numbers[0].floats(),
        numbers[1].floats(),
        numbers[2].floats(),
        sides,
    )
