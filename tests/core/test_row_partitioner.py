"""The partitioner routes rows as the split's threshold or category set does."""

import numpy as np
import pytest
from adaboost_fast._core.testing._components import ComponentHarness
from component_data import ROW_COUNT, make_components, sample_rows
from numpy.testing import assert_array_equal

from helpers.execution import run_on_each_instruction_set


@pytest.mark.parametrize("row_count", [9, 130, ROW_COUNT])
@pytest.mark.parametrize("is_sparse", [False, True])
@pytest.mark.parametrize("kind", ["continuous", "integer", "missing", "sparse"])
def test_partition_follows_the_threshold_and_keeps_order(kind, is_sparse, row_count):
    harness, X, _, _ = make_components([kind], is_sparse=is_sparse)
    split, rows = harness.find_split(range(ROW_COUNT)), sample_rows(row_count)
    values = X[rows, 0]
    goes_left = np.where(
        np.isnan(values), split["missing_go_to_left"], values <= split["threshold"]
    )
    for left_rows, right_rows in run_on_each_instruction_set(
        lambda: harness.partition(split, rows)
    ):
        assert_array_equal(left_rows, rows[goes_left])
        assert_array_equal(right_rows, rows[~goes_left])


@pytest.mark.parametrize("kind", ["categorical", "wide"])
def test_each_category_goes_to_one_child(kind):
    harness, X, _, _ = make_components([kind])
    rows = sample_rows(2000)
    left_rows, right_rows = harness.partition(harness.find_split(rows), rows)
    assert len(left_rows) > 0 < len(right_rows)
    assert_array_equal(np.sort(np.concatenate([left_rows, right_rows])), rows)
    assert set(X[left_rows, 0]).isdisjoint(X[right_rows, 0])


@pytest.mark.parametrize("is_left_larger", [False, True])
def test_values_that_the_node_lacks_go_to_the_larger_child(is_left_larger):
    X = np.array([[0], [2], [1], [np.nan]])
    harness = ComponentHarness(
        X, np.array([0, 0, 1, 1]), np.ones(4), category_counts=[3]
    )
    split = harness.find_split([0, 2])
    left_rows, right_rows = harness.partition(
        split, [1, 3], is_left_larger=is_left_larger
    )
    assert_array_equal(left_rows if is_left_larger else right_rows, [1, 3])
