"""Expected values from plain Rscript, which none of the package's code touches."""

import functools
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

REFERENCE = Path(__file__).parent.parent / "reference"
_SPECIAL = {"NA": np.nan, "NaN": np.nan, "Inf": np.inf, "-Inf": -np.inf}


def rscript():
    return shutil.which("Rscript", path=str(Path(sys.prefix, "bin"))) or shutil.which("Rscript")


@functools.cache
def reference(name):
    """The stored output of tests/reference/<name>.R. `make references` writes it anew."""
    return _numbers(json.loads((REFERENCE / f"{name}.json").read_text("utf-8")))


def run_r(code, **frames):
    """The list that `code` ends with. Each frame is there under its keyword."""
    with tempfile.TemporaryDirectory() as folder:
        reads = [write_frame(frame, Path(folder), name) for name, frame in frames.items()]
        script, output = Path(folder, "script.R"), Path(folder, "output.json")
        script.write_text("\n".join([*reads, code]), "utf-8")
        command = [rscript(), REFERENCE / "prelude.R", script, output]
        done = subprocess.run(command, capture_output=True, text=True, cwd=folder)
        assert done.returncode == 0, done.stderr
        return _numbers(json.loads(output.read_text("utf-8")))


def write_frame(frame, folder, name):
    """Write `frame` as raw doubles, and return the R code that reads it back as `name`."""
    lines = [
        f"{name} <- local({{",
        f"source <- file({json.dumps(str(folder / name))}, 'rb')",
        "on.exit(close(source))",
        f"take <- function() {{x <- readBin(source, 'double', {len(frame)})",
        "replace(x, is.nan(x), NA)}",
        "columns <- list()",
    ]
    with open(folder / name, "wb") as file:
        for label, column in frame.items():
            read = "as.logical(take())" if column.dtype.kind == "b" else "take()"
            if isinstance(column.dtype, pd.CategoricalDtype):
                levels = json.dumps([str(level) for level in column.cat.categories])[1:-1]
                kind = "c('ordered', 'factor')" if column.cat.ordered else "'factor'"
                read = f"structure(as.integer(take()), levels = c({levels}), class = {kind})"
                column = (column.cat.codes.astype(float) + 1).replace(0, np.nan)
            column.to_numpy(np.float64, na_value=np.nan).tofile(file)
            lines.append(f"columns[[{json.dumps(label)}]] <- {read}")
    return "\n".join([*lines, "list2DF(columns)", "})"])


def _numbers(value):
    if isinstance(value, dict):
        return {key: _numbers(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_numbers(item) for item in value]
    return _SPECIAL.get(value, value)
