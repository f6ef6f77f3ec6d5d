"""`training_error_bound` matches the published formulas and bounds the error."""

from itertools import product

import numpy as np
import pytest
from inspection_helpers import ALGORITHMS, fit_classifier, make_dense_data
from numpy.testing import assert_allclose

from adaboost_fast.inspection import staged_sample_weights, training_error_bound
from helpers.estimators import make_tree


def test_binary_samme_bound_matches_freund_and_schapire():
    model = fit_classifier(*make_dense_data())
    errors = model.estimator_errors_
    expected = np.cumprod(2 * np.sqrt(errors * (1 - errors)))
    assert_allclose(training_error_bound(model), expected)


def test_binary_samme_r_bound_is_product_of_normalization_factors():
    X, y = make_dense_data()
    model = fit_classifier(X, y, algorithm="SAMME.R", learning_rate=0.5)
    factors = []
    for weights, stump in zip(
        staged_sample_weights(model, X, y), model.estimators_, strict=True
    ):
        probabilities = stump.predict_proba(X)[np.arange(len(y)), y]
        factors.append(weights @ ((1 - probabilities) / probabilities) ** 0.25)
    assert_allclose(training_error_bound(model, X, y), np.cumprod(factors))


@pytest.mark.filterwarnings("ignore:learning_rate=")
@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("learning_rate", [0.05, 0.5, 1, 1.9, 5, 1e4])
def test_bound_holds_in_every_round(algorithm, learning_rate):
    min_bound = 1
    for seed, (n_classes, max_depth, resample) in enumerate(
        product([2, 3, 5], [1, 3, 6], [False, True])
    ):
        X, y = make_dense_data(n_classes, 80, seed)
        sample_weight = np.random.default_rng(seed).lognormal(size=len(y))
        model = fit_classifier(
            X,
            y,
            sample_weight,
            estimator=make_tree(max_depth),
            algorithm=algorithm,
            learning_rate=learning_rate,
            resample=resample,
        )
        bound = training_error_bound(model, X, y, sample_weight)
        is_misclassified = np.array(list(model.staged_predict(X))) != y
        errors = is_misclassified @ sample_weight / sample_weight.sum()
        assert (errors <= bound + 1e-12).all()
        assert (bound <= 1).all()
        min_bound = min(min_bound, bound[-1])
    assert min_bound < 0.5 or learning_rate > 2


def test_samme_r_bound_requires_training_data():
    model = fit_classifier(*make_dense_data(3), algorithm="SAMME.R")
    with pytest.raises(ValueError, match="Pass the training data"):
        training_error_bound(model)
