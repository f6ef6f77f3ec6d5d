"""Data sets and models that the inspection tests share."""

import numpy as np
import pandas as pd
import polars as pl
from scipy import sparse
from sklearn.datasets import make_classification

from adaboost_fast import AdaBoostClassifier

ALGORITHMS = ["SAMME", "SAMME.R"]


def fit_classifier(X, y, sample_weight=None, **parameters):
    parameters = {"n_estimators": 25, "random_state": 0} | parameters
    return AdaBoostClassifier(**parameters).fit(X, y, sample_weight)


def make_dense_data(n_classes=2, n_rows=240, seed=0):
    return make_classification(
        n_rows, 6, n_informative=4, n_classes=n_classes, flip_y=0.05, random_state=seed
    )


def make_sparse_data(n_classes):
    X, y = make_dense_data(n_classes)
    return sparse.csr_array(np.where(X > 0, X, 0)), y


def make_pandas_data(n_classes, n_rows=400):
    """Return a frame with one column of each kind, and string labels."""
    rng = np.random.default_rng(0)
    category, size, day = rng.integers([6, 3, 900], size=(n_rows, 3)).T
    number, is_missing = rng.normal(size=n_rows), rng.random(n_rows) < 0.3
    X = pd.DataFrame(
        {
            "number": np.where(rng.random(n_rows) < 0.1, np.nan, number),
            "category": np.array([*"abcde", None])[category],
            "size": pd.Categorical.from_codes(size, ["S", "M", "L"], ordered=True),
            "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(day, "D"),
            "one_or_missing": np.where(is_missing, np.nan, 1.0),
            "constant": 0,
        }
    )
    score = number + 2 * (category % 2) + size + day / 300 + 2 * is_missing
    return X, np.asarray(pd.qcut(score, n_classes, labels=[*"wxyz"][:n_classes]))


def make_polars_data(n_classes):
    X, y = make_pandas_data(n_classes)
    return pl.from_pandas(X), pl.Series(y)


DATA_FACTORIES = [make_dense_data, make_sparse_data, make_pandas_data, make_polars_data]
