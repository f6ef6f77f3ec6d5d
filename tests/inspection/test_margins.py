"""`margins` matches its definition."""

import numpy as np
import pandas as pd
import pytest
from inspection_helpers import fit_classifier, make_dense_data, make_pandas_data
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import ensemble
from sklearn.exceptions import NotFittedError
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier

from adaboost_fast import AdaBoostClassifier
from adaboost_fast.inspection import margins


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("estimator", [None, GaussianNB()])
def test_samme_margins_are_differences_of_weight_fractions(n_classes, estimator):
    X, y = make_dense_data(n_classes)
    model = fit_classifier(X, y, estimator=estimator)
    one_hot = np.eye(n_classes, dtype=bool)
    for n_rounds in 1, len(model):
        predictions = [member.predict(X) for member in model.estimators_[:n_rounds]]
        fractions = np.average(
            one_hot[predictions], axis=0, weights=model.estimator_weights_[:n_rounds]
        )
        other_fractions = np.where(one_hot[y], 0, fractions)
        expected = fractions[one_hot[y]] - other_fractions.max(axis=1)
        assert_allclose(margins(model, X, y, n_rounds=n_rounds), expected, atol=1e-12)


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("estimator", [None, DecisionTreeClassifier(splitter="random")])
def test_samme_r_margins_are_normalized_and_positive_if_correct(n_classes, estimator):
    X, y = make_dense_data(n_classes)
    X[:, 0] += 9 * (y == 0)
    model = fit_classifier(X, y, estimator=estimator, algorithm="SAMME.R")
    assert_array_equal(margins(model, X, y) > 0, model.predict(X) == y)
    margins_by_label = [
        margins(model, X, [label] * len(X), n_rounds=1) for label in range(n_classes)
    ]
    scores = next(model.staged_decision_function(X))
    score_ranges = np.abs(scores) if n_classes == 2 else np.ptp(scores, axis=1)
    expected = -score_ranges / score_ranges.max()
    assert_allclose(np.min(margins_by_label, axis=0), expected, atol=1e-9)


def test_margins_match_labels_by_value_across_batches():
    X, y = make_pandas_data(3)
    model = fit_classifier(X, y)
    rows = np.tile(np.flatnonzero(y == "y"), 400)
    actual = margins(model, X.iloc[rows], pd.Series(y[rows], dtype="category"))
    assert_array_equal(actual, margins(model, X, y)[rows])


@pytest.mark.parametrize(
    ("model", "error_type", "message"),
    [
        (AdaBoostClassifier(), NotFittedError, "not fitted"),
        (ensemble.AdaBoostClassifier(), TypeError, "sklearn"),
    ],
)
def test_margins_raises_on_invalid_model(model, error_type, message):
    with pytest.raises(error_type, match=message):
        margins(model, *make_dense_data())


def test_margins_raises_on_invalid_arguments():
    X, y = make_dense_data(3)
    model = fit_classifier(X, y)
    with pytest.raises(ValueError, match="label 3"):
        margins(model, X, y + 1)
    with pytest.raises(ValueError, match="inconsistent"):
        margins(model, X, y[1:])
    with pytest.raises(ValueError, match="5 features"):
        margins(model, X[:, 1:], y)
    with pytest.raises(ValueError, match="n_rounds"):
        margins(model, X, y, n_rounds=26)
