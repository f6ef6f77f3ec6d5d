"""Errors and warnings that several modules raise."""

import warnings
from pathlib import Path
from typing import NoReturn

import numpy as np

COMPLEX_DATA_MESSAGE = "Complex data not supported"

_PACKAGE_DIRECTORY = str(Path(__file__).parents[1])


def warn_caller(message: str, category: type[Warning] = UserWarning) -> None:
    """Issue a warning attributed to the first stack frame outside this package."""
    warnings.warn(
        message, category, stacklevel=2, skip_file_prefixes=(_PACKAGE_DIRECTORY,)
    )


def check_condition(condition: object, message: str, subject: str = "model") -> None:
    """Raise ValueError unless `condition`, an invariant of loaded data, is true."""
    if not condition:
        raise ValueError(f"The {subject} is not valid: {message}.")


def check_finite(values: np.ndarray, input_name: str) -> None:
    if np.isfinite(values).all():
        return
    if np.isnan(values).any():
        raise_missing_value_error(input_name)
    raise ValueError(
        f"Input {input_name} contains infinity or a value too large for "
        "dtype('float64')."
    )


def raise_missing_value_error(input_name: str) -> NoReturn:
    raise ValueError(
        f"Input {input_name} contains NaN. Drop the rows where it is missing."
    )
