"""The printouts and the plot of a multinomial logistic model."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from pyrclass.core.design import Design
from pyrclass.core.model_matrix import term_names
from pyrclass.core.plotting import MARKERS, axes, class_colours, plain
from pyrclass.core.r_format import format_number
from pyrclass.core.r_print import named_vector, number_matrix
from pyrclass.models.multinom.record import MultinomRecord

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_PLOTTED_TERMS = 40


def class_labels(record: MultinomRecord, design: Design) -> list[str]:
    return [design.levels[k] for k in record.network.classes[1:]]


def _framed(record: MultinomRecord, call: str, body: str) -> str:
    deviance = 2 * record.network.value
    return (
        f"Call:\n{call}\n\nCoefficients:\n{body}\n\nResidual Deviance: {format_number(deviance)} \n"
        f"AIC: {format_number(deviance + 2 * record.edf)} "
    )


def fit_text(record: MultinomRecord, design: Design, call: str) -> str:
    labels, terms = class_labels(record, design), term_names(design)
    if len(labels) == 1:
        return _framed(record, call, named_vector(terms, record.coefficients[0]))
    return _framed(record, call, number_matrix(labels, terms, record.coefficients))


def summary_text(
    record: MultinomRecord, design: Design, call: str, errors: np.ndarray, wald: bool, digits: int
) -> str:
    labels, terms = class_labels(record, design), term_names(design)
    with np.errstate(all="ignore"):
        tables = [record.coefficients, errors, record.coefficients / errors][: 2 + wald]
    if len(labels) == 1:
        headers = ["Values", "Std. Err.", "Value/SE"][: len(tables)]
        body = number_matrix(terms, headers, np.vstack(tables).T, digits, nan="NaN")
    else:
        titles = ["", "\n\nStd. Errors:\n", "\n\nValue/SE (Wald statistics):\n"]
        body = "".join(
            title + number_matrix(labels, terms, table, digits, nan="NaN")
            for title, table in zip(titles, tables, strict=False)
        )
    return _framed(record, call, body)


def plot_coefficients(record: MultinomRecord, design: Design, ax: Axes | None) -> Axes:
    terms, labels, values = term_names(design), class_labels(record, design), record.coefficients
    slopes = np.arange(int(design.intercept and len(terms) > 1), len(terms))
    largest = np.argsort(-np.abs(values[:, slopes]).max(axis=0), kind="stable")
    shown = np.sort(slopes[largest[:_MOST_PLOTTED_TERMS]])
    ax = axes(ax, (7, max(3, 1.2 + 0.3 * len(shown))))
    ax.axvline(0, color="0.6", linewidth=0.8)
    for k, (label, colour) in enumerate(zip(labels, class_colours(len(labels)), strict=True)):
        heights = np.arange(len(shown)) + 0.5 * ((k + 0.5) / len(labels) - 0.5)
        marker = MARKERS[k % len(MARKERS)]
        ax.scatter(values[k, shown], heights, color=colour, marker=marker, label=plain(label))
    ax.set_yticks(range(len(shown)), [plain(terms[j]) for j in shown])
    baseline = plain(design.levels[record.network.classes[0]])
    ax.set(xlabel=f"Change in log odds against {baseline}", ylim=(len(shown) - 0.5, -0.5))
    if len(shown) < len(slopes):
        ax.set_title(f"The {len(shown)} largest of {len(slopes):,} terms")
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False, ncols=1 + len(labels) // 20)
    return ax
