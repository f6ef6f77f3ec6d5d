"""Validate X for a generic base estimator, which does its own encoding."""

from typing import Any

from sklearn.utils import check_array

from ._schema import Schema
from .readers import create_frame_reader


def validate_generic_input(
    X: Any, schema: Schema | None, estimator_name: str
) -> tuple[Schema, Any]:
    """Check X against `schema`, or create one if it is None. Return (schema, X).

    Data frames are returned unchanged, and sparse input stays sparse.
    """
    if (reader := create_frame_reader(X)) is not None:
        feature_names, n_features = reader.feature_names, reader.shape[1]
    else:
        X = check_array(
            X,
            accept_sparse=["csr", "csc"],
            allow_nd=True,
            dtype=None,
            ensure_all_finite="allow-nan",
            input_name="X",
            estimator=estimator_name,
        )
        feature_names, n_features = None, X.shape[1]
    if schema is None:
        return Schema(n_features, feature_names), X
    schema.check_features(feature_names, n_features, estimator_name)
    return schema, X
