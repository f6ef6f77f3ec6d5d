"""Each split must be at least as good as scikit-learn's under the same weights.

Whole trees cannot be compared, because equally good splits are common.
"""

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from helpers.datasets import make_classification_data, make_regression_data
from helpers.estimators import make_classifier, make_regressor
from helpers.oracle import NO_SPLIT, check_model, check_predictions


def compute_sklearn_gain(node):
    """Return the gain of the split that scikit-learn finds for a node's samples."""
    stump = (DecisionTreeClassifier if node.n_classes else DecisionTreeRegressor)(
        criterion=node.criterion,
        max_depth=1,
        min_samples_leaf=node.min_samples_leaf,
        min_weight_fraction_leaf=min(0.5, node.min_weight_leaf / node.weights.sum()),
        random_state=0,
    )
    rows = np.arange(len(node.y)).repeat(node.sample_counts)
    stump.fit(node.X[rows], node.y[rows], (node.weights / node.sample_counts)[rows])
    if stump.tree_.node_count == 1:
        return NO_SPLIT
    return node.compute_split_gain(stump.apply(node.X) == 1)


def add_missing_values(X):
    missing_fractions = np.linspace(-0.2, 0.4, X.shape[1])
    is_missing = np.random.default_rng(0).random(X.shape) < missing_fractions
    return np.where(is_missing, np.nan, X)


TREE_PARAMETERS = [
    {"max_depth": 5},
    {"max_depth": 7, "min_samples_leaf": 30},
    {"max_depth": None, "min_samples_leaf": 0.03},
    {"max_depth": 6, "min_samples_split": 200},
    {"max_depth": None, "min_weight_fraction_leaf": 0.04},
    {"max_depth": None, "max_leaf_nodes": 15},
    {"max_depth": 4, "max_leaf_nodes": 12},
    {"max_depth": None, "min_impurity_decrease": 0.006, "min_samples_leaf": 40},
]
CLASSIFIER_TREE_PARAMETERS = [
    {"max_depth": 4, "criterion": "entropy"},
    {"max_depth": 8, "criterion": "log_loss", "min_impurity_decrease": 0.02},
    {"max_depth": 4, "class_weight": "balanced"},
    {"max_depth": 4, "class_weight": {1: 2.5}, "min_weight_fraction_leaf": 0.05},
]


@pytest.mark.parametrize(
    "parameters", TREE_PARAMETERS + CLASSIFIER_TREE_PARAMETERS, ids=str
)
@pytest.mark.parametrize(
    ("n_classes", "transform"), [(2, np.asarray), (4, add_missing_values)]
)
def test_classification_splits_are_optimal(parameters, n_classes, transform):
    X, y = make_classification_data(1200, n_classes)
    X = transform(X)
    model = make_classifier(3, **parameters).fit(X, y)
    check_model(model, X, y, reference_search=compute_sklearn_gain)
    check_predictions(model, add_missing_values(X[:, ::-1]))


@pytest.mark.parametrize("parameters", TREE_PARAMETERS, ids=str)
@pytest.mark.parametrize(
    ("loss", "transform"), [("linear", np.asarray), ("square", add_missing_values)]
)
def test_regression_splits_are_optimal(parameters, loss, transform):
    X, y = make_regression_data(1200)
    X = transform(X)
    model = make_regressor(3, **parameters).set_params(loss=loss).fit(X, y)
    check_model(model, X, y, reference_search=compute_sklearn_gain)
    check_predictions(model, add_missing_values(X[:, ::-1]))


@pytest.mark.parametrize("max_features", [1, 3, 0.5, "sqrt", "log2"])
@pytest.mark.parametrize("make_model", [make_classifier, make_regressor])
def test_splits_are_optimal_among_the_sampled_features(make_model, max_features):
    X, y = make_classification_data(600, 3, n_features=30)
    check_model(make_model(3, max_depth=3, max_features=max_features).fit(X, y), X, y)


@pytest.mark.parametrize("max_features", [1, None])
def test_feature_sampling_and_tie_breaking_are_uniform(max_features):
    X, y = make_classification_data(500)
    duplicated = X[:, [0] * 4]
    model = make_classifier(100, max_depth=3, max_features=max_features).fit(
        duplicated, y
    )
    features = model._model.ensemble.nodes["feature"]
    counts = np.bincount(features[features >= 0], minlength=4)
    assert counts.min() > 0.15 * counts.sum()


@pytest.mark.parametrize("make_model", [make_classifier, make_regressor])
def test_splits_are_optimal_with_many_rows(make_model):
    """Each bin has many rows, and threads grow whole subtrees."""
    X, y = make_classification_data(30_000, 3, n_features=6)
    model = (
        make_model(2, max_depth=6).set_params(n_jobs=3).fit(add_missing_values(X), y)
    )
    check_model(model, add_missing_values(X), y)


def test_splits_are_optimal_with_weights_at_machine_epsilon():
    """Nodes of such low weight need their own quantization step."""
    X, y = make_classification_data(300, 3)
    model = make_classifier(25, max_depth=6).set_params(learning_rate=1.9).fit(X, y)
    assert model._model.ensemble.nodes["weight"].min() < 1e-15
    check_model(model, X, y)


def test_splits_are_optimal_with_targets_of_mixed_magnitudes():
    X, y = make_regression_data(400)
    y = y * 10.0 ** (3 * np.floor(4 * X[:, 7]))
    check_model(make_regressor(3, max_depth=7).fit(X, y), X, y)


@pytest.mark.parametrize(
    ("name", "make_model"),
    [
        ("letter", make_classifier),
        ("spambase", make_classifier),
        ("adult", make_classifier),
        ("titanic", make_classifier),
        ("california_housing", make_regressor),
        ("flights", make_regressor),
    ],
)
@pytest.mark.filterwarnings("ignore:The values of column.* are ignored")
def test_splits_are_optimal_on_real_data(real_data, name, make_model):
    frame, y = real_data(name)
    rows = np.random.default_rng(0).permutation(len(y))[:2000]
    X, y = frame.iloc[rows], pd.Series(y.iloc[rows].tolist())
    model = make_model(3, max_depth=4).fit(X, y)
    check_model(model, X, y)
    check_predictions(model, frame[:1000])
