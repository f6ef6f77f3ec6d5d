"""Encoding of Python values as JSON and a list of arrays.

A value that JSON represents exactly is unchanged. Any other becomes {tag: contents}.
Decoding instantiates only the classes in `_ALLOWED_CLASS_MODULES`.
"""

import inspect
from collections.abc import Mapping
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._input import (
    SCALAR_TAGS,
    SCALAR_TYPES,
    check_condition,
    decode_scalar,
    encode_scalar,
    is_json_scalar,
    warn_caller,
)
from .state import SAVED_NODE_DTYPE

_ALLOWED_CLASS_MODULES = {
    class_name: module_name
    for module_name, class_names in {
        "adaboost_fast": """
            AdaBoostClassifier AdaBoostClassifierCV AdaBoostRegressor
            AdaBoostRegressorCV DecisionStump
        """,
        "sklearn.tree": """
            DecisionTreeClassifier DecisionTreeRegressor ExtraTreeClassifier
            ExtraTreeRegressor
        """,
        "sklearn.model_selection": """
            GroupKFold GroupShuffleSplit KFold LeaveOneGroupOut LeaveOneOut
            LeavePGroupsOut LeavePOut PredefinedSplit RepeatedKFold
            RepeatedStratifiedKFold ShuffleSplit StratifiedGroupKFold StratifiedKFold
            StratifiedShuffleSplit TimeSeriesSplit
        """,
    }.items()
    for class_name in class_names.split()
}
_MT19937_WORD_COUNT = 624


class PickleRequiredError(TypeError):
    """Raised for a value that a model file cannot store."""


def _import_allowed_class(name: str) -> Any:
    """Return None if `name` is not allowed."""
    if name in _ALLOWED_CLASS_MODULES:
        return getattr(import_module(_ALLOWED_CLASS_MODULES[name]), name)
    return None


def encode_value(value: Any, arrays: list[NDArray[Any]]) -> Any:
    """Return `value` as JSON data, and append the arrays in it to `arrays`."""
    if is_json_scalar(value):
        return value
    cls = type(value)
    if cls in SCALAR_TYPES:
        tag, text = encode_scalar(value)
        return {tag: text}
    match value:
        case list() | range():
            return [encode_value(item, arrays) for item in value]
        case tuple():
            return {"tuple": encode_value(list(value), arrays)}
        case Mapping() if all(type(key) is str for key in value):
            items = {key: encode_value(item, arrays) for key, item in value.items()}
            return {"dict": items}
        case Mapping():
            return {"pairs": encode_value(list(map(list, value.items())), arrays)}
        case np.generic():
            return {"scalar": encode_value(np.array(value), arrays)}
        case np.random.RandomState():
            state = value.get_state(legacy=False)
            if state["bit_generator"] == "MT19937":
                return {"RandomState": encode_value(state, arrays)}
        case _ if hasattr(value, "__array__"):
            return _encode_array(np.asarray(value), arrays)
        case _ if cls is _import_allowed_class(cls.__name__):
            return {"instance": [cls.__name__, _encode_parameters(value, arrays)]}
    raise PickleRequiredError(f"a model file cannot store a {cls.__qualname__}")


def _encode_array(array: NDArray[Any], arrays: list[NDArray[Any]]) -> Any:
    if array.dtype.kind in "OT" and array.ndim == 1:
        tag = "objects" if array.dtype.kind == "O" else "strings"
        return {tag: encode_value(array.tolist(), arrays)}
    if array.dtype.kind not in "biufSUmM" and array.dtype != SAVED_NODE_DTYPE:
        raise PickleRequiredError(
            f"a model file cannot store an array of {array.dtype}"
        )
    arrays.append(array)
    return {"array": len(arrays) - 1}


def _encode_parameters(instance: Any, arrays: list[NDArray[Any]]) -> dict[str, Any]:
    """Omit defaults, so that files survive the removal of an unused parameter."""
    # Repeated splitters keep some of their parameters in `cvargs`.
    attributes = vars(instance) | getattr(instance, "cvargs", {})
    parameters = {}
    for name, parameter in inspect.signature(type(instance)).parameters.items():
        value, default = attributes[name], parameter.default
        if type(value) is type(default) and repr(value) == repr(default):
            continue
        try:
            parameters[name] = encode_value(value, arrays)
        except PickleRequiredError as error:
            warn_caller(
                f"The parameter {name} is saved as its default, since {error}. "
                "Predictions are not affected. Use pickle to keep it."
            )
    return parameters


def decode_value(data: Any, arrays: list[Any]) -> Any:
    """Invert `encode_value`. Each array may be used once, which bounds memory use."""
    if type(data) is list:
        return [decode_value(item, arrays) for item in data]
    if type(data) is not dict:
        return data
    match list(data.items()):
        case [("array", int(index))] if arrays[index] is not None:
            array, arrays[index] = arrays[index], None
            return array
        case [("scalar", array)]:
            return decode_value(array, arrays)[()]
        case [("objects", list(items))]:
            return np.fromiter(decode_value(items, arrays), object, len(items))
        case [("strings", list(items))] if all(type(item) is str for item in items):
            return np.array(items, np.dtypes.StringDType())
        case [("tuple", list(items))]:
            return tuple(decode_value(items, arrays))
        case [("dict", dict(items))]:
            return {key: decode_value(item, arrays) for key, item in items.items()}
        case [("pairs", list(pairs))] if all(type(pair) is list for pair in pairs):
            return dict(decode_value(pairs, arrays))
        case [("RandomState", state)]:
            return _create_random_state(decode_value(state, arrays))
        case [("instance", [str(name), dict(parameters)])]:
            if cls := _import_allowed_class(name):
                return _create_instance(cls, decode_value({"dict": parameters}, arrays))
        case [(tag, str(text))] if tag in SCALAR_TAGS:
            return decode_scalar(tag, text)
    raise ValueError("The model is not valid: it contains a value of an unknown type.")


def _create_random_state(state: dict[str, Any]) -> np.random.RandomState:
    # NumPy does not validate `pos`, and would read out of bounds.
    check_condition(
        0 <= state["state"]["pos"] <= _MT19937_WORD_COUNT, "a random state is corrupt"
    )
    random_state = np.random.RandomState()
    random_state.set_state(state)
    return random_state


def _create_instance(cls: type, parameters: dict[str, Any]) -> Any:
    for name in sorted(parameters.keys() - inspect.signature(cls).parameters.keys()):
        del parameters[name]
        warn_caller(
            f"The saved parameter {name!r} is dropped, since the installed "
            f"{cls.__name__} does not have it. Predictions are not affected."
        )
    return cls(**parameters)
