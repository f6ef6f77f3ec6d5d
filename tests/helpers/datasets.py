"""Synthetic data sets. Each function returns `(X, y)`."""

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification, make_friedman1


def make_classification_data(n_rows, n_classes=2, n_features=8):
    return make_classification(
        n_rows,
        n_features,
        n_informative=5,
        n_redundant=1,
        n_classes=n_classes,
        flip_y=0.05,
        random_state=0,
    )


def make_regression_data(n_rows, n_features=8):
    return make_friedman1(n_rows, n_features, noise=1, random_state=0)


def make_mixed_frame(n_rows=400, seed=0):
    """Return numeric, string and ordinal columns with missing values, and 3 classes."""
    # Saved expected predictions depend on this data, and RandomState's stream is fixed.
    rng = np.random.RandomState(seed)
    number, town = rng.normal(size=n_rows), rng.randint(40, size=n_rows)
    size, is_missing = rng.randint(4, size=n_rows), rng.rand(3, n_rows) < 0.1
    frame = pd.DataFrame(
        {
            "number": np.where(is_missing[0], np.nan, number),
            "town": np.where(is_missing[1], None, [f"town {code}" for code in town]),
            "count": rng.randint(9, size=n_rows),
            "size": pd.Categorical.from_codes(
                np.where(is_missing[2], -1, size), ["S", "M", "L", "XL"], ordered=True
            ),
        }
    )
    signal = number + town % 3 + size / 2 + is_missing[0] + rng.normal(size=n_rows) / 3
    return frame, np.digitize(signal, [1.2, 2.6])


def make_numeric_array(n_rows=400, seed=0):
    """Return `make_mixed_frame` without its string column, as a float64 array."""
    frame, y = make_mixed_frame(n_rows, seed)
    columns = frame["number"], frame["count"] / 7, frame["size"].cat.codes
    return np.column_stack(columns), y
