"""A report on R, its packages, and the engine that each model will use."""

from __future__ import annotations

import importlib.metadata
import platform

import pandas as pd

from pyrclass.bridge.calls import call_r
from pyrclass.bridge.script import package_version, requested_engine
from pyrclass.core.errors import EngineError
from pyrclass.core.jit import cache_folder
from pyrclass.core.result import Result
from pyrclass.core.threads import thread_count
from pyrclass.models import MODELS, Model

_PYTHON_PACKAGES = ("pyrclass", "numpy", "pandas", "numba", "rpy2", "scikit-learn")


class Diagnosis(Result):
    """`r_version` is None if R cannot be used, and then `problem` says why and what to do."""

    def __init__(self) -> None:
        self.r_version: str | None = None
        self.problem = ""
        try:
            self.r_version = call_r("", "r_version", None, [], {}).scalar()
        except EngineError as failure:
            self.problem = str(failure)
        self._rows = [self._examine(model) for model in MODELS.values()]

    def _examine(self, model: Model) -> dict[str, str]:
        version, problem = "", ""
        if model.package and self.r_version:
            version, problem = package_version(model.package)
        engine = "r" if version and requested_engine("auto") != "native" else "native"
        return {
            "model": model.name,
            "r_package": model.package,
            "version": version,
            "auto": engine if engine in model.engines else "unavailable",
            "problem": problem,
        }

    def tidy(self) -> pd.DataFrame:
        """Each model's R package, its version, and the engine that "auto" takes."""
        return pd.DataFrame(self._rows)

    def glance(self) -> pd.DataFrame:
        facts = {"R": self.r_version or "not available", "Python": platform.python_version()}
        facts |= {name: _installed(name) for name in _PYTHON_PACKAGES}
        facts |= {"machine": platform.machine(), "threads": str(thread_count())}
        return pd.DataFrame([facts | {"kernel cache": str(cache_folder())}])

    def __str__(self) -> str:
        facts = "\n".join(f"{name}: {value}" for name, value in self.glance().iloc[0].items())
        table = self.tidy().drop(columns="problem").to_string(index=False)
        problems = {row["r_package"]: row["problem"] for row in self._rows if row["problem"]}
        advice = [f'{why}. In R, run install.packages("{name}").' for name, why in problems.items()]
        return "\n\n".join(filter(None, [facts, table, self.problem, "\n".join(advice)]))


def _installed(name: str) -> str:
    try:
        return importlib.metadata.version(name)
    except importlib.metadata.PackageNotFoundError:
        return "not installed"


def doctor() -> Diagnosis:
    """Report whether R and each of its packages can be used, and what to install if not."""
    return Diagnosis()
