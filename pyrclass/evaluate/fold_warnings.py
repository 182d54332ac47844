"""Giving the caller the warnings of many fits, each kind once."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from pyrclass.core.errors import Gathered, warn

_MOST_WARNINGS = 8
# Messages that differ only in a list of names or in a number are of one kind.
_DETAILS = re.compile(r"'[^']*'(, '[^']*')*( and \d+ more)?|\d+")


def repeat_warnings(fits: Sequence[tuple[str, Gathered]]) -> None:
    """`fits` holds each fit's model and its warnings."""
    kinds: dict[Any, dict[int, str]] = defaultdict(dict)
    for position, (_, given) in enumerate(fits):
        for category, message in given:
            kinds[category, _DETAILS.sub("", message)].setdefault(position, message)
    commonest = sorted(kinds.items(), key=lambda item: -len(item[1]))
    for (category, _), messages in commonest[:_MOST_WARNINGS]:
        models = ", ".join(dict.fromkeys(fits[position][0] for position in messages))
        first, *others = dict.fromkeys(messages.values())
        lead = f"In {len(messages)} of {len(fits)} fits ({models}){', for example' * bool(others)}"
        warn(f"{lead}: {first}", category)
    if len(kinds) > _MOST_WARNINGS:
        warn(f"The fits gave {len(kinds) - _MOST_WARNINGS} other, rarer warnings.")
