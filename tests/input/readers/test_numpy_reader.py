"""Arrays and lists are converted without changing their values."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from adaboost_fast._input import Schema, encode_training_data
from input.encoding_helpers import VALUES, ArrayConvertible, to_dense


@pytest.mark.parametrize("dtype", list("?bBhHiIlLfd"))
def test_core_dtypes_are_not_copied(dtype):
    X = VALUES.astype(dtype)[::-1, ::2]
    X.setflags(write=False)
    schema, matrix = encode_training_data(X)
    assert matrix is X
    assert schema.encode(X, "Model") is X
    assert schema == Schema(2)


def make_unaligned_array():
    X = np.zeros(VALUES.size * 8 + 1, np.uint8)[1:].view(float).reshape(VALUES.shape)
    X[:] = VALUES
    return X


@pytest.mark.parametrize(
    "X",
    [
        *(VALUES.astype(dtype) for dtype in ["f2", "g", ">f8", ">i2", ">f2", *"OUST"]),
        VALUES.view(np.matrix),
        np.ma.masked_array(VALUES),
        VALUES.tolist(),
        tuple(map(tuple, VALUES)),
        [[Decimal(value) for value in row] for row in VALUES.tolist()],
        ArrayConvertible(),
        make_unaligned_array(),
    ],
)
def test_other_array_likes_are_converted_to_core_dtypes(X):
    schema, matrix = encode_training_data(X)
    assert schema == Schema(3)
    for result in matrix, schema.encode(X, "Model"):
        assert_array_equal(to_dense(result), VALUES)
        for array in result if isinstance(result, list) else [result]:
            assert type(array) is np.ndarray
            assert array.dtype.isnative
            assert array.dtype.char in "?bBhHiIlLqQfd"
            assert array.flags.aligned


def test_memory_map_is_not_copied(tmp_path):
    np.save(tmp_path / "X.npy", VALUES)
    X = np.load(tmp_path / "X.npy", mmap_mode="r")
    assert np.shares_memory(encode_training_data(X)[1], X)


@pytest.mark.parametrize("dtype", ["i8", "f4", "O", "U", "M8[s]", "m8[s]"])
def test_masked_entries_are_missing(dtype):
    X = np.ma.masked_array(VALUES.astype(dtype), VALUES == 0)
    expected = np.where(VALUES == 0, np.nan, VALUES)
    assert_array_equal(to_dense(encode_training_data(X)[1]), expected)
    assert_array_equal(X.data, VALUES.astype(dtype))


def test_list_with_strings_keeps_its_numbers_and_missing_values():
    X = [[0.1, "b", True], [None, np.nan, pd.NA], [np.nan, "a", False]]
    schema, matrix = encode_training_data(X)
    assert_array_equal(schema.category_counts, [0, 2, 0])
    assert_array_equal(to_dense(matrix), [[0.1, 1, 1], [np.nan] * 3, [np.nan, 0, 0]])
    assert encode_training_data([["a"], [np.nan]])[0].get_column(0).categories == ("a",)
