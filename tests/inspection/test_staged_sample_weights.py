"""`staged_sample_weights` recovers the weights of the fit, and `label_suspicion`."""

import doctest

import numpy as np
import pandas as pd
import pytest
from inspection_helpers import (
    ALGORITHMS,
    DATA_FACTORIES,
    fit_classifier,
    make_dense_data,
)
from numpy.testing import assert_allclose
from sklearn.datasets import make_friedman1
from sklearn.linear_model import LinearRegression
from sklearn.metrics import roc_auc_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier

from adaboost_fast import (
    AdaBoostClassifier,
    AdaBoostClassifierCV,
    AdaBoostRegressor,
    AdaBoostRegressorCV,
    DecisionStump,
)
from adaboost_fast.inspection import label_suspicion, staged_sample_weights
from helpers.estimators import make_tree

BASE_ESTIMATORS = [
    None,
    DecisionStump(criterion="error"),
    make_tree(3, class_weight="balanced"),
    GaussianNB(),
    KNeighborsClassifier(),
]


def assert_weights_reproduce_errors(model, X, y, sample_weight=None):
    fitted_model = model._model
    data = fitted_model.encode_input(X, type(model).__name__)
    labels = fitted_model.classes[fitted_model.active_class_indices]
    for weights, (leaf_indices, leaf_values), error in zip(
        staged_sample_weights(model, X, y, sample_weight),
        fitted_model.ensemble.iterate_leaves(data, 1),
        model.estimator_errors_[: len(model)],
        strict=True,
    ):
        predictions = labels[leaf_values.argmax(axis=1)[leaf_indices]]
        is_misclassified = predictions != np.asarray(y)
        assert weights.sum() == pytest.approx(1)
        assert weights @ is_misclassified == pytest.approx(error, abs=1e-10)


def test_weights_match_ten_point_textbook_example():
    x0 = [3, 3.2, 3.7, 4, 4.5, 5, 5.1, 5.5, 6.5, 7]
    x1 = [4, 2, 1, 4.5, 6, 4, 7, 5.5, 2, 6]
    X, y = np.column_stack([x0, x1]), list("++--+-++--")
    first, second, _ = staged_sample_weights(fit_classifier(X, y, n_estimators=3), X, y)
    assert_allclose(first, 0.1)
    assert_allclose(np.sort(second), [1 / 14] * 7 + [1 / 6] * 3)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("estimator", BASE_ESTIMATORS, ids=repr)
def test_weights_reproduce_errors_of_weighted_fit(algorithm, estimator):
    X, y = make_dense_data(3)
    sample_weight = np.arange(len(y)) % 4
    model = fit_classifier(
        X,
        y,
        sample_weight,
        estimator=estimator,
        n_estimators=8,
        algorithm=algorithm,
        learning_rate=0.7,
        class_weight={0: 3},
    )
    assert_weights_reproduce_errors(model, X, y, sample_weight)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("make_data", DATA_FACTORIES)
def test_weights_reproduce_errors_for_each_input_type(make_data, algorithm):
    X, y = make_data(3)
    assert_weights_reproduce_errors(fit_classifier(X, y, algorithm=algorithm), X, y)


def test_weights_reproduce_errors_of_cv_classifier():
    X, y = make_dense_data()
    model = AdaBoostClassifierCV(
        n_estimators=30, learning_rates=[0.3, 0.6], max_depths=[1], random_state=0
    )
    assert_weights_reproduce_errors(model.fit(X, y), X, y)


@pytest.mark.parametrize(
    "model",
    [
        AdaBoostRegressor(loss="square", learning_rate=0.5, random_state=0),
        AdaBoostRegressorCV(
            loss="square", n_estimators=20, max_depths=[3], random_state=0
        ),
    ],
)
def test_weights_reproduce_errors_of_regressor(model):
    X, y = make_friedman1(200, random_state=0)
    model.fit(X, y)
    for index, weights in enumerate(staged_sample_weights(model, X, y)):
        losses = (model.estimators_[index].predict(X) - y) ** 2
        expected = model.estimator_errors_[index]
        assert weights @ losses / losses.max() == pytest.approx(expected)


def test_validation_samples_have_zero_weight_and_nonzero_suspicion():
    X, y = make_dense_data()
    model = fit_classifier(
        X, y, early_stopping=True, validation_fraction=40, random_state=None
    )
    assert_weights_reproduce_errors(model, X, y)
    assert (next(staged_sample_weights(model, X, y)) == 0).sum() == 40
    assert label_suspicion(model, X, y).all()


def test_staged_sample_weights_raises_if_class_is_absent():
    X, y = make_dense_data(3)
    model = fit_classifier(X, y)
    with pytest.raises(ValueError, match="class 2"):
        staged_sample_weights(model, X, y % 2)


def test_docstring_example_passes():
    (example,) = doctest.DocTestFinder().find(staged_sample_weights)
    results = doctest.DocTestRunner().run(example)
    assert results.attempted
    assert not results.failed


def test_suspicion_is_mean_weight_divided_by_initial_weight():
    X, y = make_dense_data()
    sample_weight = np.arange(len(y)) % 3
    has_weight = sample_weight > 0
    model = fit_classifier(X, y, sample_weight)
    weights = np.array(list(staged_sample_weights(model, X, y, sample_weight)))
    weights = weights[:, has_weight]
    suspicion = label_suspicion(model, X, y, sample_weight)
    assert_allclose(suspicion[has_weight], weights.mean(axis=0) / weights[0])
    assert not suspicion[~has_weight].any()


@pytest.mark.parametrize("name", ["magic", "spambase"])
def test_suspicion_detects_flipped_labels(real_data, name):
    X, target = real_data(name)
    is_flipped = np.random.default_rng(0).random(len(X)) < 0.1
    y = pd.factorize(target)[0] ^ is_flipped
    model = AdaBoostClassifier(random_state=0).fit(X, y)
    assert roc_auc_score(is_flipped, label_suspicion(model, X, y)) >= 0.85


def test_suspicion_detects_outlier_with_linear_base_estimator():
    X, y = make_friedman1(300, random_state=0)
    y[17] += 30
    model = AdaBoostRegressor(LinearRegression(), random_state=0).fit(X, y)
    assert label_suspicion(model, X, y).argmax() == 17
