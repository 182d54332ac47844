"""C5.0's model text as a record.

Each line of that text is a list of `name="value"`. R's script has named predictor 3 `v3_`, and its
second level `v3l2`. The response is number 0.
"""

from __future__ import annotations

import functools
import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pyrclass.core.design import Design
from pyrclass.core.r_value import RValue
from pyrclass.models.c50.record import (
    ABOVE,
    AMONG,
    AT_MOST,
    C50Conditions,
    C50Control,
    C50Record,
    C50Rules,
    C50Trees,
)

_PROPERTY = re.compile(r'(\w+)="(.*?)"(?= |$)')
_NAME = re.compile(r"\bv(\d+)(?:_|l(\d+))")
_USAGE = re.compile(r"([\d.]+)%\tv(\d+)_")
_LEAF, _EACH_LEVEL, _THRESHOLD = "0", "1", "2"


class _Test(NamedTuple):
    variable: int = -1
    side: int = AMONG
    cuts: tuple[float, ...] = (0.0, 0.0, 0.0)
    levels: tuple[int, ...] = ()


@functools.lru_cache(4096)
def _levels(text: str) -> tuple[int, ...]:
    return tuple(int(level) - 1 for _, level in _NAME.findall(text))


def _threshold(line: dict[str, str], side: int) -> _Test:
    cuts = (float(line.get(name, line["cut"])) for name in ("low", "cut", "high"))
    return _Test(int(line["att"][1:-1]) - 1, side, tuple(cuts))


def _among(line: dict[str, str], levels: tuple[int, ...]) -> _Test:
    return _Test(int(line["att"][1:-1]) - 1, levels=levels)


def _conditions(tests: list[_Test]) -> C50Conditions:
    return C50Conditions(
        np.array([test.variable for test in tests], np.int64),
        np.array([test.side for test in tests], np.int64),
        np.array([test.cuts for test in tests], np.float32).reshape(-1, 3),
        np.array([len(test.levels) for test in tests], np.int64),
        np.array([level for test in tests for level in test.levels], np.int64),
    )


def _branches(line: dict[str, str], text: str) -> list[_Test | None]:
    """None stands for C5.0's branch for "not applicable", which no row from R can take."""
    if line["type"] == _LEAF:
        return []
    if line["type"] == _THRESHOLD:
        return [None, _threshold(line, AT_MOST), _threshold(line, ABOVE)]
    if line["type"] == _EACH_LEVEL:
        return [None, *(_among(line, (level,)) for level in range(int(line["forks"]) - 1))]
    groups = map(_levels, text.split("elts=")[1:])
    return [_among(line, levels) if levels else None for levels in groups]


def _trees(texts: list[str], width: int) -> C50Trees:
    parents, counts = [], []
    tests: list[_Test] = []
    classes: list[int] = []
    pending: list[tuple[int, _Test | None]] = []
    for text in texts:
        line = dict(_PROPERTY.findall(text))
        parent, test = pending.pop() if pending else (-1, _Test())
        if test is None:
            continue
        pending += [(len(tests), branch) for branch in reversed(_branches(line, text))]
        parents.append(parent)
        tests.append(test)
        classes += _levels(line["class"])
        counts.append(line["freq"].split(",") if "freq" in line else ["0"] * width)
    return C50Trees(
        np.array(parents, np.int64),
        _conditions(tests),
        np.array(classes, np.int64),
        np.array(counts, np.float32),
    )


def _rules(texts: list[str]) -> C50Rules:
    defaults: list[int] = []
    heads, trials, tests = [], [], []
    for text in texts:
        line = dict(_PROPERTY.findall(text))
        if "default" in line:
            defaults += _levels(line["default"])
        elif "conds" in line:
            heads.append(line)
            trials.append(len(defaults) - 1)
        elif line["type"] == _THRESHOLD:
            tests.append(_threshold(line, AT_MOST if line["result"] == "<" else ABOVE))
        else:
            tests.append(_among(line, _levels(line.get("val") or line["elts"])))
    cover, correct, lift = (
        np.array([head[name] for head in heads], np.float32) for name in ("cover", "ok", "lift")
    )
    return C50Rules(
        np.array(trials, np.int64),
        np.array([head["conds"] for head in heads], np.int64),
        _conditions(tests),
        np.array([_levels(head["class"])[0] for head in heads], np.int64),
        cover,
        correct,
        lift,
        np.array(defaults, np.int64),
    )


def with_own_names(text: str, design: Design) -> str:
    variables = [design.response, *design.variables]

    def own(found: re.Match[str]) -> str:
        variable = variables[int(found[1])]
        assert variable is not None
        levels = variable.levels or ("FALSE", "TRUE")
        return levels[int(found[2]) - 1] if found[2] else variable.name

    return _NAME.sub(own, text)


def _boosting(table: RValue) -> np.ndarray:
    if not len(table):
        return np.empty((0, 5))
    figures = [table[name].floats() for name in ("Trial", "Size", "Errors", "Percent")]
    return np.column_stack([*figures, np.array(table["Data"].strings()) == "Test Set"])


def record_from_r(
    value: RValue, design: Design, control: C50Control, rows: int, costs: np.ndarray | None
) -> C50Record:
    lines, output = value["model"].scalar().splitlines(), value["output"].scalar()
    texts = [line for line in lines if line.startswith(("type=", "rules=", "conds="))]
    usage = np.zeros(len(design.variables))
    for percent, number in _USAGE.findall(output.partition("Attribute usage:")[2]):
        usage[int(number) - 1] = percent
    return C50Record(
        replace(control, sample_seed=int(value["seed"].scalar())),
        _rules(texts) if texts[0].startswith("rules=") else _trees(texts, len(design.levels)),
        rows,
        value["size"].floats(),
        usage,
        _boosting(value["boosting"]),
        with_own_names(output, design),
        costs,
    )
