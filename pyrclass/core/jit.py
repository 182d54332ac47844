"""The one way to declare a kernel, which runs compiled or, for small jobs, as plain Python.

Kernels never use fastmath, which reorders sums and so changes ties. They release the GIL, and
division by zero follows IEEE 754.
"""

from __future__ import annotations

import contextlib
import functools
import hashlib
import os
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any, overload

import numpy as np

# About the work that Python does in the time that numba needs to start and load its cache.
SMALL_STEPS = 400_000
# Well under the work that it does in the time that a model takes to compile.
FIRST_STEPS = 2_000_000

_interpreting = ContextVar("interpreting", default=False)
_tasks_seen: set[str] = set()
_setup_lock = threading.RLock()


class Kernel:
    """A function that numba compiles when it is first called.

    numba reads `_numba_type_`, `py_func` and `targetoptions` when one kernel calls another.
    """

    def __init__(self, function: Callable[..., Any], inline: bool, allocates: bool) -> None:
        functools.update_wrapper(self, function)
        self.py_func = function
        self.targetoptions = {
            "nogil": True,
            "error_model": "numpy",
            "forceinline": inline,
            # Counting references to array arguments would cost more than a small function does.
            "_nrt": allocates,
        }

    def __call__(self, *args: Any) -> Any:
        if _interpreting.get():
            return self._plain(*args)
        return self._entry(*args)

    @functools.cached_property
    def _plain(self) -> Callable[..., Any]:
        """The function with its callees as plain functions too, which saves a fifth of its time."""
        function = self.py_func
        named = _globals_of(function).items()
        callees = {name: value._plain for name, value in named if isinstance(value, Kernel)}
        scope = function.__globals__ | callees
        return FunctionType(function.__code__, scope, argdefs=function.__defaults__)

    @functools.cached_property
    def _numba_type_(self) -> Any:
        from pyrclass.core import compiler

        # The type holds only a weak reference.
        self._callee = compiler.callee(self.py_func, self.targetoptions)
        return self._callee._numba_type_

    @functools.cached_property
    def _entry(self) -> Any:
        with _setup_lock:
            from pyrclass.core import compiler

            checks = "-checked" if compiler.checks_bounds() else ""
            folder = _writable(cache_folder() / (self._fingerprint + checks))
            options = self.targetoptions | {"forceinline": False}
            return compiler.entry(self.py_func, options, folder)

    @functools.cached_property
    def _fingerprint(self) -> str:
        """A hash of all that is compiled in. numba's own cache overlooks callees in other files."""
        digest = hashlib.sha256(_source(__file__))
        digest.update(_source(str(Path(__file__).with_name("compiler.py"))))
        pending, seen = [self], {self}
        while pending:
            function = pending.pop().py_func
            digest.update(_source(function.__code__.co_filename))
            for name, value in _globals_of(function).items():
                if isinstance(value, Kernel) and value not in seen:
                    pending.append(value)
                    seen.add(value)
                elif isinstance(value, int | float | tuple):
                    digest.update(f"{name}={value!r}".encode())
                elif isinstance(value, np.ndarray):
                    digest.update(value.tobytes())
        return digest.hexdigest()[:20]


@overload
def kernel(function: Callable[..., Any], /) -> Kernel: ...
@overload
def kernel(
    *, inline: bool = ..., allocates: bool = ...
) -> Callable[[Callable[..., Any]], Kernel]: ...
def kernel(function: Any = None, /, *, inline: bool = False, allocates: bool = False) -> Any:
    """Declare a kernel. It works on supplied buffers, unless it says that it `allocates`.

    A kernel refers to other kernels and to constants by bare name, never through a module.
    """
    make = functools.partial(Kernel, inline=inline, allocates=allocates)
    return make if function is None else make(function)


def buffer(values: Any, dtype: Any = np.float64) -> np.ndarray:
    """`values` as a writable C array, since each other layout would be compiled anew."""
    return np.require(values, dtype, ["C", "W", "A", "E"])


def interpreting() -> bool:
    """Whether kernels now run as plain Python."""
    return _interpreting.get()


@contextlib.contextmanager
def uncompiled_if_small(task: str, steps: float) -> Iterator[None]:
    """Run kernels as plain Python if this is the process's first `task`, and a small one.

    A script that fits one small model then waits for neither numba nor the compiler. `steps`
    estimates the passes through inner loops. PYRCLASS_JIT=always or never forces the choice.
    """
    setting = os.environ.get("PYRCLASS_JIT")
    if setting == "always" or not (setting == "never" or _is_first_and_small(task, steps)):
        yield
        return
    token = _interpreting.set(True)
    try:
        with np.errstate(all="ignore"):
            yield
    finally:
        _interpreting.reset(token)


def _is_first_and_small(task: str, steps: float) -> bool:
    if task in _tasks_seen:
        return False
    _tasks_seen.add(task)
    if steps <= SMALL_STEPS:
        return True
    # A middling job is spared the compiler only once, or a daily script would stay slow for ever.
    mark = cache_folder() / "tasks" / task
    if os.path.exists(mark):
        return False
    _writable(mark)
    return steps <= FIRST_STEPS


def cache_folder() -> Path:
    import platformdirs

    return Path(os.environ.get("PYRCLASS_CACHE_DIR") or platformdirs.user_cache_dir("pyrclass"))


def _writable(folder: Path) -> Path | None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return None
    return folder


@functools.cache
def _source(path: str) -> bytes:
    return Path(path).read_bytes()


def _globals_of(function: Callable[..., Any]) -> dict[str, Any]:
    return {name: function.__globals__.get(name) for name in _global_names(function.__code__)}


def _global_names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _global_names(constant)
