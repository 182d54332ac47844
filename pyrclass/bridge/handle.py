"""References to objects that stay in R."""

from __future__ import annotations

import collections
import itertools
import weakref

from pyrclass.core.design import Design

_keys = itertools.count()
_released: collections.deque[str] = collections.deque()


class Handle:
    """`design` gives the user's names for the neutral ones in R's messages about the object."""

    def __init__(self, design: Design | None) -> None:
        self.key, self.design = str(next(_keys)), design
        # A finaliser may run in any thread while R is busy, so the next call does the removing.
        weakref.finalize(self, _released.append, self.key)


def take_released() -> list[str]:
    """The keys of the handles that have died since the last call."""
    return [_released.popleft() for _ in range(len(_released))]
