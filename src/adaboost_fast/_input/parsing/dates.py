"""Parse dates and times of day, such as `May 20, 1987`, `31-Jan-24` or `5:30 PM`."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache, lru_cache
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
lazy from dateutil import parser as dateutil_parser

from .locales import list_calendar_names
from .patterns import PATTERN_CACHE_SIZE, PatternGroup

type DateOrder = Literal["day first", "month first", "year first"]

DEFAULT_FIRST_YEAR = 1969  # the earliest two-digit year, as in POSIX

_SECONDS_PER_DAY = 86_400
_MAX_FRACTION_DIGITS = 15
# Hours east of UTC. dateutil only recognizes the names of the local time zone.
_ZONE_OFFSETS = {
    "UTC": 0,
    "GMT": 0,
    "WET": 0,
    "WEST": 1,
    "BST": 1,
    "CET": 1,
    "CEST": 2,
    "EET": 2,
    "EEST": 3,
    "MSK": 3,
    "IST": 5.5,
    "SGT": 8,
    "HKT": 8,
    "JST": 9,
    "KST": 9,
    "AEST": 10,
    "AEDT": 11,
    "NZST": 12,
    "NZDT": 13,
    "HST": -10,
    "AKST": -9,
    "AKDT": -8,
    "PST": -8,
    "PDT": -7,
    "MST": -7,
    "MDT": -6,
    "CST": -6,
    "CDT": -5,
    "EST": -5,
    "EDT": -4,
}
# Patterns that dateutil rejects or parses incorrectly: it reverses the sign in "GMT+1".
_REPLACEMENTS = {
    **{f"{zone}{sign}": sign for zone in ("GMT", "UTC") for sign in "+-"},
    "\N{NARROW NO-BREAK SPACE}": " ",
    "\N{NO-BREAK SPACE}": " ",
    "a.m.": "am",
    "p.m.": "pm",
    "+0000 UTC": "+0000",
    " \N{CYRILLIC SMALL LETTER GHE}.": "",
    "年": "-",
    "月": "-",
    "日": " ",
    "년 ": "-",
    "월 ": "-",
    "일": " ",
    "0000:00:00:00": "0000 00:00:00",  # Apache and SAS
    "0 00.00.00": "0 00:00:00",  # Oracle
}
_FRACTION = re.compile(r"(?:(?<=:00:00)|(?<=T000000))[.,]0+")
# A probe fills the pattern's slots of one or two digits with distinct numbers, and has
# a default for absent fields. The two probes differ in all of these, so a field's pair
# of parsed values identifies its slot. For "00/00/0000" with the day first, the probes
# are "01/02/0304" and "02/03/0405"; the month is (2, 3), which is the second slot.
_PROBES = (
    ((1, 2, 3, 4, 5, 6, 7, 8, 9), datetime(1220, 11, 21, 0, 21, 21)),
    ((2, 3, 4, 5, 6, 7, 8, 9, 1), datetime(1321, 12, 22, 0, 22, 22)),
)
_FIELD_MAXIMA = {
    "hour": 23,
    "minute": 59,
    "second": 59,
    "offset hour": 23,
    "offset minute": 59,
}


@dataclass(frozen=True)
class DatePattern:
    """The positions of the numeric fields in a pattern, and its named fields."""

    digit_ranges: frozendict[str, range]  # by field name
    month: int  # 1 unless the pattern has a month name
    hour_shift: int | None  # 0 for AM and 12 for PM
    offset_sign: int
    zone_offset: int  # in seconds; 0 unless the pattern has a time zone name

    @property
    def has_date(self) -> bool:
        return "year" in self.digit_ranges

    @property
    def has_two_digit_year(self) -> bool:
        return self.has_date and "century" not in self.digit_ranges


@cache
def _create_parser(is_multilingual: bool) -> Any:
    class ParserInfo(dateutil_parser.parserinfo):
        JUMP = (*" .,-/'", "at", "t", "of", "de", "st", "nd", "rd", "th")
        AMPM = ("am", "pm")
        HMS = ()
        if is_multilingual:
            MONTHS = list_calendar_names("months")
            WEEKDAYS = tuple(  # Spanish has "mar" for both March and Tuesday.
                tuple(set(names).difference(*list_calendar_names("months")))
                for names in list_calendar_names("days")
            )

        def convertyear(self, year: int, century_specified: bool = False) -> int:
            return year

    return dateutil_parser.parser(ParserInfo())


def _get_zone_offset(name: str | None, offset: int | None) -> int | None:
    if offset is None and name:
        return round(3600 * _ZONE_OFFSETS[name])
    return offset


def _run_probes(pattern: str, order: DateOrder, parser: Any) -> Iterator[datetime]:
    starts_with_year = pattern.lstrip("'").startswith("0000")
    for numbers, default in _PROBES:
        text, *tokens = re.split("(00?)", pattern)
        slots, literals = tokens[::2], tokens[1::2]
        for number, slot, literal in zip(numbers, slots, literals, strict=False):
            text += f"{number:0{len(slot)}}{literal}"
        yield parser.parse(
            text,
            default,
            tzinfos=_get_zone_offset,
            dayfirst=order == "day first" and not starts_with_year,
            yearfirst=order == "year first",
        )


def _extract_fields(timestamp: datetime) -> dict[str, int]:
    offset = abs(int(timestamp.strftime("%z")[:5] or 0))
    return {
        **dict(zip(("century", "year"), divmod(timestamp.year, 100), strict=True)),
        **{
            name: getattr(timestamp, name)
            for name in ("month", "day", "minute", "second")
        },
        **dict(zip(("offset hour", "offset minute"), divmod(offset, 100), strict=True)),
        "hour": timestamp.hour % 12,
    }


@lru_cache(PATTERN_CACHE_SIZE)
def parse_date_pattern(pattern: str, order: DateOrder) -> DatePattern | None:
    """Locate the fields by parsing `_PROBES`; return None if it is not a date."""
    for old, new in _REPLACEMENTS.items():
        pattern = pattern.replace(old, new)
    if pattern.endswith(")") and ":" in pattern:  # "+0100 (Central European Time)"
        pattern = pattern.partition(" (")[0]
    ranges: dict[str, range] = {}
    if fraction := _FRACTION.search(pattern):
        start = pattern.count("0", 0, fraction.start())
        ranges["fraction"] = range(start, start + len(fraction[0]) - 1)
        pattern = _FRACTION.sub("", pattern, count=1)
    digit_runs = re.findall("0+", pattern)
    if not _may_be_date(pattern, digit_runs):
        return None
    if is_quarter := "Q0" in pattern and sorted(digit_runs) == ["0", "0000"]:
        pattern = "0/0000" if digit_runs[0] == "0" else "0000/0"
    if not (timestamps := _parse_probes(pattern, order)):
        return None

    first_fields, second_fields = map(_extract_fields, timestamps)
    names_by_values = {
        (first_fields[name], second_fields[name]): name for name in first_fields
    }
    digit_index = 0
    for index, slot in enumerate(re.findall("00?", pattern)):
        if fraction and digit_index == ranges["fraction"].start:
            digit_index = ranges["fraction"].stop
        name = names_by_values.get((_PROBES[0][0][index], _PROBES[1][0][index]))
        if name is None:
            return None
        ranges[name] = range(digit_index, digit_index + len(slot))
        digit_index += len(slot)
    return _create_date_pattern(pattern, ranges, timestamps, is_quarter)


def _may_be_date(pattern: str, digit_runs: list[str]) -> bool:
    """Reject all plain numbers and most codes without calling dateutil."""
    return (
        0 < len(re.findall("00?", pattern)) <= len(_PROBES[0][0])
        and all(len(run) in {1, 2, 4, 6, 8} for run in digit_runs)
        and (len(digit_runs) > 2 or bool(pattern.strip("0.,+ ")))
    )


def _parse_probes(pattern: str, order: DateOrder) -> list[datetime]:
    # Loading other languages is slow, so try them only if the pattern resembles
    # "day word year" or "word year".
    may_be_non_english = re.search(
        r"0\W+(de )?[^\W\d]{3}.*00|^[^\W\d]{3,9}\.? 0000$", pattern
    )
    for is_multilingual in (False, True) if may_be_non_english else (False,):
        with suppress(ValueError, OverflowError, KeyError):
            return list(_run_probes(pattern, order, _create_parser(is_multilingual)))
    return []


def _create_date_pattern(
    pattern: str, ranges: dict[str, range], timestamps: list[datetime], is_quarter: bool
) -> DatePattern | None:
    first, second = timestamps
    is_month_named = first.month == second.month
    if is_month_named and ranges.keys() == {"day"} and pattern.endswith(("-00", "'00")):
        ranges["year"] = ranges.pop("day")  # "Jan-24"
    has_am_pm = bool(re.search(r"(?i)(?<![a-z])[ap]m\b", pattern))
    has_date = len(ranges.get("year", ())) == 2 and (
        is_month_named or "month" in ranges
    )
    has_date_field = is_month_named or not ranges.keys().isdisjoint(
        {"year", "month", "day"}
    )
    has_time = "hour" in ranges and (has_am_pm or ":" in pattern)
    if not (has_date if has_date_field else has_time):
        return None
    if is_quarter:
        ranges["quarter"] = ranges.pop("month")
    offset = int((first.utcoffset() or timedelta()).total_seconds())
    return DatePattern(
        frozendict(ranges),
        month=first.month if is_month_named else 1,
        hour_shift=first.hour // 12 * 12 if has_am_pm else None,
        offset_sign=-1 if offset < 0 else 1,
        zone_offset=0 if "offset hour" in ranges else offset,
    )


def parse_date_group(
    group: PatternGroup, pattern: DatePattern, first_year: int
) -> NDArray[np.float64]:
    """Return seconds since 1970, or since midnight, in UTC; NaN where invalid."""
    fields: dict[str, Any] = dict.fromkeys(_FIELD_MAXIMA, 0) | {
        "month": pattern.month,
        "day": 1,
    }
    fraction: Any = 0.0
    for name, digit_range in pattern.digit_ranges.items():
        digit_range = digit_range[:_MAX_FRACTION_DIGITS]
        fields[name] = group.parse_integers(digit_range)
        if name == "fraction":
            fraction = fields[name] / 10 ** len(digit_range)
    is_valid = np.ones(len(group.strings), bool)
    if pattern.hour_shift is not None:
        is_valid &= fields["hour"] <= 12 + pattern.hour_shift
        fields["hour"] = fields["hour"] % 12 + pattern.hour_shift
    for name, maximum in _FIELD_MAXIMA.items():
        is_valid &= fields[name] <= maximum
    offset = 3600 * fields["offset hour"] + 60 * fields["offset minute"]
    seconds = 3600 * fields["hour"] + 60 * fields["minute"] + fields["second"]
    seconds -= pattern.offset_sign * offset + pattern.zone_offset
    if not pattern.has_date:
        return np.where(is_valid, seconds % _SECONDS_PER_DAY + fraction, np.nan)

    if pattern.has_two_digit_year:
        year = first_year + (fields["year"] - first_year) % 100
    else:
        year = 100 * fields["century"] + fields["year"]
    month = 3 * fields["quarter"] - 2 if "quarter" in fields else fields["month"]
    months = (12 * (year - 1970) + month - 1).astype("M8[M]")
    days = months.astype("M8[D]") + np.asarray(fields["day"] - 1).astype("m8[D]")
    is_valid &= (
        (year > 0) & (month > 0) & (month <= 12) & (days.astype("M8[M]") == months)
    )
    seconds += _SECONDS_PER_DAY * days.view(np.int64)
    return np.where(is_valid, seconds + fraction, np.nan)


def infer_first_year(two_digit_years: NDArray[np.int64]) -> int:
    """Start the 100-year window in the middle of the largest gap between the years."""
    if not len(two_digit_years):
        return DEFAULT_FIRST_YEAR
    years = np.unique(two_digit_years)
    gaps = np.diff(years, append=years[0] + 100)
    return 1900 + int(years[gaps.argmax()] + (gaps.max() + 1) // 2) % 100
