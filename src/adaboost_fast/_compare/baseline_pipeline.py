"""Preprocessing for input that scikit-learn's AdaBoost does not accept."""

from collections.abc import Callable
from functools import partial
from typing import Any, Self

import narwhals as nw
import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.utils import check_array

from .._input import Schema, encode_training_data

_CATEGORICAL_DTYPES = nw.String, nw.Categorical, nw.Enum
_TEMPORAL_DTYPES = nw.Date, nw.Datetime, nw.Duration


class _StatelessTransformer(TransformerMixin, BaseEstimator):
    """Like `FunctionTransformer`, but accepts duplicate column names."""

    def __init__(self, function: Callable[[Any], Any]) -> None:
        self.function = function

    def fit(self, X: Any, y: Any = None) -> Self:
        return self

    def transform(self, X: Any) -> Any:
        return self.function(X)


def make_baseline_preprocessor(X: Any) -> Pipeline | None:
    """Return an unfitted imputer and one-hot encoder, or None if X needs neither."""
    imputer = SimpleImputer(keep_empty_features=True)
    schema, _ = encode_training_data(X)
    is_dataframe = nw.dependencies.is_into_dataframe(X)
    if not is_dataframe and not schema.columns:
        return make_pipeline(imputer) if _has_missing_values(X) else None
    convert: Callable[[Any], Any]
    if is_dataframe and (dtypes := _get_supported_dtypes(X, schema)):
        if all(map(_is_numeric, dtypes)) and not _has_missing_values(_cast_columns(X)):
            return None
        convert = _cast_columns
        is_categorical = np.array([dtype in _CATEGORICAL_DTYPES for dtype in dtypes])
    else:
        # scikit-learn has no transformer for object or period columns.
        convert = partial(schema.encode_dense, estimator_name="compare")
        is_categorical = schema.category_counts > 0
    return make_pipeline(
        _StatelessTransformer(convert),
        make_column_transformer(
            (imputer, np.flatnonzero(~is_categorical)),
            (OneHotEncoder(handle_unknown="ignore"), np.flatnonzero(is_categorical)),
        ),
    )


def _get_supported_dtypes(X: Any, schema: Schema) -> list[nw.dtypes.DType] | None:
    """Return the column dtypes of X, or None if `_cast_columns` cannot convert X.

    It requires unique, non-empty names and numeric, categorical or temporal dtypes.
    """
    if "" in (schema.feature_names or ()):
        return None
    try:
        dtypes = nw.from_native(X, eager_only=True).schema.dtypes()
    except nw.exceptions.DuplicateError:
        return None
    is_supported = all(
        _is_numeric(dtype) or dtype in _CATEGORICAL_DTYPES + _TEMPORAL_DTYPES
        for dtype in dtypes
    )
    return dtypes if is_supported else None


def _is_numeric(dtype: nw.dtypes.DType) -> bool:
    return dtype.is_numeric() or dtype == nw.Boolean


def _has_missing_values(X: Any) -> bool:
    X = check_array(X, accept_sparse="csr", dtype=float, ensure_all_finite=False)
    return bool(np.isnan(X if isinstance(X, np.ndarray) else X.data).any())


def _cast_columns(X: Any) -> Any:
    """Cast categorical columns to non-null strings, and all others to numbers."""
    frame = nw.from_native(X, eager_only=True)
    expressions = []
    for index, dtype in enumerate(frame.schema.dtypes()):
        column = nw.nth(index)
        if dtype in _CATEGORICAL_DTYPES:
            expressions.append(column.cast(nw.String).fill_null(""))
        elif dtype in (nw.Date, nw.Datetime):
            expressions.append(column.dt.timestamp("ms"))
        elif dtype == nw.Duration:
            expressions.append(column.dt.total_microseconds())
        elif not (dtype.is_float() or dtype.is_integer()):
            expressions.append(column.cast(nw.Float64))
    return frame.with_columns(expressions).to_native()
