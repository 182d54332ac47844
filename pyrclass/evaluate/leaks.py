"""`check_leaks`: predictors that identify rows or give the response away."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pyrclass.core.arguments import public
from pyrclass.core.design import Variable
from pyrclass.core.errors import DataError, FormulaError
from pyrclass.core.plotting import axes, class_colours, plain
from pyrclass.core.result import Result
from pyrclass.core.training_frame import model_frame
from pyrclass.evaluate.lookup import errors_removed, value_groups

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_IDENTIFIER_SHARE = 0.9
_FEWEST_IDENTIFIED = 10
# A measurement can be an honest and strong predictor, as petal width is, so its bar is higher.
_LIMIT_FOR_LABELS, _LIMIT_FOR_MEASUREMENTS = 0.8, 0.95
_MOST_NUMERIC_CLASSES = 20
_PLOTTED = 25
_COLUMNS = ["predictor", "problem", "strength", "distinct", "recorded", "reason"]


@public
def check_leaks(formula: str, data: Any) -> LeakCheck:
    """Flag predictors that identify rows, or that alone all but settle the response.

    A predictor's `strength` is the share of the errors of a constant guess that it removes on its
    own, leaving each row out in turn. A flag is a reason to ask whether the value is known before
    the response is; only the analyst can tell. A numeric response with up to 20 whole values
    counts as classes.
    """
    frame = model_frame(formula, data, na_action="pass", allow_offset=True)
    response = frame.design.response
    assert response is not None and frame.y is not None
    if response.kind == "matrix":
        raise FormulaError("check_leaks needs a response of one column.")
    rows = np.isfinite(frame.y)
    codes, distinct = pd.factorize(frame.y[rows], sort=True)
    if len(distinct) < 2:
        raise DataError(f"The response {response.name!r} has fewer than two different values.")
    few = len(distinct) <= min(_MOST_NUMERIC_CLASSES, len(codes) / 2) and not (distinct % 1).any()
    y = codes if response.is_factor or few else frame.y[rows]
    # The first column of poly(x) is x on another scale.
    findings = [
        _examine(variable, frame.columns[start, rows], y)
        for variable, start in zip(frame.design.variables, frame.design.starts, strict=False)
    ]
    return LeakCheck(pd.DataFrame(findings, columns=_COLUMNS), response.name)


def _examine(variable: Variable, values: np.ndarray, y: np.ndarray) -> tuple[Any, ...]:
    # R reads an empty text field as a level, not as missing.
    blanks = [number for number, level in enumerate(variable.levels, 1) if not level.strip()]
    values = np.where(np.isin(values, blanks), np.nan, values)
    known = values[~np.isnan(values)]
    distinct = len(pd.unique(known))
    measured = variable.kind in ("numeric", "matrix") and distinct > 2
    groups = value_groups(values, y, measured)
    overall, recorded = errors_removed(groups, y, ~np.isnan(values))
    strength, problem, reason = max(overall, recorded), "", ""
    if strength >= (
        _LIMIT_FOR_MEASUREMENTS if measured or y.dtype.kind == "f" else _LIMIT_FOR_LABELS
    ):
        where = "" if overall >= recorded - 0.01 else " where it is recorded"
        problem = "gives the response away"
        reason = f"alone removes {strength:.0%} of the errors{where}"
    if _identifies(variable, known, distinct):
        problem, reason = "identifier", f"{distinct} different values in {len(known)} rows"
    return variable.name, problem, strength, distinct, len(known), reason


def _identifies(variable: Variable, known: np.ndarray, distinct: int) -> bool:
    """Nearly unique labels, or unique whole numbers that count or follow the rows."""
    if distinct < max(_FEWEST_IDENTIFIED, _IDENTIFIER_SHARE * len(known)):
        return False
    if variable.is_factor:
        return True
    if distinct < len(known) or not np.isfinite(known).all() or (known % 1).any():
        return False
    steps = np.diff(known)
    return bool((steps > 0).all() or (steps < 0).all() or np.ptp(known) < 2 * len(known))


class LeakCheck(Result):
    """`flagged` lists the suspects' names, and `table` has a row for every predictor."""

    def __init__(self, table: pd.DataFrame, response: str) -> None:
        self._table = table.sort_values("strength", ascending=False, kind="stable")
        self._suspects, self.response = table[table["problem"] != ""], response

    @property
    def flagged(self) -> list[str]:
        return self._suspects["predictor"].tolist()

    @property
    def table(self) -> pd.DataFrame:
        return self._table.set_index("predictor")

    def tidy(self) -> pd.DataFrame:
        ordered = self._table.sort_values("problem", key=lambda text: text == "", kind="stable")
        return ordered.reset_index(drop=True)

    def glance(self) -> pd.DataFrame:
        sizes = {"predictors": len(self._table), "flagged": len(self._suspects)}
        return pd.DataFrame([{"response": self.response} | sizes])

    def _title(self) -> str:
        return f"Leak check for {self.response}"

    def __str__(self) -> str:
        lines = [
            f"  {row.predictor!r}: {row.problem} ({row.reason})"
            for row in self._suspects.itertuples()
        ]
        count = f"{len(lines) or 'None'} of {len(self._table)} predictors flagged"
        return "\n".join([f"{self._title()}. {count}{':' if lines else '.'}", *lines])

    @public
    def plot(self, ax: Axes | None = None) -> Axes:
        """The strength of the suspects and of the strongest other predictors."""
        shown = self.tidy().head(_PLOTTED)
        ax, heights = axes(ax, (6.4, 1.2 + 0.25 * len(shown))), -np.arange(len(shown))
        colours = [class_colours(4)[3 if problem else 0] for problem in shown["problem"]]
        bars = ax.barh(heights, shown["strength"], color=colours)
        ax.bar_label(bars, shown["problem"].tolist(), padding=3, fontsize="small")
        ax.set_yticks(heights, [plain(name) for name in shown["predictor"]])
        ax.set(xlabel="Share of the errors that the predictor removes alone", xlim=(0, 1.6))
        ax.set_xticks(np.linspace(0, 1, 6))
        return ax
