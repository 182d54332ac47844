"""From the text of a formula to its tree, by R's rules of precedence."""

from __future__ import annotations

import functools
import math
import re
from typing import NamedTuple

from pyrclass.core.errors import FormulaError
from pyrclass.core.formula.syntax import NAME_PATTERN, RESERVED, Call, Constant, Name, Node, Sum

MAX_LENGTH = 1_000_000
MAX_NESTING = 60

_TOKEN = re.compile(
    rf"""\s*(?:
      (?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?L?)
    | (?P<name>{NAME_PATTERN})
    | (?P<backticked>`(?:[^`\\]|\\.)*+`)
    | (?P<string>"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+')
    | (?P<operator>%in%|%%|%/%|\*\*|<=|>=|==|!=|<-|[-+*/^:~<>!&|(),=])
    | (?P<end>\Z)
    | (?P<unknown>.)
    )""",
    re.VERBOSE | re.DOTALL,
)
_COMPARISON, _SUM = 5, 6
BINARY_POWERS = {"~": 1, "|": 2, "&": 3, "+": _SUM, "-": _SUM, "*": 7, "/": 7, ":": 9, "^": 11}
BINARY_POWERS |= dict.fromkeys(("<", ">", "<=", ">=", "==", "!="), _COMPARISON)
BINARY_POWERS |= dict.fromkeys(("%in%", "%%", "%/%"), 8)
PREFIX_POWERS = {"~": 1, "!": 4, "+": 10, "-": 10}
_LITERALS = {"TRUE": True, "FALSE": False, "NA": None, "Inf": math.inf, "NaN": math.nan}
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", **{mark: mark for mark in "\\`'\""}}


class _Token(NamedTuple):
    kind: str
    text: str
    start: int


@functools.lru_cache(maxsize=256)
def parse(text: str) -> Node:
    if len(text) > MAX_LENGTH:
        raise FormulaError(
            f"The formula has {len(text):,} characters, and the limit is {MAX_LENGTH:,}. "
            "A dot stands for all other columns."
        )
    parser = _Parser(text)
    node, _ = parser.expression(0, 0)
    if parser.token.kind != "end":
        raise parser.unexpected()
    return node


class _Parser:
    """Precedence climbing. Methods return a node and its height, which is limited too."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._tokens = [
            _Token(kind, "^" if match[kind] == "**" else match[kind], match.start(kind))
            for match in _TOKEN.finditer(text)
            if (kind := match.lastgroup)
        ]
        self._position = 0

    @property
    def token(self) -> _Token:
        return self._tokens[self._position]

    def _accept(self, operator: str) -> bool:
        found = self.token.text == operator
        self._position += found
        return found

    def _expect(self, operator: str) -> None:
        if not self._accept(operator):
            raise self.unexpected()

    def unexpected(self) -> FormulaError:
        kind, text, start = self.token
        if kind == "end":
            return FormulaError(f"The formula ends too early: {self._text[-60:]!r}.")
        return FormulaError(
            f"The formula has an unexpected {text[:40]!r} at character {start + 1}, in "
            f"{self._text[max(0, start - 30) : start + 30]!r}. A column name with spaces or "
            "signs needs backticks, as in `my column`."
        )

    @staticmethod
    def _deeper(depth: int) -> int:
        if depth >= MAX_NESTING:
            raise FormulaError(f"The formula is nested more than {MAX_NESTING} deep.")
        return depth + 1

    def expression(self, floor: int, depth: int) -> tuple[Node, int]:
        """Read operators that bind more tightly than `floor`."""
        depth = self._deeper(depth)
        node, height = self._operand(depth)
        while (power := BINARY_POWERS.get(operator := self.token.text, 0)) > floor:
            operands: list[tuple[str, Node]] = []
            while not operands or power == _SUM == BINARY_POWERS.get(self.token.text):
                sign = self.token.text
                self._position += 1
                operand, other = self.expression(power - (operator == "^"), depth)
                operands.append((sign, operand))
                height = max(height, other)
            if power == _COMPARISON == BINARY_POWERS.get(self.token.text):
                raise self.unexpected()
            node = Sum(node, tuple(operands)) if power == _SUM else Call(operator, (node, operand))
            height = self._deeper(height)
        return node, height

    def _operand(self, depth: int) -> tuple[Node, int]:
        kind, text, _ = self.token
        if text in PREFIX_POWERS or text == "(":
            self._position += 1
            inner, height = self.expression(PREFIX_POWERS.get(text, 0), depth)
            if text == "(":
                self._expect(")")
            return Call(text, (inner,)), self._deeper(height)
        node = self._atom(kind, text)
        self._position += 1
        if kind == "name" and isinstance(node, Name) and self._accept("("):
            return self._call(text, depth)
        return node, 0

    def _atom(self, kind: str, text: str) -> Node:
        if kind == "number":
            value = float(text.rstrip("L"))
            return Constant(int(value) if text.endswith("L") and value.is_integer() else value)
        if kind == "name" and text in _LITERALS:
            return Constant(_LITERALS[text])
        if kind == "name" and text not in RESERVED:
            return Name(text)
        if kind in ("backticked", "string"):
            inner = re.sub(r"\\(.)", self._unescape, text[1:-1], flags=re.DOTALL)
            return Name(inner) if kind == "backticked" else Constant(inner)
        raise self.unexpected()

    @staticmethod
    def _unescape(match: re.Match[str]) -> str:
        if match[1] not in _ESCAPED:
            raise FormulaError(f"The formula has the unknown escape {match[0]}. Write \\\\ for \\.")
        return _ESCAPED[match[1]]

    def _call(self, function: str, depth: int) -> tuple[Node, int]:
        arguments: list[Node] = []
        keywords: list[str | None] = []
        height = 0
        while not self._accept(")"):
            if arguments:
                self._expect(",")
            named = self.token.kind == "name" and self._tokens[self._position + 1].text == "="
            keywords.append(self.token.text if named else None)
            self._position += 2 * named
            argument, other = self.expression(0, depth)
            arguments.append(argument)
            height = max(height, other)
        named_arguments = tuple(keywords) if any(keywords) else ()
        return Call(function, tuple(arguments), named_arguments), self._deeper(height)
