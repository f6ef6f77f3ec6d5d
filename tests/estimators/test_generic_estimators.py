"""Base estimators that are fitted by their own `fit` method, not by the core."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array, issparse
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from adaboost_fast import AdaBoostClassifier, AdaBoostRegressor
from helpers.datasets import make_classification_data, make_regression_data
from helpers.estimators import (
    GENERIC_MODELS,
    compute_scores,
    make_classifier,
    parametrize_model,
)


def test_first_estimator_equals_an_unweighted_fit():
    """Weights with a sum of 1, instead of a mean of 1, would scale the SVC's `C`."""
    X, y = make_classification_data(300)
    model = AdaBoostClassifier(SVC(), n_estimators=2).fit(X, y)
    expected = SVC().fit(X, y).decision_function(X)
    assert_allclose(model.estimators_[0].decision_function(X), expected)


@parametrize_model(GENERIC_MODELS)
def test_estimator_may_predict_a_column_vector(model):
    class ColumnVectorEstimator(type(model.estimator)):
        def predict(self, X):
            return super().predict(X)[:, np.newaxis]

    X, y = make_classification_data(200, 3)
    actual = clone(model).set_params(estimator=ColumnVectorEstimator()).fit(X, y)
    expected = clone(model).fit(X, y)
    assert_array_equal(compute_scores(actual, X), compute_scores(expected, X))


@pytest.mark.parametrize(
    "estimator", [KNeighborsClassifier(), LinearDiscriminantAnalysis()], ids=str
)
def test_estimator_without_sample_weight_is_boosted_by_resampling(estimator):
    X, y = make_classification_data(400)
    model = AdaBoostClassifier(estimator, n_estimators=5, random_state=0).fit(X, y)
    assert len(model) > 1
    assert model.score(X, y) >= clone(estimator).fit(X, y).score(X, y) - 0.02
    with pytest.raises(ValueError, match="doesn't support sample_weight"):
        model.set_params(resample=False).fit(X, y)


def test_estimator_without_tags_works_in_a_pipeline():
    class DuckTypedClassifier:
        def get_params(self, deep=True):
            return {}

        def fit(self, X, y, sample_weight=None):
            return self

        def predict(self, X):
            return (X[:, 0] > 0).astype(int)

    X, _ = make_classification_data(300)
    y = (X[:, 0] > X[:, 0].mean()).astype(int)
    model = make_pipeline(StandardScaler(), AdaBoostClassifier(DuckTypedClassifier()))
    assert model.fit(X, y).score(X, y) == 1


def test_estimator_receives_the_original_container():
    X, y = make_regression_data(200)
    frame = pd.DataFrame(X).add_prefix("x")
    column_selector = make_column_transformer(("passthrough", ["x3", "x0"]))
    model = AdaBoostRegressor(LinearRegression(), n_estimators=3, random_state=0)
    expected = clone(model).fit(X[:, [3, 0]], y).predict(X[:, [3, 0]])
    model.set_params(estimator=make_pipeline(column_selector, LinearRegression()))
    assert_allclose(model.fit(frame, y).predict(frame), expected)

    class SparseOnlyClassifier(LogisticRegression):
        def fit(self, X, y, sample_weight=None):
            assert issparse(X)
            return super().fit(X, y, sample_weight)

    X, y = csr_array(X), y > y.mean()
    model = AdaBoostClassifier(SparseOnlyClassifier(), n_estimators=2).fit(X, y)
    assert model.score(X, y) > 0.7


def test_exception_in_a_later_round_keeps_the_previous_model():
    class FailingClassifier(GaussianNB):
        def fit(self, X, y, sample_weight):
            if np.ptp(sample_weight):  # only the first round has equal weights
                raise ZeroDivisionError
            return super().fit(X, y)

    X, y = make_classification_data(200)
    model = make_classifier().fit(X, y)
    expected = compute_scores(model, X)
    with pytest.raises(ZeroDivisionError):
        model.set_params(estimator=FailingClassifier()).fit(X[:, :2], y)
    assert_array_equal(compute_scores(model, X), expected)
