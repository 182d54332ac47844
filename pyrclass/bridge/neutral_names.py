"""R sees the variables as v1_, v2_ and so on, and the response as v0_.

So no name of the user's is ever parsed by R, and names that break R's packages are harmless.
"""

from __future__ import annotations

import re

from pyrclass.core.design import Design

RESPONSE = "v0_"
OFFSET = "offset_"


def variable_names(design: Design) -> list[str]:
    return [f"v{number}_" for number in range(1, len(design.variables) + 1)]


def neutral_formula(design: Design) -> str:
    names = variable_names(design)
    terms = " + ".join(":".join(names[position] for position in term) for term in design.terms)
    if not design.is_additive:
        # R orders the columns of an interaction by each variable's first mention.
        terms = "({0}) - ({0}) + {1}".format(" + ".join(names), terms)
    elif names and not design.offsets:
        # Thousands of terms written out would overflow R's stack.
        terms = "."
    response = RESPONSE if design.response else ""
    offset = f" + offset({OFFSET})" if design.offsets else ""
    return f"{response} ~ {terms or 1}{offset}{'' if design.intercept else ' - 1'}"


def with_own_names(message: str, design: Design | None) -> str:
    if design is None:
        return message
    names = dict(zip(variable_names(design), design.names, strict=True))
    names[RESPONSE] = design.response.name if design.response else RESPONSE
    return re.sub(r"\bv\d+_", lambda found: names.get(found[0], found[0]), message)
