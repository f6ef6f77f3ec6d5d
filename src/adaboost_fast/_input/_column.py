"""The encoding of one feature. Pickles refer to `Column` by this module path."""

import math
from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np

from ._column_values import (
    SMALL_ROW_COUNT,
    ColumnValues,
    DictionaryArray,
    TimeArray,
    convert_to_floats,
    to_dictionary_array,
)
from ._scalars import (
    MAX_EXACT_INTEGER,
    Category,
    ValueType,
    get_canonical_key,
    get_caseless_key,
    is_number_or_time,
    parse_value,
    to_category,
)
from .parsing import DEFAULT_FIRST_YEAR, TextFormat, parse_column

type ColumnKind = ValueType | Literal["levels", "ordered levels"]

MAX_CATEGORY_COUNT = 65_535


@dataclass(frozen=True)
class Column:
    """Encodes the values of one feature as numbers, with parameters inferred at fit.

    Attributes
    ----------
    kind : str
        "number"; "datetime" (seconds since 1970 in UTC); "duration" or "time of day"
        (seconds); "levels" or "ordered levels" (an index in `categories`).
    categories : tuple
        The known categories. Any other value is encoded as missing.
    is_text_only : bool
        True if no category at fit could be parsed as a number or a time. A numeric
        column then raises, since it probably contains codes instead of categories.
    format_name : str or None
        A key of `FORMAT_DESCRIPTIONS`, or None for Python's own string formats.
    unit : str or None
        The unit in formatted strings, "" if they have none. None if `format_name` is
        None, and in models of format version 2, which ignore units.
    first_year : int
        The earliest year that a two-digit year can denote.
    pooled_fraction : float or None
        The fraction of non-missing training rows whose category was too rare to keep.
    has_string_values : bool
        False if the values at fit were not all strings, even if no category was kept.
    """

    # Pickles store the fields by position: add new ones at the end, with a default.
    kind: ColumnKind
    categories: tuple[Category, ...] = ()
    is_text_only: bool = False
    format_name: str | None = None
    unit: str | None = None
    first_year: int = DEFAULT_FIRST_YEAR
    pooled_fraction: float | None = None
    has_string_values: bool = True

    def __reduce__(self) -> tuple[type[Self], tuple[Any, ...]]:
        return type(self), tuple(getattr(self, field.name) for field in fields(self))

    @cached_property
    def is_categorical(self) -> bool:
        """True for both ordered and unordered categories."""
        return self.kind in {"levels", "ordered levels"}

    @property
    def has_string_categories(self) -> bool:
        return self.is_categorical and self.has_string_values and self._has_only_strings

    @cached_property
    def has_numeric_categories(self) -> bool:
        """True if there are categories and float64 represents all of them exactly."""
        return bool(self.categories) and all(
            isinstance(category, int | float) and abs(category) <= MAX_EXACT_INTEGER
            for category in self.categories
        )

    def encode(self, values: ColumnValues) -> np.ndarray:
        """Return one number per row, NaN where missing."""
        if self.is_categorical:
            return self._encode_categories(values)
        if isinstance(values, DictionaryArray):
            used_values = values.mask_unused_values(values.count_values()).values
            return values.expand_to_rows(self._parse_values(used_values), np.float64)
        value_type, numbers = _get_type_and_numbers(values)
        if value_type != self.kind and not np.isnan(numbers).all():
            raise ValueError(f"expected a {self.kind}, got a {value_type}")
        return numbers

    def _parse_values(self, values: list[Any]) -> np.ndarray:
        numbers = None if self.format_name else self._parse_standard_values(values)
        if numbers is not None:
            return numbers
        kind: Any = self.kind
        text_format = TextFormat(kind, self.format_name, self.unit, self.first_year)
        return parse_column(values, text_format)

    def _parse_standard_values(self, values: list[Any]) -> np.ndarray | None:
        """Fast path for plain numbers, and for a few objects or ISO 8601 strings."""
        if self.kind == "number":
            return convert_to_floats(values)
        if len(values) > SMALL_ROW_COUNT:
            return None
        numbers = []
        for parsed in map(parse_value, values):
            if parsed is None or (parsed[0] != self.kind and is_number_or_time(parsed)):
                return None
            numbers.append(parsed[1])
        return np.array(numbers)

    def _encode_categories(self, values: ColumnValues) -> np.ndarray:
        if not isinstance(values, DictionaryArray):
            self._check_numeric_input(*_get_type_and_numbers(values))
        dictionary = to_dictionary_array(values)
        if not self.categories:
            return np.full(len(dictionary.get_row_codes()), np.nan, np.float32)
        known_codes = self._codes
        codes = [
            known_codes[value] if value in known_codes else self._match_category(value)
            for value in dictionary.values
        ]
        return dictionary.expand_to_rows(codes, np.float32)

    def _check_numeric_input(self, value_type: ValueType, numbers: np.ndarray) -> None:
        """Raise if `numbers` cannot identify the categories."""
        if self.is_text_only and not np.isnan(numbers).all():
            raise ValueError(f"expected strings, as at fit, got a {value_type}")
        if (
            self._has_large_integers
            and numbers.dtype.kind == "f"
            and (np.abs(numbers) >= MAX_EXACT_INTEGER).any()
        ):
            raise ValueError(
                "its categories are integers too large to be passed as floats"
            )

    def _match_category(self, value: Any) -> float:
        """Return the code, or NaN, of a value whose type or case may have changed."""
        category = to_category(value)
        if category is None:
            return math.nan
        if category in self._codes:
            return self._codes[category]
        is_string = isinstance(category, str)
        if isinstance(category, str):
            codes = self._codes_by_caseless_key.get(get_caseless_key(category), [])
            if len(codes) == 1:
                return codes[0]
            if self._has_only_strings:
                return math.nan
        # Two different strings never match by value: "007" is not the category "7".
        codes = [
            code
            for code in self._codes_by_canonical_key.get(
                get_canonical_key(category), ()
            )
            if not (is_string and isinstance(self.categories[code], str))
        ]
        if len(codes) > 1:
            first, second = (self.categories[code] for code in codes[:2])
            raise ValueError(
                f"{category!r} matches both categories {first!r} and {second!r}"
            )
        return codes[0] if codes else math.nan

    @cached_property
    def _has_only_strings(self) -> bool:
        return all(isinstance(category, str) for category in self.categories)

    @cached_property
    def _has_large_integers(self) -> bool:
        return any(
            type(category) is int and abs(category) > MAX_EXACT_INTEGER
            for category in self.categories
        )

    @cached_property
    def _codes(self) -> dict[Category, int]:
        return {category: code for code, category in enumerate(self.categories)}

    @cached_property
    def _codes_by_caseless_key(self) -> dict[object, list[int]]:
        return self._group_codes(get_caseless_key, str)

    @cached_property
    def _codes_by_canonical_key(self) -> dict[object, list[int]]:
        return self._group_codes(get_canonical_key, object)

    def _group_codes(
        self, get_key: Callable[[Any], object], category_type: type
    ) -> dict[object, list[int]]:
        codes: dict[object, list[int]] = {}
        for code, category in enumerate(self.categories):
            if isinstance(category, category_type):
                codes.setdefault(get_key(category), []).append(code)
        return codes


NUMERIC_COLUMN = Column("number")


def _get_type_and_numbers(
    values: np.ndarray | TimeArray,
) -> tuple[ValueType, np.ndarray]:
    if isinstance(values, TimeArray):
        return values.value_type, values.seconds
    return "number", values
