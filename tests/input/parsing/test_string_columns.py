"""Strings that contain numbers or dates give the same model as typed columns."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from adaboost_fast import AdaBoostClassifier
from adaboost_fast._input import encode_training_data
from helpers.assertions import assert_same_model

AMOUNTS = pd.Series(np.random.default_rng(0).integers(-(10**8), 10**9, 200) / 100)
DAYS = pd.Series(pd.date_range("2023-11-20", periods=200))
HOURS = pd.Series(pd.date_range("2024-01-09", periods=200, freq="61min"))
WITH_MISSING = AMOUNTS.mask(AMOUNTS.index % 9 == 0)


def format_amounts(template, separators=",."):
    return AMOUNTS.map(template.format).str.translate(str.maketrans(",.", separators))


@pytest.mark.parametrize(
    ("typed", "strings"),
    [
        (AMOUNTS, format_amounts("{:,.2f}")),
        (AMOUNTS, format_amounts("{:.2f}", ".,")),
        (AMOUNTS, format_amounts("{:,.2f} €", ".,")),
        (AMOUNTS, format_amounts("{:,.2f}", "\N{NO-BREAK SPACE},")),
        (AMOUNTS, format_amounts("{:,.2f}", "'.")),
        (AMOUNTS, format_amounts("${:,.2f}")),
        (AMOUNTS, format_amounts("{:.2f}%")),
        (AMOUNTS.round(), AMOUNTS.round().map("{:,.0f}".format)),
        *(
            (WITH_MISSING, WITH_MISSING.astype(str).fillna(na_value))
            for na_value in ["?", "#DIV/0!", "NULL"]
        ),
        (
            WITH_MISSING,
            format_amounts("{:.2f}", ".,").where(WITH_MISSING.notna(), "n/a"),
        ),
        *(
            (DAYS, DAYS.dt.strftime(template))
            for template in ["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%Y/%m/%d"]
        ),
        (HOURS, HOURS.dt.strftime("%d-%m-%Y %H:%M")),
        (HOURS, HOURS.dt.strftime("%m/%d/%Y %I:%M:%S %p")),
    ],
)
def test_formatted_strings_give_the_same_model(typed, strings):
    typed, strings, y = (
        typed.to_frame("x"),
        strings.to_frame("x"),
        np.arange(200) % 7 < 3,
    )
    actual, expected = (np.ravel(encode_training_data(X)[1]) for X in (strings, typed))
    assert_array_equal(actual, expected)
    model, expected = (AdaBoostClassifier(random_state=0) for _ in range(2))
    assert_same_model(model.fit(strings, y), expected.fit(typed, y))
    for X in strings, strings[:1], typed:
        assert_array_equal(model.predict(X), expected.predict(typed)[: len(X)])


AMBIGUOUS_DAYS = DAYS[DAYS.dt.day <= 12].dt.strftime("%d/%m/%Y")
WITH_WORDS = format_amounts("{}").where(AMOUNTS.index % 50 > 0, "refused")


@pytest.mark.parametrize(
    ("strings", "cause"),
    [(AMBIGUOUS_DAYS, "ambiguous datetime"), (WITH_WORDS, "'refused'")],
)
def test_unparsable_column_of_rare_values_raises_unless_declared_categorical(
    strings, cause
):
    with pytest.raises(ValueError, match=f"column 'x'.*{cause}"):
        encode_training_data(strings.to_frame("x"))
    for X, features in (strings.astype("category"), "from_dtype"), (strings, ["x"]):
        schema, _ = encode_training_data(X.to_frame("x"), features)
        assert schema.get_column(0).is_categorical


def test_repeated_numbers_among_words_are_categories():
    repeated = pd.concat([WITH_WORDS] * 5).to_frame("x")
    assert encode_training_data(repeated)[0].category_counts[0] == WITH_WORDS.nunique()


def test_na_strings_among_words_are_categories():
    schema, _ = encode_training_data(pd.DataFrame({"x": ["none", "?", "some"]}))
    assert schema.get_column(0).categories == ("?", "none", "some")
