"""Count and select the rows of any supported container, without encoding it."""

from typing import Any

import numpy as np
lazy import narwhals as nw
lazy from narwhals import dependencies
lazy from scipy.sparse import issparse

from .base import check_two_dimensions
from .dispatch import check_not_lazy, is_arrow_container
lazy from .arrow import take_arrow_rows


def count_rows(X: Any) -> int:
    if isinstance(X, list | tuple):
        return len(X)
    if not isinstance(X, np.ndarray):
        check_not_lazy(X)
    shape = X.shape if hasattr(X, "shape") else np.asarray(X).shape
    if not shape:
        check_two_dimensions(X, 0)
    return int(shape[0])


def take_rows(X: Any, rows: np.ndarray) -> Any:
    """Select rows by index, preserving the container type where it can be indexed."""
    if isinstance(X, np.ndarray):
        return X[rows]
    if isinstance(X, list | tuple):
        return [X[row] for row in rows]
    if issparse(X):
        matrix: Any = X
        if matrix.format in {"csr", "csc"}:
            return matrix[rows]
        return matrix.tocsr()[rows]
    if is_arrow_container(X):
        return take_arrow_rows(X, rows)
    if hasattr(X, "take"):  # pandas, whose duplicate column names narwhals rejects
        return X.take(rows)
    if dependencies.is_into_dataframe(X) or dependencies.is_into_series(X):
        return nw.from_native(X, eager_only=True, allow_series=True)[rows].to_native()
    return np.asarray(X)[rows]
