"""Each container gets a reader, or raises an error that gives the cause."""

import subprocess
import sys

import narwhals as nw
import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

from adaboost_fast import AdaBoostClassifierCV
from adaboost_fast._input import Schema, encode_training_data
from helpers.datasets import make_classification_data
from helpers.estimators import compute_scores, make_classifier, make_regressor


@pytest.mark.parametrize(
    ("X", "error", "message"),
    [
        (None, ValueError, "got scalar array"),
        (pl.LazyFrame({"a": [1]}), ValueError, "LazyFrame"),
        (np.ones(3), ValueError, "Reshape your data"),
        (pd.Series([1, 2]), ValueError, "Reshape your data"),
        (sparse.coo_array(np.ones(3)), ValueError, "Reshape your data"),
        (np.ones((2, 2, 2)), ValueError, "dim 3"),
        (np.ones((0, 1)), ValueError, r"0 sample\(s\) \(shape=\(0, 1\)\)"),
        (np.ones((3, 0)), ValueError, r"0 feature\(s\) \(shape=\(3, 0\)\) while a min"),
        (pd.DataFrame({"a": []}), ValueError, "0 sample"),
        (np.ones((2, 1), complex), ValueError, "Complex data not supported"),
        (np.array([[1j]], object), ValueError, "Complex data not supported"),
        (sparse.csr_array([[1j]]), ValueError, "Complex data not supported"),
        ([[{"a": 1}]], TypeError, "column 0.*argument must be .* string.* number"),
        ([[1], [1, 2]], ValueError, "inhomogeneous"),
        ([[10**400]], ValueError, "column 0.*too large"),
    ],
)
def test_invalid_input_raises_at_fit_and_prediction(X, error, message):
    with pytest.raises(error, match=message):
        encode_training_data(X)
    with pytest.raises(error, match=message):
        Schema(1).encode(X, "Model")


def test_frame_libraries_are_optional():
    program = """
import sys
sys.modules.update(pandas=None, pyarrow=None)
from adaboost_fast._input import encode_labels, encode_training_data
encode_training_data([["a", 1], [None, 2]])
assert "polars" not in sys.modules
import polars as pl
frame = pl.DataFrame({"a": ["x", "y", None] * 50, "b": [1, None, 3] * 50})
print(encode_training_data(frame)[0].category_counts)
print(encode_labels(frame["a"].fill_null("z"), 150)[0])
"""
    output = subprocess.check_output([sys.executable, "-P", "-c", program], text=True)
    assert output.splitlines() == ["[2 0]", "['x' 'y' 'z']"]


@pytest.mark.parametrize("backend", ["pandas", "polars", "pyarrow"])
@pytest.mark.parametrize(
    "model",
    [
        make_classifier(),
        make_regressor().set_params(early_stopping=True),
        AdaBoostClassifierCV(n_estimators=5, max_depths=[2], cv=2, random_state=0),
    ],
    ids=lambda model: type(model).__name__,
)
def test_narwhals_frame_gives_the_same_model_as_a_native_frame(model, backend):
    X, y = make_classification_data(200)
    columns = {
        "number": np.where(X[:, 3] > 1, np.nan, X[:, 0]),
        "text": np.where(X[:, 1] > 0, "high", "low").tolist(),
        "flag": X[:, 2] > 0,
        "timestamp": (1e6 * X[:, 4]).astype(np.int64).astype("M8[ms]"),
    }
    native, wrapped = pd.DataFrame(columns), nw.from_dict(columns, backend=backend)
    expected = compute_scores(model.fit(native, y), native)
    assert_array_equal(compute_scores(model, wrapped), expected)
    assert_array_equal(compute_scores(model.fit(wrapped, y), native), expected)
