"""What every result offers: R's printout, broom's tables and a notebook view."""

from __future__ import annotations

import html
from abc import ABC, abstractmethod

import pandas as pd

_HTML_ROWS = 20
_HTML_COLUMNS = 16


def _table_html(table: pd.DataFrame) -> str:
    limits = {"max_rows": _HTML_ROWS, "max_cols": _HTML_COLUMNS}
    # Adding 0 turns a negative zero into a plain one.
    return table.to_html(index=False, border=0, float_format=lambda x: f"{x + 0:.5g}", **limits)


class Result(ABC):
    @abstractmethod
    def __str__(self) -> str:
        """The text that R prints."""

    @abstractmethod
    def tidy(self) -> pd.DataFrame:
        """One row for each component, such as a coefficient, node or class."""

    @abstractmethod
    def glance(self) -> pd.DataFrame:
        """One row of overall figures."""

    def _title(self) -> str:
        return type(self).__name__

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        tables = map(_table_html, (self.glance(), self.tidy()))
        body = f"<p><strong>{html.escape(self._title()[:300])}</strong></p>{''.join(tables)}"
        # Without these classes, MathJax would typeset a label between two dollar signs.
        return f'<div class="tex2jax_ignore mathjax_ignore">{body}</div>'
