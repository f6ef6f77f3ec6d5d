"""An invalid constructor parameter raises a ValueError that names it."""

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from adaboost_fast import AdaBoostClassifier, AdaBoostRegressor
from helpers.datasets import make_classification_data
from helpers.estimators import (
    make_classifier,
    make_regressor,
    parametrize_estimator_class,
)

X, y = make_classification_data(200)
INVALID_VALUES = {
    "n_estimators": [0, -1, 2.5, "9", None],
    "learning_rate": [0, -1, np.nan, np.inf, "1", None, 10**400, 5e-324],
    "n_jobs": [0, 1.5, "2"],
    "random_state": ["seed", -1, 0.5, np.random.default_rng(0)],
    "estimator": ["tree", StandardScaler(), DecisionTreeClassifier],
    "categorical_features": ["all", [8], [-9], [0.5], [True], ["x"]],
}


@parametrize_estimator_class
@pytest.mark.parametrize("name", INVALID_VALUES)
def test_invalid_common_parameter_raises(estimator_class, name):
    for value in INVALID_VALUES[name]:
        with pytest.raises(ValueError, match=name):
            estimator_class(**{name: value}).fit(X, y)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (AdaBoostRegressor(loss="huber"), "loss"),
        (AdaBoostClassifier(algorithm="M1"), "algorithm"),
        (AdaBoostClassifier(resample="yes"), "resample"),
        (AdaBoostClassifier(LinearRegression()), "needs a classifier"),
        (AdaBoostClassifier(DecisionTreeRegressor(max_depth=2)), "needs a classifier"),
        (make_classifier(max_depth=0), "max_depth"),
        (make_classifier(max_depth=2.0), "max_depth"),
        (make_classifier(min_samples_leaf=0), "min_samples_leaf"),
        (make_classifier(min_samples_split=1), "min_samples_split"),
        (make_classifier(max_leaf_nodes=1), "max_leaf_nodes"),
        (make_classifier(max_features=1.5), "max_features"),
        (make_classifier(min_impurity_decrease=np.nan), "min_impurity_decrease"),
        (make_classifier(class_weight={5: 2}), "class_weight"),
        (make_classifier(criterion="squared_error"), "criterion"),
        (make_regressor(criterion="gini"), "criterion"),
    ],
)
def test_invalid_algorithm_or_base_estimator_parameter_raises(model, message):
    with pytest.raises(ValueError, match=message):
        model.fit(X, y)


def test_predict_raises_if_n_jobs_is_zero():
    model = make_classifier().fit(X, y).set_params(n_jobs=0)
    with pytest.raises(ValueError, match="n_jobs"):
        model.predict(X.repeat(1000, axis=0))
