"""The boosting loop of SAMME (Zhu et al. 2009) and AdaBoost.R2 (Drucker 1997)."""

from dataclasses import replace

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import is_regressor
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.class_weight import compute_sample_weight

from adaboost_fast import DecisionStump
from adaboost_fast._training.target_encoding import TargetEncoder
from helpers.oracle.node_samples import EPSILON, NodeSamples
from helpers.oracle.prediction import predict_leaf_values
from helpers.oracle.tree_checker import (
    MAX_UNDISCOUNTED_CATEGORY_COUNT,
    TreeChecker,
    resolve_min_samples,
)

MIN_UNENCODED_ROWS_PER_CATEGORY = 500


def check_model(
    model, X, y, sample_weight=None, *, float64_features=(), reference_search=None
):
    """Check every round of a model that was fitted with an integer `random_state`.

    `sample_weight` must be positive. `float64_features` lists the features that the
    model compares in float64. If given, `reference_search(node_samples)` returns the
    gain that a node's split must reach, instead of the exhaustive search.
    """
    ensemble, estimator = model._model.ensemble, model.estimator_
    if isinstance(estimator, DecisionStump):
        estimator = DecisionTreeClassifier(criterion=estimator.criterion, max_depth=1)
    X = model._model.schema.encode_dense(X, "oracle")
    y, n_rows = np.asarray(y), len(y)
    if estimator.categorical_features is None:
        ensemble, X = add_target_encodings(model, X, y, sample_weight)
    weights = np.ones(n_rows) if sample_weight is None else sample_weight
    weights = weights / weights.max()
    is_regression, n_classes, class_factors = is_regressor(model), 0, 1
    if not is_regression:
        # The bootstrap indexes the rows in order of class.
        order = y.argsort(stable=True)
        X, y, weights = X[order], y[order], weights[order]
        class_factors = compute_sample_weight(estimator.class_weight, y)
        n_classes, y = model.n_classes_, model.classes_.searchsorted(y)
    use_float64 = np.isin(np.arange(X.shape[1]), float64_features)
    X_rounded = X.copy()
    X_rounded[:, ~use_float64] = X[:, ~use_float64].astype(np.float32)
    random_state = np.random.RandomState(model.random_state)

    rounds = zip(ensemble.estimator_errors, ensemble.estimator_weights, strict=True)
    for tree_index, (actual_error, estimator_weight) in enumerate(rounds):
        weights = np.maximum(weights / weights.sum(), EPSILON)

        # 1. Fit a tree to the weighted samples, or to a bootstrap drawn by weight.
        assert ensemble.seeds[tree_index] == random_state.randint(2**31 - 1)
        sample_counts, tree_weights = np.ones(n_rows, int), weights * class_factors
        if is_regression or model.resample is True:
            bootstrap_indices = random_state.choice(n_rows, n_rows, p=weights)
            sample_counts = np.bincount(bootstrap_indices, minlength=n_rows)
            tree_weights = sample_counts * class_factors
        samples = NodeSamples(
            X_rounded,
            y,
            tree_weights,
            sample_counts,
            n_classes,
            estimator.criterion,
            min_samples_leaf=resolve_min_samples(estimator.min_samples_leaf, n_rows),
            min_weight_leaf=estimator.min_weight_fraction_leaf * tree_weights.sum(),
        )
        TreeChecker(
            ensemble,
            tree_index,
            estimator,
            samples.select_rows(sample_counts > 0),
            use_float64=use_float64,
            input_feature_count=model.n_features_in_,
            reference_search=reference_search,
        ).check_tree()

        # 2. Compute its weighted error. A perfect tree ends the fit, and so does a
        # regression tree with an error of 0.5 or more, which is kept only if first.
        losses = compute_losses(model, y, predict_leaf_values(ensemble, tree_index, X))
        error = np.average(losses, weights=weights)
        assert_allclose(actual_error, error, rtol=1e-9)
        if error == 0 or (is_regression and error >= 0.5 - 1e-12):
            assert (estimator_weight, len(ensemble)) == (1, tree_index + 1)
            assert error == 0 or tree_index == 0
            break

        # 3. Compute its estimator weight.
        odds = (1 - error) / error * max(1, n_classes - 1)
        expected_weight = model.learning_rate * np.log(odds)
        assert_allclose(estimator_weight, expected_weight, rtol=1e-9, atol=1e-9)

        # 4. Reweight the samples by their loss. The shift prevents overflow.
        weights = weights * np.exp(estimator_weight * (losses - losses.max()))


def compute_losses(model, y, leaf_values):
    """Return each sample's loss, between 0 and 1."""
    if not is_regressor(model):
        return (leaf_values.argmax(axis=1) != y).astype(float)
    residuals = abs(leaf_values[:, 0] - y)
    residuals /= residuals.max() or 1
    return {
        "linear": residuals,
        "square": residuals**2,
        "exponential": -np.expm1(-residuals),
    }[model.loss]


def add_target_encodings(model, X, y, sample_weight):
    """Return the ensemble and `X` as in training, with target encodings as features.

    The model stores a threshold on an encoding as a categorical split, with 1 plus the
    class index in `midpoint`. This checks that split and converts it back.
    """
    ensemble = model._model.ensemble
    category_counts = ensemble.category_counts
    if not category_counts.any():
        return ensemble, X
    is_encoded = category_counts > max(
        MAX_UNDISCOUNTED_CATEGORY_COUNT, len(y) / MIN_UNENCODED_ROWS_PER_CATEGORY
    )
    samples = model._build_samples(y, len(y), sample_weight)
    encoder = TargetEncoder(list(X.T), category_counts, samples)
    encodings = encoder.select_encodings(np.flatnonzero(is_encoded).tolist())
    nodes = ensemble.nodes.copy()
    for feature, encoding in enumerate(encodings, X.shape[1]):
        mask = (nodes["bitset_offset"] >= 0) & (nodes["feature"] == encoding.feature)
        mask &= nodes["midpoint"] == 1 + encoding.class_index
        for index in np.flatnonzero(mask):
            actual = [
                nodes["missing_go_to_left"][index],
                *ensemble.unpack_left_categories(index),
            ]
            assert_array_equal(actual, encoding.values <= nodes["threshold"][index])
        nodes["feature"][mask], nodes["bitset_offset"][mask] = feature, -1
        # Encodings are integers, so a midpoint is a multiple of 0.5.
        nodes["midpoint"][mask] = np.round(2 * nodes["threshold"][mask]) / 2
    category_counts = np.pad(category_counts, (0, len(encodings)))
    X = np.column_stack([X, *(encoding.row_values for encoding in encodings)])
    return replace(ensemble, nodes=nodes, category_counts=category_counts), X
