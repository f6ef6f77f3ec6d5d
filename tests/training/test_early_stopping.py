"""The early stopping criterion, and the choice of validation rows."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone, is_regressor
from sklearn.datasets import make_classification, make_friedman1
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.metrics import balanced_accuracy_score
from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier, ExtraTreeRegressor

from adaboost_fast import AdaBoostClassifier, AdaBoostRegressor
from adaboost_fast._training.samples import build_classification_samples
from adaboost_fast._training.validation_set import select_validation_rows

MODELS = {
    "stumps": AdaBoostClassifier(),
    "trees": AdaBoostClassifier(DecisionTreeClassifier(max_depth=3)),
    "SAMME.R": AdaBoostClassifier(algorithm="SAMME.R"),
    "generic": AdaBoostClassifier(ExtraTreeClassifier(max_depth=3)),
    "regressor": AdaBoostRegressor(),
    "generic regressor": AdaBoostRegressor(ExtraTreeRegressor(max_depth=4)),
}


def make_data(is_regression=False):
    if is_regression:
        return make_friedman1(700, noise=1, random_state=0)
    return make_classification(700, 8, n_informative=5, n_classes=3, random_state=0)


def get_score_name(model):
    return "r2" if is_regressor(model) else "accuracy"


def truncate_at_early_stop(scores, n_iter_no_change, tol):
    for end in range(n_iter_no_change + 1, len(scores) + 1):
        start = end - n_iter_no_change
        if max(scores[start:end]) <= scores[start - 1] + tol:
            return scores[:end]
    return scores


@pytest.mark.parametrize(
    ("n_iter_no_change", "tol"), [(1, 0), (7, 1e-7), (12, 0.02), (999, 0)]
)
@pytest.mark.parametrize("name", MODELS)
def test_batched_early_stopping_equals_checking_every_round(
    name, n_iter_no_change, tol
):
    n_rounds = 40 if "generic" in name else 300
    reference = clone(MODELS[name]).set_params(n_estimators=n_rounds, random_state=0)
    X, y = make_data(is_regressor(reference))
    X, y, X_val, y_val = X[:500], y[:500], X[500:], y[500:]
    weights = np.random.default_rng(0).choice([0, 1, 2, 4], len(y_val))
    stages = list(reference.fit(X, y).staged_predict(X_val))
    if is_regressor(reference):
        variance = np.cov(y_val, aweights=weights, ddof=0)
        scores = 1 - np.average((stages - y_val) ** 2, 1, weights) / variance
    else:
        scores = np.average(stages == y_val, 1, weights)
    expected = truncate_at_early_stop(scores, n_iter_no_change, tol)

    model = clone(reference).set_params(
        early_stopping=True,
        scoring=get_score_name(reference),
        n_iter_no_change=n_iter_no_change,
        tol=tol,
    )
    model.fit(X, y, X_val=X_val, y_val=y_val, sample_weight_val=weights)
    assert_allclose(model.validation_score_[1:], expected)
    constant = DummyRegressor() if is_regressor(reference) else DummyClassifier()
    assert model.validation_score_[0] == pytest.approx(
        constant.fit(X, y).score(X_val, y_val, weights)
    )
    best_round_count = np.argmax(expected) + 1
    assert model.n_estimators_ == best_round_count
    assert model.stop_reason_ == (
        "early_stopping" if best_round_count < n_rounds else None
    )
    assert_array_equal(model.predict(X_val), stages[best_round_count - 1])


def test_early_stopping_is_disabled_by_default():
    model = AdaBoostClassifier().fit(*make_data())
    assert (len(model), model.stop_reason_) == (50, None)
    assert model.validation_score_.shape == (0,)


@pytest.mark.parametrize("name", MODELS)
def test_validation_rows_are_excluded_from_training(name):
    model = clone(MODELS[name]).set_params(early_stopping=True, random_state=0)
    X, y = make_data(is_regressor(model))
    model.set_params(scoring=get_score_name(model)).fit(X, y)
    samples, _ = model._prepare_fit(y, len(y), None)
    mask = select_validation_rows(samples, 0.1, model._model.validation_seed)
    validation_rows = samples.rows[mask]
    assert len(validation_rows) == 70
    assert model.validation_score_[len(model)] == pytest.approx(
        model.score(X[validation_rows], y[validation_rows])
    )
    X[validation_rows] += 100
    errors = clone(model).fit(X, y).estimator_errors_
    assert errors[0] == model.estimator_errors_[0]


def test_validation_split_is_stratified_and_keeps_a_training_row_per_class():
    counts = [800, 150, 48, 1, 1]
    labels = np.repeat(np.arange(5), counts)
    samples = build_classification_samples(np.arange(5), labels, None)
    actual = np.bincount(samples.labels, select_validation_rows(samples, 0.2, seed=0))
    assert_allclose(actual, 0.2 * np.array(counts), atol=1.01)
    actual = np.bincount(samples.labels, select_validation_rows(samples, 995, seed=0))
    assert_array_equal(actual, np.array(counts) - 1)


def test_scores_are_independent_of_container_and_zero_weight_rows():
    X, y = make_data()
    model = AdaBoostClassifier(early_stopping=True, random_state=0)
    expected = model.fit(X, y).validation_score_
    frame = pd.DataFrame(X).assign(z=None).rename(columns=str)
    for container in sparse.coo_array(X), X.tolist(), frame:
        assert_array_equal(model.fit(container, y).validation_score_, expected)
    model.fit(np.r_[X[:9], X], np.r_[y[:9], y], np.arange(709) >= 9)
    assert_array_equal(model.validation_score_, expected)


def test_validation_data_may_have_unknown_categories_and_labels():
    X = pd.DataFrame({"town": list("abc") * 10})
    X_val = pd.DataFrame({"town": pd.Categorical(list("cbaz"))})
    model = AdaBoostClassifier(early_stopping="auto", scoring="accuracy")
    model.fit(X, list("xyx") * 10, X_val=X_val, y_val=list("xyx?"))
    assert model.validation_score_.tolist() == [0.5, 0.75]
    assert model.stop_reason_ == "perfect_fit"


def test_class_weight_applies_to_the_validation_score():
    X, y = make_classification(500, weights=[0.9], flip_y=0.1, random_state=0)
    model = AdaBoostClassifier(
        class_weight="balanced", early_stopping=True, scoring="accuracy"
    )
    for fitted_model in (
        clone(model).fit(X, y, X_val=X, y_val=y),
        clone(model).set_params(validation_fraction=None).fit(X, y),
    ):
        assert fitted_model.validation_score_.max() == pytest.approx(
            balanced_accuracy_score(y, fitted_model.predict(X))
        )


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_scores_are_independent_of_target_scale(scale):
    X, y = make_data(is_regression=True)
    model = AdaBoostRegressor(early_stopping=True, random_state=0)
    expected = model.fit(X, y).validation_score_
    assert_allclose(model.fit(X, y * scale).validation_score_[:5], expected[:5])


def test_auto_enables_early_stopping_above_10_000_rows():
    X, y = make_classification(10_001, 4, random_state=0)
    model = AdaBoostClassifier(early_stopping="auto", random_state=0)
    assert not model.fit(X[1:], y[1:]).validation_score_.size
    model.set_params(n_estimators=10**30)  # Memory use must not depend on this.
    assert model.fit(X, y).stop_reason_ == "early_stopping"


X_VAL = np.zeros((3, 8))


@pytest.mark.parametrize(
    ("params", "arguments", "message"),
    [
        ({"early_stopping": "yes"}, {}, "early_stopping must be"),
        ({"validation_fraction": 1.0}, {}, "validation_fraction must be"),
        ({"validation_fraction": 0}, {}, "validation_fraction must be"),
        ({"validation_fraction": 699}, {}, "too few for training"),
        ({"n_iter_no_change": 0}, {}, "n_iter_no_change must be"),
        ({"n_iter_no_change": "long"}, {}, "n_iter_no_change must be"),
        ({"tol": np.nan}, {}, "tol must be"),
        ({}, {"X_val": X_VAL}, "both X_val and y_val"),
        ({}, {"X_val": X_VAL[:, :2], "y_val": [0, 1, 2]}, "X has 2 features"),
        ({}, {"X_val": X_VAL[:0], "y_val": []}, "X_val with 0 sample"),
        ({}, {"X_val": X_VAL, "y_val": [0, 1]}, "y_val.*inconsistent numbers"),
        ({}, {"X_val": X_VAL, "y_val": list("012")}, "no label that is in y"),
        ({}, {"X_val": X_VAL + np.inf, "y_val": [0, 1, 2]}, "infinity"),
        ({"early_stopping": False}, {"X_val": X_VAL, "y_val": [0, 1, 2]}, "is False"),
    ],
)
def test_invalid_arguments_raise(params, arguments, message):
    model = AdaBoostClassifier(**{"early_stopping": True} | params)
    with pytest.raises(ValueError, match=message):
        model.fit(*make_data(), **arguments)
