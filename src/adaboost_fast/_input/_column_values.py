"""Container-independent representations of a column: numbers, times or a dictionary."""

import math
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import count
from types import NoneType
from typing import Any, Literal, Self

import numpy as np

from ._scalars import MAX_EXACT_INTEGER, ValueType, convert_from_seconds

# Up to this many rows, converting every value is faster than deduplicating first.
SMALL_ROW_COUNT = 64

# The dtypes that the compiled core reads without a copy.
CORE_DTYPES = frozenset(np.dtype(code) for code in "?bBhHiIlLqQfd")
_FLOAT_CONVERTIBLE_TYPES = {
    *(float, int, bool, str, Decimal, NoneType),
    *(dtype.type for dtype in CORE_DTYPES),
}


@dataclass(slots=True)
class TimeArray:
    """Dates, durations or times of day as float64 seconds, NaN where missing."""

    value_type: ValueType
    seconds: np.ndarray


@dataclass(slots=True)
class DictionaryArray:
    """A dictionary-encoded column, so that each distinct value is converted once.

    Attributes
    ----------
    values : list
        The dictionary. It may contain duplicate, missing and unused values.
    codes : ndarray of int or None
        Each row's index in `values`, -1 for a null. If None, `values` has one entry
        per row.
    declared_ordering : {"unordered", "ordered"} or None
        None unless the column has a categorical dtype.
    """

    values: list[Any]
    codes: np.ndarray | None = None
    declared_ordering: Literal["unordered", "ordered"] | None = None

    def expand_to_rows(
        self, numbers: list[float] | np.ndarray, dtype: type[np.floating]
    ) -> np.ndarray:
        """Map one number per entry of `values` to one per row, NaN for a null."""
        numbers = np.asarray(numbers, dtype)
        if self.codes is None:
            return numbers
        return np.append(numbers, dtype(np.nan)).take(self.codes)

    def get_row_codes(self) -> np.ndarray:
        return np.arange(len(self.values)) if self.codes is None else self.codes

    def count_values(self, rows: np.ndarray | None = None) -> np.ndarray:
        """Count the occurrences of each value in `rows` (unique; default: all rows)."""
        codes = self.get_row_codes()
        if rows is not None and len(rows) < len(codes):
            codes = codes[rows]
        shifted_codes = np.add(codes, 1, dtype=np.intp)
        return np.bincount(shifted_codes, minlength=len(self.values) + 1)[1:]

    def mask_unused_values(self, counts: np.ndarray) -> Self:
        """Return an array in which the values with a count of 0 are None."""
        if counts.all():
            return self
        pairs = zip(self.values, counts.tolist(), strict=True)
        return replace(self, values=[value if n else None for value, n in pairs])


# An ndarray has a dtype in `CORE_DTYPES`, with NaN where missing.
type ColumnValues = np.ndarray | TimeArray | DictionaryArray


def convert_to_floats(
    values: list[Any], allow_strings: bool = True
) -> np.ndarray | None:
    """Convert to float64 in one call; None if that could differ from `parse_value`."""
    types = set(map(type, values))
    if not types <= _FLOAT_CONVERTIBLE_TYPES or (str in types and not allow_strings):
        return None
    try:
        numbers = np.array(values, np.float64)
    except ValueError:
        return None
    if str in types and any(type(value) is str and "_" in value for value in values):
        return None
    return numbers


def is_all_nan(numbers: np.ndarray) -> bool:
    # Testing the first value avoids a full pass over most columns.
    return math.isnan(numbers[0]) and bool(np.isnan(numbers).all())


def factorize_objects(values: list[Any]) -> DictionaryArray:
    """Dictionary-encode hashable objects, in order of first occurrence."""
    try:
        value_codes = dict(zip(dict.fromkeys(values), count()))
    except TypeError as error:
        raise TypeError(
            "each value of the argument must be a string, a number, a date or time, "
            f"or missing ({error})"
        ) from None
    codes = np.fromiter(map(value_codes.__getitem__, values), np.intp, len(values))
    return DictionaryArray(list(value_codes), codes)


def factorize_numbers(numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return `np.unique(numbers, return_inverse=True)`, with int32 indices."""
    minimum, maximum = numbers.min().item(), numbers.max().item()
    is_exact = max(-minimum, maximum) <= MAX_EXACT_INTEGER
    # For integers in a small range, counting is much faster than sorting.
    if is_exact and maximum - minimum <= len(numbers):
        integers = numbers.astype(np.intp, copy=False)
        if numbers.dtype.kind != "f" or np.array_equal(integers, numbers):
            offsets = integers - int(minimum) if minimum else integers
            used_offsets = np.bincount(offsets).nonzero()[0]
            unique_values = (used_offsets + int(minimum)).astype(numbers.dtype)
            if used_offsets[-1] == len(used_offsets) - 1:
                return unique_values, offsets.astype(np.int32)
            offset_codes = np.empty(used_offsets[-1] + 1, np.int32)
            offset_codes[used_offsets] = np.arange(len(used_offsets))
            return unique_values, offset_codes.take(offsets)
    unique_values, codes = np.unique(numbers, return_inverse=True)
    return unique_values, codes.astype(np.int32)


def to_dictionary_array(values: ColumnValues) -> DictionaryArray:
    if isinstance(values, DictionaryArray):
        return values
    if isinstance(values, TimeArray):
        unique_seconds, codes = factorize_numbers(values.seconds)
        times = [
            convert_from_seconds(values.value_type, seconds)
            for seconds in unique_seconds.tolist()
        ]
        return DictionaryArray(times, codes)
    if values.dtype.kind == "f" and np.isinf(values).any():
        raise ValueError("it contains infinity")
    if len(values) <= SMALL_ROW_COUNT:
        return DictionaryArray(values.tolist())
    unique_values, codes = factorize_numbers(values)
    return DictionaryArray(unique_values.tolist(), codes)
