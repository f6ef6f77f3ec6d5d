"""Feature types and categories are inferred from the training data."""

from datetime import date

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal

from adaboost_fast import AdaBoostClassifier
from adaboost_fast._input import encode_training_data
from adaboost_fast.inspection import describe_features
from input.encoding_helpers import LABELS, NUMBERS, encode_column, fit_column


@pytest.mark.parametrize(
    ("counts", "expected_count"),
    [
        ([1] * 16, 16),
        ([1] * 17, 0),
        ([100, 2] + [1] * 5 + [3] * 10, 12),
        ([100, 5, 4] + [1] * 20, 2),
    ],
)
def test_rare_categories_are_pooled_with_missing(counts, expected_count):
    values = np.repeat([f"id{index}" for index in range(len(counts))], counts)
    schema, codes = fit_column(values)
    assert schema.category_counts[0] == expected_count
    assert_array_equal(
        np.isnan(codes), ~np.isin(values, schema.get_column(0).categories)
    )
    assert_array_equal(encode_column(schema, values), codes)


def test_inference_uses_only_the_given_rows():
    rows = np.array([0, 2])
    schema, codes = fit_column(["c", "a", "b", "c"], rows=rows)
    assert schema == fit_column(["c", "b"])[0]
    assert_array_equal(codes, [1, np.nan, 0, 1])
    assert_array_equal(fit_column(["1", "odd", "2"], rows=rows)[1], [1, np.nan, 2])


def test_digits_with_underscores_are_categories():
    assert fit_column(["1_2", "12"])[0].get_column(0).categories == ("12", "1_2")


def test_too_many_categories_raise():
    assert fit_column(np.arange(65_535).repeat(2), [0])[0].category_counts[0] == 65_535
    with pytest.raises(ValueError, match=r"column 'x'.*65,536 categories"):
        fit_column(np.arange(65_536).repeat(2), [0])


@pytest.mark.parametrize("convert", [pd.DataFrame, pa.table])
def test_ordered_categories_keep_the_order_declared_at_fit(convert):
    sizes = pd.Categorical(["L", "S"], ["S", "M", "L"], ordered=True)
    schema, matrix = encode_training_data(convert(pd.DataFrame({"x": sizes})))
    assert schema.get_column(0).kind == "ordered levels"
    assert schema.category_counts[0] == 0
    assert_array_equal(matrix[0], [2, 0])
    other = pd.Categorical(["M", "XL", "S"], ["XL", "M", "S"], ordered=True)
    assert_array_equal(encode_column(schema, other), [1, np.nan, 0])


@pytest.mark.parametrize(
    ("categorical_features", "expected"),
    [
        ("from_dtype", [0, 2]),
        (None, [0, 0]),
        ([], [0, 0]),
        ([True, False], [3, 0]),
        (np.array([0, 1]), [3, 2]),
        (pd.Index(["a"]), [3, 0]),
    ],
)
def test_categorical_features_selects_columns(categorical_features, expected):
    X = pd.DataFrame({"a": [5, 7, 9], "b": pd.Categorical([4, 4, 8])})
    schema, matrix = encode_training_data(X, categorical_features)
    assert_array_equal(schema.category_counts, expected)
    assert_array_equal(matrix[1], [0, 0, 1] if expected[1] else [4, 4, 8])


def test_times_in_categorical_features_are_categories():
    schema, codes = fit_column(pd.to_datetime(["2021-01-01", None, "2020-01-01"]), [0])
    assert_array_equal(codes, [1, np.nan, 0])
    assert_array_equal(encode_column(schema, [date(2020, 1, 1), "2021-01-01"]), [0, 1])


@pytest.mark.parametrize(
    ("values", "categorical_features", "message"),
    [
        ([1], "auto", "must be an array-like"),
        ([1], [0.5], "must be an array-like"),
        ([1], [True, False], "boolean mask"),
        ([1], [1], r"must be in \[0, 0\]"),
        ([1], [-1], r"must be in \[0, 0\]"),
        ([1], ["y"], "'y', which is not a column"),
        (["a"], None, "column 'x'.*does not include it"),
        ([np.inf], [0], "column 'x'.*infinity"),
    ],
)
def test_invalid_categorical_features_raises(values, categorical_features, message):
    with pytest.raises(ValueError, match=message):
        fit_column(values, categorical_features)


@pytest.mark.parametrize("value", ["text", pd.Timestamp("2024"), 7])
def test_column_that_was_all_missing_accepts_any_type(value):
    X = pd.DataFrame({"x": NUMBERS, "note": np.nan})
    model = AdaBoostClassifier().fit(X, LABELS)
    assert model.score(X.assign(note=value), LABELS) == 1


def test_describe_features_reports_the_inferred_types():
    X = pd.DataFrame(
        {
            "[red]x": NUMBERS,
            "price": [f"{value:.2f} €".replace(".", ",") for value in NUMBERS],
            "sold": "31/01/2024",
            "town": [
                f"town {max(index, 9) if index < 20 else index % 9}"
                for index in range(200)
            ],
            "size": pd.Categorical(["S", "L"] * 100, ["S", "M", "L"], ordered=True),
            "two\nlines": np.nan,
        }
    )
    records = describe_features(AdaBoostClassifier().fit(X, LABELS))
    assert [list(record.values()) for record in records] == [
        ["[red]x", "number", None, None, None],
        ["price", "number", "1234,5 €", None, None],
        ["sold", "datetime", "day first", None, None],
        ["town", "categorical", None, 10, pytest.approx(0.05)],
        ["size", "ordered categorical", None, 3, 0],
        ["two\nlines", "ignored", None, None, None],
    ]
    header = ["name", "type", "format", "category_count", "pooled_fraction"]
    assert pd.DataFrame(records).columns.tolist() == header
    lines = [line.split() for line in str(records).splitlines()]
    assert len(lines) == 7
    assert lines[:2] == [header, ["[red]x", "number"]]
    assert lines[4] == ["town", "categorical", "10", "0.050"]
