"""The compiled predictor equals a naive traversal, for any tree and batch size."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.base import clone

from helpers.datasets import make_classification_data, make_regression_data
from helpers.estimators import (
    compute_scores,
    make_classifier,
    make_regressor,
    parametrize_model,
)
from helpers.execution import run_on_each_instruction_set
from helpers.oracle import check_predictions


@parametrize_model(
    {
        "stumps": make_classifier(5),
        "trees": make_classifier(3, max_depth=7),
        "regressor": make_regressor(3),
    }
)
def test_scores_are_independent_of_batch_size(model):
    X, y = make_classification_data(1100, 3)
    X[::9, :3] = np.nan
    model = clone(model).fit(X, y)
    expected = compute_scores(model, X)
    for n_rows in (1, 2, 7, 8, 9, 63, 64, 65, 511, 513):
        assert_array_equal(compute_scores(model, X[-n_rows:]), expected[-n_rows:])
    assert_array_equal(
        compute_scores(model, X.repeat(130, axis=0)), expected.repeat(130, axis=0)
    )


@pytest.mark.parametrize("max_depth", [2, 4, 5, 9, None])
@pytest.mark.parametrize("category_counts", [(), (3, 32), (33, 64, 150)], ids=str)
def test_predictions_match_the_oracle_for_any_tree_size(max_depth, category_counts):
    X, y = make_regression_data(1500)
    for feature, count in enumerate(category_counts):
        X[:, feature] = (X[:, feature] * count).astype(int) * 7 % count
    X[np.random.default_rng(0).random(X.shape) < 0.1] = np.nan
    model = make_regressor(3, max_depth=max_depth)
    model.set_params(categorical_features=list(range(len(category_counts))) or None)
    model.fit(X, y)
    X[::11, :3] = 1000  # an unseen category, or above every threshold

    def check_batch_and_single_rows():
        check_predictions(model, X)
        actual = np.concatenate([model.predict(row) for row in np.split(X[:60], 60)])
        assert_array_equal(actual, model.predict(X)[:60])

    run_on_each_instruction_set(check_batch_and_single_rows)


@pytest.mark.parametrize("n_classes", [2, 5])
def test_merged_stumps_match_the_oracle_at_their_thresholds(n_classes):
    X, y = make_classification_data(400, n_classes)
    X[::5, :4] = np.nan
    X[:, 7] = np.digitize(X[:, 7], np.linspace(-2, 2, 40))
    model = make_classifier(400).set_params(categorical_features=[7]).fit(X, y)
    roots = model._model.ensemble.nodes[::3]
    splits = roots[(roots["feature"] < 7) & np.isfinite(roots["threshold"])]
    batches = []
    for values in (splits["threshold"], np.nextafter(splits["threshold"], np.inf)):
        batch = X[: len(splits)].copy()
        batch[np.arange(len(splits)), splits["feature"]] = values
        batches.append(batch)
    check_predictions(model, np.vstack(batches))


def test_staged_medians_are_correct_for_many_rows_or_rounds():
    """With this many rows, the stages are computed in several passes."""
    X, y = make_regression_data(300_000)
    model = make_regressor(20).set_params(learning_rate=0.2).fit(X[:300], y[:300])
    actual = [medians[-50:].copy() for medians in model.staged_predict(X)]
    assert_array_equal(actual, list(model.staged_predict(X[-50:])))
    check_predictions(model.set_params(n_estimators=150).fit(X[:300], y[:300]), X[-50:])


def predict_by_row(model, X):
    """A single row is traversed in float64, and a batch on 32-bit keys if possible."""
    return np.concatenate([compute_scores(model, row) for row in np.split(X, len(X))])


@pytest.mark.parametrize("max_depth", [3, 4, 7, 12])
@pytest.mark.parametrize("kind", ["2 classes", "4 classes", "SAMME.R", "regressor"])
def test_batches_match_single_rows_at_thresholds_and_extremes(kind, max_depth):
    X, y = make_classification_data(1500, 2 if kind == "2 classes" else 4)
    random = np.random.default_rng(0)
    X[:, 0] = np.sign(X[:, 0])  # a threshold near 0
    X[:, 1] = np.where(X[:, 1] > 0, 1, np.nan)  # an infinite threshold
    X[random.random(len(X)) < 0.1, 2:4] = np.nan
    make_model = make_regressor if kind == "regressor" else make_classifier
    model = make_model(12, max_depth=max_depth)
    if kind == "SAMME.R":
        model.set_params(algorithm=kind)
    nodes = model.fit(X, y)._model.ensemble.nodes
    splits = nodes[(nodes["feature"] >= 0) & np.isfinite(nodes["threshold"])]

    X_test = np.nan_to_num(X[:450])
    for feature in np.unique(splits["feature"]):
        thresholds = splits["threshold"][splits["feature"] == feature]
        values = [thresholds, np.nextafter(thresholds, np.inf)]
        X_test[:300, feature] = random.choice(np.concatenate(values), 300)
    # Only the last tiles have missing values.
    extremes = [0.0, -0.0, 1e-300, -1e-300, 1e300, -1e300, np.nan]
    X_test[300:] = random.choice(extremes, X_test[300:].shape)
    expected = predict_by_row(model, X_test)
    for actual in run_on_each_instruction_set(lambda: compute_scores(model, X_test)):
        assert_array_equal(actual, expected)


@pytest.mark.parametrize("n_features", [8, 200, 900])
def test_batches_match_single_rows_if_some_trees_need_float64(n_features):
    X, y = make_classification_data(600, n_features=n_features)
    X[::7, 1:] = np.nan
    model = make_classifier(400, max_depth=6, max_features=2)
    X[:, 0] = 1e9 + X[:, 0] * (np.arange(len(X)) % 40 == 0)
    model.fit(X, y)
    assert_array_equal(compute_scores(model, X[:150]), predict_by_row(model, X[:150]))
