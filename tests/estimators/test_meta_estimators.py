"""Use inside scikit-learn's pipelines and searches, including metadata routing."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import config_context
from sklearn.base import clone
from sklearn.datasets import load_iris, make_classification
from sklearn.model_selection import (
    GroupKFold,
    RandomizedSearchCV,
    cross_validate,
    train_test_split,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from adaboost_fast import AdaBoostClassifier, AdaBoostClassifierCV
from helpers.datasets import make_classification_data
from helpers.estimators import (
    GENERIC_MODELS,
    NATIVE_MODELS,
    compute_scores,
    make_classifier,
    parametrize_model,
)

X, y = make_classification(300, 8, n_informative=5, random_state=0)
WEIGHTS = 1 + X[:, 0] ** 2


def test_randomized_search_gives_the_same_scores_in_parallel():
    X, y = load_iris(return_X_y=True)
    X_train, _, y_train, _ = train_test_split(X[:, :2], y, random_state=42)
    distributions = {
        "estimator__max_depth": np.arange(1, 11),
        "n_estimators": [10, 50, 100, 200, 500],
        "learning_rate": np.arange(0.1, 1, 0.1),
    }
    serial_search, parallel_search = (
        RandomizedSearchCV(
            make_classifier(),
            distributions,
            n_iter=50,
            cv=3,
            n_jobs=n_jobs,
            random_state=0,
            error_score="raise",
        ).fit(X_train, y_train)
        for n_jobs in (1, -1)
    )
    assert serial_search.best_score_ > 0.7
    assert_allclose(
        parallel_search.cv_results_["mean_test_score"],
        serial_search.cv_results_["mean_test_score"],
    )


@parametrize_model(NATIVE_MODELS | GENERIC_MODELS)
def test_cross_validate_routes_sample_weight(model):
    X, y = make_classification_data(200)
    weights = np.linspace(1, 9, len(y))
    expected = compute_scores(clone(model).fit(X[:150], y[:150], weights[:150]), X)
    with config_context(enable_metadata_routing=True):
        model = clone(model).set_fit_request(sample_weight=True)
        results = cross_validate(
            model.set_score_request(sample_weight=False),
            X,
            y,
            cv=[(np.arange(150), np.arange(150, 200))],
            params={"sample_weight": weights},
            return_estimator=True,
        )
    assert_array_equal(compute_scores(results["estimator"][0], X), expected)


@pytest.mark.parametrize("alias", ["groups", "patients"])
def test_pipeline_routes_groups_to_the_cv_splitter(alias):
    X, y = make_classification_data(300)
    groups = np.arange(300) % 7
    model = AdaBoostClassifierCV(n_estimators=3, cv=GroupKFold(3), random_state=0)
    expected = model.fit(X, y, groups=groups).cv_scores_
    with config_context(enable_metadata_routing=True):
        if alias != "groups":
            model.cv.set_split_request(groups=alias)
        pipeline = make_pipeline(model).fit(X, y, **{alias: groups})
    assert_array_equal(pipeline[-1].cv_scores_, expected)


@config_context(enable_metadata_routing=True)
def test_pipeline_routes_sample_weight_and_validation_data():
    model = AdaBoostClassifier(early_stopping=True, random_state=0)
    model.set_fit_request(sample_weight=True, X_val=True, y_val=True)
    metadata = {"sample_weight": WEIGHTS[:200], "X_val": X[200:], "y_val": y[200:]}
    expected = clone(model).fit(X[:200], y[:200], **metadata).validation_score_
    scaler = StandardScaler().set_fit_request(sample_weight=False)
    make_pipeline(scaler, model).fit(X[:200], y[:200], **metadata)
    assert_array_equal(model.validation_score_, expected)


@config_context(enable_metadata_routing=True, enable_metadata_auto_requests=True)
def test_validation_data_is_requested_automatically():
    model = AdaBoostClassifier(early_stopping=True, scoring="accuracy")
    make_pipeline(StandardScaler(), model).fit(X, y, X_val=X[:1], y_val=y[:1])
    assert set(model.validation_score_) <= {0, 1}  # the accuracy on one row


@pytest.mark.parametrize("enable_routing", [False, True])
def test_unknown_fit_argument_raises(enable_routing):
    with (
        config_context(enable_metadata_routing=enable_routing),
        pytest.raises(TypeError, match="sample_weights"),
    ):
        AdaBoostClassifier().fit(X, y, sample_weights=WEIGHTS)
