"""The choices of `decision_tree`, and the presets that fill in those left open."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from pyrclass.core.arguments import INT_MAX, flag, number, one_of, positive, whole
from pyrclass.core.design import Design
from pyrclass.core.record import Record
from pyrclass.trees.impurities import CRITERIA

_CHOICES = {
    "criterion": CRITERIA,
    "nominal": ("binary", "multiway"),
    "ordinal": ("threshold", "nominal"),
    "search": ("plain", "c45"),
    "missing": ("drop", "impute", "level", "both", "surrogate"),
    "prune": ("none", "holdout", "cost_complexity", "error"),
}

_HUNT: dict[str, Any] = {
    "criterion": "gini",
    "nominal": "binary",
    "ordinal": "threshold",
    "search": "plain",
    "missing": "surrogate",
    "prune": "none",
    "min_leaf": 1,
}
_ID3 = _HUNT | {
    "criterion": "entropy",
    "nominal": "multiway",
    "ordinal": "nominal",
    "missing": "both",
}
PRESETS = {
    "hunt": _HUNT,
    "id3": _ID3,
    "c45": _ID3 | {"criterion": "gain_ratio", "search": "c45", "prune": "error", "min_leaf": 2},
    "cart": _HUNT | {"prune": "cost_complexity"},
}


@dataclass(frozen=True, eq=False)
class TreeSettings(Record):
    """The arguments of `decision_tree` after the preset has been applied."""

    criterion: str
    nominal: str
    ordinal: str
    search: str
    missing: str
    prune: str
    min_leaf: int
    linear: bool = False
    min_split: int = 2
    max_depth: int = INT_MAX
    min_gain: float = 0.0
    confidence: float = 0.25

    @classmethod
    def of(cls, preset: str, **given: Any) -> TreeSettings:
        """An argument of None takes its value from the preset."""
        chosen = PRESETS[one_of("preset", preset, list(PRESETS))]
        stated = {name: value for name, value in given.items() if value is not None}
        return cls(**chosen | stated).checked()

    def checked(self) -> TreeSettings:
        choices: dict[str, Any] = {
            name: one_of(name, getattr(self, name), known) for name, known in _CHOICES.items()
        }
        return TreeSettings(
            **choices,
            min_leaf=whole("min_leaf", self.min_leaf, 1),
            linear=flag("linear", self.linear),
            min_split=whole("min_split", self.min_split, 2),
            max_depth=whole("max_depth", self.max_depth),
            min_gain=number("min_gain", self.min_gain, 0),
            confidence=positive("confidence", self.confidence, 0.5),
        )

    def check(self, design: Design) -> None:
        self.checked()
