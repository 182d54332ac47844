"""The schema that fitting stores: each variable's type and levels, and the terms."""

from __future__ import annotations

import functools
import itertools
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pyrclass.core.columns import FACTOR_KINDS, Column
from pyrclass.core.errors import FormulaError
from pyrclass.core.formula.evaluate import BUILT_IN
from pyrclass.core.formula.parser import parse
from pyrclass.core.formula.syntax import Name, Node, deparse, names_in, quote_name
from pyrclass.core.record import Record, require

_KINDS = ("numeric", "logical", "matrix", *FACTOR_KINDS)


@dataclass(frozen=True, eq=False)
class Variable(Record):
    """One column of the model frame. `Column` explains the fields from `kind` on.

    `name` is R's name for that column, and `expression` the text that computes it, which is empty
    for a plain column of the data.
    """

    name: str
    expression: str = ""
    kind: str = "numeric"
    levels: tuple[str, ...] = ()
    categories: pd.Index | None = None
    unit: str = ""
    state: tuple[float, ...] = ()

    def __post_init__(self) -> None:
        """There are no arrays to freeze, and wide data make thousands of variables."""

    @classmethod
    def of(cls, node: Node, column: Column) -> Variable:
        names = (node.name, "") if isinstance(node, Name) else (deparse(node), deparse(node, True))
        return cls(*names, column.kind, column.levels, column.categories, column.unit, column.state)

    @property
    def label(self) -> str:
        """The name in term labels and coefficients, where an odd name keeps its backticks."""
        return self.name if self.expression else quote_name(self.name)

    @property
    def node(self) -> Node:
        return parse(self.expression) if self.expression else Name(self.name)

    @property
    def is_factor(self) -> bool:
        return self.kind in FACTOR_KINDS

    @property
    def level_names(self) -> tuple[str, ...]:
        """The levels, which for a logical variable are R's two words."""
        return ("FALSE", "TRUE") if self.kind == "logical" else self.levels

    @property
    def width(self) -> int:
        return len(self.levels) if self.kind == "matrix" else 1

    @functools.cached_property
    def dtype(self) -> pd.CategoricalDtype:
        return pd.CategoricalDtype(self.categories, ordered=self.kind == "ordered")

    def categorical(self, codes: np.ndarray) -> pd.Categorical:
        """Level positions from 0, with -1 for missing, as the user's own categories."""
        return pd.Categorical.from_codes(codes, dtype=self.dtype, validate=False)

    def column(self, values: np.ndarray) -> Column:
        return Column(self.kind, values, self.levels, self.categories, self.unit, self.state)

    def check(self, design: Design) -> None:
        texts = (self.name, self.expression, self.unit, *self.levels)
        require(all(isinstance(text, str) for text in texts), "a name or level is not text")
        require(self.kind in _KINDS and self.width > 0, f"{self.name!r} has an unknown type")
        require(all(isinstance(value, float) for value in self.state), "a state is not numbers")
        if self.expression.startswith("poly(") and self.state:
            require(len(self.state) == 2 * self.width + 2, f"{self.name!r} has the wrong degree")
        if self.is_factor:
            known = self.categories
            distinct = isinstance(known, pd.Index) and known.is_unique and not known.hasnans
            count = len(known) if distinct and known is not None else -1
            require(count == len(self.levels) == len(set(self.levels)), "levels are repeated")
        require(self.node, "an expression is empty")


@dataclass(frozen=True, eq=False)
class Design(Record):
    """`variables` are the predictors that the terms use, and a term lists positions among them.

    Without interactions the variables stand in term order, so the j-th predictor of a tree is
    `variables[j]`. `frame_ordered` says which columns of R's whole model frame (response first,
    removed variables included) are ordered factors. `numbered` are the factors of the data whose
    level order an expression uses, as `as.numeric(size)` and `size > "small"` do.
    """

    formula: str
    response: Variable | None
    variables: tuple[Variable, ...]
    terms: tuple[tuple[int, ...], ...]
    intercept: bool = True
    offsets: tuple[Variable, ...] = ()
    frame_ordered: tuple[bool, ...] = ()
    numbered: tuple[Variable, ...] = ()

    @functools.cached_property
    def starts(self) -> list[int]:
        """Each variable's first row in `ModelFrame.columns`, and last the number of rows."""
        return [0, *itertools.accumulate(variable.width for variable in self.variables)]

    @functools.cached_property
    def names(self) -> list[str]:
        return [variable.name for variable in self.variables]

    @functools.cached_property
    def is_additive(self) -> bool:
        return self.terms == tuple((position,) for position in range(len(self.variables)))

    @functools.cached_property
    def data_columns(self) -> list[str]:
        """The columns that new data must have."""
        found: list[str] = []
        for variable in (*self.variables, *self.offsets):
            mentioned = (name for name in names_in(variable.node) if name not in BUILT_IN)
            found += mentioned if variable.expression else [variable.name]
        return list(dict.fromkeys(found))

    @property
    def term_labels(self) -> list[str]:
        return [":".join(self.variables[i].label for i in term) for term in self.terms]

    @property
    def level_counts(self) -> np.ndarray:
        """The number of levels of each unordered factor, and 0 for any other predictor."""
        return np.array([len(v.levels) * (v.kind == "factor") for v in self.variables], np.int64)

    @property
    def levels(self) -> tuple[str, ...]:
        """The labels of the classes, or none if the response is not a factor."""
        return self.response.levels if self.response and self.response.is_factor else ()

    def require_plain_terms(self, model: str) -> None:
        """Refuse interactions and matrices, for models that take their predictors one by one."""
        if not self.is_additive:
            raise FormulaError(
                f"{model} cannot take the interaction {self.term_labels[-1]}. Join the predictors "
                "with + instead."
            )
        for variable in self.variables:
            if variable.kind == "matrix":
                raise FormulaError(f"{model} cannot take {variable.name}: it has several columns.")

    def classes(self, codes: np.ndarray, index: pd.Index) -> pd.Series:
        """Predicted classes, from level positions with -1 for missing."""
        assert self.response is not None
        values = self.response.categorical(codes)
        return pd.Series(values, index, name=self.response.name, copy=False)

    def by_class(
        self, values: np.ndarray, index: Any, classes: np.ndarray | None = None
    ) -> pd.DataFrame:
        """A frame with a column for each class. It takes `values` over without a copy.

        `classes` says which level each column of `values` is. The other levels get 0, or nothing
        in a row that is missing.
        """
        assert self.response is not None and self.response.categories is not None
        if classes is not None and classes.tolist() != list(range(len(self.levels))):
            values, given = values[:, :1] * np.zeros(len(self.levels)), values
            values[:, classes] = given
        copy = not values.flags.writeable
        return pd.DataFrame(values, index, self.response.categories.view(), copy=copy)

    def numbers(self, values: np.ndarray, index: pd.Index) -> pd.Series:
        """Predictions of a regression."""
        name = self.response.name if self.response else None
        return pd.Series(values, index, name=name, copy=not values.flags.writeable)

    def check(self, design: Design) -> None:
        require(isinstance(self.formula, str), "the formula is not text")
        for variable in filter(
            None, (*self.variables, *self.offsets, *self.numbered, self.response)
        ):
            require(isinstance(variable, Variable), "a variable is malformed")
            variable.check(self)
        used = [position for term in self.terms for position in term]
        require(all(type(position) is int for position in used), "a term is malformed")
        require(
            all(self.terms) and set(used) == set(range(len(self.variables))), "terms are broken"
        )
