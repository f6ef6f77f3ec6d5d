"""Access to individual features: their names, indices and encoded values."""

from collections.abc import Iterable, Iterator
from numbers import Integral
from typing import Any

import numpy as np

from .._core.data._matrix_view import MatrixView
from .._input import Matrix, Schema
from .._typing import FloatArray


def get_feature_name(schema: Schema, feature: int) -> str:
    return schema.feature_names[feature] if schema.feature_names else f"x{feature}"


def resolve_feature_indices(schema: Schema, features: Any) -> list[int]:
    """Convert a feature name or index, or an iterable of them, to indices."""
    indices = []
    for feature in [features] if isinstance(features, str | Integral) else features:
        if isinstance(feature, Integral) and 0 <= int(feature) < schema.n_features:
            indices.append(int(feature))
        elif schema.feature_names and feature in schema.feature_names:
            indices.append(schema.feature_names.index(str(feature)))
        else:
            raise ValueError(
                "features must contain column names or indices from 0 to "
                f"{schema.n_features - 1}; got {feature!r}."
            )
    return indices


def iterate_columns(
    matrix: Matrix, features: Iterable[int], schema: Schema
) -> Iterator[FloatArray]:
    """Yield columns of the result of `Schema.encode` as dense float64 arrays."""
    csc_matrix: Any = None if isinstance(matrix, list | np.ndarray) else matrix.tocsc()
    for feature in features:
        if isinstance(matrix, list):
            values = matrix[feature]
        elif isinstance(matrix, np.ndarray):
            values = matrix[:, feature]
        else:
            values = csc_matrix[:, [feature]].toarray()[:, 0]
        values = np.ascontiguousarray(values, np.float64)
        if np.isinf(values).any():
            MatrixView(matrix, "csr", schema.feature_names).raise_infinity_error(
                feature
            )
        yield values
