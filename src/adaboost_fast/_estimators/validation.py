"""Validation of the parameters and arguments that several estimators share."""

import reprlib
from numbers import Integral, Real
from sys import float_info
from typing import Any, NoReturn

import numpy as np
from sklearn import get_config
from sklearn.metrics import check_scoring as check_sklearn_scoring
from sklearn.metrics import get_scorer_names
from sklearn.utils import check_random_state

from .._input import count_rows, warn_caller
from .._model.limits import MAX_ROW_COUNT, check_limit

# These limits keep the sum of the estimator weights positive and finite.
_MIN_LEARNING_RATE, _MAX_LEARNING_RATE = 1e-100, 1e100


class ParameterError(ValueError, TypeError):
    """Inherits from both, as scikit-learn's InvalidParameterError does."""


def raise_parameter_error(name: str, expected: str, value: Any) -> NoReturn:
    message = f"{name} must be {expected}; got {reprlib.repr(value)}."
    raise ParameterError(message) from None


def check_choice(value: Any, name: str, choices: tuple[Any, ...]) -> None:
    builtin = bool(value) if isinstance(value, np.bool_) else value
    for choice in choices:
        if isinstance(builtin, type(choice)) and builtin == choice:
            return
    raise_parameter_error(name, f"one of {choices}", value)


# The built-in types come first in `isinstance`, because checking an ABC is slow.
def validate_count(value: Any, name: str, minimum: int) -> int:
    if not isinstance(value, (int, Integral)) or int(value) < minimum:
        raise_parameter_error(name, f"an int of at least {minimum}", value)
    return int(value)


def validate_non_negative(value: Any, name: str, maximum: float | None = None) -> float:
    if not is_in_range(value, 0, maximum or float_info.max):
        bounds = f"from 0 to {maximum}" if maximum else "of at least 0"
        raise_parameter_error(name, f"a number {bounds}", value)
    return float(value)


def is_in_range(value: Any, low: float, high: float) -> bool:
    # Compare as Python numbers: NumPy would cast the bounds to the type of `value`.
    builtin: Any = value.item() if isinstance(value, np.number) else value
    return isinstance(value, (float, Real)) and low <= builtin <= high


def validate_learning_rate(learning_rate: Any) -> float:
    if not is_in_range(learning_rate, _MIN_LEARNING_RATE, _MAX_LEARNING_RATE):
        expected = f"a number from {_MIN_LEARNING_RATE} to {_MAX_LEARNING_RATE}"
        raise_parameter_error("learning_rate", expected, learning_rate)
    if learning_rate >= 2:
        warn_caller(
            f"learning_rate={learning_rate} overshoots in every round, and boosting "
            "can diverge. Typical values are at most 1."
        )
    return float(learning_rate)


def check_n_jobs(n_jobs: Any) -> None:
    if n_jobs is not None and not (isinstance(n_jobs, Integral) and n_jobs):
        expected = "None or an int other than 0, such as -1 for all cores"
        raise_parameter_error("n_jobs", expected, n_jobs)


def check_base_estimator(estimator: Any) -> None:
    if estimator is not None and (
        isinstance(estimator, type)
        or not (hasattr(estimator, "fit") and hasattr(estimator, "predict"))
    ):
        expected = "None or an instance with the methods 'fit' and 'predict'"
        raise_parameter_error("estimator", expected, estimator)


def check_scoring(scoring: Any) -> None:
    if callable(scoring):
        check_sklearn_scoring(scoring=scoring)  # Rejects a metric function.
    elif not isinstance(scoring, str) or (
        scoring != "loss" and scoring not in get_scorer_names()
    ):
        expected = (
            "'loss', a name from sklearn.metrics.get_scorer_names(), or a callable "
            "scorer(estimator, X, y)"
        )
        raise_parameter_error("scoring", expected, scoring)


def check_routed_arguments(params: dict[str, Any], consumer_name: str) -> None:
    if params and not get_config()["enable_metadata_routing"]:
        raise TypeError(
            f"fit got an unexpected keyword argument {min(params)!r}. Metadata for "
            f"{consumer_name} needs set_config(enable_metadata_routing=True)."
        )


def validate_random_state(random_state: Any) -> np.random.RandomState:
    try:
        return check_random_state(random_state)
    except ValueError:
        expected = "None, an int from 0 to 2**32 - 1 or a RandomState"
        raise_parameter_error("random_state", expected, random_state)


def validate_row_count(X: Any, name: str = "X") -> int:
    n_rows = count_rows(X)
    check_limit(n_rows, MAX_ROW_COUNT, "rows")
    if not n_rows:
        raise ValueError(f"Found {name} with 0 sample(s), but at least 1 is required.")
    return n_rows
