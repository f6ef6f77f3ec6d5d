"""Projection of the samples onto one or two features."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..._input import Schema, encode_training_data
from ..._model.fitted_model import FittedModel
from ..._model.tree_ensemble import TreeEnsemble
from ..._typing import FloatArray
from .._columns import iterate_columns, resolve_feature_indices
from . import axes_utils


@dataclass(frozen=True, eq=False)
class FeatureProjection:
    """Each list has one item per feature: that of the x-axis, then of the y-axis."""

    schema: Schema
    features: list[int]
    columns: list[FloatArray]  # encoded values; missing is the last category
    categories: list[list[Any]]  # empty unless the feature is categorical

    def compute_limits(self, axis: int) -> tuple[float, float]:
        if self.categories[axis]:
            return -0.5, len(self.categories[axis]) - 0.5
        return axes_utils.compute_padded_limits(self.columns[axis])


def project_samples(
    model: FittedModel,
    X: Any,
    features: Any,
    round_numbers: list[int],
    estimator_name: str,
) -> FeatureProjection:
    """Project X onto `features`, or onto default features for `round_numbers`."""
    schema, ensemble = model.schema, model.ensemble
    if isinstance(ensemble, TreeEnsemble):
        matrix = schema.encode(X, estimator_name)
    else:  # The schema of a generic ensemble has no column types.
        schema, matrix = encode_training_data(X)
    if features is not None:
        indices = resolve_feature_indices(schema, features)
    elif isinstance(ensemble, TreeEnsemble):
        indices = _select_important_features(ensemble, round_numbers)
    else:
        indices = [0, 1][: schema.n_features]
    if not 1 <= len(set(indices)) == len(indices) <= 2:
        raise ValueError(
            f"features must be one or two different columns; got {features!r}."
        )
    columns = list(iterate_columns(matrix, indices, schema))
    categories = [list(schema.get_column(feature).categories) for feature in indices]
    for axis, labels in enumerate(categories):
        if labels and np.isnan(columns[axis]).any():
            columns[axis] = np.nan_to_num(columns[axis], nan=len(labels))
            labels.append(axes_utils.MISSING_CATEGORY_LABEL)
    return FeatureProjection(schema, indices, columns, categories)


def _select_important_features(
    ensemble: TreeEnsemble, round_numbers: list[int]
) -> list[int]:
    """Return the top two features of these rounds; overall importance breaks ties."""
    trees = [ensemble.slice_rounds(number - 1, number) for number in round_numbers]
    importances = np.sum(
        [tree.estimator_weights * tree.compute_feature_importances() for tree in trees],
        axis=0,
    )
    order = np.lexsort([-ensemble.compute_feature_importances(), -importances])
    return sorted(order[:2].tolist())
