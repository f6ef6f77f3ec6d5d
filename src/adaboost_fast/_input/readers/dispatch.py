"""Select the reader for a container, without importing any data frame library."""

from collections.abc import Callable
from typing import Any

import numpy as np
lazy import narwhals as nw
lazy from narwhals import dependencies
lazy from scipy.sparse import issparse

from .._column_values import ColumnValues
from .base import TableReader, check_not_empty
from .numpy import NumpyReader
lazy from .arrow import ArrowReader
lazy from .pandas import PandasReader
lazy from .polars import PolarsReader
lazy from .sparse import SparseReader

_ARROW_TABLE_CLASSES = "Table", "RecordBatch"
_ARROW_ARRAY_CLASSES = "Array", "ChunkedArray"


def create_reader(X: Any) -> TableReader:
    """Return a reader for X. Raise ValueError unless X is 2-D and not empty."""
    reader = create_frame_reader(X) or (
        SparseReader(X) if issparse(X) else NumpyReader(X)
    )
    check_not_empty(reader.shape)
    return reader


def create_frame_reader(X: Any) -> TableReader | None:
    """Return a reader if X is a data frame, and None otherwise."""
    if isinstance(X, np.ndarray | list):
        return None
    if _is_instance(X, dependencies.get_pandas(), "DataFrame"):
        return PandasReader(X)
    if _is_instance(X, dependencies.get_polars(), "DataFrame"):
        return PolarsReader(X)
    if _is_instance(X, dependencies.get_pyarrow(), *_ARROW_TABLE_CLASSES):
        return ArrowReader(X)
    if dependencies.is_into_dataframe(X):
        return ArrowReader(nw.from_native(X, eager_only=True).to_arrow())
    check_not_lazy(X)
    return None


def get_series_reader(y: Any) -> Callable[[Any, bool], ColumnValues] | None:
    """Return the `read_column` for a series or an Arrow array, and None otherwise."""
    if isinstance(y, np.ndarray | list):
        return None
    if _is_instance(y, dependencies.get_pandas(), "Series"):
        return PandasReader.read_column
    if _is_instance(y, dependencies.get_polars(), "Series"):
        return PolarsReader.read_column
    if _is_instance(y, dependencies.get_pyarrow(), *_ARROW_ARRAY_CLASSES):
        return ArrowReader.read_column
    return None


def check_not_lazy(X: Any) -> None:
    if dependencies.is_into_lazyframe(X):
        raise ValueError(
            f"X is a lazy frame ({type(X).__name__}). Collect it into a pandas, polars "
            "or PyArrow table first."
        )


def is_arrow_container(data: Any) -> bool:
    return _is_instance(
        data, dependencies.get_pyarrow(), *_ARROW_TABLE_CLASSES, *_ARROW_ARRAY_CLASSES
    )


def _is_instance(data: Any, module: Any, *class_names: str) -> bool:
    """`module` is None if the library has not been imported."""
    return module is not None and any(
        isinstance(data, getattr(module, name)) for name in class_names
    )
