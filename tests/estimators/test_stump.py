"""DecisionStump, as a classifier and as a base estimator."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.datasets import make_classification
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

from adaboost_fast import AdaBoostClassifier, DecisionStump

CRITERIA = ["gini", "entropy", "error"]


def make_weighted_data(n_classes, seed=0):
    X, y = make_classification(
        300, 6, n_informative=4, n_classes=n_classes, random_state=seed
    )
    return X, y, np.random.default_rng(seed).exponential(size=len(y))


def compute_min_error(X, y, weights):
    """Return the lowest weighted error of any threshold on any feature."""
    class_weights = np.eye(y.max() + 1)[y] * weights[:, np.newaxis]
    correct_weights = []
    for column in X.T:
        for threshold in np.unique(column):
            left = class_weights[column <= threshold].sum(axis=0)
            right = class_weights.sum(axis=0) - left
            correct_weights.append(left.max() + right.max())
    return 1 - max(correct_weights) / weights.sum()


@parametrize_with_checks([DecisionStump(), DecisionStump("error")])
def test_stump_passes_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("criterion", ["gini", "entropy"])
def test_stump_equals_a_tree_of_depth_one(criterion, n_classes):
    X, y, weights = make_weighted_data(n_classes)
    actual = DecisionStump(criterion).fit(X, y, weights)
    expected = DecisionTreeClassifier(criterion=criterion, max_depth=1).fit(
        X, y, weights
    )
    assert_allclose(actual.predict_proba(X), expected.predict_proba(X), atol=1e-12)
    assert_array_equal(actual.feature_importances_, expected.feature_importances_)


@pytest.mark.parametrize("n_classes", [2, 3, 5])
@pytest.mark.parametrize("seed", range(3))
def test_error_criterion_minimizes_the_weighted_error(seed, n_classes):
    X, y, weights = make_weighted_data(n_classes, seed)
    X[:, :2] = X[:, :2].round()
    error = 1 - DecisionStump("error").fit(X, y, weights).score(X, y, weights)
    assert error == pytest.approx(compute_min_error(X, y, weights))


@pytest.mark.parametrize("criterion", CRITERIA)
def test_native_boosting_equals_generic_boosting(criterion):
    class GenericStump(DecisionStump):
        """A subclass is boosted through its own `fit` method."""

    X, y, weights = make_weighted_data(2)
    actual, expected = (
        AdaBoostClassifier(stump, n_estimators=8, random_state=0).fit(X, y, weights)
        for stump in (DecisionStump(criterion), GenericStump(criterion))
    )
    assert_allclose(actual.estimator_errors_, expected.estimator_errors_)
    assert_allclose(actual.decision_function(X), expected.decision_function(X))
    for actual_stump, expected_stump in zip(actual, expected, strict=True):
        assert_array_equal(actual_stump.predict(X), expected_stump.predict(X))


@pytest.mark.parametrize("criterion", CRITERIA)
@pytest.mark.parametrize(
    "X", [[[0, 0], [0, 1], [1, 0], [1, 1]], [[7]] * 4], ids=["XOR", "constant"]
)
def test_fit_succeeds_if_no_split_is_better_than_chance(X, criterion):
    stump = DecisionStump(criterion).fit(X, list("abba"))
    assert_allclose(stump.predict_proba(X), 0.5)
    assert stump.predict(X).tolist() == ["a"] * 4


def test_stump_supports_categories_missing_values_and_sparse_input():
    frame = pd.DataFrame({"town": ["a", "b", None, "c"] * 5, "noise": range(20)})
    y = np.tile([0, 1, 1, 0], 5)
    assert DecisionStump("error").fit(frame, y).score(frame, y) == 1
    X = sparse.csr_array(np.c_[y * 3.0])
    assert DecisionStump().fit(X, y).score(X, y) == 1
    codes = np.c_[np.tile([0, 1, 2, 3], 5)]
    stump = DecisionStump(categorical_features=[0])
    assert stump.fit(codes, y).score(codes, y) == 1
    assert len(AdaBoostClassifier(stump).fit(codes, y)) == 1


def test_zero_weight_class_keeps_its_output_column():
    stump = DecisionStump().fit([[0], [1], [2]], [0, 1, 2], [1, 0, 1])
    assert_array_equal(stump.predict_proba([[0], [2]]), [[1, 0, 0], [0, 0, 1]])


def test_unknown_criterion_raises():
    stump = DecisionStump("median")
    for model in stump, AdaBoostClassifier(stump):
        with pytest.raises(ValueError, match="criterion must be one of"):
            model.fit([[0], [1]], [0, 1])


def test_many_integer_labels_raise_unless_consecutive_or_strings():
    codes = np.arange(3000) // 2
    X = np.c_[codes]
    with pytest.raises(ValueError, match="looks like a regression target"):
        DecisionStump().fit(X, 100 * codes)
    for labels in codes, (100 * codes).astype(str):
        assert len(DecisionStump().fit(X, labels).classes_) == 1500
