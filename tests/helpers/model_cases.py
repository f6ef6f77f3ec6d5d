"""Named model configurations, for tests that must cover every kind of model.

The case names are also the names of the files in `data/saved_models/version_1`.
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
from sklearn.base import BaseEstimator, clone

from adaboost_fast import (
    AdaBoostClassifier,
    AdaBoostClassifierCV,
    AdaBoostRegressor,
    AdaBoostRegressorCV,
    DecisionStump,
)
from helpers.datasets import make_mixed_frame, make_numeric_array
from helpers.estimators import CV_PARAMETERS, make_tree


class ModelCase(NamedTuple):
    estimator: BaseEstimator
    map_labels: Callable = lambda y: y
    make_sample_weight: Callable = lambda y: None  # receives the mapped labels


def binarize_labels(y):
    return y > 0


MODEL_CASES = {
    "two_classes": ModelCase(AdaBoostClassifier(), binarize_labels),
    "three_classes": ModelCase(AdaBoostClassifier(make_tree(3))),
    "one_class": ModelCase(AdaBoostClassifier(), np.zeros_like),
    "unused_class": ModelCase(
        AdaBoostClassifier(make_tree(2)), make_sample_weight=lambda y: y != 1
    ),
    "one_live_class": ModelCase(
        AdaBoostClassifier(), binarize_labels, make_sample_weight=lambda y: y
    ),
    "real_two": ModelCase(AdaBoostClassifier(algorithm="SAMME.R"), binarize_labels),
    "real_frame": ModelCase(AdaBoostClassifier(make_tree(2), algorithm="SAMME.R")),
    "stumps_frame": ModelCase(AdaBoostClassifier(DecisionStump("error"))),
    "trees_frame": ModelCase(
        AdaBoostClassifier(make_tree(3)), np.array(["low", "mid", "élevé"], object).take
    ),
    "numbered_levels": ModelCase(AdaBoostClassifier(categorical_features=[2])),
    "precise": ModelCase(AdaBoostClassifier()),
    "calibrated": ModelCase(AdaBoostClassifierCV(**CV_PARAMETERS)),
    "stopped_early": ModelCase(AdaBoostClassifier(early_stopping=True)),
    "regressor": ModelCase(AdaBoostRegressor()),
    "regressor_frame": ModelCase(AdaBoostRegressorCV(**CV_PARAMETERS)),
}
CLASSIFIER_CASES = [case for case in MODEL_CASES if "regressor" not in case]


def make_case_data(case, n_rows=400, seed=0):
    if "frame" in case:
        return make_mixed_frame(n_rows, seed)
    X, y = make_numeric_array(n_rows, seed)
    if case == "precise":
        X[:, 0] += 1.7e9  # float32 cannot resolve the values at this offset
    return X, y


@cache
def fit_model(case):
    """Return the fitted estimator of `case`. It is cached, so do not modify it."""
    estimator, map_labels, make_sample_weight = MODEL_CASES[case]
    X, y = make_case_data(case)
    y = map_labels(y)
    model = clone(estimator).set_params(n_estimators=6, random_state=0)
    return model.fit(X, y, make_sample_weight(y))


def make_test_rows(case, n_rows=200):
    """Return an X that was not used for training; a frame has an unseen category."""
    X, _ = make_case_data(case, n_rows, seed=1)
    if "frame" in case:
        X.loc[::7, "town"] = "unseen"
    return X
