"""The plot of a model's predictions over two of its predictors."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from pyrclass.core.arguments import whole
from pyrclass.core.columns import Column, as_factor, level_codes
from pyrclass.core.design import Variable
from pyrclass.core.errors import ArgumentError, DataError, listing
from pyrclass.core.formula.syntax import Name, names_in
from pyrclass.core.frame import pandas_values
from pyrclass.core.levels import level_label
from pyrclass.core.new_frame import new_frame
from pyrclass.core.plotting import axes, class_colours, plain, scatter_classes, tint
from pyrclass.core.table import Table
from pyrclass.core.typical import typical

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from pyrclass.core.fit import Fit


class _Axis(NamedTuple):
    """`grid` is coded as the column is. `edges` and `points` are positions on the axis."""

    grid: np.ndarray
    edges: np.ndarray
    points: np.ndarray
    ticks: tuple[str, ...]


def plot_regions(
    fit: Fit[Any],
    x: str | None,
    y: str | None,
    data: Any,
    level: Any,
    resolution: int,
    ax: Axes | None,
) -> Axes:
    table = Table(_training_data(fit) if data is None else data)
    columns = {name: _column(fit, table, name) for name in fit.design.data_columns}
    x, y = _two_names(list(columns), x, y)
    steps = whole("resolution", resolution, 2, 2000)
    across, up = _axis(x, columns[x], steps), _axis(y, columns[y], steps)

    cells = len(across.grid) * len(up.grid)
    values = {
        name: np.full(cells, typical(column.values[np.isfinite(column.values)], column.kind))
        for name, column in columns.items()
    }
    values[x], values[y] = (part.ravel() for part in np.meshgrid(across.grid, up.grid))
    grid = pd.DataFrame(
        {
            name: pandas_values(Variable.of(Name(name), column), values[name])
            for name, column in columns.items()
        }
    )
    ax = axes(ax)
    _draw_surface(ax, fit, grid, across, up, level)
    _draw_rows(ax, fit, _response(fit, table, data is None), across.points, up.points)
    for axis, name, scale in ((ax.xaxis, x, across), (ax.yaxis, y, up)):
        axis.set_label_text(plain(name))
        if scale.ticks:
            axis.set_ticks(range(1, len(scale.ticks) + 1), [plain(tick) for tick in scale.ticks])
    return ax


def _training_data(fit: Fit[Any]) -> pd.DataFrame:
    if fit.training is None or not set(fit.design.data_columns) <= set(fit.design.names):
        raise ArgumentError("plot_regions needs data=, since this fit does not hold the columns.")
    return fit.training.to_pandas()


def _column(fit: Fit[Any], table: Table, name: str) -> Column:
    """The column, as a factor if the model makes it one, so that the grid has only its levels."""
    column = table.column(name)
    made_factor = any(
        v.is_factor
        and v.expression.startswith(("factor(", "as.factor(", "ordered(", "as.ordered("))
        for v in fit.design.variables
        if name in names_in(v.node)
    )
    return as_factor(column).without_unused_levels() if made_factor or column.is_factor else column


def _two_names(names: list[str], x: str | None, y: str | None) -> tuple[str, str]:
    others = (name for name in names if name not in (x, y))
    pair = [next(others, None) if given is None else level_label(given) for given in (x, y)]
    if pair[0] is None or pair[1] is None or pair[0] == pair[1] or not set(pair) <= set(names):
        raise ArgumentError(f"x and y must be two of the model's predictors: {listing(names)}.")
    return pair[0], pair[1]


def _axis(name: str, column: Column, steps: int) -> _Axis:
    known = column.values[np.isfinite(column.values)]
    if not len(known):
        raise DataError(f"{name!r} has no values to plot.")
    if column.kind == "numeric":
        margin = 0.04 * (np.ptp(known) or 1.0)
        edges = np.linspace(known.min() - margin, known.max() + margin, steps + 1)
        return _Axis((edges[1:] + edges[:-1]) / 2, edges, column.values, ())
    ticks = column.levels or ("FALSE", "TRUE")
    shift = float(column.kind == "logical")
    places = np.arange(1.0, len(ticks) + 1)
    # A private generator, so that plotting never moves R's stream.
    jitter = np.random.default_rng(list(name.encode())).uniform(-0.3, 0.3, len(column.values))
    return _Axis(places - shift, np.append(0, places) + 0.5, column.values + shift + jitter, ticks)


def _draw_surface(
    ax: Axes, fit: Fit[Any], grid: pd.DataFrame, across: _Axis, up: _Axis, level: Any
) -> None:
    from matplotlib.colors import ListedColormap

    levels = fit.design.levels
    style: dict[str, Any]
    if level is not None:
        if level_label(level) not in levels:
            raise ArgumentError(
                f"level must be one of the classes {listing(levels)}, not {level!r}."
            )
        surface = fit.predict(grid, type="prob", seed=0).iloc[:, levels.index(level_label(level))]
        style, legend = {"cmap": "Greys", "vmin": 0, "vmax": 1, "alpha": 0.6}, f"P({level})"
    elif levels:
        surface = fit.predict(grid, seed=0).cat.codes.where(lambda codes: codes >= 0)
        tints = [tint(colour, 0.25) for colour in class_colours(len(levels))]
        style = {"cmap": ListedColormap(tints), "vmin": -0.5, "vmax": len(levels) - 0.5}
        legend = ""
    else:
        surface = fit.predict(grid, seed=0)
        style, legend = {"cmap": "viridis"}, f"predicted {surface.name}"
    cells = surface.to_numpy(np.float64).reshape(len(up.grid), len(across.grid))
    mesh = ax.pcolormesh(across.edges, up.edges, cells, rasterized=True, **style)
    if legend:
        ax.figure.colorbar(mesh, ax=ax, label=plain(legend), location="top" if levels else "right")


def _response(fit: Fit[Any], table: Table, training: bool) -> np.ndarray | None:
    response = fit.design.response
    if training and fit.training is not None:
        return fit.training.y
    if response is None or not all(name in table for name in names_in(response.node)):
        return None
    return new_frame(fit.design, table.frame, unseen="missing", response=True).y


def _draw_rows(
    ax: Axes, fit: Fit[Any], response: np.ndarray | None, x: np.ndarray, y: np.ndarray
) -> None:
    if response is None or response.ndim > 1:
        ax.scatter(x, y, s=10, color="0.3")
    elif fit.design.levels:
        scatter_classes(ax, x, y, level_codes(response), fit.design.levels)
    else:
        ax.scatter(x, y, s=22, c=response, norm=ax.collections[-1].norm, edgecolors="white")
