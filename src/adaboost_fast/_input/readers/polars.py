"""Read polars frames. Only extension types require PyArrow."""

from collections.abc import Iterable

import polars as pl

from ..._core.data._dictionary_encoding import dictionary_encode
from .._column_values import (
    SMALL_ROW_COUNT,
    ColumnValues,
    DictionaryArray,
    factorize_objects,
)
from .base import MIN_ZERO_COPY_ROW_COUNT, Matrix, TableReader
from .numpy import read_array, read_times, to_core_array
lazy from .arrow import ArrowReader

_NUMPY_COMPATIBLE_DTYPES = {
    *(pl.Int8, pl.Int16, pl.Int32, pl.Int64),
    *(pl.UInt8, pl.UInt16, pl.UInt32, pl.UInt64),
    *(pl.Float32, pl.Float64),
}


class PolarsReader(TableReader):
    def __init__(self, frame: pl.DataFrame) -> None:
        self.frame = frame
        self.shape = frame.shape
        self.feature_names = tuple(frame.columns)

    def read_numeric_matrix(self) -> Matrix | None:
        if self.shape[0] >= MIN_ZERO_COPY_ROW_COUNT:
            return None
        dtypes = set(map(type, self.frame.dtypes))
        # UInt64 and a signed integer promote to Int128, which NumPy lacks.
        if dtypes <= _NUMPY_COMPATIBLE_DTYPES and pl.UInt64 not in dtypes:
            return to_core_array(self.frame.to_numpy())
        return None

    def get_columns(self) -> Iterable[pl.Series]:
        return self.frame.get_columns()

    @staticmethod
    def read_column(column: pl.Series, as_categories: bool) -> ColumnValues:
        dtype = type(column.dtype)
        if dtype in _NUMPY_COMPATIBLE_DTYPES:
            if as_categories and column.has_nulls():
                return factorize_objects(column.to_list())
            return column.to_numpy()
        if dtype is pl.String:
            return _read_strings(column)
        if dtype in {pl.Categorical, pl.Enum}:
            dictionary = _read_strings(column)
            dictionary.declared_ordering = "unordered"
            return dictionary
        if dtype in {pl.Date, pl.Datetime, pl.Duration}:
            return read_times(column.to_numpy())
        if dtype is pl.Extension:  # such as pandas intervals and periods
            return ArrowReader.read_column(column.to_arrow(), as_categories)
        if dtype is pl.Time:
            return read_times(column.cast(pl.Duration("ns")).to_numpy(), "time of day")
        if dtype is pl.Boolean and column.has_nulls():
            column = column.cast(pl.Float32)
        elif dtype not in {pl.Boolean, pl.Float16}:
            return factorize_objects(column.to_list())
        return read_array(column.to_numpy())


def _read_strings(column: pl.Series) -> DictionaryArray:
    """Read a String, Categorical or Enum column."""
    if len(column) <= SMALL_ROW_COUNT:
        return DictionaryArray(column.to_list())
    categories = _get_categories(column.dtype)
    # Categoricals share a process-wide dictionary, which may exceed the column's size.
    if categories is None or len(categories) > len(column):
        return DictionaryArray(*dictionary_encode(column.cast(pl.String)))
    codes = column.to_physical()
    if codes.has_nulls():
        codes = codes.cast(pl.Int64).fill_null(-1)
    return DictionaryArray(categories.to_list(), codes.to_numpy())


def _get_categories(dtype: pl.DataType) -> pl.Series | None:
    if isinstance(dtype, pl.Categorical):
        return dtype.categories.to_series()
    return dtype.categories if isinstance(dtype, pl.Enum) else None
