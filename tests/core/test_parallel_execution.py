"""Results are bitwise equal across threads, instruction sets and concurrent calls."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.sparse import csr_array
from sklearn.base import clone

from helpers.assertions import assert_same_model
from helpers.datasets import make_classification_data
from helpers.estimators import (
    compute_scores,
    make_classifier,
    make_regressor,
    parametrize_model,
)
from helpers.execution import run_on_each_instruction_set

MODELS = {
    "stumps": make_classifier(40),
    "entropy": make_classifier(4, max_depth=4, criterion="entropy"),
    "unlimited depth": make_classifier(2, max_depth=None, min_samples_leaf=2),
    "best-first": make_classifier(3, max_depth=None, max_leaf_nodes=40),
    "max_features=2": make_classifier(3, max_depth=10, max_features=2),
    "max_features=0.6": make_classifier(3, max_depth=8, max_features=0.6),
    "resampled": make_classifier(3, max_depth=6).set_params(resample=True),
    "SAMME.R": make_classifier(5, max_depth=3).set_params(algorithm="SAMME.R"),
    "regressor": make_regressor(5).set_params(loss="exponential"),
    "deep regressor": make_regressor(2, max_depth=12),
}


def make_mixed_data():
    X, y = make_classification_data(4000, 3, n_features=40)
    X[:, 10:35] *= X[:, 10:35] > 2  # mostly zero
    X[::7, 5:12] = np.nan
    X[:, 2] += 1.7e9  # compared in float64
    X[:, :2] = (X[:, :2] * [2, 90]).round()  # usable as categories
    return X, y


@parametrize_model(MODELS)
@pytest.mark.parametrize(
    ("container", "categorical_features"),
    [(np.asarray, [0, 1]), (csr_array, None)],
    ids=["dense", "sparse"],
)
def test_model_is_bitwise_reproducible(model, container, categorical_features):
    X, y = make_mixed_data()
    X = container(X)
    template = clone(model).set_params(categorical_features=categorical_features)

    def fit_and_predict(n_jobs):
        model = clone(template).set_params(n_jobs=n_jobs).fit(X, y)
        return model, compute_scores(model, X)

    expected_model, expected_scores = fit_and_predict(n_jobs=1)
    for actual_model, actual_scores in [
        *run_on_each_instruction_set(lambda: fit_and_predict(n_jobs=2)),
        fit_and_predict(n_jobs=3),
        fit_and_predict(n_jobs=16),
        fit_and_predict(n_jobs=-1),
    ]:
        assert_same_model(actual_model, expected_model)
        assert_array_equal(actual_scores, expected_scores)


@pytest.mark.parametrize("name", ["stumps", "unlimited depth", "regressor"])
def test_concurrent_predictions_equal_serial_predictions(name):
    X, y = make_mixed_data()
    expected = compute_scores(clone(MODELS[name]).fit(X, y), X)
    # A new model, so that the threads also race to build its predictor.
    model = clone(MODELS[name]).fit(X, y)
    batch_sizes = [1, 50, 4000] * 16
    with ThreadPoolExecutor(8) as executor:
        results = executor.map(
            lambda size: compute_scores(model, X[:size]), batch_sizes
        )
    for size, actual in zip(batch_sizes, results, strict=True):
        assert_array_equal(actual, expected[:size])


def test_concurrent_fits_equal_serial_fits():
    X, y = make_mixed_data()
    with ThreadPoolExecutor(4) as executor:
        models = executor.map(lambda model: clone(model).fit(X, y), MODELS.values())
    for model in models:
        assert_same_model(model, clone(model).fit(X, y))


def test_refit_replaces_the_model_atomically():
    X, y = make_classification_data(500, 3)
    model, targets = make_classifier(), [y, y == 0]
    valid_outputs = [model.fit(X, target).predict_proba(X) for target in targets]
    with ThreadPoolExecutor(1) as executor:
        future = executor.submit(lambda: [model.fit(X, y) for y in targets * 50])
        while not future.done():
            actual = model.predict_proba(X)
            assert any(np.array_equal(actual, expected) for expected in valid_outputs)
    future.result()
