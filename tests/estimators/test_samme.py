"""SAMME, the classifier's default algorithm: published results and degenerate data."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_iris, make_hastie_10_2, make_moons
from sklearn.model_selection import train_test_split
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier

from adaboost_fast import AdaBoostClassifier
from helpers.datasets import make_classification_data
from helpers.estimators import make_classifier
from helpers.oracle import EPSILON, predict_leaf_values

# Roi Yehoshua's worked example.
EXAMPLE_X = np.column_stack(
    [[3, 3.2, 3.7, 4, 4.5, 5, 5.1, 5.5, 6.5, 7], [4, 2, 1, 4.5, 6, 4, 7, 5.5, 2, 6]]
)
EXAMPLE_Y = np.array(list("++--+-++--"))


@pytest.mark.parametrize("seed", range(3))
def test_errors_and_estimator_weights_match_the_worked_example(seed):
    model = AdaBoostClassifier(n_estimators=3, random_state=seed)
    model.fit(EXAMPLE_X, EXAMPLE_Y)
    assert_allclose(model.estimator_errors_, [3 / 10, 3 / 14, 3 / 22])
    assert_allclose(model.estimator_weights_ / 2, [0.424, 0.650, 0.923], atol=5e-4)
    assert model.score(EXAMPLE_X, EXAMPLE_Y) == 1


def test_sample_weights_match_the_worked_example():
    class WeightRecordingTree(DecisionTreeClassifier):
        def fit(self, X, y, sample_weight):
            self.normalized_weights_ = sample_weight / sample_weight.sum()
            return super().fit(X, y, sample_weight)

    model = AdaBoostClassifier(WeightRecordingTree(max_depth=1), n_estimators=2)
    first_tree, second_tree = model.fit(EXAMPLE_X, EXAMPLE_Y).estimators_
    is_misclassified = first_tree.predict(EXAMPLE_X) != EXAMPLE_Y
    expected = np.where(is_misclassified, 1 / 6, 1 / 14)
    assert_allclose(second_tree.normalized_weights_, expected)


def compute_staged_moons_accuracy(*, noise, seed, n_estimators, max_depth):
    X, y = make_moons(500, noise=noise, random_state=seed)
    X_train, X_test, y_train, y_test = train_test_split(
        X, y, test_size=0.3, stratify=y, random_state=seed
    )
    model = make_classifier(n_estimators, max_depth=max_depth)
    model.set_params(learning_rate=0.5).fit(X_train, y_train)
    return list(model.staged_score(X_test, y_test))


def test_accuracy_on_moons_matches_published_values():
    actual = compute_staged_moons_accuracy(
        noise=0.25, seed=42, n_estimators=200, max_depth=1
    )
    assert_allclose([actual[0], actual[199]], [0.807, 0.907], atol=5e-4)
    # Deeper trees have tied splits, so their accuracy depends on the tie-breaking.
    for max_depth, expected, tolerance in [(1, 0.893, 5e-4), (4, 0.93, 0.02)]:
        actual = compute_staged_moons_accuracy(
            noise=0.3, seed=0, n_estimators=150, max_depth=max_depth
        )
        assert actual[-1] == pytest.approx(expected, abs=tolerance)


def test_accuracy_on_iris_matches_published_values():
    X, y = load_iris(return_X_y=True)
    X_train, X_test, y_train, y_test = train_test_split(X[:, :2], y, random_state=42)
    model = AdaBoostClassifier(random_state=42).fit(X_train, y_train)
    actual = model.score(X_train, y_train), model.score(X_test, y_test)
    assert_allclose(actual, [0.8036, 0.7895], atol=5e-5)


def test_error_on_hastie_matches_the_published_value():
    X, y = make_hastie_10_2(12_000, random_state=1)
    model = AdaBoostClassifier(n_estimators=400, random_state=0).fit(X[:2000], y[:2000])
    assert 1 - model.score(X[2000:], y[2000:]) == pytest.approx(0.116, abs=5e-4)


def test_error_on_letter_is_near_the_published_value(real_data):
    X, y = real_data("letter")
    model = make_classifier(200, max_depth=20).fit(X[:16_000], y[:16_000])
    assert 1 - model.score(X[16_000:], y[16_000:]) <= 0.031


@pytest.mark.parametrize(
    "estimator", [None, DecisionTreeClassifier(max_depth=3), GaussianNB()], ids=str
)
def test_training_error_is_within_the_theoretical_bound(estimator):
    """Freund and Schapire (1997), theorem 6."""
    X, y = make_classification_data(500)
    model = AdaBoostClassifier(estimator, n_estimators=100, random_state=0).fit(X, y)
    errors = model.estimator_errors_[: len(model)]
    bounds = np.cumprod(2 * np.sqrt(errors * (1 - errors)))
    assert (1 - np.array(list(model.staged_score(X, y))) <= bounds).all()


def compute_max_purity(X, y, weights):
    """Return the highest sum, over a stump's leaves, of weight times (1 - Gini)."""
    class_weights = (np.eye(y.max() + 1)[y] * weights[:, np.newaxis])[X.argsort(axis=0)]
    left = class_weights.cumsum(axis=0)[:-1]
    right = class_weights[::-1].cumsum(axis=0)[-2::-1]
    return sum((sums**2).sum(axis=2) / sums.sum(axis=2) for sums in (left, right)).max()


@pytest.mark.parametrize("n_classes", [2, 3])
def test_sample_weights_do_not_drift_over_20_000_rounds(n_classes):
    X, y = make_classification_data(200, n_classes)
    y[::6] = (y[::6] + 1) % n_classes
    model = AdaBoostClassifier(n_estimators=20_000, random_state=0).fit(X, y)
    ensemble = model._model.ensemble
    assert len(ensemble) == 20_000

    weights, expected_errors, clipped_round_count = np.ones(len(y)), [], 0
    for index, estimator_weight in enumerate(model.estimator_weights_):
        weights = np.maximum(weights / weights.sum(), EPSILON)
        clipped_round_count += weights.min() == EPSILON
        if index % 100 == 99:
            leaves = ensemble.nodes[
                ensemble.tree_offsets[index] + 1 : ensemble.tree_offsets[index + 1]
            ]
            purity = leaves["weight"] @ (1 - leaves["impurity"])
            assert purity == pytest.approx(compute_max_purity(X, y, weights), abs=1e-9)
        is_misclassified = predict_leaf_values(ensemble, index, X).argmax(axis=1) != y
        expected_errors.append(weights @ is_misclassified / weights.sum())
        weights *= np.exp(estimator_weight * is_misclassified)
    assert clipped_round_count > 1000
    errors = model.estimator_errors_
    assert_allclose(errors, expected_errors, rtol=1e-9)
    odds = (1 - errors) / errors * (n_classes - 1)
    assert_allclose(model.estimator_weights_, np.log(odds))


@pytest.mark.parametrize(
    "estimator", [None, DecisionTreeClassifier(), GaussianNB()], ids=str
)
def test_every_prediction_method_supports_a_single_class(estimator):
    X, y = make_classification_data(20)[0], ["only"] * 20
    model = AdaBoostClassifier(estimator).fit(X, y)
    assert_array_equal([model.predict(X), *model.staged_predict(X)], [y, y])
    probabilities = [model.predict_proba(X), *model.staged_predict_proba(X)]
    assert_array_equal(probabilities, np.ones((2, 20, 1)))
    decisions = [model.decision_function(X), *model.staged_decision_function(X)]
    assert_array_equal(decisions, np.zeros((2, 20, 1)))
    assert_array_equal(model.predict_log_proba(X), np.zeros((20, 1)))
    assert [model.score(X, y), *model.staged_score(X, y)] == [1, 1]


@pytest.mark.parametrize("n_classes", [2, 3, 7])
def test_chance_level_error_in_the_first_round_raises(n_classes):
    """The row count varies, since it decides how the error is rounded."""
    for rows_per_class in range(2, 30):
        y = np.arange(n_classes * rows_per_class) % n_classes
        with pytest.raises(ValueError, match=r"worse than random.*constant"):
            AdaBoostClassifier().fit(np.ones((len(y), 1)), y)


def test_chance_level_error_in_a_later_round_stops_the_fit():
    model = AdaBoostClassifier().fit(np.ones((12, 1)), [0] * 7 + [1] * 5)
    assert (len(model), model.stop_reason_) == (1, "no_better_than_chance")
