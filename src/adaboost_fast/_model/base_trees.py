"""scikit-learn's conventions for the base trees of AdaBoost."""

from math import isqrt
from numbers import Integral
from typing import Any

from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

UNLIMITED = 2**31 - 1  # The compiled core stores tree parameters as int32.


def create_default_tree(is_regression: bool) -> Any:
    """Return the base estimator that `estimator=None` stands for."""
    if is_regression:
        return DecisionTreeRegressor(max_depth=3)
    return DecisionTreeClassifier(max_depth=1)


def resolve_max_features(max_features: Any, n_features: int) -> int:
    """Convert a tree's `max_features` parameter to a count."""
    match max_features:
        case None:
            return n_features
        case "sqrt":
            return isqrt(n_features)
        case "log2":
            return max(1, n_features.bit_length() - 1)
        case Integral():
            return min(int(max_features), UNLIMITED)
        case _:
            return max(1, int(max_features * n_features))
