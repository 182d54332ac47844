"""The tables, printout and plot of a naive Bayes classifier."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from pyrclass.core.design import Design
from pyrclass.core.plotting import axes, class_colours, plain
from pyrclass.core.r_format import format_numbers
from pyrclass.core.r_print import named_vector, number_matrix, text_matrix
from pyrclass.models.naive_bayes.bins import bin_labels
from pyrclass.models.naive_bayes.record import NaiveBayesRecord

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_BARS = 30


class Conditional(NamedTuple):
    """One predictor's table, with a row for each class. A normal one has no `levels`."""

    name: str
    levels: list[str]
    values: np.ndarray

    @property
    def headers(self) -> list[str]:
        return self.levels or ["mean", "sd"]


def class_labels(record: NaiveBayesRecord, design: Design) -> list[str]:
    return [design.levels[position] for position in record.classes]


def conditionals(record: NaiveBayesRecord, design: Design) -> Iterator[Conditional]:
    breaks, tabled = record.layout.breaks_by_predictor(design), record.layout.tabled
    moments = iter(np.stack([record.means.T, record.sds.T], axis=2))
    for position, variable in enumerate(design.variables):
        if position in tabled:
            levels = bin_labels(breaks[position]) if position in breaks else variable.level_names
            yield Conditional(variable.name, list(levels), record.tables[:, tabled[position]])
        else:
            yield Conditional(variable.name, [], next(moments))


def fit_text(record: NaiveBayesRecord, design: Design, call: str) -> str:
    labels = class_labels(record, design)
    prior = named_vector(labels, record.counts / record.counts.sum())
    tables = "\n\n".join(_table_text(table, labels) for table in conditionals(record, design))
    return (
        f"\nNaive Bayes Classifier for Discrete Predictors\n\nCall:\n{call}\n\n"
        f"A-priori probabilities:\nY\n{prior}\n\nConditional probabilities:\n{tables}\n"
    )


def _table_text(table: Conditional, labels: list[str]) -> str:
    titles = ("Y", table.name)
    if not table.levels:
        return number_matrix(labels, ["[,1]", "[,2]"], table.values, titles=titles)
    cells = np.reshape(format_numbers(table.values.T.ravel()), (-1, len(labels)))
    return text_matrix(labels, table.levels, cells.tolist(), titles)


def plot_conditional(table: Conditional, labels: list[str], ax: Axes | None) -> Axes:
    ax = axes(ax)
    styles = [
        {"color": colour, "label": plain(label)}
        for colour, label in zip(class_colours(len(labels)), labels, strict=True)
    ]
    (_draw_bars if table.levels else _draw_densities)(ax, table, styles)
    ax.set_xlabel(plain(table.name))
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return ax


def _draw_densities(ax: Axes, table: Conditional, styles: list[dict[str, object]]) -> None:
    z = np.linspace(-4, 4, 201)
    for (mean, sd), style in zip(table.values, styles, strict=True):
        if sd > 0:
            ax.plot(mean + sd * z, np.exp(-z * z / 2) / (sd * np.sqrt(2 * np.pi)), **style)
        else:
            ax.axvline(mean, **style)
    ax.set(ylabel="Density within the class", ylim=(0, None))


def _draw_bars(ax: Axes, table: Conditional, styles: list[dict[str, object]]) -> None:
    shown = np.sort(np.argsort(-table.values.sum(axis=0), kind="stable")[:_MOST_BARS])
    places, width = np.arange(len(shown)), 0.8 / len(styles)
    for group, style in enumerate(styles):
        ax.bar(places - 0.4 + (group + 0.5) * width, table.values[group, shown], width, **style)
    names = [plain(table.levels[j]) for j in shown]
    ax.set_xticks(places, names, rotation=90 * (sum(map(len, names)) > 50))
    ax.set_ylabel("Probability within the class")
    if len(shown) < len(table.levels):
        ax.set_title(f"The commonest {len(shown)} of {len(table.levels):,} levels")
