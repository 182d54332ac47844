"""Refusing a job that cannot fit in memory, before the system kills the process for it."""

from __future__ import annotations

from pyrclass.core.errors import DataError

_ALWAYS_FITS = 2**27


def require_memory(size: float, what: str, remedy: str) -> None:
    """Raise if `what`, which takes `size` bytes, is more than the memory now available."""
    if size <= _ALWAYS_FITS:
        return
    import psutil

    available = psutil.virtual_memory().available
    if size > available:
        raise DataError(
            f"{what} would take {size / 1e9:,.1f} GB of memory, and {available / 1e9:,.1f} GB "
            f"are available. {remedy}"
        )
