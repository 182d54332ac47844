"""The errors and warnings of the package."""

from __future__ import annotations

import contextlib
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextvars import ContextVar
from pathlib import Path
from types import FrameType

_PACKAGE = str(Path(__file__).parent.parent / "_")[:-1]


class PyrclassError(Exception):
    """The base of every error that pyrclass raises."""


class ArgumentError(PyrclassError, ValueError):
    """An argument has a value that cannot be used."""


class CallError(PyrclassError, TypeError):
    """A call has an unknown argument, or lacks one that is needed."""


class FormulaError(PyrclassError, ValueError):
    """A formula cannot be parsed, or does not suit the data or the model."""


class DataError(PyrclassError, ValueError):
    """The data cannot be fitted or predicted as they are."""


class FileError(PyrclassError, ValueError):
    """A file cannot be read or written."""


class DependencyError(PyrclassError, ImportError):
    """An optional Python package is needed and not installed."""


class EngineError(PyrclassError, RuntimeError):
    """The requested engine is not available."""


class RError(PyrclassError, RuntimeError):
    """R itself signalled an error."""


class PyrclassWarning(UserWarning):
    """The base of every warning that pyrclass gives."""


class RWarning(PyrclassWarning):
    """R itself signalled a warning."""


class RDefectWarning(PyrclassWarning):
    """The result differs from R's, because R's is wrong."""


Gathered = list[tuple[type[PyrclassWarning], str]]
_gathered: ContextVar[Gathered | None] = ContextVar("gathered", default=None)


@contextlib.contextmanager
def collected_warnings() -> Iterator[Gathered]:
    """Gather this thread's warnings in a list. `catch_warnings` would take every thread's."""
    found: Gathered = []
    token = _gathered.set(found)
    try:
        yield found
    finally:
        _gathered.reset(token)


def warn(message: str, category: type[PyrclassWarning] = PyrclassWarning) -> None:
    """Warn, pointing at the first caller outside the package."""
    if (found := _gathered.get()) is not None:
        found.append((category, message))
        return
    level = 1
    frame: FrameType | None = sys._getframe()
    while frame is not None and frame.f_code.co_filename.startswith(_PACKAGE):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)


def listing(values: Iterable[object], most: int = 8) -> str:
    """Quote values for a message, cutting a long list short."""
    quoted = [repr(str(value)) for value in values]
    more = f" and {len(quoted) - most} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + more
