"""Scalars keep their type and value in strict JSON."""

from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

import pytest

from adaboost_fast._input import decode_scalar, encode_scalar, is_json_scalar


@pytest.mark.parametrize(
    ("value", "tag", "text"),
    [
        (2**53 + 1, "int", "9007199254740993"),
        (float("inf"), "float", "inf"),
        (Decimal("0.10"), "Decimal", "0.10"),
        (b"\xff", "bytes", "ff"),
        (datetime(2020, 1, 2, tzinfo=UTC), "datetime", "2020-01-02T00:00:00+00:00"),
        (date(2020, 1, 2), "date", "2020-01-02"),
        (time(1, 2), "time", "01:02:00"),
        (timedelta(seconds=-1), "timedelta", "-1000000"),
    ],
)
def test_non_json_scalar_round_trips_as_tag_and_text(value, tag, text):
    assert not is_json_scalar(value)
    assert encode_scalar(value) == (tag, text)
    assert repr(decode_scalar(tag, text)) == repr(value)


@pytest.mark.parametrize("value", [None, True, "", 2**53, -0.5])
def test_json_scalar_needs_no_tag(value):
    assert is_json_scalar(value)
