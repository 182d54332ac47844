"""The design and the call of a model that R saved. Nothing in them is ever evaluated by R."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from pyrclass.core.design import Design, Variable
from pyrclass.core.errors import DataError, FormulaError, listing
from pyrclass.core.formula.functions import FUNCTIONS, LEARNING
from pyrclass.core.formula.operators import OPERATORS
from pyrclass.core.formula.parser import parse
from pyrclass.core.formula.syntax import Call, Constant, Node, Sum, deparse
from pyrclass.core.model_matrix import column_names
from pyrclass.core.r_deparse import function_name, r_text
from pyrclass.core.r_value import RValue
from pyrclass.core.record import require

_Levels = Mapping[str, Sequence[str]]
_FACTOR_CLASSES = ("factor", "ordered", "character")
_REMEDY = "In R, put its values in a column of their own and refit."


def design_from_terms(
    terms: RValue, xlevels: RValue | _Levels, classes: Sequence[str] = ()
) -> Design:
    """`xlevels` has the levels of each factor by its name, and `classes` those of the response.

    A response without `classes` is a number, a logical or a matrix, as it was in R.
    """
    if isinstance(xlevels, RValue):
        xlevels = {name: xlevels.data[j].strings() for j, name in enumerate(xlevels.names)}
    calls = terms.attribute("variables").data[1:]
    learnt = terms.attribute("predvars").data[1:] or calls
    types = terms.attribute("dataClasses")
    require(calls and len(learnt) == len(calls) <= len(types), "its terms are incomplete")
    names = types.names

    def predictor(row: int) -> Variable:
        typed = _typed(names[row], types.data[row], xlevels.get(names[row], ()))
        return typed if calls[row].kind == "symbol" else _computed(typed, calls[row], learnt[row])

    members = _term_members(terms, len(calls))
    used = list(dict.fromkeys(row for term in members for row in term))
    # As in a fit of our own, only a model without interactions has its variables in term order.
    used = used if all(len(term) == 1 for term in members) else sorted(used)
    place = {row: position for position, row in enumerate(used)}
    has_response = terms.attribute("response").scalar()
    return Design(
        r_text(terms),
        _response(names[0], types.data[0], calls[0], classes) if has_response else None,
        tuple(map(predictor, used)),
        tuple(tuple(place[row] for row in term) for term in members),
        bool(terms.attribute("intercept").scalar()),
        tuple(predictor(row - 1) for row in terms.attribute("offset").data),
        tuple(kind == "ordered" for kind in types.data[: len(calls)]),
    )


def call_from_r(call: RValue) -> str:
    """The text of a fit's `call`."""
    return r_text(call)


def refuse_other_contrasts(fit: RValue, design: Design) -> None:
    """Most fits say how R coded each factor. lda and qda show it only in their column names."""
    contrasts, columns = fit.get("contrasts"), fit.get("means").dimnames(1)
    if columns and any(variable.is_factor for variable in design.variables):
        expected = set(column_names(design))
        if others := [name for name in columns if name not in expected]:
            raise DataError(
                f"The columns {listing(others, 3)} do not come from R's default contrasts, which "
                "alone are supported. Refit with those."
            )
    ordered = {variable.name for variable in design.variables if variable.kind == "ordered"}
    for name, coding in zip(contrasts.names, contrasts.data, strict=True):
        default = "contr.poly" if name in ordered else "contr.treatment"
        is_default = coding.kind == "character" and coding.data == [default]
        # R lists the variables that the formula removed too.
        if not is_default and name in design.names:
            used = coding.data[0] if coding.kind == "character" else "a matrix of contrasts"
            raise DataError(
                f"{name!r} was coded with {used}, and only R's default, {default}, is supported. "
                "Refit with the default contrasts."
            )


def _term_members(terms: RValue, n_variables: int) -> list[list[int]]:
    """For each term, the positions of its variables in R's model frame."""
    factors = terms.attribute("factors")
    if not len(factors):
        return []
    return [np.flatnonzero(term).tolist() for term in factors.data.reshape(-1, n_variables)]


def _typed(name: str, r_class: str, levels: Sequence[str]) -> Variable:
    if r_class in _FACTOR_CLASSES:
        if not len(levels):
            raise DataError(
                f"R did not save the levels of {name!r}. In R, make it a factor and refit."
            )
        if None in levels:
            raise DataError(f"{name!r} has NA as a level. In R, give that level a name and refit.")
        kind = "ordered" if r_class == "ordered" else "factor"
        unit = "text" if r_class == "character" else ""
        return Variable(name, "", kind, tuple(levels), pd.Index(levels), unit)
    if r_class in ("numeric", "nmatrix.1", "logical"):
        return Variable(name, "", "logical" if r_class == "logical" else "numeric")
    if r_class.startswith("nmatrix."):
        width = int(r_class.removeprefix("nmatrix."))
        require(width <= 1000, f"{name!r} has too many columns")
        return Variable(name, "", "matrix", tuple(str(j + 1) for j in range(width)))
    raise DataError(
        f"{name!r} is a date, a time or another type whose unit R does not save with a model. "
        "In R, convert the column with as.numeric() and refit."
    )


def _response(name: str, r_class: str, call: RValue, classes: Sequence[str]) -> Variable:
    if not len(classes):
        response = _typed(name, r_class, ())
    else:
        response = _typed(name, "ordered" if r_class == "ordered" else "factor", classes)
        response = replace(response, categories=_own_values(r_class, classes))
    try:
        return response if call.kind == "symbol" else replace(response, expression=_text(call))
    except FormulaError:
        # Predicting does not need the response, so any R code may have computed it.
        return response


def _own_values(r_class: str, classes: Sequence[str]) -> pd.Index:
    """Classes that were numbers or logicals in R's data are predicted as such."""
    labels = pd.Index(classes)
    if r_class == "logical" and set(classes) <= {"FALSE", "TRUE"}:
        return pd.Index(labels == "TRUE")
    numbers = pd.to_numeric(labels, errors="coerce")
    return numbers if r_class == "numeric" and not numbers.hasnans else labels


def _computed(variable: Variable, call: RValue, learnt: RValue) -> Variable:
    """`learnt` is `call` with what it learnt from the training rows as further arguments."""
    function = function_name(call)
    if function not in LEARNING:
        return replace(variable, expression=_text(call))
    given = dict(zip(learnt.names, learnt.data, strict=False))
    column = parse(_text(call.data[call.names.index("x") if "x" in call.names else 1]))
    if function == "scale":
        state = _scale_state(variable, given)
        return replace(variable, expression=deparse(Call("scale", (column,)), True), state=state)
    state = _poly_state(variable, given)
    arguments = (column, Constant(float(variable.width)), Constant(not state))
    return replace(variable, expression=deparse(Call("poly", arguments), True), state=state)


def _scale_state(variable: Variable, given: Mapping[str, RValue]) -> tuple[float, ...]:
    """R adds `center` and `scale` as numbers, each only if it was applied."""
    numbers = {name: part for name, part in given.items() if part.kind in ("double", "integer")}
    if variable.kind != "numeric" or not numbers.keys() & {"center", "scale"}:
        raise DataError(f"The centre and scale of {variable.name} are not stored. {_REMEDY}")
    return tuple(
        float(numbers[name].scalar()) if name in numbers else default
        for name, default in (("center", 0.0), ("scale", 1.0))
    )


def _poly_state(variable: Variable, given: Mapping[str, RValue]) -> tuple[float, ...]:
    """Raw powers learn nothing. Several columns in one `poly` give a list of `coefs`."""
    if "coefs" in given and given["coefs"].names == ["alpha", "norm2"]:
        coefs = given["coefs"]
        return (*coefs["alpha"].floats().tolist(), *coefs["norm2"].floats().tolist())
    node = parse(variable.name)
    settings = node.arguments[1:] if isinstance(node, Call) else ()
    degrees = [Constant(float(variable.width))] * (len(settings) - 1)
    others = [part for part in settings if deparse(part) not in ("TRUE", "T")]
    if "coefs" in given or "raw" not in given or others != degrees:
        raise DataError(f"{variable.name} cannot be computed from what R stored. {_REMEDY}")
    return ()


def _text(call: RValue) -> str:
    """The expression for `call`, which must be one that we can compute."""
    text = r_text(call, exact=True)
    try:
        unknown = [name for name in _calls_in(parse(text)) if name not in {*FUNCTIONS, *OPERATORS}]
    except FormulaError:
        raise FormulaError(f"The term {text[:200]} is not supported. {_REMEDY}") from None
    if unknown:
        raise FormulaError(
            f"The term {text[:200]} is not supported, because of {unknown[0]}(). {_REMEDY}"
        )
    return text


def _calls_in(node: Node) -> Iterator[str]:
    if isinstance(node, Sum):
        for operand in (node.first, *(operand for _, operand in node.rest)):
            yield from _calls_in(operand)
    elif isinstance(node, Call):
        yield node.function
        for argument in node.arguments:
            yield from _calls_in(argument)
