"""Read PyArrow tables, and the Arrow-backed columns of pandas and polars frames."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import types
lazy import pyarrow.compute as pc

from ..._core.data._dictionary_encoding import dictionary_encode
from .._column_values import (
    SMALL_ROW_COUNT,
    ColumnValues,
    DictionaryArray,
    factorize_objects,
)
from .base import MIN_ZERO_COPY_ROW_COUNT, Matrix, TableReader
from .numpy import read_array, read_times

_STRING_TYPES = {pa.string(), pa.large_string(), pa.string_view()}
_TENSOR_TYPE_IDS = {pa.from_numpy_dtype(np.dtype(code)).id for code in "bBhHiIqQfd"}


class ArrowReader(TableReader):
    """Reads a PyArrow table or record batch."""

    def __init__(self, table: Any) -> None:
        self.table = table
        self.shape = table.shape
        self.feature_names = tuple(table.schema.names)

    def read_numeric_matrix(self) -> Matrix | None:
        if self.shape[0] < MIN_ZERO_COPY_ROW_COUNT and all(
            dtype.id in _TENSOR_TYPE_IDS for dtype in self.table.schema.types
        ):
            return self.table.to_tensor(null_to_nan=True, row_major=False).to_numpy()
        return None

    def get_columns(self) -> Iterable[Any]:
        return self.table.columns

    @staticmethod
    def read_column(column: Any, as_categories: bool) -> ColumnValues:
        dtype = column.type
        if dtype in _STRING_TYPES:
            if len(column) <= SMALL_ROW_COUNT:
                return DictionaryArray(column.to_pylist())
            return DictionaryArray(*dictionary_encode(pa.chunked_array(column)))
        if types.is_dictionary(dtype):
            return _read_dictionary(column)
        if _is_pandas_extension(dtype):
            array = column.to_pandas().array
            if dtype.extension_name == "pandas.period":
                array = array.to_timestamp()
            return read_array(np.asarray(array), as_categories)
        if types.is_time(dtype):
            ticks = column.cast(pa.time64("ns")).cast(pa.int64())
            return read_times(_to_numpy(ticks.cast(pa.duration("ns"))), "time of day")
        if types.is_primitive(dtype) and not types.is_interval(dtype):
            if column.null_count and as_categories and types.is_integer(dtype):
                return factorize_objects(column.to_pylist())
            if column.null_count and types.is_boolean(dtype):
                column = column.cast(pa.float32())
            return read_array(_to_numpy(column))
        return factorize_objects(column.to_pylist())


def take_arrow_rows(data: Any, rows: np.ndarray) -> Any:
    """Select rows of a table or an array, including types on which `take` fails."""
    with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return data.take(rows)
    if isinstance(data, pa.Table | pa.RecordBatch):
        columns = [take_arrow_rows(column, rows) for column in data.columns]
        return type(data).from_arrays(columns, data.column_names)
    if types.is_dictionary(data.type):  # with chunks that Arrow cannot unify
        return data.cast(data.type.value_type).dictionary_encode().take(rows)
    return data.cast(pa.large_binary()).take(rows).cast(data.type)  # a view type


def _read_dictionary(column: Any) -> DictionaryArray:
    """Concatenate the chunks' dictionaries, since Arrow cannot always unify them."""
    values: list[Any] = []
    chunk_codes, dictionary, offset = [], None, 0
    for chunk in column.chunks if isinstance(column, pa.ChunkedArray) else [column]:
        if dictionary is None or not chunk.dictionary.equals(dictionary):
            dictionary, offset = chunk.dictionary, len(values)
            values += _to_list(dictionary)
        codes = chunk.indices
        if offset or codes.null_count or not types.is_signed_integer(codes.type):
            codes = pc.add(codes.cast(pa.int64()), offset).fill_null(-1)
        chunk_codes.append(codes.to_numpy())
    return DictionaryArray(
        values,
        np.concatenate(chunk_codes),
        "ordered" if column.type.ordered else "unordered",
    )


def _is_pandas_extension(dtype: Any) -> bool:
    """Return True for intervals and periods, which only pandas can interpret."""
    return getattr(dtype, "extension_name", "").startswith("pandas.")


def _to_list(array: Any) -> list[Any]:
    if _is_pandas_extension(array.type):
        return array.to_pandas().tolist()
    return array.to_pylist()


def _to_numpy(column: Any) -> np.ndarray:
    return column.to_numpy(zero_copy_only=False)
