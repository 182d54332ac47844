"""Seeded damage to formulas, saved models and RDS files, under caps on memory and time.

    python -m tests.io.fuzz formula|archive|rds ROUNDS [SEED [FILE...]]

It prints each input that gave anything but a result or a `PyrclassError`. Kernels run as plain
Python, where reading out of bounds is an error.
"""

import gzip
import io
import json
import os
import random
import resource
import signal
import sys
import tempfile
import traceback
import warnings
import zipfile
from pathlib import Path

import matplotlib
import numpy as np
import pandas as pd
import psutil

import pyrclass as rc
from pyrclass.core.model_matrix import model_matrix
from pyrclass.core.training_frame import model_frame
from tests.io.write_saved import SAVED, carseats
from tests.support.plain_r import REFERENCE

SECONDS, SPARE_MEMORY = 10, 2**30
NUMBERS = [0, 1, 2, 3, -1, -2, 7, 33, 255, 10**6, 2**31 - 1, -(2**31)]
FLOATS = [*NUMBERS, 0.5, 1e308, np.inf, -np.inf, np.nan]
VALUES = [None, True, False, "", "x", [], [0], {}, 10**30, 0.5, 1e308, {"float": "nan"}, *NUMBERS]
ATOMS = ["Price", "US", "High", "ShelveLoc", ".", "0", "1", "2", "-1", "1e308", "'Yes'", "NA", "T"]
OPERATORS = ["+", "-", "*", "/", ":", "^", "%in%", "==", "<", "&", "|", "%%", ",", "~"]
CALLS = "I log poly scale factor ordered relevel ifelse c cbind round offset pmin as.integer is.na"


class TimedOut(BaseException):
    """No `except Exception` may take it for a damaged file."""


def expression(rng, depth):
    if depth == 0 or rng.random() < 0.2:
        return rng.choice(ATOMS)
    if rng.random() < 0.5:
        return f"{expression(rng, depth - 1)} {rng.choice(OPERATORS)} {expression(rng, depth - 1)}"
    arguments = ", ".join(expression(rng, depth - 1) for _ in range(rng.choice([0, 1, 1, 2, 2, 3])))
    return f"{rng.choice([*CALLS.split(), '', '-', '!'])}({arguments})"


def damaged_formula(rng):
    text = f"High ~ {expression(rng, 3)}"
    at = rng.randrange(len(text))
    noise = rng.choice('()`"\\~=$[\0é. ') * rng.choice([0, 0, 0, 1, 1, 5000])
    return text[:at] + noise + text[at:]


def damaged_bytes(rng, data):
    at = rng.randrange(len(data))
    if rng.random() < 0.1:
        return data[:at], f"cut at {at}"
    new = rng.choice([rng.randbytes(1), rng.choice(NUMBERS).to_bytes(4, "big", signed=True)])
    return data[:at] + new + data[at + len(new) :], f"{new} at {at}"


def places(node, path=""):
    """Every container in a JSON document, with each key in it and the way there."""
    keys = node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ()
    for key in keys:
        yield node, key, f"{path}/{key}"
        yield from places(node[key], f"{path}/{key}")


def damaged_array(rng, data):
    array, way = np.load(io.BytesIO(data)), rng.randrange(8)
    if way < 5 and array.size:
        at = rng.randrange(array.size) if way else slice(None)
        array.flat[at] = np.array(rng.choice(FLOATS if array.dtype.kind == "f" else NUMBERS))
        change = f"[{at}] = {array.flat[at if way else 0]}"
    else:
        retyped = array.astype(rng.choice(["i4", "i8", "f4", "f8", "?"]))
        array = rng.choice([retyped, array[:-1], array[..., :-1], array[:0], array[None], array.T])
        change = f"as {array.dtype}{array.shape}"
    np.save(result := io.BytesIO(), np.ascontiguousarray(array))
    return result.getvalue(), change


def damaged_archive(rng, data):
    """Mostly a sound zip with one wrong value, since checksums catch other damage."""
    if rng.random() < 0.1:
        return damaged_bytes(rng, data)
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(members["model.json"])
    spots = list(places(manifest))
    if rng.random() < 0.6:
        node, key, where = rng.choice([spot for spot in spots if spot[1] == "array"])
        members[node[key]], change = damaged_array(rng, members[node[key]])
    else:
        (node, key, where), (other, other_key, _) = rng.choices(spots, k=2)
        node[key] = json.loads(json.dumps(rng.choice([rng.choice(VALUES), other[other_key]])))
        change = f"= {node[key]!r:.60}"
        if rng.random() < 0.15:
            del node[key]
            change = "deleted"
    with zipfile.ZipFile(result := io.BytesIO(), "w") as archive:
        for name, content in (members | {"model.json": json.dumps(manifest)}).items():
            archive.writestr(name, content)
    return result.getvalue(), f"{where.replace('/fields', '')} {change}"


def rows_for(fit):
    """Rows of the right types, from the design alone."""
    columns = {name: np.linspace(1, 200, 12) for name in fit.design.data_columns}
    for variable in fit.design.variables:
        if not variable.expression and variable.kind != "numeric":
            columns[variable.name] = np.resize(variable.levels or [True, False], 12)
    return pd.DataFrame(columns)


def uses(fit, rows, plot):
    if isinstance(fit, rc.Fit):
        yield from (lambda: fit.augment(rows), fit.predict, fit.__str__, fit._repr_html_)
        yield from [fit.plot] * plot


def attempt(label, action, *arguments):
    signal.alarm(SECONDS)
    try:
        return action(*arguments)
    except rc.PyrclassError:
        return None
    except (Exception, TimedOut) as problem:
        frames = traceback.extract_tb(problem.__traceback__)
        last = [frame for frame in frames if "pyrclass" in frame.filename][-1]
        print(f"{label}: {problem!r:.120} in {last.filename}:{last.lineno}")
    finally:
        signal.alarm(0)


def fuzz_formulas(rng, rounds):
    data = carseats()[0]
    for _ in range(rounds):
        text = damaged_formula(rng)
        attempt(repr(text[:200]), lambda text: model_matrix(model_frame(text, data)), text)


def fuzz_file(rng, rounds, source, scratch):
    from matplotlib import pyplot

    is_rds = source.suffix == ".rds"
    read, damage = (rc.read_rds, damaged_bytes) if is_rds else (rc.load, damaged_archive)
    data = source.read_bytes()
    data = gzip.decompress(data) if is_rds and data.startswith(b"\x1f") else data
    scratch.write_bytes(data)
    sound = attempt(source.name, read, scratch)
    rows = rows_for(sound) if isinstance(sound, rc.Fit) else None
    for number in range(rounds):
        with np.errstate(all="ignore"):
            content, change = damage(rng, data)
        scratch.write_bytes(content)
        label = f"{source.name} {change}"
        for use in uses(attempt(label, read, scratch), rows, plot=number % 20 == 19):
            attempt(label, use)
        pyplot.close("all")


def time_out(*_):
    raise TimedOut


def main(target, rounds, seed="1", *files):
    os.environ["PYRCLASS_JIT"] = "never"
    matplotlib.use("Agg")
    warnings.simplefilter("ignore")
    signal.signal(signal.SIGALRM, time_out)
    cap = psutil.Process().memory_info().vms + SPARE_MEMORY
    resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
    rng = random.Random(int(seed))
    if target == "formula":
        fuzz_formulas(rng, int(rounds))
        return
    stored = SAVED.glob("*.pyrclass") if target == "archive" else REFERENCE.glob("rds/*.rds")
    with tempfile.TemporaryDirectory() as folder:
        for source in sorted(map(Path, files or stored)):
            fuzz_file(rng, int(rounds), source, Path(folder, "damaged"))


if __name__ == "__main__":
    main(*sys.argv[1:])
