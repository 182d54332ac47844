"""Starting embedded R, once, without letting a broken installation end this process."""

from __future__ import annotations

import functools
import importlib.util
import os
import signal
import subprocess
import sys
import threading
import warnings
from pathlib import Path
from typing import Any, NamedTuple

from pyrclass.core.errors import EngineError

INSTALL_ADVICE = (
    "The simplest way to get R and rpy2 together is: conda install -c conda-forge rpy2 r-mass "
    'r-rpart r-tree r-randomforest. Or pass engine="native".'
)
_PROBE = "import rpy2.rinterface as r; r.initr()"
_PROBE_SECONDS = 60

_starting = threading.Lock()


class EmbeddedR(NamedTuple):
    """`functions` is the environment of bridge.R, and `process` the id of the one that owns R."""

    rinterface: Any
    functions: Any
    process: int


def script_path(name: str) -> Path:
    """A wheel has the scripts inside the package, and a checkout has them beside it."""
    package = Path(__file__).parent.parent
    inside = package / "r_scripts"
    return (inside if inside.is_dir() else package.parent / "r_scripts") / f"{name}.R"


def embedded_r() -> EmbeddedR:
    """Running R, or an `EngineError` that says why there is none."""
    with _starting:
        outcome = _start()
    if isinstance(outcome, str):
        raise EngineError(f"R is not available: {outcome} {INSTALL_ADVICE}")
    if outcome.process != os.getpid():
        raise EngineError(
            "R was started before this process was forked, and cannot be used in both. Start "
            'workers with joblib or with multiprocessing\'s "spawn", or pass engine="native".'
        )
    return outcome


@functools.cache
def _start() -> EmbeddedR | str:
    if importlib.util.find_spec("rpy2") is None:
        return "rpy2 is not installed (it comes with the extra [r])."
    # In a conda environment that was not activated, R is not on the PATH.
    if (beside := Path(sys.prefix, "lib", "R")).is_dir():
        os.environ.setdefault("R_HOME", str(beside))
    if not _already_running() and (problem := _trial_start()):
        return problem
    try:
        return _initialise()
    except Exception as failure:
        # A missing R shows as RuntimeError, ValueError or OSError, never as ImportError.
        return f"rpy2 could not start R ({failure})."


def _already_running() -> bool:
    embedded = sys.modules.get("rpy2.rinterface_lib.embedded")
    return embedded is not None and bool(embedded.isinitialized())


def _trial_start() -> str:
    """What goes wrong in a child process, if anything. A half-installed R calls exit()."""
    try:
        trial = subprocess.run(
            [sys.executable, "-P", "-c", _PROBE],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=_PROBE_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as failure:
        return f"a trial start of R failed ({failure})."
    last_line = (trial.stderr.strip() or f"exit status {trial.returncode}").splitlines()[-1]
    return f"rpy2 could not start R ({last_line})." if trial.returncode else ""


def _initialise() -> EmbeddedR:
    from rpy2 import rinterface

    handler = signal.getsignal(signal.SIGINT)
    with warnings.catch_warnings():
        # rpy2 warns that it cannot set a signal handler outside the main thread.
        warnings.simplefilter("ignore")
        rinterface.initr()
    if handler is not None and threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGINT, handler)
    base = rinterface.baseenv
    with rinterface.openrlib.rlock:
        functions = base["new.env"](parent=base)
        base["sys.source"](str(script_path("bridge")), functions)
    return EmbeddedR(rinterface, functions, os.getpid())
