"""The `scoring` parameter of early stopping and of the CV estimators."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax
from sklearn.base import clone
from sklearn.datasets import make_classification
from sklearn.metrics import accuracy_score, get_scorer, roc_auc_score
from sklearn.model_selection import KFold, LeaveOneOut, cross_val_score
from sklearn.naive_bayes import GaussianNB

from adaboost_fast import (
    AdaBoostClassifier,
    AdaBoostClassifierCV,
    AdaBoostRegressor,
    AdaBoostRegressorCV,
)
from helpers.datasets import make_classification_data, make_regression_data
from helpers.estimators import make_classifier, make_regressor
from helpers.execution import run_on_each_instruction_set

VALIDATION_WEIGHTS = np.random.default_rng(0).choice([0, 1, 2, 4], 300)


def fit_with_validation(model, X, y, **params):
    model = clone(model).set_params(early_stopping=True, **params)
    validation = {
        "X_val": X[:300],
        "y_val": y[:300],
        "sample_weight_val": VALIDATION_WEIGHTS,
    }
    return model.fit(X[300:], y[300:], **validation)


def compute_calibrated_loss(logits, y):
    smoothing = 1 / (len(y) + 2)
    labels = (1 - smoothing) * np.eye(logits.shape[1])[y] + smoothing / logits.shape[1]

    def compute_loss(log_scale):
        losses = -(labels * log_softmax(logits * np.exp(log_scale), axis=1)).sum(axis=1)
        return np.average(losses, weights=VALIDATION_WEIGHTS)

    return minimize_scalar(compute_loss, bounds=(-20, 12), options={"xatol": 1e-8}).fun


@pytest.mark.parametrize("class_count", [2, 3, 9])
@pytest.mark.parametrize(
    "model",
    [
        make_classifier(30),
        make_classifier(30, max_depth=8),
        make_classifier(30).set_params(learning_rate=1e-60),
        make_classifier(30, max_depth=2).set_params(algorithm="SAMME.R"),
        AdaBoostClassifier(GaussianNB(), n_estimators=8),
    ],
)
def test_default_score_is_the_log_loss_at_the_best_temperature(model, class_count):
    X, y = make_classification_data(1200, class_count)
    stages = clone(model).fit(X[300:], y[300:]).staged_predict_proba(X[:300])
    expected = [-compute_calibrated_loss(np.log(stage), y[:300]) for stage in stages]
    first, *others = run_on_each_instruction_set(
        lambda: fit_with_validation(model, X, y)
    )
    assert_allclose(first.validation_score_[1:], expected, rtol=1e-4)
    assert first.validation_score_[0] == pytest.approx(-np.log(class_count), abs=0.02)
    for other in others:
        assert_array_equal(other.validation_score_, first.validation_score_)


@pytest.mark.parametrize("learning_rate", [0.1, 1.0])
def test_log_loss_stays_accurate_over_many_incremental_updates(learning_rate):
    X, y = make_classification_data(1200, 7)
    model = make_classifier(600, max_depth=2).set_params(learning_rate=learning_rate)
    stages = clone(model).fit(X[300:], y[300:]).staged_predict_proba(X[:300])
    expected = [
        -compute_calibrated_loss(np.log(stage), y[:300]) for stage in list(stages)[::13]
    ]
    model = fit_with_validation(model, X, y, n_iter_no_change=600)
    assert_allclose(model.validation_score_[1::13], expected, rtol=2e-5)


def test_log_loss_of_reversed_and_of_separated_labels_is_finite():
    X, y = make_classification_data(1200)
    model = make_classifier(9).set_params(early_stopping=True)
    model.fit(X, y, X_val=X, y_val=1 - y)
    assert_allclose(model.validation_score_[1:], -np.log(2), rtol=1e-6)
    model.fit(X, X[:, 0] > 0, X_val=X[:98], y_val=X[:98, 0] > 0)
    assert model.validation_score_[1] == pytest.approx(-0.031479, rel=1e-3)


def test_log_loss_does_not_depend_on_threads():
    X, y = make_classification_data(60_000, 3)
    serial, parallel = (
        make_classifier().set_params(early_stopping=True, n_jobs=n_jobs).fit(X, y)
        for n_jobs in (1, 4)
    )
    assert_array_equal(serial.validation_score_, parallel.validation_score_)


@pytest.mark.parametrize(
    ("scoring", "labels"),
    [
        ("roc_auc", ["no", "yes"]),
        ("average_precision", [0, 1]),
        ("average_precision", [1, 2]),
        ("balanced_accuracy", ["a", "b", "c"]),
        ("roc_auc_ovr", [0, 1, 2]),
        ("neg_log_loss", [0, 1]),
        ("neg_mean_absolute_error", None),
        ("r2", None),
    ],
)
def test_named_score_equals_sklearn_score_at_each_round(scoring, labels):
    X, y = (
        make_classification_data(900, len(labels))
        if labels
        else make_regression_data(900)
    )
    y, model = (
        (np.take(labels, y), make_classifier(12)) if labels else (y, make_regressor(12))
    )
    stages = (
        clone(model).set_params(n_estimators=count).fit(X[300:], y[300:])
        for count in range(1, 13)
    )
    scorer = get_scorer(scoring)
    expected = [
        scorer(stage, X[:300], y[:300], sample_weight=VALIDATION_WEIGHTS)
        for stage in stages
    ]
    stopped = fit_with_validation(model, X, y, scoring=scoring)
    assert_allclose(stopped.validation_score_[1:], expected)
    assert stopped.n_estimators_ == np.argmax(expected) + 1


def test_callable_receives_the_truncated_model_and_the_raw_validation_rows():
    X, y = make_classification_data(500)
    frame = pd.DataFrame({"price": [f"${value:.2f}" for value in X[:, 0]]})

    def score_round_count(estimator, X, y):
        assert len(X) == 50
        assert X["price"].iloc[0].startswith("$")
        if len(estimator) > 1:
            assert_array_equal(estimator.predict(X), estimator.predict(X.copy()))
        return -abs(len(estimator) - 4)

    model = make_classifier(99).set_params(
        early_stopping=True,
        scoring=score_round_count,
        n_iter_no_change=3,
        class_weight={0: 2},
    )
    assert model.fit(frame, y).n_estimators_ == 4
    assert model.validation_score_[1:].tolist() == [-3, -2, -1, 0, -1, -2, -3]


@pytest.mark.parametrize(
    ("positive_fraction", "learning_rate"),
    [(0.03, 1), (0.03, 0.1), (0.02, 0.005), (0.3, 0.1)],
)
def test_default_early_stopping_keeps_the_auc(positive_fraction, learning_rate):
    losses = []
    for seed in range(3):
        X, y = make_classification(
            20_000, n_informative=8, weights=[1 - positive_fraction], random_state=seed
        )
        model = AdaBoostClassifier(
            n_estimators=1000, learning_rate=learning_rate, random_state=seed
        )
        expected, actual = (
            roc_auc_score(
                y[1::2], variant.fit(X[::2], y[::2]).decision_function(X[1::2])
            )
            for variant in (model, clone(model).set_params(early_stopping=True))
        )
        losses.append(expected - actual)
    assert np.mean(losses) < 0.015


@pytest.mark.parametrize(
    ("learning_rate", "expected"), [(1, 200), (0.1, 200), (0.02, 1000)]
)
def test_default_window_grows_as_learning_rate_decreases(learning_rate, expected):
    model = AdaBoostClassifier(
        n_estimators=5000, learning_rate=learning_rate, early_stopping=True, tol=9
    )
    assert (
        len(model.fit(*make_classification_data(300)).validation_score_) == expected + 2
    )


@pytest.mark.parametrize(
    ("cls", "scoring"),
    [
        (AdaBoostClassifierCV, "roc_auc"),
        (AdaBoostClassifierCV, "f1"),
        (AdaBoostRegressorCV, "neg_mean_absolute_error"),
    ],
)
def test_cv_estimators_select_by_the_given_score(cls, scoring):
    is_regression = cls is AdaBoostRegressorCV
    X, y = make_regression_data(400) if is_regression else make_classification_data(400)
    grid = {"max_depths": (1, 3), "learning_rates": [0.5], "n_estimators": 9}
    model = cls(**grid, cv=KFold(3), scoring=scoring, random_state=0).fit(X, y)
    best = model.best_params_
    booster = (make_regressor if is_regression else make_classifier)(
        best["n_estimators"], max_depth=best["max_depth"]
    ).set_params(learning_rate=0.5)
    expected = cross_val_score(booster, X, y, cv=KFold(3), scoring=scoring).mean()
    assert model.best_score_ == pytest.approx(expected)
    assert model.best_score_ == pytest.approx(model.cv_scores_.mean(axis=2).max())


def test_cv_classifier_scores_and_returns_calibrated_probabilities():
    X, y = make_classification_data(3000, 3)
    model = AdaBoostClassifierCV(
        max_depths=[3],
        learning_rates=[0.5],
        n_estimators=30,
        scoring="neg_log_loss",
        random_state=0,
    ).fit(X[:2000], y[:2000])
    held_out_score = get_scorer("neg_log_loss")(model, X[2000:], y[2000:])
    assert model.best_params_["n_estimators"] > 10
    assert held_out_score == pytest.approx(model.best_score_, abs=0.06)
    assert held_out_score > -0.8


def test_cv_regressor_accepts_leave_one_out_with_a_per_sample_metric():
    model = AdaBoostRegressorCV(
        n_estimators=3, cv=LeaveOneOut(), scoring="neg_mean_absolute_error"
    )
    assert model.fit(*make_regression_data(12)).best_score_ < 0


@pytest.mark.parametrize(
    "cls", [AdaBoostClassifier, AdaBoostRegressor, AdaBoostClassifierCV]
)
@pytest.mark.parametrize(
    ("scoring", "message"),
    [
        ("auc", "scoring must be 'loss'"),
        (["accuracy"], "scoring must be 'loss'"),
        (accuracy_score, "looks like it is a metric"),
    ],
)
def test_invalid_scoring_raises(cls, scoring, message):
    with pytest.raises(ValueError, match=message):
        cls(scoring=scoring).fit(*make_classification_data(100))


def test_undefined_score_raises():
    X, y = make_classification_data(100)
    model = AdaBoostClassifier(early_stopping=True, scoring="roc_auc")
    with pytest.raises(ValueError, match="needs both classes"):
        model.fit(X, y, X_val=X[y == 0], y_val=y[y == 0])
    with pytest.raises(ValueError, match="returned NaN after round 1"):
        model.set_params(scoring=lambda estimator, X, y: np.nan).fit(X, y)
