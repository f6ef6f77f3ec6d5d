"""The tools of `sklearn.inspection` accept the estimators."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import ensemble
from sklearn.datasets import make_blobs, make_moons
from sklearn.inspection import (
    DecisionBoundaryDisplay,
    PartialDependenceDisplay,
    permutation_importance,
)

from adaboost_fast import AdaBoostClassifier, AdaBoostClassifierCV, AdaBoostRegressor

pytestmark = pytest.mark.usefixtures("headless_pyplot")


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("method", ["predict", "predict_proba", "decision_function"])
def test_decision_boundary_matches_sklearn(n_classes, method):
    X, y = make_blobs(90, centers=n_classes, cluster_std=2, random_state=0)
    actual, expected = (
        DecisionBoundaryDisplay.from_estimator(
            model.fit(X, y), X, response_method=method, grid_resolution=20
        ).response
        for model in (
            AdaBoostClassifier(n_estimators=4, random_state=0),
            ensemble.AdaBoostClassifier(n_estimators=4),
        )
    )
    assert_allclose(actual, expected, atol=1e-12)


@pytest.mark.parametrize(
    "model",
    [
        AdaBoostClassifier(random_state=0),
        AdaBoostClassifierCV(n_estimators=20, max_depths=[1], random_state=0),
        AdaBoostRegressor(n_estimators=5, random_state=0),
    ],
)
def test_partial_dependence_and_permutation_importance_accept_string_columns(model):
    X, y = make_moons(120, noise=0.3, random_state=0)
    frame = pd.DataFrame({"a": X[:, 0], "kind": np.where(X[:, 1] > 0.3, "up", "down")})
    frame["constant"] = 1.0
    model.fit(frame, y)
    display = PartialDependenceDisplay.from_estimator(
        model, frame, ["a", "kind"], categorical_features=["kind"], grid_resolution=5
    )
    ((down, up),) = display.pd_results[1]["average"]
    assert down > up
    result = permutation_importance(model, frame, y, n_repeats=2, random_state=0)
    assert_array_equal(result.importances_mean > 0, [True, True, False])
