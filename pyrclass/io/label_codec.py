"""Single labels and plain values as JSON. What JSON lacks becomes `{tag: content}`."""

from __future__ import annotations

import datetime
import decimal
import math
import uuid
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from pyrclass.core.errors import DataError


def zone_name(zone: datetime.tzinfo | None) -> str | None:
    """A zone that has no name which pandas knows becomes UTC, which keeps the instants."""
    try:
        return None if zone is None else str(pd.DatetimeTZDtype(tz=str(zone)).tz)
    except (KeyError, ValueError):
        return "UTC"


def _timestamp(text: str, zone: str | None) -> pd.Timestamp:
    return pd.Timestamp(text).tz_convert(zone) if zone else pd.Timestamp(text)


def _all_encoded(*labels: Any) -> list[Any]:
    return [encode_label(label) for label in labels]


# For each tag: the type, its content in JSON, and the way back. A subclass precedes its base.
_TAGGED: dict[str, tuple[type, Callable[[Any], Any], Callable[[Any], Any]]] = {
    "float": (float, repr, float),
    "NA": (type(pd.NA), lambda _: None, lambda _: pd.NA),
    "NaT": (type(pd.NaT), lambda _: None, lambda _: pd.NaT),
    "timestamp": (
        pd.Timestamp,
        lambda value: [value.isoformat(), zone_name(value.tz)],
        lambda parts: _timestamp(*parts),
    ),
    "datetime": (datetime.datetime, datetime.datetime.isoformat, datetime.datetime.fromisoformat),
    "date": (datetime.date, datetime.date.isoformat, datetime.date.fromisoformat),
    "time": (datetime.time, datetime.time.isoformat, datetime.time.fromisoformat),
    "timedelta": (datetime.timedelta, lambda value: str(pd.Timedelta(value)), pd.Timedelta),
    "period": (
        pd.Period,
        lambda value: [value.ordinal, value.freqstr],
        lambda parts: pd.Period(ordinal=parts[0], freq=parts[1]),
    ),
    "interval": (
        pd.Interval,
        lambda value: _all_encoded(value.left, value.right, value.closed),
        lambda parts: pd.Interval(*map(decode_label, parts)),
    ),
    "tuple": (tuple, lambda value: _all_encoded(*value), lambda x: tuple(map(decode_label, x))),
    "decimal": (decimal.Decimal, str, decimal.Decimal),
    "complex": (complex, repr, complex),
    "uuid": (uuid.UUID, str, uuid.UUID),
    "bytes": (bytes, bytes.hex, bytes.fromhex),
}


def encode_label(label: Any) -> Any:
    if isinstance(label, np.datetime64 | np.timedelta64):
        label = pd.Index([label])[0]
    elif isinstance(label, np.generic):
        label = label.item()
    if label is None or isinstance(label, str | int):
        return label
    if isinstance(label, float) and math.isfinite(label):
        return label
    for tag, (kind, encode, _) in _TAGGED.items():
        if isinstance(label, kind):
            return {tag: encode(label)}
    raise DataError(
        f"The label {label!r} is a {type(label).__name__}, which cannot be saved. Use text, "
        "numbers or dates as row labels and categories."
    )


def decode_label(content: Any) -> Any:
    if not isinstance(content, dict | list):
        return content
    ((tag, inner),) = dict(content).items()
    return _TAGGED[tag][2](inner)
