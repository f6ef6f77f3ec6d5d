"""Sparse input is validated and stays sparse."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

from adaboost_fast import AdaBoostClassifier
from adaboost_fast._input import encode_training_data
from input.encoding_helpers import LABELS, NUMBERS, VALUES, make_frame


@pytest.mark.parametrize("container", [sparse.csr_array, sparse.csr_matrix])
@pytest.mark.parametrize(
    "sparse_format", ["csr", "csc", "coo", "lil", "dok", "dia", "bsr"]
)
@pytest.mark.parametrize("dtype", ["?", "i1", "i8", "f4", "f8", "g"])
def test_every_format_is_converted_to_csr_or_csc(container, sparse_format, dtype):
    X = container(VALUES.astype(dtype)).asformat(sparse_format)
    matrix = encode_training_data(X)[1]
    assert matrix.format == ("csc" if sparse_format == "csc" else "csr")
    assert matrix.dtype in (np.float32, np.float64)
    assert_array_equal(matrix.toarray(), VALUES.astype(dtype))


@pytest.mark.parametrize("index_dtype", [np.int32, np.int64])
def test_canonical_float_matrix_is_not_copied(index_dtype):
    X = sparse.csr_matrix(VALUES.astype(float))
    X.indices, X.indptr = X.indices.astype(index_dtype), X.indptr.astype(index_dtype)
    for buffer in X.data, X.indices, X.indptr:
        buffer.setflags(write=False)
    matrix = encode_training_data(X)[1]
    assert np.shares_memory(matrix.data, X.data)
    assert np.shares_memory(matrix.indices, X.indices)


def test_duplicate_entries_are_summed_in_a_copy():
    X = sparse.csr_array(([1.0, 2.0, 4.0], [1, 0, 1], [0, 3]), shape=(1, 2))
    X.has_canonical_format = True
    assert_array_equal(encode_training_data(X)[1].data, [2, 5])
    assert_array_equal(X.data, [1, 2, 4])


@pytest.mark.parametrize(
    ("sparse_format", "buffer", "index", "value"),
    [
        ("csr", "indices", 0, 3),
        ("csc", "indices", 0, -1),
        ("csr", "indptr", 1, 99),
        ("csr", "indptr", -1, 0),
        ("csr", "indptr", -1, 99),
        ("coo", "row", 0, 99),
        ("bsr", "indices", 0, 99),
    ],
)
def test_corrupt_indices_raise(sparse_format, buffer, index, value):
    X = sparse.csr_array(VALUES).asformat(sparse_format)
    getattr(X, buffer)[index] = value
    with pytest.raises(ValueError, match=r"ind(ex|ices|ptr)"):
        encode_training_data(X)


def test_categorical_features_raise():
    with pytest.raises(ValueError, match="Sparse input supports only numeric"):
        encode_training_data(sparse.csr_array(VALUES), [0])


@pytest.mark.parametrize("first", ["Sparse[int]", "Sparse[bool]"])
def test_sparse_frame_stays_sparse(first):
    X = pd.DataFrame(np.eye(3, dtype=int))
    X = X.astype({0: first, 1: "Sparse[int]", 2: "Sparse[int]"})
    matrix = encode_training_data(X)[1]
    assert sparse.issparse(matrix)
    assert_array_equal(matrix.toarray(), np.eye(3))


def test_sparse_float16_frame_is_accepted():
    X = make_frame(NUMBERS).astype(pd.SparseDtype(np.float16, 0))
    assert AdaBoostClassifier().fit(X, LABELS).score(X, LABELS) == 1
