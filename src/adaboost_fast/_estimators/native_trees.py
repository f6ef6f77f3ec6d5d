"""Recognition of the base estimators that the compiled core can grow."""

from collections.abc import Callable
from dataclasses import fields
from functools import cache
from math import inf
from numbers import Integral, Real
from typing import Any

from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from .._model.base_trees import create_default_tree
from .._training.parameters import TreeParameters
from .stump import STUMP_CRITERIA, DecisionStump


def _is_count(value: Any, minimum: int) -> bool:
    return isinstance(value, Integral) and int(value) >= minimum


def _is_number(value: Any, low: float, high: float) -> bool:
    return isinstance(value, Real) and low <= float(value) <= high and value != inf


def _is_fraction(value: Any) -> bool:
    return _is_number(value, 0, 1) and value != 0 and not isinstance(value, Integral)


def _is_one_of(value: Any, *choices: str) -> bool:
    return isinstance(value, str) and value in choices


def _is_class_weight(value: Any) -> bool:
    if isinstance(value, dict):
        return all(_is_number(weight, 1e-50, 1e50) for weight in value.values())
    return value is None or _is_one_of(value, "balanced")


# The non-default values that the core supports. With any other value, valid or not,
# scikit-learn fits the tree or raises its own error.
_IS_SUPPORTED: dict[str, Callable[[Any], bool]] = {
    "criterion": lambda value: _is_one_of(value, "gini", "entropy", "log_loss"),
    "max_depth": lambda value: _is_count(value, 1),
    "max_leaf_nodes": lambda value: _is_count(value, 2),
    "max_features": lambda value: (
        _is_count(value, 1) or _is_fraction(value) or _is_one_of(value, "sqrt", "log2")
    ),
    "min_samples_split": lambda value: _is_count(value, 2) or _is_fraction(value),
    "min_samples_leaf": lambda value: (
        _is_count(value, 1) or (_is_fraction(value) and value < 1)
    ),
    "min_weight_fraction_leaf": lambda value: _is_number(value, 0, 0.5),
    "min_impurity_decrease": lambda value: _is_number(value, 0, inf),
    "class_weight": _is_class_weight,
    "categorical_features": lambda value: True,  # validated with X
    "random_state": lambda value: True,  # replaced in every round
}


def extract_tree_parameters(
    estimator: Any, is_regression: bool, resample: bool = False
) -> TreeParameters | None:
    """Return None unless the core supports `estimator` and all of its parameters."""
    if estimator is None:
        return _get_default_tree_parameters(is_regression)
    if type(estimator) is DecisionStump:
        if is_regression or not _is_one_of(estimator.criterion, *STUMP_CRITERIA):
            return None
        return TreeParameters(estimator.criterion, max_depth=1)
    tree_class = DecisionTreeRegressor if is_regression else DecisionTreeClassifier
    if type(estimator) is not tree_class or not _has_supported_values(estimator):
        return None
    if is_regression and estimator.criterion != "squared_error":
        return None
    # "balanced" would depend on the class counts of each bootstrap sample.
    if resample and not is_regression and estimator.class_weight == "balanced":
        return None
    return _copy_tree_parameters(estimator)


def _has_supported_values(tree: Any) -> bool:
    """A parameter that a later scikit-learn adds must be at its default."""
    tree_class: type = type(tree)
    for name, default in _get_parameter_defaults(tree_class).items():
        value = getattr(tree, name)
        if type(value) is type(default) and value == default:
            continue
        if name not in _IS_SUPPORTED or not _IS_SUPPORTED[name](value):
            return False
    return True


def _copy_tree_parameters(tree: Any) -> TreeParameters:
    # A regression tree has no `class_weight` parameter.
    values: list[Any] = [
        getattr(tree, field.name, None) for field in fields(TreeParameters)
    ]
    return TreeParameters(*values)


@cache
def _get_default_tree_parameters(is_regression: bool) -> TreeParameters:
    return _copy_tree_parameters(create_default_tree(is_regression))


@cache
def _get_parameter_defaults(tree_class: type) -> dict[str, Any]:
    return tree_class().get_params()
