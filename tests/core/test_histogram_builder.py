"""Histograms equal the sums that a loop over the rows gives."""

from collections import Counter

import numpy as np
import pytest
from component_data import FEATURE_KINDS, ROW_COUNT, make_components, sample_rows

from helpers.execution import run_on_each_instruction_set


def sum_rows(harness, labels, weights, rows, features, count_channel=None):
    histograms = {}
    for feature in features:
        sums, bins = Counter(), harness.get_bin_indices(feature)
        for row in rows:
            sums[labels[row], bins[row]] += weights[row]
            if count_channel is not None:
                sums[count_channel, bins[row]] += 1
        histograms[feature] = dict(sums)
    return histograms


@pytest.mark.parametrize("kind", ["continuous", "integer", "missing", "sparse"])
def test_bins_are_ordered_by_value_with_missing_values_in_bin_0(kind):
    harness, X, _, _ = make_components([kind])
    values, bins = X[:, 0], harness.get_bin_indices(0).astype(int)
    assert ((bins == 0) == np.isnan(values)).all()
    order = np.argsort(values)[: np.count_nonzero(bins)]
    value_steps, bin_steps = np.diff(values[order]), np.diff(bins[order])
    assert bin_steps.min() == 0
    assert bin_steps.max() == 1
    assert not bin_steps[value_steps == 0].any()


@pytest.mark.parametrize("n_jobs", [1, 3])
@pytest.mark.parametrize("row_count", [1, 40, 500, ROW_COUNT])
@pytest.mark.parametrize("compact", [False, True])
def test_histogram_sums_the_weights_by_class_and_bin(compact, row_count, n_jobs):
    harness, X, labels, weights = make_components(FEATURE_KINDS * 3, n_jobs=n_jobs)
    rows, features = sample_rows(row_count), range(X.shape[1])
    expected = sum_rows(harness, labels, weights, rows, features)
    for actual in run_on_each_instruction_set(
        lambda: harness.build_histograms(rows, features, compact=compact)
    ):
        assert actual == expected


@pytest.mark.parametrize("is_sparse", [False, True])
def test_default_bins_of_sparse_features_get_the_remaining_weight(is_sparse):
    harness, _, labels, weights = make_components(["sparse"] * 30, is_sparse=is_sparse)
    rows, features = sample_rows(700), range(30)
    expected = sum_rows(harness, labels, weights, rows, features)
    assert harness.build_histograms(rows, features) == expected


@pytest.mark.parametrize("row_count", [30, 900])
def test_min_samples_leaf_adds_a_count_channel(row_count):
    harness, X, labels, weights = make_components(FEATURE_KINDS, min_samples_leaf=5)
    rows, features = sample_rows(row_count), range(X.shape[1])
    expected = sum_rows(harness, labels, weights, rows, features, count_channel=3)
    assert harness.build_histograms(rows, features, compact=True) == expected


@pytest.mark.parametrize("row_count", [30, 900])
def test_sampled_builder_builds_the_requested_features(row_count):
    kinds = ["continuous", "missing", "categorical"] * 20
    harness, _, labels, weights = make_components(kinds, max_features=10)
    rows, features = sample_rows(row_count), [59, 3, 17, 4, 40, 8, 21, 0, 33, 52]
    expected = sum_rows(harness, labels, weights, rows, features)
    assert harness.build_histograms(rows, features, compact=True) == expected


@pytest.mark.parametrize("from_rows", [False, True])
@pytest.mark.parametrize("sibling", ["random", "one class", "all of one class"])
def test_subtraction_equals_building_from_the_remaining_rows(sibling, from_rows):
    kinds = [*FEATURE_KINDS, *["sparse"] * 30]
    harness, _, labels, weights = make_components(kinds, min_samples_leaf=2)
    rows, features = sample_rows(1200), range(len(kinds))
    sibling_rows = {
        "random": rows[::3],
        "one class": rows[labels[rows] == 1][::2],
        "all of one class": rows[labels[rows] == 1],
    }[sibling]
    remaining_rows = np.setdiff1d(rows, sibling_rows)
    assert harness.subtract_histograms(
        rows, sibling_rows, features, from_rows=from_rows
    ) == sum_rows(harness, labels, weights, remaining_rows, features, count_channel=3)


@pytest.mark.parametrize("min_samples_leaf", [1, 5])
@pytest.mark.parametrize("feature_count", [19, 64])
def test_gathered_groups_have_the_same_sums(feature_count, min_samples_leaf):
    harness, _, labels, weights = make_components(
        ["continuous"] * feature_count, min_samples_leaf=min_samples_leaf
    )
    rows, features = sample_rows(1500), range(feature_count)
    count_channel = 3 if min_samples_leaf > 1 else None
    expected = sum_rows(harness, labels, weights, rows, features, count_channel)
    for actual in run_on_each_instruction_set(
        lambda: harness.build_histograms(rows, features)
    ):
        assert actual == expected
