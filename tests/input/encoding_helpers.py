"""Data and helpers for the tests of input encoding."""

import numpy as np
import pandas as pd
from numpy.testing import assert_array_equal
from scipy import sparse

from adaboost_fast._input import Schema, encode_training_data

VALUES = np.array([[1, 0, 3], [0, 5, 0], [7, 0, 9], [2, 2, 0]])
NUMBERS = np.linspace(1, 99, 200)
LABELS = NUMBERS > 45

_RNG = np.random.default_rng(0)
RANDOM_TIMES = pd.Series(
    pd.to_datetime(_RNG.integers(-6 * 10**8, 17 * 10**8, 120), unit="s")
)
RANDOM_DAYS = RANDOM_TIMES.dt.floor("D")
RANDOM_AMOUNTS = (_RNG.uniform(-9, 9, 120) * 10.0 ** _RNG.integers(7, size=120)).round(
    2
)


class ArrayConvertible:
    """Implements only `__array__`."""

    def __array__(self, dtype=None, copy=None):
        return VALUES


def to_dense(matrix):
    if sparse.issparse(matrix):
        return matrix.toarray()
    return np.column_stack(matrix) if isinstance(matrix, list) else matrix


def make_frame(values):
    return pd.DataFrame({"x": values})


def fit_column(values, *arguments, **options):
    """Return the schema of a one-column frame and its encoded column."""
    schema, matrix = encode_training_data(make_frame(values), *arguments, **options)
    return schema, matrix[0]


def infer_schema(values):
    return fit_column(values)[0]


def encode_column(schema, values):
    return schema.encode(make_frame(values), "Model")[0]


def assert_parsed_as(strings, typed_values):
    """Compare at fit, and at prediction after saving, in bulk and row by row."""
    strings = list(strings)
    expected = np.ravel(encode_training_data(make_frame(list(typed_values)))[1])
    schema, (actual,) = encode_training_data(make_frame(strings))
    assert_array_equal(actual, expected)
    schema = Schema.from_state(schema.to_state())
    assert_array_equal(encode_column(schema, strings), expected)
    for index in range(0, len(strings), 11):
        assert encode_column(schema, [strings[index]]) == expected[index]
