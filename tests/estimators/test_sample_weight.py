"""The `sample_weight` argument of `fit`."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone

from helpers.datasets import make_classification_data
from helpers.estimators import (
    GENERIC_CLASSIFIERS,
    GENERIC_MODELS,
    NATIVE_CLASSIFIERS,
    NATIVE_MODELS,
    compute_scores,
    parametrize_model,
)


@parametrize_model(NATIVE_MODELS | GENERIC_MODELS)
def test_zero_weight_is_equivalent_to_removing_the_row(model):
    X, y = make_classification_data(400, 3)
    weights = np.random.default_rng(0).integers(0, 3, len(y))
    mask = weights > 0
    actual = compute_scores(clone(model).fit(X, y, weights), X)
    expected = compute_scores(clone(model).fit(X[mask], y[mask], weights[mask]), X)
    assert_allclose(actual, expected, atol=1e-12)


@parametrize_model(NATIVE_CLASSIFIERS | GENERIC_CLASSIFIERS)
@pytest.mark.parametrize(
    ("n_classes", "zero_weight_class"), [(2, 0), (2, 1), (3, 0), (4, 2)]
)
def test_zero_weight_class_keeps_its_output_column(model, n_classes, zero_weight_class):
    X, y = make_classification_data(400, n_classes)
    mask = y != zero_weight_class
    subset_model = clone(model).fit(X[mask], y[mask])
    model = clone(model).fit(X, y, sample_weight=mask)
    assert_array_equal(model.classes_, range(n_classes))
    assert_array_equal(model.predict(X), subset_model.predict(X))
    expected = np.insert(subset_model.predict_proba(X), zero_weight_class, 0, axis=1)
    assert_allclose(model.predict_proba(X), expected)
    assert_allclose(list(model.staged_predict_proba(X))[-1], expected)
    decisions = model.decision_function(X)
    if n_classes == 2:
        decisions = np.column_stack([-decisions, decisions])
    other_decisions = np.delete(decisions, zero_weight_class, axis=1)
    assert (decisions[:, [zero_weight_class]] < other_decisions).all()


@parametrize_model(NATIVE_MODELS | GENERIC_MODELS)
@pytest.mark.parametrize("weight", [1e308, 5e-324])
def test_model_is_invariant_to_the_weight_scale(model, weight):
    X, y = make_classification_data(200)
    actual = compute_scores(clone(model).fit(X, y, np.full(len(y), weight)), X)
    assert_array_equal(actual, compute_scores(clone(model).fit(X, y), X))
