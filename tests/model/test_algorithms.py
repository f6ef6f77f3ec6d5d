"""The objects that define the boosting algorithms."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from adaboost_fast._core.runtime._executor import ParallelExecutor
from adaboost_fast._model.algorithms import (
    ADABOOST_R2,
    ALGORITHMS,
    SAMME,
    SAMME_R,
    Aggregation,
)

BINARY_PROBABILITIES = np.array([[0.8, 0.2], [0.5, 0.5], [0.1, 0.9]])
MULTICLASS_PROBABILITIES = np.array([[0.2, 0.7, 0.1], [0.4, 0.2, 0.4]])


def test_binary_samme_score_is_the_signed_estimator_weight_times_2():
    scores = SAMME.compute_leaf_scores(BINARY_PROBABILITIES, np.array([1.0, 2.0, 3.0]))
    assert_array_equal(scores, [[-2], [-4], [6]])


def test_multiclass_samme_scores_the_first_most_probable_class():
    scores = SAMME.compute_leaf_scores(MULTICLASS_PROBABILITIES, 1.5)
    assert_array_equal(scores, [[0, 1.5, 0], [1.5, 0, 0]])


def test_binary_samme_r_score_is_the_log_odds():
    scores = SAMME_R.compute_leaf_scores(BINARY_PROBABILITIES, 1.0)
    assert_allclose(scores, np.log([[1 / 4], [1], [9]]))


def test_multiclass_samme_r_scores_are_centered_log_probabilities():
    scores = SAMME_R.compute_leaf_scores(MULTICLASS_PROBABILITIES, 1.0)
    assert_allclose(scores.sum(axis=1), 0, atol=1e-12)
    assert_allclose(scores[:, 0] - scores[:, 2], 2 * np.log([2, 1]), atol=1e-12)


def test_adaboost_r2_takes_the_weighted_median_of_unscaled_leaf_values():
    values = np.array([[3.0], [-1.0]])
    assert ADABOOST_R2.aggregation is Aggregation.WEIGHTED_MEDIAN
    assert_array_equal(ADABOOST_R2.compute_leaf_scores(values, 5.0), values)


@pytest.mark.parametrize("algorithm", [SAMME, SAMME_R], ids=str)
@pytest.mark.parametrize("class_count", [1, 2, 5])
def test_score_limit_bounds_the_most_extreme_valid_leaf(algorithm, class_count):
    values = np.where(np.eye(class_count), 1, np.exp(-63))
    algorithm.check_model(np.ones(1), values)
    scores = algorithm.compute_leaf_scores(values, 1.0)
    assert np.abs(scores).max() <= algorithm.get_score_limit(class_count)


@pytest.mark.parametrize(
    ("algorithm", "class_count", "expected"),
    [(SAMME, 2, 0), (SAMME, 5, 0.25), (SAMME_R, 5, 0)],
)
def test_link_penalizes_other_classes_only_in_multiclass_samme(
    algorithm, class_count, expected
):
    classes = np.arange(class_count)
    assert algorithm.create_link(classes, classes, 1.0).other_class_penalty == expected


@pytest.mark.parametrize(
    ("algorithm", "expected"), [(SAMME, 0.75), (SAMME_R, 0.75), (ADABOOST_R2, 0.5)]
)
def test_core_algorithm_has_the_error_of_random_guessing(algorithm, expected):
    core_algorithm = algorithm.create_core_algorithm(
        class_count=4,
        targets=np.zeros(3),
        learning_rate=1.0,
        loss="linear",
        executor=ParallelExecutor(1, 0),
    )
    assert core_algorithm.max_error == expected


def test_only_samme_r_restricts_estimator_weights_and_probabilities():
    weights, values = np.array([2.0]), np.eye(2)
    SAMME.check_model(weights, values)
    ADABOOST_R2.check_model(weights, values)
    with pytest.raises(ValueError, match="estimator weights of 1"):
        SAMME_R.check_model(weights, None)
    with pytest.raises(ValueError, match="probability is out of range"):
        SAMME_R.check_model(np.ones(1), values)


@pytest.mark.parametrize("name", ALGORITHMS)
def test_unpickled_algorithm_equals_only_the_original(name):
    restored = pickle.loads(pickle.dumps(ALGORITHMS[name]))
    assert [key for key, value in ALGORITHMS.items() if value == restored] == [name]
