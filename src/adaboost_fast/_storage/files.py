"""Saving an estimator to a model file, and loading it."""

from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin

from .._input import check_condition
from .._model.fitted_model import FittedModel
from .container import read_container, write_container
from .state import from_state, to_state
from .values import PickleRequiredError, decode_value, encode_value

type FilePath = str | PathLike[str]


def save_model(estimator: Any, model: FittedModel, path: FilePath) -> None:
    arrays: list[NDArray[Any]] = []
    try:
        if model.additive_trees is None:
            raise PickleRequiredError(
                f"its base estimator, {model.base_estimator!r}, is fitted by its own "
                "code, and a model file stores only trees that adaboost_fast grows"
            )
        contents = {"state": to_state(model), "estimator": estimator}
        document = encode_value(contents, arrays)
    except PickleRequiredError as error:
        raise TypeError(f"This model needs pickle: {error}.") from None
    write_container(Path(path), document, arrays)


def load(path: FilePath) -> Any:
    """Load a model from a file that its `save` method wrote.

    Loading executes no code from the file, and validates every array in it.

    Parameters
    ----------
    path : str or path-like
        The model file.

    Returns
    -------
    model : estimator
        A fitted estimator of the saved class, with bitwise identical predictions.

    Raises
    ------
    ValueError
        If the file is not a model file, is corrupt, or has a newer format version.
    """
    path = Path(path)
    try:
        return _restore_estimator(**decode_value(*read_container(path)))
    except ValueError as error:
        raise ValueError(f"Cannot load {path}. {error}") from error
    except (
        ArithmeticError,
        AttributeError,
        LookupError,
        RecursionError,
        TypeError,
    ) as error:
        raise ValueError(f"Cannot load {path}. Its header is malformed.") from error


def _restore_estimator(state: dict[str, Any], estimator: Any) -> Any:
    check_condition(hasattr(type(estimator), "save"), "it is not an AdaBoost estimator")
    check_condition("estimators" not in state, "its base estimators are not trees")
    n_jobs = estimator.n_jobs
    check_condition(
        n_jobs is None or (isinstance(n_jobs, int | np.integer) and n_jobs),
        "n_jobs is not None or a nonzero integer",
    )
    estimator._model = model = from_state(state)
    check_condition(
        isinstance(estimator, ClassifierMixin) == (model.classes is not None),
        "its algorithm does not match its estimator class",
    )
    return estimator
