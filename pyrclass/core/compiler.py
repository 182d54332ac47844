"""numba, set up so that users wait less for it. No other module imports numba.

numba turns each function into machine code, and then again inside each of its callers. Kernels
are small functions nested several deep, so that would be half of the wait. Here only the kernel
that Python calls is optimised, once, together with all that it calls.
"""

from __future__ import annotations

import gc
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numba
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.types import unliteral


class _Unfinished(JITCodeLibrary):
    """Code that is only ever linked into its callers."""

    def _optimize_functions(self, module: Any) -> None:
        pass

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _CalleeCompiler(Compiler):
    def define_pipelines(self) -> Any:
        context = self.state.targetctx
        self.state.library = _Unfinished(context.codegen(), self.state.func_id.func_qualname)
        # The context is this function's own copy. numba files a callee under its executable,
        # which must be a distinct built-in function, but never runs that.
        context.get_executable = lambda *_: [].clear
        return super().define_pipelines()


class _EntryCompiler(Compiler):
    announced = False

    def compile_extra(self, function: Callable[..., Any]) -> Any:
        if not _EntryCompiler.announced:
            _EntryCompiler.announced = True
            print("pyrclass: compiling, which later runs will skip.", file=sys.stderr)
        # numba keeps millions of small objects, through which the collector would go repeatedly.
        collecting = gc.isenabled()
        gc.disable()
        try:
            return super().compile_extra(function)
        finally:
            if collecting:
                gc.enable()


def callee(function: Callable[..., Any], options: Mapping[str, Any]) -> Any:
    """A dispatcher that other kernels can call, and Python cannot."""
    wrappers = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    dispatcher = numba.njit(pipeline_class=_CalleeCompiler, **wrappers, **options)(function)
    # numba would compile once more for each constant argument, such as a counter's first 0.
    resolve = dispatcher.get_call_template
    dispatcher.get_call_template = lambda args, kws: resolve(tuple(map(unliteral, args)), kws)
    return dispatcher


def entry(function: Callable[..., Any], options: Mapping[str, Any], cache: Path | None) -> Any:
    """A dispatcher that Python calls, which keeps its machine code in the folder `cache`."""
    decorate = numba.njit(pipeline_class=_EntryCompiler, no_cfunc_wrapper=True, **options)
    dispatcher = decorate(function)
    if cache is not None:
        # numba offers no folder per function, but it reads this setting only here.
        before, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(cache)
        try:
            dispatcher.enable_caching()
        finally:
            numba.config.CACHE_DIR = before
    return dispatcher


def checks_bounds() -> bool:
    return bool(numba.config.BOUNDSCHECK)
