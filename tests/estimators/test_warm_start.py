"""Adding rounds to a fitted model with `warm_start=True`."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone, is_regressor
from sklearn.datasets import make_classification, make_friedman1
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier, ExtraTreeRegressor

from adaboost_fast import AdaBoostClassifier, AdaBoostRegressor

MODELS = {
    "stumps": AdaBoostClassifier(),
    "deep trees": AdaBoostClassifier(DecisionTreeClassifier(max_depth=6)),
    "max_features": AdaBoostClassifier(
        DecisionTreeClassifier(max_depth=2, max_features=2)
    ),
    "SAMME.R": AdaBoostClassifier(algorithm="SAMME.R", learning_rate=0.3),
    "resampled": AdaBoostClassifier(resample=True, class_weight="balanced"),
    "early stopping": AdaBoostClassifier(early_stopping=True, n_iter_no_change=150),
    "generic": AdaBoostClassifier(ExtraTreeClassifier(max_depth=3)),
    "regressor": AdaBoostRegressor(loss="square"),
    "generic regressor": AdaBoostRegressor(ExtraTreeRegressor(max_depth=4)),
}


def make_data(is_regression=False):
    if is_regression:
        return make_friedman1(600, noise=1, random_state=0)
    return make_classification(600, 8, n_informative=5, n_classes=3, random_state=0)


@pytest.mark.parametrize("make_random_state", [int, np.random.RandomState])
@pytest.mark.parametrize("name", MODELS)
def test_two_consecutive_fits_equal_one_fit(name, make_random_state):
    rounds_per_fit = 10 if "generic" in name else 100
    X, y = make_data(is_regressor(MODELS[name]))
    weights = np.random.default_rng(0).uniform(-0.2, 2, len(y)).clip(0)
    expected = clone(MODELS[name]).set_params(
        n_estimators=2 * rounds_per_fit, random_state=make_random_state(1)
    )
    actual = clone(expected).set_params(n_estimators=rounds_per_fit, warm_start=True)
    expected.fit(X, y, weights)
    actual = pickle.loads(pickle.dumps(actual.fit(X, y, weights)))
    actual.set_params(n_estimators=2 * rounds_per_fit).fit(X, y, weights)

    assert len(actual) == len(expected)
    assert len(expected) > rounds_per_fit or name == "early stopping"
    assert_allclose(actual.estimator_errors_, expected.estimator_errors_, rtol=1e-8)
    assert_allclose(actual.predict(X), expected.predict(X))
    assert_allclose(actual.feature_importances_, expected.feature_importances_)
    assert_allclose(actual.validation_score_, expected.validation_score_)


def test_adding_single_rounds_on_a_dataframe_equals_one_fit():
    X, y = make_data()
    frame = pd.DataFrame(X.round()).add_prefix("x").astype({"x0": str, "x3": str})
    frame.iloc[::7] = None
    model = AdaBoostClassifier(warm_start=True, random_state=0)
    for n_estimators in [*range(1, 21), 20]:
        model.set_params(n_estimators=n_estimators).fit(frame, y)
        assert len(model) == n_estimators
    assert_allclose(
        model.decision_function(frame),
        clone(model).fit(frame, y).decision_function(frame),
    )


def test_existing_rounds_are_kept_if_data_and_learning_rate_change():
    X, y = make_data()
    model = AdaBoostClassifier(n_estimators=5, warm_start=True).fit(X[:300], y[:300])
    expected = model.estimator_weights_
    model.set_params(n_estimators=9, learning_rate=0.1).fit(X[300:], y[300:])
    assert_array_equal(model.estimator_weights_[:5], expected)
    assert len(model) == 9


def test_validation_rows_are_reused_without_a_random_state():
    model = AdaBoostClassifier(
        early_stopping=True, n_iter_no_change=99, warm_start=True
    )
    expected = model.fit(*make_data()).validation_score_[: len(model) + 1]
    actual = model.set_params(n_estimators=60).fit(*make_data()).validation_score_
    assert_array_equal(actual[: len(expected)], expected)


@pytest.mark.parametrize(
    ("model", "X", "expected_reason"),
    [
        (AdaBoostClassifier(), [[0], [1], [0], [1]], "perfect_fit"),
        (AdaBoostRegressor(), [[0]] * 4, "no_better_than_chance"),
    ],
    ids=["classifier", "regressor"],
)
def test_no_rounds_are_added_after_a_terminal_round(model, X, expected_reason):
    model.set_params(n_estimators=1, warm_start=True, random_state=0)
    model.fit(X, [0, 1, 0, 1]).set_params(n_estimators=5).fit(X, [0, 1, 0, 1])
    assert (len(model), model.stop_reason_) == (1, expected_reason)


@pytest.mark.parametrize(
    ("parameters", "fit_arguments", "message"),
    [
        ({"n_estimators": 3}, {}, "less than its 5 rounds"),
        ({"algorithm": "SAMME.R"}, {}, "fitted with algorithm='SAMME'"),
        ({"estimator": GaussianNB()}, {}, "cannot be mixed"),
        ({}, {"y": make_data()[1] + 1}, "other classes"),
        ({}, {"sample_weight": make_data()[1]}, "other classes"),
        ({}, {"X": make_data()[0][:, :3]}, "X has 3 features"),
    ],
)
def test_incompatible_warm_start_raises_and_keeps_the_previous_model(
    parameters, fit_arguments, message
):
    X, y = make_data()
    model = AdaBoostClassifier(n_estimators=5, warm_start=True).fit(X, y)
    expected = model.decision_function(X)
    model.set_params(**{"n_estimators": 9} | parameters)
    with pytest.raises(ValueError, match=message):
        model.fit(**{"X": X, "y": y} | fit_arguments)
    assert_array_equal(model.decision_function(X), expected)
