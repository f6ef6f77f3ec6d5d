"""High-cardinality features: noise does not lower the score, and signal is learned."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import ensemble
from sklearn.base import clone
from sklearn.metrics import roc_auc_score
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from adaboost_fast import (
    AdaBoostClassifier,
    AdaBoostClassifierCV,
    AdaBoostRegressor,
    AdaBoostRegressorCV,
    DecisionStump,
    inspection,
    load,
)
from adaboost_fast._model.nodes import is_encoded_split
from bench.datasets import make_categorical_dataset
from bench.harness.evaluation import HoldoutEvaluator
from helpers.assertions import assert_same_model
from helpers.estimators import compute_scores


def make_model(class_count, max_depth, **params):
    if class_count is None:
        tree = DecisionTreeRegressor(max_depth=max_depth)
        return AdaBoostRegressor(tree, random_state=0, **params)
    tree = DecisionTreeClassifier(max_depth=max_depth)
    return AdaBoostClassifier(tree, random_state=0, **params)


def assert_noise_does_not_lower_the_score(
    model, row_count, category_count, class_count
):
    data = make_categorical_dataset(
        row_count, category_count, class_count, effect_size=0
    )
    evaluator = HoldoutEvaluator(data, split_count=2)
    expected = evaluator.compute_score(model, data.X.drop(columns="merchant"))
    assert evaluator.compute_score(model) > expected - 0.01


@pytest.mark.parametrize("category_count", [30, 500, 4000])
@pytest.mark.parametrize("max_depth", [1, 4, 9])
@pytest.mark.parametrize("class_count", [2, 6, None])
def test_noise_categories_do_not_lower_the_score(
    class_count, max_depth, category_count
):
    model = make_model(class_count, max_depth, n_estimators=25)
    assert_noise_does_not_lower_the_score(model, 16_000, category_count, class_count)


@pytest.mark.parametrize("max_depth", [1, 4, 9])
@pytest.mark.parametrize("class_count", [2, 6, None])
def test_large_noise_categories_do_not_lower_the_score(class_count, max_depth):
    model = make_model(class_count, max_depth, n_estimators=25)
    assert_noise_does_not_lower_the_score(model, 24_000, 30, class_count)


@pytest.mark.parametrize("class_count", [2, 6, None])
def test_large_noise_categories_do_not_lower_the_score_with_concentrated_weights(
    class_count,
):
    data = make_categorical_dataset(60_000, 60, class_count, effect_size=0)
    X, y = data.X.iloc[:50_000], data.y[:50_000]
    weights = np.where(np.arange(50_000) % 100, 1, 2000)  # an effective size of 550
    model = make_model(class_count, 2)
    score, expected = (
        model.fit(X[columns], y, weights).score(
            data.X[columns].iloc[50_000:], data.y[50_000:]
        )
        for columns in (X.columns, X.columns.drop("merchant"))
    )
    assert score > expected - 0.01


def test_60_000_noise_categories_do_not_lower_the_score():
    assert_noise_does_not_lower_the_score(
        make_model(2, 2, n_estimators=10), 300_000, 60_000, 2
    )


@pytest.mark.parametrize(
    ("model", "class_count"),
    [
        (AdaBoostClassifier(DecisionStump("error")), 2),
        (AdaBoostClassifier(DecisionStump("entropy")), 4),
        (AdaBoostClassifier(algorithm="SAMME.R"), 2),
        (AdaBoostClassifier(resample=True), 2),
        (AdaBoostClassifier(DecisionTreeClassifier(max_depth=3, max_features=1)), 2),
        (AdaBoostClassifierCV(max_depths=(1, 5), n_estimators=30, cv=3), 2),
        (AdaBoostRegressorCV(max_depths=(3, 8), n_estimators=15, cv=3), None),
    ],
)
def test_noise_categories_do_not_lower_the_score_with_other_options(model, class_count):
    model = clone(model).set_params(random_state=0)
    assert_noise_does_not_lower_the_score(model, 16_000, 1000, class_count)


@pytest.mark.parametrize("category_count", [100, 4000])
@pytest.mark.parametrize(
    ("class_count", "max_depth"), [(2, 1), (2, 4), (5, 3), (None, 6)]
)
def test_signal_is_learned_as_well_as_by_target_encoder(
    class_count, max_depth, category_count
):
    evaluator = HoldoutEvaluator(
        make_categorical_dataset(30_000, category_count, class_count), 2
    )
    model = make_model(class_count, max_depth)
    expected = evaluator.compute_cleaned_score(model)
    assert evaluator.compute_score(model) > expected - 0.01


@pytest.mark.parametrize("rows_per_category", [2, 5, 40])
@pytest.mark.parametrize("class_count", [2, 3])
def test_categories_that_determine_the_label_are_learned(
    class_count, rows_per_category
):
    codes = np.arange(300).repeat(rows_per_category)
    X = pd.DataFrame({"code": pd.Categorical(codes), "noise": np.sin(codes.cumsum())})
    y = np.random.default_rng(0).integers(class_count, size=300)[codes]
    model = make_model(class_count, 2).fit(X, y)
    assert model.score(X.assign(noise=X["noise"][::-1].to_numpy()), y) > 0.99


def test_large_categories_interact_despite_a_long_tail():
    rng = np.random.default_rng(0)
    codes = np.where(
        rng.random(20_000) < 0.3,
        rng.integers(6, size=20_000),
        rng.integers(6, 3000, 20_000),
    )
    X = pd.DataFrame({"code": pd.Categorical(codes), "x": rng.normal(size=20_000)})
    is_right = X["x"] > 0
    effect = np.where(codes < 6, 1.5 * (-1.0) ** (codes + is_right), 0)
    y = 2 * is_right - 1 + effect > rng.logistic(size=20_000)
    model = make_model(2, 2, n_estimators=10).fit(X[::2], y[::2])
    baseline = clone(model).fit(X[::2][["x"]], y[::2]).decision_function(X[1::2][["x"]])
    actual = roc_auc_score(y[1::2], model.decision_function(X[1::2]))
    assert actual > roc_auc_score(y[1::2], baseline) + 0.05


def test_flights_tail_numbers_do_not_lower_the_auc(real_data):
    X, delays = real_data("flights")
    X = X.drop(columns=["dep_delay", "dep_time"]).sample(60_000, random_state=0)
    y, model = delays[X.index] > 60, AdaBoostClassifier(random_state=0)
    actual, expected = (
        roc_auc_score(
            y[1::2], model.fit(frame[::2], y[::2]).decision_function(frame[1::2])
        )
        for frame in (X, X.drop(columns="tailnum"))
    )
    assert expected > 0.69
    assert actual > expected - 0.01


def test_categories_declared_on_the_tree_keep_sklearn_splits():
    data = make_categorical_dataset(3000, 60, 2, effect_size=0)
    X = data.X.assign(merchant=data.X["merchant"].str[1:].astype(int)).to_numpy()
    tree = DecisionTreeClassifier(max_depth=1, categorical_features=[5])
    actual, expected = (
        cls(tree, n_estimators=20, random_state=0).fit(X, data.y)
        for cls in (AdaBoostClassifier, ensemble.AdaBoostClassifier)
    )
    assert expected.feature_importances_[5] > 0.1
    assert_allclose(actual.decision_function(X), expected.decision_function(X))


@pytest.fixture(params=[(2, 1), (4, 4), (None, 5)], ids=str)
def encoded_case(request):
    """A model with splits on target encodings, and its data."""
    data = make_categorical_dataset(3000, 200, request.param[0])
    X = data.X.mask(np.arange(18_000).reshape(-1, 6) % 13 == 0)
    model = make_model(*request.param, n_estimators=20).fit(X, data.y)
    assert is_encoded_split(model._model.ensemble.nodes).any()
    return model, X, data.y


def test_warm_start_replays_encoded_splits(encoded_case):
    expected, X, y = encoded_case
    model = clone(expected).set_params(n_estimators=9, warm_start=True).fit(X, y)
    model.set_params(n_estimators=20).fit(X, y)
    assert_allclose(model.estimator_errors_, expected.estimator_errors_)


def test_replay_on_other_rows_uses_the_stored_bitsets():
    data = make_categorical_dataset(3000, 100, 2)
    model = make_model(2, 1, n_estimators=9).fit(data.X[:2000], data.y[:2000])
    X, y = data.X[2000:], data.y[2000:]
    *_, actual = inspection.staged_sample_weights(model, X, y)
    is_misclassified = [tree.predict(X) != y for tree in model.estimators_[:-1]]
    expected = np.exp(model.estimator_weights_[:-1] @ is_misclassified)
    assert is_encoded_split(model._model.ensemble.nodes).any()
    assert_allclose(actual, expected / expected.sum())


def test_encoded_splits_are_preserved_by_save_and_load(encoded_case, tmp_path):
    model, X, _ = encoded_case
    model.save(tmp_path / "model")
    assert_array_equal(
        compute_scores(load(tmp_path / "model"), X), compute_scores(model, X)
    )
    assert model.feature_importances_.shape == (6,)


def test_encoded_splits_are_independent_of_threads_and_zero_weight_rows(encoded_case):
    expected, X, y = encoded_case
    padded = pd.concat([X[:7], X]), np.append(y[:7], y), np.arange(3007) >= 7
    for n_jobs in 1, 4:
        model = clone(expected).set_params(n_jobs=n_jobs)
        assert_same_model(model.fit(*padded), expected)
