"""Values are matched to the categories seen at fit."""

from datetime import date, datetime, time, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal

from adaboost_fast import AdaBoostClassifier
from adaboost_fast._input import encode_training_data
from input.encoding_helpers import (
    LABELS,
    NUMBERS,
    encode_column,
    fit_column,
    make_frame,
)


def test_unseen_categories_are_missing():
    schema, codes = fit_column(["b", "7", "NA"])
    assert codes.dtype == np.float32
    assert schema.category_counts.dtype == np.int32
    assert_array_equal(
        encode_column(schema, ["new", "b", "007", "NA"]), [np.nan, 2, np.nan, 1]
    )


def test_case_and_whitespace_are_ignored_if_the_match_is_unique():
    schema, _ = encode_training_data(make_frame([" clerk", "Nurse", "nurse", "Straße"]))
    new_values = make_frame(["CLERK ", "nurse", "NURSE", "STRASSE", "clerks"])
    assert_array_equal(schema.encode(new_values, "Model")[0], [0, 3, np.nan, 2, np.nan])


@pytest.mark.parametrize(
    ("category", "equivalent"),
    [
        (3, "3.0"),
        (True, "True"),
        ("1.50", 1.5),
        (Decimal("0.1"), 0.1),
        (b"a", "a"),
        (date(2020, 1, 2), datetime(2020, 1, 2)),
        (time(1, 2), "01:02:00"),
        (timedelta(days=2), "2 days"),
    ],
)
def test_categories_match_by_value_across_types(category, equivalent):
    assert encode_column(fit_column([category], [0])[0], [equivalent])[0] == 0


def test_intervals_match_their_strings():
    bins = pd.cut([15, 5], [0, 10, 20])
    assert_array_equal(encode_column(fit_column(bins)[0], bins.astype(str)), [1, 0])


@pytest.mark.parametrize("convert", [pd.DataFrame, pa.table, pl.from_pandas])
@pytest.mark.parametrize(
    "values",
    [
        pd.cut(NUMBERS, [0.0, 20.0, 45.0, 100.0]),
        pd.arrays.IntervalArray(pd.cut(NUMBERS, [0, 20, 45, 100])),
    ],
)
def test_intervals_match_by_value(convert, values):
    integers, other = (
        make_frame(pd.cut(NUMBERS, [0, 20, 45, 100])),
        convert(make_frame(values)),
    )
    assert AdaBoostClassifier().fit(integers, LABELS).score(other, LABELS) == 1
    assert AdaBoostClassifier().fit(other, LABELS).score(integers, LABELS) == 1


@pytest.mark.parametrize(
    "X",
    [
        pd.DataFrame({"x": pd.array([2**60 + 1, None, 2**60], "Int64")}),
        pl.DataFrame({"x": [2**60 + 1, None, 2**60]}),
        pa.table({"x": [2**60 + 1, None, 2**60]}),
    ],
)
def test_large_integer_ids_stay_distinct(X):
    schema, matrix = encode_training_data(X, ["x"])
    assert_array_equal(matrix[0], [1, np.nan, 0])
    assert_array_equal(encode_column(schema, [str(2**60), str(2**60 + 2)]), [0, np.nan])
    with pytest.raises(
        ValueError, match=r"column 'x'.*too large to be passed as floats"
    ):
        encode_column(schema, [2.0**60])
