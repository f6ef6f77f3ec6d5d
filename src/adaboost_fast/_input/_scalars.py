"""Normalize and parse single values, independently of their type or container."""

import math
import re
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from numbers import Complex, Real
from typing import Any, Literal, TypeGuard

import numpy as np
lazy from narwhals.dependencies import get_pandas

from ._messages import COMPLEX_DATA_MESSAGE

type ValueType = Literal["number", "datetime", "duration", "time of day"]
type Category = str | bool | int | float | Decimal | bytes | date | time | timedelta
type ParsedValue = tuple[ValueType, float]  # times in seconds; NaN if missing

MAX_EXACT_INTEGER = 2**53  # float64 represents every integer up to this one

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_SECOND = timedelta(seconds=1)
_BOOLEAN_VALUES = {"false": 0.0, "true": 1.0}
# Placeholders for a missing number in CSV files, databases and spreadsheets.
_NA_VALUES = {
    *("", "?", "-", "--", ".", "na", "n/a", "<na>", "nat", "null", "none", "\\n"),
    *("n.a.", "missing", "unknown", "\N{EN DASH}", "\N{EM DASH}"),
    *("#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"),
}
_PARSABLE_PREFIX = re.compile(r"[-+.\dP]|(?i:true|false|nan|inf)")
_DATETIME = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d.*)?")
_TIME = re.compile(r"\d\d:\d\d.*")
_FRACTION = re.compile(r"\.\d+")
# "-1 days +23:59:58" as pandas and Python print it, and ISO 8601's "-P1DT2H".
_PRINTED_DURATION = re.compile(r"(-?\d+) days?(?:,? \+?(\d+):(\d\d):(\d\d))?")
_ISO_DURATION = re.compile(
    r"-?P(?=.*\d)(?:(-?\d+)D)?(?:T(?:(\d+)H)?(?:(\d+)M)?(?:(\d+)S)?)?"
)


def to_category(value: Any) -> Category | None:
    """Convert `value` to a standard-library type; return None if it is missing."""
    if type(value) is str:
        return value or None  # CSV does not distinguish "" from a missing value.
    if is_missing(value):
        return None
    match value:
        case np.datetime64():
            return value.astype("M8[us]").item()
        case np.timedelta64():
            return value.astype("m8[us]").item()
        case bool() | np.bool_():
            return bool(value)
        case int() | np.integer():
            return int(value)
        case Decimal():
            return value
        case Real():
            return float(value)
        case Complex():
            raise ValueError(COMPLEX_DATA_MESSAGE)
        case str():
            return str.__str__(value) or None  # str() returns an enum member's name.
        case bytes():
            return bytes(value) or None
        case datetime():
            value = datetime.combine(value.date(), value.timetz())
            return (value.astimezone(UTC) if value.tzinfo else value).replace(fold=0)
        case timedelta():
            return timedelta(value.days, value.seconds, value.microseconds)
        case time():
            return value.replace(fold=0)
        case date():
            return value
    # Intervals, periods, UUIDs and other objects: the string written to a CSV file.
    return str(value)


def is_missing(value: Any) -> bool:
    """Return True for None, NaN, NaT and `pandas.NA`."""
    pandas = get_pandas()
    if value is None or (pandas and value is pandas.NA):
        return True
    return bool(value != value)  # noqa: PLR0124 (true for NaN and NaT of any type)


def is_na_string(text: str) -> bool:
    return text.lower() in _NA_VALUES


def parse_value(value: Any) -> ParsedValue | None:
    """Parse a number or time, or its Python or ISO 8601 string; else return None."""
    scalar = to_category(value)
    match scalar:
        case None:
            return "number", math.nan
        case str():
            return _parse_string(scalar)
        case bytes():
            return _parse_string(scalar.decode("latin-1"))
        case int() | float() | Decimal():
            return "number", float(scalar)
    value_type, elapsed = _to_timedelta(scalar)
    # pandas scalars have nanoseconds, which the standard-library types drop.
    nanoseconds = getattr(value, "nanosecond", 0) or getattr(value, "nanoseconds", 0)
    fraction = (1000 * elapsed.microseconds + nanoseconds) / 1e9
    return value_type, elapsed // _SECOND + fraction


def is_number_or_time(parsed: ParsedValue | None) -> TypeGuard[ParsedValue]:
    """Return False if `parse_value` failed or found a missing value."""
    return parsed is not None and not math.isnan(parsed[1])


def convert_from_seconds(value_type: ValueType, seconds: float) -> Category | None:
    """Invert `parse_value` for a time, with microsecond precision."""
    if math.isnan(seconds):
        return None
    elapsed = timedelta(seconds=seconds)
    if value_type == "duration":
        return elapsed
    return _EPOCH + elapsed if value_type == "datetime" else (_EPOCH + elapsed).time()


def get_category_sort_key(category: Category) -> tuple[str, Any]:
    """Order by type first, because categories of different types may not compare."""
    if isinstance(category, date | time | timedelta):
        return _to_timedelta(category)
    if isinstance(category, str):
        return "text", category
    return "bytes" if isinstance(category, bytes) else "number", category


def get_caseless_key(text: str) -> object:
    """Return a key that ignores case, outer whitespace and interval bound formats."""
    text = text.strip()
    if text.startswith(("(", "[")) and text.endswith((")", "]")):
        bounds = list(map(parse_value, text[1:-1].split(",")))
        if len(bounds) == 2 and all(map(is_number_or_time, bounds)):
            return text[0], *bounds, text[-1]
    return text.casefold()


def get_canonical_key(category: Category) -> object:
    """Return a key that is equal for all types and string forms of one value."""
    if isinstance(category, bytes):
        category = category.decode(errors="replace")
    parsed = parse_value(category)
    if not is_number_or_time(parsed):
        return category
    value_type, number = parsed
    if value_type != "number":
        return value_type, round(number, 6)
    if abs(number) >= MAX_EXACT_INTEGER:  # float64 would merge distinct large IDs
        return Decimal(category) if isinstance(category, str) else category
    if not number.is_integer() and float(as_float32 := np.float32(number)) == number:
        return float(str(as_float32))  # the shortest decimal, as written to a CSV file
    return number


def _to_timedelta(value: date | time | timedelta) -> tuple[ValueType, timedelta]:
    """Return the offset of a date from the epoch, or of a time from midnight UTC."""
    match value:
        case datetime():
            return "datetime", value.replace(tzinfo=value.tzinfo or UTC) - _EPOCH
        case date():
            return "datetime", value - _EPOCH.date()
        case time():
            timestamp = datetime.combine(_EPOCH, value, value.tzinfo or UTC)
            return "time of day", (timestamp - _EPOCH) % timedelta(days=1)
    return "duration", value


def _parse_string(text: str) -> ParsedValue | None:
    text = text.strip()
    if is_na_string(text):
        return "number", math.nan
    # float() would parse the identifier "1_2" as 12.
    if not _PARSABLE_PREFIX.match(text) or "_" in text:
        return None
    if (boolean := _BOOLEAN_VALUES.get(text.lower())) is not None:
        return "number", boolean
    try:
        return "number", float(text)
    except ValueError:
        return _parse_time_string(text)


def _parse_time_string(text: str) -> ParsedValue | None:
    # Parse the fraction separately: `fromisoformat` truncates it to microseconds.
    fraction_match = _FRACTION.search(text)
    fraction = float(fraction_match[0]) if fraction_match else 0.0
    text = _FRACTION.sub("", text, count=1)
    if parts := _PRINTED_DURATION.fullmatch(text) or _ISO_DURATION.fullmatch(text):
        if fraction_match and parts[4] is None:  # only seconds may have a fraction
            return None
        days, hours, minutes, seconds = map(float, parts.groups("0"))
        total = 86400 * days + 3600 * hours + 60 * minutes + seconds + fraction
        return "duration", -total if text.startswith("-P") else total
    try:
        if _DATETIME.fullmatch(text):
            value_type, elapsed = _to_timedelta(datetime.fromisoformat(text))
        elif _TIME.fullmatch(text):
            value_type, elapsed = _to_timedelta(time.fromisoformat(text))
        else:
            return None
    except ValueError:
        return None
    return value_type, elapsed.total_seconds() + fraction
