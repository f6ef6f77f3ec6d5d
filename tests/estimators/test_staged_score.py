"""The compiled `staged_score` of the classifiers."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import accuracy_score

from helpers.model_cases import CLASSIFIER_CASES, fit_model, make_test_rows


@pytest.mark.parametrize("case", CLASSIFIER_CASES)
def test_each_stage_equals_accuracy_score(case):
    model, X = fit_model(case), make_test_rows(case)
    y = np.random.default_rng(0).choice(model.classes_, len(X))
    stages = list(model.staged_predict(X))
    expected = [accuracy_score(y, y_pred) for y_pred in stages]
    assert list(model.staged_score(X, y)) == expected
    weights = pd.Series(np.linspace(0, 3, len(y)))
    expected = [accuracy_score(y, y_pred, sample_weight=weights) for y_pred in stages]
    assert_allclose(list(model.staged_score(X, y.tolist(), weights)), expected)


def test_unseen_labels_score_zero_and_wrong_length_raises():
    model, X = fit_model("three_classes"), make_test_rows("three_classes")
    assert not any(model.staged_score(X, np.full(len(X), 7)))
    with pytest.raises(ValueError, match="inconsistent numbers of samples"):
        next(model.staged_score(X, [0, 1]))
