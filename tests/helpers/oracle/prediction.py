"""Predictions computed by traversing each tree, node by node."""

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import is_regressor


def apply_split(ensemble, node_index, feature_values):
    """Return a mask of the `feature_values` that go to the node's left child."""
    node = ensemble.nodes[node_index]
    if node["bitset_offset"] >= 0:
        codes = np.nan_to_num(feature_values).astype(int)
        goes_left = ensemble.unpack_left_categories(node_index)[codes]
    else:
        goes_left = feature_values <= node["threshold"]
    return np.where(
        np.isnan(feature_values), node["missing_go_to_left"] != 0, goes_left
    )


def predict_leaf_values(ensemble, tree_index, X):
    """Return each row's leaf value: its class probabilities, or one target column."""
    leaf_values = np.empty((len(X), ensemble.value_count))
    root_index = ensemble.tree_offsets[tree_index]
    stack = [(root_index, np.arange(len(X)))]
    while stack:
        node_index, rows = stack.pop()
        node = ensemble.nodes[node_index]
        if node["feature"] < 0:
            leaf_values[rows] = ensemble.values[node_index]
        elif len(rows):
            goes_left = apply_split(ensemble, node_index, X[rows, node["feature"]])
            stack.append((root_index + node["left"], rows[goes_left]))
            stack.append((root_index + node["right"], rows[~goes_left]))
    return leaf_values


def check_predictions(model, X):
    """Check the final and the staged predictions of a SAMME or AdaBoost.R2 model."""
    ensemble = model._model.ensemble
    encoded = model._model.schema.encode_dense(X, "oracle")
    leaf_values = np.array(
        [
            predict_leaf_values(ensemble, index, encoded)
            for index in range(len(ensemble))
        ]
    )
    staged_predictions = list(model.staged_predict(X))
    assert len(staged_predictions) == len(ensemble)
    assert_array_equal(model.predict(X), staged_predictions[-1])
    if is_regressor(model):
        check_staged_medians(
            staged_predictions, leaf_values[..., 0], ensemble.estimator_weights
        )
    else:
        actual = list(model.staged_decision_function(X))
        expected = compute_staged_decisions(leaf_values, ensemble.estimator_weights)
        assert len(actual) == len(ensemble)
        assert_allclose(actual, expected, atol=1e-9)
        assert_array_equal(model.decision_function(X), actual[-1])


def check_staged_medians(staged_medians, tree_predictions, estimator_weights):
    """Assert that stage k is a weighted median of the first k trees' predictions."""
    for tree_count, medians in enumerate(staged_medians, 1):
        predictions = tree_predictions[:tree_count]
        weights = estimator_weights[:tree_count] / estimator_weights[:tree_count].sum()
        assert (predictions == medians).any(axis=0).all()
        assert (weights @ (predictions < medians)).max() < 0.5 + 1e-12
        assert (weights @ (predictions <= medians)).min() > 0.5 - 1e-12


def compute_staged_decisions(leaf_values, estimator_weights):
    """Return SAMME's decision function per stage, from values [tree, row, class].

    A tree scores 1 for the class that it predicts, and -1 / (K - 1) for the others.
    The decision function is the weighted mean of these scores.
    """
    n_classes = leaf_values.shape[2]
    weights = estimator_weights[:, np.newaxis, np.newaxis]
    is_predicted = np.eye(n_classes)[leaf_values.argmax(axis=2)]
    fractions = (weights * is_predicted).cumsum(axis=0) / weights.cumsum(axis=0)
    decisions = (n_classes * fractions - 1) / max(1, n_classes - 1)
    return decisions @ [-1, 1] if n_classes == 2 else decisions
