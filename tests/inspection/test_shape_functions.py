"""`shape_functions` decomposes `decision_function` exactly."""

import numpy as np
import pandas as pd
import pytest
from inspection_helpers import (
    ALGORITHMS,
    DATA_FACTORIES,
    fit_classifier,
    make_dense_data,
    make_pandas_data,
)
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.naive_bayes import GaussianNB

from adaboost_fast.inspection import shape_functions
from helpers.estimators import make_tree


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("make_data", DATA_FACTORIES)
def test_contributions_sum_to_decision_function(make_data, n_classes, algorithm):
    X, y = make_data(n_classes)
    model = fit_classifier(X, y, algorithm=algorithm, n_estimators=80)
    shapes = shape_functions(model, X)
    assert shapes.contributions.shape[:2] == X.shape
    assert sparse.issparse(shapes.contributions) == sparse.issparse(X)
    assert not np.any(shapes.intercept)
    assert_allclose(
        shapes.contributions.sum(axis=1), model.decision_function(X), atol=1e-12
    )


def test_functions_equal_effect_of_changing_one_feature():
    X, y = make_pandas_data(2)
    model = fit_classifier(X, y, n_estimators=80)
    shapes = shape_functions(model, X[:1])
    number, category, size, day, one_or_missing = shapes.functions.values()
    above_thresholds = np.nextafter(number.thresholds, np.inf)
    for feature, values, expected in [
        (0, number.thresholds, number.values[:-1]),
        (0, [*above_thresholds, None], [*number.values[1:], number.missing]),
        (1, [*category.levels, "unseen"], [*category.values, category.missing]),
        (2, list(size.levels), size.values),
        (3, pd.to_datetime(day.thresholds + 1, unit="s"), day.values[1:]),
        (4, [1, None], [*one_or_missing.values, one_or_missing.missing]),
    ]:
        X_changed = X.iloc[[0] * len(values)].assign(**{X.columns[feature]: values})
        baseline = shapes.contributions.sum() - shapes.contributions[0, feature]
        actual = model.decision_function(X_changed) - baseline
        assert_allclose(actual, expected, atol=1e-12)


def test_single_leaf_tree_contributes_to_intercept():
    X, y = np.zeros((5, 2)), [0, 1, 1, 1, 1]
    model = fit_classifier(X, y)
    shapes = shape_functions(model, X)
    assert not shapes.functions
    assert not shapes.contributions.any()
    assert_allclose(model.decision_function(X), shapes.intercept)


@pytest.mark.parametrize(
    ("estimator", "error_type", "message"),
    [
        (make_tree(3), ValueError, "model of stumps"),
        (GaussianNB(), TypeError, "GaussianNB"),
    ],
)
def test_shape_functions_requires_stumps(estimator, error_type, message):
    X, y = make_dense_data(3)
    model = fit_classifier(X, y, estimator=estimator)
    with pytest.raises(error_type, match=message):
        shape_functions(model, X)


def test_shape_functions_raises_on_infinity():
    X, y = make_dense_data(3)
    model = fit_classifier(X, y)
    with pytest.raises(ValueError, match="infinity"):
        shape_functions(model, X + np.inf)
