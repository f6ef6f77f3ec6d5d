"""Parse the distinct values of a column in a given format."""

import math
import re
import reprlib
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._scalars import ValueType, is_na_string, parse_value, to_category
from .dates import DateOrder, parse_date_group, parse_date_pattern
from .numbers import NumberPattern, parse_number_group, parse_number_pattern
from .patterns import MAX_PATTERN_LENGTH, PatternGroup, group_by_pattern, mask_digits

type Floats = NDArray[np.float64]
type ParseResult = tuple[Floats, NDArray[np.bool_]]  # (numbers, is_invalid)

_FULL_WIDTH_TO_ASCII = {code + 0xFEE0: code for code in range(ord("!"), ord("~") + 1)}
_CLOCK_PATTERN = re.compile(r"0+(:00){1,2}(\.0+)?")


class ColumnParser:
    """Parses strings with digits in `groups`, and the other values one at a time."""

    def __init__(self, values: list[Any]) -> None:
        self.values = values
        self._date_cache: dict[Any, Floats] = {}
        strings = [
            value.strip()
            if type(value) is str and value.isascii()
            else _normalize_string(value)
            for value in values
        ]
        lengths = np.fromiter(map(len, strings), np.intp, len(strings))
        indices = np.flatnonzero((lengths > 0) & (lengths <= MAX_PATTERN_LENGTH))
        if len(indices) < len(strings):
            strings = [strings[index] for index in indices.tolist()]
        self.groups = [
            group
            for group in group_by_pattern(strings, indices)
            if "0" in group.pattern and not is_na_string(group.pattern)
        ]
        is_scalar = np.ones(len(values), bool)
        for group in self.groups:
            is_scalar[group.indices] = False
        self.scalar_indices = np.flatnonzero(is_scalar)
        self._scalars = [parse_value(values[index]) for index in self.scalar_indices]

    def parse_numbers(self, decimal_mark: str) -> ParseResult:
        return self._parse_groups(
            "number", lambda group: parse_number_group(group, decimal_mark)
        )

    def parse_dates(
        self, kind: ValueType, order: DateOrder, first_year: int
    ) -> ParseResult:
        """`kind` is "datetime" or "time of day"."""

        def parse_group(group: PatternGroup) -> Floats | None:
            date_pattern = parse_date_pattern(group.pattern, order)
            if date_pattern is None:
                return _parse_standard_strings(group, kind)
            if date_pattern.has_date != (kind == "datetime"):
                return None
            # Most patterns have the same fields in every date order.
            key = group, date_pattern, first_year
            if key not in self._date_cache:
                self._date_cache[key] = parse_date_group(*key)
            return self._date_cache[key]

        return self._parse_groups(kind, parse_group)

    def parse_durations(self) -> ParseResult:
        def parse_group(group: PatternGroup) -> Floats | None:
            if _CLOCK_PATTERN.fullmatch(group.pattern):
                return np.array(list(map(_parse_clock, group.strings)))
            return _parse_standard_strings(group, "duration")

        return self._parse_groups("duration", parse_group)

    def list_two_digit_years(self, order: DateOrder) -> NDArray[np.int64]:
        years = [np.empty(0, np.int64)]
        for group in self.groups:
            date_pattern = parse_date_pattern(group.pattern, order)
            if date_pattern and date_pattern.has_two_digit_year:
                years.append(group.parse_integers(date_pattern.digit_ranges["year"]))
        return np.concatenate(years)

    def list_number_patterns(self) -> list[NumberPattern]:
        patterns = (parse_number_pattern(group.pattern) for group in self.groups)
        return [pattern for pattern in patterns if pattern]

    def has_separator(self, separator: str) -> bool:
        patterns = self.list_number_patterns()
        return any(separator in pattern.mantissa for pattern in patterns)

    def format_example(self, mask: np.ndarray) -> str:
        """Return the abbreviated repr of the first value that `mask` selects."""
        return reprlib.repr(self.values[mask.argmax()])

    def _parse_groups(
        self, kind: ValueType, parse_group: Callable[[PatternGroup], Floats | None]
    ) -> ParseResult:
        numbers = np.full(len(self.values), np.nan)
        for group in self.groups:
            if (group_numbers := parse_group(group)) is not None:
                numbers[group.indices] = group_numbers
        is_invalid = np.isnan(numbers)
        for index, scalar in zip(self.scalar_indices, self._scalars, strict=True):
            if scalar and (scalar[0] == kind or math.isnan(scalar[1])):
                numbers[index], is_invalid[index] = scalar[1], False
        return numbers, is_invalid


def _normalize_string(value: Any) -> str:
    """Return "" for numbers, times and missing values, and a string otherwise."""
    scalar = to_category(value)
    if isinstance(scalar, bytes):
        scalar = scalar.decode(errors="replace")
    if not isinstance(scalar, str):
        return ""
    return scalar.strip().translate(_FULL_WIDTH_TO_ASCII)


def may_be_parsable(value: Any) -> bool:
    """Return True if a string has the pattern of a number, a date or a clock time."""
    pattern = mask_digits(_normalize_string(value))
    return (
        "0" in pattern
        and len(pattern) <= MAX_PATTERN_LENGTH
        and bool(
            parse_number_pattern(pattern)
            or _CLOCK_PATTERN.fullmatch(pattern)
            or parse_date_pattern(pattern, "month first")
        )
    )


def is_standard_pattern(pattern: str, kind: ValueType) -> bool:
    """Return True if `parse_value` parses strings of this pattern as `kind`."""
    example = parse_value(pattern.replace("0", "1"))
    return example is not None and example[0] == kind


def _parse_standard_strings(group: PatternGroup, kind: ValueType) -> Floats | None:
    if not is_standard_pattern(group.pattern, kind):
        return None
    scalars = map(parse_value, group.strings)
    return np.array([scalar[1] if scalar else np.nan for scalar in scalars])


def _parse_clock(text: str) -> float:
    """Convert "h:mm:ss" or "m:ss" to seconds; NaN if a field is out of range."""
    clock, _, fraction = text.partition(".")
    hours, minutes, seconds = map(int, ["0", *clock.split(":")][-3:])
    if seconds > 59 or (minutes > 59 and clock.count(":") == 2):
        return math.nan
    return 3600 * hours + 60 * minutes + seconds + float(f"0.{fraction}")
