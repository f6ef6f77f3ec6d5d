"""Class labels, regression targets and sample weights are validated and encoded."""

from datetime import date
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from numpy.testing import assert_array_equal
from scipy import sparse
from sklearn.exceptions import DataConversionWarning

from adaboost_fast._input import (
    encode_labels,
    find_class_indices,
    validate_sample_weight,
    validate_targets,
)


@given(
    arrays.arrays(
        arrays.integer_dtypes()
        | arrays.unsigned_integer_dtypes()
        | arrays.boolean_dtypes()
        | arrays.unicode_string_dtypes(),
        st.integers(1, 20),
    )
)
def test_classes_equal_numpy_unique(y):
    classes, codes = encode_labels(y, len(y))
    assert_array_equal(classes, np.unique(y))
    assert (classes.dtype, codes.dtype) == (y.dtype, np.int32)
    assert_array_equal(classes[codes], y)


@pytest.mark.parametrize("repeats", [1, 50])
@pytest.mark.parametrize(
    ("build", "labels", "dtype"),
    [
        (list, ["b", "a"], "U1"),
        (list, [3.0, -1.0], "f8"),
        (list, [date(2021, 1, 1), date(2020, 1, 1)], "O"),
        (lambda y: np.array(y, object), [5, 2], "i8"),
        (lambda y: np.array(y, "M8[D]"), [date(2021, 1, 1), date(2020, 1, 1)], "M8[D]"),
        (lambda y: pd.Series(y, dtype="Int64"), [2**60 + 1, 2**60], "i8"),
        (lambda y: pd.array(y, dtype="Int8"), [5, 2], "i1"),
        (lambda y: pd.Series(y, dtype="boolean"), [True, False], "?"),
        (lambda y: pd.Series(y, dtype="bool[pyarrow]"), [True, False], "?"),
        (lambda y: pd.Series(y, dtype="category"), [5, 2], "i8"),
        (lambda y: pd.Series(pd.Categorical(y, ["z", "b", "a"])), ["b", "a"], "O"),
        (pd.Categorical, ["b", "a"], "O"),
        (pd.Series, ["b", ""], "O"),
        (pd.Series, ["2", "10"], "O"),
        (pl.Series, ["b", "a"], "O"),
        (pl.Series, [True, False], "?"),
        (lambda y: pl.Series(y, dtype=pl.Enum(["z", "b", "a"])), ["b", "a"], "O"),
        (pa.array, ["b", "a"], "O"),
        (pa.array, [True, False], "?"),
        (lambda y: pa.chunked_array([y]), [5, 2], "i8"),
    ],
)
def test_classes_keep_the_type_of_the_labels(build, labels, dtype, repeats):
    classes, codes = encode_labels(build(labels * repeats), 2 * repeats)
    assert classes.dtype == dtype
    assert classes.tolist() == labels[::-1]
    assert_array_equal(codes, [1, 0] * repeats)


def test_list_of_strings_and_numbers_is_converted_to_strings():
    assert encode_labels(["a", 1], 2)[0].tolist() == ["1", "a"]


@pytest.mark.parametrize("build", [np.array, list, pd.DataFrame, pl.DataFrame])
def test_column_vector_warns(build):
    y = build(np.array([[4], [2]]))
    with pytest.warns(DataConversionWarning, match="A column-vector y was passed"):
        assert_array_equal(encode_labels(y, 2)[1], [1, 0])
    with pytest.warns(DataConversionWarning, match="A column-vector y was passed"):
        assert_array_equal(validate_targets(y, 2), [4, 2])


def test_mostly_distinct_labels_warn():
    with pytest.warns(UserWarning, match="number of unique classes"):
        encode_labels(np.arange(30), 30)


@pytest.mark.parametrize("validate", [encode_labels, validate_targets])
@pytest.mark.parametrize(
    ("y", "message"),
    [
        (None, "requires y to be passed"),
        (1, "y should be a 1d array"),
        (np.ones((2, 2)), "y should be a 1d array"),
        (pd.DataFrame(np.ones((2, 2))), "y should be a 1d array"),
        ([1, 2, 3], r"inconsistent numbers of samples: \[2, 3\]"),
        ([1, np.inf], "y contains infinity"),
        ([1j, 2], "Complex data not supported"),
        *(
            (y, "y contains NaN")
            for y in [
                [1, np.nan],
                [1, None],
                ["1", np.nan],
                np.ma.masked_array([1, 2], [0, 1]),
                pd.Series([1, None], dtype="Int64"),
                pd.Series(["1", None]),
                pd.Series([1, None], dtype="category"),
                pl.Series([True, None]),
                pa.array([1, None]),
            ]
        ),
    ],
)
def test_invalid_y_raises(validate, y, message):
    with pytest.raises(ValueError, match=message):
        validate(y, 2)


@pytest.mark.parametrize(
    ("y", "message"),
    [
        ([0.5, 1], "continuous"),
        (np.array([0.5, 1], object), "continuous"),
        ([Decimal("0.5"), Decimal(1)], "continuous"),
        (np.array(["a", 1], object), "y contains int and str"),
        ([{}, {}], "each value"),
        (pd.Series([[1], [2]]), "each value"),
    ],
)
def test_unknown_label_type_raises(y, message):
    with pytest.raises(ValueError, match=f"Unknown label type: {message}"):
        encode_labels(y, 2)


def test_empty_y_raises():
    with pytest.raises(ValueError, match="0 sample"):
        encode_labels([], 0)


def test_sparse_y_raises():
    with pytest.raises(TypeError, match="dense data is required"):
        encode_labels(sparse.eye_array(2), 2)


@pytest.mark.parametrize("validate", [validate_targets, validate_sample_weight])
@pytest.mark.parametrize(
    "values",
    [
        [2, 0],
        ["2", "0"],
        [Decimal(2), Decimal(0)],
        np.array([2.0, 0.0]),
        np.array([0, 2], ">f4")[::-1],
        pd.Series([2, 0], dtype="Int64"),
        pl.Series([2, 0]),
        pa.array([2, 0]),
    ],
)
def test_targets_and_weights_are_copied_to_float64(validate, values):
    result = validate(values, 2)
    assert_array_equal(result, np.array([2.0, 0.0]), strict=True)
    assert result.flags.owndata
    assert result.flags.c_contiguous
    assert result is not values


def test_non_numeric_regression_target_raises():
    with pytest.raises(ValueError, match="Cannot read y: expected a number, got 'a'"):
        validate_targets(["a", "b"], 2)


def test_sample_weight_may_be_none_or_a_scalar():
    assert validate_sample_weight(None, 2) is None
    assert_array_equal(validate_sample_weight(3, 2), [3, 3])


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        ([-1], r"sample_weight.shape == \(1,\), expected \(2,\)"),
        ([[1], [1]], "must be 1D array or scalar"),
        ([1, -1], "Negative values in data passed to `sample_weight`"),
        (-1, "Negative values"),
        ([0, 0], "at least one non-zero"),
        ([1, np.nan], "sample_weight contains NaN"),
        ([1, np.inf], "sample_weight contains infinity"),
        ("balanced", "Cannot read sample_weight"),
        ({0: 1, 1: 2}, "Cannot read sample_weight"),
    ],
)
def test_invalid_sample_weight_raises(weights, message):
    with pytest.raises(ValueError, match=message):
        validate_sample_weight(weights, 2)


@pytest.mark.parametrize(
    ("labels", "classes", "expected"),
    [
        ([5, 0, 2, 3, 9], [2, 5], [1, -1, 0, -1, -1]),
        ([2, 3], [2], [0, -1]),
        ([5.0, 2.5, np.nan], [2, 5], [1, -1, -1]),
        ([True, False], [0, 1], [1, 0]),
        (["b", "bb"], ["a", "b"], [1, -1]),
        (["2"], [2, 5], [-1]),
        (np.array(["b", 1], object), np.array(["a", "b"], object), [1, -1]),
    ],
)
def test_labels_are_matched_to_classes_by_value(labels, classes, expected):
    indices = find_class_indices(np.asarray(labels), np.asarray(classes))
    assert_array_equal(indices, expected)
