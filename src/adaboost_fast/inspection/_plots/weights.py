"""Scatter plots of the sample weights in selected rounds."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
lazy from matplotlib.axes import Axes
lazy from matplotlib.axis import Axis
lazy from matplotlib.collections import LineCollection, PathCollection
lazy from matplotlib.colors import ListedColormap, Normalize
lazy from matplotlib.lines import Line2D

from ..._estimators import prepare_replay
from ..._input import Schema, validate_targets
from ..._model.ensemble import Ensemble
from ..._model.tree_ensemble import TreeEnsemble
from ..._typing import BoolArray, FloatArray
from .._columns import get_feature_name
from .._validation import validate_round_numbers
from . import axes_utils
from .projection import FeatureProjection, project_samples
from .regions import DecisionRegions, compute_decision_regions, predict_round

# In square points.
_TOTAL_MARKER_AREA, _MAX_MARKER_AREA = 3500, 500


@dataclass(frozen=True, eq=False)
class Panel:
    """The data of one round's subplot."""

    title: str
    weights: FloatArray
    is_misclassified: BoolArray
    regions: DecisionRegions | None


class _AxisData(NamedTuple):
    kind: str
    coordinates: FloatArray  # of the samples
    limits: FloatArray  # in data coordinates


class SampleWeightDisplay:
    """Scatter plots of two features, with marker area proportional to sample weight.

    Each subplot shows one round. Its background is the prediction of that round's
    estimator, if this depends only on the plotted features. Misclassified samples have
    a black outline; their weights increase in the next round. Samples with a missing
    value in a plotted numeric or time feature are omitted.

    Use `from_estimator` to create an instance.

    Attributes
    ----------
    scatters_ : list of matplotlib PathCollection
        The markers of each round.
    axes_ : ndarray of matplotlib Axes
        The subplots.
    figure_ : matplotlib Figure
        The figure that contains `axes_`.
    """

    def __init__(
        self,
        *,
        plane: FeatureProjection,
        panels: Sequence[Panel],
        targets: NDArray[Any],
        classes: NDArray[Any] | None,
    ) -> None:
        self._projection, self._panels = plane, panels
        self._targets, self._classes = targets, classes

    @classmethod
    def from_estimator(
        cls,
        model: Any,
        X: Any,
        y: ArrayLike,
        *,
        rounds: Iterable[int] | int | None = None,
        features: Iterable[int | str] | int | str | None = None,
        sample_weight: ArrayLike | None = None,
        ax: Any = None,
    ) -> Self:
        """Plot the sample weights at the start of selected rounds, and their splits.

        Parameters
        ----------
        model : estimator
            A fitted classifier or regressor.
        X, y : array-like
            The training data.
        rounds : int or iterable of int, default=None
            The 1-based numbers of the rounds to plot. If None, the first three.
        features : list of int or str, default=None
            Two column indices or names, or one to plot against y. If None, the two
            most important features of the plotted trees, or the first two features for
            other base estimators.
        sample_weight : array-like of shape (n_samples,), default=None
            The weights passed to `fit`.
        ax : matplotlib Axes or array-like of Axes, default=None
            One Axes per round, or a single one to subdivide. If None, a new figure is
            created.

        Returns
        -------
        display : SampleWeightDisplay
            The artists.
        """
        replay = prepare_replay(model, X, y, sample_weight)
        fitted_model, ensemble = replay.model, replay.model.ensemble
        if rounds is None:
            rounds = [1, 2, 3][: len(ensemble)]
        round_numbers = validate_round_numbers(fitted_model, rounds)
        projection = project_samples(
            fitted_model, X, features, round_numbers, type(model).__name__
        )
        targets: NDArray[Any] = (
            validate_targets(y, replay.n_rows)
            if fitted_model.classes is None
            else fitted_model.encode_labels(y, replay.n_rows)
        )

        def make_panel(round_number: int, weights: FloatArray) -> Panel:
            one_round = ensemble.slice_rounds(round_number - 1, round_number)
            is_misclassified = np.zeros(replay.n_rows, bool)
            if fitted_model.classes is not None:
                predictions, _ = predict_round(
                    fitted_model, one_round, replay.data, model.n_jobs
                )
                is_misclassified = predictions != targets
            return Panel(
                _format_title(round_number, one_round, projection.schema),
                replay.scatter_to_input_order(weights),
                is_misclassified,
                compute_decision_regions(fitted_model, one_round, projection, X),
            )

        staged_weights = islice(replay.iterate_weights(), max(round_numbers))
        panels = {
            round_number: make_panel(round_number, weights)
            for round_number, weights in enumerate(staged_weights, start=1)
            if round_number in round_numbers
        }
        return cls(
            plane=projection,
            panels=[panels[round_number] for round_number in round_numbers],
            targets=targets,
            classes=fitted_model.classes,
        ).plot(ax)

    def plot(self, ax: Any = None) -> Self:
        """Plot on `ax`, as described in `from_estimator`, and return the display."""
        self.axes_ = axes_utils.resolve_axes_grid(ax, len(self._panels), row_height=3.5)
        self.figure_ = self.axes_[0].figure
        max_weight = max(panel.weights.max() for panel in self._panels)
        total_area = min(_TOTAL_MARKER_AREA, _MAX_MARKER_AREA / max_weight)
        self.scatters_ = [
            self._plot_panel(subplot, panel, total_area)
            for subplot, panel in zip(self.axes_, self._panels, strict=True)
        ]
        if self._classes is None:
            self.figure_.colorbar(self.scatters_[0], ax=self.axes_, label="Target")
            return self
        handles = [
            Line2D([], [], color=color, marker="o", ls="")
            for color in axes_utils.get_class_colors(len(self._classes))
        ]
        outline = Line2D([], [], color="black", marker="o", ls="", fillstyle="none")
        axes_utils.add_grid_legend(
            self.axes_, [*handles, outline], [*self._classes, "misclassified"]
        )
        return self

    def _plot_panel(self, ax: Axes, panel: Panel, total_area: float) -> PathCollection:
        x, y = self._configure_axis(ax.xaxis, 0), self._configure_axis(ax.yaxis, 1)
        if panel.regions is not None:
            self._plot_regions(ax, panel.regions, x, y)
        is_complete = ~np.isnan(x.coordinates) & ~np.isnan(y.coordinates)
        rows = np.flatnonzero((panel.weights > 0) & is_complete)
        # Draw large markers first, so that they do not cover small ones.
        rows = rows[np.argsort(-panel.weights[rows], stable=True)]
        # Opaque black if misclassified, otherwise transparent.
        edge_colors: Any = np.outer(panel.is_misclassified[rows], [0, 0, 0, 1])
        scatter = ax.scatter(
            x.coordinates[rows],
            y.coordinates[rows],
            s=np.maximum(total_area * panel.weights[rows], 1),
            c=self._targets[rows],
            edgecolors=edge_colors,
            # Proportional to the mean marker size, so that the fill stays visible.
            linewidths=min(np.sqrt(total_area / len(panel.weights)) / 6, 1.5),
            zorder=3,
            **self._make_color_options(),
        )
        ax.set(xlim=x.limits, ylim=y.limits)
        ax.set_title(panel.title, fontsize="medium", **axes_utils.LITERAL_TEXT_OPTIONS)
        return scatter

    def _plot_regions(
        self, ax: Axes, regions: DecisionRegions, x: _AxisData, y: _AxisData
    ) -> None:
        # With one feature, each region spans the whole y-axis.
        edges = [axes_utils.to_axis_units(x.kind, regions.edges[0]), y.limits]
        if len(regions.edges) == 2:
            edges[1] = axes_utils.to_axis_units(y.kind, regions.edges[1])
        color_options = self._make_color_options()
        ax.pcolormesh(*edges, regions.predictions, alpha=0.15, **color_options)
        segments = list(replace(regions, edges=edges).compute_boundaries())
        ax.add_collection(LineCollection(segments, color="0.25", linewidth=1))

    def _configure_axis(self, axis: Axis, index: int) -> _AxisData:
        """Set up the x-axis (`index` 0) or y-axis (1) for its feature or the target."""
        projection = self._projection
        if index < len(projection.features):
            feature = projection.features[index]
            label = get_feature_name(projection.schema, feature)
            kind = projection.schema.get_column(feature).kind
            values, categories = projection.columns[index], projection.categories[index]
            limits = projection.compute_limits(index)
        elif self._classes is None:
            label, kind = "Target", "number"
            values, categories = self._targets, []
            limits = axes_utils.compute_padded_limits(values)
        else:
            label, kind = "Class", "levels"
            values, categories = self._targets, list(self._classes)
            limits = -0.5, len(categories) - 0.5
        axes_utils.configure_axis(axis, label, kind)
        if categories:
            axes_utils.set_category_ticks(axis, categories)
            # The seed is fixed, so that every subplot has the same jitter.
            jitter = np.random.default_rng(index).uniform(-0.35, 0.35, len(values))
            values = values + jitter
        return _AxisData(
            kind,
            axes_utils.to_axis_units(kind, values),
            axes_utils.to_axis_units(kind, np.array(limits)),
        )

    def _make_color_options(self) -> dict[str, Any]:
        if self._classes is None:
            norm = Normalize(self._targets.min(), self._targets.max())
            return {"cmap": "viridis", "norm": norm}
        colormap = ListedColormap(axes_utils.get_class_colors(len(self._classes)))
        return {"cmap": colormap, "norm": Normalize(-0.5, colormap.N - 0.5)}


def _format_title(round_number: int, one_round: Ensemble, schema: Schema) -> str:
    title = f"Round {round_number}"
    if isinstance(one_round, TreeEnsemble) and one_round.is_stump[0]:
        title += f": {_format_root_split(one_round, schema)}"
    title += f"\nerror {one_round.estimator_errors[0]:.3f}"
    if not one_round.algorithm.uses_probabilities:  # Otherwise it is always 1.
        title += f", estimator weight {one_round.estimator_weights[0]:.3f}"
    return title


def _format_root_split(tree: TreeEnsemble, schema: Schema) -> str:
    feature, midpoint = tree.nodes[["feature", "midpoint"]][0].tolist()
    name, column = get_feature_name(schema, feature), schema.get_column(feature)
    if column.kind == "levels":
        return f"categories of {name}"
    if not np.isfinite(midpoint):
        return f"{name} is missing"
    if column.categories:
        return f"{name} ≤ {column.categories[int(midpoint)]!s}"
    return f"{name} ≤ {axes_utils.format_value(column.kind, midpoint)}"
