"""The classifier's `class_weight` and `min_weight_fraction_leaf` parameters."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.datasets import make_classification
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.class_weight import compute_class_weight

from adaboost_fast import AdaBoostClassifier

X, y = make_classification(
    400, 6, n_informative=4, n_classes=3, weights=[0.7, 0.2], random_state=0
)
LABELS = np.array(["a", "b", "10"])[y]
WEIGHTS = np.random.default_rng(0).uniform(0.5, 2, len(y))


def fit_and_compute_decisions(class_weight, sample_weight):
    model = AdaBoostClassifier(class_weight=class_weight, random_state=0)
    return model.fit(X, LABELS, sample_weight).decision_function(X)


@pytest.mark.parametrize("scale", [1, 5e307])
def test_class_weight_multiplies_sample_weight(scale):
    weights = WEIGHTS * scale
    actual = fit_and_compute_decisions({"b": 3, "10": 0.5}, weights)
    assert_allclose(
        actual, fit_and_compute_decisions(None, WEIGHTS * np.array([1, 3, 0.5])[y])
    )
    assert_array_equal(weights, WEIGHTS * scale)


@pytest.mark.parametrize("weights", [None, WEIGHTS], ids=["unweighted", "weighted"])
def test_balanced_matches_compute_class_weight(weights):
    factors = compute_class_weight(
        "balanced", classes=np.arange(3), y=y, sample_weight=weights
    )
    expected_weights = factors[y] * (1 if weights is None else weights)
    assert_allclose(
        fit_and_compute_decisions("balanced", weights),
        fit_and_compute_decisions(None, expected_weights),
    )


def test_zero_class_weight_equals_zero_sample_weight():
    assert_array_equal(
        fit_and_compute_decisions({"b": 0}, None),
        fit_and_compute_decisions(None, y != 1),
    )
    assert np.isfinite(fit_and_compute_decisions("balanced", y != 1)).all()


def test_key_of_an_absent_class_is_ignored():
    class_weight = {"a": 1, "b": 2, "10": 3}
    assert_array_equal(
        fit_and_compute_decisions(class_weight | {"z": 9}, None),
        fit_and_compute_decisions(class_weight, None),
    )


@pytest.mark.parametrize(
    ("class_weight", "message"),
    [
        ("even", "must be None, 'balanced' or a dict"),
        ([1, 2, 3], "must be None, 'balanced' or a dict"),
        ({"a": -1}, "finite weights"),
        ({"a": np.nan}, "finite weights"),
        ({"a": 1, "B": 2}, r"\['10', 'b'\] are not in class_weight"),
        ({"a": 0, "b": 0, "10": 0}, "no row"),
    ],
)
def test_invalid_class_weight_raises(class_weight, message):
    with pytest.raises(ValueError, match=message):
        fit_and_compute_decisions(class_weight, None)


def test_min_weight_fraction_leaf_is_passed_to_a_copy_of_the_base_tree():
    model = AdaBoostClassifier(class_weight={"a": 1e6}, random_state=0)
    stump = DecisionTreeClassifier(max_depth=1, min_weight_fraction_leaf=0.1)
    expected = clone(model).set_params(estimator=stump).fit(X, LABELS).estimator_errors_
    model.set_params(min_weight_fraction_leaf=0.1)
    base_tree = DecisionTreeClassifier(max_depth=1)
    for estimator in None, base_tree:
        model.set_params(estimator=estimator).fit(X, LABELS)
        assert_array_equal(model.estimator_errors_, expected)
    assert base_tree.min_weight_fraction_leaf == 0
    with pytest.raises(ValueError, match="min_weight_fraction_leaf"):
        model.set_params(estimator=GaussianNB()).fit(X, LABELS)
