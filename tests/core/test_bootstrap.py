"""Weighted sampling with replacement."""

import numpy as np
from numpy.testing import assert_array_equal

from adaboost_fast._core.runtime._executor import ParallelExecutor
from adaboost_fast._core.samples._bootstrap import BootstrapSampler
from adaboost_fast._core.samples._weights import SampleWeights


def test_large_bootstrap_equals_numpy_choice():
    """With this many rows, any other rounding of the CDF changes some indices."""
    n_rows = 1_000_000
    executor = ParallelExecutor(None, 1e9)
    weights = SampleWeights(np.zeros(n_rows, int), np.ones(n_rows), executor)
    bootstrap = BootstrapSampler(n_rows, np.random.RandomState(0), executor)
    expected = np.random.RandomState(0).choice(n_rows, n_rows, p=weights.to_array())
    assert_array_equal(bootstrap.draw_indices(weights), expected)
