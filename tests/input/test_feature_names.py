"""Feature names follow scikit-learn's conventions."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator
from sklearn.utils.validation import validate_data

from adaboost_fast._input import encode_training_data


def make_named_frame(names):
    return pd.DataFrame(np.ones((1, len(names))), columns=list(names))


def test_only_string_labels_are_feature_names():
    assert encode_training_data(make_named_frame("aab"))[0].feature_names == (
        "a",
        "a",
        "b",
    )
    assert encode_training_data(make_named_frame([3, 4]))[0].feature_names is None
    assert encode_training_data(make_named_frame([("a", "b")]))[0].feature_names is None
    with pytest.raises(TypeError, match="string names"):
        encode_training_data(make_named_frame(["a", 0]))


@pytest.mark.parametrize(
    ("fitted", "X", "category"),
    [
        (make_named_frame("abc"), make_named_frame("cba"), ValueError),
        (make_named_frame("abc"), make_named_frame("a"), ValueError),
        (make_named_frame("abc"), make_named_frame("adefghij"), ValueError),
        (make_named_frame("abc"), np.ones((1, 3)), UserWarning),
        (np.ones((1, 3)), make_named_frame("abc"), UserWarning),
        (np.ones((1, 3)), np.ones((1, 2)), ValueError),
    ],
)
def test_mismatch_messages_equal_those_of_scikit_learn(fitted, X, category):
    estimator = BaseEstimator()
    validate_data(estimator, fitted)
    with pytest.raises(category) as expected:
        validate_data(estimator, X, reset=False)
    with pytest.raises(category) as actual:
        encode_training_data(fitted)[0].encode(X, "BaseEstimator")
    assert str(actual.value) == str(expected.value)
