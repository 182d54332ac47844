"""Every model through every interface, on tall, wide and factor-heavy data."""

from __future__ import annotations

import functools
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks.case import Case
from benchmarks.data import generated, numbers
from benchmarks.peers import ENTRIES, Entry
from pyrclass import cli, estimators
from pyrclass.models import MODELS

TRAINING_ROWS = 10_000
CLASSIFIERS = {found._model: found for found in estimators.Classifier.__subclasses__()}


def _fit(name: str, frame: pd.DataFrame, engine: str = "") -> Any:
    engine = engine or MODELS[name].engines[0]
    return MODELS[name].function("y ~ .", frame, engine=engine, seed=1, **ENTRIES[name].options)


def _estimator(name: str, frame: pd.DataFrame) -> Any:
    engine = MODELS[name].engines[0]
    made = CLASSIFIERS[name](engine=engine, random_state=1, **ENTRIES[name].options)
    return made.fit(frame.drop(columns="y"), frame["y"])


def _command(name: str, path: Path) -> Any:
    settings = [f"--set={key}={value}" for key, value in ENTRIES[name].options.items()]
    engine = MODELS[name].engines[0]
    return cli.main(["fit", name, "y ~ .", str(path), "--engine", engine, "-q", *settings])


def _peer(entry: Entry, frame: pd.DataFrame) -> Any:
    return entry.peer().fit(*numbers(frame))


def _fitting(name: str, label: str, frame: pd.DataFrame, path: Path) -> Case:
    entry = ENTRIES[name]
    peers: dict[str, Callable[[], Any]] = {"scikit-learn": partial(_peer, entry, frame)}
    peers["estimator"] = partial(_estimator, name, frame)
    peers["command, reading CSV"] = partial(_command, name, path)
    if len(MODELS[name].engines) == 2:
        peers["R engine"] = partial(_fit, name, frame, "r")
    r = {"R": entry.fit} if entry.fit else {}
    return Case(f"{name}, fit", label, partial(_fit, name, frame), peers, r, {"d": frame})


def _predicting(name: str, label: str, frame: pd.DataFrame) -> Case:
    """The fits are made in the untimed first call."""
    entry, train = ENTRIES[name], frame.head(TRAINING_ROWS)
    fit, peer = functools.cache(partial(_fit, name, train)), _peer(entry, train)
    peers = {"scikit-learn": lambda: peer.predict(numbers(frame)[0])}
    if len(MODELS[name].engines) == 2:
        peers["R engine"] = partial(_fit(name, train, "r").predict, frame)
    r = {"R": entry.predict} if entry.predict else {}
    frames, setup = {"d": train, "new": frame}, f"fit <- {entry.fit or 'NULL'}"
    return Case(f"{name}, predict", label, lambda: fit().predict(frame), peers, r, frames, setup)


def _shapes(quick: bool) -> Iterator[tuple[str, pd.DataFrame]]:
    yield "150 x 4", generated(931, 150, 4)
    yield "10,000 x 10", generated(932, 10_000, 10)
    yield "2,000 x 200", generated(933, 2_000, 200)
    yield "10,000 x 12, 10 factors", generated(934, 10_000, 2, factors=10, levels=6)
    if not quick:
        yield "1,000,000 x 10", generated(935, 1_000_000, 10)


def cases(quick: bool) -> Iterator[Case]:
    with tempfile.TemporaryDirectory() as folder:
        for label, whole in _shapes(quick):
            for name, entry in ENTRIES.items():
                frame = whole.head(entry.most_rows)
                shape = label if len(frame) == len(whole) else f"{len(frame):,} x 10"
                path = Path(folder, f"{shape}.csv")
                if not path.exists():
                    frame.to_csv(path, index=False)
                yield _fitting(name, shape, frame, path)
                yield _predicting(name, shape, frame)
