"""`estimators_` holds scikit-learn trees that are equivalent to the native trees."""

import inspect
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array
from sklearn import ensemble
from sklearn.base import is_regressor
from sklearn.datasets import make_classification
from sklearn.exceptions import NotFittedError
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier, export_text

from adaboost_fast import AdaBoostClassifier, AdaBoostRegressor, DecisionStump
from helpers.datasets import make_mixed_frame
from helpers.estimators import make_classifier, parametrize_estimator_class

X, y = make_classification(400, 6, n_informative=4, n_classes=3, random_state=0)


def make_tree_classifier():
    return make_classifier(8, max_depth=4)


def assert_trees_reproduce_predictions(model, X):
    weights = model.estimator_weights_[: len(model)]
    predictions = np.array([tree.predict(X) for tree in model])
    if is_regressor(model):
        actual = np.quantile(
            predictions, 0.5, axis=0, weights=weights, method="inverted_cdf"
        )
    else:
        class_scores = [weights @ (predictions == label) for label in model.classes_]
        actual = model.classes_[np.argmax(class_scores, axis=0)]
    assert_array_equal(actual, model.predict(X))


@parametrize_estimator_class
def test_trees_equal_those_that_sklearn_grows(estimator_class):
    actual, expected = (
        cls(n_estimators=3, random_state=0).fit(X, y + X[:, 0].round())
        for cls in (estimator_class, getattr(ensemble, estimator_class.__name__))
    )
    for actual_tree, expected_tree in zip(actual, expected, strict=True):
        assert type(actual_tree) is type(expected_tree)
        assert actual_tree.get_params() == expected_tree.get_params()
        assert actual_tree.get_depth() == expected_tree.get_depth()
    for field in (
        "children_left",
        "children_right",
        "feature",
        "threshold",
        "value",
        "impurity",
        "n_node_samples",
        "weighted_n_node_samples",
    ):
        assert_allclose(
            getattr(actual[0].tree_, field),
            getattr(expected[0].tree_, field),
            atol=1e-12,
        )
    assert export_text(actual[0]) == export_text(expected[0])
    assert_allclose(actual[0].feature_importances_, expected[0].feature_importances_)


@pytest.mark.parametrize("make_model", [make_tree_classifier, AdaBoostRegressor])
def test_trees_support_missing_values_and_sparse_input(make_model):
    mask = np.random.default_rng(0).random(X.shape) < 0.2
    for X_input in np.where(mask, np.nan, X), csr_array(X * mask):
        assert_trees_reproduce_predictions(make_model().fit(X_input, y), X_input)
    assert_trees_reproduce_predictions(
        make_model().fit(X, y), np.where(mask, np.nan, X)
    )


@pytest.mark.parametrize("make_model", [make_tree_classifier, AdaBoostRegressor])
def test_trees_support_dataframes_with_categories(make_model):
    frame, labels = make_mixed_frame()
    model = make_model().fit(frame, labels)
    assert any((tree.tree_.threshold == -np.inf).any() for tree in model)
    test_frame = make_mixed_frame(seed=1)[0]
    test_frame.loc[::7, "town"] = "unseen"
    for X_input in frame, test_frame, pl.from_pandas(test_frame):
        assert_trees_reproduce_predictions(model, X_input)
    assert_array_equal(
        pickle.loads(pickle.dumps(model[0])).predict(test_frame),
        model[0].predict(test_frame),
    )


@pytest.mark.parametrize("criterion", ["gini", "entropy", "error"])
def test_stumps_become_trees_of_depth_one(criterion):
    model = AdaBoostClassifier(DecisionStump(criterion), n_estimators=9).fit(X, y)
    assert_trees_reproduce_predictions(model, X)
    assert {(type(tree), tree.max_depth, tree.get_depth()) for tree in model} == {
        (DecisionTreeClassifier, 1, 1)
    }


def test_zero_weight_class_keeps_its_output_column():
    model = make_tree_classifier().fit(X, y, sample_weight=y != 1)
    assert_trees_reproduce_predictions(model, X)
    assert_array_equal(model[0].classes_, [0, 1, 2])
    assert not model[0].predict_proba(X)[:, 1].any()


@pytest.mark.parametrize(
    ("column", "message"),
    [
        (1.7e9 + np.arange(600) / 12, "precision"),
        (1e300 * np.arange(600), "precision"),
        (pd.date_range("2020", periods=600), "datetime"),
        ([f"category {row // 2}" for row in range(600)], "300 categories"),
    ],
    ids=["large offset", "above float32", "datetime", "300 categories"],
)
def test_split_that_sklearn_cannot_represent_raises(column, message):
    model = AdaBoostClassifier().fit(pd.DataFrame({"a": column}), np.arange(600) >= 200)
    with pytest.raises(ValueError, match=f"column 'a', which .*{message}"):
        model[0]
    assert not hasattr(model, "estimators_")
    assert "n_features_in_" in model._repr_html_()


def test_unsupported_column_is_allowed_if_no_tree_uses_it():
    frame = pd.DataFrame({"a": X[:, 0], "b": pd.Timestamp("2020")})
    assert_trees_reproduce_predictions(make_tree_classifier().fit(frame, y), frame)


def test_trees_are_built_lazily_and_cached_but_not_pickled():
    model = make_tree_classifier().fit(X, y)
    pickle_size = len(pickle.dumps(model))
    model._repr_html_()
    inspect.getmembers(model)
    assert not model._model.estimator_cache
    trees = model.estimators_
    assert model.estimators_ is trees
    assert "estimators_" in dir(model)
    assert list(model) == trees == [model[0], *model[1:]]
    assert len(pickle.dumps(model)) == pickle_size
    assert model.fit(X, y).estimators_ is not trees


def test_generic_estimators_are_available_only_after_fit():
    model = AdaBoostClassifier(GaussianNB(), n_estimators=3)
    with pytest.raises(NotFittedError):
        model[0]
    assert "estimators_" not in dir(model)
    assert_trees_reproduce_predictions(model.fit(X, y), X)
    assert type(model[-1]) is GaussianNB
