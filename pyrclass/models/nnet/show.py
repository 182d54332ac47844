"""The printouts and the diagram of a neural network."""

from __future__ import annotations

import itertools
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pyrclass.core.design import Design
from pyrclass.core.model_matrix import column_names
from pyrclass.core.plotting import axes, class_colours, plain
from pyrclass.core.r_format import format_number, format_numbers, r_round
from pyrclass.core.r_print import named_texts
from pyrclass.network.record import Network, Wiring

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_KIND_TEXTS = {
    "logistic": "",
    "linear": " linear output units ",
    "entropy": " entropy fitting ",
    "softmax": " softmax modelling ",
}
_MOST_LABELS = 60


def _shape_line(wiring: Wiring) -> str:
    shape = f"{wiring.inputs}-{wiring.size}-{wiring.outputs}"
    return f"a {shape} network with {wiring.n_weights} weights"


def _options_line(network: Network) -> str:
    skip = " skip-layer connections " if network.wiring.skip else ""
    decay = f" decay={format_number(network.decay[0])}" if network.decay[0] > 0 else ""
    return f"options were -{skip}{_KIND_TEXTS[network.wiring.kind]}{decay}"


def network_text(network: Network, design: Design) -> str:
    assert design.response is not None
    inputs, output = " ".join(column_names(design)), design.response.label
    names = f"inputs: {inputs} \noutput(s): {output} "
    return "\n".join([_shape_line(network.wiring), names, _options_line(network)])


def weights_text(network: Network, wts: pd.Series) -> str:
    names, texts = list(wts.index), format_numbers(r_round(network.wts, 2))
    spans = itertools.pairwise(network.wiring.starts[network.wiring.first_hidden :])
    units = [named_texts(names[start:end], texts[start:end]) for start, end in spans]
    return "\n".join([_shape_line(network.wiring), _options_line(network), *units])


def _places(wiring: Wiring) -> np.ndarray:
    """The coordinates of each unit, in three columns, with the bias above them."""
    layers = enumerate((wiring.inputs, wiring.size, wiring.outputs))
    places = [(x, 1 - (j + 0.5) / count) for x, count in layers for j in range(count)]
    return np.array([(0.6, 1.08), *places])


def plot_network(network: Network, design: Design, ax: Axes | None) -> Axes:
    from matplotlib.collections import LineCollection

    assert design.response is not None
    wiring, places = network.wiring, _places(network.wiring)
    tallest = max(wiring.inputs, wiring.size, wiring.outputs)
    ax = axes(ax, (7.5, min(12, max(4, 0.25 * tallest))))
    positive, negative = class_colours(2)
    sizes = np.abs(network.wts)
    links = LineCollection(
        list(np.stack([places[wiring.sources], places[wiring.receivers]], axis=1)),
        colors=[positive if weight > 0 else negative for weight in network.wts],
        linewidths=0.2 + 4 * (sizes / (sizes.max() or 1)),
        alpha=0.75,
    )
    ax.add_collection(links)
    ax.scatter(*places.T, s=min(220, 4000 / tallest), color="white", edgecolors="0.2", zorder=3)
    outputs = [design.levels[k] for k in network.classes[-wiring.outputs :]]
    for first, names, shift, side in (
        (0, ["bias", *column_names(design)], -12, "right"),
        (wiring.first_output, outputs or [design.response.name], 12, "left"),
    ):
        style: dict[str, Any] = {"textcoords": "offset points", "ha": side, "va": "center"}
        if len(names) <= _MOST_LABELS:
            for place, name in zip(places[first:], names, strict=False):
                ax.annotate(plain(name), tuple(place), (shift, 0), **style)
    ax.plot([], [], color=positive, label="positive weight")
    ax.plot([], [], color=negative, label="negative weight")
    ax.legend(loc="upper center", bbox_to_anchor=(0.5, 0.02), ncols=2, frameon=False)
    ax.set(xlim=(-0.15, 2.15), ylim=(-0.05, 1.15), title=_shape_line(wiring).capitalize())
    ax.set_axis_off()
    return ax
