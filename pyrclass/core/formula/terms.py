"""From a formula to its variables and terms, in R's order."""

from __future__ import annotations

import functools
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeAlias

from pyrclass.core.errors import FormulaError
from pyrclass.core.formula.parser import parse
from pyrclass.core.formula.syntax import Call, Constant, Name, Node, Sum, deparse, names_in

MAX_TERMS = 200_000
# Crossing forms many duplicates before it drops them, so the work has a limit of its own.
_MAX_WORK = 10 * MAX_TERMS

# A dict serves as an ordered set. A term holds the numbers of its variables.
_TermSet: TypeAlias = dict[frozenset[int], None]


@dataclass(frozen=True)
class Terms:
    """`variables` are the columns of R's model frame after the response, removed ones included."""

    text: str
    response: Node | None
    variables: tuple[Node, ...]
    terms: tuple[tuple[int, ...], ...]
    offsets: tuple[int, ...]
    intercept: bool


@functools.lru_cache(maxsize=16)
def expand(formula: str, columns: tuple[str, ...]) -> Terms:
    """The terms of `formula`, with the dot standing for `columns`."""
    tree = parse(formula)
    if not isinstance(tree, Call) or tree.function != "~":
        raise FormulaError(f'A formula needs a ~, as in "y ~ x + z", but got {formula[:60]!r}.')
    response = tree.arguments[0] if len(tree.arguments) == 2 else None
    taken = set(names_in(response)) if response else set()
    algebra = _Algebra([name for name in columns if name not in taken], response)
    found = algebra.terms(tree.arguments[-1], adding=True)
    variables = tuple(node for node, number in algebra.numbers.items() if node and number >= 0)
    offsets = [
        number
        for number, node in enumerate(variables)
        if isinstance(node, Call) and node.function == "offset"
    ]
    if any(-1 in term and len(term) > 1 for term in found):
        raise FormulaError("The response cannot be part of an interaction.")
    barred = {-1, *offsets}
    terms = sorted((tuple(sorted(term)) for term in found if barred.isdisjoint(term)), key=len)
    return Terms(
        deparse(tree), response, variables, tuple(terms), tuple(offsets), algebra.intercept
    )


class _Algebra:
    def __init__(self, dot: list[str], response: Node | None) -> None:
        self._dot = dot
        self._work = 0
        self.numbers: dict[Node | None, int] = {response: -1}
        self.intercept = True

    def _variables(self, nodes: Iterable[Node]) -> _TermSet:
        numbers = self.numbers
        return {frozenset([numbers.setdefault(node, len(numbers) - 1)]): None for node in nodes}

    def _spend(self, work: int, terms: int = 0) -> None:
        self._work += work
        if self._work > _MAX_WORK or terms > MAX_TERMS:
            raise FormulaError(
                f"The formula expands to too many terms; the limit is {MAX_TERMS:,}."
            )

    def _cross(self, left: _TermSet, right: _TermSet) -> _TermSet:
        self._spend(len(left) * len(right))
        return {one | other: None for one in left for other in right}

    def terms(self, node: Node, adding: bool) -> _TermSet:
        found = self._terms(node, adding)
        self._spend(len(found), len(found))
        return found

    def _terms(self, node: Node, adding: bool) -> _TermSet:
        match node:
            case Name("."):
                return self._variables(map(Name, self._dot))
            case Constant(value):
                if isinstance(value, str) or value not in (0, 1):
                    raise FormulaError(
                        f"{deparse(node)} is not a term. Put a column name in backticks, and "
                        "arithmetic inside I()."
                    )
                self.intercept = bool(value) == adding
                return {}
            case Sum(first, rest):
                return self._sum((("+", first), *rest), adding)
            case Call("(" | "+" | "-" as sign, (inner,)):
                return self._sum(((sign, inner),), adding)
            case Call("^", (base, power)):
                return self._power(self.terms(base, adding), power)
            case Call(":" | "*" | "/" | "%in%" as operator, (left, right)):
                return self._join(operator, self.terms(left, adding), self.terms(right, adding))
        return self._variables([node])

    def _sum(self, operands: Iterable[tuple[str, Node]], adding: bool) -> _TermSet:
        total: _TermSet = {}
        for sign, operand in operands:
            if sign == "-":
                for term in self.terms(operand, not adding):
                    total.pop(term, None)
            else:
                total |= self.terms(operand, adding)
        return total

    def _power(self, base: _TermSet, power: Node) -> _TermSet:
        value = power.value if isinstance(power, Constant) else None
        if not isinstance(value, int | float) or not 2 <= value <= MAX_TERMS:
            raise FormulaError(
                f"^{deparse(power)} crosses terms, so it needs a whole number from 2. "
                "For a power, write I(x^2)."
            )
        total = base
        for _ in range(min(int(value), len(base) + 1) - 1):
            total = self._cross(base, total)
        return total

    def _join(self, operator: str, left: _TermSet, right: _TermSet) -> _TermSet:
        if not left:
            return {}
        if operator == ":":
            return self._cross(left, right)
        if operator == "*":
            return left | right | self._cross(left, right)
        if operator == "%in%":
            return self._cross(left, {frozenset().union(*right): None})
        return left | self._cross({frozenset().union(*left): None}, right)
