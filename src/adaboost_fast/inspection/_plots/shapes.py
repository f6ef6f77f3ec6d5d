"""Plot of the shape function of each feature."""

from collections.abc import Iterable, Sequence
from typing import Any, Self

import numpy as np
lazy from matplotlib.axes import Axes
lazy from matplotlib.lines import Line2D

from ..._input import Matrix, Schema
from ..._typing import FloatArray
from .._columns import get_feature_name, iterate_columns, resolve_feature_indices
from .._shapes import ShapeFunction, build_shape_functions, evaluate_shape_function
from .._validation import get_classifier_model
from . import axes_utils

_DEFAULT_FEATURE_COUNT = 6


class ShapeFunctionDisplay:
    """The contribution of each feature to the decision function of a stump ensemble.

    Each function is centered on its mean over the samples, and all subplots have the
    same y-axis limits. A rug plot marks the deciles of a numeric feature. For a
    categorical feature, the 20 most frequent categories are shown. Use `from_estimator`
    to create an instance.

    Parameters
    ----------
    functions : list of ShapeFunction
        One per subplot.
    columns : list of ndarray of shape (n_samples,)
        The encoded values of each feature: numbers, seconds or category indices, with
        NaN for missing values.
    classes : array-like of shape (n_classes,)
        The class labels.

    Attributes
    ----------
    lines_ : list of list of matplotlib Line2D
        The curves of each subplot: one for two classes, otherwise one per class.
    axes_ : ndarray of matplotlib Axes
        The subplots.
    figure_ : matplotlib Figure
        The figure that contains `axes_`.
    """

    def __init__(
        self,
        *,
        functions: Sequence[ShapeFunction],
        columns: Sequence[FloatArray],
        classes: Sequence[Any],
    ) -> None:
        self.functions = functions
        self.columns = columns
        self.classes = classes

    @classmethod
    def from_estimator(
        cls,
        model: Any,
        X: Any,
        *,
        features: Iterable[int | str] | int | str | None = None,
        ax: Any = None,
    ) -> Self:
        """Plot the shape functions of a stump classifier.

        Parameters
        ----------
        model : estimator
            A fitted classifier whose base estimators are stumps.
        X : array-like, sparse matrix or data frame of shape (n_samples, n_features)
            The samples that determine the range and the mean of each function.
        features : list of int or str, default=None
            Column indices or names. If None, the six features whose contributions have
            the highest variance.
        ax : matplotlib Axes or array-like of Axes, default=None
            One Axes per feature, or a single one to subdivide. If None, a new figure
            is created.

        Returns
        -------
        display : ShapeFunctionDisplay
            The functions and their artists.
        """
        fitted_model = get_classifier_model(model, "shape_functions")
        functions, intercept = build_shape_functions(fitted_model)
        schema = fitted_model.schema
        matrix = schema.encode(X, type(model).__name__)
        if features is None:
            indices = _rank_features(functions, matrix, schema)[:_DEFAULT_FEATURE_COUNT]
        else:
            indices = resolve_feature_indices(schema, features)
        if not indices:
            raise ValueError(
                "No feature to plot: features is empty, or the model has no split."
            )
        for feature in set(indices) - set(functions):
            functions[feature] = _make_zero_function(
                schema, feature, np.shape(intercept)
            )
        return cls(
            functions=[functions[feature] for feature in indices],
            columns=list(iterate_columns(matrix, indices, schema)),
            classes=model.classes_,
        ).plot(ax)

    def plot(self, ax: Any = None) -> Self:
        """Plot on `ax`, as described in `from_estimator`, and return the display."""
        self.axes_ = axes_utils.resolve_axes_grid(
            ax, len(self.functions), row_height=2.9
        )
        self.figure_ = self.axes_[0].figure
        is_multiclass = self.functions[0].values.ndim == 2
        colors = axes_utils.get_class_colors(len(self.classes) if is_multiclass else 1)
        self.lines_ = []
        for subplot, function, feature_values in zip(
            self.axes_, self.functions, self.columns, strict=True
        ):
            mean = evaluate_shape_function(function, feature_values).mean(axis=0)
            subplot.axhline(0, color="0.85", linewidth=0.8)
            subplot.set_prop_cycle(color=colors)
            plot_function = _plot_categorical if function.levels else _plot_numeric
            self.lines_.append(plot_function(subplot, function, feature_values, mean))
            axes_utils.configure_axis(subplot.xaxis, function.name, function.kind)

        y_label = "Score" if is_multiclass else f"Score for {self.classes[-1]}"
        y_limits = [subplot.get_ylim() for subplot in self.axes_]
        left_edges = [subplot.get_position(original=True).x0 for subplot in self.axes_]
        for subplot, left_edge in zip(self.axes_, left_edges, strict=True):
            subplot.set_ylim(np.min(y_limits), np.max(y_limits))
            if left_edge == min(left_edges):
                subplot.set_ylabel(y_label, **axes_utils.LITERAL_TEXT_OPTIONS)
        if is_multiclass:
            axes_utils.add_grid_legend(self.axes_, self.lines_[0], self.classes)
        return self


def _rank_features(
    functions: dict[int, ShapeFunction], matrix: Matrix, schema: Schema
) -> list[int]:
    """Sort the features by decreasing variance of their contributions."""
    columns = iterate_columns(matrix, functions, schema)
    variances = {
        feature: evaluate_shape_function(functions[feature], values).var(axis=0).sum()
        for feature, values in zip(functions, columns, strict=True)
    }
    return sorted(variances, key=lambda feature: -variances[feature])


def _make_zero_function(
    schema: Schema, feature: int, class_shape: tuple[int, ...]
) -> ShapeFunction:
    column, name = schema.get_column(feature), get_feature_name(schema, feature)
    zeros = np.zeros((len(column.categories) or 1, *class_shape))
    return ShapeFunction(
        name, column.kind, np.empty(0), column.categories, zeros, zeros[0]
    )


def _plot_numeric(
    ax: Axes, function: ShapeFunction, feature_values: FloatArray, mean: FloatArray
) -> list[Line2D]:
    non_missing = feature_values[~np.isnan(feature_values)]
    # Cut off long tails without a threshold, which would compress the steps.
    quantiles = np.quantile(non_missing, [0.02, 0.98]) if len(non_missing) else ()
    low, high = axes_utils.compute_padded_limits(
        np.append(quantiles, function.thresholds)
    )
    edges = np.array([low, *function.thresholds, high])
    x = axes_utils.to_axis_units(function.kind, edges)
    # "pre", because each interval includes its upper edge.
    lines = ax.step(x, evaluate_shape_function(function, edges) - mean, where="pre")
    ax.set_xlim(x[0], x[-1])
    if len(non_missing):
        deciles = np.quantile(non_missing, np.linspace(0.1, 0.9, 9))
        ax.vlines(
            axes_utils.to_axis_units(function.kind, deciles),
            0,
            0.04,
            transform=ax.get_xaxis_transform(),
            color="0.3",
            linewidth=0.8,
        )
    if len(non_missing) < len(feature_values):
        missing_y = evaluate_shape_function(function, np.full(2, np.nan)) - mean
        # The color cycle has wrapped around, so each class gets its color again.
        missing_lines = ax.plot(ax.get_xlim(), missing_y, ":")
        axes_utils.add_legend(ax, missing_lines[:1], ["missing"], fontsize="small")
    return lines


def _plot_categorical(
    ax: Axes, function: ShapeFunction, feature_values: FloatArray, mean: FloatArray
) -> list[Line2D]:
    non_missing = feature_values[~np.isnan(feature_values)].astype(np.intp)
    counts = np.bincount(non_missing, minlength=len(function.levels))
    codes = np.sort(np.argsort(-counts, stable=True)[: axes_utils.MAX_CATEGORY_TICKS])
    if function.kind == "levels" and function.values.ndim == 1:
        codes = codes[function.values[codes].argsort(stable=True)]
    values, labels = codes.astype(float), [function.levels[code] for code in codes]
    if len(non_missing) < len(feature_values):
        values = np.append(values, np.nan)
        labels.append(axes_utils.MISSING_CATEGORY_LABEL)
    lines = ax.plot(evaluate_shape_function(function, values) - mean, "o", markersize=5)
    ax.set_xlim(-0.6, len(labels) - 0.4)
    axes_utils.set_category_ticks(ax.xaxis, labels)
    ax.grid(axis="x", color="0.93")
    return lines
