"""The core reads X in place, and every dtype and memory layout gives the same model."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse
from sklearn.base import clone

from helpers.assertions import assert_same_model
from helpers.datasets import make_classification_data
from helpers.estimators import (
    NATIVE_MODELS,
    compute_scores,
    make_classifier,
    make_regressor,
    parametrize_model,
)
from helpers.execution import run_on_each_instruction_set

MODELS = {
    "stumps": make_classifier(5),
    "trees": make_classifier(3, max_depth=7),
    "regressor": make_regressor(3),
}
LAYOUTS = {
    "C order": np.ascontiguousarray,
    "Fortran order": np.asfortranarray,
    "strided": lambda X: X.repeat(2, axis=0).repeat(3, axis=1)[::2, ::3],
    "column slice": lambda X: np.hstack([X, X])[:, : X.shape[1]],
    "negative strides": lambda X: X[::-1, ::-1].copy()[::-1, ::-1],
    "byte-swapped": lambda X: X.astype(X.dtype.newbyteorder()),
    "DataFrame": pd.DataFrame,
}
CONVERTERS = LAYOUTS | {"float32": np.float32, "CSR": sparse.csr_array}


def make_integer_data(dtype):
    """Return data whose feature values are exactly representable in `dtype`."""
    X, y = make_classification_data(333, 3, n_features=11)
    X = (X * 10).round().clip(-60, 60)
    return {"b": X > 0, "u": X + 60}.get(np.dtype(dtype).kind, X).astype(dtype), y


@pytest.mark.parametrize("dtype", [*"?bhiqBHIQefdg"])
@parametrize_model(MODELS)
def test_model_is_independent_of_dtype_and_layout(model, dtype):
    X, y = make_integer_data(dtype)
    expected_model = clone(model).fit(X.astype(float), y)
    expected_scores = compute_scores(expected_model, X.astype(float))
    for convert_layout in LAYOUTS.values():
        X_converted = convert_layout(X)
        assert_same_model(clone(model).fit(X_converted, y), expected_model)
        predict_scores = partial(compute_scores, expected_model, X_converted)
        for actual_scores in run_on_each_instruction_set(predict_scores):
            assert_array_equal(actual_scores, expected_scores)
        assert_array_equal(X_converted, X)


@pytest.mark.parametrize("sparse_format", ["csr", "csc", "coo", "lil", "dok", "bsr"])
@pytest.mark.parametrize("dtype", ["bool", "int8", "uint64", "float32", "float64"])
def test_every_sparse_format_gives_the_dense_model(sparse_format, dtype):
    X, y = make_integer_data(dtype)
    X_sparse = sparse.coo_array(X).asformat(sparse_format)
    actual, expected = make_regressor(3).fit(X_sparse, y), make_regressor(3).fit(X, y)
    assert_same_model(actual, expected)
    assert_array_equal(actual.predict(X_sparse), expected.predict(X))


@parametrize_model(MODELS)
@pytest.mark.parametrize("sparse_format", ["csr", "csc"])
def test_noncanonical_sparse_input_is_read_without_modification(model, sparse_format):
    X, y = make_integer_data(float)
    canonical = sparse.coo_array(X).asformat(sparse_format)
    # Reverse the minor indices, and store each entry as two halves.
    major_indices = np.arange(len(canonical.indptr) - 1).repeat(
        np.diff(canonical.indptr)
    )
    order = np.lexsort([-canonical.indices, major_indices]).repeat(2)
    data, indices = canonical.data[order] / 2, canonical.indices[order]
    indptr = 2 * canonical.indptr
    noncanonical = type(canonical)((data, indices, indptr), X.shape, copy=True)

    actual = compute_scores(clone(model).fit(noncanonical, y), noncanonical)
    expected = compute_scores(clone(model).fit(canonical, y), X)
    assert_array_equal(actual, expected)
    assert_array_equal(noncanonical.data, data)
    assert_array_equal(noncanonical.indices, indices)
    assert_array_equal(noncanonical.indptr, indptr)


@parametrize_model(NATIVE_MODELS)
@pytest.mark.parametrize("container", [sparse.csr_array, sparse.csc_array])
def test_sparse_input_may_have_int64_indices(model, container):
    X, y = make_classification_data(200)
    X_int32, X_int64 = container(X * (X > 0)), container(X * (X > 0))
    X_int64.indices = X_int64.indices.astype(np.int64)
    X_int64.indptr = X_int64.indptr.astype(np.int64)
    actual = compute_scores(clone(model).fit(X_int64, y), X_int64)
    expected = compute_scores(clone(model).fit(X_int32, y), X_int32)
    assert_array_equal(actual, expected)


@parametrize_model(MODELS)
@pytest.mark.parametrize("convert_matrix", CONVERTERS.values(), ids=list(CONVERTERS))
def test_infinity_raises_with_the_column_index(model, convert_matrix):
    X, y = make_classification_data(3000)
    X[:, 6] = 0  # constant, so that no split reads this column
    model = clone(model).fit(X, y)
    X[2998, 6] = -np.inf
    X, message = convert_matrix(X), "infinity in column 6"
    with pytest.raises(ValueError, match=message):
        model.predict(X)
    with pytest.raises(ValueError, match=message):
        next(model.staged_predict(X))
    with pytest.raises(ValueError, match=message):
        model.fit(X, y)
