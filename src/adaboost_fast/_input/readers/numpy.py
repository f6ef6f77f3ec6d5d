"""Read NumPy arrays and array-likes. The other readers reuse these conversions."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from .._column_values import (
    CORE_DTYPES,
    ColumnValues,
    TimeArray,
    convert_to_floats,
    factorize_objects,
)
from .._messages import COMPLEX_DATA_MESSAGE
from .._scalars import ValueType
from .base import Matrix, TableReader, check_two_dimensions

_TICKS_PER_SECOND = {
    unit: 1000**power for power, unit in enumerate(["s", "ms", "us", "ns", "ps", "fs"])
}


class NumpyReader(TableReader):
    """Reads an array, or any object that converts to one."""

    def __init__(self, X: Any) -> None:
        array = to_array(X)
        if array.dtype.kind == "c":
            raise ValueError(COMPLEX_DATA_MESSAGE)
        check_two_dimensions(X, array.ndim)
        self.array = array
        self.shape = array.shape

    def read_numeric_matrix(self) -> Matrix | None:
        return to_core_array(self.array) if self.array.dtype.kind in "biuf" else None

    def get_columns(self) -> Iterable[np.ndarray]:
        return self.array.T

    @staticmethod
    def read_column(column: np.ndarray, as_categories: bool) -> ColumnValues:
        return read_array(column, as_categories)


def to_array(data: Any) -> np.ndarray:
    """Convert to an array, preserving a mask and the types of mixed values."""
    if isinstance(data, np.ndarray) and np.ma.isMaskedArray(data):
        return np.ma.MaskedArray(np.asarray(data), np.ma.getmask(data))
    array = np.asarray(data)
    if array.dtype.kind in "US" and isinstance(data, list | tuple):
        # NumPy has converted any numbers and NaNs in the list to strings too.
        return np.array(data, dtype=object)
    return array


def is_core_array(X: Any) -> bool:
    """Return True if X is a non-empty dense `Matrix` that needs no conversion."""
    return (
        type(X) is np.ndarray
        and X.ndim == 2
        and X.dtype in CORE_DTYPES
        and X.flags.aligned
        and X.size > 0
    )


def to_core_array(array: np.ndarray) -> np.ndarray:
    """Return real numbers aligned and in one of `CORE_DTYPES`, copying if necessary."""
    if type(array) is not np.ndarray:
        if np.ma.is_masked(array):
            array = np.ma.filled(array.astype(np.float64), np.nan)
        array = np.asarray(array)
    if array.dtype in CORE_DTYPES and array.flags.aligned:
        return array
    dtype = array.dtype.newbyteorder("=")
    if dtype not in CORE_DTYPES:
        dtype = np.dtype(np.float32 if dtype == np.float16 else np.float64)
    with np.errstate(over="ignore"):  # The core raises on the resulting infinity.
        return array.astype(dtype)


def read_array(array: np.ndarray, as_categories: bool = False) -> ColumnValues:
    """Convert a 1-D array of any dtype; see `TableReader.read_column`."""
    kind = array.dtype.kind
    if kind == "c":
        raise ValueError(COMPLEX_DATA_MESSAGE)
    if kind in "biuf":
        if as_categories and np.ma.isMaskedArray(array):
            return factorize_objects(array.tolist())
        return to_core_array(array)
    if kind in "mM":
        not_a_time: Any = np.array("NaT", array.dtype)
        return read_times(np.ma.filled(array, not_a_time))
    if kind == "V":
        raise TypeError(f"the dtype {array.dtype} is not supported")
    values = array.tolist()
    numbers = None if as_categories else convert_to_floats(values, allow_strings=False)
    return factorize_objects(values) if numbers is None else numbers


def read_times(array: np.ndarray, value_type: ValueType | None = None) -> TimeArray:
    """Convert datetime64 or timedelta64 to seconds, rounding alike for every unit."""
    kind = array.dtype.kind
    unit, _ = np.datetime_data(array.dtype)
    if unit not in _TICKS_PER_SECOND:
        unit = "s"
    ticks_per_second = _TICKS_PER_SECOND[unit]
    ticks = array.astype(f"{kind}8[{unit}]", copy=False).view(np.int64)
    integer_seconds, remaining_ticks = np.divmod(ticks, ticks_per_second)
    seconds = integer_seconds + remaining_ticks / ticks_per_second
    seconds[np.isnat(array)] = np.nan
    return TimeArray(value_type or ("datetime" if kind == "M" else "duration"), seconds)
