"""SAMME.R, compared with a NumPy implementation of the published algorithm."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import softmax
from sklearn.base import clone
from sklearn.datasets import load_digits, make_classification, make_hastie_10_2
from sklearn.model_selection import train_test_split
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from adaboost_fast import AdaBoostClassifier
from helpers.estimators import make_tree
from helpers.oracle import EPSILON


def predict_smoothed_probabilities(estimator, X, smoothing):
    """Add `smoothing` to a tree's class weights, or else to the probabilities."""
    values = estimator.predict_proba(X)
    if isinstance(estimator, DecisionTreeClassifier):
        node_weights = estimator.tree_.weighted_n_node_samples
        values *= (node_weights / node_weights[0])[estimator.apply(X), np.newaxis]
    values += smoothing
    return values / values.sum(axis=1, keepdims=True)


def fit_reference(estimator, X, y, weights, n_estimators, learning_rate):
    """Return each round's error, and the mean of the centered log probabilities."""
    n_classes = y.max() + 1
    y_coded = np.where(
        y[:, np.newaxis] == np.arange(n_classes), 1, -1 / (n_classes - 1)
    )
    smoothing = 1 / (len(y) * n_classes)
    errors, logit_sum = [], 0
    for _ in range(n_estimators):
        weights = np.maximum(weights / weights.sum(), EPSILON)
        estimator = clone(estimator).fit(X, y, sample_weight=weights / weights.mean())
        log_proba = np.log(predict_smoothed_probabilities(estimator, X, smoothing))
        errors.append(np.average(log_proba.argmax(axis=1) != y, weights=weights))
        logit_sum += log_proba - log_proba.mean(axis=1, keepdims=True)
        margins = (n_classes - 1) / n_classes * (y_coded * log_proba).sum(axis=1)
        weights = weights * np.exp(-learning_rate * margins)
    return errors, logit_sum / n_estimators


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("learning_rate", [1.0, 0.3])
@pytest.mark.parametrize(
    ("estimator", "n_estimators"),
    [
        (make_tree(1), 30),
        # Without a minimum decrease, rounding can make scikit-learn split a pure node,
        # which changes the smoothing.
        (make_tree(3, min_samples_leaf=40, min_impurity_decrease=1e-12), 10),
        (GaussianNB(), 5),
    ],
    ids=["stump", "tree", "generic"],
)
def test_outputs_match_the_reference(estimator, n_estimators, learning_rate, n_classes):
    X, y = make_classification(
        600, 8, n_informative=5, n_classes=n_classes, random_state=0
    )
    weights = np.random.default_rng(0).uniform(0.5, 2, len(y))
    parameters = {"n_estimators": n_estimators, "learning_rate": learning_rate}
    expected_errors, logits = fit_reference(estimator, X, y, weights, **parameters)
    model = AdaBoostClassifier(estimator, algorithm="SAMME.R", **parameters)
    model.fit(X, y, weights)

    assert_allclose(model.estimator_errors_, expected_errors, rtol=1e-8)
    assert_array_equal(model.estimator_weights_, 1)
    expected_decisions = (n_classes - 1) * logits
    if n_classes == 2:
        expected_decisions = expected_decisions @ [-1, 1]
    assert_allclose(model.decision_function(X), expected_decisions, atol=1e-8)
    assert_allclose(model.predict_proba(X), softmax(logits, axis=1), atol=1e-8)
    assert_array_equal(model.predict(X), logits.argmax(axis=1))
    *_, last_stage = model.staged_predict_proba(X)
    assert_array_equal(last_stage, model.predict_proba(X))


def test_error_on_hastie_matches_the_published_value():
    X, y = make_hastie_10_2(12_000, random_state=1)
    model = AdaBoostClassifier(n_estimators=400, algorithm="SAMME.R", random_state=0)
    error = 1 - model.fit(X[:2000], y[:2000]).score(X[2000:], y[2000:])
    assert error == pytest.approx(0.058, abs=0.004)


def test_smoothing_keeps_stumps_accurate_on_ten_classes():
    X_train, X_test, y_train, y_test = train_test_split(
        *load_digits(return_X_y=True), random_state=0
    )
    model = AdaBoostClassifier(n_estimators=200, algorithm="SAMME.R", random_state=0)
    assert model.fit(X_train, y_train).score(X_test, y_test) > 0.75


def test_estimator_without_predict_proba_raises():
    with pytest.raises(ValueError, match="needs predict_proba, which LinearSVC lacks"):
        AdaBoostClassifier(LinearSVC(), algorithm="SAMME.R").fit([[0], [1]], [0, 1])
