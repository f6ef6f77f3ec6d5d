"""Numeric encoding of X for exported models."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._estimators import get_fitted_model
from .._typing import FloatArray


def encode(model: Any, X: Any) -> FloatArray:
    """Encode X as the numeric values that the model's trees split on.

    Parameters
    ----------
    model : estimator
        A fitted classifier or regressor of this package.
    X : array-like, sparse matrix or data frame of shape (n_samples, n_features)
        The input samples, with the same features as in `fit`.

    Returns
    -------
    X_encoded : ndarray of shape (n_samples, n_features)
        Numeric categories keep their values, other categories become their indices,
        and times become seconds. Missing values and unknown categories are NaN.
    """
    schema = get_fitted_model(model).schema
    X_encoded = schema.encode_dense(X, type(model).__name__)
    for feature, column in schema.columns.items():
        if column.has_numeric_categories:
            categories = np.array(column.categories, np.float64)
            X_encoded[:, feature] = decode_categories(
                X_encoded[:, feature], categories, np.nan
            )
    return X_encoded


def decode_categories(
    codes: FloatArray, categories: NDArray[Any], missing_value: Any
) -> NDArray[Any]:
    """Return the category of each code, or `missing_value` where the code is NaN."""
    lookup_table = np.append(categories, np.array(missing_value, categories.dtype))
    return lookup_table.take(np.fmax(codes, -1).astype(np.intp))
