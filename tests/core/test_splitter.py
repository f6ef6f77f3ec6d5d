"""The splitter finds, for one node, the split that exhaustive search finds."""

from itertools import combinations

import numpy as np
import pytest
from adaboost_fast._core.testing._components import ComponentHarness
from component_data import ROW_COUNT, make_components, sample_rows

from helpers.execution import run_on_each_instruction_set


def compute_gini_gains(left_weights, total_weights):
    """Return the impurity decrease of each row of `left_weights`, [split, class]."""

    def compute_weighted_impurity(weights):
        total = weights.sum(axis=-1)
        return total - (weights**2).sum(axis=-1) / total

    return (
        compute_weighted_impurity(total_weights)
        - compute_weighted_impurity(left_weights)
        - compute_weighted_impurity(total_weights - left_weights)
    ) / total_weights.sum()


def find_best_threshold_gain(values, class_weights, min_samples_leaf=1):
    is_missing = np.isnan(values)
    masks = values <= np.unique(values[~is_missing])[:, np.newaxis]
    masks = np.concatenate([masks, masks | is_missing])
    sizes = masks.sum(axis=1)
    masks = masks[np.minimum(sizes, len(values) - sizes) >= min_samples_leaf]
    gains = compute_gini_gains(masks @ class_weights, class_weights.sum(axis=0))
    return gains.max(initial=-np.inf)


def make_class_weights(labels, weights):
    return np.eye(labels.max() + 1)[labels] * weights[:, np.newaxis]


@pytest.mark.parametrize("min_samples_leaf", [1, 12])
@pytest.mark.parametrize("class_count", [2, 4])
@pytest.mark.parametrize("row_count", [40, 600, ROW_COUNT])
def test_split_has_the_highest_gain(row_count, class_count, min_samples_leaf):
    harness, X, labels, weights = make_components(
        ["continuous", "integer", "missing", "sparse"],
        class_count=class_count,
        min_samples_leaf=min_samples_leaf,
    )
    rows = sample_rows(row_count)
    class_weights = make_class_weights(labels, weights)
    gains = [
        find_best_threshold_gain(values, class_weights[rows], min_samples_leaf)
        for values in X[rows].T
    ]
    split, *others = run_on_each_instruction_set(lambda: harness.find_split(rows))
    assert all(other == split for other in others)
    assert split["feature"] == np.argmax(gains)
    assert split["gain"] == pytest.approx(max(gains), rel=1e-9)
    left_rows, _ = harness.partition(split, rows)
    assert compute_gini_gains(
        class_weights[left_rows].sum(axis=0), class_weights[rows].sum(axis=0)
    ) == pytest.approx(max(gains), rel=1e-9)


def test_categorical_split_is_the_best_subset():
    harness, X, labels, weights = make_components(["categorical"], class_count=2)
    class_weights = make_class_weights(labels, weights)
    subsets = [
        subset for size in range(1, 5) for subset in combinations(range(9), size)
    ]
    masks = np.array([np.isin(X[:, 0], subset) for subset in subsets])
    gains = compute_gini_gains(masks @ class_weights, class_weights.sum(axis=0))
    split = harness.find_split(range(ROW_COUNT))
    assert split["gain"] == pytest.approx(gains.max(), rel=1e-9)


def test_threshold_is_midway_between_the_values_of_the_node():
    X = np.array([[1.0], [2.0], [4.0], [7.0], [8.0]])
    harness = ComponentHarness(X, np.array([0, 0, 1, 1, 1]), np.ones(5))
    assert harness.find_split(range(5))["midpoint"] == 3
    assert harness.find_split([0, 1, 4])["midpoint"] == 5


def test_node_with_constant_features_has_no_split():
    X = np.array([[1.0], [2.0], [1.0], [2.0]])
    harness = ComponentHarness(X, np.array([0, 0, 1, 1]), np.ones(4))
    assert harness.find_split([0, 2])["feature"] == -1


def test_seed_breaks_ties_between_features():
    X = np.repeat(np.arange(6.0)[:, np.newaxis], 4, axis=1)
    harness = ComponentHarness(X, np.arange(6) // 3, np.ones(6))
    features = {
        harness.find_split(range(6), seed=seed)["feature"] for seed in range(40)
    }
    assert features == {0, 1, 2, 3}


def test_feature_sampling_continues_until_a_feature_can_split():
    X = np.zeros((6, 30))
    X[:, 17] = np.arange(6)
    harness = ComponentHarness(X, np.arange(6) // 3, np.ones(6), max_features=1)
    features = {
        harness.find_split(range(6), seed=seed)["feature"] for seed in range(10)
    }
    assert features == {17}
