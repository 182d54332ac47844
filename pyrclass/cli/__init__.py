"""The `pyrclass` command. Errors and warnings take one line each, on standard error."""

from __future__ import annotations

import io
import os
import sys
import warnings
from collections.abc import Sequence
from typing import Any

from pyrclass.cli.parser import build_parser
from pyrclass.core.errors import PyrclassError

_FAILED, _INTERRUPTED, _PIPE_CLOSED = 1, 130, 141


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    arguments = build_parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        # Imported here, so that --help and a mistyped command need not wait for pandas.
        from pyrclass.cli import commands

        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            getattr(commands, arguments.command)(arguments)
        sys.stdout.flush()
    except BrokenPipeError:
        # Python would otherwise fail again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _PIPE_CLOSED
    except (PyrclassError, OSError, MemoryError) as problem:
        _report("error", str(problem) or "There is not enough memory.")
        return _FAILED
    except KeyboardInterrupt:
        return _INTERRUPTED
    return 0


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    _report("warning", str(message))


def _report(kind: str, message: str) -> None:
    print(f"pyrclass: {kind}: {' '.join(message.splitlines())}", file=sys.stderr)
