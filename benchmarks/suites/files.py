"""Reading CSV files, saving and loading fits, and what the command adds to a fit."""

from __future__ import annotations

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pandas as pd
import polars

import pyrclass as rc
from benchmarks.case import Case
from benchmarks.data import generated, spam
from tests.support.plain_r import run_r


def _write(frame: pd.DataFrame, path: Path) -> Path:
    polars.from_pandas(frame).write_csv(path)
    return path


def _read_csv(folder: Path, rows: int, numeric: int, factors: int) -> Case:
    path = _write(generated(21, rows, numeric, factors, decimals=4), folder / "table.csv")
    return Case(
        "read_csv",
        f"{rows:,} x {numeric + factors + 1:,}",
        partial(rc.read_csv, path),
        {"pandas": partial(pd.read_csv, path), "polars": partial(polars.read_csv, path)},
        {"R": f"read.csv('{path}', stringsAsFactors = TRUE)"},
    )


def _saved_forest(folder: Path, frame: pd.DataFrame) -> Iterator[Case]:
    ours, theirs = folder / "forest.pyrclass", folder / "forest.rds"
    rc.save(rc.random_forest("y ~ .", frame, engine="native", seed=1), ours)
    fit = "randomForest::randomForest(as.formula('y ~ .', globalenv()), d)"
    run_r(f"set.seed(1); saveRDS({fit}, '{theirs}'); list()", d=frame)
    yield from _reading("a forest of 500 trees", "spam", ours, theirs)


def _saved_tree(folder: Path) -> Iterator[Case]:
    frame, ours, theirs = generated(23, 150, 4), folder / "tree.pyrclass", folder / "tree.rds"
    fit, write = rc.rpart("y ~ .", frame, engine="native"), f"saveRDS(fit, '{theirs}')"
    setup = "fit <- rpart::rpart(as.formula('y ~ .', globalenv()), d)"
    rc.save(fit, ours)
    run_r(f"{setup}; {write}; list()", d=frame)
    save = partial(rc.save, fit, ours)
    yield Case("save, an rpart tree", "150 x 4", save, {}, {"R": write}, {"d": frame}, setup)
    yield from _reading("an rpart tree", "150 x 4", ours, theirs)


def _reading(model: str, data: str, ours: Path, theirs: Path) -> Iterator[Case]:
    for read, path in ((rc.load, ours), (rc.read_rds, theirs)):
        job = f"{read.__name__}, {model}"
        yield Case(job, data, partial(read, path), r={"R": f"readRDS('{theirs}')"})


def _python(*arguments: object) -> None:
    subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)


def _command(folder: Path, rows: int) -> Case:
    """Both start a process and read the file. The command also prints the fit and saves it."""
    path = _write(generated(22, rows, 15, 4, decimals=4), folder / "rows.csv")
    options = ("--engine", "native", "--seed", 1, "--set", "ntree=100", "-o", folder / "fit")
    script = (
        "import sys, pyrclass as rc; data = rc.read_csv(sys.argv[1]); "
        "rc.random_forest('y ~ .', data, ntree=100, engine='native', seed=1)"
    )
    return Case(
        "the command, a forest of 100 trees",
        f"{rows:,} x 20",
        partial(_python, "-m", "pyrclass", "fit", "random_forest", "y ~ .", path, *options),
        {"a script": partial(_python, "-c", script, path)},
    )


def cases(quick: bool) -> Iterator[Case]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        yield _read_csv(folder, 150, 4, 0)
        yield _read_csv(folder, 100_000 if quick else 1_000_000, 15, 4)
        if not quick:
            yield _read_csv(folder, 500, 4_999, 0)
        yield from _saved_tree(folder)
        yield from _saved_forest(folder, spam())
        yield _command(folder, 10_000 if quick else 100_000)
