"""A whole new process that fits a model to a lecture's data and predicts."""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial

from benchmarks.case import Case
from pyrclass.models import MODELS
from tests.support.plain_r import rscript

DATA = 'd = rc.datasets.load("carseats"); d["y"] = (d.pop("Sales") > 8).astype("category")'
IRIS = 'd = rc.datasets.load("iris").rename(columns={"Species": "y"})'


def _python(code: str, cached: bool = True, jit: str = "") -> None:
    with tempfile.TemporaryDirectory() as empty:
        settings = {"PYRCLASS_JIT": jit} | ({} if cached else {"PYRCLASS_CACHE_DIR": empty})
        command = [sys.executable, "-c", code]
        subprocess.run(command, env=os.environ | settings, check=True, capture_output=True)


def _script(data: str, model: str, engine: str = "native") -> str:
    options = "size=3, " if model == "nnet" else ""
    fit = f'rc.{model}("y ~ .", d, {options}engine="{engine}")'
    return f"import pyrclass as rc; {data}; {fit}.predict(d)"


def cases(quick: bool) -> Iterator[Case]:
    pandas = {"import pandas": partial(_python, "import pandas")}
    in_r = [rscript(), "-e", "x <- predict(rpart::rpart(Species ~ ., iris), iris)"]
    peers = pandas | {"Rscript": partial(subprocess.run, in_r, check=True)}
    yield Case("rpart", "iris, cached", partial(_python, _script(IRIS, "rpart")), peers)
    yield Case("rpart through R", "iris", partial(_python, _script(IRIS, "rpart", "r")), peers)
    for name, model in MODELS.items():
        if "native" in model.engines and not quick:
            first_use = partial(_python, _script(DATA, name), cached=False)
            compiling = {"made to compile": partial(first_use, jit="always")}
            yield Case(name, "Carseats, nothing cached", first_use, pandas | compiling)
