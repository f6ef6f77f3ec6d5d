"""Formatted dates, times and durations are parsed exactly."""

from datetime import timedelta

import numpy as np
import pandas as pd
import pytest
from babel.dates import format_date

from input.encoding_helpers import RANDOM_DAYS, RANDOM_TIMES, assert_parsed_as

RANDOM_MONTHS = RANDOM_TIMES.dt.to_period("M").dt.to_timestamp()


@pytest.mark.parametrize(
    ("clean", "pattern"),
    [
        *(
            (RANDOM_DAYS, pattern)
            for pattern in [
                *("%b %d, %Y", "%A, %B %-d, %Y", "%d-%b-%y", "%d%b%Y", "%d %B %Y"),
                *("%-m/%-d/%y", "%d.%m.%y", "%y-%m-%d", "%Y-%b-%d", "%Y年%m月%d日"),
            ]
        ),
        *(
            (RANDOM_TIMES, pattern)
            for pattern in [
                *("%Y-%m-%d %H:%M:%S UTC", "%Y%m%dT%H%M%S", "%Y-%m-%d %H:%M:%S,000"),
                *("%a %b %e %H:%M:%S %Y", "%d/%b/%Y:%H:%M:%S +0000"),
                *("%-m/%-d/%y %-I:%M:%S%p", "%d-%b-%y %I.%M.%S.000000 %p"),
            ]
        ),
        *((RANDOM_MONTHS, pattern) for pattern in ["%B %Y", "%Y-%m", "%m/%Y", "%b-%y"]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_date_formats_are_parsed(clean, pattern):
    assert_parsed_as(clean.dt.strftime(pattern), clean)


@pytest.mark.parametrize("zone", ["America/New_York", "Europe/Berlin"])
@pytest.mark.parametrize(
    "pattern",
    [
        "%Y-%m-%d %H:%M:%S %Z",
        "%d/%m/%Y %H:%M:%S %z",
        "%a %b %d %Y %H:%M:%S GMT%z (Local)",
    ],
)
def test_time_zones_are_converted_to_utc(zone, pattern):
    times = (
        RANDOM_TIMES[RANDOM_TIMES > "1985"].dt.tz_localize("UTC").dt.tz_convert(zone)
    )
    assert_parsed_as([time.strftime(pattern) for time in times], times)


@pytest.mark.parametrize(
    "locale", ["de", "es", "fr", "it", "nl", "pl", "pt", "ru", "tr"]
)
@pytest.mark.parametrize("width", ["short", "medium", "long"])
def test_localized_dates_are_parsed(locale, width):
    assert_parsed_as(
        [format_date(day, width, locale) for day in RANDOM_DAYS], RANDOM_DAYS
    )


def test_quarters_times_of_day_and_durations_are_parsed():
    quarters = RANDOM_TIMES.dt.to_period("Q")
    assert_parsed_as(quarters.astype(str), quarters.dt.to_timestamp())
    assert_parsed_as(RANDOM_TIMES.dt.strftime("%-I:%M:%S %p"), RANDOM_TIMES.dt.time)
    durations = [timedelta(hours=hours) for hours in np.linspace(-30, 60, 97)]
    assert_parsed_as(map(str, durations), durations)
    assert_parsed_as(["59:30", "1:02:03"], pd.to_timedelta([3570, 3723], "s"))


def test_two_digit_year_is_last_unless_the_first_field_cannot_be_a_day():
    assert_parsed_as(["24-01-31"], pd.to_datetime(["2031-01-24"]))
    assert_parsed_as(
        ["24-01-31", "99-02-01"], pd.to_datetime(["2024-01-31", "1999-02-01"])
    )
