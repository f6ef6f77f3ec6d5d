"""AdaBoost.R2, the regressor's algorithm, when the first round ends the fit."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.dummy import DummyRegressor

from adaboost_fast import AdaBoostRegressor
from helpers.datasets import make_regression_data
from helpers.estimators import make_regressor


def test_first_estimator_is_kept_despite_an_error_above_one_half():
    X, y = np.ones((100, 1)), np.arange(100.0) % 2
    for estimator in (None, DummyRegressor()):
        model = AdaBoostRegressor(estimator, random_state=0).fit(X, y)
        residuals = abs(model.predict(X) - y)
        assert (len(model), model.estimator_weights_[0]) == (1, 1)
        expected_error = residuals.mean() / residuals.max()
        assert model.estimator_errors_[0] == pytest.approx(expected_error)


def test_constant_target_gives_one_tree_and_zero_importances():
    X, _ = make_regression_data(100)
    model = make_regressor().fit(X, np.full(100, 0.1))
    assert_array_equal(model.predict(X), 0.1)
    assert (len(model), model.estimator_weights_[0]) == (1, 1)
    assert_array_equal(model.feature_importances_, 0)
