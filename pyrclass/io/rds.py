"""`read_rds`: a model or data frame that R saved, without R."""

from __future__ import annotations

from typing import Any

import numpy as np

from pyrclass.core.arguments import public
from pyrclass.core.errors import DataError, listing
from pyrclass.core.fit import Fit
from pyrclass.core.r_terms import refuse_other_contrasts
from pyrclass.core.r_value import RValue
from pyrclass.io.files import PathLike, reading
from pyrclass.io.rds_frame import frame_from_r
from pyrclass.io.rds_parser import parse_rds
from pyrclass.io.validation import check_fit
from pyrclass.models import MODELS

_BY_R_CLASS = {model.r_class: model for model in MODELS.values() if model.r_class}
_BASE_CLASSES = {"double": "numeric", "language": "call", "other": "function or environment"}


@public
def read_rds(path: PathLike) -> Any:
    """The fit or DataFrame in a file from R's `saveRDS`. Mirrors `readRDS(path)`, without R.

    It reads data frames, and fits of lda, qda, glm, multinom, naiveBayes, rpart, tree,
    randomForest, nnet and svm that were made with a formula. No code in the file is run.
    """
    with reading(path) as file, np.errstate(all="ignore"):
        value = parse_rds(file)
        return frame_from_r(value) if "data.frame" in value.classes else _fit_from_r(value)


def _fit_from_r(value: RValue) -> Fit[Any]:
    # Only the first class counts: a subclass, such as mgcv's gam of glm, predicts in its own way.
    r_class = next(iter(value.classes), _BASE_CLASSES.get(value.kind, value.kind))
    # A tree that is only a root is a "singlenode".
    model = _BY_R_CLASS.get("tree" if r_class == "singlenode" else r_class.removesuffix(".formula"))
    if model is None:
        known = listing(["data.frame", *_BY_R_CLASS], 20)
        raise DataError(f"It holds an R object of class {r_class!r}. Supported are {known}.")
    try:
        fit = model.fit_class.from_r(value)
    except DataError:
        if value.get("terms").is_null and model.r_class != "naiveBayes":
            raise DataError(
                f"This {model.r_class} fit was made without a formula, so it does not describe "
                f"its columns. In R, refit it as {model.r_class}(y ~ ., data)."
            ) from None
        raise
    refuse_other_contrasts(value, fit.design)
    check_fit(fit)
    return fit
