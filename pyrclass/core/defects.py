"""The cases in which R's answer is wrong, and the choice between it and the right one.

docs/matching-r.md lists the same cases, each with an R call that shows it.
"""

from __future__ import annotations

import os

from pyrclass.core.arguments import one_of
from pyrclass.core.errors import DataError, RDefectWarning, warn

DEFECTS = {
    "cv_tree_settings": "cv.tree grows its fold trees with the default settings, not the fit's",
    "cv_tree_weights": "cv.tree counts every held-out row once, whatever its weight",
    "tree_gini": "tree mis-scores the first Gini split of every numeric predictor",
    "tree_weights": "tree adds up the weights of the wrong rows when they are unequal",
    "tree_levels": "tree cannot route rows with a factor's levels 27 to 32",
    "tree_cuts": "tree stores cuts with six digits, which sends training rows to other leaves",
    "rpart_xerror_loss": "rpart transposes the loss matrix when it cross-validates",
    "rpart_xerror_stale": "rpart charges a held-out row that stops early an earlier row's error",
    "rpart_minbucket": "rpart never splits a regression tree when minbucket is 0",
    "rpart_xpred_cost": "xpred.rpart grows its fold trees without the fit's costs",
    "rpart_residuals": "rpart divides a rate's Pearson and deviance residuals by 0",
    "naive_bayes_underflow": "naiveBayes lets a density that underflows to 0 count as 0.001",
    "naive_bayes_terms": "naiveBayes ignores transformed terms when it predicts",
    "naive_bayes_text": "naiveBayes smooths a text column as if it had no levels",
    "discriminant_cv": "CV = TRUE underflows on a far outlier, and gives it NaN and a random class",
    "glm_start": "glm starts rows with large weights so near 0 or 1 that its steps overshoot",
    "gbm_cv_weights": "gbm gives the rows of its cross-validation fits one another's weights",
    "gbm_monotone": "gbm reverses var.monotone for the adaboost loss",
    "multinom_errors": "multinom's standard errors are far too small if columns differ in scale",
    "forest_corr_bias": "randomForest applies corr.bias on the wrong scale when it predicts",
    "forest_test_proximity": "randomForest mis-scales the test-set proximities of a regression",
}

_KEEP = 'Pass r_defects="keep" for R\'s own numbers.'


def keeps_defects(r_defects: str | None) -> bool:
    """Whether a call should give R's own digits. `None` follows PYRCLASS_R_DEFECTS."""
    if r_defects is None:
        setting = os.environ.get("PYRCLASS_R_DEFECTS") or "fix"
        return one_of("PYRCLASS_R_DEFECTS", setting, ("fix", "keep")) == "keep"
    return one_of("r_defects", r_defects, ("fix", "keep")) == "keep"


def warn_corrected(*defects: str) -> None:
    """Give one warning for all the defects that a call corrected, or none if there are none."""
    if defects:
        reasons = "; ".join(DEFECTS[defect] for defect in defects)
        warn(f"R prints something else here: {reasons}. This is corrected. {_KEEP}", RDefectWarning)


def refusal(defect: str, remedy: str) -> DataError:
    """The error for a defect that cannot be corrected."""
    return DataError(f"R's answer would be wrong: {DEFECTS[defect]}. {remedy} {_KEEP}")
