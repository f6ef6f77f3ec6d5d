"""The storage formats of category bitsets and node values."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from adaboost_fast._model.nodes import (
    SparseClassProbabilities,
    pack_categories,
    unpack_categories,
)


def test_bitset_is_little_endian():
    assert pack_categories(np.isin(np.arange(34), [0, 2, 33])).tolist() == [5, 2]


@pytest.mark.parametrize("category_count", [1, 31, 32, 33, 100])
def test_unpacking_inverts_packing_and_ignores_later_words(category_count):
    expected = np.random.default_rng(0).random(category_count) < 0.5
    words = np.append(pack_categories(expected), np.uint32(2**32 - 1))
    assert_array_equal(unpack_categories(words, category_count), expected)


def test_sparse_probabilities_can_be_sliced_by_node():
    values = SparseClassProbabilities(
        indptr=np.array([0, 1, 3, 4]),
        class_indices=np.array([0, 2, 0, 1], np.uint16),
        probabilities=np.array([1, 0.75, 0.25, 1]),
    )[1:3]
    assert_array_equal(values.get_predicted_classes(), [2, 1])
    assert_array_equal(values.to_dense(3), [[0.25, 0, 0.75], [0, 1, 0]])
