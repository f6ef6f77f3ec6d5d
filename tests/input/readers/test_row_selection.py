"""Rows are counted and selected in every container type."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from adaboost_fast import AdaBoostClassifier
from adaboost_fast._input import count_rows, encode_training_data, take_rows
from input.encoding_helpers import VALUES, ArrayConvertible, to_dense


@pytest.mark.parametrize(
    "X",
    [
        VALUES,
        VALUES.tolist(),
        sparse.csc_matrix(VALUES),
        sparse.csr_array(VALUES),
        pd.DataFrame(VALUES, index=[3, 2, 1, 0], columns=["a", "a", "b"]),
        pl.DataFrame(VALUES),
        pa.table(dict(zip("abc", VALUES.T, strict=True))),
    ],
)
def test_take_rows_preserves_the_container_type(X):
    rows = np.array([3, 0, 0])
    taken = take_rows(X, rows)
    assert (count_rows(X), count_rows(taken)) == (4, 3)
    assert type(taken) is type(X)
    assert_array_equal(to_dense(encode_training_data(taken)[1]), VALUES[rows])


@pytest.mark.parametrize("X", [ArrayConvertible(), sparse.dia_matrix(VALUES)])
def test_take_rows_converts_containers_without_indexing(X):
    assert count_rows(X) == 4
    assert_array_equal(to_dense(take_rows(X, np.array([2]))), VALUES[[2]])


@pytest.mark.parametrize("X", [None, 3, "text", np.float64(1)])
def test_count_rows_raises_on_a_scalar(X):
    with pytest.raises(ValueError, match="scalar"):
        count_rows(X)


CHUNKED_COLUMNS = {
    "200 categories in int8": pa.chunked_array(
        pa.array(pd.Categorical([f"{prefix}{index % 100}" for index in range(500)]))
        for prefix in "ab"
    ),
    "null in a dictionary": pa.chunked_array(
        pa.array([first, None] * 250).dictionary_encode(null_encoding="encode")
        for first in "ab"
    ),
    "string_view": pa.chunked_array([["a", "b"] * 500], pa.string_view()),
}


@pytest.mark.parametrize("name", CHUNKED_COLUMNS)
def test_arrow_columns_without_native_take_are_fitted_and_indexed(name):
    X, y = pa.table({"shop": CHUNKED_COLUMNS[name]}), np.arange(1000) % 2
    assert AdaBoostClassifier().fit(X, y).score(X, y) == 1
    values, rows = X["shop"].to_pylist(), np.array([999, 0, 500, 1])
    assert take_rows(X, rows)["shop"].to_pylist() == [values[row] for row in rows]


def convert_to_parities(table):
    return [[text == "b"] for text in table["shop"].to_pylist()]


def test_resampling_supports_string_views():
    X, y = pa.table({"shop": CHUNKED_COLUMNS["string_view"]}), np.arange(1000) % 2
    estimator = make_pipeline(
        FunctionTransformer(convert_to_parities), KNeighborsClassifier()
    )
    assert AdaBoostClassifier(estimator, resample=True).fit(X, y).score(X, y) == 1
