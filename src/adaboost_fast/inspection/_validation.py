"""Validation of the arguments of the inspection functions."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any

from sklearn.utils import check_scalar

from .._estimators import get_fitted_model
from .._model.fitted_model import FittedModel


def get_classifier_model(estimator: Any, function_name: str) -> FittedModel:
    model = get_fitted_model(estimator)
    if model.classes is None:
        raise TypeError(
            f"{function_name} requires a classifier; got {type(estimator).__name__}."
        )
    return model


def validate_round_number(model: FittedModel, value: Any, parameter_name: str) -> int:
    """Check that `value` is the 1-based number of a round of `model`."""
    round_count = len(model.ensemble)
    check_scalar(value, parameter_name, Integral, min_val=1, max_val=round_count)
    return int(value)


def validate_round_numbers(
    model: FittedModel, rounds: Iterable[int] | int
) -> list[int]:
    values = list(rounds) if isinstance(rounds, Iterable) else [rounds]
    if not values:
        raise ValueError("rounds must not be empty.")
    return [validate_round_number(model, value, "rounds") for value in values]
