"""Infer one format per column at fit, and apply it at prediction."""

import reprlib
from dataclasses import dataclass, replace
from typing import Any, NoReturn

import numpy as np

from .._scalars import ValueType, parse_value
from .column_parser import (
    ColumnParser,
    Floats,
    ParseResult,
    is_standard_pattern,
    may_be_parsable,
)
from .dates import DEFAULT_FIRST_YEAR, DateOrder, infer_first_year
from .numbers import get_unit

# Format names are example strings. Saved models contain them.
DECIMAL_POINT = "1,234.5"
DECIMAL_COMMA = "1.234,5"
UNGROUPED_DECIMAL_COMMA = "1234,5"
UNAMBIGUOUS_DATE = "31 Dec 2000"
YEAR_FIRST = "00/12/31"
CLOCK = "1:30:00"
_DATE_ORDERS: dict[str | None, DateOrder] = {
    "31/12/2000": "day first",
    "12/31/2000": "month first",
    YEAR_FIRST: "year first",
}
# The user-facing description of each format name.
FORMAT_DESCRIPTIONS: dict[str | None, str] = {
    **{
        name: name
        for name in (DECIMAL_POINT, DECIMAL_COMMA, UNGROUPED_DECIMAL_COMMA, CLOCK)
    },
    **_DATE_ORDERS,
    UNAMBIGUOUS_DATE: "month name, or year first",
}

CONVERSION_HINT = (
    "Convert it to numbers or times, or to a categorical dtype if its values are labels"
)

# In order of precedence.
_VALUE_TYPES: tuple[ValueType, ...] = "datetime", "time of day", "duration", "number"
_SAMPLE_SIZE = 12
_MAX_PATTERN_COUNT = 4000  # enough for dates with weekday, month and time zone names
_MAX_LABEL_COUNT = 16
_MAX_UNPARSED_ROW_FRACTION = 0.1
_MAX_UNIT_COUNT = 8
_SCALING_UNITS = {"%", "\N{PER MILLE SIGN}", "k", "K", "M", "B", "bn", "mn"}


@dataclass(frozen=True)
class TextFormat:
    """The format of a column's strings. See `Column` for the attributes."""

    kind: ValueType
    format_name: str | None = None
    unit: str | None = None
    first_year: int = DEFAULT_FIRST_YEAR


class FormatError(ValueError):
    """Most values are numbers or times, but the column may still be categorical."""


class _TooManyUnitsError(ValueError):
    """The suffixes of the numbers indicate codes or addresses rather than units."""


def infer_format(
    values: list[Any], counts: np.ndarray, detect_codes: bool
) -> tuple[TextFormat, Floats] | None:
    """Return the format and the parsed `values`, or None if they are categories.

    `counts` is the row count of each value. With `detect_codes`, digits with leading
    zeros and small sets of labels such as "5+" are categories. Raises ValueError if
    the format is ambiguous.
    """
    if not _may_have_format(values):
        return None
    parser = ColumnParser(values)
    if len(parser.groups) > _MAX_PATTERN_COUNT:
        return None
    if detect_codes and _contains_codes(parser):
        return None
    all_invalid_masks = []
    for kind in _VALUE_TYPES:
        results = _parse_in_all_formats(parser, TextFormat(kind), is_fit=True)
        if valid_results := _select_valid_results(results):
            text_format, numbers = _resolve_ambiguity(parser, valid_results)
            if np.isnan(numbers).all():
                return None
            try:
                return _finalize_format(parser, text_format, numbers), numbers
            except _TooManyUnitsError:
                return None
        invalid_masks = [is_invalid for _, is_invalid in results.values()]
        if not np.all(invalid_masks, axis=0).any():
            _raise_mixed_formats_error(parser, invalid_masks)
        all_invalid_masks += invalid_masks
    is_unparsed = min(all_invalid_masks, key=lambda mask: counts[mask].sum())
    if counts[is_unparsed].sum() > _MAX_UNPARSED_ROW_FRACTION * counts.sum():
        return None
    example = parser.format_example(is_unparsed)
    raise FormatError(f"it contains numbers or times, and also {example}")


def parse_column(values: list[Any], fitted_format: TextFormat) -> Floats:
    """Parse `values` in `fitted_format`, or else in the only other valid format."""
    parser = ColumnParser(values)
    format_name = fitted_format.format_name
    # Models of format version 2 have no unit, and allowed a different format per value.
    is_lenient = format_name is not None and fitted_format.unit is None
    numbers = None
    if format_name not in {None, UNAMBIGUOUS_DATE}:
        parsed_numbers, is_invalid = _parse_in_format(parser, fitted_format)
        numbers = None if is_invalid.any() else parsed_numbers
    # A point may be a decimal point, unless it occurs with commas at fit or here.
    is_point_ambiguous = (
        format_name == UNGROUPED_DECIMAL_COMMA
        and not parser.has_separator(",")
        and parser.has_separator(".")
    )
    if numbers is None or is_point_ambiguous:
        results = _parse_in_all_formats(parser, fitted_format, is_fit=False)
        if not (valid_results := _select_valid_results(results)):
            return _merge_results(parser, results, fitted_format, is_lenient)
        if is_point_ambiguous:
            _check_results_equal(parser, [*valid_results.values()], fitted_format.kind)
        _, numbers = _resolve_ambiguity(parser, valid_results)
    if fitted_format.kind == "number" and not is_lenient:
        _check_unit(parser, numbers, fitted_format.unit or "")
    return numbers


def _may_have_format(values: list[Any]) -> bool:
    """Reject words, names and IDs from a sample, without parsing all values."""
    non_null = [value for value in values if value is not None]
    sample = non_null[:: max(1, len(non_null) // _SAMPLE_SIZE)]
    unparsable_count = sum(
        parse_value(value) is None and not may_be_parsable(value) for value in sample
    )
    return 2 * unparsable_count <= len(sample)


def _contains_codes(parser: ColumnParser) -> bool:
    has_leading_zeros = any(
        len(group.pattern) > 1
        and not group.pattern.strip("0")
        and (group.digits[:, 0] == ord("0")).any()
        for group in parser.groups
    )
    return has_leading_zeros or (
        sum(len(group.strings) for group in parser.groups) <= _MAX_LABEL_COUNT
        and any(pattern.may_be_label for pattern in parser.list_number_patterns())
    )


def _parse_in_all_formats(
    parser: ColumnParser, base_format: TextFormat, is_fit: bool
) -> dict[TextFormat, ParseResult]:
    """Parse in each format of `base_format.kind`, starting with the default one."""
    candidates = [base_format]
    if base_format.kind == "number":
        is_ungrouped = base_format.format_name == UNGROUPED_DECIMAL_COMMA
        comma_name = UNGROUPED_DECIMAL_COMMA if is_ungrouped else DECIMAL_COMMA
        candidates = [
            replace(base_format, format_name=name)
            for name in (DECIMAL_POINT, comma_name)
        ]
    elif base_format.kind == "datetime":
        candidates = []
        for name, order in _DATE_ORDERS.items():
            years = parser.list_two_digit_years(order)
            could_be_days = ((years > 0) & (years <= 31)).all()
            if name == YEAR_FIRST != base_format.format_name and could_be_days:
                continue
            first_year = infer_first_year(years) if is_fit else base_format.first_year
            candidates.append(
                replace(base_format, format_name=name, first_year=first_year)
            )
    return {candidate: _parse_in_format(parser, candidate) for candidate in candidates}


def _parse_in_format(parser: ColumnParser, text_format: TextFormat) -> ParseResult:
    kind, name = text_format.kind, text_format.format_name
    if kind == "number":
        return parser.parse_numbers("." if name == DECIMAL_POINT else ",")
    if kind == "duration":
        return parser.parse_durations()
    order = _DATE_ORDERS.get(name, "month first")
    return parser.parse_dates(kind, order, text_format.first_year)


def _select_valid_results(
    results: dict[TextFormat, ParseResult],
) -> dict[TextFormat, Floats]:
    """Keep the formats in which every value is valid."""
    return {
        text_format: numbers
        for text_format, (numbers, is_invalid) in results.items()
        if not is_invalid.any()
    }


def _resolve_ambiguity(
    parser: ColumnParser, valid_results: dict[TextFormat, Floats]
) -> tuple[TextFormat, Floats]:
    """Return the first result, or raise if another one is equally plausible."""
    (text_format, numbers), *alternatives = valid_results.items()
    if not alternatives:
        return text_format, numbers
    if text_format.kind == "datetime":
        # The year is first only if the first field cannot be a day.
        year_last_results = [
            seconds
            for candidate, seconds in valid_results.items()
            if candidate.format_name != YEAR_FIRST
        ]
        _check_results_equal(parser, year_last_results, "datetime")
        if len(year_last_results) > 1:
            text_format = replace(text_format, format_name=UNAMBIGUOUS_DATE)
        return text_format, numbers
    # Every separator precedes three digits. A comma is then a thousands separator. A
    # point is a decimal point, if both formats order the values identically and no
    # currency symbol follows.
    if parser.has_separator("."):
        _, comma_numbers = alternatives[0]
        if (np.diff(comma_numbers[numbers.argsort()]) < 0).any() or any(
            pattern.is_currency and pattern.has_suffix
            for pattern in parser.list_number_patterns()
        ):
            _check_results_equal(parser, [numbers, comma_numbers], "number")
    return text_format, numbers


def _check_results_equal(
    parser: ColumnParser, results: list[Floats], kind: ValueType
) -> None:
    first, last = results[0], results[-1]
    if (is_different := (first != last) & ~np.isnan(first)).any():
        explanation = (
            "day first or month first. Convert it to dates or ISO 8601 strings"
            if kind == "datetime"
            else "decimal or thousands separator. Convert it to numbers"
        )
        raise ValueError(
            f"it contains {parser.format_example(is_different)}, which is an ambiguous "
            f"{kind}: {explanation}"
        )


def _merge_results(
    parser: ColumnParser,
    results: dict[TextFormat, ParseResult],
    fitted_format: TextFormat,
    is_lenient: bool,
) -> Floats:
    """Use the first valid format for each value. Raise unless `is_lenient`."""
    numbers, is_unparsed = results.get(fitted_format) or next(iter(results.values()))
    for other_numbers, is_invalid in results.values():
        numbers = np.where(is_unparsed, other_numbers, numbers)
        is_unparsed = is_unparsed & is_invalid
    if is_unparsed.any():
        example = parser.format_example(is_unparsed)
        raise ValueError(f"expected a {fitted_format.kind}, got {example}")
    if not is_lenient:
        _raise_mixed_formats_error(parser, [mask for _, mask in results.values()])
    return numbers


def _raise_mixed_formats_error(
    parser: ColumnParser, invalid_masks: list[np.ndarray]
) -> NoReturn:
    first, second, *_ = map(parser.format_example, invalid_masks)
    raise ValueError(
        f"it contains {first} and {second}, which have different formats. "
        f"{CONVERSION_HINT}"
    )


def _finalize_format(
    parser: ColumnParser, text_format: TextFormat, numbers: Floats
) -> TextFormat:
    """Return the format to store: with its unit, or unnamed if it is standard."""
    kind, name = text_format.kind, text_format.format_name
    if kind == "number":
        unit = _infer_unit(parser, numbers)
        if name == DECIMAL_COMMA and not parser.has_separator("."):
            name = UNGROUPED_DECIMAL_COMMA
    else:
        unit, name = "", name or CLOCK
    if name != DECIMAL_COMMA and all(
        is_standard_pattern(group.pattern, kind) for group in parser.groups
    ):
        return TextFormat(kind)
    return replace(text_format, format_name=name, unit=unit)


def _infer_unit(parser: ColumnParser, numbers: Floats) -> str:
    """Return the common unit. Zeros may omit it, and any value may omit a currency."""
    examples_by_unit: dict[str, Any] = {}
    for unit, indices in [
        ("", parser.scalar_indices),
        *((get_unit(group), group.indices) for group in parser.groups),
    ]:
        example_indices = indices if unit else indices[np.abs(numbers[indices]) > 0]
        if len(example_indices):
            examples_by_unit.setdefault(unit, parser.values[example_indices[0]])
    if any(pattern.is_currency for pattern in parser.list_number_patterns()):
        examples_by_unit.pop("", None)
    if len(examples_by_unit) > 1:
        _raise_mixed_units_error(examples_by_unit)
    return next(iter(examples_by_unit), "")


def _raise_mixed_units_error(examples_by_unit: dict[str, Any]) -> NoReturn:
    units = examples_by_unit.keys()
    first, second, *_ = map(reprlib.repr, examples_by_unit.values())
    message = f"it contains numbers in different units, such as {first} and {second}"
    if units == {"", "%"}:
        raise ValueError(f"{message}. Convert them to one scale")
    if len(units) > _MAX_UNIT_COUNT or any(" " in unit[2:] for unit in units):
        raise _TooManyUnitsError(message)
    raise FormatError(message)


def _check_unit(parser: ColumnParser, numbers: Floats, fitted_unit: str) -> None:
    """Raise on a changed unit, or on a new one that scales the numbers."""
    unit = _infer_unit(parser, numbers)
    if unit in {"", fitted_unit}:
        return
    if fitted_unit or unit.split()[-1] in _SCALING_UNITS:
        expected = f"in {fitted_unit!r}" if fitted_unit else "without a unit"
        raise ValueError(f"it contains numbers in {unit!r}, but was fitted {expected}")
