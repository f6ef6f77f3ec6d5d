"""The schema's dense encoding and feature masks."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

from adaboost_fast._input import Schema, encode_training_data
from input.encoding_helpers import VALUES


@pytest.mark.parametrize(
    "X", [VALUES.astype(float), VALUES.astype(object), sparse.csr_array(VALUES)]
)
def test_encode_dense_returns_a_new_float64_array(X):
    dense = Schema(3).encode_dense(X, "Model")
    assert_array_equal(dense, VALUES.astype(np.float64), strict=True)
    assert dense.flags.owndata
    assert dense is not X


def test_categorical_mask_includes_ordered_categories():
    ordered = pd.Categorical(["a"], ordered=True)
    X = pd.DataFrame({"a": 1.5, "b": "a", "c": ordered, "d": pd.Timestamp("2024")})
    schema, _ = encode_training_data(X)
    assert_array_equal(schema.categorical_mask, [False, True, True, False])
