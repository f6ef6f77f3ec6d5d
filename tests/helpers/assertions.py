"""Assertions that compare two models or their predictions."""

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

ENSEMBLE_ARRAYS = (
    "estimator_errors",
    "estimator_weights",
    "tree_offsets",
    "nodes",
    "values",
    "category_bitsets",
)


def assert_same_model(actual, expected):
    """Assert that two fitted estimators have exactly equal tree ensembles."""
    actual, expected = actual._model.ensemble, expected._model.ensemble
    for name in ENSEMBLE_ARRAYS:
        assert_array_equal(getattr(actual, name), getattr(expected, name), err_msg=name)


def assert_same_predictions(actual, expected, tolerance=1e-12):
    """Compare two results of `compute_predictions`; those of `predict` exactly."""
    assert actual.keys() == expected.keys()
    for method in expected:
        assert np.shape(actual[method]) == np.shape(expected[method])
        if method == "predict":
            assert_array_equal(actual[method], expected[method])
        else:
            assert_allclose(actual[method], expected[method], rtol=0, atol=tolerance)
