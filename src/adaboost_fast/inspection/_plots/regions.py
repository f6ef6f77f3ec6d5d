"""The decision regions of one base estimator in a feature projection."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
lazy import narwhals as nw

from ..._core.data._matrix_view import MatrixView
from ..._input import Schema
from ..._model.ensemble import Ensemble
from ..._model.fitted_model import FittedModel
from ..._model.tree_ensemble import TreeEnsemble
from ..._typing import FloatArray, IndexArray
from .projection import FeatureProjection

_GRID_RESOLUTION = 200  # cells per axis, for an estimator with unknown thresholds


@dataclass(frozen=True, eq=False)
class DecisionRegions:
    """Predictions on a rectilinear grid. The 2D arrays are indexed by [y, x]."""

    edges: list[FloatArray]  # per axis
    predictions: FloatArray  # indices in `classes_`, or regression targets
    region_ids: IndexArray

    def compute_boundaries(self) -> FloatArray:
        """Return the line segments between regions, of shape (segment_count, 2, 2)."""
        x, y = self.edges
        row, column = np.diff(self.region_ids, axis=1).nonzero()
        vertical = [[x[column + 1], y[row]], [x[column + 1], y[row + 1]]]
        row, column = np.diff(self.region_ids, axis=0).nonzero()
        horizontal = [[x[column], y[row + 1]], [x[column + 1], y[row + 1]]]
        return np.concatenate([vertical, horizontal], axis=2).transpose(2, 0, 1)


def compute_decision_regions(
    model: FittedModel, one_round: Ensemble, projection: FeatureProjection, X: Any
) -> DecisionRegions | None:
    """Return None if the predictions depend on features outside `projection`."""
    schema, features = projection.schema, projection.features
    if isinstance(one_round, TreeEnsemble):
        if not set(one_round.nodes["feature"].tolist()) <= {-1, *features}:
            return None
    elif schema.n_features > len(features) or schema.columns:
        return None
    edges = [
        _compute_grid_edges(one_round, projection, axis)
        for axis in range(len(features))
    ]
    centers = np.meshgrid(*(values[:-1] / 2 + values[1:] / 2 for values in edges))
    shape = np.atleast_2d(centers[0]).shape
    columns = [np.zeros(centers[0].size)] * schema.n_features
    for feature, values in zip(features, centers, strict=True):
        if categories := schema.get_column(feature).categories:
            values[values == len(categories)] = np.nan
        columns[feature] = values.ravel()
    data = _build_estimator_input(one_round, schema, columns, X)
    predictions, region_ids = predict_round(model, one_round, data, n_jobs=1)
    if not isinstance(one_round, TreeEnsemble):
        # Without leaves, there is one region per class, or only one for regression.
        is_regression = model.classes is None
        region_ids = np.zeros_like(region_ids) if is_regression else predictions
    return DecisionRegions(edges, predictions.reshape(shape), region_ids.reshape(shape))


def predict_round(
    model: FittedModel, one_round: Ensemble, data: Any, n_jobs: int | None
) -> tuple[NDArray[Any], IndexArray]:
    """Return the index in `classes_` or the target of each row, and its leaf index."""
    leaf_indices, leaf_values = next(one_round.iterate_leaves(data, n_jobs))
    if model.active_class_indices is None:
        return leaf_values[leaf_indices, 0], leaf_indices
    leaf_classes = model.active_class_indices[leaf_values.argmax(axis=1)]
    return leaf_classes[leaf_indices], leaf_indices


def _compute_grid_edges(
    one_round: Ensemble, projection: FeatureProjection, axis: int
) -> FloatArray:
    low, high = projection.compute_limits(axis)
    if not isinstance(one_round, TreeEnsemble):
        return np.linspace(low, high, _GRID_RESOLUTION + 1)
    if projection.categories[axis]:
        return np.arange(low, high + 1)
    splits = one_round.nodes[one_round.nodes["feature"] == projection.features[axis]]
    thresholds = np.unique(splits["threshold"])
    return np.array([low, *thresholds[(low < thresholds) & (thresholds < high)], high])


def _build_estimator_input(
    one_round: Ensemble, schema: Schema, columns: list[FloatArray], X: Any
) -> Any:
    """Combine `columns`. A generic estimator gets a data frame if X is one."""
    if isinstance(one_round, TreeEnsemble):
        return MatrixView(columns, "csr")
    if schema.feature_names is None:
        return np.column_stack(columns)
    named_columns = dict(zip(schema.feature_names, columns, strict=True))
    return nw.from_dict(named_columns, backend=nw.get_native_namespace(X)).to_native()
