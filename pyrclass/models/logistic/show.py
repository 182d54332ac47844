"""The printout, summary and plot of a logistic regression."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pyrclass.core.design import Design
from pyrclass.core.model_matrix import term_names
from pyrclass.core.plotting import axes, class_colours, plain
from pyrclass.core.r_format import format_number, format_numbers, format_p_values, r_round, signif
from pyrclass.core.r_print import named_texts, text_matrix
from pyrclass.models.logistic.record import LogisticRecord

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_DIGITS = 4
_STARS = ((0.001, "***"), (0.01, "** "), (0.05, "*  "), (0.1, ".  "))
_LEGEND = "---\nSignif. codes:  0 '***' 0.001 '**' 0.01 '*' 0.05 '.' 0.1 ' ' 1"
_MOST_PLOTTED = 40


def coefficient_table(record: LogisticRecord, design: Design) -> pd.DataFrame:
    errors = record.standard_errors
    z = record.coefficients / errors
    p = [math.erfc(abs(value) / math.sqrt(2)) for value in z]
    columns = {"Estimate": record.coefficients, "Std. Error": errors, "z value": z, "Pr(>|z|)": p}
    return pd.DataFrame(columns, term_names(design))


def limit_headers(tail: float) -> list[str]:
    """Both percentages have the decimals that three digits of either need."""
    percentages = 100 * tail, 100 * (1 - tail)
    texts = (np.format_float_positional(value, 3, fractional=False) for value in percentages)
    decimals = max(len(text.partition(".")[2].rstrip("0")) for text in texts)
    return [f"{value:.{decimals}f} %" for value in percentages]


def fit_text(record: LogisticRecord, design: Design, call: str) -> str:
    # R leaves two spaces between these columns.
    names = [f"{name} " for name in term_names(design)]
    values = [f"{text} " for text in format_numbers(record.coefficients, _DIGITS)]
    figures = signif([record.null_deviance, record.deviance, record.aic], _DIGITS)
    null, residual, aic = map(format_number, figures)
    return (
        f"\nCall:  {call}\n\nCoefficients:\n{named_texts(names, values)}\n\n"
        f"Degrees of Freedom: {record.df_null} Total (i.e. Null);  {record.df_residual} Residual\n"
        f"{_dropped_line(record)}Null Deviance:\t    {null} \n"
        f"Residual Deviance: {residual} \tAIC: {aic}"
    )


def summary_text(record: LogisticRecord, design: Design, call: str) -> str:
    aliased = len(record.coefficients) - record.rank
    note = f" ({aliased} not defined because of singularities)" if aliased else ""
    null, residual = format_numbers([record.null_deviance, record.deviance], _DIGITS + 1)
    df_null, df_residual = format_numbers([record.df_null, record.df_residual])
    return (
        f"\nCall:\n{call}\n\nCoefficients:{note}\n"
        f"{_table_text(coefficient_table(record, design))}\n\n"
        "(Dispersion parameter for binomial family taken to be 1)\n\n"
        f"    Null deviance: {null}  on {df_null}  degrees of freedom\n"
        f"Residual deviance: {residual}  on {df_residual}  degrees of freedom\n"
        f"{_dropped_line(record)}AIC: {format_number(record.aic, _DIGITS + 1)}\n\n"
        f"Number of Fisher Scoring iterations: {record.iterations}\n"
    )


def _dropped_line(record: LogisticRecord) -> str:
    count, plural = record.n_dropped, "s" * (record.n_dropped > 1)
    return f"  ({count} observation{plural} deleted due to missingness)\n" if count else ""


def _table_text(table: pd.DataFrame) -> str:
    """R's `printCoefmat`. Estimates and errors share the decimals that the smallest needs."""
    values, p = table.to_numpy().T[:3], table["Pr(>|z|)"].to_numpy()
    sizes = np.abs(values[:2])
    decimals = max(1, _DIGITS - 1 - math.floor(math.log10(sizes[sizes > 0].min())))
    rounded = np.vstack([r_round(values[:2], decimals), r_round(values[2], _DIGITS - 1)])
    texts = format_numbers(rounded[:2].ravel(), _DIGITS, pad=False)
    cells = np.array([*texts, *format_numbers(rounded[2], _DIGITS, pad=False)], object)
    # A number that rounding made 0 is shown with digits of its own.
    lost = ((rounded == 0) & (values != 0)).ravel()
    cells[lost] = format_numbers(values.ravel()[lost], _DIGITS - 1)
    headers = list(table.columns)
    columns = [*cells.reshape(3, -1).tolist(), format_p_values(p, _DIGITS - 1)]
    if not (p < 0.1).any():
        return text_matrix(list(table.index), headers, columns)
    stars = [next((mark for limit, mark in _STARS if value <= limit), "   ") for value in p]
    width = max(len(mark.rstrip()) for mark in stars)
    stars = [mark[:width] for mark in stars]
    return f"{text_matrix(list(table.index), [*headers, ''], [*columns, stars])}\n{_LEGEND}"


def plot_coefficients(estimates: pd.Series, limits: pd.DataFrame, ax: Axes | None) -> Axes:
    """Each estimate with its interval. Of many, those furthest from 0 in errors are drawn."""
    values, reach = estimates.to_numpy(), limits.iloc[:, 1].to_numpy() - estimates.to_numpy()
    known = np.flatnonzero(~np.isnan(values))
    with np.errstate(divide="ignore", invalid="ignore"):
        strongest = np.argsort(-np.abs(values[known]) / reach[known])
    shown = np.sort(known[strongest[:_MOST_PLOTTED]])
    ax = axes(ax, (6.4, max(2.4, 1 + 0.25 * len(shown))))
    heights = -np.arange(len(shown))
    ax.axvline(0, color="0.6", linewidth=0.8)
    ax.errorbar(values[shown], heights, xerr=reach[shown], fmt="o", color=class_colours(1)[0])
    ax.set_yticks(heights, [plain(name) for name in estimates.index[shown]])
    ax.set(xlabel="Change in log odds, with 95% Wald interval", ylim=(0.4 - len(shown), 0.6))
    if len(shown) < len(known):
        ax.set_title(f"The {len(shown)} of {len(known):,} terms with the largest |z|")
    return ax
