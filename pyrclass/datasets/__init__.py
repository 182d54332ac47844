"""The data sets of the lectures and vignettes, with R's types, level order and row names."""

from __future__ import annotations

import json
from pathlib import Path

import pandas as pd

from pyrclass.core.arguments import one_of, public

_FOLDER = Path(__file__).parent / "data"
_DTYPES = {"integer": "int64", "double": "float64"}

# Each set's source, the licence of that source, and the credit for the data.
_SOURCES = {
    "painters": ("MASS::painters", "GPL-2 or GPL-3", "de Piles; Weekes (1986)"),
    "olive": ("dslabs::olive", "Artistic-2.0", "Forina, Armanino, Lanteri and Tiscornia (1983)"),
    "tips": ("reshape2::tips", "MIT", "Bryant and Smith (1995)"),
    "iris": ("datasets::iris", "GPL-2 or GPL-3", "Anderson (1935); Fisher (1936)"),
    "kyphosis": ("rpart::kyphosis", "GPL-2 or GPL-3", "Chambers and Hastie (1992)"),
    "carseats": ("ISLR2::Carseats", "GPL-2", "James, Witten, Hastie and Tibshirani (2021)"),
    "boston": ("ISLR2::Boston", "GPL-2", "Harrison and Rubinfeld (1978)"),
    "titanic": ("rpart.plot::ptitanic", "GPL-3", "Frank Harrell and Robert Dawson"),
    "spam": ("kernlab::spam", "GPL-2", "Hopkins, Reeber, Forman and Suermondt, Hewlett-Packard"),
    "play_tennis": ("textbook table", "", "Quinlan (1986)"),
    "vertebrates": ("textbook table", "", "Tan, Steinbach, Karpatne and Kumar (2019)"),
}


def catalogue() -> pd.DataFrame:
    """The bundled sets, with the source, licence and credit of each."""
    return pd.DataFrame.from_dict(_SOURCES, "index", columns=["source", "licence", "credit"])


@public
def load(name: str) -> pd.DataFrame:
    """A new copy of a bundled set. The index holds R's row names, so numbers start at 1."""
    name = one_of("name", str(name).lower(), list(_SOURCES))
    types = json.loads((_FOLDER / "schema.json").read_text("utf-8")).get(name, {})
    # Numbers are read as text first, since pandas 2's own parser can be off in the last bit.
    frame = pd.read_csv(_FOLDER / f"{name}.csv", index_col=0, dtype=dict.fromkeys(types, object))
    dtypes = {
        column: pd.CategoricalDtype(kind) if isinstance(kind, list) else _DTYPES[kind]
        for column, kind in types.items()
    }
    return frame.astype(dtypes or "category")
