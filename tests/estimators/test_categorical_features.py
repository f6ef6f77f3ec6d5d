"""Categorical features, inferred from the dtype or declared on the base tree."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.model_selection import cross_val_score

from adaboost_fast import AdaBoostClassifier
from helpers.estimators import (
    NATIVE_MODELS,
    make_classifier,
    make_regressor,
    parametrize_model,
)


@parametrize_model(NATIVE_MODELS)
@pytest.mark.parametrize("category_count", [200, 3000])
def test_unordered_string_categories_are_learned(model, category_count):
    rng = np.random.default_rng(0)
    codes = rng.integers(0, category_count, 40 * category_count)
    X = pd.DataFrame({"shop": codes}).map("shop {}".format)
    y = rng.integers(0, 2, category_count)[codes]
    train_size = len(y) // 2
    model = clone(model).fit(X[:train_size], y[:train_size])
    assert model.score(X[train_size:], y[train_size:]) > 0.99


def test_categorical_features_can_be_declared_on_the_base_tree():
    X, y = np.arange(60)[:, np.newaxis] % 6, np.arange(60) % 2
    for model in (
        make_classifier(1, categorical_features=[0]),
        make_regressor(1, max_depth=1, categorical_features=[0]),
    ):
        assert model.fit(X, y).score(X, y) == 1


def test_titanic_needs_no_preprocessing(real_data):
    X, y = real_data("titanic")
    with pytest.warns(UserWarning, match="'Name'.* are ignored"):
        assert cross_val_score(AdaBoostClassifier(random_state=0), X, y).mean() >= 0.77
