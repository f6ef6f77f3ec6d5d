"""The largest supported numbers of rows, features, classes, categories and nodes."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.sparse import csr_array

from helpers.estimators import make_classifier


def test_size_above_a_limit_raises():
    n_rows = 1_000_000_001
    with pytest.raises(ValueError, match="rows, but the limit is 1,000,000,000"):
        make_classifier().fit(
            np.broadcast_to(0.0, (n_rows, 1)), np.broadcast_to(0, n_rows)
        )
    for X in (csr_array((2, 2**33)), np.broadcast_to(0.0, (2, 2**33))):
        with pytest.raises(ValueError, match="features, but the limit is 100,000,000"):
            make_classifier().fit(X, [0, 1])
    X = np.arange(2 * 65_536)[:, np.newaxis] // 2
    with pytest.raises(ValueError, match=r"classes.*the limit is 65,535"):
        make_classifier().fit(X, X[:, 0])
    with pytest.raises(ValueError, match=r"categories.*the limit is 65,535"):
        make_classifier(categorical_features=[0]).fit(X, X[:, 0] % 2)


def test_maximum_category_and_class_counts_are_supported():
    X = np.arange(2 * 65_535)[:, np.newaxis] // 2
    y = X[:, 0]
    model = make_classifier(1, categorical_features=[0]).fit(X, y % 2)
    assert model.score(X, y % 2) == 1
    model = make_classifier(1).fit(X, y, sample_weight=1 + 1e6 * (y > 65_532))
    assert_array_equal(model.predict(X[-4:]), y[-4:])


def test_fit_supports_a_matrix_size_above_int32():
    n_rows, n_features = 30_000, 100_000
    rows = np.arange(n_rows)
    X, y = csr_array((np.ones(n_rows), (rows, n_features - 1 - rows % 2))), rows % 2
    assert make_classifier().fit(X, y).score(X, y) == 1


def test_predict_supports_a_matrix_size_above_int32():
    values = np.random.default_rng(0).integers(0, 2, 130_000, dtype=np.int8)
    X = np.lib.stride_tricks.sliding_window_view(values, 20_000)  # allocates nothing
    assert X.size > 2**31
    model = make_classifier().fit(X[:60], X[:60, -1])
    assert_array_equal(model.predict(X), X[:, -1])


def test_tree_depth_may_be_linear_in_the_row_count():
    X, y = np.arange(6000)[:, np.newaxis], np.arange(6000) % 2
    model = make_classifier(max_depth=None).fit(X, y)
    assert len(model._model.ensemble.nodes) == 2 * len(X) - 1
    assert model.score(X, y) == 1
