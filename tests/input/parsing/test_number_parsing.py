"""Formatted numbers are parsed exactly."""

import pandas as pd
import pytest
from babel.numbers import format_currency

from adaboost_fast import AdaBoostRegressor
from input.encoding_helpers import RANDOM_AMOUNTS, assert_parsed_as


@pytest.mark.parametrize(
    ("positive", "negative"),
    [
        *(("{} bhp", "-{} bhp"), ("{}kg", "-{}kg"), ("{} m2", "-{} m2")),
        *(("EUR {}", "EUR -{}"), ("{} USD", "-{} USD"), ("Rs.{:,}", "-Rs.{:,}")),
        *(("{:,}", "({:,})"), ("${:,}", "$({:,})"), ("{} %", "({} %)")),
        *(("{}", "{}-"), ("{}+", "{}-"), ("{}", "\N{MINUS SIGN}{}")),
        ("{:.9e} V", "-{:.9e} V"),
    ],
)
def test_signs_and_units_are_parsed(positive, negative):
    strings = [
        (positive if each > 0 else negative).format(abs(each))
        for each in RANDOM_AMOUNTS
    ]
    assert_parsed_as(strings, RANDOM_AMOUNTS)


@pytest.mark.parametrize("style", ["standard", "accounting"])
@pytest.mark.parametrize(
    ("locale", "currency"),
    [
        ("en_IN", "INR"),
        ("de_CH", "CHF"),
        ("fr", "EUR"),
        ("pt_BR", "BRL"),
        ("sv", "SEK"),
    ],
)
def test_localized_currencies_are_parsed(locale, currency, style):
    strings = [
        format_currency(each, currency, None, locale, format_type=style)
        for each in RANDOM_AMOUNTS
    ]
    assert_parsed_as(strings, RANDOM_AMOUNTS)


def test_full_width_characters_are_parsed():
    full_width = {code: code + 0xFEE0 for code in b"0123456789-.,"}
    assert_parsed_as(
        [f"{each:,}".translate(full_width) for each in RANDOM_AMOUNTS], RANDOM_AMOUNTS
    )


@pytest.mark.parametrize(
    ("low", "high"), [("8.90%", "12.12%"), ("8,9", "12,12"), ("$8.90", "$12.12")]
)
def test_regression_target_is_parsed(low, high):
    X, y = [[0], [1]] * 10, pd.Series([low, high] * 10)
    model = AdaBoostRegressor().fit(X, y)
    assert model.predict([[0], [1]]) == pytest.approx([8.9, 12.12])
    assert model.score(X, y) == next(model.staged_score(X, y)) == pytest.approx(1)
