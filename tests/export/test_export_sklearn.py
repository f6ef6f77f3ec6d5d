"""Conversion to and from scikit-learn preserves predictions."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import ensemble
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeRegressor, ExtraTreeClassifier

from adaboost_fast import AdaBoostClassifier, load
from adaboost_fast.export import from_sklearn, to_sklearn
from helpers.assertions import assert_same_predictions
from helpers.datasets import make_mixed_frame, make_numeric_array
from helpers.estimators import compute_predictions, make_tree
from helpers.model_cases import fit_model, make_test_rows

X, y = make_numeric_array()
X = np.nan_to_num(X)


def remove_missing_values(X):
    return X.dropna() if isinstance(X, pd.DataFrame) else np.nan_to_num(X)


def assert_models_agree(converted, original, X):
    assert_same_predictions(
        compute_predictions(converted, X), compute_predictions(original, X)
    )


@pytest.mark.parametrize(
    ("original", "target"),
    [
        (ensemble.AdaBoostClassifier(), y > 0),
        (ensemble.AdaBoostClassifier(make_tree(None)), np.array(["a", "b", "c"])[y]),
        (
            ensemble.AdaBoostClassifier(make_tree(5, max_leaf_nodes=9, ccp_alpha=0.01)),
            y,
        ),
        (ensemble.AdaBoostClassifier(ExtraTreeClassifier(max_depth=3)), y),
        (ensemble.AdaBoostRegressor(loss="square"), y + X[:, 0]),
        (
            ensemble.AdaBoostRegressor(
                DecisionTreeRegressor(criterion="absolute_error", max_depth=2)
            ),
            y + X[:, 0],
        ),
    ],
)
def test_from_sklearn_round_trip_preserves_model(original, target, tmp_path):
    original.set_params(n_estimators=10, random_state=0).fit(X, target)
    X_test = remove_missing_values(make_test_rows("two_classes"))
    from_sklearn(original).save(tmp_path / "model")
    converted = load(tmp_path / "model")
    for model in converted, to_sklearn(converted):
        assert_models_agree(model, original, X_test)
        assert_array_equal(model.estimator_weights_, original.estimator_weights_)
        assert_array_equal(model.estimator_errors_, original.estimator_errors_)
        assert_allclose(model.feature_importances_, original.feature_importances_)
        assert repr(model[-1]) == repr(original[-1])
    assert repr(converted) == repr(original)


def test_from_sklearn_merges_categories_that_differ_between_trees():
    frame, target = make_mixed_frame(120)
    frame = remove_missing_values(frame)
    tree = DecisionTreeRegressor(max_depth=3, categorical_features=[1, 3])
    original = ensemble.AdaBoostRegressor(tree, random_state=0)
    original.fit(frame, target[frame.index])
    X_test = remove_missing_values(make_test_rows("regressor_frame"))
    assert_array_equal(from_sklearn(original).predict(X_test), original.predict(X_test))


def test_from_sklearn_converts_single_tree_with_zero_weight():
    original = ensemble.AdaBoostRegressor(random_state=0).fit(0 * X, np.arange(400) % 2)
    assert not original.estimator_weights_.any()
    assert_array_equal(from_sklearn(original).predict(X), original.predict(X))


def test_from_sklearn_raises_on_other_estimator_type():
    with pytest.raises(TypeError, match="must be scikit-learn's"):
        from_sklearn(fit_model("regressor"))


def test_from_sklearn_raises_if_not_fitted():
    with pytest.raises(NotFittedError):
        from_sklearn(ensemble.AdaBoostClassifier())


@pytest.mark.parametrize(
    ("base_estimator", "message"),
    [
        (GaussianNB(), "got GaussianNB"),
        (ExtraTreeClassifier(max_depth=3, categorical_features=[2]), "hash"),
    ],
)
def test_from_sklearn_raises_on_unsupported_base_estimator(base_estimator, message):
    original = ensemble.AdaBoostClassifier(base_estimator, random_state=0).fit(X, y)
    with pytest.raises(ValueError, match=message):
        from_sklearn(original)


@pytest.mark.parametrize(
    "case",
    [
        "two_classes",
        "one_class",
        "stumps_frame",
        "trees_frame",
        "numbered_levels",
        "regressor",
        "regressor_frame",
    ],
)
def test_to_sklearn_round_trip_preserves_predictions(case):
    original, X_test = fit_model(case), remove_missing_values(make_test_rows(case))
    converted = to_sklearn(original)
    assert b"adaboost_fast" not in pickle.dumps(converted)
    assert type(clone(converted)).__module__.startswith("sklearn.")
    for model in converted, from_sklearn(converted):
        assert_models_agree(model, original, X_test)


def test_to_sklearn_converts_generic_base_estimator():
    original = AdaBoostClassifier(GaussianNB(), n_estimators=4).fit(X, y)
    assert_models_agree(to_sklearn(original), original, X)


def test_round_trip_converts_trees_fitted_by_sklearn():
    original = AdaBoostClassifier(make_tree(3, ccp_alpha=0.01), n_estimators=4)
    original.fit(X, y)
    assert_models_agree(from_sklearn(to_sklearn(original)), original, X)


@pytest.mark.parametrize(
    ("case", "message"),
    [
        ("real_two", "SAMME.R"),
        ("calibrated", "calibration"),
        ("unused_class", "zero weight"),
        ("precise", "precision"),
    ],
)
def test_to_sklearn_raises_on_unsupported_model(case, message):
    with pytest.raises(ValueError, match=message):
        to_sklearn(fit_model(case))
