"""Outputs equal those of the installed scikit-learn.

They must agree wherever no two splits tie: for stumps on many rows, shallow trees with
large leaves, and generic base estimators. The tests in `training` compare deeper trees
node by node.
"""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import config_context, datasets, ensemble
from sklearn.base import is_regressor
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import (
    DecisionTreeClassifier,
    DecisionTreeRegressor,
    ExtraTreeClassifier,
)

from adaboost_fast import AdaBoostClassifier, AdaBoostRegressor
from helpers.datasets import make_classification_data, make_regression_data
from helpers.estimators import make_classifier, make_regressor


def assert_same_values(actual, expected):
    actual, expected = np.asarray(actual), np.asarray(expected)
    if expected.dtype.kind == "f":
        assert_allclose(actual, expected, rtol=1e-9, atol=1e-11, strict=True)
    else:
        assert_array_equal(actual, expected, strict=True)


def make_sklearn_reference(model):
    """Return scikit-learn's estimator with the parameters of `model`."""
    reference = getattr(ensemble, type(model).__name__)()
    names = reference.get_params(deep=False)
    return reference.set_params(**{name: getattr(model, name) for name in names})


def assert_parity(model, X, y, sample_weight=None, *, X_test=None):
    """Fit `model` and scikit-learn's estimator, and compare all of their outputs."""
    actual = model.fit(X, y, sample_weight)
    expected = make_sklearn_reference(model).fit(X, y, sample_weight)
    attributes = ["estimator_errors_", "estimator_weights_", "n_features_in_"]
    methods = ["predict", "staged_predict"]
    if not is_regressor(model):
        attributes += ["classes_", "n_classes_"]
        methods += ["predict_proba", "predict_log_proba", "decision_function"]
        methods += ["staged_predict_proba", "staged_decision_function"]
    for name in ("feature_names_in_", "feature_importances_"):
        assert hasattr(actual, name) == hasattr(expected, name)
        if hasattr(expected, name):
            attributes.append(name)

    for name in attributes:
        assert_same_values(getattr(actual, name), getattr(expected, name))
    assert len(actual) == len(expected)
    assert repr(actual.estimator_) == repr(expected.estimator_)
    X_test = X if X_test is None else X_test
    for name in methods:
        assert_same_values(
            list(getattr(actual, name)(X_test)), list(getattr(expected, name)(X_test))
        )
    assert_same_values(
        actual.score(X, y, sample_weight), expected.score(X, y, sample_weight)
    )
    assert_same_values(
        list(actual.staged_score(X, y, sample_weight)),
        list(expected.staged_score(X, y, sample_weight)),
    )


@pytest.mark.parametrize("n_classes", [2, 3, 10])
@pytest.mark.parametrize("learning_rate", [1.0, 0.3])
@pytest.mark.parametrize("is_weighted", [False, True])
def test_stumps_match_sklearn(n_classes, learning_rate, is_weighted):
    X, y = make_classification_data(2000, n_classes)
    weights = np.random.default_rng(0).lognormal(size=1500) if is_weighted else None
    model = AdaBoostClassifier(n_estimators=20, learning_rate=learning_rate)
    assert_parity(model, X[:1500], y[:1500], weights, X_test=X[1500:])


@pytest.mark.parametrize(
    "tree_parameters",
    [
        {"criterion": "entropy"},
        {"criterion": "log_loss", "max_depth": 2},
        {"max_depth": 3, "min_samples_leaf": 100},
        {"max_depth": 3, "min_weight_fraction_leaf": 0.1},
        {"max_depth": None, "max_leaf_nodes": 5},
        {"max_depth": 3, "min_impurity_decrease": 0.004, "min_samples_split": 0.3},
        {"max_depth": 2, "class_weight": {0: 1.3, 2: 0.7}},
        {"class_weight": "balanced"},
    ],
    ids=str,
)
def test_shallow_trees_match_sklearn(tree_parameters):
    X, y = make_classification_data(1500, 3)
    weights = np.random.default_rng(0).uniform(1, 2, len(y))
    assert_parity(make_classifier(8, **tree_parameters), X, y, weights)


@pytest.mark.parametrize("loss", ["linear", "square", "exponential"])
@pytest.mark.parametrize("is_weighted", [False, True])
def test_regressor_matches_sklearn(loss, is_weighted):
    X, y = make_regression_data(2500)
    weights = np.random.default_rng(0).uniform(1, 3, 2000) if is_weighted else None
    model = AdaBoostRegressor(
        n_estimators=12, learning_rate=0.8, loss=loss, random_state=0
    )
    assert_parity(model, X[:2000], y[:2000], weights, X_test=X[2000:])


@pytest.mark.parametrize(
    "labels",
    [
        ["no", "yes"],
        [False, True],
        [-1.0, 1.0],
        np.int8([7, 3]),
        np.array(["b", "a"], object),
    ],
    ids=str,
)
def test_label_types_match_sklearn(labels):
    X, y = make_classification_data(300)
    assert_parity(AdaBoostClassifier(n_estimators=5), X, np.asarray(labels)[y])


# scikit-learn's staged methods warn about their own converted copy of the frame.
@pytest.mark.filterwarnings("ignore:X does not have valid:UserWarning:sklearn")
def test_dataframe_input_matches_sklearn():
    X, y = make_classification_data(300)
    frame = pd.DataFrame(X).add_prefix("column ")
    assert_parity(AdaBoostClassifier(n_estimators=5), frame, pd.Series(y))


def test_attributes_are_padded_as_in_sklearn_if_the_fit_stops_early():
    X = np.arange(10.0)[:, np.newaxis]
    assert_parity(AdaBoostClassifier(), X, X[:, 0] > 4)
    X, y = make_regression_data(200)
    model = AdaBoostRegressor(LinearRegression(), n_estimators=200, random_state=0)
    assert_parity(model, X, y)
    assert model.stop_reason_ == "no_better_than_chance"


@pytest.mark.parametrize("name", ["letter", "satimage", "spambase", "magic", "adult"])
def test_real_classification_data_matches_sklearn(real_data, name):
    frame, y = real_data(name)
    rows = np.random.default_rng(0).permutation(len(y))[:4500]
    X = pd.get_dummies(frame.iloc[rows], drop_first=True).to_numpy(float)
    y = np.asarray(y.iloc[rows].tolist())
    assert_parity(AdaBoostClassifier(n_estimators=15), X, y, X_test=X[:500])


def test_real_sparse_text_data_matches_sklearn(real_data):
    frame, y = real_data("sms_spam")
    X = TfidfVectorizer().fit_transform(frame.iloc[:, 0])
    assert_parity(
        AdaBoostClassifier(n_estimators=10), X, np.asarray(y.tolist()), X_test=X[:500]
    )


@pytest.mark.parametrize("name", ["concrete", "california_housing"])
def test_real_regression_data_matches_sklearn(real_data, name):
    frame, y = real_data(name)
    X = frame.select_dtypes("number").fillna(0).to_numpy()
    assert_parity(
        make_regressor(6, min_samples_leaf=40), X, y.to_numpy(float), X_test=X[:500]
    )


class TwoFeatureTree(DecisionTreeClassifier):
    """Its `fit` uses only two features, so a native fit would give another model."""

    def fit(self, X, y, sample_weight=None):
        return super().fit(X * (np.arange(X.shape[1]) < 2), y, sample_weight)


@pytest.mark.parametrize(
    "estimator",
    [
        GaussianNB(),
        ExtraTreeClassifier(max_depth=3, min_samples_leaf=40),
        TwoFeatureTree(max_depth=1),
        DecisionTreeClassifier(max_depth=2, splitter="random"),
        DecisionTreeClassifier(max_depth=2, ccp_alpha=0.01),
        DecisionTreeClassifier(max_depth=1, monotonic_cst=[1] * 8),
        ensemble.RandomForestClassifier(2, max_depth=2, bootstrap=False),
    ],
    ids=lambda estimator: str(estimator)[:60],
)
def test_generic_classifiers_match_sklearn(estimator):
    model = AdaBoostClassifier(estimator, n_estimators=5, random_state=0)
    assert_parity(model, *make_classification_data(600))


@pytest.mark.parametrize(
    "estimator",
    [
        KNeighborsRegressor(),
        DecisionTreeRegressor(max_depth=2, criterion="absolute_error"),
        DecisionTreeRegressor(max_depth=2, criterion="poisson"),
        make_pipeline(StandardScaler(), ensemble.ExtraTreesRegressor(2, max_depth=3)),
    ],
    ids=["neighbors", "absolute error", "poisson", "nested random_state"],
)
def test_generic_regressors_match_sklearn(estimator):
    model = AdaBoostRegressor(estimator, n_estimators=5, random_state=0)
    assert_parity(model, *make_regression_data(300))


def test_grid_search_over_a_pipeline_matches_sklearn():
    X, y = datasets.load_breast_cancer(return_X_y=True)
    grid = {
        "boost__n_estimators": [2, 6],
        "boost__estimator__criterion": ["gini", "entropy"],
    }

    def compute_test_scores(model):
        pipeline = Pipeline([("scale", StandardScaler()), ("boost", model)])
        search = GridSearchCV(pipeline, grid, cv=2, scoring="roc_auc").fit(X, y)
        return search.cv_results_["mean_test_score"]

    actual = compute_test_scores(make_classifier())
    expected = compute_test_scores(make_sklearn_reference(make_classifier()))
    assert_same_values(actual, expected)


def test_assume_finite_skips_the_infinity_check_in_predict():
    X, y = make_classification_data(300)
    X_test = np.where(abs(X[:40]) > 1, np.copysign(np.inf, X[:40]), X[:40])
    actual = AdaBoostClassifier().fit(X, y)
    expected = ensemble.AdaBoostClassifier().fit(X, y)
    with config_context(assume_finite=True):
        assert_array_equal(actual.predict(X_test), expected.predict(X_test))
    with pytest.raises(ValueError, match="infinity"):
        actual.predict(X_test)


def test_staged_methods_match_sklearn_with_an_assumed_finite_infinity():
    X, y = make_classification_data(2000)
    actual = AdaBoostClassifier(n_estimators=5).fit(X, y)
    expected = ensemble.AdaBoostClassifier(n_estimators=5).fit(X, y)
    X[-1, 0] = np.inf  # after several tiles of finite rows
    with config_context(assume_finite=True):
        assert_same_values(
            list(actual.staged_decision_function(X)),
            list(expected.staged_decision_function(X)),
        )
        assert_same_values(
            list(actual.staged_score(X, y)), list(expected.staged_score(X, y))
        )


@pytest.mark.parametrize("case", ["all rounds", "perfect fit", "chance-level error"])
def test_shared_random_state_advances_as_in_sklearn(case):
    X, y = make_classification_data(300)
    X, y = {
        "all rounds": (X, y),
        "perfect fit": (X, X[:, 0] > 0),
        "chance-level error": ([[0], [0], [0]], [0, 0, 1]),
    }[case]
    actual, expected = np.random.RandomState(0), np.random.RandomState(0)
    model = AdaBoostClassifier(random_state=actual).fit(X, y)
    round_count = len(model) + (model.stop_reason_ == "no_better_than_chance")
    reference = ensemble.AdaBoostClassifier(n_estimators=round_count)
    reference.set_params(random_state=expected).fit(X, y)
    assert actual.rand() == expected.rand()
