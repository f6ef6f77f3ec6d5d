"""AdditiveTreeModel is enough to reproduce an estimator's predictions."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.naive_bayes import GaussianNB

from adaboost_fast import AdaBoostClassifier
from adaboost_fast._model.additive_trees import (
    merge_categorical_stumps,
    merge_threshold_stumps,
)
from adaboost_fast._model.nodes import SparseClassProbabilities
from helpers.datasets import make_classification_data
from helpers.estimators import make_classifier
from helpers.model_cases import CLASSIFIER_CASES, fit_model, make_test_rows


def find_leaves(estimator, X):
    """Return the [round, row] node indices."""
    model = estimator._model
    trees = model.additive_trees.trees
    rounds = trees.iterate_leaves(model.encode_input(X, "test"), None)
    leaf_indices = np.array([leaf_indices for leaf_indices, _ in rounds])
    return leaf_indices + trees.tree_offsets[:-1, np.newaxis]


def densify_updates(model):
    output_indices, scores = model.compute_leaf_updates()
    dense = np.zeros((len(scores), model.output_count))
    np.put_along_axis(dense, output_indices, scores, axis=1)
    return dense


@pytest.mark.parametrize("case", CLASSIFIER_CASES)
def test_leaf_scores_and_decision_map_give_decision_function(case):
    estimator, X = fit_model(case), make_test_rows(case)
    model = estimator._model.additive_trees
    raw_predictions = model.compute_leaf_scores()[find_leaves(estimator, X)].sum(axis=0)
    source, scale, intercept = model.compute_decision_map()
    expected = estimator.decision_function(X).reshape(len(X), -1)
    actual = raw_predictions[:, source] * scale + intercept
    assert_allclose(actual, expected, atol=1e-12)


@pytest.mark.parametrize("case", CLASSIFIER_CASES)
def test_sum_of_leaf_scores_does_not_depend_on_the_order(case):
    estimator = fit_model(case)
    scores = estimator._model.additive_trees.compute_leaf_scores()
    scores = scores[find_leaves(estimator, make_test_rows(case))]
    assert_array_equal(sum(scores), sum(scores[::-1]))


@pytest.mark.parametrize("case", CLASSIFIER_CASES)
def test_leaf_updates_equal_leaf_scores(case):
    model = fit_model(case)._model.additive_trees
    assert_array_equal(densify_updates(model), model.compute_leaf_scores())


def test_leaf_updates_of_sparse_node_values_equal_leaf_scores():
    estimator = make_classifier(3, max_depth=9).fit(*make_classification_data(600, 12))
    model = estimator._model.additive_trees
    assert isinstance(model.trees.stored_values, SparseClassProbabilities)
    assert_array_equal(densify_updates(model), model.compute_leaf_scores())


def test_regressor_predicts_the_weighted_median_of_one_output_per_tree():
    estimator, X = fit_model("regressor"), make_test_rows("regressor")
    model = estimator._model.additive_trees
    outputs = densify_updates(model)[find_leaves(estimator, X)].sum(axis=0)
    weights = model.trees.quantized_estimator_weights
    actual = np.quantile(outputs, 0.5, axis=1, weights=weights, method="inverted_cdf")
    assert model.link is None
    assert_array_equal(actual, estimator.predict(X))


def test_generic_estimators_have_no_additive_tree_model():
    estimator = AdaBoostClassifier(GaussianNB(), n_estimators=2)
    assert estimator.fit(*make_classification_data(100))._model.additive_trees is None


def test_threshold_stumps_with_equal_keys_are_merged():
    thresholds, features = [0.5, 0.2, 0.5, 0.5], [1, 1, 0, 1]
    increments = np.array([1.0, 2.0, 4.0, 8.0])
    keys, sums = merge_threshold_stumps(np.array([thresholds, features]), increments)
    assert_array_equal(keys, [[0.5, 0.2, 0.5], [0, 1, 1]])
    assert_array_equal(sums, [4, 2, 9])


@pytest.mark.parametrize("category_count", [5, 2500])
def test_categorical_stumps_add_their_increments_to_right_categories(category_count):
    codes = np.arange(category_count).repeat(10)
    estimator = make_classifier(4).set_params(categorical_features=[0])
    trees = estimator.fit(codes[:, np.newaxis], codes % 3)._model.ensemble
    roots, increments = trees.tree_offsets[:-1], np.array([1.0, 2.0, 4.0, 8.0])
    expected = sum(
        increment * ~trees.unpack_left_categories(root)
        for root, increment in zip(roots, increments, strict=True)
    )
    assert len(expected) == category_count
    assert_array_equal(merge_categorical_stumps(trees, roots, increments), expected)
