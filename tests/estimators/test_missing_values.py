"""The child node that missing feature values go to."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_array_equal
from sklearn.base import clone

from helpers.estimators import NATIVE_MODELS, make_classifier, parametrize_model


@parametrize_model(NATIVE_MODELS)
@pytest.mark.parametrize(
    "make_matrix",
    [
        lambda values: np.array(values, float)[:, np.newaxis],
        lambda values: pd.DataFrame({"x": pd.array(values, "Int64")}),
        lambda values: pl.DataFrame({"x": values}),
    ],
    ids=["numpy", "pandas", "polars"],
)
@pytest.mark.parametrize("missing_target", [0, 1])
def test_direction_of_missing_values_is_learned(model, make_matrix, missing_target):
    X, y = make_matrix([1, 2, None, 8, 9] * 10), [0, 0, missing_target, 1, 1] * 10
    assert_array_equal(clone(model).fit(X, y).predict(X), y)


@pytest.mark.parametrize(("left_count", "expected"), [(7, 0), (5, 1), (3, 1)])
def test_missing_value_unseen_in_fit_goes_to_the_larger_child(left_count, expected):
    X = np.arange(10)[:, np.newaxis]
    model = make_classifier().fit(X, X[:, 0] >= left_count)
    assert model.predict([[np.nan]]) == expected
