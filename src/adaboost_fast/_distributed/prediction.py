"""Lazy prediction on Dask collections."""

from copy import copy
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray
from sklearn.base import is_regressor
lazy import dask
lazy import dask.array as da
lazy import dask.dataframe as dd
lazy import pandas as pd

from .._estimators import get_fitted_model

type MethodName = Literal[
    "predict", "predict_proba", "predict_log_proba", "decision_function"
]


def predict_partitions(model: Any, X: Any, method: MethodName = "predict") -> Any:
    """Predict a Dask array or DataFrame lazily, one partition per task.

    The model is added to the task graph once. Each task is single-threaded, since Dask
    already runs one task per core.

    Parameters
    ----------
    model : estimator
        A fitted model of this package. A later refit does not change the result.
    X : dask.array.Array or dask.dataframe.DataFrame of shape (n_samples, n_features)
        The input samples.
    method : {"predict", "predict_proba", "predict_log_proba", "decision_function"}
        The method to call on each partition.

    Returns
    -------
    predictions : Dask collection
        For an array, an array with the same row chunks. For a DataFrame, a Series, or
        a DataFrame with a column per class, with the same index.
    """
    n_features = get_fitted_model(model).schema.n_features
    empty_prediction = _create_empty_prediction(model, method)
    serial_model = copy(model).set_params(n_jobs=1)
    arguments = dask.delayed(serial_model, traverse=False), method
    if isinstance(X, da.Array):
        if X.ndim != 2 or X.shape[1] != n_features:
            raise ValueError(f"X must have the shape (n, {n_features}); got {X.shape}.")
        return da.map_blocks(
            _predict_block,
            X.rechunk({1: -1}),
            *arguments,
            chunks=(X.chunks[0], *empty_prediction.shape[1:]),
            drop_axis=1 if empty_prediction.ndim == 1 else None,
            meta=empty_prediction,
        )
    if not (dask.is_dask_collection(X) and isinstance(X, dd.DataFrame)):
        raise TypeError(
            f"X must be a Dask array or DataFrame; got {type(X).__name__}. For data in "
            f"memory, call the model's {method}."
        )
    meta = _predict_frame(dd.utils.make_meta(X), serial_model, method)
    return X.map_partitions(_predict_frame, *arguments, meta=meta)


def _create_empty_prediction(model: Any, method: MethodName) -> NDArray[Any]:
    """Return the output for zero rows, for which the model itself raises ValueError."""
    is_regression = is_regressor(model)
    methods = ("predict",) if is_regression else get_args(MethodName.__value__)
    if method not in methods:
        raise ValueError(f"method must be one of {methods}; got {method!r}.")
    if method == "predict":
        return np.empty(0) if is_regression else model.classes_[:0]
    is_1d = method == "decision_function" and model.n_classes_ == 2
    return np.empty(0 if is_1d else (0, model.n_classes_))


def _predict_block(X: Any, model: Any, method: MethodName) -> NDArray[Any]:
    if not X.shape[0]:
        return _create_empty_prediction(model, method)
    return getattr(model, method)(X)


def _predict_frame(X: Any, model: Any, method: MethodName) -> Any:
    predictions = _predict_block(X, model, method)
    if predictions.ndim == 1:
        is_string = predictions.dtype == object and isinstance(model.classes_[0], str)
        dtype = str if is_string else None
        return pd.Series(predictions, X.index, dtype, name=method)
    return pd.DataFrame(predictions, X.index, model.classes_)
