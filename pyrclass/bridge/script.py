"""A file of r_scripts/, and the choice between it and the native engine."""

from __future__ import annotations

import functools
import os
from typing import Any

from pyrclass.bridge.calls import call_r, design_of
from pyrclass.bridge.handle import Handle
from pyrclass.bridge.startup import embedded_r, script_path
from pyrclass.core.arguments import one_of
from pyrclass.core.errors import EngineError
from pyrclass.core.r_value import RValue
from pyrclass.core.rng import Rng

ENGINES = ("auto", "native", "r")


def requested_engine(engine: str) -> str:
    """`engine`, with PYRCLASS_ENGINE in the place of "auto"."""
    if one_of("engine", engine, ENGINES) != "auto":
        return engine
    return one_of("PYRCLASS_ENGINE", os.environ.get("PYRCLASS_ENGINE") or "auto", ENGINES)


@functools.cache
def package_version(package: str) -> tuple[str, str]:
    """The version of an R package that loads, or an empty text and R's complaint."""
    version, problem = call_r("", "package_version_or_problem", None, [package], {}).data
    return version, problem


class Script:
    """The functions of `r_scripts/<name>.R`, which needs the R package `package`.

    Each call continues the stream `rng` and leaves R's own as it was. `to_r` says what the
    arguments become.
    """

    def __init__(self, name: str, package: str) -> None:
        self.name, self.package = name, package
        self._loaded = False

    def choose(self, engine: str) -> str:
        """The engine that an `engine=` argument comes to: "native" or "r"."""
        engine = requested_engine(engine)
        if engine == "native":
            return engine
        try:
            self._load()
        except EngineError:
            if engine == "r":
                raise
            return "native"
        return "r"

    def _load(self) -> None:
        # This also fails in a forked child, where "auto" then goes native.
        embedded_r()
        if self._loaded:
            return
        version, problem = package_version(self.package)
        if not version:
            raise EngineError(
                f"The R package {self.package} does not load ({problem}). In R, run "
                f'install.packages("{self.package}"), or with conda install '
                f"r-{self.package.lower()} from conda-forge."
            )
        call_r("", "load_script", None, [self.name, str(script_path(self.name)), self.package], {})
        self._loaded = True

    def call(self, function: str, rng: Rng | None, /, *args: Any, **kwargs: Any) -> RValue:
        self._load()
        return call_r(self.name, function, rng, args, kwargs)

    def fit(
        self, function: str, rng: Rng | None, /, *args: Any, **kwargs: Any
    ) -> tuple[Handle, RValue]:
        """Keep the function's value in R, and fetch what `describe_<name>` makes of it."""
        self._load()
        handle = Handle(design_of(args))
        return handle, call_r(
            self.name, function, rng, args, kwargs, handle, f"describe_{self.name}"
        )
