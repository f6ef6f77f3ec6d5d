"""The order, weights and classes of the training samples."""

import numpy as np
from numpy.testing import assert_array_equal

from adaboost_fast._training.samples import (
    build_classification_samples,
    build_regression_samples,
)

CLASSES, CLASS_INDICES = np.array(["a", "b", "c"]), np.array([2, 0, 1, 2, 0])


def test_classification_samples_are_stably_sorted_by_class():
    samples = build_classification_samples(CLASSES, CLASS_INDICES, None)
    assert_array_equal(samples.rows, [1, 4, 2, 0, 3])
    assert_array_equal(samples.decode_targets(), CLASSES[CLASS_INDICES[samples.rows]])


def test_class_of_zero_weight_is_inactive():
    weights = np.array([1.0, 2.0, 0.0, 3.0, 0.0])
    samples = build_classification_samples(CLASSES, CLASS_INDICES, weights)
    assert_array_equal(samples.active_class_labels, ["a", "c"])
    assert_array_equal(samples.labels, [0, 1, 1])
    assert_array_equal(samples.weights, [2, 1, 3])


def test_selecting_rows_renumbers_the_remaining_classes():
    samples = build_classification_samples(CLASSES, CLASS_INDICES, None)
    subset = samples.select_rows(samples.labels > 0)
    assert_array_equal(subset.active_class_indices, [1, 2])
    assert_array_equal(subset.labels, [0, 1, 1])


def test_regression_samples_keep_input_order_and_drop_zero_weights():
    samples = build_regression_samples(np.array([9.0, 8, 7]), np.array([1.0, 0, 2]))
    assert_array_equal(samples.rows, [0, 2])
    assert_array_equal(samples.targets, [9, 7])
    assert_array_equal(samples.weights, [1, 2])
