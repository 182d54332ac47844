"""random_forest in both modes. Run this module itself for the held-out errors.

scikit-learn-intelex is among the peers if it is installed.
"""

from __future__ import annotations

import importlib
import importlib.util
from collections.abc import Iterator
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd

import pyrclass as rc
from benchmarks.case import Case
from benchmarks.data import generated, letters, numbers, spam
from pyrclass.core.threads import thread_count
from pyrclass.models.random_forest.problem import default_mtry
from tests.support.plain_r import run_r

SETUP = "library(randomForest); library(ranger); x <- d[names(d) != 'y']"
PEERS = {"scikit-learn": "sklearn"}
if importlib.util.find_spec("sklearnex"):
    PEERS["scikit-learn-intelex"] = "sklearnex"


def _wide() -> pd.DataFrame:
    """As in gene expression, a few dozen of the columns differ between the classes."""
    frame = generated(31, 600, 2000)
    frame.iloc[:, 100:140] += 0.5 * frame["y"].cat.codes.to_numpy()[:, None]
    return frame


def _sets(quick: bool) -> Iterator[tuple[str, pd.DataFrame, int]]:
    """Each with as many trees as R grows in a few seconds."""
    yield "spam", spam(), 200
    yield "LetterRecognition", letters(), 100
    yield "wide", _wide(), 100
    yield "regression", generated(32, 20_000, 20, classes=0), 30
    yield "factors", generated(33, 10_000, 6, factors=8, levels=7, classes=3), 100
    if not quick:
        yield "continuous", generated(34, 100_000, 20), 16


def _is_regression(frame: pd.DataFrame) -> bool:
    return frame["y"].dtype.kind == "f"


def _mtry(frame: pd.DataFrame) -> int:
    return default_mtry(frame.shape[1] - 1, not _is_regression(frame))


def _ours(frame: pd.DataFrame, ntree: int, seed: int = 1, **options: Any) -> Any:
    return rc.random_forest("y ~ .", frame, ntree=ntree, engine="native", seed=seed, **options)


def _peer(package: str, frame: pd.DataFrame, ntree: int, seed: int = 1) -> Any:
    """With our number of candidates and node size, every cut, and no out-of-bag scoring."""
    module, regression = importlib.import_module(f"{package}.ensemble"), _is_regression(frame)
    options = {"max_bins": len(frame), "min_bin_size": 1} if package == "sklearnex" else {}
    forest = module.RandomForestRegressor if regression else module.RandomForestClassifier
    return forest(
        ntree,
        max_features=_mtry(frame),
        min_samples_split=6 if regression else 2,
        n_jobs=thread_count(),
        random_state=seed,
        **options,
    ).fit(*numbers(frame))


def _ranger(frame: pd.DataFrame, ntree: int) -> str:
    options = f"num.trees = {ntree}, mtry = {_mtry(frame)}, num.threads = {thread_count()}"
    return f"ranger(x = x, y = d$y, {options}, verbose = FALSE)"


def _fits(name: str, frame: pd.DataFrame, ntree: int) -> Iterator[Case]:
    label = f"{name}, {len(frame):,} x {frame.shape[1] - 1:,}, {ntree} trees"
    case = partial(Case, data=label, frames={"d": frame}, r_setup=SETUP)
    peers = {peer: partial(_peer, package, frame, ntree) for peer, package in PEERS.items()}
    yield case(
        "exact forest",
        ours=partial(_ours, frame, ntree),
        peers={"scikit-learn": peers["scikit-learn"]},
        r={"R": f"randomForest(x, d$y, ntree = {ntree})"},
    )
    yield case(
        "exact forest with importance",
        ours=partial(_ours, frame, ntree, importance=True),
        r={"R": f"randomForest(x, d$y, ntree = {ntree}, importance = TRUE)"},
    )
    yield case(
        "match_r=False",
        ours=partial(_ours, frame, ntree, match_r=False),
        peers=peers,
        r={"ranger": _ranger(frame, ntree)},
    )


def _predictions(quick: bool) -> Iterator[Case]:
    rows = generated(35, 100_000 if quick else 1_000_000, 20)
    ours = cache(partial(_ours, rows[:10_000], 100))
    peer = cache(partial(_peer, "sklearn", rows[:10_000], 100))
    for new in (rows[-1:], rows):
        yield Case(
            "predict with 100 trees",
            f"{len(new):,} x 20",
            lambda new=new: ours().predict(new),
            {"scikit-learn": partial(peer().predict, new.drop(columns="y"))},
        )


def cases(quick: bool) -> Iterator[Case]:
    for module in PEERS.values():
        importlib.import_module(f"{module}.ensemble")
    yield from _fits("small", generated(30, 150, 4, classes=3), 500)
    for name, frame, ntree in _sets(quick):
        yield from _fits(name, frame, ntree)
    yield from _predictions(quick)


def _held_out_errors(frame: pd.DataFrame, ntree: int, seed: int) -> dict[str, float]:
    held = np.random.default_rng(seed).random(len(frame)) < 0.3
    train, test = frame[~held], frame[held]
    x, y = numbers(test)
    ranger = f"{SETUP}; set.seed({seed}); fit <- {_ranger(frame, ntree)}"
    offset = 0 if _is_regression(frame) else 1
    predicted = {
        "match_r=False": _ours(train, ntree, seed, match_r=False).predict(test),
        "ranger": run_r(
            f"{ranger}; as.numeric(predict(fit, e)$predictions) - {offset}", d=train, e=test
        ),
        "scikit-learn": _peer("sklearn", train, ntree, seed).predict(x),
    }
    if not _is_regression(frame):
        predicted["match_r=False"] = predicted["match_r=False"].cat.codes
    misses = {name: np.asarray(values) - y.to_numpy() for name, values in predicted.items()}
    return {name: np.mean(miss != 0 if offset else miss**2) for name, miss in misses.items()}


def main() -> None:
    print("Error rate or MSE on 30% of the rows: the mean of ten seeds, and its standard error")
    for name, frame, ntree in _sets(quick=False):
        errors = pd.DataFrame([_held_out_errors(frame, ntree, seed) for seed in range(10)])
        cells = (f"{key} {own.mean():.4f} ({own.sem():.4f})" for key, own in errors.items())
        print(f"{name}: {'; '.join(cells)}", flush=True)


if __name__ == "__main__":
    main()
