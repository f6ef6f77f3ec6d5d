"""Behavior that several inspection functions have in common."""

import numpy as np
import pytest
from inspection_helpers import ALGORITHMS, fit_classifier, make_dense_data
from numpy.testing import assert_allclose, assert_array_equal

from adaboost_fast import AdaBoostClassifierCV, AdaBoostRegressor
from adaboost_fast.inspection import (
    label_suspicion,
    margins,
    shape_functions,
    training_error_bound,
)
from helpers.execution import run_python


def test_functions_accept_cv_classifier():
    X, y = make_dense_data()
    model = AdaBoostClassifierCV(
        n_estimators=30, learning_rates=[0.3, 0.6], max_depths=[1], random_state=0
    ).fit(X, y)
    assert np.mean(margins(model, X, y) > 0) == model.score(X, y)
    assert training_error_bound(model)[-1] >= 1 - model.score(X, y)
    contributions = shape_functions(model, X).contributions
    assert_allclose(contributions.sum(axis=1), model.decision_function(X), atol=1e-12)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("n_classes", [2, 3, 4])
def test_zero_weight_class_is_equivalent_to_absent_class(n_classes, algorithm):
    X, y = make_dense_data(n_classes)
    has_weight = y != 1
    X_subset, y_subset = X[has_weight], y[has_weight]
    model = fit_classifier(X, y, has_weight, algorithm=algorithm)
    subset_model = fit_classifier(X_subset, y_subset, algorithm=algorithm)
    for function, fill_value in (margins, -1), (label_suspicion, 0):
        values = function(model, X, y)
        assert_allclose(values[has_weight], function(subset_model, X_subset, y_subset))
        assert_array_equal(values[~has_weight], fill_value)
    assert_allclose(
        training_error_bound(model, X, y, has_weight),
        training_error_bound(subset_model, X_subset, y_subset),
    )
    shapes = shape_functions(model, X)
    total = shapes.contributions.sum(axis=1) + shapes.intercept
    assert_allclose(total, model.decision_function(X), atol=1e-10)


def test_classifier_functions_raise_on_regressor():
    X, y = make_dense_data(3)
    model = AdaBoostRegressor(n_estimators=2).fit(X, y)
    for function, arguments in [
        (margins, (X, y)),
        (training_error_bound, ()),
        (shape_functions, (X,)),
    ]:
        with pytest.raises(TypeError, match="requires a classifier"):
            function(model, *arguments)


def test_import_does_not_load_matplotlib():
    script = """
        import sys
        import adaboost_fast

        adaboost_fast.inspection.SampleWeightDisplay
        from adaboost_fast.inspection import *

        print("matplotlib" in sys.modules)
    """
    assert run_python(script) == "False"
