"""Tables large enough for the code that divides rows, and bins, among threads."""

import numpy as np
import pytest
from scipy.sparse import csc_array
from sklearn.base import clone

from helpers.assertions import assert_same_model
from helpers.estimators import make_classifier, make_regressor, parametrize_model
from helpers.execution import run_on_each_instruction_set
from helpers.oracle import check_model

ROW_COUNT = 140_000  # above LARGE_NODE_ROW_COUNT
MODELS = {
    "stumps": make_classifier(4),
    "entropy": make_classifier(1, max_depth=2, criterion="entropy"),
    "min_samples_leaf": make_classifier(1, max_depth=2, min_samples_leaf=40_000),
    "depth 3": make_classifier(2, max_depth=3),
    "resampled": make_classifier(1, max_depth=2).set_params(resample=True),
    "regressor": make_regressor(2, max_depth=2),
}


def make_noisy_data(class_count, feature_count=3):
    """Weak signal leaves many bins unpruned."""
    rng = np.random.default_rng(class_count)
    X = rng.standard_normal((ROW_COUNT, feature_count), np.float32)
    scores = 0.03 * X.sum(axis=1) + rng.standard_normal(ROW_COUNT)
    X[::9, 0] = np.nan
    X[:, 1] *= rng.random(ROW_COUNT) < 0.1
    return X, np.digitize(scores, [0, 0.8][: class_count - 1])


@parametrize_model(MODELS)
@pytest.mark.parametrize("class_count", [2, 3])
def test_splits_equal_those_of_an_exhaustive_search(model, class_count):
    X, y = make_noisy_data(class_count)
    check_model(clone(model).set_params(n_jobs=16).fit(X, y), X, y)


@parametrize_model(
    MODELS | {"stumps": make_classifier(30), "depth 9": make_classifier(2, max_depth=9)}
)
@pytest.mark.parametrize("container", [np.asarray, csc_array], ids=["dense", "sparse"])
def test_model_does_not_depend_on_the_thread_count(model, container):
    X, y = make_noisy_data(2, feature_count=10)
    X = container(X)

    def fit_model(n_jobs):
        return clone(model).set_params(n_jobs=n_jobs).fit(X, y)

    expected = fit_model(n_jobs=1)
    for actual in [
        *run_on_each_instruction_set(lambda: fit_model(n_jobs=2)),
        fit_model(n_jobs=5),
        fit_model(n_jobs=16),
    ]:
        assert_same_model(actual, expected)


def test_limiting_concurrent_sorts_does_not_change_the_model():
    X, y = make_noisy_data(2, feature_count=32)  # over 2**22 values
    model = make_classifier(3, max_depth=2)
    expected = clone(model).set_params(n_jobs=1).fit(X, y)
    assert_same_model(model.set_params(n_jobs=16).fit(X, y), expected)
