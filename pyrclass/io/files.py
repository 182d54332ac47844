"""What all readers and writers share: errors that name the file, and atomic writing."""

from __future__ import annotations

import contextlib
import os
import secrets
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, TypeAlias

from pyrclass.core.errors import ArgumentError, DependencyError, FileError, PyrclassError

PathLike: TypeAlias = str | os.PathLike[str]

# Uncompressed. Sizes are declared ahead of the data, so a larger file is refused at once.
MAX_BYTES = 8 * 2**30


def as_path(path: object) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise ArgumentError(f"path must be the name of a file, not a {type(path).__name__}.")
    return Path(path).expanduser()


@contextlib.contextmanager
def reading(path: PathLike) -> Iterator[BinaryIO]:
    """Open a file, and turn whatever goes wrong while it is read into a `FileError`."""
    source = as_path(path)
    try:
        with source.open("rb") as file:
            yield file
    except (DependencyError, Warning):
        raise
    except PyrclassError as problem:
        raise FileError(f"Cannot read {source}. {problem}") from None
    except RecursionError:
        raise FileError(f"Cannot read {source}. It is nested too deeply.") from None
    except MemoryError:
        raise FileError(f"Cannot read {source}. It needs more memory than there is.") from None
    except Exception as problem:
        # Damage can surface as any error, in a decompressor or wherever a field is first used.
        cause = getattr(problem, "strerror", None) or f"It is damaged ({str(problem)[:200]})"
        raise FileError(f"Cannot read {source}. {cause}.") from problem


@contextlib.contextmanager
def replacing(path: PathLike) -> Iterator[BinaryIO]:
    """A file that takes the place of `path`, with its permissions, once it is complete."""
    target = as_path(path).resolve()
    if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
        raise FileError(f"Cannot write {path}. It is read-only, or not an ordinary file.")
    draft = target.with_name(f".pyrclass-{secrets.token_hex(8)}.tmp")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as problem:
        raise FileError(f"Cannot write {path}. {problem.strerror or problem}.") from problem
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()
