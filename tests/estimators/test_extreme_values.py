"""Features, targets and learning rates of extreme magnitude."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone

from helpers.datasets import make_classification_data, make_regression_data
from helpers.estimators import (
    NATIVE_MODELS,
    compute_scores,
    make_regressor,
    parametrize_model,
)
from helpers.oracle import check_model


@parametrize_model(NATIVE_MODELS)
@pytest.mark.parametrize(
    ("scale", "offset"), [(1e-9, 0), (1e-300, 0), (5, 1.7e9), (1e40, 0), (1e307, 0)]
)
def test_model_is_invariant_to_feature_scale_and_offset(model, scale, offset):
    X, y = make_classification_data(500)
    X = X.round(3)
    X_scaled = X * scale + offset
    actual, expected = clone(model).fit(X_scaled, y), clone(model).fit(X, y)
    for field in ("feature", "sample_count"):
        assert_array_equal(
            actual._model.ensemble.nodes[field][:3],
            expected._model.ensemble.nodes[field][:3],
        )
    check_model(actual, X_scaled, y, float64_features=range(8))
    assert actual.score(X_scaled, y) == pytest.approx(expected.score(X, y), abs=0.02)


@pytest.mark.parametrize(
    ("scale", "offset"), [(1, 1e9), (1e-9, 0), (1e-200, 0), (1e300, 0)]
)
def test_predictions_follow_the_target_scale_and_offset(scale, offset):
    X, y = make_regression_data(1000)
    actual = make_regressor().fit(X, y * scale + offset).predict(X)
    expected = make_regressor().fit(X, y).predict(X)
    assert_allclose((actual - offset) / scale, expected, atol=1e-5)


@parametrize_model(NATIVE_MODELS)
@pytest.mark.parametrize("learning_rate", [2, 5, 23, 1e4, 1e100])
def test_high_learning_rate_warns_and_does_not_overflow(model, learning_rate):
    X, y = make_classification_data(200, 3)
    with pytest.warns(UserWarning, match="learning_rate="):
        model = clone(model).set_params(learning_rate=learning_rate).fit(X, y)
    assert np.isfinite(compute_scores(model, X)).all()
    assert np.isfinite(model.feature_importances_).all()
    check_model(model, X, y)
