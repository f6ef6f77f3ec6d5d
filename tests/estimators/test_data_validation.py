"""How `fit` and `predict` check and handle `X`, `y` and `sample_weight`."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.naive_bayes import GaussianNB

from adaboost_fast import AdaBoostClassifier
from helpers.datasets import make_classification_data
from helpers.estimators import (
    compute_scores,
    make_classifier,
    make_regressor,
    parametrize_estimator_class,
    parametrize_model,
)

X, y = make_classification_data(200)
MODELS = {
    "stumps": make_classifier(),
    "regressor": make_regressor(),
    "generic": AdaBoostClassifier(GaussianNB()),
}
# Test ID: (arguments of fit, expected message).
INVALID_DATA = {
    "1D X": ((X[:, 0], y), "2D"),
    "3D X": ((X[:, :, np.newaxis], y), "dim|2D"),
    "no rows": ((X[:0], y[:0]), "0 sample"),
    "no features": ((X[:, :0], y), "0 feature"),
    "complex X": ((X + 1j, y), "Complex"),
    "infinite X": ((X + np.inf, y), "infinity"),
    "short y": ((X, y[1:]), "inconsistent numbers"),
    "2D y": ((X, np.column_stack([y, y])), "1d array"),
    "NaN y": ((X, y * np.nan), "NaN"),
    "short weights": ((X, y, y[1:]), "sample_weight"),
    "negative weights": ((X, y, y - 0.5), "Negative"),
    "zero weights": ((X, y, 0 * y), "non-zero"),
    "infinite weights": ((X, y, y + np.inf), "infinity"),
}


@parametrize_estimator_class
@pytest.mark.parametrize("case", INVALID_DATA)
def test_invalid_data_raises_and_keeps_the_previous_state(estimator_class, case):
    arguments, message = INVALID_DATA[case]
    model = estimator_class(n_estimators=3)
    with pytest.raises(ValueError, match=message):
        model.fit(*arguments)
    with pytest.raises(NotFittedError):
        model.predict(X)
    expected = compute_scores(model.fit(X[:, :4], y), X[:, :4])
    with pytest.raises(ValueError, match=message):
        model.fit(*arguments)
    assert_array_equal(compute_scores(model, X[:, :4]), expected)


def test_classifier_raises_on_a_continuous_target():
    with pytest.raises(ValueError, match="use a regressor"):
        AdaBoostClassifier().fit(X, X[:, 0])


@parametrize_model(MODELS)
def test_predict_raises_if_the_features_differ_from_fit(model):
    frame = pd.DataFrame(X).add_prefix("x")
    with pytest.raises(ValueError, match="7 features"):
        clone(model).fit(X, y).predict(X[:, 1:])
    with pytest.raises(ValueError, match="same order"):
        clone(model).fit(frame, y).predict(frame.iloc[:, ::-1])


@parametrize_model(MODELS | {"trees": make_classifier(max_depth=4)})
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_arguments_are_neither_modified_nor_aliased(model, dtype):
    originals = X.astype(dtype), y.astype(dtype), np.arange(200, dtype=dtype)
    arguments = [array.copy() for array in originals]
    model = clone(model)
    compute_scores(model.fit(*arguments), arguments[0])
    for actual, expected in zip(arguments, originals, strict=True):
        assert_array_equal(actual, expected)
    assert not hasattr(model.estimator, "n_features_in_")

    expected = compute_scores(model, X)
    for array in arguments:
        array[:] = 0
    assert_array_equal(compute_scores(model, X), expected)


@pytest.mark.parametrize(("dtype", "expected_kind"), [("Int64", "i"), ("boolean", "b")])
def test_predictions_keep_the_type_of_nullable_labels(dtype, expected_kind):
    X, y = make_classification_data(100)
    model = make_classifier().fit(X, pd.Series(y).astype(dtype))
    assert model.predict(X).dtype.kind == expected_kind
