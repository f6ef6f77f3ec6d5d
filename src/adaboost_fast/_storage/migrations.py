"""Upgrades of data saved in earlier format versions."""

from typing import Any

from .._input import DEFAULT_FIRST_YEAR

_COLUMN_DEFAULTS = {
    # Added in format 2:
    "notation": None,
    # Added in format 3:
    "unit": None,
    "first_year": DEFAULT_FIRST_YEAR,
    "pooled_fraction": None,
    "is_text": True,
}
# The behavior before format 3. A file omits parameters that have their default value.
_FORMER_DEFAULTS: dict[str, dict[str, Any]] = {
    "AdaBoostClassifier": {"scoring": "accuracy", "n_iter_no_change": 10},
    "AdaBoostRegressor": {"scoring": "r2", "n_iter_no_change": 10},
    "AdaBoostClassifierCV": {"scoring": "loss", "cv": 5},
    "AdaBoostRegressorCV": {"scoring": "loss", "cv": 5},
}


def migrate_schema(schema: Any, version: int) -> Any:
    """Add the newer keys. `Schema.from_state` rejects a malformed schema later."""
    match schema:
        case {"columns": list(columns)} if version < 3:
            if all(type(column) is dict for column in columns):
                columns = [_COLUMN_DEFAULTS | column for column in columns]
                return {"empty_features": []} | schema | {"columns": columns}
    return schema


def migrate_document(document: Any, version: int) -> None:
    """Add the former defaults, in place, to the estimator in a file's JSON document."""
    match document:
        case {"dict": {"estimator": {"instance": [str(name), dict(parameters)]}}}:
            if version < 3:
                parameters |= _FORMER_DEFAULTS.get(name, {}) | parameters


def migrate_attributes(cls: type, attributes: dict[str, Any]) -> dict[str, Any]:
    """Return a pickled estimator's attributes, with any newer parameters added."""
    for base in cls.__mro__:
        attributes = _FORMER_DEFAULTS.get(base.__name__, {}) | attributes
    return attributes
