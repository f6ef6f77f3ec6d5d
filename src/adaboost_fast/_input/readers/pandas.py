"""Read pandas frames.

This does not use narwhals, which rejects duplicate column names and would about double
the time to read a one-row frame.
"""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from .._column_values import (
    CORE_DTYPES,
    SMALL_ROW_COUNT,
    ColumnValues,
    DictionaryArray,
    factorize_objects,
)
from .._feature_names import to_feature_names
from .base import MIN_ZERO_COPY_ROW_COUNT, Matrix, TableReader
from .numpy import read_array, read_times
lazy from .arrow import ArrowReader
lazy from .sparse import SparseReader

_MIN_BATCHED_COLUMN_COUNT = 64


class PandasReader(TableReader):
    def __init__(self, frame: pd.DataFrame) -> None:
        self.frame = frame
        self.shape = frame.shape
        self.feature_names = to_feature_names(frame.columns.tolist())

    def read_numeric_matrix(self) -> Matrix | None:
        dtypes = set(self.frame.dtypes.to_numpy().tolist())
        if dtypes <= CORE_DTYPES:
            if self.shape[0] < MIN_ZERO_COPY_ROW_COUNT:
                return self.frame.to_numpy(np.result_type(*dtypes))
            with suppress(ValueError):  # The frame has more than one block.
                return np.asarray(self.frame, copy=False)
        elif all(map(_is_sparse_numeric, dtypes)):
            frame = self.frame
            # pandas casts booleans mixed with numbers to object; SciPy has no float16.
            if len(dtypes) > 1 or next(iter(dtypes)).subtype == np.float16:
                frame = frame.astype(pd.SparseDtype(np.float64, 0))
            return SparseReader(frame.sparse.to_coo()).read_numeric_matrix()
        return None

    def get_columns(self) -> Iterable[pd.Series | np.ndarray]:
        n_rows, n_columns = self.shape
        if n_columns < _MIN_BATCHED_COLUMN_COUNT or n_rows >= MIN_ZERO_COPY_ROW_COUNT:
            return _iterate_series(self.frame)
        # Creating a Series is slow, so copy all columns of a NumPy dtype at once.
        indices_by_dtype = defaultdict(list)
        for index, dtype in enumerate(self.frame.dtypes.tolist()):
            numpy_dtype = dtype if isinstance(dtype, np.dtype) else None
            indices_by_dtype[numpy_dtype].append(index)
        columns: dict[int, Any] = {}
        for dtype, indices in indices_by_dtype.items():
            subset = self.frame.take(indices, axis=1)
            arrays = _iterate_series(subset) if dtype is None else subset.to_numpy().T
            columns.update(zip(indices, arrays, strict=True))
        return (columns[index] for index in range(n_columns))

    @staticmethod
    def read_column(column: Any, as_categories: bool) -> ColumnValues:
        dtype = column.dtype
        if isinstance(dtype, np.dtype):
            return read_array(
                column if type(column) is np.ndarray else column.values, as_categories
            )
        array = column.array
        if isinstance(array, pd.arrays.ArrowExtensionArray):
            return ArrowReader.read_column(array.__arrow_array__(), as_categories)
        if isinstance(dtype, pd.CategoricalDtype):
            return _read_categorical(array)
        if isinstance(dtype, pd.DatetimeTZDtype):
            return read_times(array.tz_convert(None).to_numpy())
        if isinstance(dtype, pd.PeriodDtype):
            return read_times(array.to_timestamp().to_numpy())
        if dtype.kind in "biuf" and array.isna().any():
            if as_categories:
                return factorize_objects(array.tolist())
            return column.to_numpy(np.float64, na_value=np.nan)
        return read_array(np.asarray(array), as_categories)


def _read_categorical(array: pd.Categorical) -> DictionaryArray:
    categories, codes = array.categories, array.codes
    if array.ordered:
        return DictionaryArray(categories.tolist(), codes, "ordered")
    if len(categories) > max(len(codes), SMALL_ROW_COUNT):  # Skip unused categories.
        categories = categories.take(codes)
        codes = np.where(codes < 0, -1, np.arange(len(codes)))
    return DictionaryArray(categories.tolist(), codes, "unordered")


def _iterate_series(frame: pd.DataFrame) -> Iterable[pd.Series]:
    return (column for _, column in frame.items())


def _is_sparse_numeric(dtype: Any) -> bool:
    return (
        isinstance(dtype, pd.SparseDtype)
        and dtype.kind in "biuf"
        and dtype.fill_value is not pd.NA
        and dtype.fill_value == 0
    )
