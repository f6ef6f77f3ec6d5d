"""Axes layout, colors, legends and tick labels that the displays share."""

from collections.abc import Sequence
from datetime import timedelta
from math import ceil
from typing import Any

import numpy as np
from numpy.typing import NDArray
lazy from matplotlib import colormaps, dates, pyplot, ticker
lazy from matplotlib.artist import Artist
lazy from matplotlib.axes import Axes
lazy from matplotlib.axis import Axis, XAxis

from ..._typing import FloatArray

# For user-supplied strings, in which dollar signs must not start mathtext.
LITERAL_TEXT_OPTIONS: frozendict[str, Any] = frozendict(parse_math=False, usetex=False)
MAX_CATEGORY_TICKS = 20
MISSING_CATEGORY_LABEL = "(missing or rare)"
_MAX_GRID_COLUMNS = 3
_SECONDS_PER_DAY = 86_400


def resolve_axes(ax: Axes | None) -> Axes:
    """Return `ax`, or the axes of a new figure if it is None."""
    return pyplot.subplots(layout="constrained")[1] if ax is None else ax


def resolve_axes_grid(ax: Any, count: int, row_height: float) -> NDArray[Any]:
    """Return `count` axes: those in `ax`, a subdivision of `ax`, or a new figure's."""
    if ax is not None and not isinstance(ax, Axes):
        axes = np.asarray(ax, object).ravel()
        if len(axes) != count:
            raise ValueError(f"Expected ax to have {count} axes; got {len(axes)}.")
        return axes
    if ax is not None and count == 1:
        return np.array([ax])
    row_count = ceil(count / _MAX_GRID_COLUMNS)
    column_count = ceil(count / row_count)
    if ax is None:
        size = (3.3 * column_count + 0.8, row_height * row_count)
        figure: Any = pyplot.figure(figsize=size, layout="constrained")
        grid = figure.add_gridspec(row_count, column_count)
    elif (subplot_spec := ax.get_subplotspec()) is not None:
        ax.set_axis_off()
        figure, grid = ax.figure, subplot_spec.subgridspec(row_count, column_count)
    else:
        raise ValueError(f"ax must be a subplot, or an array of {count} axes.")
    return np.array([figure.add_subplot(grid[index]) for index in range(count)])


def get_class_colors(class_count: int) -> FloatArray:
    """Return RGBA colors of shape (class_count, 4)."""
    if class_count <= 10:
        return colormaps["tab10"](np.arange(class_count))
    return colormaps["turbo"](np.linspace(0, 1, class_count))


def add_legend(
    ax: Axes, handles: Sequence[Artist], labels: Sequence[Any], **options: Any
) -> None:
    legend = ax.legend(handles, list(map(str, labels)), frameon=False, **options)
    for text in legend.get_texts():
        text.set(**LITERAL_TEXT_OPTIONS)


def add_grid_legend(
    axes: NDArray[Any], handles: Sequence[Artist], labels: Sequence[Any]
) -> None:
    """Add one legend for all `axes`, to the right of the first row."""
    top_right = max(axes, key=lambda ax: tuple(ax.get_position(original=True).max))
    add_legend(
        top_right,
        handles,
        labels,
        loc="upper left",
        bbox_to_anchor=(1, 1),
        ncols=ceil(len(labels) / 10),
        fontsize="small",
    )


def to_axis_units(kind: str, values: Any) -> Any:
    """Convert encoded values of a feature of this `kind` to data coordinates."""
    if kind == "datetime":
        epoch = dates.date2num(np.datetime64(0, "s"))
        return epoch + np.divide(values, _SECONDS_PER_DAY)
    return values


def format_value(kind: str, value: float) -> str:
    """Format an encoded number, datetime, duration or time of day."""
    if kind == "datetime":
        return np.datetime_as_string(np.datetime64(round(value), "s"), "auto").item()
    if kind == "number":
        return f"{value:.4g}" if abs(value) < 1000 else f"{value:,.0f}"
    time, _, fraction = str(timedelta(seconds=abs(float(value)))).partition(".")
    return ("-" if value < 0 else "") + time + f".{fraction}".rstrip("0.")


def configure_axis(axis: Axis, label: str, kind: str) -> None:
    """Set the label, tick locator and formatter for a feature of this `kind`."""
    axis.set_label_text(label, **LITERAL_TEXT_OPTIONS)
    if kind == "datetime":
        locator = dates.AutoDateLocator(minticks=3, maxticks=7)
        axis.set_major_locator(locator)
        axis.set_major_formatter(dates.ConciseDateFormatter(locator))
    elif kind in {"duration", "time of day"}:
        axis.set_major_locator(ticker.MaxNLocator(3, steps=[1, 1.8, 3.6, 7.2, 10]))
        axis.set_major_formatter(lambda seconds, _: format_value(kind, seconds))
    elif kind == "number":
        axis.set_major_locator(
            ticker.MaxNLocator("auto", steps=[1, 2, 5, 10], min_n_ticks=3)
        )


def set_category_ticks(axis: Axis, categories: Sequence[Any]) -> None:
    """Label position i with `categories[i]`, skipping some if there are too many."""
    step = ceil(len(categories) / (MAX_CATEGORY_TICKS + 1)) or 1  # + 1 for missing
    ticks = range(0, len(categories), step)
    options: dict[str, Any] = dict(LITERAL_TEXT_OPTIONS, fontsize="small")
    if isinstance(axis, XAxis):
        options.update(rotation=45, ha="right", rotation_mode="anchor")
    axis.set_ticks(ticks, [str(categories[tick]) for tick in ticks], **options)


def compute_padded_limits(values: FloatArray) -> tuple[float, float]:
    """Return axis limits that enclose the non-missing `values`."""
    values = values[~np.isnan(values)]
    low, high = (values.min(), values.max()) if len(values) else (0, 0)
    padding = 0.1 * (high - low) or 0.5 * abs(low) or 0.5
    return low - padding, high + padding
