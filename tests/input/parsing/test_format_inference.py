"""Each column has one format, and an ambiguous format raises."""

import warnings
from datetime import timedelta

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from sklearn.model_selection import cross_val_score

from adaboost_fast import AdaBoostClassifier, AdaBoostClassifierCV
from adaboost_fast._input import encode_training_data
from input.encoding_helpers import (
    RANDOM_AMOUNTS,
    RANDOM_DAYS,
    encode_column,
    infer_schema,
    make_frame,
)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (["10%", "0.2"] * 9, "different units.*'10%'"),
        (["999 €", "1.200 €"], "'1.200 €'.*ambiguous number"),
        (["999", "1.200"], "'1.200'.*ambiguous number"),
        (["1,5", "2.5"], "'1,5' and '2.5'"),
        (["13/01/2024", "01/13/2024"], "different formats"),
        (["01/02/2024", "03/04/2024"] * 9, "'01/02/2024'.*day first or month first"),
        ([f"{index} {'kg' if index % 2 else 'lb'}" for index in range(99)], "'0 lb'"),
        (
            [*RANDOM_DAYS.dt.strftime("%b %d, %Y"), "Feb 30, 2024"],
            "also 'Feb 30, 2024'",
        ),
    ],
)
def test_ambiguous_column_raises_with_its_name_and_a_value(values, message):
    with pytest.raises(ValueError, match=f"column 'x'.*{message}"):
        infer_schema(values)


@pytest.mark.parametrize(
    "values",
    [
        ["00501", "10001", "94103"],
        ["4G", "5G"],
        ["0", "1", "2", "3+"],
        ["1st", "2nd", "3rd"],
        ["1 kg", "2 lb"],
        ["18-24", "25-34"],
        ["store 7", "store 12"],
        ["A12", "A13"],
        ["Jan", "Feb"],
        ["1.2.3", "2.0.1"],
        ["1" + " " * 2000 + "x", "2"],
    ],
    ids=lambda values: values[-1],
)
def test_labels_with_digits_stay_categories(values):
    for X in make_frame(values), np.array(values)[:, np.newaxis]:
        assert encode_training_data(X)[0].get_column(0).categories == tuple(
            sorted(values)
        )


def test_leading_zeros_are_numbers_if_the_column_is_not_categorical():
    assert_array_equal(
        encode_training_data(make_frame(["007", "12"]), None)[1], [[7, 12]]
    )


@pytest.mark.parametrize(
    ("fitted", "new_values", "expected"),
    [
        ([1.5], ["250,000", "12"], [250_000, 12]),
        (["1", "2"], ["5+", "1"], [5, 1]),
        ([1.5], ["1,5", "2,25"], [1.5, 2.25]),
        ([1.5], ["74 bhp"], [74]),
        (["1,5"], ["1.5", "3.125"], [1.5, 3.125]),
        (["1.200,5"], ["3.125"], [3125]),
        (["$1,200"], ["USD 5", "7"], [5, 7]),
        (["13/01/1970"], ["01/13/1970"], [12 * 86_400]),
        (pd.to_datetime(["2024"]), ["Jan 2, 1970"], [86_400]),
        ([timedelta(1)], ["2:00:00"], [7200]),
    ],
)
def test_predict_accepts_any_unambiguous_format(fitted, new_values, expected):
    assert_array_equal(encode_column(infer_schema(fitted), new_values), expected)


@pytest.mark.parametrize(
    ("fitted", "new_values", "message"),
    [
        (["1,5"], ["3.125"], "ambiguous number"),
        (["1,5"], ["1,5", "2.5"], "different formats"),
        (["74 bhp"], ["55 kW"], "in 'kW', but was fitted in 'bhp'"),
        ([0.1], ["10%"], "fitted without a unit"),
        (["10%"], ["10%", "0.2"], "different units"),
        (["May 20, 1987"], ["01/02/2024"], "day first or month first"),
    ],
)
def test_predict_raises_on_an_ambiguous_format(fitted, new_values, message):
    schema = infer_schema(fitted)
    with pytest.raises(ValueError, match=f"column 'x'.*{message}"):
        encode_column(schema, new_values)


def test_fitted_format_resolves_ambiguity_at_prediction():
    schema, _ = encode_training_data(pd.DataFrame({"x": ["1,5"], "y": ["13/01/2024"]}))
    new = pd.DataFrame({"x": ["1.200", "1,200"], "y": ["02/01/1970", "1970-01-03"]})
    assert_array_equal(schema.encode(new, "Model"), [[1200, 1.2], [86400, 172800]])
    with pytest.raises(ValueError, match=r"column 'y'.*'13/13/2024'"):
        schema.encode(new.assign(y="13/13/2024"), "Model")


def test_object_arrays_use_the_fitted_format():
    schema, _ = encode_training_data(np.array([["1.200,5"]], object))
    assert_array_equal(schema.encode(np.array([["1.200"]], object), "Model"), [[1200]])


@pytest.mark.parametrize("outlier", ["250,000", "5000+"])
def test_format_seen_only_in_a_test_fold_is_parsed(outlier):
    X, y = (
        make_frame([*map(str, RANDOM_AMOUNTS), outlier]),
        np.append(RANDOM_AMOUNTS > 0, True),
    )
    assert cross_val_score(AdaBoostClassifier(), X, y, error_score="raise").min() > 0.9


def test_format_is_inferred_from_validation_rows_too():
    """The only date that disambiguates the order may be in any subset of rows."""
    days = pd.Series(
        [*RANDOM_DAYS[RANDOM_DAYS.dt.day <= 12], pd.Timestamp("2001-01-31")]
    )
    X, y = make_frame(days.dt.strftime("%d/%m/%Y")), days > "1990"
    for seed in range(8):
        model = AdaBoostClassifier(
            early_stopping=True, validation_fraction=0.5, random_state=seed
        )
        assert model.fit(X, y).score(X, y) > 0.8
    assert AdaBoostClassifierCV(n_estimators=2).fit(X, y).best_score_ > 0.9


@given(
    st.lists(
        st.lists(
            st.sampled_from(
                [*"0129.,-+/:()$% TQe'", "00", "2024", "Jan", "PM", "kg", "\ud800"]
            ),
            max_size=9,
        ).map("".join),
        min_size=1,
        max_size=4,
    )
)
def test_any_strings_encode_consistently_or_raise_with_the_column_name(strings):
    X = np.array(strings, object)[:, np.newaxis]
    with warnings.catch_warnings(action="error"):
        try:
            schema, expected = encode_training_data(X)
        except ValueError as error:
            message = str(error)
        else:
            assert_array_equal(schema.encode(X, "Model"), expected)
            return
    assert message.startswith("Cannot read column 0 of X: it contains")
