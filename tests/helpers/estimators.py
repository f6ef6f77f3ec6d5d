"""Estimator factories, and functions that collect an estimator's predictions."""

import pytest
from sklearn.base import is_regressor
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from adaboost_fast import AdaBoostClassifier, AdaBoostRegressor

PREDICTION_METHODS = "predict", "predict_proba", "decision_function"
# A small grid for AdaBoostClassifierCV and AdaBoostRegressorCV.
CV_PARAMETERS = {"max_depths": (1, 2), "learning_rates": [0.5], "cv": KFold(2)}


def make_tree(max_depth, **parameters):
    return DecisionTreeClassifier(max_depth=max_depth, **parameters)


def make_classifier(n_estimators=10, *, max_depth=1, **tree_parameters):
    tree = make_tree(max_depth, **tree_parameters)
    return AdaBoostClassifier(tree, n_estimators=n_estimators, random_state=0)


def make_regressor(n_estimators=10, *, max_depth=3, **tree_parameters):
    tree = DecisionTreeRegressor(max_depth=max_depth, **tree_parameters)
    return AdaBoostRegressor(tree, n_estimators=n_estimators, random_state=0)


# Unfitted and shared between tests: clone them before fitting.
NATIVE_CLASSIFIERS = {
    "stumps": make_classifier(),
    "trees": make_classifier(max_depth=3),
}
NATIVE_MODELS = NATIVE_CLASSIFIERS | {"regressor": make_regressor()}
GENERIC_CLASSIFIERS = {
    "generic classifier": AdaBoostClassifier(GaussianNB(), n_estimators=4)
}
GENERIC_MODELS = GENERIC_CLASSIFIERS | {
    "generic regressor": AdaBoostRegressor(
        LinearRegression(), n_estimators=4, random_state=0
    )
}

parametrize_estimator_class = pytest.mark.parametrize(
    "estimator_class", [AdaBoostClassifier, AdaBoostRegressor]
)


def parametrize_model(models):
    """Parametrize `model` over the values of a dict, with its keys as the test IDs."""
    return pytest.mark.parametrize("model", models.values(), ids=list(models))


def compute_scores(model, X):
    """Return `predict(X)` of a regressor, or `decision_function(X)` of a classifier."""
    return model.predict(X) if is_regressor(model) else model.decision_function(X)


def compute_predictions(model, X):
    """Return the output of each prediction method that `model` has, by method name."""
    return {
        method: getattr(model, method)(X)
        for method in PREDICTION_METHODS
        if hasattr(model, method)
    }
