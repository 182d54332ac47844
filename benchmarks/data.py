"""Data for the benchmarks. The response is always called `y`."""

from __future__ import annotations

import pandas as pd

import pyrclass as rc
from tests.support.generate import generated
from tests.support.plain_r import run_r

__all__ = ["generated", "letters", "numbers", "spam"]


def spam() -> pd.DataFrame:
    return rc.datasets.load("spam").rename(columns={"type": "y"})


def letters() -> pd.DataFrame:
    """mlbench's LetterRecognition: 20,000 rows, 16 small integers and 26 classes."""
    frame = pd.DataFrame(run_r('packaged("LetterRecognition", "mlbench")'))
    return frame.drop(columns="lettr").astype(float).assign(y=frame["lettr"].astype("category"))


def numbers(frame: pd.DataFrame) -> tuple[pd.DataFrame, pd.Series]:
    """Predictors and response as scikit-learn needs them, with dummies for the factors."""
    x, y = frame.drop(columns="y"), frame["y"]
    if len(x.select_dtypes("category").columns):
        x = pd.get_dummies(x, drop_first=True, dtype=float)
    return x, y.cat.codes if isinstance(y.dtype, pd.CategoricalDtype) else y
